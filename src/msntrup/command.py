# SPDX-License-Identifier: Apache-2.0
"""What every subcommand shares: its result, its progress messages and its common options."""

import argparse
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from msntrup.errors import InputError, Status

_command_line: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """A command's exit status, its text for people, and its object for --json."""

    status: Status
    text: str
    data: dict[str, Any]


@contextmanager
def running(words: Sequence[str]) -> Iterator[None]:
    """Inside the block, reports name this command line."""
    global _command_line
    before, _command_line = _command_line, ("msntrup", *words)
    try:
        yield
    finally:
        _command_line = before


def command_line() -> tuple[str, ...]:
    """The words of the command that is running; none in a Python program."""
    return _command_line


def progress(message: str) -> None:
    """Tell the user what is going on, on standard error."""
    print(message, file=sys.stderr, flush=True)


def at_least(minimum: int, at_most: int | None = None) -> Callable[[str], int]:
    """An argparse type for a whole number with a lower bound, and perhaps an upper one."""

    def parse(text: str) -> int:
        try:
            value = int(text)
        except ValueError:
            value = minimum - 1
        if value < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {minimum} or more")
        if at_most is not None and value > at_most:
            raise argparse.ArgumentTypeError(f"{text!r} is above the limit of {at_most:,}")
        return value

    return parse


def positive_number(text: str) -> float:
    """An argparse type for a finite number above zero."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return value


def one_value_each(assignments: Sequence[tuple[str, int]], option: str) -> dict[str, int]:
    """The values of a repeated NAME=VALUE option, which must not contradict each other."""
    values = dict(assignments)
    for name, value in assignments:
        if values[name] != value:
            raise InputError(f"{option} gives {name} two values, {value} and {values[name]}")
    return values
