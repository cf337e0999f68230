# SPDX-License-Identifier: Apache-2.0
"""Running shards and merging their states in a fixed order."""

import json
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from msntrup.errors import InputError
from msntrup.native import available_cores
from msntrup.tvla.campaign.checkpoint import Checkpoint
from msntrup.tvla.campaign.executors import Pool, Work, cluster_pool, local_pool
from msntrup.tvla.campaign.shards import Ledger, Shard
from msntrup.tvla.campaign.state import State

_QUIET_SECONDS = 2


@dataclass(frozen=True)
class Execution:
    """How a campaign runs. None of it changes the result.

    `workers` defaults to all cores, `cluster` is a Dask scheduler's address, and `checkpoint`
    is a state file to resume from and to keep up to date.
    """

    workers: int | None = None
    cluster: str | None = None
    checkpoint: Path | None = None
    progress: bool = True


def run_campaign(
    work: Work,
    shards: Sequence[Shard],
    settings: dict[str, Any] | None = None,
    execution: Execution | None = None,
    validate: Callable[[State], None] = lambda _: None,
) -> State:
    """Run `work` on each shard that the checkpoint lacks, and merge the states in shard order.

    `settings` is JSON that names all that shapes a trace: a checkpoint made with other settings
    is refused. `validate` may refuse a state that was read from disk, by raising.
    """
    execution = execution or Execution()
    settings = json.loads(json.dumps(settings or {}))
    checkpoint = Checkpoint(Path(execution.checkpoint), settings) if execution.checkpoint else None
    with checkpoint.locked() if checkpoint else nullcontext():
        run = _Run(settings, checkpoint, validate)
        todo = run.remaining(shards)
        if todo:
            total = sum(shard.traces for shard in shards)
            bar = tqdm(
                total=total,
                initial=total - sum(shard.traces for shard in todo),
                unit=" traces",
                unit_scale=True,
                delay=_QUIET_SECONDS,
                mininterval=1,
                disable=not execution.progress,
            )
            with bar, _pool(work, execution) as pool:
                run.complete(todo, pool, bar.update)
    if run.state is None:
        raise InputError("there are no traces to test")
    return run.state


def _pool(work: Work, execution: Execution) -> AbstractContextManager[Pool]:
    if execution.cluster:
        return cluster_pool(work, execution.cluster, execution.workers)
    return local_pool(work, execution.workers or available_cores())


class _Run:
    def __init__(
        self,
        settings: dict[str, Any],
        checkpoint: Checkpoint | None,
        validate: Callable[[State], None],
    ) -> None:
        self._settings = settings
        self._checkpoint = checkpoint
        self._validate = validate
        self._started: deque[tuple[Shard, Future[State]]] = deque()
        self._parked: set[Shard] = set()
        self.state = checkpoint.load() if checkpoint else None
        if self.state:
            validate(self.state)

    def remaining(self, shards: Sequence[Shard]) -> deque[Shard]:
        ledger = self.state.ledger if self.state else Ledger()
        return deque(rest for shard in shards if (rest := ledger.missing(shard)).spans)

    def complete(self, todo: deque[Shard], pool: Pool, advance: Callable[[int], object]) -> None:
        try:
            while todo or self._started:
                for _ in range(min(len(todo), pool.capacity() - len(self._started))):
                    self._start(todo.popleft(), pool)
                self._await_first()
                advance(self._merge_first())
        finally:
            if self._checkpoint:
                with _uninterrupted():
                    self._park_finished()
                    if self.state:
                        self._checkpoint.flush(self.state)
        if self._checkpoint:
            self._checkpoint.drop_parked()

    def _start(self, shard: Shard, pool: Pool) -> None:
        if self._checkpoint and (parked := self._checkpoint.parked(shard)):
            self._validate(parked)
            future: Future[State] = Future()
            future.set_result(parked)
            self._parked.add(shard)
        else:
            future = pool.submit(shard)
        self._started.append((shard, future))

    def _await_first(self) -> None:
        while not self._started[0][1].done():
            running = [future for _, future in self._started if not future.done()]
            self._park_finished()
            wait(running, timeout=1, return_when=FIRST_COMPLETED)

    def _merge_first(self) -> int:
        with _uninterrupted():
            shard, future = self._started.popleft()
            part = self._stamped(shard, future.result())
            if self.state:
                self.state.merge(part)
            else:
                self.state = part
            if self._checkpoint:
                self._checkpoint.note_merged(self.state, shard)
        return shard.traces

    def _park_finished(self) -> None:
        for shard, future in self._started:
            finished = future.done() and not future.cancelled() and not future.exception()
            if self._checkpoint and finished and shard not in self._parked:
                self._checkpoint.park(shard, self._stamped(shard, future.result()))
                self._parked.add(shard)

    def _stamped(self, shard: Shard, part: State) -> State:
        part.settings, part.ledger = self._settings, Ledger(shard.spans)
        return part


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back, so that a half-merged state is never saved."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if caught:
        signal.raise_signal(signal.SIGINT)
