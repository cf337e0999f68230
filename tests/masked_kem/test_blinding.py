# SPDX-License-Identifier: Apache-2.0
"""On small rings, by enumeration: what key generation reveals depends only on the public key."""

from collections import Counter, defaultdict
from fractions import Fraction
from io import BytesIO
from itertools import product

import numpy as np
import pytest

from msntrup.model import masked_kem
from msntrup.model.ring import invert, multiply
from msntrup.params import PARAM_SETS

# Here R/q is a field, as in every parameter set, and R/3 is not.
P, Q, WEIGHT = 3, 13, 2
P_WITH_ZERO_DIVISORS = 7


def polys(p, values):
    return np.array(list(product(values, repeat=p)))


def times_all(a, others, modulus):
    matrix = np.array([multiply(a, row, modulus) for row in np.eye(len(a), dtype=int)])
    return others @ matrix % modulus


def histogram(*columns):
    return frozenset(Counter(map(bytes, np.hstack(columns).astype(np.uint8))).items())


def distributions_by_public_key(blinds):
    """Of (g v, f u, g u) in the attempt that succeeds, for each of the keys that give one h."""
    small = polys(P, (-1, 0, 1))
    units = np.array([each for each in small if invert(each, 3) is not None])
    v, u = np.repeat(np.arange(len(units)), len(blinds)), np.tile(range(len(blinds)), len(units))
    found = defaultdict(list)
    for f, g in product(small[np.count_nonzero(small, axis=1) == WEIGHT], units):
        h = multiply(g, invert(3 * f, Q), Q)
        joint = np.hstack([times_all(g, units, 3)[v], times_all(f, blinds, Q)[u]])
        joint = np.hstack([joint, times_all(g, blinds, Q)[u]])
        found[h.tobytes()].append(np.sort(joint @ Q ** np.arange(3 * P)).tobytes())
    return list(found.values())


def test_keys_with_one_public_key_reveal_alike():
    blinds = polys(P, range(Q))
    assert all(invert(each, Q) is not None for each in blinds[1:])
    groups = distributions_by_public_key(blinds)
    assert max(map(len, groups)) > 2
    assert {len(set(group)) for group in groups} == {1}


def test_a_small_blind_would_tell_them_apart():
    groups = distributions_by_public_key(polys(P, (-1, 0, 1)))
    assert max(len(set(group)) for group in groups) > 1


def test_an_attempt_shows_no_more_of_g_than_that_it_has_an_inverse():
    small = polys(P_WITH_ZERO_DIVISORS, (-1, 0, 1))
    is_unit = np.array([invert(each, 3) is not None for each in small])
    assert is_unit.sum() < len(small) - 1
    assert {histogram(times_all(g, small, 3)) for g in small[is_unit][::9]} == {
        histogram(small % 3)
    }


@pytest.mark.parametrize("name", ["toy", "sntrup761"])
def test_entropy_for_a_given_polynomial_gives_it(name):
    params, rng = PARAM_SETS[name], np.random.default_rng(1)
    for _ in range(20):
        poly = masked_kem.short(params, rng.bytes)
        for words in (
            masked_kem.entropy_for_short(poly),
            masked_kem.entropy_given_short(poly, rng),
        ):
            assert (masked_kem.short(params, lambda _, words=words: words) == poly).all()


@pytest.mark.parametrize(("count", "bias"), [(3, 1.000001), (4591, 1.001)])
def test_the_documented_bias_of_uniform_draws(count, bias):
    """The model's draw changes exactly where these counts of words say."""
    params = PARAM_SETS["sntrup761"]
    starts = -(-(np.arange(count + 1) << 32) // count)
    for words, less in ((starts[1:-1], 0), (starts[1:-1] - 1, 1)):
        entropy = np.resize(words, params.p).astype("<u4").tobytes()
        draws = masked_kem.in_turn(masked_kem.uniform(params, BytesIO(entropy).read, count))
        assert (draws == np.resize(np.arange(1, count), params.p) - less).all()
    assert 1 < Fraction(int(np.diff(starts).max()) * count, 2**32) ** params.p < bias
