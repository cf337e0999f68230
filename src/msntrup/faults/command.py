# SPDX-License-Identifier: Apache-2.0
"""`msntrup faults`: inject faults into a netlist, and sort them by what they do."""

import argparse
import secrets

from tqdm import tqdm

from msntrup.command import Outcome, at_least, one_value_each, progress
from msntrup.design import add_design_arguments, design_from_args
from msntrup.design.arguments import add_operation_argument
from msntrup.design.decapsulation import DECAPS
from msntrup.errors import InputError
from msntrup.faults.campaign import Campaign
from msntrup.faults.golden import choose_sequence
from msntrup.faults.instrument import Kind
from msntrup.faults.report import page, summarize
from msntrup.netlists.clocks import asynchronous_logic
from msntrup.netlists.options import netlist_files, port_value
from msntrup.report import Header, add_report_argument, claim_report, reported
from msntrup.report.outcome import written
from msntrup.tvla.simulation.modules import DEFAULT_MODULES
from msntrup.tvla.simulation.options import add_netlist_arguments, circuit_from_args
from msntrup.tvla.stimuli.base import DesignError

_MAX_INJECTIONS = 10**9
_MAX_MODULES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_arguments(parser)
    add = parser.add_argument
    add(
        "--injections",
        type=at_least(1, _MAX_INJECTIONS),
        required=True,
        metavar="N",
        help="the number of runs, each with one fault",
    )
    add(
        "--kind",
        choices=[kind.value for kind in Kind],
        default=Kind.FLIP.value,
        help="invert a flip-flop once, or hold it from then on (default: flip)",
    )
    add(
        "--alert",
        type=_alert,
        action="append",
        default=[],
        metavar="PORT[=QUIET]",
        help="an output that reports a fault by leaving the value QUIET, or 0 (may be repeated)",
    )
    add_operation_argument(parser)
    add(
        "--modules",
        type=at_least(1, _MAX_MODULES),
        default=DEFAULT_MODULES,
        metavar="N",
        help=f"count up to N instances apart (default: {DEFAULT_MODULES})",
    )
    add_netlist_arguments(parser)
    add_report_argument(parser)


def run(args: argparse.Namespace) -> Outcome:
    design = design_from_args(args)
    sequence = choose_sequence(design, args.operation)
    alerts = one_value_each(args.alert, "--alert")
    claim_report(args.out)
    origin, circuit = circuit_from_args(args, design)
    if doubt := asynchronous_logic(circuit):
        raise InputError(doubt)
    header = Header.of(circuit, design, files=netlist_files(args))
    seed = secrets.randbits(63) if args.seed is None else args.seed
    title = f"Faults in {design.name}"

    progress(f"injecting {args.injections:,} faults into {design.name} (seed {seed})")
    try:
        campaign = Campaign(circuit, design, sequence, Kind(args.kind), alerts, seed, args.modules)
        with tqdm(total=args.injections, unit="fault", disable=None, leave=False) as bar:
            for done in campaign.inject(args.injections):
                bar.update(done)
    except DesignError as error:
        data = {"verdict": "not run", "cause": error.message, "seed": seed}
        data |= dict.fromkeys(("harmless", "detected", "silent"), 0)
        failure = Outcome(error.status, f"NOT RUN: {error.message}", data)
        return reported(failure, title, header, args.out)

    golden = campaign.golden
    facts = {
        "netlist": f"{origin}; {len(circuit.flops):,} flip-flops, {len(circuit.rams)} RAMs",
        "run": f"{golden.work}; {golden.tape.cycles:,} cycles",
        "faults": campaign.kind.value,
        "alerts": ", ".join(campaign.alerts) or "none given, so no fault counts as detected",
        "seed": str(seed),
    }
    if not golden.trials and any(operation.name == DECAPS for operation in sequence):
        facts["ciphertexts"] = "random, so a wrong acceptance counts only as a wrong output"
    outcome = summarize(campaign, facts)
    outcome.data.update(kind=campaign.kind.value, seed=seed, header=header.to_json())
    return written(outcome, page(outcome, title, header, facts), args.out) if args.out else outcome


def _alert(text: str) -> tuple[str, int]:
    return port_value(text if "=" in text else f"{text}=0")
