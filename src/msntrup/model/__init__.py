# SPDX-License-Identifier: Apache-2.0
"""Streamlined NTRU Prime in Python: the reference for the cores.

For tests only: it is neither masked nor constant-time.
"""

from msntrup.model.crafted import KeyPools, craft_key, key_pools
from msntrup.model.edge_cases import edge_cases
from msntrup.model.kem import Case, decaps, encaps, keygen, random_cases
from msntrup.model.keys import SecretKey, join_secret_key, split_secret_key
from msntrup.model.nist import known_answers

__all__ = [
    "Case",
    "KeyPools",
    "SecretKey",
    "craft_key",
    "decaps",
    "edge_cases",
    "encaps",
    "join_secret_key",
    "key_pools",
    "keygen",
    "known_answers",
    "random_cases",
    "split_secret_key",
]
