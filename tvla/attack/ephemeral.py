# SPDX-License-Identifier: Apache-2.0
"""What one trace gives of a secret that the masked KEM samples: f of a key, or r of a ciphertext.

It is the key recovery's profile and search, on a device that takes each secret as entropy.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.model import keygen, masked_kem
from msntrup.netlists.circuit import Circuit
from msntrup.tvla.attack.ciphertexts import random_key
from msntrup.tvla.attack.device import Device, View
from msntrup.tvla.attack.key import KeyPlan, prepare_searches
from msntrup.tvla.attack.key_search import KeySearch
from msntrup.tvla.attack.profile import Secret
from msntrup.tvla.simulation.lanes import LANES
from msntrup.tvla.simulation.program import PowerModel
from msntrup.tvla.stimuli.host import LaneHost, as_rows

# The secret of each operation, and the phase in which a product takes it.
SECRETS = {"keygen": "f", "encaps": "r"}
_LAST_PHASE = {"keygen": "blind_f", "encaps": "round"}
_TOP = "msntrup_kem"


def require_masked_kem(design: Design) -> None:
    if design.top != _TOP:
        raise InputError(f"{design.name} samples no secret in shares; this attack is for kem")
    if design.constants["Protected"]:
        raise InputError("the profile needs a run without masks, which Protected=1 would stop")


class SamplingDevice(Device):
    """Samples the f of each key that it is given. The "ciphertext" is the peer's public key.

    A trace ends once the product has the secret, which rests there and no longer streams.
    """

    def __init__(self, design: Design, circuit: Circuit, model: PowerModel, operation: str) -> None:
        super().__init__(design, circuit, model)
        self.operation = operation
        fixed = np.random.default_rng(0).bytes
        self._attempt = b"".join(masked_kem.invertible_entropy(self.params, fixed) for _ in "gv")

    def perform(
        self, host: LaneHost, keys: Sequence[bytes], sent: Sequence[bytes], rng: np.random.Generator
    ) -> None:
        params, operation = self.params, host.handshake.operations[self.operation]
        words = [masked_kem.entropy_given_short(Secret.F.of(params, key), rng) for key in keys]
        if self.operation == "encaps":
            inputs = {"entropy": words, "peer_pk": list(sent)}
        else:
            others = masked_kem.WORD_BYTES * (params.p + params.small_bytes)
            rest = [each + rng.bytes(others) for each in words]
            inputs = {"attempt": [self._attempt] * LANES, "rest": rest}
        taking = replace(operation, steps=operation.steps[:3], until=None)
        host.run([taking], [{name: as_rows(rows) for name, rows in inputs.items()}])
        while _LAST_PHASE[self.operation] not in (name for _, name in host.phases):
            host.simulator.step(params.p)
        host.simulator.step(params.p)


@dataclass(frozen=True)
class Yield:
    """`wrong` has the wrong coefficients of each victim; `information` is a trace's SNR."""

    view: View
    wrong: list[int]
    information: dict[str, float]


def attack_each_alone(
    device: SamplingDevice, plan: KeyPlan, victims: int, tell: Callable[[str], object]
) -> list[Yield]:
    """Each victim has a secret of its own, and gives `plan.traces` traces of it."""
    own, theirs = np.random.default_rng(plan.seed).spawn(2)
    params, (public_key, _) = device.params, keygen(device.params, own.bytes)
    searches = prepare_searches(device, plan, public_key, [public_key], own, tell)
    cycles = max(1, *(each.cycles for search in searches.values() for each in search.profiles))
    modules = list(dict.fromkeys(view.module for view in plan.views))
    results = [Yield(view, [], search.information()) for (view, _), search in searches.items()]
    for first in range(0, victims, at_once := LANES // plan.traces):
        count = min(at_once, victims - first)
        tell(f"attacking: secret {first + count:,} of {victims:,}")
        keys = [random_key(params, public_key, theirs.bytes) for _ in range(count)]
        lanes = [key for key in keys for _ in range(plan.traces)]
        power = device.record(lanes, [public_key], theirs, modules, cycles).power
        for result, learnt in zip(results, searches.values(), strict=True):
            seen = np.split(result.view.seen(power[result.view.module], theirs), count, axis=1)
            for key, traces in zip(keys, seen, strict=True):
                search = KeySearch(learnt.profiles, Secret.F.triples(params), params.p)
                search.add(traces)
                result.wrong.append(int((search.guess() != Secret.F.of(params, key)).sum()))
    return results
