# SPDX-License-Identifier: Apache-2.0
"""From a description's [handshake], [streams] and [operations] to a `Handshake`."""

import keyword
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import UnionType
from typing import Any

from msntrup.design.expression import evaluate
from msntrup.design.handshake import START, Handshake, Hold, Operation, Step, Stream, Transfer, Wait
from msntrup.design.operands import Operand
from msntrup.design.ports import SERIAL, Port
from msntrup.design.reference import Function, locate_reference
from msntrup.design.sources import with_library
from msntrup.design.tables import IDENTIFIER, NUMBER, Keys, check_keys, names_of, within
from msntrup.errors import InputError
from msntrup.rtl_package import Package

MAX_ENTRIES = 256  # streams, operations, or steps of one operation
MAX_CYCLES = 1_000_000
MAX_WORDS = 1 << 20
MAX_TRANSFER_BITS = 1 << 26
MAX_PHASE_BITS = 8

_NAMES: type | UnionType = str | list
_SIGNALS = ("wipe", "wiped", "phase", "alert", "retry")
_FLAGS = ("valid", "ready")
_HANDSHAKE_KEYS: Keys = {
    **dict.fromkeys(_SIGNALS, str),
    **{"phases": _NAMES, "reset_cycles": NUMBER, "strict": bool},
}
_STREAM_KEYS: Keys = {**dict.fromkeys(_FLAGS, str), "data": _NAMES, "overlaps": bool}
_OPERATION_KEYS: Keys = {
    **{"steps": list, "needs": _NAMES},
    **dict.fromkeys(("title", "leaves", "until", "reference", "inputs"), str),
}
_STEP_KEYS: Keys = {"set": dict, "put": _NAMES | dict, "get": _NAMES | dict, "phase": str}
_LENGTH_KEYS: Keys = {"words": NUMBER, "bytes": NUMBER, "name": str}
_ACTION_KEYS: dict[str, Keys] = {
    "hold": {"hold": NUMBER},
    "wait": {"wait": str, "level": int},
    "send": {"send": str, **_LENGTH_KEYS, "with": dict, "any_length": bool, "retried": bool},
    "receive": {"receive": str, **_LENGTH_KEYS},
    "supply": {"supply": str, **_LENGTH_KEYS},
}


@dataclass(frozen=True)
class Outline:
    """The tables as written. `folder` is where their file names start."""

    handshake: dict[str, Any] = field(default_factory=dict)
    streams: dict[str, Any] = field(default_factory=dict)
    operations: dict[str, Any] = field(default_factory=dict)
    constants: dict[str, Any] = field(default_factory=dict)
    folder: Path = Path()

    @classmethod
    def merged(cls, *tables: Mapping[str, Any], folder: Path = Path()) -> "Outline":
        """A later table's entry replaces an earlier one's."""

        def section(key: str) -> dict[str, Any]:
            return {name: item for table in tables for name, item in table.get(key, {}).items()}

        keys = ("handshake", "streams", "operations", "constants")
        return cls(**{key: section(key) for key in keys}, folder=folder)

    def controls(self) -> Iterator[str]:
        """The ports that are controls by their use, and so need no entry in [ports]."""
        with within("handshake"):
            check_keys(self.handshake, _HANDSHAKE_KEYS)
        yield from (self.handshake[key] for key in _SIGNALS if key in self.handshake)
        for name, entry in self.streams.items():
            with within(f"stream {name}"):
                check_keys(entry, _STREAM_KEYS)
            yield from (entry[key] for key in _FLAGS if key in entry)


def read_handshake(
    outline: Outline, ports: Sequence[Port], constants: Mapping[str, int]
) -> Handshake:
    """`constants` are the design's. They win over the outline's own."""
    known = dict(constants)
    for name, value in outline.constants.items():
        with within(f"constant {name}"):
            known.setdefault(name, evaluate(value, known))
    return _Reader(outline, {port.name: port for port in ports}, known).handshake()


class _Reader:
    def __init__(self, outline: Outline, ports: dict[str, Port], constants: dict[str, int]) -> None:
        self._outline, self._ports, self._constants = outline, ports, constants
        self._streams: dict[str, Stream] = {}
        self._owners: dict[str, str] = {}

    def handshake(self) -> Handshake:
        outline, entry = self._outline, self._outline.handshake
        if not any(port.role == "clock" for port in self._ports.values()):
            raise InputError("a design with operations needs a clock")
        if max(len(outline.streams), len(outline.operations)) > MAX_ENTRIES:
            raise InputError(f"a design may have {MAX_ENTRIES} streams, and as many operations")
        with within("handshake"):
            wipe = self._flag(entry.get("wipe"), "input")
            wiped = self._flag(entry.get("wiped"), "output")
            phase = self._phase(entry.get("phase"))
            names = _phase_names(entry.get("phases", []))
            reset_cycles = self._number("reset_cycles", entry.get("reset_cycles", 1), 1, MAX_CYCLES)
            alert, retry = (self._flag(entry.get(key), "output") for key in ("alert", "retry"))
            self._own(wipe, "the wipe")
        for name, stream in outline.streams.items():
            with within(f"stream {name}"):
                self._streams[name] = self._stream(_name(name), stream)
        operations = {}
        for name, operation in outline.operations.items():
            with within(f"operation {name}"):
                operations[name] = self._operation(_name(name), operation)
        handshake = Handshake(
            streams=tuple(self._streams.values()),
            operations=operations,
            resets=tuple(port for port in self._ports.values() if port.role == "reset"),
            reset_cycles=reset_cycles,
            wipe=wipe,
            wiped=wiped,
            phase=phase,
            phase_names=names,
            strict=entry.get("strict", False),
            constants=self._constants,
            alert=alert,
            retry=retry,
        )
        self._check_states(handshake)
        return handshake

    def _check_states(self, handshake: Handshake) -> None:
        routes = handshake.routes()
        for operation in handshake.operations.values():
            if lost := [state for state in operation.needs if state not in routes]:
                raise InputError(
                    f"operation {operation.name}: no sequence of operations leaves the state "
                    f"{lost[0]!r}; they reach: {', '.join(routes)}"
                )

    def _port(self, name: str, direction: str | None = None) -> Port:
        if name not in self._ports:
            raise InputError(f"there is no port {name}")
        port = self._ports[name]
        if port.role in ("clock", "reset", "random"):
            raise InputError(f"{name} is a {port.role} port, which the tools drive themselves")
        if direction not in (None, port.direction):
            raise InputError(f"{name} must be an {direction}")
        return port

    def _flag(self, name: str | None, direction: str | None = None) -> Port | None:
        if name is None:
            return None
        port = self._port(name, direction)
        if (port.role, port.width) != ("control", 1):
            raise InputError(f"{name} must be a control port of one bit")
        return port

    def _phase(self, name: str | None) -> Port | None:
        port = None if name is None else self._port(name, "output")
        if port and (port.role != "control" or port.width > MAX_PHASE_BITS):
            raise InputError(f"{name} must be a control port of up to {MAX_PHASE_BITS} bits")
        return port

    def _own(self, port: Port | None, owner: str) -> None:
        if (
            port
            and port.direction == "input"
            and self._owners.setdefault(port.name, owner) != owner
        ):
            raise InputError(f"{port.name} belongs to {self._owners[port.name]}")

    def _number(self, key: str, given: object, lowest: int, highest: int) -> int:
        if not lowest <= (number := evaluate(given, self._constants)) <= highest:
            raise InputError(f"{key} must be between {lowest} and {highest:,}, not {number}")
        return number

    def _constant(self, port: Port, given: object) -> tuple[Port, int]:
        return port, self._number(port.name, given, 0, (1 << port.width) - 1)

    def _stream(self, name: str, entry: dict[str, Any]) -> Stream:
        valid, ready = (self._flag(entry.get(key)) for key in _FLAGS)
        data = tuple(map(self._port, names_of(entry.get("data", []))))
        inward = {port.direction == "input" for port in (*data, valid) if port}
        inward |= {ready.direction == "output"} if ready else set()
        if len(inward) != 1 or not (valid or ready):
            raise InputError(
                "it needs `valid` or `ready`; valid and data go one way, ready the other"
            )
        if any(port.layout == SERIAL for port in data) and sum(map(_carries, data)) > 1:
            raise InputError("a serial port must be its stream's only data")
        offer, answer = (valid, ready) if True in inward else (ready, valid)
        if offer and (offer.value or offer in data):
            raise InputError(f"{offer.name} must rest at 0, and be no part of the data")
        for port in (offer, *data):
            self._own(port, f"the stream {name}")
        return Stream(name, True in inward, offer, answer, data, entry.get("overlaps", False))

    def _operation(self, name: str, entry: dict[str, Any]) -> Operation:
        check_keys(entry, _OPERATION_KEYS)
        if not 1 <= len(entry.get("steps", ())) <= MAX_ENTRIES:
            raise InputError(f"`steps` must list 1 to {MAX_ENTRIES} steps")
        steps = []
        for number, step in enumerate(entry["steps"], 1):
            with within(f"step {number}"):
                steps.append(self._step(step))
        operation = Operation(
            name=name,
            title=entry.get("title", name),
            steps=tuple(steps),
            needs=names_of(entry.get("needs", START)),
            leaves=entry.get("leaves"),
            until=self._flag(entry.get("until"), "output"),
            reference=self._function(entry.get("reference")),
            draw=self._function(entry.get("inputs")),
        )
        _check_operation(operation)
        return operation

    def _function(self, text: str | None) -> Function | None:
        return None if text is None else Function(*locate_reference(text, self._outline.folder))

    def _step(self, entry: dict[str, Any]) -> Step:
        kinds = [kind for kind in _ACTION_KEYS if isinstance(entry, dict) and kind in entry]
        if len(kinds) > 1:
            raise InputError(
                f"give {kinds[0]} and {kinds[1]} a step each, so that they have an order"
            )
        own = _ACTION_KEYS[kinds[0]] if kinds else dict.fromkeys(_ACTION_KEYS, str)
        check_keys(entry, {**_STEP_KEYS, **own})
        levels = [self._level(name, value) for name, value in entry.get("set", {}).items()]
        puts, gets = self._plain(entry, "put", "input"), self._plain(entry, "get", "output")
        for port in (*(port for port, _ in levels), *(operand.port for operand in puts)):
            self._own(port, "the steps")
        if both := {port for port, _ in levels} & {operand.port for operand in puts}:
            raise InputError(f"{both.pop().name} is both set and put")
        if gets and kinds in ([], ["supply"]):
            raise InputError("`get` reads the step's last cycle, so the step must take one")
        action = self._action(kinds[0], entry) if kinds else None
        return Step(tuple(levels), puts, action, gets, entry.get("phase"))

    def _level(self, name: str, given: object) -> tuple[Port, int]:
        port, value = self._constant(self._port(name, "input"), given)
        if port.role == "share" and value:
            raise InputError(
                f"{name} is a sharing: `put` gives it a value, and `set` only clears it"
            )
        return port, value

    def _plain(self, entry: dict[str, Any], key: str, direction: str) -> tuple[Operand, ...]:
        given = entry.get(key, {})
        names = given if isinstance(given, dict) else {name: name for name in names_of(given)}
        operands = [Operand(_name(to), self._port(name, direction)) for name, to in names.items()]
        for port in (operand.port for operand in operands):
            if port.layout == SERIAL:
                raise InputError(f"{port.name} is serial, so it needs a stream")
            if direction == "input" and not _carries(port):
                raise InputError(f"{port.name} is a control port: `set` gives it a level")
        return tuple(operands)

    def _action(self, kind: str, entry: dict[str, Any]) -> Hold | Wait | Transfer:
        if kind == "hold":
            return Hold(self._number("hold", entry["hold"], 1, MAX_CYCLES))
        if kind == "wait":
            signal = self._flag(entry["wait"], "output")
            assert signal
            return Wait(signal, self._number("level", entry.get("level", 1), 0, 1))
        if (stream := self._streams.get(entry[kind])) is None:
            choices = ", ".join(self._streams) or "none"
            raise InputError(f"there is no stream {entry[kind]}; the design has: {choices}")
        if stream.inward == (kind == "receive"):
            raise InputError(
                f"{stream.name} goes {'in' if stream.inward else 'out'}: cannot {kind}"
            )
        if kind == "supply" and not stream.answer:
            raise InputError(f"{stream.name} needs a `ready`, by which the design asks for a word")
        return self._transfer(stream, entry)

    def _transfer(self, stream: Stream, entry: dict[str, Any]) -> Transfer:
        given = entry.get("with", {})
        if strangers := given.keys() - {port.name for port in stream.data}:
            raise InputError(f"{min(strangers)} is not among the data of {stream.name}")
        carrying = [port for port in stream.data if _carries(port) and port.name not in given]
        constants = [
            self._constant(port, given.get(port.name, port.value))
            for port in stream.data
            if stream.inward and port not in carrying
        ]
        if "words" in entry and "bytes" in entry:
            raise InputError("give `words` or `bytes`, not both")
        if len(carrying) != 1 and (alone := entry.keys() & {"bytes", "name", "any_length"}):
            raise InputError(f"`{min(alone)}` needs exactly one port that carries a value")
        size, words = None, self._number("words", entry.get("words", 1), 1, MAX_WORDS)
        if "bytes" in entry:
            port = carrying[0]
            if port.width % 8 or port.legal is not None:
                raise InputError(f"`bytes` needs whole bytes with any value, unlike {port.name}")
            size = self._number("bytes", entry["bytes"], 1, MAX_WORDS)
            words = -(-8 * size // port.width)
        if words * sum(port.width * port.shares for port in stream.data) > MAX_TRANSFER_BITS:
            raise InputError(f"a transfer may have {MAX_TRANSFER_BITS:,} bits")
        listed = bool(entry.keys() & {"words", "bytes"})
        if entry.get("any_length") and not listed:
            raise InputError("`any_length` needs `words` or `bytes`: the length to test with")
        alone_name = entry.get("name", stream.name) if len(carrying) == 1 else None
        operands = tuple(
            Operand(_name(alone_name or port.name), port, words, listed, size) for port in carrying
        )
        if entry.get("retried") and not (listed and "retry" in self._outline.handshake):
            raise InputError("`retried` needs `words` or `bytes`, and a `retry` in [handshake]")
        flags = "supply" in entry, entry.get("any_length", False), entry.get("retried", False)
        return Transfer(stream, words, operands, tuple(constants), *flags)


def _check_operation(operation: Operation) -> None:
    transfers = operation.transfers
    supplied = [transfer.stream for transfer in transfers if transfer.on_demand]
    if not operation.needs:
        raise InputError("`needs` must name a state")
    if sum(step.action is not None for step in operation.steps) == len(supplied):
        raise InputError("no step takes a cycle; add a hold, a wait, a send or a receive")
    for stream in supplied:
        if sum(transfer.stream == stream for transfer in transfers) > 1:
            raise InputError(f"{stream.name} is supplied, so no other step may use it")
    for operands in (operation.inputs, operation.outputs):
        names = [operand.name for operand in operands]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two values are called {twice[0]}; give one a name of its own")
    if operation.reference and not operation.outputs:
        raise InputError("it has a reference function, but no step reads an output")


def _carries(port: Port) -> bool:
    return port.role != "control"


def _name(text: object) -> str:
    """It becomes an argument of a Python function, and part of a name in Verilog."""
    usable = isinstance(text, str) and IDENTIFIER.fullmatch(text) and text != "parameters"
    if not usable or keyword.iskeyword(str(text)):
        raise InputError(f"{text!r} cannot be a name here; choose one of letters, digits and _")
    return str(text)


def _phase_names(given: str | list[Any]) -> dict[int, str]:
    if isinstance(given, list):
        return dict(enumerate(names_of(given)))
    package, _, enumeration = given.partition("::")
    if not enumeration or not (sources := with_library(top=package)):
        raise InputError(
            '`phases` must list the names, or be "PACKAGE::ENUM" of one of our packages'
        )
    return Package(package, sources).labels(enumeration)
