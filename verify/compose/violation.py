# SPDX-License-Identifier: Apache-2.0
"""How a proof ends early: a broken rule, or a limit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

_SHOWN_STEPS = 24


class Rule(StrEnum):
    """The rules of docs/security.md."""

    LEAF = "leaf"
    SEPARATION = "separation"
    PUBLIC = "public"
    RANDOM_PATH = "random-path"
    FRESHNESS = "freshness"
    SINGLE_USE = "single-use"
    FEEDBACK = "feedback"
    CONTROL = "control"
    LEFTOVER = "leftover"
    REVEAL = "reveal"


@dataclass(frozen=True)
class Step:
    """A net on the way to a cause. Without a cycle, the note holds in every cycle."""

    net: str
    note: str
    cycle: int | None = None

    def describe(self) -> str:
        when = "" if self.cycle is None else f" cycle {self.cycle}"
        return f"{self.net}: {self.note}{when}"


class Violation(Exception):  # noqa: N818 - a finding about the design, not an error of ours
    """A broken rule. `path` leads from `net` back to the cause; cycles count from power-up."""

    def __init__(
        self, rule: Rule, net: str, what: str, path: Iterable[Step] = (), cycle: int | None = None
    ) -> None:
        super().__init__(what)
        self.rule = rule
        self.net = net
        self.what = what
        self.path = tuple(path)
        self.cycle = cycle
        self.scenario = ""

    def describe(self) -> str:
        when = "any (the fault is in the wiring)" if self.cycle is None else str(self.cycle)
        lines = [f"rule {self.rule}: {self.what}", f"  net:   {self.net}", f"  cycle: {when}"]
        if self.scenario:
            lines.append(f"  during: {self.scenario}")
        steps = [step.describe() for step in self.path]
        if len(steps) > _SHOWN_STEPS:
            half = _SHOWN_STEPS // 2
            steps[half:-half] = [f"... {len(steps) - _SHOWN_STEPS} more; --json lists them"]
        if steps:
            lines += ["  path to the cause:", *(f"    {step}" for step in steps)]
        return "\n".join(lines)

    __str__ = describe

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": str(self.rule),
            "message": self.what,
            "net": self.net,
            "cycle": self.cycle,
            "scenario": self.scenario or None,
            "path": [asdict(step) for step in self.path],
        }


class LimitReached(Exception):  # noqa: N818 - likewise
    """The proof could not be finished, and no rule was seen to break."""


@contextmanager
def scenario(name: str) -> Iterator[None]:
    """Tell a violation what was being simulated, outermost first."""
    try:
        yield
    except Violation as violation:
        violation.scenario = ", then ".join(filter(None, (name, violation.scenario)))
        raise
