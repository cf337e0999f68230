# SPDX-License-Identifier: Apache-2.0
"""512 copies of a circuit, run together cycle by cycle. It knows nothing of protocols."""

import ctypes
import weakref
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from msntrup.design import Port
from msntrup.errors import InputError
from msntrup.tvla.simulation.lanes import GROUP_LANES, LANES, WORD_BYTES, Words, constant
from msntrup.tvla.simulation.library import library, view
from msntrup.tvla.simulation.program import Program, Table
from msntrup.tvla.stats.moments import Moments

TOTAL = "total"

Signal = str | Port
"""A port of the netlist by name, or a port of its description, share after share."""

GENERATOR_BYTES = 4 * WORD_BYTES
_NOISE_LEVELS = 1 << 16
_MAX_SUM_BYTES = 1 << 30
_MAX_CYCLES = 1_000_000


class _MeterSettings(ctypes.Structure):
    _fields_ = (
        ("channels", ctypes.c_uint32),
        ("powers", ctypes.c_uint32),
        ("kept", ctypes.c_uint32),
        ("used", ctypes.c_uint32 * 2),
        ("noise", ctypes.c_void_p),
        ("kept_channels", ctypes.c_void_p),
    )


class Stopped(Exception):  # noqa: N818
    """The batch has passed the last of the cycles that `keep_cycles` named."""


class Simulator:
    """A step is a clock edge, followed by the inputs driven since the last step.

    So after a step the ports show one whole cycle, and the next step's edge acts on them. Use one
    simulator for each thread; its calls free the interpreter lock.

    Whoever drives it notes what went in, by name and as [batch, lane, byte]: the values in
    `inputs`, and their shares, one after the other, in `shares`. Either is None unless wanted.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.channels = (TOTAL, *(program.modules if len(program.modules) > 1 else ()))
        self._library = library()
        header = program.header
        self._handle = self._library.sim_create(header.ctypes.data)
        weakref.finalize(self, self._library.sim_destroy, self._handle).atexit = False
        self._pins: dict[tuple[Signal, bool], Table] = {}
        self.inputs: dict[str, NDArray[np.uint8]] | None = None
        self.shares: dict[str, NDArray[np.uint8]] | None = None
        self._end: int | None = None
        self._kept_cycles = 0
        self._meter = _MeterSettings()
        self._counts = np.zeros((2, 2), np.int64)
        self._batch = np.zeros((2, 2), np.int64)
        self.power_up()

    @property
    def cycle(self) -> int:
        """The steps since power-up."""
        return int(self._library.sim_cycle(self._handle))

    @property
    def cycle_limit(self) -> int:
        """How long a batch may get: the sums of its moments must fit in memory."""
        return self._sample_limit if self._end is None else _MAX_CYCLES

    @property
    def _sample_limit(self) -> int:
        cycle_bytes = 16 * len(self.channels) * (1 + 2 * self._meter.powers)
        return min(int(_MAX_SUM_BYTES // cycle_bytes), _MAX_CYCLES)

    @property
    def ops_run(self) -> int:
        """The ops that were not skipped, since the simulator was made."""
        return int(self._library.sim_ops_run(self._handle))

    def power_up(self) -> None:
        """Start a batch of traces: inputs, and state with no initial value, are zero."""
        self._library.sim_power_up(self._handle)
        self.clear_samples()
        self._counts += self._batch

    def clear_samples(self) -> None:
        self._library.sim_clear_samples(self._handle)

    def copy_state(self, other: "Simulator") -> None:
        """Go on from the cycle that another simulator of this program has reached."""
        if other.program is not self.program:
            raise ValueError("the two simulators run different programs")
        self._library.sim_copy_state(self._handle, other._handle)

    def seed(self, rng: np.random.Generator) -> None:
        """Seed the random inputs and the noise."""
        seeds = rng.bytes(GENERATOR_BYTES), rng.bytes(GENERATOR_BYTES)
        self._library.sim_seed(self._handle, *seeds)

    def randomize(self, inputs: Sequence[Signal]) -> None:
        """Give these inputs fresh random bits in every cycle. `seed` must be called too."""
        sources = self._joined(inputs, driven=True)
        self._library.sim_randomize(self._handle, sources.ctypes.data, len(sources))

    def drive(self, signal: Signal, value: Words | int) -> None:
        """Hold an input at a value from the next step on. An integer goes to every lane."""
        sources = self._table(signal, driven=True)
        words = constant(value, len(sources)) if isinstance(value, int) else value
        if words.shape != (len(sources), WORD_BYTES) or words.dtype != np.uint8:
            raise ValueError(f"{signal} takes {len(sources)} words, not the shape {words.shape}")
        self._library.sim_drive(self._handle, sources.ctypes.data, len(sources), words.tobytes())

    def read(self, signal: Signal | NDArray[np.int32]) -> Words:
        """A port, or any nets of the circuit."""
        if isinstance(signal, np.ndarray):
            slots = self.program.slots[signal]
        else:
            slots = self._table(signal, driven=False)
        words = np.empty((len(slots), WORD_BYTES), np.uint8)
        self._library.sim_read(self._handle, slots.ctypes.data, len(slots), words.ctypes.data)
        return words

    def step(self, cycles: int = 1, until: Signal | None = None) -> None:
        """Run so many cycles, but stop after one in which `until` is high in some lane."""
        slot = int(self._table(until, driven=False)[0]) if until else 0
        left = cycles if self._end is None else max(0, self._end - self.cycle)
        self._library.sim_run(self._handle, min(cycles, left), slot)
        if left < cycles and self.cycle == self._end:
            raise Stopped

    def keep_cycles(self, cycles: Sequence[int]) -> None:
        """Measure only these cycles of each batch. A `step` past the last raises `Stopped`."""
        table = np.unique(np.array(cycles, np.uint32))
        self._library.sim_keep_cycles(self._handle, table.ctypes.data, len(table))
        self._end, self._kept_cycles = int(table[-1]) + 1, len(table)

    def play(self, stimulus: Mapping[Signal, Words], outputs: Sequence[Signal]) -> list[Words]:
        """Run whole batches, each from power-up. Waveforms are [batch, cycle, bit, WORD_BYTES]."""
        waves = np.concatenate(list(stimulus.values()), axis=2, dtype=np.uint8)
        waves = np.ascontiguousarray(waves)
        sources, slots = self._joined(list(stimulus), True), self._joined(outputs, False)
        batches, cycles = waves.shape[:2]
        if waves.shape[2:] != (len(sources), WORD_BYTES):
            raise ValueError(f"the inputs take {len(sources)} words, not {waves.shape[2:]}")
        response = np.empty((batches, cycles, len(slots), WORD_BYTES), np.uint8)
        inward = sources.ctypes.data, len(sources), waves.ctypes.data
        outward = slots.ctypes.data, len(slots), response.ctypes.data
        self.clear_samples()
        self._library.sim_play(self._handle, batches, cycles, *inward, *outward)
        self._counts += batches * self._batch
        edges = np.cumsum([len(self._table(signal, False)) for signal in outputs], dtype=int)
        return np.split(response, edges, axis=2)[:-1]

    def log(self, signal: Signal) -> None:
        """Note this port's value in every cycle. It must be under 32 bits wide."""
        slots = self._table(signal, driven=False)[:31]
        self._library.sim_log(self._handle, slots.ctypes.data, len(slots))

    def logged(self) -> NDArray[np.int32]:
        """The noted values since power-up; -1 where the lanes differ."""
        return view(self._library.sim_logged, np.int32, self._handle).copy()

    def measure(
        self, max_order: int, noise: float = 0.0, kept_channels: int | Sequence[str] = 0
    ) -> None:
        """Sum moments from the next power-up on. Keep the first or the named channels' samples."""
        if self._meter.channels:
            raise ValueError("this simulator is measuring already")
        Moments(1, max_order)  # refuses an order that the meter has no room for
        self._noise = noise * _normal_quantiles()
        self._meter.noise = self._noise.ctypes.data if noise else None
        self._meter.channels, self._meter.powers = len(self.channels), 2 * max_order
        if self._kept_cycles > self._sample_limit:
            raise InputError(f"{self._kept_cycles:,} cycles need fewer --modules, or fewer phases")
        names = self.channels[:kept_channels] if isinstance(kept_channels, int) else kept_channels
        self._kept = np.array([self.channels.index(name) for name in names], np.uint32)
        self._meter.kept, self._meter.kept_channels = len(names), self._kept.ctypes.data
        self.use_lanes((GROUP_LANES, GROUP_LANES))

    def use_lanes(self, sizes: tuple[int, int]) -> None:
        """From the next power-up on, only the first so many lanes of each group count."""
        self._meter.used[:] = [min(size, GROUP_LANES) for size in sizes]
        self._batch = np.array([((size + 1) // 2, size // 2) for size in self._meter.used])
        self._library.sim_meter(self._handle, ctypes.byref(self._meter))

    def samples(self) -> NDArray[np.float32]:
        """The kept samples since `power_up` or `play` was called, as [step, channel, lane]."""
        samples = view(self._library.sim_samples, np.float32, self._handle)
        return samples.reshape(-1, self._meter.kept, LANES).copy()

    def moments(self) -> dict[str, Moments]:
        """Each channel's moments over all batches, which must have been equally long."""
        powers = self._meter.powers
        sums = view(self._library.sim_sums, np.float64, self._handle)
        sums = sums.reshape(-1, len(self.channels), 2, 1 + 2 * powers)
        result = {name: Moments(len(sums), powers // 2) for name in self.channels}
        for channel, moments in enumerate(result.values()):
            cells = np.ascontiguousarray(sums[:, channel]).transpose(1, 2, 0)
            for (group, half), count in np.ndenumerate(self._counts):
                cell = cells[group]
                moments.add_power_sums(group, half, int(count), cell[1 + half :: 2], cell[0])
        return result

    def probe(self, cycles: Sequence[int]) -> None:
        """Record what is counted in these different cycles of the next batch."""
        table, terms = np.array(cycles, np.uint32), len(self.program.term_nets)
        self._library.sim_probe(self._handle, table.ctypes.data, len(table), terms)

    def probed(self) -> Words:
        """[probed cycle, term of the program]: the lanes in which the term counted."""
        words = view(self._library.sim_terms, np.uint8, self._handle)
        return words.reshape(-1, len(self.program.term_nets), WORD_BYTES).copy()

    def keep_scores(self) -> None:
        """From now on, sum for each term how clearly the groups differ in it, cycle by cycle."""
        self._library.sim_keep_scores(self._handle, len(self.program.term_nets))

    def scores(self) -> NDArray[np.float32]:
        return view(self._library.sim_scores, np.float32, self._handle).copy()

    def _table(self, signal: Signal, driven: bool) -> Table:
        """A port's sources, to drive it, or its slots, to read it."""
        if (key := (signal, driven)) not in self._pins:
            program = self.program
            tables = {
                pin: program.sources[pin] if driven else program.slots[program.ports[pin]]
                for pin in ([signal] if isinstance(signal, str) else signal.pin_names)
            }
            if isinstance(signal, str):
                self._pins[key] = np.ascontiguousarray(tables[signal])
            else:
                self._pins[key] = np.array([tables[pin][at] for pin, at in signal.all_bits()])
        return self._pins[key]

    def _joined(self, signals: Sequence[Signal], driven: bool) -> Table:
        tables = [self._table(signal, driven) for signal in signals]
        return np.concatenate([np.empty(0, np.uint32), *tables])


@cache
def _normal_quantiles() -> NDArray[np.float32]:
    levels = (np.arange(_NOISE_LEVELS) + 0.5) / _NOISE_LEVELS
    return np.asarray(special.ndtri(levels), np.float32)
