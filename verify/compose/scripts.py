# SPDX-License-Identifier: Apache-2.0
"""What the host does in a proof: a design's operations, with their lengths and stalls chosen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from msntrup.design import Design, Port
from msntrup.design.handshake import START, Handshake, Hold, Operation, Stream, Transfer, Wait
from msntrup.verify.compose.options import Options

_LONGEST_SEEDED_STALL = 64
# The state after the third attempt must be that after the second, so that it stands for any number.
ATTEMPTS = 3

Levels = tuple[tuple[Port, int], ...]


class Stall(Enum):
    ANY = auto()  # every length at once
    UNTIL_STILL = auto()  # long enough for a fixed point, and so every longer one too


class Beat(NamedTuple):
    """One word, after a stall of that kind or that many cycles."""

    stream: Stream
    stall: Stall | int = Stall.ANY
    constants: Levels = ()


class Drive(NamedTuple):
    """Inputs at a level, or with any value. They stay until the last move is over.

    Those of a supplied stream stay until the script's `until` too.
    """

    levels: Levels
    loaded: tuple[Port, ...]
    is_supply: bool = False


Move = Beat | Drive | Hold | Wait


class Script(NamedTuple):
    """It may start in any state of `needs`. Without `leaves` it ends in the same one."""

    name: str
    beats: list[Move]
    needs: tuple[str, ...] = (START,)
    leaves: str | None = None
    until: Port | None = None
    gives_shares: bool = False
    retries: bool = False


@dataclass(frozen=True)
class Session:
    """After a wipe comes any sequence of `operations` that their states allow."""

    handshake: Handshake
    operations: list[Script]
    claim: str
    assumed: tuple[str, ...] = ()

    def allowed(self, state: str) -> list[Script]:
        return [script for script in self.operations if state in script.needs]


def session_of(design: Design, options: Options) -> Session:
    handshake = design.require_handshake()
    operations = list(handshake.operations.values())
    rng = Random(options.seed)
    scripts = [script for each in operations for script in _scripts(handshake, each, options, rng)]
    if idling := tuple(state for state in handshake.routes() if _may_idle(handshake, state)):
        scripts.append(Script("an idle cycle", [Hold(1)], idling))
    claim = " and ".join(_claim(handshake, operation, options) for operation in operations)
    between = ", with any pause between them" if idling else ""
    return Session(
        handshake,
        scripts,
        f"any allowed sequence of {claim}{between}, whatever the data",
        tuple(_assumptions(handshake)),
    )


# Names from release ffaaac5.
kem_session = hash_session = session_of
SESSIONS = {"kem": kem_session, "hash": hash_session}


def _waits(handshake: Handshake, stream: Stream) -> bool:
    """Whether the design must stand still while this stream stalls, so one proof has all stalls."""
    return handshake.strict and not stream.overlaps


def _may_idle(handshake: Handshake, state: str) -> bool:
    """In a strict design, a stall before an operation's first word is such a pause already."""
    streams = [operation.opening for operation in handshake.allowed(state)]
    return not (handshake.strict and streams and all(each and each.offer for each in streams))


def _sampled(handshake: Handshake, operation: Operation) -> bool:
    streams = [transfer.stream for transfer in operation.transfers if not transfer.on_demand]
    return any(stream.offer and not _waits(handshake, stream) for stream in streams)


def _scripts(
    handshake: Handshake, operation: Operation, options: Options, rng: Random
) -> Iterator[Script]:
    def script(length: int | None, pace: str, stall: Callable[[], Stall | int]) -> Script:
        name = operation.title
        name += "" if length is None else f" of {length} {operation.stretchable[0].unit}"
        name += pace and f" with {pace} stalls"
        moves = list(_moves(handshake, operation.repeated(ATTEMPTS), length, stall))
        end, gives = _end(handshake, operation), any(item.is_secret for item in operation.outputs)
        retries = any(transfer.retried for transfer in operation.transfers)
        return Script(name, moves, operation.needs, operation.leaves, end, gives, retries)

    lengths = options.lengths if operation.stretchable else (None,)
    if not _sampled(handshake, operation):
        yield from (script(length, "", lambda: 0) for length in lengths)
        return
    longest = max(options.lengths) if operation.stretchable else None
    yield script(longest, "seeded", lambda: rng.randrange(_LONGEST_SEEDED_STALL))
    for length in lengths:
        yield script(length, "no", lambda: 0)
        yield script(length, "long", lambda: Stall.UNTIL_STILL)
        if not handshake.strict:
            yield script(length, "one-cycle", lambda: 1)


def _end(handshake: Handshake, operation: Operation) -> Port | None:
    """Where all that may follow begins with a wait for one flag, that wait is simulated here."""
    if operation.until or not handshake.strict:
        return operation.until
    states = {operation.state_after(state) for state in operation.needs}
    streams = {each.opening for state in states for each in handshake.allowed(state)}
    stream = streams.pop() if len(streams) == 1 else None
    return stream.answer if stream else None


def _moves(
    handshake: Handshake, operation: Operation, length: int | None, stall: Callable[[], Stall | int]
) -> Iterator[Move]:
    for step in operation.steps:
        if step.levels or step.puts:
            yield Drive(step.levels, tuple(operand.port for operand in step.puts))
        if not isinstance(transfer := step.action, Transfer):
            yield from [transfer] if transfer else ()
            continue
        stream, words = transfer.stream, transfer.words
        constants = tuple(item for item in transfer.constants if item[0].role != "share")
        if transfer.on_demand:
            offer = ((stream.offer, 1),) if stream.offer else ()
            loaded = tuple(port for port in stream.data if port not in dict(constants))
            yield Drive((*offer, *constants), loaded, is_supply=True)
            continue
        if transfer.any_length and length is not None:
            words = transfer.operands[0].words_for(length)
        for _ in range(words):
            pause = Stall.ANY if _waits(handshake, stream) else stall()
            yield Beat(stream, pause if stream.offer else 0, constants)


def _claim(handshake: Handshake, operation: Operation, options: Options) -> str:
    text = operation.title
    if any(transfer.retried for transfer in operation.transfers):
        text += " after any number of retries"
    if operation.stretchable:
        text += f" of {', '.join(map(str, options.lengths))} {operation.stretchable[0].unit}"
    if _sampled(handshake, operation):
        short = "" if handshake.strict else "of one cycle or "
        return (
            f"{text} (without stalls, with stalls {short}up to a fixed point, and with seeded ones)"
        )
    if any(each.stream.offer and not each.on_demand for each in operation.transfers):
        return f"{text} (with any stall before any word: each wait state is a fixed point)"
    return text


def _assumptions(handshake: Handshake) -> Iterator[str]:
    operations = handshake.operations.values()
    if clears := " and ".join(
        ["zeroize"] * bool(handshake.wipe) + ["reset"] * bool(handshake.resets)
    ):
        yield f"{clears} in other cycles, lengths and sequences behave like those that were run"
    if any(operation.stretchable for operation in operations):
        yield "other message lengths behave like those that were run"
    if any(_sampled(handshake, operation) for operation in operations):
        yield "other stalls behave like those that were run"
    if len(handshake.resets) > 1:
        yield "all resets come and go together"
    if handshake.resets and handshake.reset_cycles > 1:
        yield f"a reset lasts at least {handshake.reset_cycles} cycles"
    transfers = [transfer for operation in operations for transfer in operation.transfers]
    for name in dict.fromkeys(each.stream.name for each in transfers if each.on_demand):
        yield f"{name} has a word on offer in every cycle in which it is supplied"
    if not handshake.strict or any(operation.held for operation in operations):
        yield (
            "the host keeps to the steps: outside them, and from the first cycle of a reset or a "
            "wipe, the controls that they set rest, and the ports that they load carry no share"
        )
