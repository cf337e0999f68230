# SPDX-License-Identifier: Apache-2.0
"""Many faults, spread evenly over a netlist's flip-flops and phases."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from msntrup.design import Design
from msntrup.design.handshake import Operation
from msntrup.errors import InputError
from msntrup.faults.effects import SILENT, Effect
from msntrup.faults.golden import record_golden
from msntrup.faults.instrument import Kind, instrument
from msntrup.faults.replay import FAULTY_LANES, Fault, Replay
from msntrup.faults.tape import Recorder
from msntrup.netlists.circuit import Circuit
from msntrup.tvla.simulation.modules import DEFAULT_MODULES, choose_modules
from msntrup.tvla.simulation.ports import check_ports
from msntrup.tvla.simulation.program import PowerModel, compile_circuit
from msntrup.tvla.simulation.simulator import Simulator

# Faults run in the order of their cycles, so that each batch goes on from the start of the last.
_SORTED_AT_ONCE = 1024 * FAULTY_LANES


@dataclass
class Tally:
    """`counts` is by module and phase. `silent` is by flip-flop, with a cycle in `examples`."""

    counts: Counter[tuple[str, str, Effect]] = field(default_factory=Counter)
    silent: Counter[tuple[int, Effect]] = field(default_factory=Counter)
    examples: dict[tuple[int, Effect], tuple[int, str]] = field(default_factory=dict)

    def of(self, module: str | None = None, phase: str | None = None) -> Counter[Effect]:
        effects: Counter[Effect] = Counter()
        for (its_module, its_phase, effect), count in self.counts.items():
            if module in (None, its_module) and phase in (None, its_phase):
                effects[effect] += count
        return effects


class Campaign:
    """Making one runs the design without faults, and raises DesignError if that fails.

    sequence: from `choose_sequence`.
    alerts:   outputs that report a fault, each with its quiet value, beside the described one.
    """

    def __init__(
        self,
        circuit: Circuit,
        design: Design,
        sequence: tuple[Operation, ...],
        kind: Kind = Kind.FLIP,
        alerts: Mapping[str, int] | None = None,
        seed: int = 0,
        modules: int = DEFAULT_MODULES,
    ) -> None:
        check_ports(circuit, design)
        if not len(circuit.flops):
            raise InputError(f"{design.name} has no flip-flop to inject a fault into")
        self.circuit, self.kind, self.tally = circuit, kind, Tally()
        self._rng = np.random.default_rng(seed)
        names, holder = choose_modules(circuit, modules)
        self._module_of = [names[at] for at in holder[circuit.cell_instance[circuit.flops.cell]]]
        self.modules = [name for name in names if name in self._module_of]

        self.alerts = dict(alerts or {})
        if design.handshake and design.handshake.alert:
            self.alerts.setdefault(design.handshake.alert.name, 0)
        netlist = instrument(circuit, design, kind, self.alerts)
        random = [port for port in design.ports if port.role == "random"]
        restless = [pin for port in random for pin in port.pin_names]
        program = compile_circuit(netlist.circuit, PowerModel.REGISTERS, restless=restless)
        recorder, simulator = Recorder(program), Simulator(program)
        for each in (recorder, simulator):
            each.seed(self._rng)
            each.randomize(random)
        self.golden = record_golden(design, sequence, recorder, self._rng)
        flags = (shake.wiped, shake.retry) if (shake := design.handshake) else (None, None)
        self.replay = Replay(simulator, netlist, self.golden, *flags)

    def inject(self, injections: int) -> Iterator[int]:
        """Adds them to the tally, and yields the size of each batch.

        Every flip-flop gets a fault before any gets its second, and meets the phases in turn.
        """
        flops, phases = len(self.circuit.flops), list(self.golden.phases.items())
        order, offsets = self._rng.permutation(flops), self._rng.integers(len(phases), size=flops)
        for first in range(0, injections, _SORTED_AT_ONCE):
            planned = []
            for index in range(first, min(first + _SORTED_AT_ONCE, injections)):
                turn, place = divmod(index, flops)
                name, cycles = phases[(offsets[place] + turn) % len(phases)]
                cycle = cycles[self._rng.integers(len(cycles))]
                planned.append((Fault(int(order[place]), cycle), name))
            planned.sort(key=lambda item: item[0].cycle)
            for start in range(0, len(planned), FAULTY_LANES):
                yield self._run(planned[start : start + FAULTY_LANES])

    def _run(self, batch: list[tuple[Fault, str]]) -> int:
        effects = self.replay.run([fault for fault, _ in batch])
        for (fault, phase), effect in zip(batch, effects, strict=True):
            self.tally.counts[self._module_of[fault.flop], phase, effect] += 1
            if effect in SILENT:
                self.tally.silent[fault.flop, effect] += 1
                self.tally.examples.setdefault((fault.flop, effect), (fault.cycle, phase))
        return len(batch)
