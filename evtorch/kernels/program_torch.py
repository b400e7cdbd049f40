"""The Collins-Duffy recursion as a batched dynamic program, on any device.

    Δ(a, b) = [a and b have one production] · decay · Π (stop + Δ(child of a, child of b))

A batch is every row subtree of one height and like arity, against every lane of its group.
``chunk`` is about the number of values in a temporary tensor.
"""

from collections.abc import Iterator
from itertools import pairwise

import torch
from torch import Tensor

from evtorch.kernels.plan import Plan
from evtorch.kernels.ragged import owners, pick, sum_by, take_rows

WIDTH = 32


def fill(plan: Plan, delta: Tensor, chunk: int) -> None:
    """Fill ``delta``, ``[units, width]``, from the leaves up."""
    rows, columns = plan.rows, plan.columns
    row, block = _units(plan)
    group_blocks, group_gain = columns.gain_by_group
    gain_row = pick(pick(group_blocks, plan.group), row) + block
    row_gain = pick(rows.gain, row).unsqueeze(1)
    lookup = torch.stack([plan.start - 1, plan.end, plan.shift]).int()
    delta[:2] = 0
    for first, children, spans in _batches(plan, chunk):
        # [arity, subtrees], padded with the leaf, whose factor is 1.
        lookups, stops = lookup[:, children], pick(rows.stop, children)
        for span in spans:
            subtree = row[span] - first
            low, high, shift = lookups.gather(2, subtree.expand(3, len(stops), -1)).unsqueeze(3)
            stop = stops.gather(1, subtree.expand(len(stops), -1)).unsqueeze(2)
            slots = columns.slots(block[span], len(children))
            # [arity, units, width]
            place = pick(columns.child_lane, slots).clamp_min_(low).clamp_max_(high).add_(shift)
            factors = pick(delta.view(-1), place).addcmul_(pick(columns.child_stop, slots), stop)
            out = torch.index_select(group_gain, 0, gain_row[span], out=delta[span])
            out.mul_(row_gain[span]).mul_(factors.prod(0) if len(factors) > 1 else factors[0])


def spread(plan: Plan, delta: Tensor, out: Tensor, chunk: int) -> None:
    """Write ``K = C Δ Cᵀ`` to ``out``, where C holds each tree's weight on each subtree."""
    rows, columns = plan.rows, plan.columns
    blocks = columns.blocks
    offsets, unit = take_rows(plan.unit_offsets, rows.member)
    member = owners(offsets, len(unit))
    weight = pick(rows.weight, member).unsqueeze(1)
    step = min(len(rows), max(1, 4 * chunk // (blocks * WIDTH)))
    target = pick(_units(plan)[1], unit) * step + pick(rows.owner % step, member)
    bounds = [*pick(offsets, rows.member_offsets[:-1:step]).tolist(), len(unit)]
    for part, (start, end) in zip(out.split(step), pairwise(bounds), strict=True):
        terms = pick(delta, unit[start:end]).mul_(weight[start:end])
        sums = sum_by(target[start:end], terms, blocks * step).view(blocks, step, WIDTH)
        part.copy_((columns.incidence @ sums.transpose(1, 2).reshape(-1, step)).T[: len(part)])


def dot(plan: Plan, delta: Tensor, weights: Tensor, chunk: int) -> Tensor:
    """``[row subtrees]`` Δ times ``weights``, ``[blocks, width]``."""
    row, block = _units(plan)
    step = max(1, chunk // WIDTH)
    parts = zip(delta[2:].split(step), block[2:].split(step), strict=True)
    sums = torch.cat([pick(weights, blocks).mul_(values).sum(1) for values, blocks in parts])
    return sum_by(row[2:], sums, len(plan.group))


def _units(plan: Plan) -> tuple[Tensor, Tensor]:
    """``[units]`` the row subtree and the block of each unit."""
    row = owners(plan.unit_offsets, plan.units)
    block = plan.rows.arange(plan.units) - pick(plan.shift // WIDTH, row)
    return row, block


def _batches(plan: Plan, chunk: int) -> Iterator[tuple[int, Tensor, list[slice]]]:
    """Each batch's first subtree, its padded children, and its units in chunks."""
    firsts, children = plan.rows.batches
    bounds = [
        *pick(plan.unit_offsets, torch.tensor(firsts, device=plan.start.device).long()).tolist(),
        plan.units,
    ]
    for first, padded, (start, end) in zip(firsts, children, pairwise(bounds), strict=True):
        step = max(1, chunk // (len(padded) * WIDTH))
        if start < end:
            yield first, padded, [slice(at, min(at + step, end)) for at in range(start, end, step)]
