"""Trees as the kernel sees them: weighted bags of distinct subtrees, on a device.

Δ(a, b) counts the fragments rooted at both subtrees, and can pass any float's range. So the
program holds ``Δ(a, b) / (scale(a) · scale(b))``, which lies in [0, 1], with
``scale(a)² = stop + Δ(a, a)``. ``stop`` is 1 if a fragment may stop at a phrase (SST), else 0 (ST).
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from evtorch.kernels.ragged import owners, padded_range, pick, sum_by, take_rows
from evtorch.trees import Production, Trees, share_subtrees


@dataclass(frozen=True, eq=False)
class Forest:
    """Subtrees come after their children, and subtree 0 is the leaf.

    Attributes:
        productions: The names of the groups, by which two forests are matched.
        group: ``[subtrees]`` production numbers. Δ is zero between groups.
        height: ``[subtrees]`` ascending; subtrees of one height do not depend on each other.
        log_scale: ``[subtrees]``.
        stop: ``[subtrees]`` ``√stop / scale``, and 1 for the leaf.
        gain: ``[subtrees]`` ``√decay · Π scale(child) / scale``.
        child_offsets: ``[subtrees + 1]`` boundaries in ``children``.
        children: ``[edges]`` subtree numbers.
        root: ``[trees]`` subtree numbers, the same for equal trees.
        member_offsets: ``[trees + 1]`` boundaries in ``member`` and ``weight``.
        member: ``[members]`` the subtrees of each tree.
        weight: ``[members]`` count · scale / the tree's norm.
    """

    productions: list[Production]
    group: Tensor
    height: Tensor
    log_scale: Tensor
    stop: Tensor
    gain: Tensor
    child_offsets: Tensor
    children: Tensor
    root: Tensor
    member_offsets: Tensor
    member: Tensor
    weight: Tensor

    @classmethod
    def of(cls, trees: Trees, decay: float, stops: bool, device: torch.device | str) -> "Forest":
        """Encode trees. The weights are plain counts until ``scaled`` is called."""
        shared = share_subtrees(trees)
        size, edges = len(shared.height), shared.child_offsets
        log_self, log_scale = np.zeros(size), np.zeros(size)
        for start, end in pairwise(np.cumsum(np.bincount(shared.height)).tolist()):
            below = log_scale[shared.children[edges[start] : edges[end]]]
            sums = np.add.reduceat(below, edges[start:end] - edges[start])
            log_self[start:end] = own = math.log(decay) + 2 * sums
            log_scale[start:end] = (np.logaddexp(own, 0) if stops else own) / 2
        stop = np.exp(-log_scale) if stops else (shared.height == 0).astype(float)

        keys = np.repeat(np.arange(len(trees)) * size, np.diff(trees.offsets)) + shared.of_node
        keys, counts = np.unique(keys[shared.of_node > 0], return_counts=True)
        arrays = {
            "group": shared.production,
            "height": shared.height,
            "log_scale": log_scale,
            "stop": stop,
            "gain": np.exp(log_self / 2 - log_scale),
            "child_offsets": edges,
            "children": shared.children,
            "root": shared.of_node[trees.offsets[:-1]],
            "member_offsets": np.searchsorted(keys, np.arange(len(trees) + 1) * size),
            "member": keys % size,
            "weight": counts.astype(float),
        }
        tensors = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
        return cls(shared.productions, **tensors)

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, trees: Tensor) -> "Forest":
        """The chosen trees, with only the subtrees that they use."""
        member_offsets, entries = take_rows(self.member_offsets, trees)
        member = pick(self.member, entries)
        used = torch.zeros_like(self.group, dtype=torch.bool).index_fill_(0, member, True)
        used[:1].fill_(True)
        kept = used.nonzero().squeeze(1)
        renumber = torch.empty_like(self.group).index_copy_(0, kept, self.arange(len(kept)))
        child_offsets, edges = take_rows(self.child_offsets, kept)
        return replace(
            self,
            **self._of_subtrees(kept),
            child_offsets=child_offsets,
            children=pick(renumber, pick(self.children, edges)),
            root=pick(renumber, pick(self.root, trees)),
            member_offsets=member_offsets,
            member=pick(renumber, member),
            weight=pick(self.weight, entries),
        )

    def arange(self, *bounds: int) -> Tensor:
        return torch.arange(*bounds, device=self.group.device)

    @cached_property
    def owner(self) -> Tensor:
        """``[members]`` the tree of each member."""
        return owners(self.member_offsets, len(self.member))

    @cached_property
    def arity(self) -> Tensor:
        return self.child_offsets.diff()

    @cached_property
    def batches(self) -> tuple[list[int], list[Tensor]]:
        """Runs of subtrees of one height and like arity.

        Returns:
            Where each run starts, and its ``[arity, subtrees]`` children, padded with the leaf.
        """
        # Arities up to 4 are exact; past that a run spans a factor of two.
        like = torch.where(self.arity > 4, self.arity.double().log2().ceil().long() + 2, self.arity)
        ends = (self.height * 64 + like).unique_consecutive(return_counts=True)[1].cumsum(0)
        bounds, arities = torch.stack([ends, pick(self.arity, ends - 1)]).tolist()
        children = pad(self.children, (0, 1))
        padded = []
        for (start, end), arity in zip(pairwise(bounds), arities[1:], strict=True):
            edges = self.child_offsets[start : end + 1]
            padded.append(
                pick(children, padded_range(edges[:-1], edges[1:], arity, len(self.children)))
            )
        return bounds[:-1], padded

    @cached_property
    def numbers(self) -> dict[Production, int]:
        return {production: number for number, production in enumerate(self.productions)}

    def scaled(self, log_norm: Tensor) -> "Forest":
        """Turn counts into weights, dividing each tree by ``exp(log_norm)``."""
        exponent = pick(self.log_scale, self.member) - pick(log_norm, self.owner)
        return replace(self, weight=self.weight * exponent.exp())

    def rooted(self) -> "Forest":
        """The same trees with weight on their roots alone, so that the kernel becomes Δ."""
        return replace(self, weight=self.weight * (self.member == pick(self.root, self.owner)))

    def pooled(self, coefficients: Tensor) -> Tensor:
        """``[subtrees]`` the weights of a linear combination of the trees."""
        return sum_by(self.member, self.weight * pick(coefficients, self.owner), len(self.group))

    def separated(self) -> "Forest":
        """The same trees, sharing no subtree or group, so that each matches only itself."""
        keys, member = (self.member * len(self) + self.owner).unique(return_inverse=True)
        keys = torch.cat([keys.new_zeros(1), keys])
        source, tree = keys // len(self), keys % len(self)
        child_offsets, edges = take_rows(self.child_offsets, source)

        def copy_of(subtree: Tensor, within: Tensor) -> Tensor:
            return torch.searchsorted(keys, (subtree * len(self) + within) * (subtree > 0))

        copied = self._of_subtrees(source)
        groups, copied["group"] = (copied["group"] * len(self) + tree).unique(return_inverse=True)
        parent_tree = pick(tree, owners(child_offsets, len(edges)))
        return replace(
            self,
            productions=[()] * len(groups),
            **copied,
            child_offsets=child_offsets,
            children=copy_of(pick(self.children, edges), parent_tree),
            root=copy_of(self.root, self.arange(len(self))),
            member=member + 1,
        )

    def _of_subtrees(self, index: Tensor) -> dict[str, Any]:
        names = ("group", "height", "log_scale", "stop", "gain")
        return {name: pick(getattr(self, name), index) for name in names}
