# SPDX-License-Identifier: Apache-2.0
"""What the commands that simulate a core share: their limits, stalls, and first and last lines."""

import argparse
import math
from pathlib import Path

from msntrup.design import Design

MAX_KNOWN_ANSWERS = 10_000
MAX_STALL = 0.99


def add_stall_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stall", type=_chance, default=0.0, metavar="P", help="stall each stream with this chance"
    )


def _chance(text: str) -> float:
    try:
        chance = float(text)
    except ValueError:
        chance = math.nan
    if not 0 <= chance <= MAX_STALL:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to {MAX_STALL}")
    return chance


def heading(design: Design, netlist: Path | None = None) -> str:
    assert design.params
    masking = f"order {design.order}, {design.random_bits} random bits a cycle"
    build = f"netlist {netlist}" if netlist else f"configuration {design.config}"
    return (
        f"{design.top}, {design.params.name}, {build}, {masking if design.order else 'not masked'}"
    )


def summary(total: int, ran: int, matched: int, failed: int, seed: int | None) -> str:
    counts = {
        "matched": matched,
        "failed": failed,
        "not compared": ran - matched - failed,
        "not run": total - ran,
    }
    text = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return f"{text}; repeat with --seed {seed}" if failed and seed is not None else text
