"""Which tree fragments a model has learnt, and what they add to a pair's score."""

from collections import Counter, defaultdict
from functools import cached_property

import torch

from evtorch.kernels import tiles
from evtorch.resolver.model import Model
from evtorch.trees import Trees, parse_each
from evtorch.trees.fragments import small_fragments

# Larger fragments count in the score, but are too many to list and too long to read.
_MOST_PRODUCTIONS = 3


class Fragments:
    def __init__(self, model: Model) -> None:
        assert model.support is not None, "a rule has no weights"
        self.model, self.support = model, model.support

    def of_tree(self, tree: str) -> dict[str, float]:
        """What each small fragment of a pair's tree adds to its score, largest first."""
        (own,) = self._feature_maps(parse_each([tree]))
        weights = self.weights
        return heaviest({text: own[text] * weights[text] for text in own if text in weights})

    @cached_property
    def weights(self) -> dict[str, float]:
        """The model's weight on each small fragment, largest first."""
        weights: dict[str, float] = defaultdict(float)
        maps = self._feature_maps(self.support.trees)
        for coef, own in zip(self.support.tree_coef.tolist(), maps, strict=True):
            for text, value in own.items():
                weights[text] += coef * value
        return heaviest(weights)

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


def heaviest(weights: dict[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -abs(item[1])))
