"""A whole leakage test of a circuit: simulate, judge, and place what leaks."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.tvla.assessment import Assessment, assess
from msntrup.tvla.campaign.runner import Execution, run_campaign
from msntrup.tvla.campaign.state import State
from msntrup.tvla.options import listed_and_judged
from msntrup.tvla.simulation.experiment import PHASES, Experiment
from msntrup.tvla.simulation.locate import Leak, find_nets, list_leaks
from msntrup.tvla.simulation.modules import DEFAULT_MODULES, TOP, net_instances
from msntrup.tvla.simulation.program import PowerModel, Program, compile_circuit
from msntrup.tvla.simulation.saving import TraceFiles
from msntrup.tvla.simulation.simulator import TOTAL
from msntrup.tvla.simulation.stimuli.base import CHECKED, DesignError, Stimulus
from msntrup.tvla.simulation.suspects import DEFAULT_SUSPECTS, find_suspects


@dataclass(frozen=True)
class Plan:
    """`max_order` and `threshold` shape the verdict; `save_to` is a folder for the traces."""

    traces: int
    seed: int
    model: PowerModel = PowerModel.TOGGLES
    noise: float = 0.0
    modules: int = DEFAULT_MODULES
    suspects: int = DEFAULT_SUSPECTS
    max_order: int | None = None
    threshold: float | None = None
    execution: Execution = field(default_factory=Execution)
    save_to: Path | None = None


@dataclass(frozen=True)
class Findings:
    """`phases` has each phase's first cycle and name, and `files` the saved traces."""

    assessment: Assessment
    leaks: list[Leak]
    phases: list[tuple[int, str]]
    outputs_checked: int
    files: dict[str, Path]


def run_test(circuit: Circuit, stimulus: Stimulus, plan: Plan) -> Findings:
    """Raises DesignError if the circuit does not work."""
    _check_ports(circuit, stimulus.design)
    listed, judged = listed_and_judged(stimulus.design.order, plan.max_order)
    program, modules = _compile(circuit, stimulus, plan)
    files = None
    if plan.save_to:
        files = TraceFiles(plan.save_to, plan.traces, np.float32 if plan.noise else np.int32)
    experiment = Experiment(program, stimulus, listed, plan.noise, files)
    try:
        shards = experiment.shards(plan.seed, plan.traces)
        state = run_campaign(experiment, shards, experiment.settings, plan.execution)
        saved = files.finish() if files else {}
    except DesignError as error:
        _forbid_a_pass(plan.execution.checkpoint, error)
        raise
    finally:
        if files:
            files.discard()

    assessment = assess(state, judged, plan.threshold)
    phases = [(int(first), str(name)) for first, name in state.records[PHASES][0]]
    leaks = list_leaks(assessment, phases, modules)
    find_nets(leaks, circuit, experiment, assessment, plan.seed)
    return Findings(assessment, leaks, phases, state.tallies.get(CHECKED, 0), saved)


def _forbid_a_pass(checkpoint: Path | None, error: DesignError) -> None:
    """The shards before a fault were saved, and would look clean without it."""
    if checkpoint and checkpoint.exists():
        state = State.load(checkpoint)
        state.records.setdefault("doubts", []).append(error.message)
        state.save(checkpoint)


def _compile(circuit: Circuit, stimulus: Stimulus, plan: Plan) -> tuple[Program, dict[str, str]]:
    """The program, and the module of each channel that is not named after one."""
    restless = [pin for port in stimulus.random_ports for pin in port.pins]
    program = compile_circuit(circuit, plan.model, plan.modules, restless)
    suspects = find_suspects(program, stimulus, plan.suspects) if plan.suspects else []
    if not suspects:
        return program, {TOTAL: TOP} if len(program.modules) == 1 else {}
    program = compile_circuit(circuit, plan.model, plan.modules, restless, suspects)
    paths = [circuit.instances[index].path or TOP for index in net_instances(circuit)[suspects]]
    return program, dict(zip(program.modules[-len(suspects) :], paths, strict=True))


def _check_ports(circuit: Circuit, design: Design) -> None:
    """An input that nothing drives would stay zero unnoticed, so each needs a role."""
    actual = {name: ("input", len(nets)) for name, nets in circuit.inputs.items()}
    actual |= {name: ("output", len(nets)) for name, nets in circuit.outputs.items()}
    for port in design.ports:
        bits = port.width * port.shares // len(port.pins)
        for pin in port.pins:
            if actual.pop(pin, None) != (port.direction, bits):
                raise InputError(
                    f"the netlist of {circuit.name} has no {bits}-bit {port.direction} {pin}; "
                    f"is it {design.name}, at this order and size?"
                )
            if port.role == "clock" and circuit.clock not in (None, circuit.inputs[pin][0]):
                raise InputError(f"{pin} is described as the clock, but clocks nothing")
    for pin, (direction, _) in actual.items():
        if direction == "input":
            raise InputError(f"the netlist of {circuit.name} has an input {pin} with no role")
