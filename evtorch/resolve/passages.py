"""Cuts a long document into passages, so that time and memory follow its length."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from evtorch.corpus import Document, Head, Node, Span
from evtorch.instances import wordnet

# In tokens: the anaphors of one passage, and the verbs around them that are all candidates.
OWNED, BEFORE, AFTER = 3000, 500, 150


@dataclass(frozen=True)
class Passage:
    """Some sentences as a document of their own.

    Attributes:
        tokens: Where each of its tokens is in the whole.
        owned: The tokens of the whole whose anaphors it answers for.
    """

    document: Document
    tokens: range | list[int]
    owned: range


def passages(document: Document) -> Iterator[Passage]:
    """For each of its nouns, a passage also gets the last earlier verb of that root."""
    size, roots = len(document.words), document.sentences
    if size <= OWNED + BEFORE:
        yield Passage(document, range(size), range(size))
        return
    starts = [root.start for root in roots]
    lemmas = list(map(wordnet.lemma, document.words, document.tags))
    verbs = defaultdict(list)
    for at, tag in enumerate(document.tags):
        if tag.startswith("VB"):
            verbs[lemmas[at]].append(at)

    for start in range(0, size, OWNED):
        owned = range(start, min(size, start + OWNED))
        first = max(0, bisect_right(starts, start - BEFORE) - 1)
        near = roots[first : bisect_left(starts, owned.stop + AFTER)]
        nouns = {lemmas[at] for at in owned if document.tags[at] in ("NN", "NNS")}
        related = (verbs.get(root, []) for noun in nouns for root in wordnet.roots(noun))
        latest = {own[at - 1] for own in related if (at := bisect_left(own, start))}
        far = sorted(at for at in latest if at < near[0].start)
        sentences = [*dict.fromkeys(roots[bisect_right(starts, at) - 1] for at in far), *near]
        scope = [*((at, at + 1) for at in far), (near[0].start, near[-1].end)]
        yield _excerpt(document, sentences, scope, owned)


def _excerpt(document: Document, sentences: list[Node], scope: list[Span], owned: range) -> Passage:
    tokens = [at for root in sentences for at in range(root.start, root.end)]
    place = {at: new for new, at in enumerate(tokens)}

    def moved(spans: list[Span]) -> list[Span]:
        return [(place[a], place[b - 1] + 1) for a, b in spans if a in place and b - 1 in place]

    excerpt = Document(
        document.name,
        document.group,
        [document.words[at] for at in tokens],
        [_shifted(root, place[root.start] - root.start) for root in sentences],
        [kept for chain in document.chains if (kept := moved(chain))],
        document.names and moved(document.names),
        {
            new: Head(place[head.token], head.tag)
            for span, head in document.heads.items()
            for new in moved([span])
        },
        moved(scope),
    )
    return Passage(excerpt, tokens, owned)


def _shifted(root: Node, by: int) -> Node:
    copies: dict[Node, Node] = {}
    for node in reversed(list(root.walk())):
        children = [copies[child] for child in node.children]
        copies[node] = Node(node.label, node.start + by, node.end + by, node.head + by, children)
        for child in children:
            child.parent = copies[node]
    return copies[root]
