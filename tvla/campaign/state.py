# SPDX-License-Identifier: Apache-2.0
"""All that a campaign has learnt so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.campaign.shards import Ledger
from msntrup.tvla.stats.moments import Moments
from msntrup.tvla.stats.pairs import PairMoments

_HISTORY_GROWTH = 1.15


@dataclass
class State:
    """Accumulators over one set of traces. The first channel is the main one.

    On a merge, `settings` must be equal, `tallies` add up and `records` are concatenated.
    Any text in `records["doubts"]` forbids a pass, wherever the state is assessed.
    `history` has rows of a trace count, then the largest |t| at each order.
    """

    channels: dict[str, Moments]
    pairs: PairMoments | None = None
    tallies: dict[str, int] = field(default_factory=dict)
    records: dict[str, list[Any]] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    ledger: Ledger = field(default_factory=Ledger)
    history: list[list[float]] = field(default_factory=list)

    @property
    def main(self) -> Moments:
        """The first channel."""
        return next(iter(self.channels.values()))

    def require_settings(self, settings: dict[str, Any]) -> None:
        """Raise unless the state was made with these settings."""
        for name in sorted(self.settings.keys() | settings.keys()):
            held, wanted = self.settings.get(name), settings.get(name)
            if held != wanted:
                raise InputError(f"the state was made with {name} = {held}, not {wanted}")

    def add_doubts(self, doubts: Iterable[str], checkpoint: Path | None) -> None:
        """Record reasons not to pass, also in the saved state, which must never look cleaner."""
        if new := [doubt for doubt in doubts if doubt not in self.records.get("doubts", ())]:
            self.records.setdefault("doubts", []).extend(new)
            if checkpoint:
                self.save(checkpoint)

    def merge(self, other: "State") -> None:
        """Add another state's traces. If the two do not fit, raise and change nothing."""
        other.require_settings(self.settings)
        if self._layout() != other._layout():
            raise InputError("the states differ in their channels, samples or orders")
        self.ledger.add(other.ledger.spans)
        self.extend_history()
        for name, moments in self.channels.items():
            moments.merge(other.channels[name])
        if self.pairs and other.pairs:
            self.pairs.merge(other.pairs)
        for name, count in other.tallies.items():
            self.tallies[name] = self.tallies.get(name, 0) + count
        for name, entries in other.records.items():
            self.records.setdefault(name, []).extend(entries)

    def extend_history(self) -> None:
        """Note the largest |t| now, if the traces have grown enough since the last note."""
        sizes = self.main.sizes
        if min(sizes) < 2 or (self.history and sum(sizes) < self.history[-1][0] * _HISTORY_GROWTH):
            return
        peaks = [
            np.nan_to_num(np.abs(moments.t_values())).max(axis=1)
            for moments in self.channels.values()
        ]
        self.history.append([sum(sizes), *np.max(peaks, axis=0).tolist()])

    def save(self, path: Path | str) -> None:
        """Write the state. The file is replaced whole or not at all."""
        from msntrup.tvla.campaign.state_file import write_state  # it imports this module

        write_state(self, Path(path))

    @staticmethod
    def load(path: Path | str) -> "State":
        """Read a state that `save` wrote."""
        from msntrup.tvla.campaign.state_file import read_state  # it imports this module

        return read_state(Path(path))

    def _layout(self) -> object:
        shapes = {name: moments.sums.shape for name, moments in self.channels.items()}
        return shapes, self.pairs and self.pairs.window
