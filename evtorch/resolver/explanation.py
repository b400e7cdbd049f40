"""What a model has learnt, and why it scores a pair as it does."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
import torch

from evtorch.kernels import Examples, tiles
from evtorch.resolver.model import Model
from evtorch.trees import Trees, parse_each
from evtorch.trees.fragments import small_fragments

# Larger fragments count in the score, but are too many to list and too long to read.
_MOST_PRODUCTIONS = 3


class Explainer:
    def __init__(self, model: Model) -> None:
        assert model.support is not None, "a rule has no weights"
        self.model, self.support = model, model.support

    def features(self, vector: np.ndarray) -> dict[str, float]:
        """How far a pair's score would fall without each of its features, largest first."""
        present = np.flatnonzero(vector)
        variants = np.tile(vector, (len(present) + 1, 1))
        variants[np.arange(len(present)), present] = 0
        kernel = self.model.design.model.flat_kernel().to(**vars(self.model.compute))
        scores = self.model.flat_scorer(kernel.encode(Examples(vectors=(variants,))))
        falls = (scores[-1] - scores[:-1]).tolist()
        names = (self.support.columns[at] for at in present)
        return _heaviest({n: fall for n, fall in zip(names, falls, strict=True) if n != "constant"})

    def fragments(self, tree: str) -> dict[str, float]:
        """What each small fragment of a pair's tree adds to its score, largest first."""
        (own,) = self._feature_maps(parse_each([tree]))
        weights = self.fragment_weights
        return _heaviest({text: own[text] * weights[text] for text in own if text in weights})

    @cached_property
    def fragment_weights(self) -> dict[str, float]:
        """The model's weight on each small fragment, largest first."""
        weights: dict[str, float] = defaultdict(float)
        maps = self._feature_maps(self.support.trees)
        for coef, own in zip(self.support.tree_coef.tolist(), maps, strict=True):
            for text, value in own.items():
                weights[text] += coef * value
        return _heaviest(weights)

    def _feature_maps(self, trees: Trees) -> list[dict[str, float]]:
        kernel = self.model.design.model.tree_kernel()
        scales = torch.exp(-tiles.log_norms(kernel.count(trees))).tolist()
        return [
            {
                text: count * scale * kernel.decay ** (size / 2)
                for (text, size), count in Counter(
                    small_fragments(trees.nodes(tree), _MOST_PRODUCTIONS)
                ).items()
            }
            for tree, scale in enumerate(scales)
        ]


def _heaviest(weights: dict[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -abs(item[1])))
