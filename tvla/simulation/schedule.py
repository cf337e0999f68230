"""Reordering ops into small blocks that fit the cache and that fall idle as a whole."""

from collections.abc import Sequence
from itertools import groupby

from msntrup.tvla.simulation.lowering import Op

PACK = 16
BLOCK = PACK * PACK


def schedule(ops: Sequence[Op], clusters: Sequence[int], places: Sequence[int]) -> list[list[int]]:
    """Blocks of op numbers, each within one cluster, that together do what `ops` do in order.

    Ops with the same place, and the ops that they wait for, stay close together.
    """
    waits = _hazards(ops)
    order = _depth_first(waits, sorted(range(len(ops)), key=places.__getitem__))
    # The clusters take turns. Each op runs in the latest round that it can, near its readers.
    rounds = [0] * len(ops)
    for op in reversed(order):
        for earlier in waits[op]:
            rounds[earlier] = min(rounds[earlier], rounds[op] - (clusters[earlier] > clusters[op]))

    def turn(op: int) -> tuple[int, int]:
        return rounds[op], clusters[op]

    runs = [list(run) for _, run in groupby(sorted(order, key=turn), key=turn)]
    return [
        _by_level(run[first : first + BLOCK], waits)
        for run in runs
        for first in range(0, len(run), BLOCK)
    ]


def _hazards(ops: Sequence[Op]) -> list[list[int]]:
    """For each op, the earlier ones that write what it reads, or that use what it overwrites."""
    writer: dict[int, int] = {}
    users: dict[int, list[int]] = {}
    waits = []
    for index, op in enumerate(ops):
        inputs = {op.select, op.one, op.zero}
        waits.append([writer[slot] for slot in inputs if slot in writer] + users.get(op.out, []))
        for slot in inputs:
            users.setdefault(slot, []).append(index)
        writer[op.out], users[op.out] = index, [index]
    return waits


def _depth_first(waits: Sequence[Sequence[int]], roots: Sequence[int]) -> list[int]:
    order = []
    opened = [False] * len(waits)
    stack = list(reversed(roots))
    while stack:
        op = stack.pop()
        if op < 0:
            order.append(~op)
        elif not opened[op]:
            opened[op] = True
            stack.append(~op)
            stack += waits[op]
    return order


def _by_level(block: list[int], waits: Sequence[Sequence[int]]) -> list[int]:
    """Independent ops side by side, so that the processor can overlap them."""
    levels: dict[int, int] = {}
    for op in block:
        levels[op] = 1 + max([levels.get(earlier, 0) for earlier in waits[op]], default=0)
    return sorted(block, key=levels.__getitem__)
