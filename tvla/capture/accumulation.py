# SPDX-License-Identifier: Apache-2.0
"""Running captured traces through the accumulators, shard by shard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from msntrup.errors import InputError
from msntrup.native import available_cores
from msntrup.tvla.campaign.runner import Execution, run_campaign
from msntrup.tvla.campaign.shards import Shard
from msntrup.tvla.campaign.state import State
from msntrup.tvla.capture.preparation import Log, Preparation
from msntrup.tvla.capture.sources import Source, plan_shards, window_range
from msntrup.tvla.stats.moments import Moments
from msntrup.tvla.stats.pairs import PairMoments

MAX_STATE_BYTES = 4 << 30
MAX_SHIFT = 100_000
# By default, only as many shards run at once as fit here; spare cores share a shard's samples.
_WORKER_MEMORY_BYTES = 512 << 20


@dataclass(frozen=True)
class Settings:
    """What to test. Windows count samples of the recorded traces, and exclude their end.

    `align` is the largest shift, in samples, and `align_window` the part of a trace to match.
    `outliers` is how many robust deviations from the typical trace make an outlier.
    """

    max_order: int = 2
    samples: slice | None = None
    traces: slice | None = None
    bivariate: slice | None = None
    align: int = 0
    align_window: slice | None = None
    outliers: float | None = None


@dataclass(frozen=True)
class _Work:
    sources: Mapping[str, Source]
    preparation: Preparation
    max_order: int
    bivariate: range | None
    threads: int = 1
    records: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def empty_state(self) -> State:
        pairs = PairMoments(self.bivariate) if self.bivariate else None
        return State({"traces": Moments(len(self.preparation.window), self.max_order)}, pairs)

    def state_bytes(self) -> int:
        pairs = 96 * len(self.bivariate or ()) ** 2
        return 64 * self.max_order * len(self.preparation.window) + pairs

    def worker_bytes(self) -> int:
        """A worker holds two blocks as it reads the next, and a state may wait beside its own."""
        blocks = [0]
        for source in self.sources.values():
            row_bytes = self.preparation.row_bytes(source)
            blocks.append(row_bytes * len(next(source.table.batches(source.rows, row_bytes), ())))
        return 2 * (self.state_bytes() + max(blocks))

    def __call__(self, shard: Shard) -> State:
        state, log, seals = self.empty_state(), Log(), []
        for span in shard.spans:
            source, rows = self.sources[span.source], range(span.start, span.stop)
            for batch in source.table.batches(rows, self.preparation.row_bytes(source)):
                block, labels = self.preparation.load(source, batch, log)
                state.main.add(block, labels, self.threads)
                if state.pairs:
                    state.pairs.add(block, labels)
            seals.append([*span, source.seal(rows)])
        state.tallies = dict(log.tallies)
        state.records = {name: list(entries) for name, entries in self.records.items()}
        state.records |= {**log.records, "seals": seals}
        return state

    def check_seals(self, state: State) -> None:
        """Refuse a saved state whose traces had other labels or contents than they have now."""
        for key, start, stop, seal in state.records.get("seals", []):
            source = self.sources.get(key)
            if source and (stop > source.table.rows or source.seal(range(start, stop)) != seal):
                raise InputError(
                    f"{source.name}: traces {start} to {stop - 1} or their groups have changed "
                    "since the state was saved; name another state file"
                )


def accumulate(
    sources: Sequence[Source],
    settings: Settings,
    execution: Execution,
    doubts: Sequence[str],
    records: Mapping[str, Sequence[Any]] | None = None,
    clamped: bool = False,
) -> State:
    """The state of these traces, added to the checkpoint's if there is one."""
    work = replace(_make_work(sources, settings), records={**(records or {}), "doubts": doubts})
    if clamped:
        work = replace(work, preparation=work.preparation.clamped(sources))
    window = work.preparation.window
    recorded = _recorded(settings, work)
    shards = plan_shards(sources, len(window))
    if not shards:
        return replace(work.empty_state(), settings=recorded)
    if not execution.cluster:
        fitting = max(1, _WORKER_MEMORY_BYTES // work.worker_bytes())
        cores = execution.workers or available_cores()
        execution = replace(execution, workers=min(cores, fitting))
        work = replace(work, threads=cores // min(cores, fitting))
    return run_campaign(work, shards, recorded, execution, work.check_seals)


def _make_work(sources: Sequence[Source], settings: Settings) -> _Work:
    lengths = {source.table.columns: source.name for source in sources}
    if len(lengths) > 1 and (settings.samples is None or settings.samples.stop is None):
        sizes = " and ".join(f"{name} has {length}" for length, name in lengths.items())
        raise InputError(f"the sets differ in samples a trace: {sizes}; choose some with --samples")
    window = window_range(settings.samples or slice(None), min(lengths), "samples")
    work = _Work(
        sources={source.key: source for source in sources},
        preparation=Preparation(window),
        max_order=settings.max_order,
        bivariate=settings.bivariate and _within(settings.bivariate, window, "bivariate"),
    )
    if replace(work, bivariate=None).state_bytes() > MAX_STATE_BYTES:
        raise InputError(
            f"{len(window)} samples at order {settings.max_order} need over "
            f"{MAX_STATE_BYTES >> 30} GiB; test them in parts with --samples"
        )
    if not 0 <= settings.align <= min(MAX_SHIFT, min(lengths) - 1):
        raise InputError(f"cannot shift traces of {min(lengths)} samples by {settings.align}")
    pattern = _within(settings.align_window or slice(None), window, "alignment")
    preparation = work.preparation.fitted(sources, settings.align, pattern, settings.outliers)
    return replace(work, preparation=preparation)


def _within(part: slice, window: range, purpose: str) -> range:
    """A window of recorded samples, counted from the start of the tested window."""
    start = window.start if part.start is None else part.start
    stop = window.stop if part.stop is None else part.stop
    if not window.start <= start < stop <= window.stop:
        raise InputError(
            f"the {purpose} window {start}:{stop} is empty or outside the tested samples "
            f"{window.start}:{window.stop}"
        )
    return range(start - window.start, stop - window.start)


def _recorded(settings: Settings, work: _Work) -> dict[str, Any]:
    window, pairs = work.preparation.window, work.bivariate
    return {
        "samples": [window.start, window.stop],
        "highest order": settings.max_order,
        "bivariate": pairs and [window.start + pairs.start, window.start + pairs.stop],
        "align": settings.align,
        "outliers": settings.outliers,
        "reference traces": work.preparation.fingerprint(),
    }
