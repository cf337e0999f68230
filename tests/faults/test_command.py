# SPDX-License-Identifier: Apache-2.0
"""`msntrup faults`: its verdicts, its report, and what it refuses."""

import json
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "verify/examples"
GUARDED = EXAMPLES / "guarded.toml"


@pytest.fixture
def faults(msntrup):
    return lambda *words: msntrup("faults", "--injections", 1000, "--seed", 1, "--json", *words)


@pytest.mark.parametrize("kind", ["flip", "stuck-0", "stuck-1"])
def test_the_guard_leaves_no_silent_fault(faults, kind):
    ran = faults(GUARDED, "--alert", "alert_o", "--kind", kind)
    assert (ran.status, ran.json["silent"]) == (0, 0)
    assert ran.json["detected"] > 500
    assert ran.json["detected"] + ran.json["harmless"] == 1000


@pytest.mark.parametrize("options", [(), ("--alert", "alert_o", "--set", "Guarded=0")])
def test_without_the_guard_or_its_alert_faults_are_silent(faults, options):
    ran = faults(GUARDED, *options)
    assert (ran.status, ran.json["detected"]) == (1, 0)
    assert 0 < ran.json["dangerous"] < ran.json["silent"]
    assert ran.json["flip_flops"][0]["name"].startswith("left_q")


def test_too_few_injections_are_no_pass(faults):
    ran = faults(GUARDED, "--alert", "alert_o", "--injections", 27)
    assert (ran.status, ran.json["verdict"]) == (3, "inconclusive")
    enough = faults(GUARDED, "--alert", "alert_o", "--injections", 28)
    assert enough.status == 0
    assert [phase["detected"] for phase in enough.json["phases"].values()] == [14, 14]


def test_an_alert_that_is_always_raised_detects_nothing(faults):
    ran = faults(GUARDED, "--alert", "alert_o=1")
    assert (ran.status, ran.json["detected"]) == (1, 0)
    assert ran.json["cause"] == "without any fault, the alert is raised"


def test_a_design_that_is_wrong_without_faults_is_not_judged(faults, tmp_path):
    shutil.copy(EXAMPLES / "guarded.sv", tmp_path)
    (tmp_path / "model.py").write_text("def add(x_i):\n    return x_i + 4\n")
    (tmp_path / "wrong.toml").write_text(GUARDED.read_text() + 'reference = "model.py:add"\n')
    ran = faults(tmp_path / "wrong.toml", "--alert", "alert_o")
    assert ran.status == 1
    assert "y_o differs from the reference" in ran.json["cause"]


@pytest.mark.parametrize("module", ["hpc2", EXAMPLES / "equal.toml"], ids=["pipeline", "start"])
def test_a_seed_repeats_a_masked_run_and_the_sums_agree(faults, module):
    result = faults(module).json
    assert faults(module).json == result
    assert faults(module, "--seed", 2).json["map"] != result["map"]
    assert result["harmless"] and result["silent"] == sum(result["effects"].values()) > 0
    cells = [cell for row in result["map"].values() for cell in row.values()]
    for parts in (cells, result["modules"].values(), result["phases"].values()):
        for key in ("harmless", "detected", "silent", "dangerous"):
            assert sum(part[key] for part in parts) == result[key]


def test_the_report_has_a_map_and_spares_a_users_file(faults, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert faults(GUARDED, "--out", tmp_path).status == 2
    ran = faults(GUARDED, "--out", tmp_path, "--force")
    assert json.loads((tmp_path / "result.json").read_text()) == ran.json
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in ("image/png", "left_q", ran.json["header"]["netlist_hash"]))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((GUARDED, "--alert", "alarm_o"), "there is no output alarm_o"),
        ((GUARDED, "--alert", "alert_o=2"), "2 does not fit alert_o"),
        ((GUARDED, "--alert", "alert_o=low"), "PORT=VALUE"),
        (
            (GUARDED, "--alert", "alert_o", "--alert", "alert_o=1"),
            "--alert gives alert_o two values",
        ),
        ((GUARDED, "--operation", "subtract"), "choose from: add"),
        ((GUARDED, "--injections", 0), "1 or more"),
        (("hpc2", "--operation", "add"), "no described operations"),
        (("ip", "--params", "toy"), "no described operations"),
    ],
)
def test_bad_input(faults, words, cause):
    ran = faults(*words)
    assert ran.status == 2
    assert cause in ran.err
