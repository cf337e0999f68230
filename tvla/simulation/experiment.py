# SPDX-License-Identifier: Apache-2.0
"""The work of one shard: simulate its traces and sum their moments."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from msntrup.tvla.campaign.shards import Shard, seeded_shards
from msntrup.tvla.campaign.state import State
from msntrup.tvla.simulation.lanes import LANES
from msntrup.tvla.simulation.program import Program
from msntrup.tvla.simulation.saving import TraceFiles
from msntrup.tvla.simulation.selection import Selection, run_batches, start
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.base import CHECKED, MAY_BE_DEAD, VARIED, Observed, Stimulus

PHASES = "phases"

_MIN_SHARDS = 8  # so that a short campaign still uses several cores


@dataclass(frozen=True)
class Experiment:
    """A program, what drives it and how it is measured. Call it with a shard."""

    program: Program
    stimulus: Stimulus
    max_order: int
    noise: float = 0.0
    files: TraceFiles | None = None
    selection: Selection | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """All that shapes the state, for a checkpoint."""
        mine: dict[str, Any] = {"netlist and power model": self.program.fingerprint}
        mine["noise"] = self.noise
        if self.selection:
            mine["kept cycles"] = [[span.start, span.stop] for _, span in self.selection.spans]
        return self.stimulus.settings | mine | {"max_order": self.max_order}

    def shards(self, seed: int, traces: int) -> list[Shard]:
        batches = min(self.stimulus.batches_per_shard, -(-traces // (_MIN_SHARDS * LANES)))
        return seeded_shards(seed, traces, batches * LANES)

    def __call__(self, shard: Shard) -> State:
        rng = np.random.default_rng(shard.seed)
        simulator = start(self.program, self.stimulus, rng, self.selection)
        simulator.measure(self.max_order, self.noise, self.files.channels if self.files else ())
        if self.files:
            simulator.inputs, simulator.shares = {}, {} if self.files.shares else None
        seen = Observed()
        first = shard.start
        for batches, sizes in self._runs(shard.traces):
            simulator.use_lanes(sizes)
            observed = run_batches(self.stimulus, simulator, rng, batches)
            seen.tallies.update(observed.tallies)
            seen.phases = observed.phases
            if self.files:
                order = np.random.default_rng([shard.seed, first])
                _save(self.files, simulator, first, batches, sizes, order)
            first += batches * sum(sizes)
        phases = self.selection.phases if self.selection else seen.phases
        records: dict[str, list[Any]] = {PHASES: [[list(phase) for phase in phases]]}
        alive = self.selection.trial.tallies if self.selection else seen.tallies
        if not alive[CHECKED] and not alive[VARIED]:
            records["doubts"] = [MAY_BE_DEAD]
        return State(simulator.moments(), tallies=dict(seen.tallies), records=records)

    def _runs(self, traces: int) -> Iterator[tuple[int, tuple[int, int]]]:
        """Numbers of batches, each with the size of both groups in a batch."""
        full, rest = divmod(traces, LANES)
        at_once = self.stimulus.batches_at_once
        for first in range(0, full, at_once):
            yield min(at_once, full - first), (LANES // 2, LANES // 2)
        if rest:
            yield 1, (rest - rest // 2, rest // 2)


def _save(
    files: TraceFiles,
    simulator: Simulator,
    first: int,
    batches: int,
    sizes: tuple[int, int],
    rng: np.random.Generator,
) -> None:
    samples = simulator.samples().reshape(batches, -1, len(files.channels), LANES)
    totals, *others = np.moveaxis(samples, 2, 0)
    modules = dict(zip(files.channels[1:], others, strict=True))
    shares = {f"{name}_shares": rows for name, rows in (simulator.shares or {}).items()}
    files.write(first, totals, sizes, rng, modules, (simulator.inputs or {}) | shares)
