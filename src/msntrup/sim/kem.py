# SPDX-License-Identifier: Apache-2.0
"""Key generation and encapsulation on a simulated KEM, each beside the model's result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from msntrup import model
from msntrup.design import Design
from msntrup.design.handshake import Operation, Transfer
from msntrup.design.presets.whole_kem import KEY_PARTS
from msntrup.errors import InputError
from msntrup.model.kem import RandomBytes
from msntrup.model.samplers import sampler
from msntrup.params import ParamSet
from msntrup.sim.simulation import CoreError, Run, Simulation

KEYGEN, ENCAPS = "keygen", "encaps"

_WORD_BYTES = 4
_BATCH_PORT = "cmd_keys_i"
_STEPS_BEFORE_EXPORT = 4


@dataclass(frozen=True)
class Result:
    """values: `pk` and `sk`, or `ct` and `ss`, as they left the design.

    expected: the same from the model, on the same random bytes.
    """

    values: dict[str, bytes]
    expected: dict[str, bytes]
    phases: dict[str, int]

    @property
    def cycles(self) -> int:
        return sum(self.phases.values())

    @property
    def matches(self) -> bool:
        return self.values == self.expected


class Kem:
    """Drives `core`, a simulation of `design` that has been reset.

    Each method's `random` is called as the reference implementation would call it.
    """

    def __init__(self, design: Design, core: Simulation) -> None:
        self._core, self._params = core, require_kem(design)
        self._keygen = design.require_handshake().operations[KEYGEN]
        self._sampler = sampler(design.constants["Sampler"])
        self._batch = design.constants["Batch"]

    def keys(self, sources: Sequence[RandomBytes]) -> Iterator[Result]:
        """A key from each source, in batches of even size. The design holds each as it is given."""
        batches = -(-len(sources) // self._batch)
        bounds = (len(sources) * index // batches for index in range(batches + 1))
        for start, end in pairwise(bounds):
            yield from self.batch(sources[start:end])

    def batch(self, sources: Sequence[RandomBytes]) -> Iterator[Result]:
        """One batch, with a key from each source. The first key's cycles include the batch's."""
        drawn = bytearray()
        pairs = [model.keygen(self._params, kept(each, drawn), self._sampler) for each in sources]
        for index, (public_key, secret_key) in enumerate(pairs):
            made = self._perform(self.generation(0 if index else len(pairs)), drawn)
            drawn.clear()
            exported = self._core.perform(self.export())
            parts = made.outputs | exported.outputs
            yield Result(
                {"pk": parts["pk"], "sk": b"".join(parts[name] for name in KEY_PARTS)},
                {"pk": public_key, "sk": secret_key},
                dict(Counter(made.phases) + Counter(exported.phases)),
            )

    def encaps(self, public_key: bytes, random: RandomBytes) -> Result:
        drawn = bytearray()
        ct, ss = model.encaps(self._params, public_key, kept(random, drawn), self._sampler)
        run = self._perform(ENCAPS, drawn, peer_pk=public_key)
        return Result(run.outputs, {"ct": ct, "ss": ss}, run.phases)

    def generation(self, keys: int) -> Operation:
        """The command for a new batch of so many keys, or with 0 for the batch's next key."""
        supply, command, *public = self._keygen.steps[:_STEPS_BEFORE_EXPORT]
        assert isinstance(command.action, Transfer)
        levels = tuple(
            (port, keys if port.name == _BATCH_PORT else level)
            for port, level in command.action.constants
        )
        command = replace(command, action=replace(command.action, constants=levels))
        return replace(self._keygen, steps=(supply, command, *public))

    def export(self) -> Operation:
        """The command that gives f, 1/g and rho of the key that is held."""
        return replace(self._keygen, steps=self._keygen.steps[_STEPS_BEFORE_EXPORT:])

    def _perform(self, operation: str | Operation, drawn: bytearray, **inputs: bytes) -> Run:
        words = -(-len(drawn) // _WORD_BYTES)
        # With a word to spare, taking too many shows as such, and not as a hang.
        supply = bytes(drawn).ljust(_WORD_BYTES * (words + 1), b"\0")
        run = self._core.perform(operation, random=supply, **inputs)
        if (taken := run.taken.get("random", 0)) != words:
            raise CoreError(f"it took {taken:,} random words, and the model {words:,}")
        return run


def is_masked_kem(design: Design) -> bool:
    return design.top == "msntrup_kem"


def require_kem(design: Design) -> ParamSet:
    """The design's parameter set."""
    operations = design.handshake.operations if design.handshake else {}
    has_ports = any(port.name == _BATCH_PORT for port in design.ports)
    is_plain = has_ports and {"Sampler", "Batch"} <= design.constants.keys()
    is_known = (is_plain or is_masked_kem(design)) and {KEYGEN, ENCAPS} <= set(operations)
    if not (design.params and is_known):
        raise InputError(f"{design.name} has no key generation and encapsulation; `kem` has")
    return design.params


def kept(random: RandomBytes, drawn: bytearray) -> RandomBytes:
    """The same bytes, which are also added to `drawn`."""

    def draw(count: int) -> bytes:
        drawn.extend(data := random(count))
        return data

    return draw
