"""A document's candidate pairs, with what the encoder and the cues say of each."""

import numpy as np

from evtorch.corpus import Document
from evtorch.instances.cues import CUES, Meanings
from evtorch.instances.features import STEP
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Compute
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.semantic.instances import Block, Instances
from evtorch.resolver.settings import Design
from evtorch.storage import Arrays, Cache, as_array, from_array
from evtorch.text.encoder import shared_encoder

# Brings a byte of attention to about the size of the other features.
_ATTENTION = 1 / 500
# In the detector, the head's vector has length 1, and what is said of verbs counts for less.
_FIRST_WORD, _EVIDENCE = 0.7, 0.5


class Encoded(Prepared):
    """Only ``allowed`` pairs are kept, as rows in the order of ``np.nonzero``.

    Attributes:
        anaphor, verb: ``[pairs]`` positions among the mentions.
        names: Those of the flat features: the paper's, and then the cues.
    """

    def __init__(self, document: Document, design: Design, compute: Compute, cache: Cache) -> None:
        super().__init__(document, design, compute, cache)
        settings, mentions = design.semantic, self.mentions
        if not self.has_pairs:
            return
        encoder = shared_encoder(settings.encoder, settings.layer, compute.device)
        encoded = encoder.encode(document, mentions.anaphors.head, mentions.verbs.head, cache)
        meanings = Meanings(mentions, encoded["vectors"])
        chosen = settings.related, settings.without == "far", design.model.window
        key = ["cues", self.key, encoder.identity, chosen, design.model.verbs_inside]
        arrays = cache.get(key, lambda: self._measure(meanings))
        self.anaphor, self.verb = arrays["pairs"]
        self.allowed = np.zeros_like(self.allowed)
        self.allowed[self.anaphor, self.verb] = True
        self.has_pairs = bool(len(self.anaphor))

        cues = [name.split("/") for name in from_array(arrays["names"])]
        self.names = [*self.columns(FixedPairs([]), training=False)]
        self.names += [name for cue, name in cues if cue != settings.without]
        self._cues = arrays["cues"][:, [cue != settings.without for cue, _ in cues]].astype("f4")
        self._of_pairs: dict[str, Block] = {}
        self._of_phrases: dict[str, Block] = {}
        if settings.without != "vectors":
            self._add_vectors(meanings)
        if settings.without != "attention":
            self._add_attention(encoded)

    def _add_vectors(self, meanings: Meanings) -> None:
        self._of_pairs["Verb_Vector"] = Block(meanings.predicates.astype("f2"), self.verb, 1)
        self._of_phrases["Head_Vector"] = Block.of(meanings.heads.astype("f2"), 1)
        self._of_phrases["First_Vector"] = Block.of(meanings.openers.astype("f2"), _FIRST_WORD)

    def _add_attention(self, encoded: Arrays) -> None:
        # Pairs that lie far apart get the row of zeros that is put last.
        row = np.full(self.mentions.shape, -1)
        row[tuple(encoded["pairs"].T)] = np.arange(len(encoded["pairs"]))
        weights = np.pad(encoded["attention"], ((0, 1), (0, 0)))[row[self.anaphor, self.verb]]
        self._of_pairs["Attention"] = Block.of(weights, _ATTENTION)
        backward = Block.of(encoded["backward"], _ATTENTION * _EVIDENCE)
        self._of_phrases["Attention_To_Phrases"] = backward

    def _measure(self, meanings: Meanings) -> Arrays:
        pairs = np.nonzero(self._candidates(meanings))
        columns = {
            f"{name}/{column}": np.broadcast_to(values, self.mentions.shape)[pairs]
            for name, cue in CUES.items()
            for column, values in cue(meanings).items()
        }
        return {
            "pairs": np.stack(pairs),
            "names": as_array(list(columns)),
            "cues": np.stack(list(columns.values()), axis=1, dtype=np.float16, casting="unsafe"),
        }

    def _candidates(self, meanings: Meanings) -> np.ndarray:
        """The recent verbs, and for a noun, any that share its root or are most like it."""
        settings, gap = self.design.semantic, self.mentions.sentence_gap
        near = (gap >= 0) & (gap <= self.design.model.window)
        if settings.without == "far":
            return self.allowed & near
        related = self.features["Morph/Morph"] > 0
        closest = np.argsort(np.where(near, np.inf, -meanings.likeness), axis=1, kind="stable")
        np.put_along_axis(related, closest[:, : settings.related], True, axis=1)
        return self.allowed & (near | related & ~self.mentions.pronoun[:, None])

    def pairs(self, known: FixedPairs, training: bool, source: int = 0) -> Instances:
        """What the ranker reads of each pair."""
        columns = self.columns(known, training).values()
        paper = np.column_stack([column[self.anaphor, self.verb] for column in columns])
        flat = np.hstack([paper * np.float32(STEP), self._cues])
        pronoun = self.mentions.pronoun[self.anaphor]
        return Instances(flat, self._of_pairs, pronoun, np.full(len(flat), source))

    def phrases(self, pairs: Instances, fit: np.ndarray) -> Instances:
        """What the detector reads of each anaphor, given the ranker's score for each pair.

        The flat features come twice: their largest values among the anaphor's candidates, and
        those of its best one.
        """
        pronoun = self.mentions.pronoun
        present, starts = np.unique(self.anaphor, return_index=True)
        best = np.lexsort((-fit, self.anaphor))[starts]

        def spread(values: np.ndarray) -> np.ndarray:
            whole = np.zeros((len(pronoun), values.shape[1]), values.dtype)
            whole[present] = values
            return whole

        flat = spread(np.hstack([np.maximum.reduceat(pairs.flat, starts), pairs.flat[best]]))
        blocks = dict(self._of_phrases)
        if attention := pairs.blocks.get("Attention"):
            blocks["Attention"] = Block.of(spread(attention.values[best]), _ATTENTION * _EVIDENCE)
        return Instances(flat * _EVIDENCE, blocks, pronoun, np.full(len(flat), pairs.source[0]))


def prepare(document: Document, design: Design, compute: Compute, cache: Cache) -> Prepared:
    """The document as the design's kind of model needs it."""
    return (Encoded if design.model.semantic else Prepared)(document, design, compute, cache)
