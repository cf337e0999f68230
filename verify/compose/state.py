# SPDX-License-Identifier: Apache-2.0
"""Comparing states, so that a finite simulation speaks for an endless one."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from msntrup.verify.compose.simulation import Simulation
from msntrup.verify.compose.values import FIRST_NODE, SECRET, UNKNOWN


class State:
    """All that the future of a simulation depends on, given its inputs."""

    def __init__(self, simulation: Simulation) -> None:
        simulation.check_runs()
        model, machine = simulation.model, simulation.machine
        self._values = machine.values[model.stored]
        self._runs = machine.values[[execution.run for execution in model.executions]].tolist()
        self._edges = machine.edges()
        self.kinds = np.minimum(self._values, SECRET).astype(np.uint8)

    def covers(self, other: "State") -> bool:
        """Whether a proof from this state holds from the other one too."""
        mine, theirs = self.kinds, other.kinds
        wider = (mine == theirs) | (mine == SECRET) | (mine == UNKNOWN) & (theirs != SECRET)
        return bool(wider.all()) and self._ancestry == other._ancestry

    def joined(self, others: Sequence["State"]) -> NDArray[np.uint8]:
        """Kinds that cover its own, and those of the others that have the same runs open."""
        kinds = np.array(
            [each.kinds for each in (self, *others) if each._ancestry == self._ancestry]
        )
        wider = np.where((kinds == SECRET).any(0), SECRET, UNKNOWN)
        return np.where((kinds == self.kinds).all(0), self.kinds, wider).astype(np.uint8)

    @property
    def key(self) -> Hashable:
        """Equal for states that cover each other."""
        return self.kinds.tobytes(), frozenset(self._ancestry.items())

    @cached_property
    def _ancestry(self) -> dict[int, int]:
        """For each stored bit, the open runs upstream of it: only those can be on a future loop."""
        upstream = {run: 1 << index for index, run in enumerate(self._runs) if run >= FIRST_NODE}
        for node, source in self._edges:
            upstream[node] = upstream.get(node, 0) | upstream[source]
        places = np.flatnonzero(self._values >= FIRST_NODE)
        nodes = self._values[places].tolist()
        return {place: upstream[node] for place, node in zip(places.tolist(), nodes, strict=True)}
