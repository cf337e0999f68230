# SPDX-License-Identifier: Apache-2.0
"""How a host works a design of many cycles: the one form that every tool interprets.

docs/operations.md defines it. `handshake_reader` makes it from a description.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from msntrup.design.operands import Operand
from msntrup.design.ports import SERIAL, Port
from msntrup.design.reference import Function
from msntrup.errors import InputError

START = "start"  # the state after a reset or a wipe
WIPE = "wipe"  # the phase of a wipe
IDLE_CYCLES = 2  # the edge that ends the last operation, and one after its inputs have gone


@dataclass(frozen=True)
class Stream:
    """A word moves in each cycle in which both flags are high. A missing flag is always high.

    offer, answer: the flags that the host and the design drive.
    overlaps:      the design goes on working while this stream stalls.
    """

    name: str
    inward: bool
    offer: Port | None
    answer: Port | None
    data: tuple[Port, ...]
    overlaps: bool = False


@dataclass(frozen=True)
class Hold:
    cycles: int


@dataclass(frozen=True)
class Wait:
    """It ends with the first cycle in which the signal has that level."""

    signal: Port
    level: int = 1


@dataclass(frozen=True)
class Transfer:
    """So many words on a stream. An inward data port has an operand, or else a constant.

    on_demand:  it takes no time itself. The design draws up to `words` during the later steps.
    any_length: the design takes any number of words, and `words` is the one to test with.
    retried:    the design asks for as many words again, each time that it raises its `retry`.
    """

    stream: Stream
    words: int
    operands: tuple[Operand, ...]
    constants: tuple[tuple[Port, int], ...] = ()
    on_demand: bool = False
    any_length: bool = False
    retried: bool = field(default=False, repr=False)

    def beats(self, shares: int) -> int:
        """A serial port takes all the words of one share, and then those of the next."""
        serial = any(port.layout == SERIAL for port in self.stream.data)
        return self.words * (shares if serial else 1)


@dataclass(frozen=True)
class Step:
    """Inputs change, then time passes, and then outputs are read as they were in its last cycle.

    An input keeps its level or its operand until it is set again, or the operation ends.
    """

    levels: tuple[tuple[Port, int], ...] = ()
    puts: tuple[Operand, ...] = ()
    action: Hold | Wait | Transfer | None = None
    gets: tuple[Operand, ...] = ()
    phase: str | None = None


@dataclass(frozen=True)
class Operation:
    """It may start in any state of `needs`, and ends in `leaves`, or else in the same state.

    until: after the last step, the operation lasts until this signal is high.
    """

    name: str
    title: str
    steps: tuple[Step, ...]
    needs: tuple[str, ...] = (START,)
    leaves: str | None = None
    until: Port | None = None
    reference: Function | None = None
    draw: Function | None = None

    @property
    def transfers(self) -> list[Transfer]:
        return [step.action for step in self.steps if isinstance(step.action, Transfer)]

    @property
    def inputs(self) -> tuple[Operand, ...]:
        return tuple(item for item in self._operands() if item.port.direction == "input")

    @property
    def outputs(self) -> tuple[Operand, ...]:
        return tuple(item for item in self._operands() if item.port.direction == "output")

    @property
    def held(self) -> tuple[Port, ...]:
        """The inputs that go back to their resting values after the last step."""
        ports = [port for step in self.steps for port, _ in step.levels]
        ports += [operand.port for step in self.steps for operand in step.puts]
        return tuple(dict.fromkeys(ports))

    @property
    def stretchable(self) -> tuple[Operand, ...]:
        """The inputs that may have any length."""
        return tuple(item for each in self.transfers if each.any_length for item in each.operands)

    @property
    def opening(self) -> Stream | None:
        """The stream on which it begins, if nothing else comes first."""
        step = self.steps[0]
        if step.levels or step.puts or not isinstance(step.action, Transfer):
            return None
        return None if step.action.on_demand else step.action.stream

    def repeated(self, attempts: int) -> "Operation":
        """With the words of so many attempts in each transfer that is retried."""

        def longer(step: Step) -> Step:
            if not isinstance(action := step.action, Transfer) or not action.retried:
                return step
            operands = tuple(item.with_length(attempts * item.length) for item in action.operands)
            action = replace(action, words=attempts * action.words, operands=operands)
            return replace(step, action=action)

        return replace(self, steps=tuple(map(longer, self.steps)))

    def state_after(self, state: str) -> str:
        return self.leaves or state

    def _operands(self) -> Iterator[Operand]:
        for step in self.steps:
            yield from step.puts
            if isinstance(step.action, Transfer):
                yield from step.action.operands
            yield from step.gets


@dataclass(frozen=True)
class Handshake:
    """A design's streams and operations.

    wipe:      an input that clears the design when it leaves its resting value for a cycle.
    wiped:     high once a reset or a wipe is over.
    strict:    outputs depend on the state only, a stream is ready or valid in its turn only,
               ignores its inputs otherwise, and shows zero while it is not valid.
    constants: what the description's expressions and functions may use.
    alert:     a register that rises on a fault, and then wipes the design.
    retry:     a register that says, from public data, that an attempt must be repeated.
    """

    streams: tuple[Stream, ...]
    operations: Mapping[str, Operation]
    resets: tuple[Port, ...] = ()
    reset_cycles: int = 1
    wipe: Port | None = None
    wiped: Port | None = None
    phase: Port | None = None
    phase_names: Mapping[int, str] = field(default_factory=dict)
    strict: bool = False
    constants: Mapping[str, int] = field(default_factory=dict)
    # A stored TVLA state holds the repr from before these were added.
    alert: Port | None = field(default=None, repr=False)
    retry: Port | None = field(default=None, repr=False)

    @property
    def flags(self) -> tuple[Port, ...]:
        """The outputs by which the design steers its host, and its phase."""
        ports = [self.wiped, self.phase, *(stream.answer for stream in self.streams)]
        for operation in self.operations.values():
            ports += [s.action.signal for s in operation.steps if isinstance(s.action, Wait)]
            ports.append(operation.until)
        return tuple(dict.fromkeys(filter(None, ports)))

    def operation(self, name: str | None = None) -> Operation:
        """The one with this name, or else the last."""
        if name is None:
            return list(self.operations.values())[-1]
        if name not in self.operations:
            raise InputError(
                f"there is no operation {name!r}; choose from: {', '.join(self.operations)}"
            )
        return self.operations[name]

    def phase_name(self, code: int) -> str:
        return self.phase_names.get(code, f"phase_{code}")

    def awaits(self, operation: Operation | None, signal: Port | None) -> bool:
        """Whether it starts by waiting for this signal anyway, so that no cycle need be lost."""
        stream = operation.opening if operation and self.strict else None
        return stream is not None and stream.answer == signal

    def allowed(self, state: str) -> list[Operation]:
        return [operation for operation in self.operations.values() if state in operation.needs]

    def routes(self) -> dict[str, tuple[Operation, ...]]:
        """The fewest operations to each state that can be reached. The first listed wins a tie."""
        routes: dict[str, tuple[Operation, ...]] = {START: ()}
        states = [START]
        for state in states:
            for operation in self.allowed(state):
                if (reached := operation.state_after(state)) not in routes:
                    routes[reached] = (*routes[state], operation)
                    states.append(reached)
        return routes

    def sequence(self, names: str | None = None) -> tuple[Operation, ...]:
        """The operations "a,b,c" in turn, after those that lead to the first."""
        chosen = [self.operation(name and name.strip()) for name in _split(names)]
        routes = self.routes()
        state = next(state for state in routes if state in chosen[0].needs)
        before = routes[state]
        for operation in chosen:
            if state not in operation.needs:
                raise InputError(f"{operation.name} cannot start in the state {state!r}")
            state = operation.state_after(state)
        return (*before, *chosen)


def _split(names: str | None) -> list[str] | list[None]:
    return [None] if names is None else names.split(",")
