# SPDX-License-Identifier: Apache-2.0
"""The command-line options that the `tvla` commands share."""

import argparse
import re
from collections.abc import Collection
from pathlib import Path

from msntrup.command import at_least, positive_number
from msntrup.tvla.assessment import listed_and_judged as listed_and_judged
from msntrup.tvla.campaign.runner import Execution
from msntrup.tvla.formats.opening import open_traces
from msntrup.tvla.formats.trace_set import CHOICES, TraceSet

_MAX_WORKERS = 4096
_CHOICE_HELP = {
    "first_row": "CSV: what the first row of numbers is",
    "first_column": "CSV: what the first column is",
    "decimal": "CSV: the mark before a fraction; the other one groups thousands",
    "sample_type": "ot-sca's SQLite: how a sample is stored (default: uint16)",
}


def add_verdict_arguments(parser: argparse.ArgumentParser) -> None:
    """Add --max-order and --threshold."""
    parser.add_argument(
        "--max-order", type=at_least(1), metavar="K", help="list and judge orders 1 to K"
    )
    parser.add_argument(
        "--threshold",
        type=positive_number,
        metavar="T",
        help="judge |t| against T (default: 4.5, raised for many samples and small groups)",
    )


def window(text: str) -> slice:
    """An argparse type for A:B."""
    if not (edges := re.fullmatch(r"([0-9]{0,18}):([0-9]{0,18})", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a window such as 100:500, :500 or 100:")
    return slice(*(int(edge) if edge else None for edge in edges.groups()))


def add_execution_arguments(parser: argparse.ArgumentParser) -> None:
    """Add --workers, --cluster and --state."""
    parser.add_argument(
        "--workers",
        type=at_least(1, _MAX_WORKERS),
        metavar="N",
        help="shards run at once (default: all cores)",
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="run on this Dask scheduler")
    parser.add_argument(
        "--state", type=Path, metavar="FILE", help="checkpoint to FILE, and resume from it"
    )


def execution_from_args(args: argparse.Namespace) -> Execution:
    """The execution that the options of `add_execution_arguments` ask for."""
    return Execution(workers=args.workers, cluster=args.cluster, checkpoint=args.state)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `open_from_args` reads."""
    parser.add_argument("--dataset", metavar="NAME", help="the array, or the CSV channel, to read")
    parser.add_argument("--transpose", action="store_true", help="each column is a trace")
    for name, values in CHOICES.items():
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, type=str.lower, choices=values, help=_CHOICE_HELP[name])


def open_from_args(
    args: argparse.Namespace, path: Path, ignored: Collection[Path] = ()
) -> TraceSet:
    """Open traces as the options of `add_reading_arguments` say."""
    choices = {name: getattr(args, name) for name in CHOICES}
    return open_traces(path, args.dataset, args.transpose, ignored, **choices)
