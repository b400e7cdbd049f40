"""The features that the semantic model adds to the paper's.

A cue gives named columns that broadcast to ``[anaphors, verbs]``. Those of shape
``[anaphors, 1]`` cancel between twins, and serve only to tell whether a phrase is an event.
"""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

import numpy as np

from evtorch.corpus import Node
from evtorch.instances import roles
from evtorch.instances.features import Columns
from evtorch.instances.mentions import Mentions


class Meanings:
    """One document's mentions with a vector for each token."""

    def __init__(self, mentions: Mentions, vectors: np.ndarray) -> None:
        self.mentions, self.anaphors, self.verbs = mentions, mentions.anaphors, mentions.verbs
        self.tags = np.array(mentions.document.tags)
        self.heads, self.openers, self.predicates = (
            _unit(vectors[tokens].astype(np.float32))
            for tokens in (self.anaphors.head, self.anaphors.start, self.verbs.head)
        )

    @cached_property
    def likeness(self) -> np.ndarray:
        return self.heads @ self.predicates.T


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)


def _clause(verb: Node) -> Node:
    node = verb.parent or verb
    while node.label == "VP" and node.parent and node.parent.label.startswith(("S", "VP")):
        node = node.parent
    return node


def vectors(meanings: Meanings) -> Columns:
    """The head's and the verb's own vectors go with this cue too."""
    return {"Likeness": 3 * meanings.likeness}


def structure(meanings: Meanings) -> Columns:
    """Where the verb stands in its sentence and its verb group, and how it lies to the anaphor."""
    anaphors, verbs, gap = meanings.anaphors, meanings.verbs, meanings.mentions.sentence_gap
    roots = [meanings.mentions.document.sentences[number] for number in verbs.sentence]
    start, end = np.array([(node.start, node.end) for node in map(_clause, verbs.nodes)]).T
    head = anaphors.head[:, None]
    tag, lemma = meanings.tags[verbs.head], np.array(verbs.lemmas)
    auxiliary = np.fromiter(map(roles.is_auxiliary, verbs.nodes), bool)
    lexical = np.append(0, np.cumsum(~auxiliary))
    between = abs(lexical[np.searchsorted(verbs.head, head)] - lexical[1:])
    holds = (start <= head) & (head < end)
    sizes = np.where(holds, end - start, np.inf)
    return {
        "Before": verbs.head < head,
        "Before_In_Sentence": (verbs.head < head) & (gap == 0),
        **{f"Gap_{each}": gap == each for each in range(4)},
        "Gap_More": gap > 3,
        "Verbs_Between": np.log1p(between) / 2,
        "Last_Verb": between == 0,
        "After_Clause": np.log1p((anaphors.start[:, None] - end).clip(0)) / 4,
        "In_Clause": holds,
        "Own_Clause": holds & (sizes == sizes.min(axis=1, keepdims=True)),
        "Root": verbs.head == [root.head for root in roots],
        "First_Verb": np.diff(verbs.sentence, prepend=-1) > 0,
        "Depth": np.array([sum(n.label == "S" for n in v.path()) for v in verbs.nodes]) / 3,
        "Clause_Size": np.log(end - start) / 3,
        "Ends_Sentence": end >= [root.end - 1 for root in roots],
        "Question": np.array([meanings.mentions.lemmas[root.end - 1] == "?" for root in roots]),
        "Auxiliary": auxiliary,
        "After_Auxiliary": np.append(False, auxiliary[:-1]),
        "Copula": ~auxiliary & (lemma == "be"),
        **{f"Auxiliary_{each}": auxiliary & (lemma == each) for each in ("be", "have", "do")},
        **{f"Tag_{each}": tag == each for each in ("VB", "VBG", "VBN")},
    }


def history(meanings: Meanings) -> Columns:
    """A phrase that an earlier noun phrase explains needs no verb."""
    anaphors, lemmas = meanings.anaphors, meanings.mentions.lemmas
    seen: Counter[str] = Counter()
    times = np.zeros(len(anaphors))
    for at, lemma in enumerate(anaphors.lemmas):
        times[at] = seen[lemma]
        seen[lemma] += 1
    earlier = np.tril(meanings.heads @ meanings.heads.T, -1)
    recent = (anaphors.sentence[:, None] - anaphors.sentence <= 2) & ~meanings.mentions.pronoun
    columns = {
        "New_Head": times == 0,
        "Head_Seen": np.log1p(times) / 2,
        "Like_Earlier": 2 * earlier.max(axis=1),
        "Like_Recent": 2 * (earlier * recent).max(axis=1),
        "Phrase_Size": np.log(anaphors.end - anaphors.start) / 2,
        "Postmodified": anaphors.end > anaphors.head + 1,
        "Indefinite": np.array([lemmas[at] in ("a", "an") for at in anaphors.start]),
        "Plural": meanings.tags[anaphors.head] == "NNS",
        "Opens_Text": anaphors.sentence == 0,
    }
    return {name: values[:, None] for name, values in columns.items()}


CUES: dict[str, Callable[[Meanings], Columns]] = {
    "vectors": vectors,
    "structure": structure,
    "history": history,
}
