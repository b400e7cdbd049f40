"""Links between noun phrases, which some features need. A chain is a list of head tokens."""

from collections import defaultdict
from collections.abc import Callable
from itertools import filterfalse

from evtorch.corpus import Node
from evtorch.instances.mentions import Mentions

_MODIFIERS = ("JJ", "NN", "CD", "VBN", "VBG")
_INDEFINITE = frozenset({"a", "an", "another", "some", "any", "no", "other", "each", "every"})
# How many earlier chains of its head a phrase is compared with.
_LOOK_BACK = 20


def gold_entities(mentions: Mentions) -> list[list[int]]:
    """The corpus's chains with no trace of their verbs: one left with one mention is dropped."""
    document = mentions.document
    chains = [[span for span in chain if not document.is_verb(span)] for chain in document.chains]
    return sorted(sorted(set(map(document.head, chain))) for chain in chains if len(chain) > 1)


def predicted_entities(mentions: Mentions) -> list[list[int]]:
    """Head and string matching, using no annotation beyond tags and trees.

    A phrase joins the latest chain with its head word that already has all of its premodifiers.
    An indefinite phrase starts a chain.
    """
    words = [word.lower() for word in mentions.document.words]
    tags = mentions.document.tags

    def modifiers(node: Node) -> set[str]:
        return {words[at] for at in range(node.start, node.head) if tags[at].startswith(_MODIFIERS)}

    by_head: dict[str, list[tuple[set[str], list[int]]]] = defaultdict(list)
    for node in filterfalse(mentions.is_pronoun, mentions.anaphors.nodes):
        own, chains = modifiers(node), by_head[words[node.head]]
        earlier = [] if words[node.start] in _INDEFINITE else chains[-_LOOK_BACK:]
        heads = next((heads for known, heads in reversed(earlier) if own <= known), None)
        if heads is None:
            chains.append((own, [node.head]))
        else:
            heads.append(node.head)
    return sorted(heads for chains in by_head.values() for _, heads in chains if len(heads) > 1)


ENTITIES: dict[str, Callable[[Mentions], list[list[int]]]] = {
    "gold": gold_entities,
    "predicted": predicted_entities,
}
