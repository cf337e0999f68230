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
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.simulation.stimuli.base import CHECKED, VARIED, Observed, Stimulus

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

    @property
    def settings(self) -> dict[str, Any]:
        """All that shapes the state, for a checkpoint."""
        mine = {"netlist and power model": self.program.fingerprint, "noise": self.noise}
        return self.stimulus.settings | mine | {"max_order": self.max_order}

    def shards(self, seed: int, traces: int) -> list[Shard]:
        batches = min(self.stimulus.batches_per_shard, -(-traces // (_MIN_SHARDS * LANES)))
        return seeded_shards(seed, traces, batches * LANES)

    def __call__(self, shard: Shard) -> State:
        rng = np.random.default_rng(shard.seed)
        simulator = Simulator(self.program)
        self.stimulus.prepare(simulator, rng)
        simulator.measure(self.max_order, self.noise, kept_channels=int(self.files is not None))
        seen = Observed()
        first = shard.start
        for batches, sizes in self._runs(shard.traces):
            simulator.use_lanes(sizes)
            observed = self.stimulus.run(simulator, rng, batches)
            seen.tallies.update(observed.tallies)
            seen.phases = observed.phases
            if self.files:
                totals = simulator.samples().reshape(batches, -1, LANES)
                self.files.write(first, totals, sizes, np.random.default_rng([shard.seed, first]))
            first += batches * sum(sizes)
        records: dict[str, list[Any]] = {PHASES: [[list(phase) for phase in seen.phases]]}
        if not seen.tallies[CHECKED] and not seen.tallies[VARIED]:
            records["doubts"] = ["no output varies with the inputs, so the design may be dead"]
        return State(simulator.moments(), tallies=dict(seen.tallies), records=records)

    def _runs(self, traces: int) -> Iterator[tuple[int, tuple[int, int]]]:
        """Numbers of batches, each with the size of both groups in a batch."""
        full, rest = divmod(traces, LANES)
        at_once = self.stimulus.batches_at_once
        for first in range(0, full, at_once):
            yield min(at_once, full - first), (LANES // 2, LANES // 2)
        if rest:
            yield 1, (rest - rest // 2, rest // 2)
