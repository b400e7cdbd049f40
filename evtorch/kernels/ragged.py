"""Rows of unequal length, laid end to end in one tensor."""

import torch
from torch import Tensor
from torch.nn.functional import pad


def offsets_of(lengths: Tensor) -> Tensor:
    """``[rows + 1]`` boundaries of the rows."""
    return pad(lengths.cumsum(0), (1, 0))


def owners(offsets: Tensor, total: int) -> Tensor:
    """``[total]`` the row of each entry. Knowing the total spares a GPU a synchronisation."""
    # repeat_interleave would wake the CPU's threads, which costs more than the work.
    starts = offsets.new_zeros(total + 1).index_add_(
        0, offsets[1:], offsets.new_ones(len(offsets) - 1)
    )
    return starts[:-1].cumsum(0)


def take_rows(offsets: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The boundaries of the chosen rows, and the old positions of their entries."""
    starts = pick(offsets, rows)
    taken = offsets_of(pick(offsets[1:], rows) - starts)
    total = int(taken[-1])
    shift = pick(starts - taken[:-1], owners(taken, total))
    return taken, shift.add_(torch.arange(total, device=offsets.device))


def padded_range(starts: Tensor, ends: Tensor, length: int, padding: int) -> Tensor:
    """``[length, rows]`` each row's positions from its start, then ``padding`` from its end."""
    positions = starts + torch.arange(length, device=starts.device).unsqueeze(1)
    return positions.masked_fill_(positions >= ends, padding)


def pick(values: Tensor, index: Tensor) -> Tensor:
    """``values[index]``, by a route that is several times faster on the CPU."""
    if index.dim() == 1:
        return values.index_select(0, index)
    return values.index_select(0, index.flatten()).view(*index.shape, *values.shape[1:])


def sum_by(index: Tensor, values: Tensor, size: int) -> Tensor:
    """``[size, ...]`` sums of the values that share an index, in a repeatable order."""
    sums = values.new_zeros(size, *values.shape[1:])
    # Each of these is deterministic on one kind of device and uses atomics on the other.
    if values.is_cpu:
        return sums.index_add_(0, index, values)
    return sums.index_put_((index,), values, accumulate=True)
