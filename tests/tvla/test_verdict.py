# SPDX-License-Identifier: Apache-2.0
"""Thresholds, false alarms and planted leaks."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from msntrup.tvla.api import Moments, Settings, analyze, assess, summary, to_json
from msntrup.tvla.stats import thresholds
from msntrup.tvla.stats.thresholds import default_threshold

PROMISED_RATE = 1e-5  # of false alarms, for each set and order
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


def check_leak_free_sets(seeds):
    """Groups of 5 to 5,000, equal or up to 20 to 1, with up to 2,000 samples, at orders 1 to 5."""
    verdicts, tests = {True: Counter(), False: Counter()}, 0
    for seed in seeds:
        rng = np.random.default_rng(seed)
        name, draw = list(DISTRIBUTIONS.items())[seed % len(DISTRIBUTIONS)]
        size = int(10 ** rng.uniform(1, 3.7))
        other = max(5, size // rng.choice([1, 1, 2, 9, 20]))
        samples = min(int(10 ** rng.uniform(1, 3.3)), 1_000_000 // size)
        groups = [draw(rng, (count, samples)) for count in rng.permutation([size, other])]
        order = int(rng.integers(1, 6))
        # The manual's rule for groups that may pass.
        fit = bool(other >= 30 and (order == 1 or other >= 1000 or size <= 2 * other))
        verdict = judged(*groups, order).verdict
        if verdict != ("no leak" if fit else "inconclusive"):
            print(f"seed {seed}: {verdict}: {name}, {size} + {other} x {samples}, order {order}")
        verdicts[fit][verdict] += 1
        tests += order
    print(f"fit to pass: {verdicts[True]}; too small: {verdicts[False]}; {tests} orders in all")
    alarms = verdicts[True]["leak"] + verdicts[False]["leak"]
    assert alarms <= stats.poisson.ppf(0.95, PROMISED_RATE * tests)
    assert verdicts[True]["no leak"] >= 0.98 * verdicts[True].total() > 0.4 * len(seeds)
    assert not verdicts[False]["no leak"]
    return verdicts


def test_a_thousand_leak_free_sets():
    verdicts = check_leak_free_sets(range(1000))
    # The figures in docs/results.md.
    assert verdicts == {True: {"no leak": 446, "inconclusive": 2}, False: {"inconclusive": 552}}


@pytest.mark.signoff
def test_twenty_thousand_leak_free_sets():
    verdicts = check_leak_free_sets(range(1000, 21_000))
    assert verdicts == {
        True: {"no leak": 9149, "inconclusive": 21},
        False: {"inconclusive": 10_830},
    }


@pytest.mark.parametrize("order", [1, 2])
def test_false_alarms_come_at_the_rate_that_is_set(order, monkeypatch):
    """No quick test sees one in 100,000. At one in five, a threshold that is 0.2 off shows."""
    monkeypatch.setattr(thresholds, "FALSE_ALARM_RATE", 0.2)
    monkeypatch.setattr(thresholds, "CLASSIC_THRESHOLD", 0.0)
    sets = np.random.default_rng(order).normal(size=(400, 2, 300, 20))
    alarms = sum(bool(judged(*each, order).orders[-1].leaking_samples) for each in sets)
    low, high = stats.binom.interval(0.99, len(sets), 0.2)
    assert low <= alarms <= high


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_no_guard_hides_a_leak_in_any_distribution(name):
    first, second = DISTRIBUTIONS[name](np.random.default_rng(8), (2, 1000, 20)).astype(float)
    clean = judged(first, second, 2)
    second[:, 7] += 1.5 * clean.smallest_effect * second[:, 7].std()
    leaking = judged(first, second, 2)
    assert (clean.verdict, leaking.verdict) == ("no leak", "leak")
    assert (leaking.orders[0].leak_at, leaking.orders[0].leaking_samples) == (7, 1)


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
