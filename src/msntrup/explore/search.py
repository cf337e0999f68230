# SPDX-License-Identifier: Apache-2.0
"""The fastest core within a budget: by the formulas first, and then by synthesis."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from msntrup.explore.area import AreaModel, ram_bits
from msntrup.explore.cycles import cycles
from msntrup.explore.formulas import rtl
from msntrup.explore.space import Core, Setting, core_of

TOLERANCE = 0.05  # of the estimate

_MARGIN = 0.01  # below the limit, so that the first synthesis usually fits
_MAX_SYNTHESES = 5


class Candidate(NamedTuple):
    """`ge` is an estimate. The order of the fields is that of preference."""

    cycles: int
    ge: int
    random_bits: int
    ram_bits: int
    setting: Setting


def candidates(
    p: int, order: int, settings: Iterable[Setting], model: AreaModel
) -> list[Candidate]:
    """The best first. Of settings that give the same units, the first with the narrowest bus."""
    cores: dict[object, tuple[Core, Setting]] = {}
    for setting in settings:
        core = core_of(p, setting)
        key = core._replace(bus=0)
        if key not in cores or core.bus < cores[key][0].bus:
            cores[key] = core, setting
    pairs = rtl("gadget.pairs", order)
    return sorted(
        Candidate(
            cycles(core), model.ge(core, order), core.bus * pairs, ram_bits(core, order), each
        )
        for core, each in cores.values()
    )


def front(ranked: Iterable[Candidate]) -> list[Candidate]:
    """Those that are smaller than every faster one."""
    kept: list[Candidate] = []
    for each in ranked:
        if not kept or each.ge < kept[-1].ge:
            kept.append(each)
    return kept


def fastest_that_fits(
    ranked: Collection[Candidate],
    named: Collection[Candidate],
    max_ge: int,
    synthesized_ge: Callable[[Candidate], float],
) -> Candidate | None:
    """A `named` one, or the smallest, is tried even if its estimate is a little too large."""
    favoured = {*named, min(ranked, key=lambda each: each.ge)}
    left, correction = {*front(ranked), *favoured}, 1.0
    for attempt in range(_MAX_SYNTHESES):
        room = max_ge * (1 - _MARGIN * (attempt + 1)) / correction
        hopeful = [
            each
            for each in left
            if each.ge <= (max_ge * (1 + TOLERANCE) if each in favoured else room)
        ]
        if not hopeful:
            break
        left.remove(best := min(hopeful))
        if (ge := synthesized_ge(best)) <= max_ge:
            return best
        correction = ge / best.ge
    return None
