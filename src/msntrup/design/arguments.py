# SPDX-License-Identifier: Apache-2.0
"""The options by which every command picks a design."""

import argparse
from pathlib import Path

from msntrup.command import at_least
from msntrup.design.description import DEFAULT_CONFIG, IDENTIFIER
from msntrup.design.loader import KEM, MASKED_CORE, PLAIN_CORE, PLAIN_KEM, load_design
from msntrup.design.resolved import Design
from msntrup.errors import InputError
from msntrup.params import DEFAULT_SET, ParamSet

_INT_LIMIT = 1 << 31


def add_design_arguments(
    parser: argparse.ArgumentParser, required: bool = False, default: str | None = None
) -> None:
    """Add MODULE|FILE (`args.module`), --order, --plain, --params, --config and --set."""
    parser.add_argument(
        "module",
        nargs=None if required else "?",
        default=default,
        metavar="MODULE|FILE",
        help="a module from `msntrup list`, or a description file"
        + ("" if required else f" (default: {default or 'the masked core'})"),
    )
    masking = parser.add_mutually_exclusive_group()
    masking.add_argument(
        "--order", type=at_least(1), metavar="D", help="masking order: D+1 shares (default: 1)"
    )
    masking.add_argument("--plain", action="store_true", help="the unmasked core")
    parser.add_argument("--params", metavar="SET", help=f"parameter set (default: {DEFAULT_SET})")
    parser.add_argument("--config", metavar="NAME", help="a named area and speed point")
    parser.add_argument(
        "--set",
        dest="overrides",
        action="append",
        type=assignment,
        metavar="NAME=VALUE",
        help="set an RTL parameter; may be repeated",
    )


def add_operation_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--operation",
        metavar="NAME,...",
        help="the described operations to run (default: a core's decapsulation, else the last)",
    )


def design_from_args(args: argparse.Namespace, params: ParamSet | None = None) -> Design:
    """The design that the options name. `params` takes the place of --params."""
    module = args.module or MASKED_CORE
    if args.plain and module in (KEM, PLAIN_KEM):
        module = PLAIN_KEM
    elif args.plain:
        if module not in (MASKED_CORE, PLAIN_CORE):
            raise InputError(f"--plain picks the unmasked core, and does not apply to {module}")
        module = PLAIN_CORE
    overrides = dict(args.overrides or ())
    masks = not getattr(args, "no_masks", False)
    return load_design(module, args.order, params or args.params, args.config, overrides, masks)


def default_folder(command: str, design: Design, *details: str) -> Path:
    """Where a command writes without --out. The name tells the design's variants apart."""
    parts = [
        command,
        design.name,
        design.params and design.params.name,
        design.config if design.config != DEFAULT_CONFIG else None,
        f"order{design.order}" if design.order else None,
        *details,
    ]
    return Path("msntrup-out") / "-".join(part for part in parts if part)


def assignment(text: str) -> tuple[str, int]:
    name, _, value = (part.strip() for part in text.partition("="))
    try:
        number = int(value, 10 if value.isdigit() else 0)
    except ValueError:
        number = _INT_LIMIT
    if not IDENTIFIER.fullmatch(name) or abs(number) >= _INT_LIMIT:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE with a 32-bit whole number")
    return name, number
