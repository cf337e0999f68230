# SPDX-License-Identifier: Apache-2.0
"""A whole leakage test of a circuit: simulate, judge, and place what leaks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from msntrup.errors import Status
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.clocks import asynchronous_logic
from msntrup.tvla.assessment import Assessment, assess, listed_and_judged
from msntrup.tvla.campaign.runner import Execution, run_campaign
from msntrup.tvla.campaign.state import State
from msntrup.tvla.simulation.experiment import PHASES, Experiment
from msntrup.tvla.simulation.locate import Leak, find_nets, list_leaks
from msntrup.tvla.simulation.modules import DEFAULT_MODULES, TOP, net_instances
from msntrup.tvla.simulation.ports import check_ports
from msntrup.tvla.simulation.program import PowerModel, Program, compile_circuit
from msntrup.tvla.simulation.revealed import find_revealed
from msntrup.tvla.simulation.saving import TraceFiles
from msntrup.tvla.simulation.selection import Selection, select_phases
from msntrup.tvla.simulation.simulator import TOTAL
from msntrup.tvla.simulation.suspects import DEFAULT_SUSPECTS, find_suspects
from msntrup.tvla.stimuli.base import CHECKED, DesignError, Stimulus


@dataclass(frozen=True)
class Plan:
    """`max_order` and `threshold` shape the verdict; `phases` are the only ones measured.

    `save_to` is a folder for the total power and the inputs of every trace, and if asked for, the
    inputs' shares and the power of the instances in `save_modules`.
    """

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
    save_shares: bool = False
    save_modules: tuple[str, ...] = ()
    phases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Findings:
    """`phases` has each phase's first sample and name, and `files` the saved traces.

    Sample n is cycle n, unless there is a `selection`.
    """

    assessment: Assessment
    leaks: list[Leak]
    phases: list[tuple[int, str]]
    outputs_checked: int
    files: dict[str, Path]
    selection: Selection | None = None

    @property
    def phase_list(self) -> list[dict[str, object]]:
        """The measured phases, as JSON."""
        return _phase_list(self.phases, self.selection)


def run_test(circuit: Circuit, stimulus: Stimulus, plan: Plan) -> Findings:
    """Raises DesignError if the circuit does not work, or if a pass could not be trusted."""
    check_ports(circuit, stimulus.design)
    listed, judged = listed_and_judged(stimulus.design.order, plan.max_order)
    program, modules, selection = _compile(circuit, stimulus, plan)
    files = None
    if plan.save_to:
        dtype = np.float32 if plan.noise else np.int32
        files = TraceFiles(plan.save_to, plan.traces, dtype, plan.save_modules, plan.save_shares)
    experiment = Experiment(program, stimulus, listed, plan.noise, files, selection)
    try:
        shards = experiment.shards(plan.seed, plan.traces)
        state = run_campaign(experiment, shards, experiment.settings, plan.execution)
        phases = [(int(first), str(name)) for first, name in state.records[PHASES][0]]
        facts = {"design": stimulus.design.name, "shares": stimulus.design.shares}
        facts |= {"model": plan.model.value, "unit": plan.model.unit}
        facts |= {"noise": plan.noise, "seed": plan.seed}
        saved = files.finish(facts | {"phases": _phase_list(phases, selection)}) if files else {}
    except DesignError as error:
        _forbid_a_pass(plan.execution.checkpoint, error)
        raise
    finally:
        if files:
            files.discard()

    assessment = assess(state, judged, plan.threshold)
    if assessment.status is Status.OK and (doubt := asynchronous_logic(circuit)):
        unsure = DesignError(doubt, Status.INCONCLUSIVE)
        _forbid_a_pass(plan.execution.checkpoint, unsure)
        raise unsure
    leaks = list_leaks(assessment, phases, modules, selection.cycles if selection else None)
    find_nets(leaks, circuit, experiment, assessment, plan.seed)
    checked = state.tallies.get(CHECKED, 0) + (selection.trial.tallies[CHECKED] if selection else 0)
    return Findings(assessment, leaks, phases, checked, saved, selection)


def _phase_list(
    phases: list[tuple[int, str]], selection: Selection | None
) -> list[dict[str, object]]:
    if not selection:
        return [{"first_cycle": first, "name": name} for first, name in phases]
    return [
        {"first_cycle": span.start, "name": name, "first_sample": first}
        for (first, name), (_, span) in zip(phases, selection.spans, strict=True)
    ]


def _forbid_a_pass(checkpoint: Path | None, error: DesignError) -> None:
    """The shards before a fault were saved, and would look clean without it."""
    if checkpoint and checkpoint.exists():
        State.load(checkpoint).add_doubts([error.message], checkpoint)


def _compile(
    circuit: Circuit, stimulus: Stimulus, plan: Plan
) -> tuple[Program, dict[str, str], Selection | None]:
    """The program, the module of each channel that is not named after one, and the kept cycles."""
    restless = [pin for port in stimulus.random_ports for pin in port.pin_names]
    revealed = find_revealed(circuit, stimulus.design)

    def compiled(alone: Sequence[int]) -> Program:
        options = restless, alone, plan.save_modules, revealed
        return compile_circuit(circuit, plan.model, plan.modules, *options)

    program = compiled(())
    selection = select_phases(program, stimulus, plan.phases) if plan.phases else None
    suspects = find_suspects(program, stimulus, plan.suspects, selection) if plan.suspects else []
    if suspects and plan.save_modules:
        # A net that is measured alone would be missing from its module's saved power.
        saved = [program.modules.index(name) for name in plan.save_modules]
        inside = program.term_nets[np.isin(program.term_modules, saved)]
        suspects = [net for net in suspects if net not in inside]
    if not suspects:
        return program, {TOTAL: TOP} if len(program.modules) == 1 else {}, selection
    program = compiled(suspects)
    paths = [circuit.instances[index].path or TOP for index in net_instances(circuit)[suspects]]
    return program, dict(zip(program.modules[-len(suspects) :], paths, strict=True)), selection
