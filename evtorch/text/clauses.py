"""The verb phrases and clause that a verb projects, in the Penn Treebank's manner."""

from evtorch.corpus import Node
from evtorch.corpus.syntax import phrase
from evtorch.text.phrases import Word, nodes_of, split_conjuncts, split_punctuation

_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
_AUXILIARIES = frozenset({"aux", "auxpass"})
_FINITE = frozenset({"VBD", "VBZ", "VBP", "MD"})
_NOT_CLAUSES = frozenset({"amod", "compound", "nmod", "prep", "acomp", "pobj", "dobj", "nsubj"})
_INDEPENDENT = frozenset({"ROOT", "parataxis", "dep"})


def is_clause(word: Word) -> bool:
    if word.left and any(
        each.relation in _SUBJECTS or each.relation == "mark" for each in word.left
    ):
        return True
    if not word.tag.startswith(("VB", "MD")):
        return False
    return word.relation not in _AUXILIARIES and word.role not in _NOT_CLAUSES


def clause(word: Word) -> list[Node]:
    left = word.left
    right, closing = split_punctuation(word.right)
    right, conjuncts = split_conjuncts(right)
    subject = max((at for at, each in enumerate(left) if each.relation in _SUBJECTS), default=-1)
    inverted = next((each for each in right if each.relation in _SUBJECTS), None)
    is_verb = word.tag.startswith(("VB", "MD"))

    # Conjuncts with no subject of their own join the verb phrase, and the rest join the clause.
    cut = len(conjuncts)
    for at, each in enumerate(conjuncts):
        if each.relation == "conj" and each.nodes[0].label != "VP":
            cut = at
            while cut and conjuncts[cut - 1].relation in ("cc", "punct", "advmod"):
                cut -= 1
            break
    sisters, clauses = conjuncts[:cut], conjuncts[cut:]

    start = next(
        (at for at, each in enumerate(left) if at > subject and each.relation in _AUXILIARIES),
        len(left),
    )
    front = left[:start]
    if word.relation == "conj" and subject < 0 and not inverted and not _opener(front):
        nodes = _verb_phrase(word, left, right, [])
        return [*nodes, *nodes_of(conjuncts + closing)]

    if inverted is not None and subject < 0 and start == len(left):
        at = right.index(inverted)
        asks = at == 0 and not any(each.relation == "ccomp" for each in left)
        verb = [word.leaf] if asks else [phrase("VP", [word.leaf, *nodes_of(right[:at])])]
        label, predicate = "SQ" if asks else "SINV", verb + nodes_of(right[at:] + sisters)
    elif not is_verb:
        rest = [*nodes_of(left[start:]), word.leaf, *nodes_of(right + sisters)]
        label, predicate = "S", [phrase("NP" if word.tag.startswith("NN") else "ADJP", rest)]
    else:
        asks = any(each.relation in _AUXILIARIES for each in left[: max(subject, 0)])
        label, predicate = "SQ" if asks else "S", _verb_phrase(word, left[start:], right, sisters)

    reduced = word.role == "acl" and label == "S" and subject < 0 and start == len(left)
    if reduced and not _opener(front):
        if front:
            predicate = [phrase("VP", [*nodes_of(front), *predicate[0].children])]
        return [*predicate, *nodes_of(clauses + closing)]
    return _wrap(word, label, front, predicate, clauses, closing)


def _verb_phrase(
    word: Word, left: list[Word], right: list[Word], sisters: list[Word]
) -> list[Node]:
    """One verb phrase for the verb, and one more around it for each auxiliary."""
    first = next((at for at, each in enumerate(left) if each.relation in _AUXILIARIES), len(left))
    conjunct = next((each for each in sisters if each.relation == "conj"), None)
    outer = conjunct is not None and (
        conjunct.tag in _FINITE or any(each.relation in _AUXILIARIES for each in conjunct.left)
    )
    inner = nodes_of(left) if first == len(left) else []
    node = phrase("VP", [*inner, word.leaf, *nodes_of(right)])
    if sisters and not outer:
        node = _join(node, sisters)
    end = len(left)
    for at in reversed(range(first, len(left))):
        if left[at].relation in _AUXILIARIES:
            node, end = phrase("VP", [*nodes_of(left[0 if at == first else at : end]), node]), at
    return [_join(node, sisters) if outer else node]


def _join(first: Node, sisters: list[Word]) -> Node:
    nodes = [first, *nodes_of(sisters)]
    if len(first.children) == 1:
        nodes = [x for node in nodes for x in (node.children if node.label == "VP" else [node])]
    return phrase("VP", nodes)


def _opener(front: list[Word]) -> int:
    """How many of the words before the predicate come up to a complementiser or wh-phrase."""
    for at in reversed(range(len(front))):
        if front[at].relation == "mark" or _is_wh(front[at]):
            return at + 1
    return 0


def _is_wh(word: Word) -> bool:
    node = word.nodes[0]
    if node.label == "PP":
        return node.children[-1].label == "WHNP"
    first = node.children[0] if node.children else node
    return node.label.startswith("WH") or first.label == "WRB"


def _wrap(
    word: Word,
    label: str,
    front: list[Word],
    predicate: list[Node],
    conjuncts: list[Word],
    closing: list[Word],
) -> list[Node]:
    """The clause, coordinated with its conjuncts, and inside an SBAR if it is subordinate."""
    cut, role = _opener(front), word.role
    opener, body, ending = (
        nodes_of(front[:cut]),
        nodes_of(front[cut:]) + predicate,
        nodes_of(closing),
    )
    if cut and _is_wh(front[cut - 1]) and not opener[-1].label.startswith("WH"):
        opener[-1].label = f"WH{opener[-1].label}" if opener[-1].children else opener[-1].label
    finite = word.tag in _FINITE or any(each.tag in _FINITE for each in word.left)
    after_head = word.parent is not None and word.parent.at < word.at
    quoted = word.parent is not None and any(each.tag == "``" for each in word.parent.right + front)
    outer = None
    if cut:
        asks = label == "SQ" or (role in _INDEPENDENT and _is_wh(front[cut - 1]))
        outer, label = ("SBARQ", "SQ") if asks else ("SBAR", label)
    elif word.relation == "relcl" or (word.relation in ("ccomp", "acl") and finite and after_head):
        outer = None if quoted and word.relation == "ccomp" else "SBAR"

    if word.relation == "conj":
        node = phrase(label, body)
        return [phrase(outer, [*opener, node]) if outer else node, *nodes_of(conjuncts), *ending]
    later = nodes_of(conjuncts)
    if later and not any(node.label == "SBAR" for node in later):
        body, label, later = [phrase(label, body), *later], "S", []
    if outer is None:
        return [phrase(label, body + later + ending)]
    node = phrase(outer, [*opener, phrase(label, body), *([] if later else ending)])
    return [phrase(outer, [node, *later, *ending]) if later else node]
