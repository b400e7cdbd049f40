"""The trained semantic model. Its vector kernels are linear, so they collapse to weights."""

from dataclasses import dataclass, field

import numpy as np

from evtorch.errors import EvtorchError
from evtorch.resolver.model import Model
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.semantic.prepared import ATTENTION_STEP, Encoded
from evtorch.storage import Arrays


@dataclass(eq=False)
class SemanticModel(Model):
    """A link's score mixes how likely the phrase is to be an event with how well the verb fits.

    ``support`` holds the ranker's trees, and the names of the flat columns.

    Attributes:
        weights: The ranker's ``flat``, ``attention`` and ``verb``; the detector's ``summary`` and
            ``head``; and ``mix``, which weighs detector, ranker and 1. Those with two rows have
            one for noun phrases and one for pronouns.
    """

    weights: Arrays = field(default_factory=dict)

    def scores(self, prepared: Prepared) -> np.ndarray:
        if not prepared.has_pairs:
            return np.zeros(prepared.mentions.shape)
        event, fit = self.judgements(prepared)
        mix = self.weights["mix"][prepared.mentions.pronoun.astype(int)]
        return (mix[:, 0] * event + mix[:, 2])[:, None] + mix[:, 1:2] * fit

    def judgements(self, prepared: Prepared) -> tuple[np.ndarray, np.ndarray]:
        """The detector's ``[anaphors]`` and the ranker's ``[anaphors, verbs]`` scores."""
        assert isinstance(prepared, Encoded)
        weights, flat = self.weights, self._flat(prepared)
        kind = prepared.mentions.pronoun.astype(int)
        event = np.vecdot(prepared.summary(flat), weights["summary"][kind])
        fit = np.zeros(prepared.mentions.shape)
        fit[prepared.anaphor, prepared.verb] = (
            np.choose(kind[prepared.anaphor], weights["flat"] @ flat.T)
            + prepared.attention @ weights["attention"] * ATTENTION_STEP
            + (prepared.predicates @ weights["verb"])[prepared.verb]
        )
        return event + prepared.heads @ weights["head"], fit + self.tree_scores(prepared)

    def tree_weight(self, prepared: Prepared, anaphor: int) -> float:
        return float(self.weights["mix"][int(prepared.mentions.pronoun[anaphor]), 1])

    def reasons(self, prepared: Prepared, anaphor: int, verb: int) -> dict[str, float]:
        """What each feature adds to a pair's score, through the detector and the ranker."""
        assert isinstance(prepared, Encoded) and self.support is not None
        weights, flat = self.weights, self._flat(prepared)
        kind = int(prepared.mentions.pronoun[anaphor])
        (row,) = np.flatnonzero((prepared.anaphor == anaphor) & (prepared.verb == verb))
        event, fit, _ = weights["mix"][kind]
        shares = fit * weights["flat"][kind] * flat[row]
        shares += event * weights["summary"][kind] * prepared.summary(flat)[anaphor]
        named = dict(zip(self.support.columns, shares, strict=True)) | {
            "Head_Vector": event * prepared.heads[anaphor] @ weights["head"],
            "Verb_Vector": fit * prepared.predicates[verb] @ weights["verb"],
            "Attention": fit * ATTENTION_STEP * prepared.attention[row] @ weights["attention"],
        }
        return {name: float(value) for name, value in named.items() if value and name != "constant"}

    def _flat(self, prepared: Encoded) -> np.ndarray:
        assert self.support is not None
        names, flat = prepared.flat(self.support.fixed_pairs, training=False)
        if names != self.support.columns:
            raise EvtorchError(f"the model has the features {self.support.columns}, not {names}")
        if prepared.heads.shape[1] != len(self.weights["head"]):
            raise EvtorchError("the model was trained with an encoder of another size")
        return flat
