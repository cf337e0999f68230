# SPDX-License-Identifier: Apache-2.0
"""Playing the host's side of a design's operations."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy

from msntrup.design import Port
from msntrup.design.handshake import START, Hold, Wait
from msntrup.verify.compose.inputs import always_secret, bits_of, resting_inputs
from msntrup.verify.compose.scripts import ATTEMPTS, Beat, Drive, Script, Session, Stall
from msntrup.verify.compose.simulation import Simulation
from msntrup.verify.compose.state import State
from msntrup.verify.compose.values import ONE, SECRET, UNKNOWN, ZERO
from msntrup.verify.compose.violation import LimitReached, Rule, Step, Violation

RESET, ZEROIZE = "reset", "zeroize"

_MAX_WAIT_STEPS = 256
_WAIT_STEPS_PER_COLLECTION = 8


class Host:
    """One scenario. `phases` lists each change of phase with the cycles elapsed until then.

    `state` is the description's name for where the scripts so far have left the design.
    """

    def __init__(self, simulation: Simulation, session: Session, max_cycles: int) -> None:
        self.handshake = handshake = session.handshake
        self.state = START
        self._max_cycles = max_cycles
        model = simulation.model
        design = model.parts.design
        self._cells = {p.name: model.port_cells(p.name) for p in design.ports if p.role != "clock"}
        self._resting = {port.name: values for port, values in resting_inputs(design).items()}
        self._watched = [cell for port in handshake.flags for cell in self._cells[port.name]]
        self._retry = model.register_of(handshake.retry) if handshake.retry else None
        self._levels = {RESET: {port: port.value for port in handshake.resets}}
        self._levels[ZEROIZE] = {handshake.wipe: 1 - handshake.wipe.value} if handshake.wipe else {}
        self._begin(simulation)

    def _begin(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self._start = simulation.machine.cycle
        self._stops: list[int] = []
        self._at_stop: Callable[[Host], None] = lambda _: None
        self._driven: dict[str, bool] = {}  # whether each is part of a supply
        self._attempts: list[State] | None = None  # at each decision of a script that retries
        self.phases: list[tuple[int, int]] = []

    @property
    def elapsed(self) -> int:
        return self.simulation.machine.cycle - self._start

    @property
    def clears(self) -> list[str]:
        """Those of reset and zeroize that the design has."""
        return [signal for signal, ports in self._levels.items() if ports]

    @property
    def wipe_is_done(self) -> bool:
        return self._is_high(self.handshake.wiped)

    def fork(self) -> "Host":
        twin = copy(self)
        twin._begin(self.simulation.fork())
        return twin

    def stop_at(self, cycles: Iterable[int], visit: Callable[["Host"], None]) -> None:
        """Have `visit` called before the edge that ends each of these elapsed cycles."""
        self._stops, self._at_stop = sorted(set(cycles), reverse=True), visit

    def power_up(self) -> None:
        self.simulation.start_random()
        self.pulse(RESET)
        for port in always_secret(self.simulation.model.parts.design):
            self._load(port)

    def pulse(self, signal: str) -> None:
        """The shortest reset or zeroize. The other one stays as it is."""
        self._rest(*self._resting)
        for port, level in self._levels[signal].items():
            self._set(port, level)
        if self._levels[signal]:
            self.simulation.run(self.shortest([signal]))
        self.end_hold()

    def shortest(self, signals: Iterable[str]) -> int:
        return self.handshake.reset_cycles if RESET in signals else 1

    def hold(self, signals: Iterable[str], cycles: int) -> bool:
        """Keep only these of reset and zeroize active. Returns False once nothing changes."""
        self.state = START
        self._rest(*self._resting)
        self._activate(*signals)
        return self.simulation.run(cycles)

    def hold_for_any_time(self, signals: tuple[str, ...]) -> None:
        self._activate(*signals)
        if not self._widen():
            port = next(iter(self._levels[signals[0]]))
            raise self._broken(port, "the design keeps working while it is held")

    def end_hold(self) -> None:
        self._activate()

    def idle(self, cycles: int) -> None:
        """Let a wipe go on for at most that long."""
        end = self.elapsed + cycles
        while self.elapsed < end and not self.wipe_is_done and self._advance(end - self.elapsed):
            pass

    def finish_wipe(self) -> None:
        """Only a design that says when it is wiped promises to keep no share."""
        if self.handshake.wiped:
            self._await(self.handshake.wiped)
            self.simulation.require_no_secret("when the wipe is done")

    def require_known_flags(self) -> None:
        self.simulation.require_known(self._watched)

    def play(self, script: Script) -> None:
        """Run the script, and go on until the design is ready for an operation."""
        # Streams that could begin other operations are ready too, and must be left alone.
        rivals = [each.opening for each in self.handshake.allowed(self.state) if each.opening]
        self._attempts = [] if script.retries else None
        for move in script.beats:
            match move:
                case Drive(levels, loaded, is_supply):
                    self._drive(levels, loaded)
                    self._driven |= {port.name: is_supply for port in (*dict(levels), *loaded)}
                    continue
                case Beat():
                    self._transfer(move, [each.offer for each in rivals if each != move.stream])
                case Hold(cycles):
                    self._pass(cycles)
                case Wait(signal, level):
                    self._await(signal, level, self._pass_some)
                    self._pass(1)
            rivals = []
        self._rest(*(name for name, is_supply in self._driven.items() if not is_supply))
        self._await(script.until)
        self._rest(*self._driven)
        self._driven = {}
        self.state = script.leaves or self.state
        self.simulation.check_runs()

    def _transfer(self, beat: Beat, rivals: list[Port | None]) -> None:
        stream, is_strict = beat.stream, self.handshake.strict
        offers = [port for port in rivals if port and port.name not in self._driven]
        self._drive([(port, 0) for port in offers])
        if is_strict:
            self._await(stream.answer)
        if stream.offer:
            self._set(stream.offer, 0)
            offers.append(stream.offer)
        if beat.stall is Stall.ANY:
            self._wait_for_any_time(stream.answer or offers[-1])
        else:
            self._wait(self._max_cycles if beat.stall is Stall.UNTIL_STILL else beat.stall)
        if is_strict and stream.answer and not self._is_high(stream.answer):
            raise self._broken(stream.answer, "it falls while the host waits")
        given = dict(beat.constants)
        data = [port for port in stream.data if stream.inward and (port in given or not is_strict)]
        offered = [(stream.offer, 1)] if stream.offer else []
        self._drive([*offered, *beat.constants], [port for port in data if port not in given])
        self._await(stream.answer)
        self._advance(1)
        self._rest(*(port.name for port in (*offers, *data)))

    def _wait(self, cycles: int) -> None:
        end = self.elapsed + cycles
        while self.elapsed < end and self._advance(end - self.elapsed):
            pass

    def _pass(self, cycles: int) -> None:
        end = self.elapsed + cycles
        while self.elapsed < end and self._pass_some(end - self.elapsed):
            pass

    def _pass_some(self, cycles: int) -> bool:
        """No word moves meanwhile, so the host offers nothing where the design would take it."""
        offers = [
            stream.offer
            for stream in self.handshake.streams
            if stream.offer
            and stream.offer.name not in self._driven
            and self._is_high(stream.answer)
        ]
        self._drive([(port, 0) for port in offers])
        moving = self._advance(cycles)
        self._rest(*(port.name for port in offers))
        return moving

    def _wait_for_any_time(self, signal: Port) -> None:
        if not self._widen(self._watched):
            raise self._broken(signal, "the design keeps working while the host waits")

    def _widen(self, known: Sequence[int] = ()) -> bool:
        """Look for a fixed point that holds the outcome of any number of cycles, 0 included."""
        for step in range(1, _MAX_WAIT_STEPS):
            # Once the schedule is lost, other rules break too, and would hide the cause.
            self.simulation.require_known(known)
            if not self.simulation.clock_optionally():
                return True
            if step % _WAIT_STEPS_PER_COLLECTION == 0:
                self.simulation.check_runs()
        return False

    def _activate(self, *signals: str) -> None:
        for signal, levels in self._levels.items():
            for port, level in levels.items():
                self._set(port, level if signal in signals else 1 - level)

    def _await(
        self, signal: Port | None, level: int = 1, advance: Callable[[int], bool] | None = None
    ) -> None:
        while signal and self._is_high(signal) != level:
            if not (advance or self._advance)(self._max_cycles - self.elapsed):
                change = "rises" if level else "falls"
                raise self._broken(signal, f"it never {change}: the design has come to a halt")

    def _advance(self, cycles: int) -> bool:
        if self.elapsed >= self._max_cycles:
            raise LimitReached(f"a scenario takes more than {self._max_cycles:,} cycles")
        watched = self._watched
        if self._retry and self._attempts is not None:
            self._decide(self._retry, self._attempts)
            watched = [*watched, self._retry]
        self.require_known_flags()
        self._note_phase()
        if self._stops and self._stops[-1] <= self.elapsed:
            self._stops.pop()
            self._at_stop(self)
        if self._stops:
            cycles = min(cycles, self._stops[-1] - self.elapsed)
        return self.simulation.run(cycles, watched)

    def _decide(self, cell: int, attempts: list[State]) -> None:
        """Retry until the state repeats. Going on from there covers going on from any before."""
        if self.simulation.machine.values[cell] != UNKNOWN:
            return
        attempts.append(state := State(self.simulation))
        is_last = len(attempts) >= ATTEMPTS
        if is_last and not (attempts[-2].covers(state) and all(map(state.covers, attempts))):
            raise LimitReached(f"the state has not repeated after {ATTEMPTS} attempts")
        if len(attempts) > ATTEMPTS:
            raise LimitReached("the design decides on a retry again, after it has gone on")
        self.simulation.drive([cell], ZERO if is_last else ONE)

    def _note_phase(self) -> None:
        values, port = self.simulation.machine.values, self.handshake.phase
        cells = self._cells[port.name] if port else []
        phase = sum(int(values[cell]) << bit for bit, cell in enumerate(cells))
        if not self.phases or self.phases[-1][0] != phase:
            self.phases.append((phase, self.elapsed))

    def _is_high(self, signal: Port | None) -> bool:
        """A flag that the design lacks is always high."""
        cells = self._cells[signal.name] if signal else []
        self.simulation.require_known(cells)
        return all(self.simulation.machine.values[cell] == ONE for cell in cells)

    def _drive(self, levels: Iterable[tuple[Port, int]], loaded: Iterable[Port] = ()) -> None:
        for port, level in levels:
            self._set(port, level)
        for port in loaded:
            self._load(port)

    def _set(self, port: Port, value: int) -> None:
        self.simulation.drive(self._cells[port.name], bits_of(port, value) if value else ZERO)

    def _load(self, port: Port) -> None:
        self.simulation.drive(self._cells[port.name], SECRET if port.role == "share" else UNKNOWN)

    def _rest(self, *names: str) -> None:
        if resting := [name for name in names if name in self._resting]:
            cells = [cell for name in resting for cell in self._cells[name]]
            self.simulation.drive(cells, [bit for name in resting for bit in self._resting[name]])

    def _broken(self, signal: Port, what: str) -> Violation:
        machine, cell = self.simulation.machine, self._cells[signal.name][0]
        step = Step(signal.name, "unchanged since", int(machine.changed_at[cell]))
        return Violation(Rule.CONTROL, signal.name, what, [step], machine.cycle)
