# SPDX-License-Identifier: Apache-2.0
"""From captures, or saved states, to an assessment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msntrup.errors import InputError
from msntrup.tvla.assessment import Assessment, assess
from msntrup.tvla.campaign.runner import Execution
from msntrup.tvla.campaign.state import State
from msntrup.tvla.capture import scales
from msntrup.tvla.capture.accumulation import Settings, accumulate
from msntrup.tvla.capture.groups import GroupSpec, group_traces
from msntrup.tvla.capture.sources import make_sources
from msntrup.tvla.capture.wild import leak_in_calm_half, may_be_wild
from msntrup.tvla.formats.opening import open_traces, traces_from_array
from msntrup.tvla.formats.trace_set import TraceSet, require_same_scales
from msntrup.tvla.remarks import remarks_on
from msntrup.tvla.wording import counted, listed

Traces = TraceSet | Path | str | NDArray[Any]


@dataclass(frozen=True)
class Analysis:
    """An assessment, the state behind it, and a description of what was tested."""

    result: Assessment
    state: State
    facts: dict[str, str]


def analyze(
    *traces: Traces,
    groups: GroupSpec = None,
    settings: Settings | None = None,
    judged_orders: int | None = None,
    threshold: float | None = None,
    execution: Execution | None = None,
) -> Analysis:
    """Test captured traces: files, folders, opened sets or arrays.

    `groups` is a labels file, a vector of labels or a `ByField`. Without it, two sets are the
    two groups. `judged_orders` defaults to every order in `settings`.
    """
    if not traces:
        raise InputError("there are no traces to test")
    settings = settings or Settings()
    execution = execution or Execution()
    sets = [opened(each, index) for index, each in enumerate(traces)]
    for each in sets:
        require_same_scales(sets[0], each)
    sets, records, doubts = scales.for_state(sets, execution.checkpoint)
    grouping = group_traces(sets, groups)
    sources, identical = make_sources(sets, grouping, settings.traces or slice(None))
    doubts += ["the two sets hold the same traces"] if identical else []
    if isinstance(grouping.labels[0], int):
        doubts += [f"{each.path}: {text}" for each in sets for text in each.unsure]
    state = accumulate(sources, settings, execution, doubts, records)
    # Only new traces bring their doubts along, and a saved state may have had them all.
    state.add_doubts(doubts, execution.checkpoint)

    notes = remarks_on(state).notes
    warnings = {text: each.path for each in reversed(sets) for text in each.warnings}
    notes += [f"{path}: {text}" for text, path in warnings.items()]
    for each, labels in zip(sets, grouping.labels, strict=True):
        if not isinstance(labels, int) and (spare := each.traces.rows - len(labels)):
            blank = counted(spare, "all-zero trace")
            notes.append(f"{each.path}: left out {blank} at the end, which had no label")
    counted_now = sum(len(source.rows) for source in sources)
    if earlier := sum(span.stop - span.start for span in state.ledger.spans) - counted_now:
        notes.append(f"includes {counted(earlier, 'other trace')} from the saved state")
    described = (f"{s.path} ({s.format}, {s.traces.rows:,} x {s.traces.columns:,})" for s in sets)
    facts = {"input": listed("set", described, len(sets)), "groups": grouping.description}
    if channel := sets[0].facts.get("channel", sets[0].facts.get("dataset")):
        facts["channel"] = channel
    analysis = _concluded(state, notes, facts, judged_orders, threshold)
    if analysis.result.verdict != "no leak" or not may_be_wild(state.main).any():
        return analysis

    calmed = accumulate(sources, settings, replace(execution, checkpoint=None), [], clamped=True)
    if doubt := _hidden_leak(_concluded(calmed, [], {}, judged_orders, threshold)):
        state.add_doubts([doubt], execution.checkpoint)
        return _concluded(state, notes, facts, judged_orders, threshold)
    return _with_halves_checked(analysis) if earlier else analysis


def _hidden_leak(calmed: Analysis) -> str:
    """The doubt, if the traces leak once their wild values are pulled in."""
    result, state = calmed.result, calmed.state
    if result.verdict != "leak":
        return ""
    count = state.tallies["wild 0"] + state.tallies["wild 1"]
    places = (
        f"at order {each.order}, sample {each.leak_at + result.first_sample}"
        for each in result.orders
        if each.judged and each.leak_at is not None
    )
    return (
        f"wild values hide a leak {next(places, 'in the bivariate test')}: they are in "
        f"{listed('trace', state.records['wild'], count)}; --outliers 8 leaves such traces out"
    )


def _with_halves_checked(analysis: Analysis) -> Analysis:
    """What can be done for traces that only a state still knows."""
    result = analysis.result
    if result.verdict != "no leak" or "seals" not in analysis.state.records:
        return analysis
    judged = sum(each.judged for each in result.orders)
    if (at := leak_in_calm_half(analysis.state.main, judged, result.threshold)) is None:
        return analysis
    doubt = (
        f"wild values may hide a leak at sample {at + result.first_sample}, which the calmer half "
        "of each group shows; test the traces again with --outliers 8"
    )
    return replace(analysis, result=replace(result, verdict="inconclusive", doubts=[doubt]))


def analyze_states(
    paths: Sequence[Path | str], judged_orders: int | None = None, threshold: float | None = None
) -> Analysis:
    """Merge saved states, in this order, and assess them. States that share traces are refused."""
    state = State.load(paths[0])
    for path in paths[1:]:
        other = State.load(path)
        try:
            scales.require_mergeable(state, other)
            state.merge(other)
        except InputError as error:
            raise InputError(f"{path}: cannot be merged: {error}") from error
    facts = {"input": listed("saved state", paths, len(paths))}
    notes = remarks_on(state).notes
    return _with_halves_checked(_concluded(state, notes, facts, judged_orders, threshold))


def opened(traces: Traces, index: int) -> TraceSet:
    if isinstance(traces, TraceSet):
        return traces
    if isinstance(traces, Path | str):
        return open_traces(traces)
    return traces_from_array(np.asarray(traces), f"array {index}")


def _concluded(
    state: State,
    notes: list[str],
    facts: dict[str, str],
    judged_orders: int | None,
    threshold: float | None,
) -> Analysis:
    window = state.settings.get("samples")
    first = window[0] if isinstance(window, list) else 0
    facts["samples"] = f"{first}:{first + state.main.samples}"
    if unit := scales.unit_of(state):
        facts["unit"] = unit
    result = assess(state, judged_orders, threshold, notes, first_sample=first)
    return Analysis(result, state, facts)
