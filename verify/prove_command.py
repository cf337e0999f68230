# SPDX-License-Identifier: Apache-2.0
"""`msntrup prove`: a proof by composition over a synthesized netlist."""

import argparse
import textwrap
from dataclasses import replace
from pathlib import Path

from msntrup.command import Outcome, at_least, progress
from msntrup.design import MASKED_CORE, Design, add_design_arguments, design_from_args, load_design
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.options import add_cell_arguments, netlist_files, refuse_netlist_options
from msntrup.netlists.reader import netlist_from_args, read_netlist
from msntrup.netlists.synthesis import (
    GENERIC,
    NETLIST,
    TARGETS,
    build_netlist,
    default_target,
    synthesize,
)
from msntrup.report import Header, add_report_argument, claim_report, reported
from msntrup.verify.compose.claims import MODEL, OUTSIDE
from msntrup.verify.compose.leaf_kinds import described_leaf
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.proof import Proof, prove, require_provable
from msntrup.verify.exact import Verdict
from msntrup.verify.verify_report import STATUSES

_INSIDE_BLOCK = {"msntrup_ip": MASKED_CORE, "msntrup_kem_ip": "kem"}
_MAX_LENGTH = 1 << 16
_LINE_WIDTH = 100
_OTHER_CHECKS = (
    "Next: `tvla simulate` tests any design; `verify --notion probing` decides a small pipeline."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    defaults = Options()
    add_design_arguments(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--target",
        type=str.lower,
        choices=(*TARGETS, GENERIC),
        help=f"synthesize for this target; {GENERIC} keeps the gates as written "
        f"(default: {TARGETS[0]} for RTL, {GENERIC} for sources that place gates)",
    )
    source.add_argument(
        "--netlist", type=Path, metavar="FILE", help="your own netlist of the design instead"
    )
    add_cell_arguments(parser)
    add_report_argument(parser)
    parser.add_argument(
        "--leaf",
        action="append",
        default=[],
        metavar="FILE",
        help="the description of a leaf gadget of your own (may be repeated)",
    )
    parser.add_argument(
        "--interrupts",
        type=at_least(0),
        default=defaults.interrupts,
        metavar="N",
        help="follow zeroize and reset from N seeded cycles (default: %(default)s)",
    )
    parser.add_argument(
        "--every-length",
        action="store_true",
        help="end each of them after every number of cycles (slow; small designs always get this)",
    )
    parser.add_argument(
        "--no-exposure",
        action="store_true",
        help="skip measuring how many gadgets one share drives, and how long one rests",
    )
    parser.add_argument(
        "--length",
        type=at_least(0),
        action="append",
        metavar="BYTES",
        help="a hash's message length (may be repeated; default: around the padding boundaries)",
    )
    parser.add_argument(
        "--max-cycles",
        type=at_least(1),
        default=defaults.max_cycles,
        metavar="N",
        help="give up on a scenario after N cycles (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=at_least(1),
        default=defaults.leaf_seconds,
        metavar="SECONDS",
        help="give up on one leaf's exact check after this long (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> Outcome:
    claim_report(args.out)
    whole = design_from_args(args)
    design = _core_of(whole) if whole.top in _INSIDE_BLOCK else whole
    require_provable(design)
    options = _options(args, design)
    target = None if args.netlist else args.target or default_target(design)
    circuit = _circuit(args, whole, design, target)
    if design is not whole and not circuit.enclosing:
        raise InputError(f"{args.netlist} has the core, but no block around it")
    header = Header.of(circuit, design, files=netlist_files(args))
    proof = prove(circuit, design, options, progress)
    if proof.verdict is Verdict.SECURE:
        proof.assumed += [f"{name} is held at {value}" for name, value in circuit.held.items()]
    data = {
        "verdict": str(proof.verdict),
        "design": design.name,
        "inside": list(circuit.enclosing),
        "order": design.order,
        "params": design.params and design.params.name,
        "config": design.config,
        "target": target,
        "netlist": args.netlist and str(args.netlist),
        "model": MODEL,
        "seed": options.seed,
        "proved": proof.proved,
        "assumed": proof.assumed,
        "outside": OUTSIDE,
        "violation": proof.violation and proof.violation.to_json(),
        "limit": proof.limit or None,
        "outside_rules": proof.outside_rules or None,
        "leak": proof.leak and proof.leak.to_json(),
        **proof.figures,
        **(proof.exposure.to_json() if proof.exposure else {}),
    }
    name = design.name + (f" inside {' and '.join(circuit.enclosing)}" if circuit.enclosing else "")
    subject = ", ".join(filter(None, (name, data["params"], target or data["netlist"])))
    title = f"{subject}: {proof.verdict} at order {design.order}, under {MODEL}"
    if proof.outside_rules:
        title = f"{subject}: outside the rules of this proof, so it is neither proved nor refuted"
    outcome = Outcome(STATUSES[proof.verdict], "\n".join([title, *_details(proof)]), data)
    return reported(outcome, f"Proof by composition of {name}", header, args.out)


def _core_of(block: Design) -> Design:
    """Only the block's core keeps the rules: its bus carries all shares in turn."""
    settings = {k: v for k, v in block.parameters.items() if k not in ("Order", "P", "Evaluation")}
    core = load_design(_INSIDE_BLOCK[block.top], block.order, block.params, overrides=settings)
    return replace(core, config=block.config)


def _options(args: argparse.Namespace, design: Design) -> Options:
    operations = design.handshake.operations.values() if design.handshake else ()
    if args.length and not any(operation.stretchable for operation in operations):
        raise InputError(f"--length is for hashes, and no input of {design.name} has any_length")
    if args.length and max(args.length) > _MAX_LENGTH:
        raise InputError(f"--length may be at most {_MAX_LENGTH:,}")
    return Options(
        seed=args.seed or 0,
        interrupts=args.interrupts,
        lengths=tuple(dict.fromkeys(args.length or Options.lengths)),
        leaves=tuple(described_leaf(load_design(path, design.shares - 1)) for path in args.leaf),
        max_cycles=args.max_cycles,
        leaf_seconds=args.timeout,
        every_length=args.every_length,
        exposure=not args.no_exposure,
    )


def _circuit(
    args: argparse.Namespace, whole: Design, design: Design, target: str | None
) -> Circuit:
    if target is None:
        return netlist_from_args(args, design.top, () if args.liberty else design.liberty)
    refuse_netlist_options(args)
    if design is whole:
        return synthesize(design, target, args.liberty)
    netlist = build_netlist(whole, target, args.liberty) / NETLIST
    return read_netlist(netlist, design.top, args.liberty)


def _details(proof: Proof) -> list[str]:
    if proof.outside_rules:
        lines = [f"Why: {proof.outside_rules}."]
        if violation := proof.violation:
            first_line = violation.what.partition("\n")[0]
            lines.append(f"Where: {violation.net} (rule {violation.rule}: {first_line}).")
        return [*lines, _OTHER_CHECKS]
    if proof.leak:
        return [proof.explanation, "An exact check confirms a leak:", proof.leak.describe()]
    if proof.violation:
        return [proof.explanation, "The rules are sufficient, so a breach need not be exploitable."]
    if proof.verdict is not Verdict.SECURE:
        return [proof.limit]
    lines = []
    sections = {"Proved": proof.proved, "Assumed": proof.assumed}
    if proof.exposure:
        sections["Measured, as a guide to attacks of higher order"] = proof.exposure.describe()
    for heading, items in sections.items():
        lines.append(f"{heading}:")
        lines += [
            textwrap.fill(item, _LINE_WIDTH, initial_indent="  - ", subsequent_indent="    ")
            for item in items
        ]
    return [*lines, f"Outside the model: {OUTSIDE}."]
