"""From captures, or saved states, to an assessment."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msntrup.errors import InputError
from msntrup.tvla.assessment import Assessment, assess
from msntrup.tvla.campaign.runner import Execution
from msntrup.tvla.campaign.state import State
from msntrup.tvla.capture.accumulation import Settings, accumulate
from msntrup.tvla.capture.groups import GroupSpec, group_traces
from msntrup.tvla.capture.sources import make_sources
from msntrup.tvla.formats.opening import open_traces, traces_from_array
from msntrup.tvla.formats.trace_set import TraceSet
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
    sets = [_opened(each, index) for index, each in enumerate(traces)]
    grouping = group_traces(sets, groups)
    sources, identical = make_sources(sets, grouping, settings.traces or slice(None))
    doubts = ["the two sets hold the same traces"] if identical else []
    state = accumulate(sources, settings, execution or Execution(), doubts)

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
    return _concluded(state, notes, facts, judged_orders, threshold)


def analyze_states(
    paths: Sequence[Path | str], judged_orders: int | None = None, threshold: float | None = None
) -> Analysis:
    """Merge saved states, in this order, and assess them. States that share traces are refused."""
    state = State.load(paths[0])
    for path in paths[1:]:
        other = State.load(path)
        try:
            state.merge(other)
        except InputError as error:
            raise InputError(f"{path}: cannot be merged: {error}") from error
    facts = {"input": listed("saved state", paths, len(paths))}
    return _concluded(state, remarks_on(state).notes, facts, judged_orders, threshold)


def _opened(traces: Traces, index: int) -> TraceSet:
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
    result = assess(state, judged_orders, threshold, notes, first_sample=first)
    return Analysis(result, state, facts)
