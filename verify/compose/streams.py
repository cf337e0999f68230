# SPDX-License-Identifier: Apache-2.0
"""The dynamic pass for a design with operations: every scenario, until no new state turns up."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

from msntrup.verify.compose.host import Host
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.scripts import Beat, Script, Session
from msntrup.verify.compose.simulation import Simulation
from msntrup.verify.compose.state import State
from msntrup.verify.compose.violation import LimitReached, scenario
from msntrup.verify.compose.wipes import Wipes

# Each costs all operations once more, so a design whose operations are long gets few.
_MIN_RESTING_STATES, _MAX_RESTING_STATES = 16, 1024
_CYCLES_FOR_RESTING_STATES = 500_000


def play_without_stalls(session: Session, options: Options, simulation: Simulation) -> None:
    """From power-up, each operation once, as far as one sequence can have them all."""
    host = Host(simulation, session, options.max_cycles)
    host.power_up()
    host.finish_wipe()
    left = list(session.operations)
    while allowed := [script for script in left if host.state in script.needs]:
        script = min(allowed, key=lambda each: each.leaves not in (None, host.state))
        left.remove(script)
        state, host = host.state, Host(simulation, session, options.max_cycles)
        host.state = state
        moves = [
            move._replace(stall=0) if isinstance(move, Beat) else move for move in script.beats
        ]
        host.play(script._replace(beats=moves))


def _widened(host: Host, hosts: Sequence[Host], states: Sequence[State] = ()) -> Host:
    """A copy that knows of each stored bit only what it has in common with its like."""
    own, wide = State(host.simulation), host.fork()
    others = [*states, *(State(each.simulation) for each in hosts if each.state == host.state)]
    kinds = own.joined(others)
    changed = kinds != own.kinds
    wide.simulation.drive(wide.simulation.model.stored[changed], kinds[changed])
    return wide


class StreamProof:
    """`run` raises a violation, or leaves what it saw in the attributes.

    Each operation leaves its own remains, so a design with many has many states between them. If
    it `widens`, one state that knows less stands for those; a violation may then be its artefact.
    """

    def __init__(
        self,
        session: Session,
        options: Options,
        report: Callable[[str], None],
        widens: bool = False,
    ) -> None:
        self._widens = widens
        self._session = session
        self._options = options
        self._report = report
        self._rng = Random(options.seed)
        self._proved: defaultdict[str, list[State]] = defaultdict(list)
        self.cycles: dict[str, int] = {}
        self.interrupted_cycles = 0

    def run(self, simulation: Simulation) -> Simulation:
        """Returns the design at rest after the operation in which the shares got furthest."""
        wiped = self._power_up(simulation)

        # The first pass finds each scenario's length and phases; the second interrupts it.
        self._report("simulating every scenario once")
        starts = [wiped]
        plays: list[tuple[str, Script, Host]] = []
        for start in starts:
            self._proved[start.state].append(State(start.simulation))
            for script in self._session.allowed(start.state):
                plays.append((start.state, script, end := self._play(start, script)))
                if all(end.state != earlier.state for earlier in starts):
                    starts.append(end)

        self._report("simulating them again, with zeroize and reset")
        ends = [end for _, _, end in plays]
        repeated = [end for state, _, end in plays if end.state == state]
        # It starts after an operation where it can, which proves that state at no extra cost.
        origins = {host.state: host for host in (*starts, *reversed(repeated))}
        if self._widens:
            origins = {state: _widened(host, ends) for state, host in origins.items()}
        for state, host in origins.items():
            self._proved[state].append(State(host.simulation))
        for (state, script, _), stops in zip(plays, self._choose_stops(ends), strict=True):
            ends.append(self._play(origins[state], script, stops))
        self._close(ends)

        with scenario("a wipe in mid-operation"):
            if (self.wipes.after != State(wiped.simulation).kinds).any():
                self._report("simulating a new start after those wipes")
                wiped.simulation.drive(wiped.simulation.model.stored, self.wipes.after)
                self._close([wiped])
            self._close(list(self.wipes.unwiped.values()))
        _, _, busiest = max(
            plays, key=lambda p: (p[1].gives_shares, p[2].simulation.exercised_gadgets())
        )
        return busiest.simulation

    def _power_up(self, simulation: Simulation) -> Host:
        with scenario("power-up and reset"):
            host = Host(simulation, self._session, self._options.max_cycles)
            host.power_up()
            starting, reset_cycles = host.fork(), host.elapsed
            host.finish_wipe()
            self.cycles["wipe"] = host.elapsed - reset_cycles
            self.wipes = Wipes(host, self.cycles["wipe"], self._options, self._rng)
            self.wipes.follow(starting)
        with scenario("start"):
            host.require_known_flags()
        return host

    def _play(self, start: Host, script: Script, stops: list[int] | None = None) -> Host:
        with scenario(script.name):
            host = start.fork()
            host.stop_at(stops or (), self._interrupt)
            host.play(script)
        self.cycles.setdefault(script.name, host.elapsed)
        return host

    def _choose_stops(self, measured: list[Host]) -> list[list[int]]:
        """For each scenario: the ends of its phases, and its part of the seeded cycles."""
        total = sum(host.elapsed for host in measured)
        seeded = self._rng.sample(range(total), min(total, self._options.interrupts))
        stops, offset = [], 0
        for host in measured:
            spans_of = defaultdict(list)
            for (phase, start), (_, end) in pairwise([*host.phases, (0, host.elapsed)]):
                spans_of[phase].append((start, max(start, end - 1)))
            own = [cycle - offset for cycle in seeded if 0 <= cycle - offset < host.elapsed]
            # A short phase would get none of those.
            own += [self._rng.randint(*self._rng.choice(spans_of[phase])) for phase in spans_of]
            stops.append([*own, *(c for s in spans_of.values() for c in (s[0][0], s[-1][1]))])
            offset += host.elapsed
        return stops

    def _interrupt(self, host: Host) -> None:
        self.interrupted_cycles += bool(host.clears)
        self.wipes.follow(host)

    def _close(self, resting: list[Host]) -> None:
        """Run the operations from each state that no proved one covers."""
        affordable = _CYCLES_FOR_RESTING_STATES // (1 + sum(self.cycles.values()))
        limit = min(max(_MIN_RESTING_STATES, affordable), _MAX_RESTING_STATES)
        while resting:
            host = resting.pop()
            state, proved = State(host.simulation), self._proved[host.state]
            if any(earlier.covers(state) for earlier in proved):
                continue
            if len(proved) > limit:
                raise LimitReached(f"the state between operations takes over {limit} forms")
            if self._widens:
                host = _widened(host, resting, proved[1:])
                state = State(host.simulation)
            proved.append(state)
            resting += [self._play(host, script) for script in self._session.allowed(host.state)]
