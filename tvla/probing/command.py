# SPDX-License-Identifier: Apache-2.0
"""`msntrup probe`: a statistical test of every probe of a netlist."""

import argparse
import json
import secrets

from msntrup import files
from msntrup.command import Outcome, at_least, positive_number, progress
from msntrup.design import add_design_arguments, default_folder, design_from_args
from msntrup.errors import InputError, Status
from msntrup.netlists.probing_model import Model
from msntrup.report import PAGE, RESULT, Header, Page, add_report_argument, claim_report
from msntrup.tvla.probing import report
from msntrup.tvla.probing.campaign import DEFAULT_MEMORY, MAX_PROBES, Plan, probe
from msntrup.tvla.simulation import options
from msntrup.tvla.stimuli.base import DesignError
from msntrup.tvla.wording import printable

_MAX_SIMULATIONS = 10**10
_MAX_MEBIBYTES = 1 << 18
_MAX_WORKERS = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_arguments(parser)
    add, count = parser.add_argument, at_least(1, _MAX_SIMULATIONS)
    add("--simulations", type=count, required=True, metavar="N", help="both groups together")
    options.add_stimulus_arguments(parser)
    add(
        "--model",
        choices=[model.value for model in Model],
        default=Model.TRANSITION.value,
        help="what a probe sees (default: transition, which includes glitches)",
    )
    add(
        "--max-order",
        type=at_least(1, MAX_PROBES),
        metavar="K",
        help="test sets of up to K probes (default: the masking order)",
    )
    add("--span", type=at_least(0), metavar="N", help="pair probes at most N cycles apart")
    add("--within", action="append", default=[], metavar="PATH", help="probe only this instance")
    add("--effect", type=positive_number, metavar="W", help="pass only if all tests could show it")
    add(
        "--memory",
        type=at_least(1, _MAX_MEBIBYTES),
        default=DEFAULT_MEMORY >> 20,
        metavar="MIB",
        help="for the simulations and their sums (default: %(default)s)",
    )
    add("--workers", type=at_least(1, _MAX_WORKERS), metavar="N", help="default: all cores")
    options.add_netlist_arguments(parser)
    add_report_argument(parser, " (default: under ./msntrup-out)")


def run(args: argparse.Namespace) -> Outcome:
    design = design_from_args(args)
    stimulus, plan = options.stimulus_from_args(args, design), _plan(args)
    folder = args.out or default_folder("probe", design)
    claim_report(folder)
    origin, circuit = options.circuit_from_args(args, design)
    header = Header.of(
        circuit, design, options.fixed_inputs(stimulus), [args.netlist, *args.liberty]
    )
    facts = options.describe(stimulus, origin, circuit, plan.phases)
    facts["model"] = report.MODELS[plan.model] + "".join(f"; in {path}" for path in plan.within)
    facts["seed"], title = str(plan.seed), f"Probes of {design.name}"
    progress(f"probing {facts['design']} in {plan.simulations:,} simulations (seed {plan.seed})")
    try:
        result = probe(circuit, stimulus, plan)
    except DesignError as error:
        status, lines = Status.INCONCLUSIVE, [f"INCONCLUSIVE: {error.message}"]
        data: report.Row = {"verdict": report.VERDICTS[status], "doubts": [error.message]}
        page = Page(title, lines[0], status, header)
    else:
        status, data = result.status, report.to_json(result)
        lines, page = report.text(data), report.page(result, data, title, header, facts)
    data |= {
        "version": report.VERSION,
        "design": design.name,
        "masking_order": design.order,
        "test": stimulus.test,
        "masks": stimulus.masks,
        "model": plan.model.value,
        "within": list(plan.within),
        "seed": plan.seed,
        "header": header.to_json(),
        "report": str(page.write(folder / PAGE)),
    }
    files.write(folder / RESULT, json.dumps(data, indent=2))
    lines += [f"{name}: {fact}" for name, fact in (facts | {"report": data["report"]}).items()]
    return Outcome(status, "\n".join(map(printable, lines)), data)


def _plan(args: argparse.Namespace) -> Plan:
    if args.effect and args.effect > 1:
        raise InputError("--effect is at most 1, which means groups with no value in common")
    return Plan(
        simulations=args.simulations,
        seed=secrets.randbits(32) if args.seed is None else args.seed,
        model=Model(args.model),
        max_order=args.max_order,
        span=args.span,
        phases=args.phases,
        within=tuple(args.within),
        effect=args.effect,
        memory=args.memory << 20,
        workers=args.workers,
    )
