# SPDX-License-Identifier: Apache-2.0
"""What a campaign needs from a protocol."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msntrup.design import Design, Port, Values
from msntrup.errors import Status
from msntrup.tvla.simulation.lanes import LANES, Words, share, to_bytes, to_words, unshare
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.chosen import Chosen, shown

# Tallies. A design with no model must give at least one `VARIED` output.
CHECKED = "outputs checked against the model"
VARIED = "outputs that varied with the inputs"
MAY_BE_DEAD = "no output varies with the inputs, so the design may be dead"


class DesignError(Exception):
    """The design does not work, so its traces say nothing."""

    def __init__(self, message: str, status: Status = Status.FOUND) -> None:
        super().__init__(message, status)
        self.message, self.status = message, status


@dataclass
class Observed:
    """What a run saw. `phases` has each phase's first cycle and name."""

    tallies: Counter[str] = field(default_factory=Counter)
    phases: list[tuple[int, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Stimulus(ABC):
    """Drives batches of traces, and checks the outputs. It must pickle, to reach a cluster.

    The first GROUP_LANES lanes are group 0 and the rest group 1. `fixed` seeds whatever is the same
    in all traces, unless it is `chosen`. Without `masks`, the input masks and the random bits are
    zero.
    """

    design: Design
    masks: bool = True
    fixed: int = 0
    chosen: Chosen = ()

    @property
    @abstractmethod
    def test(self) -> str:
        """The two groups, in words."""

    @abstractmethod
    def run(self, simulator: Simulator, rng: np.random.Generator, batches: int) -> Observed:
        """Run so many batches, each from power-up, or raise DesignError."""

    @property
    def batches_at_once(self) -> int:
        """The most that `run` takes."""
        return 1

    @property
    def batches_per_shard(self) -> int:
        """Enough to make the cost of a shard's state small."""
        return 16

    @property
    def settings(self) -> dict[str, Any]:
        """All that shapes the traces, for a checkpoint."""
        ports = [repr(port) for port in self.design.ports]
        settings = {"test": self.test, "masks": self.masks, "fixed": self.fixed, "ports": ports}
        return settings | {f"input {name}": shown(choice) for name, choice in self.chosen}

    def fixed_values(self) -> dict[str, str]:
        """For a report: each secret's value in group 0, and each public input's."""
        return {name: shown(choice) for name, choice in self.chosen}

    @property
    def random_ports(self) -> list[Port]:
        return [port for port in self.design.ports if port.role == "random"]

    def prepare(self, simulator: Simulator, rng: np.random.Generator) -> None:
        """Called once for each new simulator."""
        simulator.seed(rng)
        simulator.randomize(self.random_ports if self.masks else [])

    def shared(self, port: Port, values: Values, rng: np.random.Generator) -> Words:
        """[..., LANES] values as the port takes them, in a fresh sharing."""
        return share(to_words(values, port.width), port.shares, rng if self.masks else None)


def note_input(simulator: Simulator, name: str, words: Words, shares: int) -> None:
    """Note [batch, beat, bit, WORD_BYTES] for whoever saves the traces. Beats fill whole bytes."""

    def rows(sharing: Words, count: int) -> NDArray[np.uint8]:
        by_share = sharing.reshape(*sharing.shape[:2], count, -1, sharing.shape[-1])
        return to_bytes(by_share).transpose(0, 3, 2, 1, 4).reshape(len(sharing), LANES, -1)

    if simulator.inputs is not None:
        simulator.inputs[name] = rows(unshare(words, shares), 1)
    if simulator.shares is not None and shares > 1:
        simulator.shares[name] = rows(words, shares)


def note_bytes(simulator: Simulator, name: str, words: Words, shares: int, size: int) -> None:
    """`note_input` for a string of `size` bytes in [beat, bit, WORD_BYTES], less its padding."""
    if simulator.inputs is not None or simulator.shares is not None:
        by_byte = words.reshape(len(words), shares, -1, 8, words.shape[-1]).swapaxes(1, 2)
        beats = by_byte.reshape(-1, 8 * shares, words.shape[-1])[:size]
        note_input(simulator, name, beats[None], shares)
