# SPDX-License-Identifier: Apache-2.0
"""One batch: each lane repeats the golden run at its own pace, under its own fault.

A set of lanes is an integer with a bit for each.
"""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from msntrup.design import Port
from msntrup.faults.effects import Effect
from msntrup.faults.golden import Golden
from msntrup.faults.instrument import (
    ALERTED,
    ARMED,
    AWAITED,
    SENSED,
    STRAYED,
    WOKEN,
    Instrumented,
    Kind,
    fault_input,
)
from msntrup.faults.tape import Move
from msntrup.tvla.simulation.lanes import LANES, WORD_BYTES, Words, to_values
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.base import DesignError

# The last lanes get no fault. They must stay harmless, and show where random bits should arrive.
CONTROL_LANES = 32
FAULTY_LANES = LANES - CONTROL_LANES

_ALL = (1 << LANES) - 1
_SPARE_CYCLES = 64
_LATER_SENSES = 256
_CONTROL_FAILURES = {
    Effect.DETECTED: "the alert is raised",
    Effect.STRAY: "a stream of this strict design shows data while no word moves",
    Effect.WRONG: "an unmasked output varies with the random bits",
    Effect.UNMASKED: "it depends on the data where the random bits go",
}


class Fault(NamedTuple):
    """The flip-flop is first wrong in that cycle."""

    flop: int
    cycle: int


class Replay:
    """`wiped` is the flag that ends the design's wipe, and `retry` asks for another attempt."""

    def __init__(
        self,
        simulator: Simulator,
        netlist: Instrumented,
        golden: Golden,
        wiped: Port | None,
        retry: Port | None = None,
    ) -> None:
        self._simulator, self._netlist, self._golden = simulator, netlist, golden
        self._tape, self._wiped, self._retry = golden.tape, wiped, retry
        self._expected = self._tape.unmasked([words for _, words in self._tape.reads])
        self._deadline = 3 * self._tape.cycles // 2 + _SPARE_CYCLES
        self._sensor = {flop: row for row, flop in enumerate(netlist.sensed.tolist())}
        self._ahead: Replay | None = None  # a run without faults, which waits in some cycle

    def _start(self) -> None:
        self._simulator.power_up()
        self._lanes: dict[Effect, int] = dict.fromkeys(Effect, 0)
        self._driven: dict[Port, Words] = {}
        self._seen = [words for _, words in self._tape.reads]
        self._released = [0] * len(self._seen)  # the lanes that read it before any alert
        # The lanes that are in the same move since the same cycle.
        self._parties: dict[tuple[int, int], int] = {}
        self._awaited: list[int] = [0] * len(self._netlist.flags)
        self._simulator.drive(ARMED, int(self._golden.first_cycle == 0))
        self._enter(0, _ALL)

    def run(self, faults: Sequence[Fault]) -> list[Effect]:
        """The effect of each fault. There may be FAULTY_LANES of them.

        The cycles before the first are not run again, unless an earlier call has gone past it.
        """
        first = min(fault.cycle for fault in faults)
        if self._ahead is None or self._ahead._simulator.cycle > first:
            self._ahead = None
            self._start()
        else:
            self._take_state(self._ahead)
        self._run_to(first)
        if self._ahead is None:
            self._ahead = copy(self)
            self._ahead._simulator = Simulator(self._simulator.program)
        self._ahead._take_state(self)

        changes: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for lane, (flop, cycle) in enumerate(faults):
            for change in (cycle, cycle + 1) if self._netlist.kind is Kind.FLIP else (cycle,):
                changes[change][flop] ^= 1 << lane
        senses = {cycle + later for _, cycle in faults for later in (1, 2)}
        senses.update(range(first + 1, self._tape.cycles, 1 + self._tape.cycles // _LATER_SENSES))
        self._faulty: dict[int, int] = defaultdict(int)
        for stop in sorted({*changes, *senses, self._deadline}):
            self._run_to(stop)
            if stop in senses and self._sensor and self._parties:
                self._sense()
            for flop, lanes in changes.get(stop, {}).items():
                self._faulty[flop] ^= lanes
                self._simulator.drive(fault_input(flop), _word(self._faulty[flop]))
        for lanes in self._parties.values():
            self._lanes[Effect.HANG] |= lanes
            self._finish(lanes)
        return self._judge()[: len(faults)]

    def _take_state(self, other: "Replay") -> None:
        self._simulator.copy_state(other._simulator)
        self._lanes, self._driven = dict(other._lanes), dict(other._driven)
        self._seen, self._released = list(other._seen), list(other._released)
        self._parties, self._awaited = dict(other._parties), list(other._awaited)

    def _run_to(self, stop: int) -> None:
        simulator, armed = self._simulator, self._golden.first_cycle
        while self._parties and simulator.cycle < stop:
            self._advance(min(stop, armed) if simulator.cycle < armed else stop)
            if simulator.cycle == armed:
                simulator.drive(ARMED, 1)
            self._drop(self._high(ALERTED))

    def _drop(self, alerted: int) -> None:
        """Nothing that follows an alert changes a lane's effect, so nobody waits for that lane."""
        for key, lanes in list(self._parties.items()):
            if leaving := lanes & alerted:
                self._leave(key, leaving)
                self._finish(leaving)

    def _leave(self, key: tuple[int, int], lanes: int) -> None:
        self._toggle_awaited(self._tape.moves[key[0]], lanes)
        self._parties[key] ^= lanes
        if not self._parties[key]:
            del self._parties[key]

    def _enter(self, index: int, lanes: int) -> None:
        if index == len(self._tape.moves):
            self._finish(lanes)
            return
        key, move = (index, self._simulator.cycle), self._tape.moves[index]
        self._parties[key] = self._parties.get(key, 0) | lanes
        mask = _word(lanes)
        for port, words in move.drives.items():
            self._driven[port] = words & mask | self._driven.get(port, _word(0)) & ~mask
            self._simulator.drive(port, self._driven[port])
        self._toggle_awaited(move, lanes)

    def _toggle_awaited(self, move: Move, lanes: int) -> None:
        if move.until:
            self._awaited[self._netlist.flags.index(move.until)] ^= lanes
            self._simulator.drive(AWAITED, _word(*self._awaited))

    def _advance(self, stop: int) -> None:
        """Run until some lane's move ends, but not past `stop`."""
        simulator, moves = self._simulator, self._tape.moves
        ends = [since + moves[at].cycles for at, since in self._parties if not moves[at].until]
        simulator.step(min([stop, *ends]) - simulator.cycle, until=WOKEN)
        woken = self._high(WOKEN)
        for (index, since), lanes in list(self._parties.items()):
            move, delay = moves[index], simulator.cycle - since - moves[index].cycles
            if not (done := lanes & woken if move.until else lanes * (delay == 0)):
                continue
            self._leave((index, since), done)
            if delay:
                self._note_delay(move, done, delay)
            self._take(move, done)
            self._enter(index + 1, done)

    def _note_delay(self, move: Move, lanes: int, delay: int) -> None:
        if self._retry:
            self._lanes[Effect.RETRIED] |= lanes & _lanes(self._simulator.read(self._retry))
        if delay > 0:
            self._lanes[Effect.LATE] |= lanes
        elif move.until == self._wiped:
            self._lanes[Effect.SHORT_WIPE] |= lanes
        else:
            # After a retry, the host waits for other steps than it did in the golden run.
            self._lanes[Effect.SKIPPED] |= lanes & ~self._lanes[Effect.RETRIED]

    def _take(self, move: Move, lanes: int) -> None:
        for index in move.reads:
            words = self._simulator.read(self._tape.reads[index][0])
            self._seen[index] = self._seen[index] ^ (self._seen[index] ^ words) & _word(lanes)
            self._released[index] |= lanes & ~self._high(ALERTED)

    def _finish(self, lanes: int) -> None:
        self._lanes[Effect.DETECTED] |= lanes & self._high(ALERTED)
        self._lanes[Effect.STRAY] |= lanes & self._high(STRAYED)

    def _sense(self) -> None:
        """Notes the lanes in which a flip-flop misses a random bit that the control lanes get."""
        follows = self._simulator.read(SENSED)
        due = (follows[:, FAULTY_LANES // 8 :] == 0xFF).all(axis=1)
        self._lanes[Effect.UNMASKED] |= _ALL ^ _lanes(np.bitwise_and.reduce(follows[due], axis=0))
        if self._netlist.kind is not Kind.FLIP:
            for flop, lanes in self._faulty.items():
                if flop in self._sensor and due[self._sensor[flop]]:
                    self._lanes[Effect.UNMASKED] |= lanes

    def _judge(self) -> list[Effect]:
        found, tape = self._lanes, self._tape
        values = tape.unmasked(self._seen)
        for word, value, expected in zip(tape.words, values, self._expected, strict=True):
            wrong = _lanes(np.bitwise_or.reduce(value ^ expected, axis=0))
            found[Effect.WRONG] |= wrong & self._released[word[-1]]
        found[Effect.ACCEPTED] = found[Effect.WRONG] & self._accepting(values)
        # An alert comes too late for what has left the design.
        found[Effect.DETECTED] &= ~(found[Effect.WRONG] | found[Effect.STRAY])
        # Only lanes that kept step with the control lanes can be compared with them.
        found[Effect.UNMASKED] &= ~(found[Effect.LATE] | found[Effect.HANG] | found[Effect.RETRIED])
        found[Effect.HARMLESS] = _ALL
        effects = [next(each for each in Effect if found[each] >> i & 1) for i in range(LANES)]
        for effect in effects[FAULTY_LANES:]:
            if effect is not Effect.HARMLESS:
                cause = _CONTROL_FAILURES.get(effect, "the timing varies with the random bits")
                raise DesignError(f"without any fault, {cause}")
        return effects

    def _accepting(self, values: Sequence[Words]) -> int:
        if not (operand := self._golden.shared_secret):
            return 0
        pairs = zip(self._tape.words, values, strict=True)
        words = np.array([value for word, value in pairs if self._tape.port(word) == operand.port])
        secrets = zip(operand.from_words(to_values(words).T), self._golden.trials, strict=True)
        return sum((bytes(ss) in trial.forbidden) << i for i, (ss, trial) in enumerate(secrets))

    def _high(self, output: str) -> int:
        return _lanes(self._simulator.read(output))


def _word(*sets: int) -> Words:
    """A word for each set of lanes."""
    data = b"".join(lanes.to_bytes(WORD_BYTES, "little") for lanes in sets)
    return np.frombuffer(data, np.uint8).reshape(len(sets), WORD_BYTES)


def _lanes(word: Words) -> int:
    return int.from_bytes(word.tobytes(), "little")
