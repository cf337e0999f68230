# SPDX-License-Identifier: Apache-2.0
"""How the masked KEM makes keys and ciphertexts from its entropy, and what it reveals on the way.

Each coefficient takes a word of 32 bits. The words give the coefficients 0, p-1, ..., 1.
"""

from dataclasses import dataclass
from io import BytesIO

import numpy as np

from msntrup.model import kem
from msntrup.model.encoding import decode_rounded, encode_rq
from msntrup.model.kem import RandomBytes
from msntrup.model.keys import encode_secret_key, hash_public_key
from msntrup.model.ring import Poly, invert, multiply
from msntrup.model.samplers import DRAW_BITS, linear
from msntrup.params import ParamSet

WORD_BYTES = 4


@dataclass(frozen=True)
class Key:
    """`revealed` has every word that becomes public, in order and by name."""

    public: bytes
    secret: bytes
    attempts: int
    revealed: list[tuple[str, list[int]]]


def in_turn(poly: Poly) -> Poly:
    """The coefficients 0, p-1, ..., 1. Doing it twice changes nothing."""
    return np.roll(poly[::-1], 1)


def uniform(params: ParamSet, random: RandomBytes, count: int) -> Poly:
    """Each coefficient is below `count`."""
    words = np.frombuffer(random(WORD_BYTES * params.p), "<u4").astype(np.int64)
    return in_turn(words * count >> 32)


def small(params: ParamSet, random: RandomBytes) -> Poly:
    return uniform(params, random, 3) - 1


def short(params: ParamSet, random: RandomBytes) -> Poly:
    return np.roll(linear(params, random), 1)


def keygen(params: ParamSet, random: RandomBytes, offset: int = 0, shift: int = 0) -> Key:
    """The draws w stand for the blind 2 (w - offset) / 4^shift, which cancels in the key."""
    revealed: list[tuple[str, list[int]]] = []
    inverse = None
    while inverse is None:
        g, unit = small(params, random), small(params, random)
        blinded = multiply(g, unit, 3)
        revealed.append(("g v", (blinded % 3).tolist()))
        inverse = invert(blinded, 3)
    attempts, q, f = len(revealed), params.q, short(params, random)
    u = 2 * (uniform(params, random, q) - offset) * pow(4, -shift, q) % q
    rho = random(WORD_BYTES * params.small_bytes)[::WORD_BYTES]
    a, b = multiply(f, u, q), multiply(g, u, q)
    h = kem.divide(params, b, 3 * a)
    public_key = encode_rq(params, h)
    revealed += [(name, in_turn(x % q).tolist()) for name, x in (("f u", a), ("g u", b), ("h", h))]
    revealed.append(("the hash of h", list(hash_public_key(public_key))))
    secret_key = encode_secret_key(f, multiply(inverse, unit, 3), public_key, rho)
    return Key(public_key, secret_key, attempts, revealed)


def revealed_by_encaps(
    params: ParamSet, public_key: bytes, ciphertext: bytes
) -> list[tuple[str, list[int]]]:
    c = decode_rounded(params, ciphertext[: params.rounded_bytes])
    return [
        ("the hash of h", list(hash_public_key(public_key))),
        ("c", in_turn((c + params.q // 2) // 3).tolist()),
        ("the confirmation hash", list(ciphertext[params.rounded_bytes :])),
    ]


def entropy_for_small(poly: Poly) -> bytes:
    return _words(in_turn(poly + 1) * 0x7FFF_FFFF)


def entropy_for_short(poly: Poly) -> bytes:
    """The lowest draw takes a sign while one is left, and the highest only if it must."""
    coefficients = in_turn(poly)
    return _words(np.where(coefficients == 0, 0xFFFF_FF00, coefficients > 0))


def entropy_given_short(poly: Poly, rng: np.random.Generator) -> bytes:
    """Uniform among all entropy that gives this polynomial."""
    coefficients = in_turn(poly)
    signs_left = np.cumsum(coefficients[::-1] != 0)[::-1]
    edge = -(-(signs_left << DRAW_BITS) // np.arange(len(poly), 0, -1)) << 32 - DRAW_BITS
    low, high = np.where(coefficients, 0, edge), np.where(coefficients, edge, 1 << 32)
    words = rng.integers(low, high)
    return _words(np.where(coefficients, words & ~1 | (coefficients > 0), words))


def replay_keygen(params: ParamSet, random: RandomBytes, blinds: RandomBytes) -> bytes:
    """Entropy that gives the key which the specification makes from `random`, retries included."""
    entropy, inverse = b"", None
    while inverse is None:
        g = kem.random_small(params, random)
        entropy += entropy_for_small(g) + invertible_entropy(params, blinds)
        inverse = invert(g, 3)
    entropy += entropy_for_short(kem.random_short(params, random)) + blinds(WORD_BYTES * params.p)
    return entropy + _words(np.frombuffer(random(params.small_bytes), np.uint8).astype(np.int64))


def invertible_entropy(params: ParamSet, random: RandomBytes) -> bytes:
    """Of a small polynomial that has an inverse in R/3."""
    while True:
        entropy = random(WORD_BYTES * params.p)
        if invert(small(params, BytesIO(entropy).read), 3) is not None:
            return entropy


def _words(values: Poly) -> bytes:
    return values.astype("<u4").tobytes()
