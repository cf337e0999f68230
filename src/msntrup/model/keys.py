# SPDX-License-Identifier: Apache-2.0
"""The parts of a secret key."""

from dataclasses import dataclass
from typing import Self

from msntrup.model.encoding import decode_small, encode_small, hash_with_prefix
from msntrup.model.ring import Poly
from msntrup.params import HASH_BYTES, ParamSet


@dataclass(frozen=True, eq=False)
class SecretKey:
    """f, 1/g and rho are secret; the public key and its hash are not."""

    f: Poly
    g_inverse: Poly
    public_key: bytes
    rho: bytes
    key_hash: bytes

    @classmethod
    def decode(cls, params: ParamSet, data: bytes) -> Self:
        if len(data) != params.secret_key_bytes:
            raise ValueError(f"{len(data)} bytes are no secret key of {params.name}")
        small = params.small_bytes
        return cls(
            f=decode_small(params, data[:small]),
            g_inverse=decode_small(params, data[small : 2 * small]),
            public_key=data[2 * small : -small - HASH_BYTES],
            rho=data[-small - HASH_BYTES : -HASH_BYTES],
            key_hash=data[-HASH_BYTES:],
        )


def hash_public_key(public_key: bytes) -> bytes:
    return hash_with_prefix(4, public_key)


def encode_secret_key(f: Poly, g_inverse: Poly, public_key: bytes, rho: bytes) -> bytes:
    return (
        encode_small(f) + encode_small(g_inverse) + public_key + rho + hash_public_key(public_key)
    )


def split_secret_key(params: ParamSet, secret_key: bytes) -> tuple[bytes, bytes]:
    """The bytes of a core's sk stream (f, 1/g, rho) and of its pk stream (h, its hash)."""
    key = SecretKey.decode(params, secret_key)
    return secret_key[: 2 * params.small_bytes] + key.rho, key.public_key + key.key_hash


def join_secret_key(params: ParamSet, secret: bytes, public: bytes) -> bytes:
    """Undoes `split_secret_key`."""
    rho_at = 2 * params.small_bytes
    return secret[:rho_at] + public[:-HASH_BYTES] + secret[rho_at:] + public[-HASH_BYTES:]
