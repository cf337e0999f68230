"""The two tests of a core. The ciphertext and the public key are the same in every trace."""

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from msntrup.model import decaps, key_pools, split_secret_key
from msntrup.model.encoding import encode_small
from msntrup.model.kem import random_short, random_small, session_key
from msntrup.params import HASH_BYTES, PHASES, ParamSet
from msntrup.tvla.simulation.lanes import GROUP_LANES, LANES
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.simulation.stimuli.base import CHECKED, DesignError, Observed, Stimulus
from msntrup.tvla.simulation.stimuli.streams import Bytes, Host, as_rows, require_equal, wait_for

_POOL_KEYS = 32


@dataclass(frozen=True)
class Key:
    """The bytes of the sk stream, and the shared secret that they give."""

    secret: bytes
    shared_secret: bytes


@dataclass(frozen=True)
class Inputs:
    public: bytes  # the pk stream
    ciphertext: bytes
    accepting: tuple[Key, ...]
    rejecting: tuple[Key, ...]


@dataclass(frozen=True)
class CoreStimulus(Stimulus):
    """A trace is a reset, loading the key, one decapsulation, and a zeroize.

    For a core behind another interface, override `exchange`.
    """

    @property
    def params(self) -> ParamSet:
        assert self.design.params
        return self.design.params

    @property
    def inputs(self) -> Inputs:
        return _inputs(self.params, self.fixed)

    @abstractmethod
    def keys(self, rng: np.random.Generator) -> list[Key]:
        """A key for each lane."""

    def run(self, simulator: Simulator, rng: np.random.Generator, batches: int) -> Observed:
        keys = self.keys(rng)
        given, phases = self.exchange(simulator, rng, as_rows([key.secret for key in keys]))
        require_equal("a shared secret", given, as_rows([key.shared_secret for key in keys]))
        return Observed(Counter({CHECKED: LANES}), phases)

    def exchange(
        self, simulator: Simulator, rng: np.random.Generator, secrets: Bytes
    ) -> tuple[Bytes, list[tuple[int, str]]]:
        """Run one batch. Gives the shared secrets, unmasked, and the phases."""
        simulator.log("phase_o")
        host = Host(self, simulator, rng)
        host.reset()
        host.send("sk", secrets)
        host.send("pk", as_rows([self.inputs.public] * LANES))
        host.send("ct", as_rows([self.inputs.ciphertext] * LANES))
        shared_secrets = host.receive("ss", HASH_BYTES)
        wait_for(simulator, "ct_ready_o")
        host.zeroize()
        return shared_secrets, logged_phases(simulator)


@dataclass(frozen=True)
class FixedKeyStimulus(CoreStimulus):
    @property
    def test(self) -> str:
        return "a fixed key, which accepts, against random keys"

    def keys(self, rng: np.random.Generator) -> list[Key]:
        random_keys = [self._random_key(rng) for _ in range(GROUP_LANES)]
        return [self.inputs.accepting[0]] * GROUP_LANES + random_keys

    def _random_key(self, rng: np.random.Generator) -> Key:
        """It rejects: accepting takes the one right r, a chance of about 3^-p."""
        f, g_inverse = random_short(self.params, rng.bytes), random_small(self.params, rng.bytes)
        rho = rng.bytes(self.params.small_bytes)
        secret = encode_small(f) + encode_small(g_inverse) + rho
        return Key(secret, session_key(0, rho, self.inputs.ciphertext))


@dataclass(frozen=True)
class AcceptRejectStimulus(CoreStimulus):
    @property
    def test(self) -> str:
        return f"keys that accept against keys that reject, from pools of {_POOL_KEYS}"

    def keys(self, rng: np.random.Generator) -> list[Key]:
        pools = self.inputs.accepting, self.inputs.rejecting
        return [pool[at] for pool in pools for at in rng.integers(_POOL_KEYS, size=GROUP_LANES)]


def logged_phases(simulator: Simulator) -> list[tuple[int, str]]:
    """The first cycle and the name of each phase, from a logged phase_e."""
    codes = simulator.logged()
    if (codes < 0).any():
        raise DesignError(f"in cycle {np.argmax(codes < 0)}, the phase differs between traces")
    names = dict(enumerate(PHASES))
    starts = np.flatnonzero(np.diff(codes, prepend=-1)).tolist()
    return [(first, names.get(codes[first], f"phase {codes[first]}")) for first in starts]


@cache
def _inputs(params: ParamSet, fixed: int) -> Inputs:
    pools = key_pools(params, _POOL_KEYS, np.random.default_rng(fixed).bytes)

    def solved(secret_keys: tuple[bytes, ...]) -> tuple[Key, ...]:
        return tuple(
            Key(split_secret_key(params, key)[0], decaps(params, key, pools.ciphertext))
            for key in secret_keys
        )

    _, public = split_secret_key(params, pools.accepting[0])
    return Inputs(public, pools.ciphertext, solved(pools.accepting), solved(pools.rejecting))
