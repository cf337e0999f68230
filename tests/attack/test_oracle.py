# SPDX-License-Identifier: Apache-2.0
"""`attack oracle` and `attack distance` on the toy set, and their parts on made-up traces."""

import numpy as np
import pytest

from msntrup.tvla.attack.device import Recording
from msntrup.tvla.attack.distance import Distance
from msntrup.tvla.attack.distinguishers import TOGETHER, distinguish
from msntrup.tvla.stats.moments import Moments

from .test_key import CONTROL

HARDENED = "--config", "small"
WINDOWS = [range(first, first + 64) for first in range(16, 600, 64)]


@pytest.fixture
def attack(msntrup, tmp_path):
    common = "--params", "toy", "--seed", 1, "--out", tmp_path, "--json"
    return lambda name, *words: msntrup("attack", name, *common, *words)


def test_the_unhardened_core_has_an_oracle(attack):
    ran = attack("oracle", *CONTROL, "--traces", 512, "--test-traces", 512)
    assert ran.status == 1
    assert ran.json["accuracy"] > 0.8
    assert ran.json["methods"]["mean by sample"] < 0.6  # the masks hold at first order


def test_shuffled_labels_give_no_oracle(attack):
    ran = attack("oracle", "--plain", "--traces", 512, "--test-traces", 512, "--shuffled")
    assert (ran.status, ran.json["beats_chance"]) == (0, False)


def test_hardening_shortens_the_distance_in_the_products(attack):
    control, hardened = (
        attack("distance", *words, "--traces", 1024).json for words in (CONTROL, HARDENED)
    )
    for phase in ("multiply_ginv", "multiply_h"):
        assert hardened["by_phase"][phase] < control["by_phase"][phase] / 2


def made_up(kind):
    rng = np.random.default_rng(1)
    classes = np.arange(2048) % 2 == 1
    power = rng.standard_normal((700, len(classes))).astype(np.float32)
    if kind == "mean":
        power[100] += 3 * classes
    elif kind == "variance":
        power[100:400] *= 1 + 0.15 * classes
    elif kind == "covariance":
        power[100:140] += np.outer(rng.choice([-1, 1], 40), rng.choice([-1, 1], 2048) * classes)
    decisions = distinguish(power, classes[:1024], WINDOWS, shares=2)
    return {name: np.mean(each.classes == classes[1024:]) for name, each in decisions.items()}


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        ("mean", "mean by sample"),
        ("variance", "variance by window"),
        ("covariance", "12 principal components"),
    ],
)
def test_each_method_finds_its_kind_of_leak(kind, method):
    accuracies = made_up(kind)
    assert min(accuracies[method], accuracies[TOGETHER]) > 0.88


def test_noise_alone_gives_chance():
    assert all(abs(accuracy - 0.5) < 0.06 for accuracy in made_up("nothing").values())


@pytest.mark.parametrize("ratio", [1.0, 1.2])
def test_the_distance_of_gaussians_is_as_calculated(ratio):
    rng, cycles = np.random.default_rng(1), 500
    groups = np.arange(4096) % 2
    power = rng.standard_normal((cycles, len(groups))) * np.sqrt(np.where(groups, ratio, 1))
    moments = Moments(cycles, 2)
    moments.add(power.T, groups)
    distance = Distance.of(moments, Recording({"total": power}, [(0, "load_ciphertext")]))
    expected = cycles * (ratio - 1) ** 2 / (ratio**2 + 1)
    assert abs(distance.total - expected) < 3 * distance.error < 1
