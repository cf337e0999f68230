# SPDX-License-Identifier: Apache-2.0
"""The inputs and reference functions of the masked KEM and its sampler."""

from collections.abc import Mapping
from io import BytesIO

import numpy as np

from msntrup import model
from msntrup.design.ports import Values
from msntrup.model import masked_kem
from msntrup.params import param_set

_Strings = dict[str, list[bytes]]


def first_try(rng: np.random.Generator, count: int, parameters: Mapping[str, int]) -> _Strings:
    """Entropy whose first attempt succeeds, so that all traces have the same length."""
    params = param_set(parameters["p"])
    halves = (
        [masked_kem.invertible_entropy(params, rng.bytes) for _ in "gv"] for _ in range(count)
    )
    return {"attempt": [b"".join(pair) for pair in halves]}


def keygen(attempt: Values, rest: Values, parameters: Mapping[str, int]) -> list[bytes]:
    params = param_set(parameters["p"])
    keys = (
        masked_kem.keygen(params, BytesIO(bytes(row)).read) for row in np.hstack([attempt, rest])
    )
    return [model.split_secret_key(params, key.secret)[1] for key in keys]


def encaps(peer_pk: Values, entropy: Values, parameters: Mapping[str, int]) -> _Strings:
    params = param_set(parameters["p"])
    pairs = [
        model.encaps(params, bytes(key), BytesIO(bytes(row)).read, masked_kem.short)
        for key, row in zip(peer_pk, entropy, strict=True)
    ]
    return {"ct": [ct for ct, _ in pairs], "ss": [ss for _, ss in pairs]}


def short_trits(entropy: Values, parameters: Mapping[str, int]) -> Values:
    params = param_set(parameters["p"])
    polys = (masked_kem.short(params, BytesIO(bytes(row)).read) for row in entropy)
    return np.array([masked_kem.in_turn(poly) % 3 for poly in polys])
