"""A running simulation of a core, driven one operation at a time."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from msntrup.design import Design
from msntrup.model import Case, split_secret_key
from msntrup.params import DEFAULT_SET, PHASES, param_set
from msntrup.sim.build import build_simulator

_NO_LIMIT = (1 << 64) - 1


class CoreError(Exception):
    """The core hung, broke a rule of its streams, or failed one of its own assertions."""


@dataclass(frozen=True)
class Run:
    """One operation. `shares` are those of the shared secret, as far as it has left the core."""

    finished: bool
    phases: dict[str, int]
    shares: tuple[bytes, ...]

    @property
    def cycles(self) -> int:
        return sum(self.phases.values())

    @property
    def ss(self) -> bytes:
        return bytes(np.bitwise_xor.reduce([np.frombuffer(s, np.uint8) for s in self.shares]))


class Simulation:
    """A core that has powered up in a random state. Reset it first.

    Every cycle has fresh random bits, and every key a fresh sharing. In each cycle, each stream
    stalls with the chance `stall`. An operation given a `limit` is abandoned after that many
    cycles, so that a reset or zeroize can follow at a chosen cycle.
    """

    def __init__(
        self, design: Design, seed: int = 0, stall: float = 0.0, program: Path | None = None
    ) -> None:
        self._params = design.params or param_set(DEFAULT_SET)
        self._shares = design.order + 1
        # Above a decapsulation with one multiplier for all three products.
        watchdog = 4 * self._params.p**2 + 500_000
        self._process = subprocess.Popen(
            [program or build_simulator(design), str(seed & _NO_LIMIT), str(stall), str(watchdog)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.communicate()

    def reset(self, limit: int | None = None) -> Run:
        """One cycle of reset; the run counts the cycles after it until the wipe is done."""
        return self._perform("reset", limit)

    def zeroize(self, limit: int | None = None) -> Run:
        """Like `reset`, with zeroize_i."""
        return self._perform("zeroize", limit)

    def idle(self, cycles: int) -> Run:
        return self._perform("idle", cycles)

    def load_key(self, secret_key: bytes, limit: int | None = None) -> Run:
        """Load a key into a wiped core, and wait until it is ready for a ciphertext."""
        return self._perform("key", limit, *split_secret_key(self._params, secret_key))

    def decaps(self, ciphertext: bytes, limit: int | None = None) -> Run:
        """Send a ciphertext, take the secret, and wait until the core is ready for the next."""
        if len(ciphertext) != self._params.ciphertext_bytes:
            raise ValueError(f"{len(ciphertext)} bytes are no ciphertext of {self._params.name}")
        return self._perform("decaps", limit, ciphertext)

    def decaps_cases(self, cases: Iterable[Case]) -> Iterator[Run]:
        """Reset, then decapsulate each case. Neighbours with the same key share one key load."""
        loaded = None
        for case in cases:
            if case.sk != loaded:
                (self.zeroize if loaded else self.reset)()
                self.load_key(case.sk)
                loaded = case.sk
            yield self.decaps(case.ct)

    def _perform(self, operation: str, limit: int | None, *payloads: bytes) -> Run:
        words = [operation, _NO_LIMIT if limit is None else limit, *(p.hex() for p in payloads)]
        answer = self._ask(" ".join(map(str, words)))
        if "fault" in answer:
            raise CoreError(f"{answer['fault']}, in phase {_phase_name(answer['phase'])}")
        phases = {_phase_name(code): count for code, count in enumerate(answer["phases"]) if count}
        output = bytes.fromhex(answer["output"])
        shares = tuple(output[share :: self._shares] for share in range(self._shares))
        return Run(answer["finished"], phases, shares)

    def _ask(self, line: str) -> Any:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            print(line, file=self._process.stdin, flush=True)
        complaint = ""
        for reply in self._process.stdout:
            if reply.startswith("@{"):
                return json.loads(reply[1:])
            if not complaint and ("%Error" in reply or "%Fatal" in reply):
                complaint = reply.strip()
        raise CoreError(complaint or f"the simulator ended with status {self._process.wait()}")


def _phase_name(code: int) -> str:
    return PHASES[code] if code < len(PHASES) else f"phase_{code}"
