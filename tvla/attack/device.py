# SPDX-License-Identifier: Apache-2.0
"""A simulated core on the attacker's bench: keys and a ciphertext go in, power comes out."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from msntrup.design import Design
from msntrup.design.decapsulation import require_decapsulation
from msntrup.errors import InputError
from msntrup.model import decaps, split_secret_key
from msntrup.netlists.circuit import Circuit
from msntrup.tvla.simulation.lanes import LANES
from msntrup.tvla.simulation.modules import TOP
from msntrup.tvla.simulation.program import PowerModel, Program, compile_circuit
from msntrup.tvla.simulation.simulator import TOTAL, Signal, Simulator
from msntrup.tvla.stimuli.decapsulation import FixedKeyStimulus, decapsulate
from msntrup.tvla.stimuli.host import LaneHost, as_rows, require_equal
from msntrup.tvla.stimuli.host import Phases as Phases

Power = NDArray[np.float32]
"""[cycle, trace]."""

Gates = NDArray[np.bool_]
"""[cycle, part]."""


FIRST_PHASE = "load_ciphertext"
MAX_SAMPLES = 2_000_000_000

_CHUNK_CYCLES = 256
_CHECKED_LANES = list(range(0, LANES, 31))


@dataclass(frozen=True)
class View:
    """What the attacker measures: the total or one instance, with Gaussian noise."""

    module: str = TOTAL
    noise: float = 0.0

    def seen(self, power: Power, rng: np.random.Generator) -> Power:
        if not self.noise:
            return power
        return power + np.float32(self.noise) * rng.standard_normal(power.shape, np.float32)

    def __str__(self) -> str:
        place = "total power" if self.module == TOTAL else f"the power of {self.module}"
        return f"{place}, noise {self.noise:g}"


@dataclass(frozen=True)
class Recording:
    """Each module's power from power-up on, without noise, and each phase's first cycle.

    `keyed`, in a recording without masks, tells where a part's power depends on the key. `gated` is
    each module's power less the parts that the gates left out.
    """

    power: dict[str, Power]
    phases: Phases
    keyed: Gates | None = None
    gated: dict[str, Power] = field(default_factory=dict)

    @property
    def cycles(self) -> int:
        return len(next(iter(self.power.values())))

    @property
    def decapsulation(self) -> range:
        """From the first byte of the ciphertext, until the core asks for the next one.

        It is the whole trace of a core that names its phases otherwise.
        """
        starts = [first for first, name in self.phases if name == FIRST_PHASE]
        return range(starts[0] if starts else 0, starts[1] if starts[1:] else self.cycles)


def phase_at(phases: Phases, cycle: int) -> str:
    return next(name for first, name in reversed(phases) if first <= cycle)


def require_room(cycles: int, traces: int, modules: int) -> None:
    """A profile is held in memory."""
    if cycles * traces * modules > MAX_SAMPLES:
        raise InputError(
            f"{traces:,} profiling traces of {cycles:,} cycles and {modules} channel(s) are above "
            f"the limit of {MAX_SAMPLES:,} samples: use fewer traces or fewer modules"
        )


class Device:
    """Runs up to LANES decapsulations at once, each from power-up and with fresh shares."""

    def __init__(self, design: Design, circuit: Circuit, model: PowerModel) -> None:
        require_decapsulation(design)
        assert design.params
        self.design, self.params = design, design.params
        restless = [pin for port in design.ports if port.role == "random" for pin in port.pin_names]
        self._program = compile_circuit(circuit, model, restless=restless)

    @property
    def parts(self) -> tuple[str, ...]:
        """The instances that are measured apart."""
        return self._program.modules

    def record(
        self,
        secret_keys: Sequence[bytes],
        ciphertexts: Sequence[bytes],
        rng: np.random.Generator,
        modules: Sequence[str] = (TOTAL,),
        cycles: int | None = None,
        masks: bool = True,
        nested: bool = True,
        gates: Gates | None = None,
    ) -> Recording:
        """One trace for each key, with the ciphertexts in turn.

        A module's power includes the parts inside it, unless `nested` is off. A run that `cycles`
        does not cut short has some of its shared secrets checked.
        """
        groups = {name: self.parts_of(name) if nested else [name] for name in modules}
        turn = 0 if masks else len(ciphertexts)
        recorder = _Recorder(self._program, groups, len(secret_keys), cycles, turn, gates)
        FixedKeyStimulus(self.design, masks).prepare(recorder, rng)
        lanes = [secret_keys[lane % len(secret_keys)] for lane in range(LANES)]
        sent = [ciphertexts[lane % len(ciphertexts)] for lane in range(LANES)]
        host = LaneHost(self.design, recorder, rng, masks)
        with contextlib.suppress(_CutShortError):
            host.reset()
            self.perform(host, lanes, sent, rng)
        return recorder.recording(host.phases)

    def perform(
        self, host: LaneHost, keys: Sequence[bytes], sent: Sequence[bytes], rng: np.random.Generator
    ) -> None:
        """What a trace holds after the reset, with a key and a ciphertext for each lane."""
        split = {key: split_secret_key(self.params, key) for key in set(keys)}
        secret, public = (as_rows([split[key][part] for key in keys]) for part in (0, 1))
        given = decapsulate(host, secret, public, as_rows(sent))
        expected = [decaps(self.params, keys[lane], sent[lane]) for lane in _CHECKED_LANES]
        require_equal("a shared secret", given[_CHECKED_LANES], as_rows(expected))

    def parts_of(self, module: str) -> list[str]:
        """The parts that add up to this module's power."""
        if module == TOTAL:
            return list(self.parts)
        if module not in self.parts:
            choices = ", ".join(part for part in self.parts if part != TOP)
            raise InputError(f"no module {module!r} is measured apart; choose from: {choices}")
        return [part for part in self.parts if f"{part}.".startswith(f"{module}.")]


class _CutShortError(Exception):
    """The last cycle of interest is over."""


class _Recorder(Simulator):
    """Sums the parts' samples into groups as it goes, so that the others take no memory.

    Lanes that lie `turn` apart differ only in their keys. It is 0 if their masks differ too.
    """

    def __init__(
        self,
        program: Program,
        groups: dict[str, list[str]],
        traces: int,
        cycles: int | None,
        turn: int,
        gates: Gates | None,
    ) -> None:
        super().__init__(program)
        parts = program.modules
        if list(groups) == [TOTAL] and not turn and gates is None:
            # One meter is faster than one for each part.
            self.channels, parts = (TOTAL,), parts[:1]
        self._members = np.array([np.isin(parts, each) for each in groups.values()], np.float32)
        self._names, self._turn, self._gates = list(groups), turn, gates
        self._power: list[Power] = []
        self._gated: list[Power] = []
        self._keyed: list[Gates] = []
        self._traces, self._last, self._drained = traces, cycles or self.cycle_limit, 0
        self.measure(1, kept_channels=self.channels[1:] or self.channels)

    def step(self, cycles: int = 1, until: Signal | None = None) -> None:
        end = self.cycle + cycles
        while self.cycle < end:
            if self.cycle == self._last:
                raise _CutShortError
            super().step(min(end, self._last, self.cycle + _CHUNK_CYCLES) - self.cycle, until)
            if self.cycle - self._drained >= _CHUNK_CYCLES:
                self._drain()
            if until and self.read(until).any():
                return

    def recording(self, phases: Phases) -> Recording:
        self._drain()
        power, gated = (
            dict(zip(self._names, np.concatenate(chunks, axis=1), strict=True)) if chunks else {}
            for chunks in (self._power, self._gated)
        )
        keyed = np.concatenate(self._keyed) if self._keyed else None
        return Recording(power, phases, keyed, gated)

    def _drain(self) -> None:
        if self.cycle == self._drained:
            return
        samples = self.samples()[:, :, : self._traces]
        self._power.append((self._members @ samples).swapaxes(0, 1))
        if self._gates is not None:
            members = self._members * self._gates[self._drained : self.cycle, None]
            self._gated.append((members @ samples).swapaxes(0, 1))
        if self._turn:
            self._keyed.append((samples[..., self._turn :] != samples[..., : -self._turn]).any(2))
        self.clear_samples()
        self._drained = self.cycle
