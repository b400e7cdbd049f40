"""From spaCy's English dependencies to Penn-style trees, without recursion."""

from itertools import pairwise

from evtorch.corpus import Node
from evtorch.corpus.syntax import check_length, head_of, phrase, rare_collections
from evtorch.text.clauses import clause, is_clause
from evtorch.text.dependencies import Dependencies
from evtorch.text.phrases import Word, other_phrase

_SEPARATORS = frozenset({",", ".", ":"})


@rare_collections()
def to_trees(parse: Dependencies) -> list[Node]:
    return [_sentence(parse, start, end) for start, end in pairwise([0, *parse.ends])]


def _sentence(parse: Dependencies, start: int, end: int) -> Node:
    check_length(parse.words[start:end])
    parents = [parent - start for parent in parse.parents[start:end]]
    root = _make_projective(parents)
    tags = parse.tags[start:end]
    _raise_punctuation(parents, tags, root)
    words = [
        Word(at, text, tag or "XX", relation)
        for at, text, tag, relation in zip(
            range(start, end),
            parse.words[start:end],
            tags,
            parse.relations[start:end],
            strict=True,
        )
    ]
    for at, word in enumerate(words):
        if at != root:
            parent = word.parent = words[parents[at]]
            (parent.left if at < parents[at] else parent.right).append(word)
    order = [words[root]]
    for word in order:
        order += word.left + word.right
    for word in reversed(order):
        word.nodes = clause(word) if is_clause(word) else other_phrase(word)
    nodes = words[root].nodes
    for word in words:
        # Without cycles, the words are freed at once and not left to the collector.
        word.parent = None
    tree = nodes[0] if len(nodes) == 1 else phrase("FRAG", nodes)
    for word in words:
        if word.tag == "-LRB-":
            _set_off(word.leaf)
    return tree


def _set_off(opening: Node) -> None:
    """Group what stands in round brackets as a PRN."""
    if (parent := opening.parent) is None:
        return
    siblings = list(parent.children)
    first = siblings.index(opening)
    last = next((at for at in range(first, len(siblings)) if siblings[at].label == "-RRB-"), 0)
    if first < last < first + len(siblings) - 1:
        group = phrase("PRN", siblings[first : last + 1])
        parent.children = [*siblings[:first], group, *siblings[last + 1 :]]
        group.parent = parent
        # The brackets may have held the head.
        for node in parent.path():
            node.head = head_of(node.label, node.children)


def _raise_punctuation(parents: list[int], tags: list[str], root: int) -> None:
    """A mark between two words belongs to the lowest phrase that holds both."""

    def ancestors(at: int) -> list[int]:
        path = [at]
        while path[-1] != root:
            path.append(parents[path[-1]])
        return path

    marks = {at for at, tag in enumerate(tags) if tag in _SEPARATORS and at != root}
    marks -= set(parents)
    for at in marks:
        before, after = at - 1, at + 1
        while before in marks:
            before -= 1
        while after in marks:
            after += 1
        if before < 0 or after == len(parents):
            parents[at] = root
        elif tags[at] != "," or not _closes_pair(parents, tags, at):
            above = ancestors(after)
            parents[at] = next(each for each in ancestors(before) if each in above)


def _closes_pair(parents: list[int], tags: list[str], at: int) -> bool:
    """The second comma of "Smith, the mayor," stays with the noun."""
    parent = parents[at]
    return tags[parent].startswith("NN") and any(
        tags[each] == "," and parents[each] == parent for each in range(parent, at)
    )


def _make_projective(parents: list[int]) -> int:
    """Leave one root, and move each arc that crosses another up the tree. Gives the root."""
    size = len(parents)
    roots = [at for at, parent in enumerate(parents) if parent == at or not 0 <= parent < size]
    for at in roots:
        parents[at] = roots[0]
    while (crossing := _crossing(parents, roots[0])) is not None:
        parents[crossing] = parents[parents[crossing]]
    return roots[0]


def _crossing(parents: list[int], root: int) -> int | None:
    """A word whose arc spans a word that its parent does not govern."""
    children: list[list[int]] = [[] for _ in parents]
    for at, parent in enumerate(parents):
        if at != root:
            children[parent].append(at)
    order = [root]
    for at in order:
        order += children[at]
    first, last = list(range(len(parents))), list(range(len(parents)))
    for at in reversed(order):
        for child in children[at]:
            if child > at:
                if first[child] != last[at] + 1:
                    return child
                last[at] = last[child]
        for child in reversed(children[at]):
            if child < at:
                if last[child] != first[at] - 1:
                    return child
                first[at] = first[child]
    return None
