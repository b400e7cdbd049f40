"""The three loops of ``program_torch``, compiled for the CPU. They need no padding."""

from threading import Lock
from typing import Any

import numba
import numpy as np
import torch
from numba import njit, prange, uint32, uint64
from torch import Tensor

from evtorch.kernels.plan import Plan

WIDTH = 1

# numba's fallback thread pool aborts the process if two threads enter it.
_POOL = Lock()
_MOST_THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_compiled = njit(parallel=True, cache=True, fastmath={"contract", "reassoc"})


def fill(plan: Plan, delta: Tensor, chunk: int) -> None:
    rows, columns = plan.rows, plan.columns
    levels = rows.height.unique_consecutive(return_counts=True)[1].cumsum(0)
    delta[:2] = 0
    row_side = (levels, rows.child_offsets, rows.children, rows.stop, rows.gain)
    column_side = (columns.slot_offsets, columns.child_lane, columns.child_stop, columns.gain)
    _run(_fill, plan, delta, *row_side, *column_side)


def spread(plan: Plan, delta: Tensor, out: Tensor, chunk: int) -> None:
    rows = plan.rows
    members = (rows.member_offsets, rows.member, rows.weight)
    _run(_spread, plan, delta, *members, *plan.columns.occurrences, out.numpy())


def dot(plan: Plan, delta: Tensor, weights: Tensor, chunk: int) -> Tensor:
    sums = delta.new_empty(len(plan.group))
    _run(_dot, plan, delta, weights, sums)
    return sums


def _run(loop: Any, plan: Plan, *inputs: Any) -> None:
    everything = (plan.start, plan.end, plan.shift, *inputs)
    arrays = [item.numpy().reshape(-1) if isinstance(item, Tensor) else item for item in everything]
    wanted = torch.get_num_threads()
    with _POOL:
        numba.set_num_threads(threads := min(wanted, _MOST_THREADS))
        # Starting numba's pool resets OpenMP to every core, which would undo a job's share.
        if torch.get_num_threads() != wanted:
            torch.set_num_threads(wanted)
        loop(threads, *arrays)


# The inner loops index with unsigned integers, which spares numba a test for negative ones.


@_compiled
def _fill(
    threads: int, start: Any, end: Any, shift: Any, delta: Any,
    levels: Any, child_offsets: Any, children: Any, stop: Any, gain: Any,
    slot_offsets: Any, child_lane: Any, child_stop: Any, lane_gain: Any,
) -> None:  # fmt: skip
    for level in range(len(levels) - 1):
        for thread in prange(threads):
            for row in range(levels[level] + thread, levels[level + 1], threads):
                first, size = start[row], end[row] - start[row]
                if size == 0:
                    continue
                delta[shift[row] + first - 1] = delta[shift[row] + end[row]] = 0
                out, gains = delta[shift[row] + first :], lane_gain[first:]
                for lane in range(uint64(size)):
                    out[lane] = gain[row] * gains[lane]
                arity = uint64(child_offsets[row + 1] - child_offsets[row])
                for slot in range(child_offsets[row + 1] - child_offsets[row]):
                    child = children[child_offsets[row] + slot]
                    low, count = start[child], uint32(end[child] - start[child])
                    below, own_stop = delta[shift[child] + low :], stop[child]
                    lanes = child_lane[slot_offsets[first] + slot :]
                    stops = child_stop[slot_offsets[first] + slot :]
                    for lane in range(uint64(size)):
                        place = min(uint32(lanes[lane * arity] - low), count)
                        out[lane] *= own_stop * stops[lane * arity] + below[place]


@_compiled
def _spread(
    threads: int, start: Any, end: Any, shift: Any, delta: Any,
    member_offsets: Any, member: Any, weight: Any,
    bounds: Any, lane: Any, tree: Any, lane_weight: Any, out: Any,
) -> None:  # fmt: skip
    for thread in prange(threads):
        sums = np.empty(out.shape[1])
        for row in range(np.int64(thread), out.shape[0], threads):
            sums[:] = 0
            for entry in range(member_offsets[row], member_offsets[row + 1]):
                subtree, scale = member[entry], weight[entry]
                if scale == 0:
                    continue
                origin = shift[subtree]
                for other in range(uint64(bounds[start[subtree]]), uint64(bounds[end[subtree]])):
                    value = delta[uint64(origin + lane[other])]
                    sums[uint32(tree[other])] += scale * lane_weight[other] * value
            for column in range(len(sums)):
                out[row, column] = sums[column]


@_compiled
def _dot(
    threads: int, start: Any, end: Any, shift: Any, delta: Any, weights: Any, sums: Any
) -> None:
    for thread in prange(threads):
        for row in range(np.int64(thread), len(sums), threads):
            values, lanes = delta[shift[row] + start[row] :], weights[start[row] :]
            total = 0.0
            for lane in range(uint64(end[row] - start[row])):
                total += values[lane] * lanes[lane]
            sums[row] = total
