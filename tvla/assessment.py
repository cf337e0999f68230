# SPDX-License-Identifier: Apache-2.0
"""From a state to a verdict."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from msntrup.errors import InputError, Status
from msntrup.tvla.campaign.state import State
from msntrup.tvla.remarks import remarks_on
from msntrup.tvla.stats import thresholds
from msntrup.tvla.stats.findings import (
    Criterion,
    Finding,
    OrderResult,
    PairResult,
    judge_order,
    judge_pairs,
)
from msntrup.tvla.stats.kernel import MAX_ORDER, Floats
from msntrup.tvla.stats.moments import Moments
from msntrup.tvla.stats.thresholds import MIN_GROUP, MIN_UNEQUAL_GROUP
from msntrup.tvla.wording import counted, listed

Verdict = Literal["leak", "no leak", "inconclusive"]

_STATUS = {"leak": Status.FOUND, "no leak": Status.OK, "inconclusive": Status.INCONCLUSIVE}


@dataclass(frozen=True)
class Assessment:
    """A verdict and what it rests on. `doubts` forbid a pass; `notes` only inform.

    `orders` has the worst channel at each order. Samples count from the start of the tested
    window, which is sample `first_sample` of the recorded traces; reports add that.
    """

    verdict: Verdict
    traces: tuple[int, int]
    threshold: float
    smallest_effect: float | None
    orders: list[OrderResult]
    channels: dict[str, list[OrderResult]]
    bivariate: PairResult | None
    t: dict[str, Floats]
    means: Floats
    history: Floats
    notes: list[str]
    doubts: list[str]
    first_sample: int

    @property
    def status(self) -> Status:
        """The exit status for this verdict."""
        return _STATUS[self.verdict]


def assess(
    state: State | Moments,
    judged_orders: int | None = None,
    threshold: float | None = None,
    notes: Iterable[str] = (),
    doubts: Iterable[str] = (),
    first_sample: int = 0,
) -> Assessment:
    """List every order that the state holds, and judge 1 to `judged_orders` (default: all)."""
    if isinstance(state, Moments):
        state = State({"traces": state})
    main = state.main
    judged = main.max_order if judged_orders is None else judged_orders
    if not 1 <= judged <= main.max_order:
        raise InputError(f"cannot judge order {judged}: the state holds 1 to {main.max_order}")
    if threshold is not None and not 0 < threshold < math.inf:
        raise InputError(f"the threshold must be a positive number, not {threshold}")

    tests = sum(moments.samples for moments in state.channels.values())
    criterion = Criterion.of(tests, main.sizes, threshold)
    t = {name: moments.t_values() for name, moments in state.channels.items()}
    channels = {
        name: _judge_channel(name, moments, t[name], criterion, judged)
        for name, moments in state.channels.items()
    }
    orders = [max(results, key=_severity) for results in zip(*channels.values(), strict=True)]
    bivariate = judge_pairs(state.pairs, threshold) if state.pairs else None

    findings: list[tuple[str, Finding]] = [
        (f"at order {result.order}" + (f" in {name}" if len(channels) > 1 else ""), result)
        for name, results in channels.items()
        for result in results[:judged]
    ]
    if bivariate:
        findings.append(("in the bivariate test", bivariate.finding))
    constant = _constant_samples(main)
    recorded = dict.fromkeys(map(str, state.records.get("doubts", [])))
    all_doubts = [
        *doubts,
        *remarks_on(state).doubts,
        *recorded,
        *_size_doubts(main.sizes, judged > 1 or bivariate is not None),
    ]
    if min(main.sizes) >= 2:
        all_doubts += _test_doubts(findings, state)
    leaks = any(finding.leaking_samples for _, finding in findings)
    return Assessment(
        verdict="leak" if leaks else "inconclusive" if all_doubts else "no leak",
        traces=main.sizes,
        threshold=criterion.threshold,
        smallest_effect=thresholds.smallest_effect(criterion.threshold, main.sizes),
        orders=orders,
        channels=channels,
        bivariate=bivariate,
        t=t,
        means=main.means(),
        history=_history(state, orders),
        notes=[*notes, *_sample_notes(constant + first_sample, orders)],
        doubts=all_doubts,
        first_sample=first_sample,
    )


def _judge_channel(
    name: str, moments: Moments, t: Floats, criterion: Criterion, judged: int
) -> list[OrderResult]:
    return [
        OrderResult(
            **vars(judge_order(moments, order, row, criterion)),
            order=order,
            channel=name,
            judged=order <= judged,
        )
        for order, row in enumerate(t, start=1)
    ]


def _severity(result: OrderResult) -> tuple[bool, float]:
    return result.leaking_samples > 0, result.max_abs_t or 0.0


def _constant_samples(moments: Moments) -> NDArray[np.intp]:
    """Where every trace of both groups has one value."""
    if min(moments.sizes) < 2:
        return np.empty(0, np.intp)
    flags = [a.constant & b.constant & (a.sums[0] == b.sums[0]) for _, a, b in moments.blocks()]
    return np.flatnonzero(np.concatenate(flags))


def _size_doubts(sizes: tuple[int, int], above_first_order: bool) -> Iterator[str]:
    for group, size in enumerate(sizes):
        if size == 0:
            yield f"group {group} is empty"
        elif size < MIN_GROUP:
            yield f"group {group} has only {counted(size, 'trace')}; a pass needs {MIN_GROUP}"
    if above_first_order and min(sizes) >= MIN_GROUP and thresholds.small_and_unequal(sizes):
        yield (
            f"groups of {sizes[0]:,} and {sizes[1]:,} are too small and unequal for a test above "
            f"order 1; balance them, or record {MIN_UNEQUAL_GROUP:,} traces of each"
        )


def _test_doubts(findings: Sequence[tuple[str, Finding]], state: State) -> Iterator[str]:
    if all(len(_constant_samples(each)) == each.samples for each in state.channels.values()):
        yield "every sample is constant, so the traces show nothing of the device"
    for where, finding in findings:
        if finding.untested_samples:
            yield (
                f"{where}, t is undefined at {counted(finding.untested_samples, 'point')}: "
                "the values are NaN, infinite or out of range"
            )
        if finding.doubtful_samples and not finding.leaking_samples:
            yield (
                f"{where}, |t| is above the threshold at "
                f"{counted(finding.doubtful_samples, 'point')}, but small or unequal groups "
                "can cause that; record more traces"
            )


def _sample_notes(constant: NDArray[np.intp], orders: Sequence[OrderResult]) -> Iterator[str]:
    if constant.size:
        yield f"constant in all traces, so t is 0: {listed('sample', constant[:9], constant.size)}"
    for result in orders:
        if result.explained_samples:
            yield (
                f"at order {result.order}, {counted(result.explained_samples, 'sample')} above "
                "the threshold did not count: Welch's t is overstated where the values are "
                "two-valued or nearly so"
            )


def _history(state: State, orders: Sequence[OrderResult]) -> Floats:
    total = sum(state.main.sizes)
    rows = [row for row in state.history if row[0] < total]
    return np.array([*rows, [total, *(result.max_abs_t or 0.0 for result in orders)]], np.float64)


def listed_and_judged(order: int, max_order: int | None) -> tuple[int, int]:
    """The highest order listed and the highest judged, for a masking order or --max-order."""
    listed, judged = (max_order, max_order) if max_order else (order + 1, max(order, 1))
    if listed > MAX_ORDER:
        raise InputError(f"that needs a t-test at order {listed}; the highest is {MAX_ORDER}")
    return listed, judged
