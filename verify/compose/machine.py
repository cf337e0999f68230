# SPDX-License-Identifier: Apache-2.0
"""The native engine: one abstract state of a program, and its clock."""

import ctypes
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from weakref import finalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from msntrup.native import Signatures, declare, load_library
from msntrup.verify.compose.program import Op, Program

Words = NDArray[np.uint32]

_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_size_t
_WORDS = np.ctypeslib.ndpointer(np.uint32, flags="C")
_TABLES = np.ctypeslib.ndpointer(np.uint64, flags="C")
_VIEW = ctypes.POINTER(ctypes.c_uint32)
_SIGNATURES: Signatures = {
    "create": (_POINTER, _WORDS, _SIZE, _TABLES, _WORDS, _SIZE, _WORDS, _SIZE),
    "copy": (_POINTER, _POINTER),
    "destroy": (None, _POINTER),
    "values": (_VIEW, _POINTER),
    "changed_at": (_VIEW, _POINTER),
    "cycle": (_SIZE, _POINTER),
    "failed_check": (_SIZE, _POINTER),
    "loop_length": (_SIZE, _POINTER),
    "loop": (_VIEW, _POINTER),
    "collect": (None, _POINTER),
    "force": (None, _POINTER, _WORDS, _WORDS, _SIZE),
    "run": (_SIZE, _POINTER, _SIZE, _WORDS, _SIZE),
    "start_meter": (None, _POINTER, _WORDS, _SIZE, _WORDS, _SIZE),
    "record_count": (_SIZE, _POINTER),
    "records": (_VIEW, _POINTER),
    "clock_optionally": (_SIZE, _POINTER),
    "edges": (_SIZE, _POINTER, _WORDS, _SIZE),
}


class Hop(NamedTuple):
    """A node on a loop: its cell, the cycle that made it, and the operand that the loop takes."""

    place: int
    cycle: int
    via: int


@cache
def _engine() -> ctypes.CDLL:
    folder = Path(__file__).parent / "engine"
    library = load_library(sorted([*folder.glob("*.cpp"), *folder.glob("*.h")]))
    return declare(library, _SIGNATURES, "machine_")


def _words(numbers: ArrayLike) -> Words:
    return np.ascontiguousarray(numbers, np.uint32)


class Machine:
    """Always settled. `values` and `changed_at` are live views, valid while the machine is."""

    def __init__(self, handle: int, net_count: int) -> None:
        self._handle = handle
        engine = _engine()
        finalize(self, engine.machine_destroy, handle)
        self.values: Words = np.ctypeslib.as_array(engine.machine_values(handle), (net_count,))
        self.changed_at: Words = np.ctypeslib.as_array(
            engine.machine_changed_at(handle), (net_count,)
        )

    @classmethod
    def power_up(cls, program: Program) -> "Machine":
        ops = _words(program.ops)
        counts = _words([len(operands) for operands in program.operands])
        operands = np.fromiter(chain.from_iterable(program.operands), np.uint32)
        tables = np.array(program.details, np.uint64)
        starts = np.cumsum(counts) - counts
        cells = _words(np.column_stack([ops, starts, counts, np.where(ops == Op.TABLE, 0, tables)]))
        *firsts, net_count = program.first_bits()
        read = np.bincount(operands, minlength=len(ops)) > 0
        rams = _words(
            [(*ram, first, read[ram.cell]) for ram, first in zip(program.rams, firsts, strict=True)]
        )
        handle = _engine().machine_create(
            cells, len(cells), tables, operands, len(operands), rams, len(rams)
        )
        machine = cls(handle, net_count)
        machine.force([], [])
        return machine

    def copy(self) -> "Machine":
        return Machine(_engine().machine_copy(self._handle), len(self.values))

    @property
    def cycle(self) -> int:
        return int(_engine().machine_cycle(self._handle))

    @property
    def failed_check(self) -> int:
        """The check cell that stopped the machine, or 0."""
        return int(_engine().machine_failed_check(self._handle))

    @property
    def loop(self) -> list[Hop]:
        """The loop that `collect` found in the run graph, downstream first."""
        if not (length := _engine().machine_loop_length(self._handle)):
            return []
        hops = np.ctypeslib.as_array(_engine().machine_loop(self._handle), (length, 3))
        return [Hop(*hop) for hop in hops.tolist()]

    def force(self, nets: ArrayLike, values: ArrayLike) -> None:
        """Set inputs or registers."""
        targets = _words(nets)
        filled = _words(np.broadcast_to(values, targets.shape))
        _engine().machine_force(self._handle, targets, filled, len(targets))

    def run(self, cycles: int, watched: Sequence[int] = ()) -> bool:
        """Clock until a watched net changes or a rule breaks. False once nothing changes."""
        return bool(_engine().machine_run(self._handle, cycles, _words(watched), len(watched)))

    def clock_optionally(self) -> bool:
        """Add what one more edge could make of the state; return whether that added anything."""
        return bool(_engine().machine_clock_optionally(self._handle))

    def start_meter(self, renewals: Sequence[tuple[int, int]], inputs: Sequence[int]) -> None:
        """Count from now on how long shares rest; see engine/rest_meter.h."""
        _engine().machine_start_meter(
            self._handle, _words(renewals), len(renewals), _words(inputs), len(inputs)
        )

    def meter_records(self) -> Words:
        """For each cell: its longest rest, that rest's last cycle, and whether it was secret."""
        shape = _engine().machine_record_count(self._handle), 3
        return np.ctypeslib.as_array(_engine().machine_records(self._handle), shape).copy()

    def collect(self) -> None:
        """Look for a loop now, and forget the runs that can no longer be on one."""
        _engine().machine_collect(self._handle)

    def edges(self) -> list[list[int]]:
        """The run graph as (node, source) pairs. After `collect`, sources come first."""
        count = _engine().machine_edges(self._handle, _words([]), 0)
        pairs = np.zeros((count, 2), np.uint32)
        _engine().machine_edges(self._handle, pairs, count)
        return list(pairs.tolist())
