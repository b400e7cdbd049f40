"""The trained semantic model. Its vector kernels are linear, so they collapse to weights."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from evtorch.errors import EvtorchError
from evtorch.resolver.model import Model
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.semantic.instances import Instances
from evtorch.resolver.semantic.prepared import Encoded
from evtorch.storage import Arrays


@dataclass(eq=False)
class SemanticModel(Model):
    """A link's score mixes how likely the phrase is to be an event with how well the verb fits.

    ``support`` holds the ranker's trees, and the names of the flat columns.

    Attributes:
        ranker, detector: Their weights, as ``Instances.scores`` takes them.
        mix: ``[2, 3]`` for noun phrases and for pronouns, the weights of detector, ranker and 1.
    """

    ranker: Arrays = field(default_factory=dict)
    detector: Arrays = field(default_factory=dict)
    mix: np.ndarray = field(default_factory=lambda: np.zeros((2, 3)))

    def scores(self, prepared: Prepared) -> np.ndarray:
        if not prepared.has_pairs:
            return np.zeros(prepared.mentions.shape)
        event, fit = self.judgements(prepared)
        mix = self.mix[prepared.mentions.pronoun.astype(int)]
        return (mix[:, 0] * event + mix[:, 2])[:, None] + mix[:, 1:2] * fit

    def judgements(self, prepared: Prepared) -> tuple[np.ndarray, np.ndarray]:
        """The detector's ``[anaphors]`` and the ranker's ``[anaphors, verbs]`` scores."""
        assert isinstance(prepared, Encoded)
        pairs, fit = self._pairs(prepared), np.zeros(prepared.mentions.shape)
        fit[prepared.anaphor, prepared.verb] = by_pair = pairs.scores(self.ranker)
        event = prepared.phrases(pairs, by_pair).scores(self.detector)
        return event, fit + self.tree_scores(prepared)

    def tree_weight(self, prepared: Prepared, anaphor: int) -> float:
        return float(self.mix[int(prepared.mentions.pronoun[anaphor]), 1])

    def reasons(
        self, prepared: Prepared, links: list[tuple[int, int]]
    ) -> Iterator[dict[str, float]]:
        """What each feature adds to each pair's score, through the detector and the ranker."""
        assert isinstance(prepared, Encoded)
        pairs, names = self._pairs(prepared), prepared.names
        phrases = prepared.phrases(pairs, pairs.scores(self.ranker))
        for anaphor, verb in links:
            row = np.flatnonzero((prepared.anaphor == anaphor) & (prepared.verb == verb)).item()
            event, fit, _ = self.mix[int(prepared.mentions.pronoun[anaphor])].tolist()
            total: dict[str, float] = defaultdict(float)
            for name, share in pairs.shares(self.ranker, row, names):
                total[name] += fit * share
            for name, share in phrases.shares(self.detector, anaphor, names * 2):
                total[name] += event * share
            yield {name: value for name, value in total.items() if value and name != "constant"}

    def _pairs(self, prepared: Encoded) -> Instances:
        assert self.support is not None
        if (columns := self.support.columns) != prepared.names:
            raise EvtorchError(f"the model has the features {columns}, not {prepared.names}")
        return prepared.pairs(self.support.fixed_pairs, training=False)
