# SPDX-License-Identifier: Apache-2.0
"""The sntrup761 cores are proved, and keep to their figures of fan-out and rest."""

import pytest

from msntrup.design import load_design
from msntrup.netlists.synthesis import NETLIST, build_netlist
from msntrup.params import PARAM_SETS

from .layout import flattened_by_yosys

pytestmark = pytest.mark.signoff

MOST_GADGETS = 13
MOST_IN_THE_HASH = {"balanced": 32, "fast": 31, "fastest": 31}  # in the adder of a short round
# In the two products, only a RAM's output rests.
MOST_CYCLES = {"u_bytes": 1039, "u_tally": 210, "u_sha512": 9, "u_r3": 27, "u_rq": 1}


@pytest.fixture
def proved(msntrup):
    def run(*options):
        ran = msntrup("prove", *options, "--json")
        assert (ran.status, ran.json["verdict"]) == (0, "secure"), ran.json["violation"]
        return ran.json

    return run


def excesses(report, config="default"):
    """The figures that are broken, each with its unit."""
    gadgets = {"u_sha512": MOST_IN_THE_HASH.get(config, MOST_GADGETS)}
    most = {
        "fan_out": lambda unit: gadgets.get(unit, MOST_GADGETS),
        "rest": lambda unit: MOST_CYCLES.get(unit, 0),
    }
    return {
        (figure, unit)
        for figure, limit in most.items()
        for module, peak in report[figure]["by_module"].items()
        if peak["value"] > limit(unit := module.partition(".")[0])
    }


@pytest.mark.parametrize(
    ("target", "config", "order"),
    [
        *(("asic", "default", order) for order in (1, 2, 3)),
        *(("asic", config, 1) for config in ("small", "fast", "fastest")),
        *(("asic", "balanced", order) for order in (1, 2, 3)),
        *(("xc7", "default", order) for order in (1, 2)),
    ],
)
def test_a_core(proved, target, config, order):
    report = proved("--target", target, "--config", config, "--order", order)
    sharings_of_zero = load_design("core", config=config).constants["Zeros"]
    assert report["exercised_gadgets"] == report["gadgets"] - sharings_of_zero
    if target == "asic":
        assert report["fan_out"]["value"] > 0 < report["rest"]["value"]
        assert not excesses(report, config)


def test_without_hardening_the_core_is_proved_but_breaks_its_figures(proved):
    report = proved("--set", "Hardened=0", "--interrupts", 0)
    assert excesses(report) >= {("fan_out", "u_r3"), ("rest", "u_r3"), ("rest", "u_rq")}


def test_the_core_flattened_on_sky130(proved, shared, tmp_path):
    design, library = load_design("core"), shared / "cells/sky130hd_tt.lib.gz"
    netlist = build_netlist(design, "asic", library) / NETLIST
    flat = flattened_by_yosys(netlist, design.top, tmp_path)
    assert proved("--netlist", flat, "--liberty", library)["gadgets_found_by"] == "wiring"


@pytest.mark.parametrize("name", [name for name in PARAM_SETS if name not in ("toy", "sntrup761")])
def test_balanced_in_the_other_sets(proved, name):
    assert proved("--config", "balanced", "--params", name)["exercised_gadgets"]


def test_blinded_reencryption(proved):
    assert not excesses(proved("--config", "balanced", "--set", "Blinded=1"), "balanced")
