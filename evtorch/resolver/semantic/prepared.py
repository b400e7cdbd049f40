"""A document's candidate pairs, with what the encoder and the cues say of each."""

import numpy as np

from evtorch.corpus import Document
from evtorch.instances.cues import CUES, Meanings
from evtorch.instances.features import STEP
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Compute
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.settings import Design, SemanticSettings
from evtorch.storage import Arrays, Cache, as_array, from_array
from evtorch.text.encoder import shared_encoder

# Brings attention weights to about the size of the other features.
ATTENTION_STEP = 3 / 255


class Encoded(Prepared):
    """Only ``allowed`` pairs are kept, as rows in the order of ``np.nonzero``.

    Attributes:
        anaphor, verb: ``[pairs]`` positions among the mentions.
        heads, predicates: ``[anaphors, width]`` and ``[verbs, width]`` unit vectors.
        attention: ``[pairs, heads]`` in whole numbers of ``ATTENTION_STEP``.
    """

    def __init__(self, document: Document, design: Design, compute: Compute, cache: Cache) -> None:
        super().__init__(document, design, compute, cache)
        settings = design.semantic
        if not self.has_pairs:
            return
        chosen = settings.related, settings.without == "far", design.model.window
        encoder = shared_encoder(settings.encoder, settings.layer, compute.device)
        key = ["cues", self.key, encoder.identity, chosen, design.model.verbs_inside]
        arrays = cache.get(key, lambda: self._measure(settings))
        self.anaphor, self.verb = arrays["pairs"]
        self.allowed = np.zeros_like(self.allowed)
        self.allowed[self.anaphor, self.verb] = True
        self.has_pairs = bool(len(self.anaphor))

        def unless(part: str, values: np.ndarray) -> np.ndarray:
            return values[:, :0] if settings.without == part else values

        self.heads = unless("vectors", arrays["heads"])
        self.predicates = unless("vectors", arrays["predicates"])
        self.attention = unless("attention", arrays["attention"])
        names = [name.split("/") for name in from_array(arrays["names"])]
        kept = [cue != settings.without for cue, _ in names]
        self._cue_names = [name for cue, name in names if cue != settings.without]
        self._cues = arrays["cues"][:, kept]

    def _measure(self, settings: SemanticSettings) -> Arrays:
        mentions, cache = self.mentions, self.cache
        encoder = shared_encoder(settings.encoder, settings.layer, self.compute.device)
        encoded = encoder.encode(self.document, mentions.anaphors.head, mentions.verbs.head, cache)
        meanings = Meanings(mentions, encoded["vectors"])
        pairs = np.nonzero(self._candidates(meanings, settings))
        columns = {
            f"{name}/{column}": np.broadcast_to(values, mentions.shape)[pairs]
            for name, cue in CUES.items()
            for column, values in cue(meanings).items()
        }
        # Pairs that share no window get the row of zeros that is put last.
        row = np.full(mentions.shape, -1)
        row[tuple(encoded["pairs"])] = np.arange(len(encoded["attention"]))
        return {
            "pairs": np.stack(pairs),
            "names": as_array(list(columns)),
            "cues": np.stack(list(columns.values()), axis=1, dtype=np.float16, casting="unsafe"),
            "attention": np.pad(encoded["attention"], ((0, 1), (0, 0)))[row[pairs]],
            "heads": meanings.heads.astype(np.float16),
            "predicates": meanings.predicates.astype(np.float16),
        }

    def _candidates(self, meanings: Meanings, settings: SemanticSettings) -> np.ndarray:
        """The recent verbs, and for a noun, any that share its root or are most like it."""
        gap = self.mentions.sentence_gap
        near = (gap >= 0) & (gap <= self.design.model.window)
        if settings.without == "far":
            return self.allowed & near
        related = self.features["Morph/Morph"] > 0
        closest = np.argsort(np.where(near, np.inf, -meanings.likeness), axis=1, kind="stable")
        np.put_along_axis(related, closest[:, : settings.related], True, axis=1)
        return self.allowed & (near | related & ~self.mentions.pronoun[:, None])

    def flat(self, known: FixedPairs, training: bool) -> tuple[list[str], np.ndarray]:
        """The paper's features and the cues: their names, and ``[pairs, columns]``."""
        columns = self.columns(known, training)
        values = np.empty((len(self.anaphor), len(columns) + len(self._cue_names)), np.float32)
        for at, column in enumerate(columns.values()):
            values[:, at] = column[self.anaphor, self.verb] * np.float32(STEP)
        values[:, len(columns) :] = self._cues
        return [*columns, *self._cue_names], values

    def summary(self, flat: np.ndarray) -> np.ndarray:
        """``[anaphors, columns]`` each feature's largest value among an anaphor's candidates."""
        anaphors, starts = np.unique(self.anaphor, return_index=True)
        largest = np.zeros((len(self.heads), flat.shape[1]), flat.dtype)
        largest[anaphors] = np.maximum.reduceat(flat, starts)
        return largest


def prepare(document: Document, design: Design, compute: Compute, cache: Cache) -> Prepared:
    """The document as the design's kind of model needs it."""
    return (Encoded if design.model.semantic else Prepared)(document, design, compute, cache)
