"""Thresholds, false alarms and planted leaks."""

from collections import Counter

import numpy as np
import pytest

from msntrup.tvla.api import Moments, Settings, analyze, assess, summary, to_json
from msntrup.tvla.stats.thresholds import default_threshold

DISTRIBUTIONS = {
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "int16": lambda rng, shape: rng.normal(30_000, 5, shape).astype(np.int16),
    "uniform": lambda rng, shape: rng.integers(0, 256, shape),
    "hamming weight": lambda rng, shape: rng.binomial(8, 0.5, shape),
    "two values": lambda rng, shape: rng.integers(0, 2, shape),
    "two noisy values": lambda rng, shape: rng.integers(0, 2, shape) + rng.normal(0, 0.05, shape),
    "three values": lambda rng, shape: rng.choice(3, shape, p=(0.48, 0.04, 0.48)),
    "rare event": lambda rng, shape: rng.random(shape) < 0.02,
    "skewed": lambda rng, shape: rng.exponential(size=shape),
    "heavy tails": lambda rng, shape: rng.standard_t(3, shape),
}


def judged(first, second, order, **options):
    moments = Moments(first.shape[1], order)
    moments.add(first, 0)
    moments.add(second, 1)
    return assess(moments, **options)


def leak_free_verdicts(seeds):
    """Groups of 5 to 5,000, equal or up to 20 to 1, with up to 2,000 samples, at orders 1 to 5."""
    verdicts = Counter()
    for seed in seeds:
        rng = np.random.default_rng(seed)
        draw = list(DISTRIBUTIONS.values())[seed % len(DISTRIBUTIONS)]
        size = int(10 ** rng.uniform(1, 3.7))
        other = max(5, size // rng.choice([1, 1, 2, 9, 20]))
        samples = min(int(10 ** rng.uniform(1, 3.3)), 1_000_000 // size)
        groups = (draw(rng, (count, samples)) for count in rng.permutation([size, other]))
        verdicts[judged(*groups, int(rng.integers(1, 6))).verdict] += 1
    return verdicts


def test_a_thousand_leak_free_sets_raise_at_most_one_false_alarm():
    verdicts = leak_free_verdicts(range(1000))
    print(verdicts)
    assert verdicts["leak"] <= 1
    assert verdicts["no leak"] > 400


@pytest.mark.signoff
def test_twenty_thousand_leak_free_sets():
    verdicts = leak_free_verdicts(range(1000, 21_000))
    print(verdicts)
    assert verdicts["leak"] <= 20


@pytest.mark.parametrize("shares", [1, 2, 3, 4])
def test_a_masked_bit_leaks_at_its_number_of_shares_and_not_below(shares):
    rng = np.random.default_rng(shares)
    groups = rng.integers(0, 2, 40_000)
    masks = rng.integers(0, 2, (shares - 1, len(groups)))
    traces = rng.normal(0, 0.3, (len(groups), 20))
    traces[:, 13] += masks.sum(axis=0) + (masks.sum(axis=0) + groups) % 2
    result = analyze(traces, groups=groups, settings=Settings(max_order=shares)).result
    *below, found = result.orders
    assert result.verdict == "leak"
    assert (found.at, found.leak_at, found.leaking_samples) == (13, 13, 1)
    assert found.halves_agree
    assert not any(each.leaking_samples for each in below)


@pytest.mark.parametrize(
    ("samples", "expected"), [(1, 4.5), (1000, 5.73), (5000, 6), (10**6, 6.81)]
)
def test_the_threshold_follows_sidak(samples, expected):
    assert default_threshold(samples, (10**6, 10**6)) == pytest.approx(expected, abs=0.005)
    assert default_threshold(samples, (20, 10**6)) > expected + 1


def test_small_unequal_groups_are_inconclusive_above_order_one():
    rng = np.random.default_rng(1)
    first, second = rng.normal(size=(100, 200)), rng.normal(size=(900, 200))
    assert judged(first, second, 2, judged_orders=1).verdict == "no leak"
    assert judged(first, second, 2).verdict == "inconclusive"
    first[:, 4] *= 4
    assert judged(first, second, 2).verdict == "leak"


def test_two_valued_samples_count_only_at_order_one():
    first, second = np.random.default_rng(2).integers(0, 2, (2, 1000, 500))
    result = judged(first, second, 5)
    assert result.orders[4].max_abs_t > result.threshold
    assert result.verdict == "no leak"
    assert "two-valued" in summary(result)


def test_groups_with_different_pairs_of_values_leak_at_order_two():
    first, second = np.random.default_rng(3).integers(0, 2, (2, 1000, 1)) * 2 - 1
    for other in (2 * second, 0 * second):
        result = judged(first, other, 2)
        assert [each.leaking_samples for each in result.orders] == [0, 1]


def test_different_constants_leak_unless_the_traces_are_too_few():
    result = judged(np.zeros((50, 3)), np.ones((50, 3)), 2)
    assert result.verdict == "leak"
    assert to_json(result)["orders"][0]["max_abs_t"] > 1e300
    assert judged(np.zeros((4, 3)), np.ones((4, 3)), 1).verdict == "inconclusive"


@pytest.mark.parametrize("scale", [1e200, 1e-200, 1e-100])
def test_values_out_of_range_are_no_pass(scale):
    first, second = np.random.default_rng(4).normal(size=(2, 100, 5))
    assert judged(first * scale, second * scale, 4).verdict == "inconclusive"


def test_a_leak_in_one_half_is_not_confirmed():
    first, second = np.random.default_rng(5).normal(size=(2, 2000, 5))
    second[::2, 3] += 1
    result = judged(first, second, 1)
    assert result.verdict == "leak"
    assert result.orders[0].halves_agree is False


def test_the_smallest_effect_is_found_nine_times_in_ten():
    first, second = np.random.default_rng(6).normal(size=(2, 500, 2000))
    clean = judged(first, second, 1)
    assert "1,000 traces" in summary(clean)
    shifted = judged(first, second + clean.smallest_effect, 1)
    assert shifted.orders[0].leaking_samples / 2000 == pytest.approx(0.9, abs=0.03)


def test_shares_at_two_samples_need_the_bivariate_test():
    rng = np.random.default_rng(7)
    groups, mask = rng.integers(0, 2, (2, 4000))
    traces = rng.normal(0, 0.5, (4000, 40))
    traces[:, 12] += mask
    traces[:, 25] += mask ^ groups
    assert analyze(traces, groups=groups).result.verdict == "no leak"
    settings = Settings(samples=slice(5, 35), bivariate=slice(10, 30))
    result = to_json(analyze(traces, groups=groups, settings=settings).result)
    assert (result["verdict"], result["bivariate"]["at"]) == ("leak", [12, 25])
    assert result["bivariate"]["halves_agree"]
