# SPDX-License-Identifier: Apache-2.0
"""The golden run: the design at work without faults, checked against its reference function."""

from dataclasses import dataclass

import numpy as np

from msntrup.design import Design, Values
from msntrup.design.cases import Rows, draw_inputs
from msntrup.design.decapsulation import DECAPS, LOAD_KEY, decapsulates, sequence_of
from msntrup.design.handshake import Operation
from msntrup.design.operands import Operand
from msntrup.design.protocols import PIPELINE
from msntrup.errors import InputError
from msntrup.faults.ciphertexts import Trial, draw_trials, trial_inputs
from msntrup.faults.tape import Recorder, Tape
from msntrup.tvla.simulation.lanes import LANES, share, to_values, to_words, unshare
from msntrup.tvla.stimuli.base import DesignError
from msntrup.tvla.stimuli.host import LaneHost, Phases
from msntrup.tvla.stimuli.operations import OperationStimulus

_CASES = 16


@dataclass(frozen=True)
class Golden:
    """`phases` has each phase's cycles after the reset. A decapsulation has the last two fields."""

    tape: Tape
    work: str
    phases: dict[str, list[int]]
    shared_secret: Operand | None = None
    trials: tuple[Trial, ...] = ()

    @property
    def first_cycle(self) -> int:
        return min(cycles[0] for cycles in self.phases.values())


def choose_sequence(design: Design, operations: str | None) -> tuple[Operation, ...]:
    """Empty for a pipeline. By default a core decapsulates; other designs do their last one."""
    if design.protocol == PIPELINE and operations is None:
        return ()
    if design.handshake is None:
        raise InputError(
            f"{design.name} has no described operations: its protocol is {design.protocol}"
        )
    return sequence_of(design, operations or None)


def record_golden(
    design: Design, sequence: tuple[Operation, ...], recorder: Recorder, rng: np.random.Generator
) -> Golden:
    if not sequence:
        return _execution(design, recorder, rng)
    handshake, names = design.require_handshake(), [operation.name for operation in sequence]
    if design.params and decapsulates(design) and names == [LOAD_KEY, DECAPS]:
        trials = draw_trials(design.params, rng)
        inputs = trial_inputs(handshake, design.params, trials)
    else:
        trials = []
        inputs = [_spread(draw_inputs(handshake, each, rng, _CASES)) for each in sequence]

    host = LaneHost(design, recorder, rng)
    host.reset()
    start = recorder.cycle
    outputs = host.run(sequence, inputs)
    host.finish()
    expected = OperationStimulus(design, operations=",".join(names)).expected(inputs)
    for given, wanted in zip(outputs, expected, strict=True):
        _compare(given, wanted)
    return Golden(
        recorder.tape(sequence, design.shares),
        ", ".join(names),
        _cycles_by_phase(host.phases, start, recorder.cycle),
        sequence[-1].outputs[0] if trials else None,
        tuple(trials),
    )


def _execution(design: Design, recorder: Recorder, rng: np.random.Generator) -> Golden:
    """A pipeline takes one set of inputs, with zeros before and after."""
    resets = [port for port in design.ports if port.role == "reset"]
    for port in design.ports:
        if port.direction == "input" and port.role in ("reset", "control"):
            recorder.drive(port, port.value)
    recorder.step(int(bool(resets)))
    for port in resets:
        recorder.drive(port, 1 - port.value)

    start, inputs, outputs = recorder.cycle, design.draw_inputs(rng, LANES), {}
    for cycle in range(design.latency + 1):
        for port in design.inputs:
            words = share(to_words(inputs[port.name], port.width), port.shares, rng)
            recorder.drive(port, words if cycle == (port.cycle or 0) else 0)
        recorder.step()
        for port in design.outputs:
            if cycle == (port.cycle or 0):
                outputs[port.name] = to_values(unshare(recorder.read(port), port.shares))
    _compare(outputs, design.reference(inputs) if design.reference else {})
    phases = {"execution": list(range(start, recorder.cycle))}
    return Golden(recorder.tape((), design.shares), "one execution", phases)


def _spread(cases: Rows) -> Rows:
    return {name: rows[np.arange(LANES) % _CASES] for name, rows in cases.items()}


def _compare(given: dict[str, Values], expected: dict[str, Values]) -> None:
    for name, values in expected.items():
        if not np.array_equal(given[name], values):
            raise DesignError(f"without any fault, {name} differs from the reference function")


def _cycles_by_phase(phases: Phases, start: int, end: int) -> dict[str, list[int]]:
    cycles: dict[str, list[int]] = {}
    for (first, name), (last, _) in zip(phases, [*phases[1:], (end, "")], strict=True):
        if last > start:
            cycles.setdefault(name, []).extend(range(max(first, start), last))
    return cycles
