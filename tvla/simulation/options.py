# SPDX-License-Identifier: Apache-2.0
"""The options of every command that simulates a netlist."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from msntrup.command import at_least, positive_number
from msntrup.design import Design
from msntrup.design.arguments import add_operation_argument
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.options import add_cell_arguments, refuse_netlist_options
from msntrup.netlists.reader import netlist_from_args
from msntrup.netlists.synthesis import GENERIC, TARGETS, default_target, synthesize
from msntrup.tvla.simulation.program import PowerModel
from msntrup.tvla.stimuli.base import Stimulus
from msntrup.tvla.stimuli.choice import FIXED_RANDOM, TESTS, choose_stimulus
from msntrup.tvla.stimuli.chosen import shown

MAX_NOISE = 1e6
MODELS = {
    PowerModel.TOGGLES: "toggles of all nets with zero delay, so no glitches",
    PowerModel.REGISTERS: "toggles of registers and RAM only, so no logic and no glitches",
    PowerModel.WEIGHT: "Hamming weight of all nets, so no transitions and no glitches",
    PowerModel.GLITCHES: "toggles of all nets with unit delay, so only those glitches",
}

_VALUE_SHOWN = 80


def add_stimulus_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `stimulus_from_args`, and --phases."""
    add = parser.add_argument
    add("--test", choices=TESTS, default=FIXED_RANDOM, help=f"the groups (default: {FIXED_RANDOM})")
    add_operation_argument(parser)
    add("--fixed", type=at_least(0), default=0, metavar="N", help="picks the fixed inputs")
    add(
        "--input",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a secret's fixed value, or a public input's value or `random`; a number for a "
        "gadget, else hex or @FILE",
    )
    add(
        "--phases",
        type=_names,
        default=(),
        metavar="NAME,...",
        help="measure only these phases, and stop after the last",
    )
    add("--no-masks", action="store_true", help="zero the input masks and the random bits")


def stimulus_from_args(args: argparse.Namespace, design: Design) -> Stimulus:
    masks = not args.no_masks
    return choose_stimulus(design, args.test, masks, args.fixed, args.input, args.operation)


def fixed_inputs(stimulus: Stimulus) -> dict[str, str]:
    """For a report's header."""
    fixed = {"fixed group": f"set {stimulus.fixed} (--fixed), {stimulus.test}"}
    return fixed | stimulus.fixed_values()


def describe(
    stimulus: Stimulus, origin: str, circuit: Circuit, phases: Sequence[str]
) -> dict[str, str]:
    """What is simulated, for people."""
    design = stimulus.design
    traits = [f"order {design.order}" if design.order else "unmasked"]
    traits += [design.params.name] if design.params else []
    traits += [] if stimulus.masks else ["masks off"]
    sizes = f"{len(circuit.gates):,} gates, {len(circuit.flops):,} flip-flops"
    return {
        "design": f"{design.name} ({', '.join(traits)})",
        "netlist": f"{origin}; {sizes}, {len(circuit.rams)} RAMs",
        "test": stimulus.test + (f"; only in {', '.join(phases)}" if phases else ""),
        **{f"input {name}": _cut(shown(choice)) for name, choice in stimulus.chosen},
    }


def add_netlist_arguments(parser: argparse.ArgumentParser) -> None:
    origin = parser.add_mutually_exclusive_group().add_argument
    origin("--target", choices=(*TARGETS, GENERIC), help="what to synthesize for (default: asic)")
    origin("--netlist", type=Path, metavar="FILE", help="run this netlist of the design")
    add_cell_arguments(parser)


def circuit_from_args(args: argparse.Namespace, design: Design) -> tuple[str, Circuit]:
    """The netlist, and its origin in words."""
    if args.netlist:
        return str(args.netlist), netlist_from_args(args, None, design.liberty)
    refuse_netlist_options(args)
    target = args.target or default_target(design)
    origin = "as written" if target == GENERIC else f"synthesized for {target}"
    return origin, synthesize(design, target, args.liberty or None)


def deviation(text: str) -> float:
    """An argparse type for the noise."""
    value = 0.0 if text.strip("0.") == "" and "0" in text else positive_number(text)
    if value > MAX_NOISE:
        raise argparse.ArgumentTypeError(f"{text!r} is above {MAX_NOISE:,.0f}")
    return value


def _names(text: str) -> tuple[str, ...]:
    if not (names := tuple(text.lower().replace(",", " ").split())):
        raise argparse.ArgumentTypeError("name at least one phase")
    return names


def _cut(text: str) -> str:
    return text if len(text) <= _VALUE_SHOWN else f"{text[:_VALUE_SHOWN]}…"
