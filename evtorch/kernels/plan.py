"""The layout of Δ for one tile, shared by every back end.

The column forest's subtrees are sorted by group into *lanes*, and the lanes are cut into blocks
of one width. A row subtree is stored only against the blocks that cover its own group, so memory
and work follow what can match. The lane on either side of the group is stored too and is zero:
clamping a child's lane to that range looks up Δ and tests the production in one step.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import pad

from evtorch.kernels.forest import Forest
from evtorch.kernels.ragged import offsets_of, owners, padded_range, pick, take_rows


class Columns:
    """A forest as padded tensors.

    Attributes:
        lane: ``[subtrees]`` the lane of each subtree; the leaf has lane 0.
        start, size: ``[groups]`` each group's lanes. Group 0, the leaf's, is empty.
        first_block, spans: ``[groups]`` the blocks that cover them and one lane on each side.
        gain: ``[blocks, width]``, padded with 0.
        slot_offsets: ``[blocks + 1]`` each block's rows in the two tensors below, one per child.
        child_lane: ``[slots + 1, width]``, padded with the leaf. The last row is all padding.
        child_stop: ``[slots + 1, width]``, padded with 1.
    """

    def __init__(self, forest: Forest, width: int) -> None:
        self.forest, self.width = forest, width
        count, groups = len(forest.group), len(forest.productions)
        # Lanes of like arity share a block, which keeps the padding small.
        self.order = (forest.arity * groups + forest.group).argsort(stable=True)
        lanes = forest.arange(count)
        self.lane = torch.empty_like(lanes).index_copy_(0, self.order, lanes)
        self.size = lanes.new_zeros(groups).index_add_(0, forest.group, forest.arity.clamp(max=1))
        self.start = lanes.new_ones(groups).scatter_reduce_(
            0, forest.group[1:], self.lane[1:], "amin", include_self=False
        )
        self.first_block = (self.start - 1) // width
        self.spans = ((self.start + self.size) // width - self.first_block + 1) * (self.size > 0)
        self.gain = self.padded(forest.gain)
        self.blocks = len(self.gain)

        self.slot_offsets = offsets_of(self.padded(forest.arity).amax(1))
        edge_offsets, edges = take_rows(forest.child_offsets, self.order)
        first = pick(self.slot_offsets, lanes // width) - edge_offsets[:-1]
        first = first * width + lanes % width
        place = pick(first, owners(edge_offsets, len(edges))) + forest.arange(len(edges)) * width
        child = lanes.new_zeros(int(self.slot_offsets[-1]) + 1, width)
        child.view(-1).index_copy_(0, place, pick(forest.children, edges))
        self.child_lane = pick(self.lane.int(), child)
        self.child_stop = pick(forest.stop, child)

    def padded(self, values: Tensor) -> Tensor:
        """``[blocks, width]`` a value per subtree in lane order, with at least one spare lane."""
        spare = self.width - len(values) % self.width
        return pad(pick(values, self.order), (0, spare)).view(-1, self.width)

    def slots(self, blocks: Tensor, arity: int) -> Tensor:
        """``[arity, blocks]`` rows of ``child_lane`` and ``child_stop``."""
        starts, ends = pick(self.slot_offsets, blocks), pick(self.slot_offsets[1:], blocks)
        return padded_range(starts, ends, arity, len(self.child_lane) - 1)

    @cached_property
    def gain_by_group(self) -> tuple[Tensor, Tensor]:
        """Each group's blocks of ``gain``, with the other groups' lanes set to zero.

        Returns:
            ``shift`` and ``gains``: a group's block is ``gains[shift[group] + block]``.
        """
        offsets = offsets_of(self.spans)
        total = int(offsets[-1])
        group, shift = owners(offsets, total), offsets[:-1] - self.first_block
        block = self.forest.arange(total) - pick(shift, group)
        ours = pick(self.padded(self.forest.group), block) == group.unsqueeze(1)
        return shift, pick(self.gain, block).mul_(ours)

    @cached_property
    def incidence(self) -> Tensor:
        """``[trees, lanes]`` the members' weights, as a sparse matrix."""
        forest = self.forest
        lane = pick(self.lane, forest.member)
        order = (forest.owner * len(self.lane) + lane).argsort()
        parts = forest.member_offsets.int(), pick(lane, order).int(), pick(forest.weight, order)
        with warnings.catch_warnings(action="ignore"):  # PyTorch calls the CSR layout a beta.
            return torch.sparse_csr_tensor(*parts, (len(forest), self.blocks * self.width))

    @cached_property
    def occurrences(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The members sorted by lane: the lanes' boundaries, then each one's lane, tree, weight."""
        weighted = self.forest.weight.nonzero().squeeze(1)
        lane, order = pick(self.lane, pick(self.forest.member, weighted)).sort(stable=True)
        order = pick(weighted, order)
        bounds = offsets_of(lane.bincount(minlength=len(self.lane) + 1))
        tree, weight = pick(self.forest.owner, order), pick(self.forest.weight, order)
        return bounds, lane.int(), tree.int(), weight


@dataclass(frozen=True)
class Plan:
    """Where each row subtree's values lie in Δ, a ``[units, width]`` tensor.

    Attributes:
        group: ``[subtrees]`` each row subtree's group in the columns' numbering.
        start, end: ``[subtrees]`` the lanes of that group.
        unit_offsets: ``[subtrees + 1]`` each row subtree's units, one per block.
        shift: ``[subtrees]`` Δ(a, lane) is ``delta.flatten()[shift[a] + lane]``. A subtree
            that matches nothing has no units and points at the leaf's, which are zero.
    """

    rows: Forest
    columns: Columns
    group: Tensor
    start: Tensor
    end: Tensor
    unit_offsets: Tensor
    shift: Tensor
    units: int

    @classmethod
    def of(cls, rows: Forest, columns: Columns, groups: Tensor | None) -> "Plan":
        """``groups`` translates the rows' production numbers, if they differ from the columns'."""
        group = rows.group if groups is None else pick(groups, rows.group)
        start, size = pick(columns.start, group), pick(columns.size, group)
        units = pick(columns.spans, group)
        units[:1].fill_(2)
        offsets = offsets_of(units)
        shift = (offsets[:-1] - pick(columns.first_block, group)) * columns.width * (size > 0)
        return cls(rows, columns, group, start, start + size, offsets, shift, int(offsets[-1]))

    @property
    def cells(self) -> int:
        return self.units * self.columns.width
