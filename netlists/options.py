# SPDX-License-Identifier: Apache-2.0
"""The command-line options that describe a user's netlist."""

import argparse
from pathlib import Path

from msntrup.command import one_value_each
from msntrup.errors import InputError


def add_liberty_argument(parser: argparse.ArgumentParser, purpose: str) -> None:
    text = f"{purpose} (may be repeated)"
    parser.add_argument(
        "--liberty", type=Path, action="append", default=[], metavar="FILE", help=text
    )


def add_cell_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that describe the cells of a user's netlist."""
    add_liberty_argument(parser, "a library of the netlist's cells")
    parser.add_argument(
        "--ram-macros", type=Path, metavar="FILE", help="declarations of the netlist's RAM macros"
    )
    parser.add_argument("--top", metavar="MODULE", help="the design's module in a larger netlist")
    add_hold_argument(parser)


def netlist_files(args: argparse.Namespace) -> list[Path | None]:
    """The files that `--netlist` and its options name, for a report's header."""
    return [args.netlist, *args.liberty, args.ram_macros]


def refuse_netlist_options(args: argparse.Namespace) -> None:
    """For a run without `--netlist`."""
    given = {"--ram-macros": args.ram_macros, "--top": args.top, "--hold": args.hold}
    if option := next((name for name, value in given.items() if value), None):
        raise InputError(f"{option} describes a --netlist, and none is given")


def held_ports(args: argparse.Namespace) -> dict[str, int]:
    return one_value_each(getattr(args, "hold", ()), "--hold")


def add_hold_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--hold",
        type=port_value,
        action="append",
        default=[],
        metavar="PORT=VALUE",
        help="tie an input of the netlist, such as a test pin, to a value (may be repeated)",
    )


def port_value(text: str) -> tuple[str, int]:
    """An argparse type for PORT=VALUE."""
    name, _, value = (part.strip() for part in text.rpartition("="))
    try:
        if name:
            return name, int(value, 10 if value.isdigit() else 0)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not PORT=VALUE with a whole number")
