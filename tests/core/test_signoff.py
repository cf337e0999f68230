# SPDX-License-Identifier: Apache-2.0
"""The full-size netlists: within their budgets, and fast enough."""

import pytest

pytestmark = pytest.mark.signoff

# Gate equivalents and RAM bits. The default has the thesis's, with 15 % more area above order 1.
BUDGETS = {
    ("default", 1): (175_000, 189_440),
    ("default", 2): (429_351, 246_272),
    ("default", 3): (690_115, 294_912),
    ("small", 1): (85_000, 160_000),
    ("fast", 1): (400_000, 250_000),
    ("balanced", 1): (213_000, 250_000),
    ("fastest", 1): (600_000, 400_000),
}
GENERATOR_GE_A_BIT = {"balanced": 37, "fastest": 37}


@pytest.fixture
def synth(msntrup, tmp_path):
    def run(*options):
        ran = msntrup("synth", *options, "--out", tmp_path, "--json")
        assert ran.status == 0, ran.err
        return ran.json

    return run


@pytest.mark.parametrize(("config", "order"), BUDGETS)
def test_area(synth, config, order):
    report = synth("--config", config, "--order", order, "--target", "asic")
    most_ge, most_ram = BUDGETS[config, order]
    assert report["ge"] + GENERATOR_GE_A_BIT.get(config, 0) * report["random_bits"] <= most_ge
    assert report["ram_bits"] <= most_ram


def test_luts(synth):
    assert synth("--target", "xc7")["luts"] <= 19_923


@pytest.mark.parametrize(("order", "part"), [(2, "XC7A75T"), (3, "XC7A100T")])
def test_higher_orders_fit_an_artix7(synth, order, part):
    assert synth("--order", order, "--target", "xc7")["smallest_artix7"] == part


@pytest.mark.parametrize("config", ["default", "balanced"])
def test_clock(synth, config):
    assert synth("--config", config, "--target", "ecp5", "--place")["fmax_mhz"] >= 80
