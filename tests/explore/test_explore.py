# SPDX-License-Identifier: Apache-2.0
"""`msntrup explore`: its formulas against the RTL, its search, and its command."""

import random

import pytest

from msntrup.design import load_design
from msntrup.explore.area import AreaModel, ram_bits, recorded_syntheses
from msntrup.explore.cycles import cycles
from msntrup.explore.formulas import rtl
from msntrup.explore.search import TOLERANCE, Candidate, fastest_that_fits, front
from msntrup.explore.space import GROUP, Setting, core_of, settings
from msntrup.netlists.report import make_report
from msntrup.params import PARAM_SETS

from ..core.test_core import CYCLES

TOY = ("--params", "toy")


def seeded_setting(params, seed, hardened=1):
    return random.Random(seed).choice(list(settings(PARAM_SETS[params].p, hardened)))


def options(setting):
    return [f"--set={name}={value}" for name, value in setting.parameters.items()]


def candidate(cycles, ge):
    return Candidate(cycles, ge, 0, 0, Setting(*[0] * 6))


@pytest.mark.parametrize(("seed", "params"), list(enumerate(("toy", "sntrup653", "sntrup1277"))))
def test_the_units_are_those_that_the_rtl_builds(seed, params):
    setting = seeded_setting(params, seed, hardened=int(seed != 1))
    built = load_design("core", params=params, overrides=setting.parameters).constants
    rq, r3, _, bus, *_ = core_of(built["P"], setting)
    names = "Rows", "Lanes", "Group", "RandomBits"
    assert [rq.rows, r3.lanes, r3.group, bus] == [built[name] for name in names]


@pytest.mark.parametrize("params", ["toy", "sntrup761"])
def test_the_sizes_are_those_of_the_rtls_own_function(params):
    p = PARAM_SETS[params].p
    for each in random.Random(1).sample(list(settings(p)), 40):
        bits = rtl("core.core_random_bits", 1, p, *each[:5], GROUP, *each[5:])
        assert core_of(p, each).bus == bits, each


@pytest.mark.parametrize("config", CYCLES)
def test_the_cycles_are_those_of_the_simulation(config):
    setting = Setting.of(load_design("core", config=config).constants)
    assert cycles(core_of(761, setting)) == CYCLES[config]


def test_the_model_is_close_to_every_recorded_synthesis():
    model = AreaModel(syntheses := recorded_syntheses())
    for core, order, areas in syntheses:
        assert model.ge(core, order) == pytest.approx(sum(areas), rel=TOLERANCE)


def test_the_front_has_no_point_that_is_slower_and_larger():
    points = [candidate(*pair) for pair in ((1, 90), (2, 95), (3, 90), (4, 50))]
    assert front(points) == [points[0], points[3]]


@pytest.mark.parametrize(
    ("scale", "limit", "winner", "syntheses"),
    [(1, 1_000, 980, 1), (1.1, 1_000, 880, 2), (0.98, 745, 760, 1), (1.1, 510, None, 1)],
)
def test_only_a_synthesized_area_counts(scale, limit, winner, syntheses):
    ranked = [candidate(10_000 - ge, ge) for ge in range(1_500, 499, -20)]
    tried = []

    def synthesized_ge(each):
        tried.append(each)
        return each.ge * scale

    best = fastest_that_fits(ranked, [candidate(9_240, 760)], limit, synthesized_ge)
    assert (best and best.ge, len(tried)) == (winner, syntheses)


def test_an_estimate_keeps_to_every_limit(msntrup, tmp_path):
    limits = ("--max-ge", 150_000, "--max-random-bits", 150)
    result = msntrup("explore", *TOY, *limits, "--estimate", "--out", tmp_path, "--json").json
    assert result["ge"] <= 150_000 and result["random_bits"] <= 150 and not result["checked"]
    assert {point["parameters"]["Hardened"] for point in result["front"]} == {1}
    assert "winner" in (tmp_path / "front.svg").read_text()


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (("--max-ge", 1_000), "no core within 1,000 GE"),
        (("--max-ge", 10**6, "--max-random-bits", 5), "each takes at least"),
        (("--max-ge", 10**6, "--max-ram-bits", 5), "each takes at least"),
    ],
)
def test_a_budget_that_holds_no_core(msntrup, tmp_path, limits, message):
    ran = msntrup("explore", *TOY, *limits, "--out", tmp_path)
    assert ran.status == 2 and message in ran.err, ran.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.signoff
@pytest.mark.parametrize("config", CYCLES)
def test_each_named_budget_gives_a_core_as_fast(msntrup, tmp_path, config):
    named = make_report(design := load_design("core", config=config), "asic")
    limits = ("--max-ge", round(named["ge"]), "--max-random-bits", named["random_bits"])
    result = msntrup("explore", *limits, "--out", tmp_path, "--json").json
    assert result["ge"] <= named["ge"] and result["random_bits"] <= named["random_bits"]
    assert result["estimated_ge"] == pytest.approx(result["ge"], rel=TOLERANCE)
    winner, given = (core_of(761, Setting.of(x)) for x in (result["parameters"], design.constants))
    assert result["cycles"] == cycles(winner) <= cycles(given)


@pytest.mark.signoff
@pytest.mark.parametrize("seed", range(10))
def test_seeded_settings_work_and_are_proved(msntrup, seed):
    setting = seeded_setting("toy", seed)
    core, words = core_of(PARAM_SETS["toy"].p, setting), (*TOY, *options(setting), "--json")
    assert msntrup("decaps", "--edge-cases", *words).cycles == cycles(core)
    assert msntrup("prove", *words).json["verdict"] == "secure"
    report = make_report(load_design("core", params="toy", overrides=setting.parameters), "asic")
    assert report["ram_bits"] == ram_bits(core, 1)
    assert AreaModel(recorded_syntheses()).ge(core, 1) == pytest.approx(report["ge"], rel=TOLERANCE)
