"""The phrase that a word other than a verb projects, in the Penn Treebank's manner."""

from evtorch.corpus import Node
from evtorch.corpus.syntax import phrase

_NOMINAL = frozenset(
    {"nsubj", "nsubjpass", "dobj", "pobj", "attr", "appos", "dative", "npadvmod", "expl", "poss"}
)
_MODIFIERS = frozenset({"compound", "nmod", "amod", "nummod", "det", "predet", "quantmod"})
_BARE = frozenset({"aux", "auxpass", "mark", "cc", "punct", "case", "neg", "preconj"}) | _MODIFIERS
_BY_TAG = {"JJ": "ADJP", "RB": "ADVP", "IN": "PP", "TO": "PP", "UH": "INTJ", "RP": "ADVP"}
_WH = frozenset({"WP", "WDT", "WP$", "WRB"})


class Word:
    """A token with its dependents on each side.

    Attributes:
        nodes: What it adds to its parent's phrase. A conjunct brings the later conjuncts too.
    """

    __slots__ = ("at", "leaf", "left", "nodes", "parent", "relation", "right", "tag", "text")

    def __init__(self, at: int, text: str, tag: str, relation: str) -> None:
        self.at, self.text, self.tag, self.relation = at, text, tag, relation
        self.leaf = Node(tag, at, at + 1, at)
        self.parent: Word | None = None
        self.left: list[Word] = []
        self.right: list[Word] = []
        self.nodes: list[Node] = []

    @property
    def role(self) -> str:
        """Its relation, or its first conjunct's."""
        word = self
        while word.relation == "conj" and word.parent is not None:
            word = word.parent
        return word.relation


def nodes_of(words: list[Word]) -> list[Node]:
    nodes = []
    for word in words:
        nodes += word.nodes
    return nodes


def split_conjuncts(right: list[Word]) -> tuple[list[Word], list[Word]]:
    """A word's own dependents, and then everything from its coordination on."""
    for at, word in enumerate(right):
        if word.relation in ("conj", "cc"):
            while at and right[at - 1].relation == "punct" and right[at - 1].tag in ",:":
                at -= 1
            return right[:at], right[at:]
    return right, []


def split_punctuation(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """The words, and the punctuation that ends them."""
    at = len(words)
    while at and words[at - 1].relation == "punct":
        at -= 1
    return words[:at], words[at:]


def other_phrase(word: Word) -> list[Node]:
    if not word.left and not word.right and _is_bare(word):
        return [word.leaf]
    role = word.role
    label = _label(word, role)
    own, conjuncts = split_conjuncts(word.right)
    if role in _BARE and conjuncts and not word.left and not own:
        nodes = [word.leaf]
    elif label == "NP":
        nodes = _noun_phrase(word, own)
    elif label is None:
        nodes = [*nodes_of(word.left), word.leaf, *nodes_of(own)]
    else:
        nodes = [phrase(label, [*_flat(word.left, label), word.leaf, *_complements(word, own)])]
    if word.relation == "conj" or not conjuncts:
        return nodes + nodes_of(conjuncts)
    return _coordinate(word, label, nodes, conjuncts)


def _is_bare(word: Word) -> bool:
    """Whether a word with no dependents has no phrase either."""
    if word.relation == "intj":
        return word.parent is not None and word.parent.tag == "UH"
    return word.relation in _BARE and word.text != "never"


def _label(word: Word, role: str) -> str | None:
    tag, bare = word.tag, not word.left and not word.right
    if role == "prt":
        return "PRT"
    if role in ("prep", "agent") or (tag in ("IN", "TO") and word.right and role != "mark"):
        return "PP"
    if role == "nummod" or (role == "quantmod" and tag == "CD"):
        return "QP" if role == "nummod" else None
    if role in ("compound", "nmod"):
        return "NML" if any(each.relation in ("cc", "prep") for each in word.right) else None
    if role == "amod":
        return "ADJP"
    if role == "neg" and bare:
        return "ADVP"
    if role in _BARE or (role == "poss" and tag in ("PRP$", "WP$")):
        return None
    if tag == "WRB" and bare:
        return "WHADVP"
    if role in _NOMINAL and not (role in ("pobj", "attr") and bare and tag[:2] in ("JJ", "RB")):
        return "NP"
    if role == "advmod":
        return "ADVP"
    return "ADJP" if tag[:2] == "VB" else _BY_TAG.get(tag[:2], "NP")


def _flat(left: list[Word], label: str) -> list[Node]:
    """Premodifiers, in which a lone adverb has no phrase of its own."""
    nodes = []
    for word in left:
        lone = word.relation in ("advmod", "npadvmod") and not word.left and not word.right
        nodes += [word.leaf] if lone and label != "PP" else word.nodes
    return nodes


def _complements(word: Word, right: list[Word]) -> list[Node]:
    nodes = []
    for each in right:
        # "because of", "instead of": one preposition of several words.
        fixed = each.relation == "pcomp" and each.tag == "IN" and not each.right
        nodes += [each.leaf] if fixed else each.nodes
    return nodes


def _noun_phrase(word: Word, right: list[Word]) -> list[Node]:
    """A base phrase, to which postmodifiers are adjoined."""
    cut = max((at + 1 for at, each in enumerate(right[:3]) if each.relation == "nummod"), default=0)
    while cut < len(right) and _stays_in_base(right[cut]):
        cut += 1
    modifiers, closing = split_punctuation(right[cut:])
    base = [*_flat(word.left, "NP"), word.leaf, *nodes_of(right[:cut])]
    first = base[0].children[0] if base[0].children else base[0]
    label = "WHNP" if first.label in _WH else "NP"
    if word.tag == "CD" and len(base) > 2 and word.left and word.left[0].relation == "quantmod":
        base = [phrase("QP", base)]
    if not modifiers:
        return [phrase(label, base + nodes_of(closing))]
    nodes = [phrase(label, base)]
    for at, each in enumerate(modifiers):
        # What a comma or dash sets off is adjoined to all that came before it.
        if at and each.tag in (",", ":") and modifiers[at - 1].relation == "prep":
            nodes = [phrase(label, nodes)]
        nodes += each.nodes
    return [phrase(label, nodes + nodes_of(closing))]


def _stays_in_base(word: Word) -> bool:
    if word.relation == "acl":
        return word.nodes[0].label in ("S", "SBAR")
    return word.relation == "case"


def _coordinate(word: Word, label: str | None, first: list[Node], rest: list[Word]) -> list[Node]:
    nodes = first + nodes_of(rest)
    phrases = [node for node in nodes if node.children]
    if label is None or not any(each.relation == "conj" for each in rest):
        return nodes
    if all(len(node.children) == 1 for node in phrases[1:]) and _is_simple(first[0], label):
        nodes = [child for node in nodes for child in node.children or [node]]
        if word.relation == "amod":
            return [phrase("ADJP", nodes)]
    return [phrase(label, nodes)]


def _is_simple(node: Node, label: str) -> bool:
    """Single words are coordinated flat, as in "the cats and dogs"."""
    if label == "PP" or any(child.children for child in node.children):
        return False
    return len(node.children) < 2 or (
        len(node.children) == 2 and node.children[0].label[:2] != "NN"
    )
