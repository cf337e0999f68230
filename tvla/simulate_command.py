# SPDX-License-Identifier: Apache-2.0
"""`msntrup tvla simulate`: a leakage test on a netlist's simulated power."""

import argparse
import json
import secrets
from dataclasses import asdict, replace
from pathlib import Path

from msntrup import files
from msntrup.command import Outcome, at_least, progress
from msntrup.design import Design, add_design_arguments, default_folder, design_from_args
from msntrup.design.protocols import PIPELINE
from msntrup.errors import InputError, Status
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.options import netlist_files
from msntrup.report import RESULT, Header, reported
from msntrup.tvla import api
from msntrup.tvla.report.folder import discard_report, prepare_folder
from msntrup.tvla.simulation.campaign import Findings, Plan, run_test
from msntrup.tvla.simulation.locate import Leak
from msntrup.tvla.simulation.modules import DEFAULT_MODULES
from msntrup.tvla.simulation.options import (
    MODELS,
    add_netlist_arguments,
    add_stimulus_arguments,
    circuit_from_args,
    describe,
    deviation,
    fixed_inputs,
    stimulus_from_args,
)
from msntrup.tvla.simulation.program import PowerModel
from msntrup.tvla.simulation.saving import SAVED_NAMES
from msntrup.tvla.simulation.simulator import TOTAL
from msntrup.tvla.simulation.suspects import DEFAULT_SUSPECTS
from msntrup.tvla.stimuli.base import DesignError, Stimulus
from msntrup.tvla.stimuli.chosen import RANDOM, shown

_MAX_TRACES = 10**11
_LEAKS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_arguments(parser)
    add = parser.add_argument
    add("--traces", type=at_least(1), required=True, metavar="N", help="both groups together")
    add_stimulus_arguments(parser)
    add(
        "--model",
        choices=[model.value for model in PowerModel],
        help="the power model (default: toggles for the cores and SHA-512, else glitches)",
    )
    add("--noise", type=deviation, default=0.0, metavar="SIGMA", help="Gaussian, in toggles")
    add(
        "--modules",
        type=at_least(1),
        default=DEFAULT_MODULES,
        metavar="N",
        help=f"measure up to N instances apart (default: {DEFAULT_MODULES})",
    )
    add(
        "--suspects",
        type=at_least(0),
        metavar="N",
        help="also measure alone the N nets that look worst in a trial batch "
        f"(default: 0 for gadgets, else {DEFAULT_SUSPECTS})",
    )
    add_netlist_arguments(parser)
    add("--save-traces", action="store_true", help="also write each trace's power and inputs")
    add("--save-shares", action="store_true", help="--save-traces, with the inputs' shares")
    add(
        "--save-module",
        action="append",
        default=[],
        metavar="PATH",
        help="--save-traces, with this instance's power",
    )
    add("--out", type=Path, metavar="DIR", help="default: under ./msntrup-out")
    api.add_verdict_arguments(parser)
    api.add_execution_arguments(parser)


def run(args: argparse.Namespace) -> Outcome:
    design = design_from_args(args)
    stimulus = stimulus_from_args(args, design)
    folder = args.out or default_folder("tvla", design)
    plan = _plan(args, design, folder)
    saved = [folder / name for name in SAVED_NAMES if plan.save_to]
    files.claim(*saved, inputs=[args.state] if args.state else [])
    prepare_folder(folder, [path for path in (args.netlist, args.state) if path])
    folder.mkdir(parents=True, exist_ok=True)
    origin, circuit = circuit_from_args(args, design)
    header = Header.of(circuit, design, fixed_inputs(stimulus), netlist_files(args))
    facts = _facts(stimulus, origin, circuit, plan)
    title, unit = f"Simulated power of {design.name}", plan.model.unit
    progress(f"simulating {plan.traces:,} traces of {facts['design']} (seed {plan.seed})")
    try:
        findings = run_test(circuit, stimulus, plan)
    except DesignError as error:
        discard_report(folder)  # an earlier run's plots might show no leak
        return reported(_failure(error, plan), title, header, folder)

    leaks = {_place(leak): _nets(leak, unit) for leak in findings.leaks[:_LEAKS_SHOWN]}
    facts["outputs"] = _checks(findings, stimulus)
    if design.reveals:
        facts["reveals"] = "every trace gets the words that the first reveals"
    result = findings.assessment
    listed = facts | {place: "; ".join(nets) for place, nets in leaks.items()}
    axis = "kept cycle" if plan.phases else "cycle"
    written = api.write_report(result, folder, title, listed, findings.phases, axis, header, unit)

    lines = [api.summary(result, axis)]
    for place, nets in leaks.items():
        lines += [place, *(f"    {net}" for net in nets)]
    if (more := len(findings.leaks) - len(leaks)) > 0:
        lines.append(f"and {more} more, in {written['result']}")
    lines += [f"{label}: {text}" for label, text in facts.items()]
    paths = {
        name: str(path) for name, path in {"report": written["report"], **findings.files}.items()
    }
    lines += [f"{name.replace('_', ' ')}: {path}" for name, path in paths.items()]
    data = api.to_json(result) | _data(findings, stimulus, plan) | paths
    return _recorded(Outcome(result.status, "\n".join(lines), data), header, folder)


def _plan(args: argparse.Namespace, design: Design, folder: Path) -> Plan:
    if args.traces > _MAX_TRACES:
        raise InputError(f"--traces must be at most {_MAX_TRACES:,}")
    saving = args.save_traces or args.save_shares or args.save_module
    if saving and (args.cluster or args.state):
        raise InputError("--save-traces needs one whole local run, with no --cluster or --state")
    api.listed_and_judged(design.order, args.max_order)
    # Glitches cost too much in a core. A user's own design gets the stricter model.
    default_model = PowerModel.TOGGLES if design.is_long else PowerModel.GLITCHES
    default_suspects = 0 if design.protocol == PIPELINE else DEFAULT_SUSPECTS
    # A run resumes only under its own seed.
    default_seed = 0 if args.state else secrets.randbits(32)
    return Plan(
        traces=args.traces,
        seed=default_seed if args.seed is None else args.seed,
        model=PowerModel(args.model or default_model),
        noise=args.noise,
        modules=args.modules,
        suspects=default_suspects if args.suspects is None else args.suspects,
        max_order=args.max_order,
        threshold=args.threshold,
        execution=api.execution_from_args(args),
        save_to=folder if saving else None,
        save_shares=args.save_shares,
        save_modules=tuple(dict.fromkeys(args.save_module)),
        phases=args.phases,
    )


def _facts(stimulus: Stimulus, origin: str, circuit: Circuit, plan: Plan) -> dict[str, str]:
    return describe(stimulus, origin, circuit, plan.phases) | {
        "power": MODELS[plan.model] + (f"; noise {plan.noise:g}" if plan.noise else "; no noise"),
        "seed": str(plan.seed),
    }


def _checks(findings: Findings, stimulus: Stimulus) -> str:
    if findings.outputs_checked:
        return f"{findings.outputs_checked:,} checked against the model, all equal"
    if RANDOM in dict(stimulus.chosen).values():
        return "no model; checked to vary"
    return "no model; checked to vary with the inputs and not with the masks"


def _place(leak: Leak) -> str:
    alone = "" if leak.channel in (leak.module, TOTAL) else f", {leak.channel}"
    return (
        f"leak at order {leak.order} in {leak.module}{alone}: cycle {leak.cycle} ({leak.phase}), "
        f"t = {_shown(leak.t)}" + (f", fed by {leak.fed_by}" if leak.fed_by else "")
    )


def _nets(leak: Leak, unit: str) -> list[str]:
    unit = unit if leak.order == 1 else f"({unit})^{leak.order}"
    return [
        f"{net.name} in {net.instance}: {net.contribution:+.3g} {unit} (t = {_shown(net.t)})"
        for net in leak.nets
    ]


def _shown(t: float) -> str:
    """An infinite t is stored as the largest double."""
    return f"{t * 2 if abs(t) > 1e308 else t:.1f}"


def _data(findings: Findings, stimulus: Stimulus, plan: Plan) -> dict[str, object]:
    return {
        "design": stimulus.design.name,
        "masking_order": stimulus.design.order,
        "test": stimulus.test,
        "masks": stimulus.masks,
        "model": plan.model.value,
        "noise": plan.noise,
        "seed": plan.seed,
        "outputs_checked": findings.outputs_checked,
        "phases": findings.phase_list,
        "inputs": {name: shown(choice) for name, choice in stimulus.chosen},
        "leaks": [asdict(leak) for leak in findings.leaks],
    }


def _failure(error: DesignError, plan: Plan) -> Outcome:
    verdict = "mismatch" if error.status is Status.FOUND else "inconclusive"
    data = {"verdict": verdict, "cause": error.message, "seed": plan.seed}
    empty: dict[str, object] = {"traces": [0, 0], "threshold": None, "orders": []}
    return Outcome(error.status, f"{verdict.upper()}: {error.message}", data | empty)


def _recorded(outcome: Outcome, header: Header, folder: Path) -> Outcome:
    data = outcome.data | {"header": header.to_json()}
    files.write(folder / RESULT, json.dumps(data, indent=2))
    return replace(outcome, data=data)
