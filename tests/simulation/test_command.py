# SPDX-License-Identifier: Apache-2.0
"""`tvla simulate` on gadgets and on a user's design."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from msntrup.design import load_design
from msntrup.netlists.synthesis import NETLIST, build_netlist
from msntrup.tvla.api import State, assess
from msntrup.tvla.simulation.experiment import Experiment
from msntrup.tvla.stimuli.base import DesignError

DESIGNS = Path(__file__).parent / "designs"
GLITCHY = (DESIGNS / "glitchy.toml", "--target", "generic")
QUICK = ("--target", "generic", "--model", "toggles", "--traces", 2000)


def test_hpc2_is_clean_at_its_order_and_leaks_above(simulate, tmp_path):
    ran = simulate("hpc2", "--traces", 200_001, with_plots=True)
    first, second = ran.json["orders"]
    assert (ran.status, ran.json["model"]) == (0, "glitches")
    assert ran.json["traces"] == [100_001, 100_000]
    assert first["max_abs_t"] < ran.json["threshold"] < second["max_abs_t"]
    assert ran.json["outputs_checked"] >= 200_001
    assert json.loads((tmp_path / "result.json").read_text()) == ran.json
    assert "unit delay" in Path(ran.json["report"]).read_text()


def test_order_two_is_clean_and_leaks_at_order_three(simulate):
    assert simulate("hpc2", "--order", 2, "--traces", 200_000).status == 0
    ran = simulate("hpc2", "--order", 2, "--traces", 200_000, "--max-order", 3)
    assert ran.status == 1
    assert {leak["order"] for leak in ran.json["leaks"]} == {3}


@pytest.mark.parametrize("model", ["toggles", "registers", "weight", "glitches"])
def test_every_model_is_clean_with_masks_and_leaks_without(simulate, model):
    assert simulate("hpc2", "--traces", 20_000, "--model", model).status == 0
    ran = simulate("hpc2", "--traces", 2000, "--model", model, "--no-masks")
    assert (ran.status, ran.json["verdict"]) == (1, "leak")


def test_a_second_order_leak_is_placed_in_both_shares(simulate):
    leaks = simulate("hpc2", "--traces", 20_000, "--max-order", 2).json["leaks"]
    nets = next(leak["nets"] for leak in leaks if leak["module"] == "u_b")
    assert {net["name"] for net in nets} == {"b_q[0]", "b_q[1]"}


def test_only_the_delay_model_finds_a_glitch(simulate):
    assert simulate(*GLITCHY, "--traces", 500_000, "--model", "toggles").status == 0
    ran = simulate(*GLITCHY, "--traces", 20_000)
    assert ran.status == 1
    leak = ran.json["leaks"][0]
    assert (leak["module"], leak["phase"]) == ("u_quick", "feed")
    assert {net["instance"] for net in leak["nets"]} == {"u_quick"}
    assert ran.json["leaks"][1]["fed_by"] == "u_quick"
    assert not any(leak["module"].startswith("u_sound") for leak in ran.json["leaks"])


def test_suspect_nets_are_those_that_leak(simulate):
    ran = simulate(*GLITCHY, "--traces", 1024, "--modules", 1, "--suspects", 4)
    assert {"net quick[0]", "net quick[1]"} <= {leak["channel"] for leak in ran.json["leaks"]}
    assert ran.json["leaks"][0]["module"] == "u_quick"
    assert simulate(*GLITCHY, "--traces", 20_000, "--model", "toggles", "--suspects", 4).status == 0


def test_the_text_places_a_leak(msntrup, tmp_path):
    ran = msntrup("tvla", "simulate", *GLITCHY, "--traces", 20_000, "--seed", 1, "--out", tmp_path)
    assert "leak at order 1 in u_quick: cycle" in ran.out


def test_noise_weakens_a_leak(simulate):
    quiet, noisy = (
        simulate("hpc2", "--traces", 4000, "--no-masks", "--noise", noise).json for noise in (0, 10)
    )
    assert quiet["orders"][0]["max_abs_t"] > 4 * noisy["orders"][0]["max_abs_t"]


@pytest.mark.parametrize(("count", "cause"), [(1, "group 1 is empty"), (20, "only 10 traces")])
def test_too_few_traces_are_no_pass(simulate, count, cause):
    ran = simulate("hpc2", "--traces", count)
    assert ran.status == 3
    assert any(cause in doubt for doubt in ran.json["doubts"])


def test_outputs_are_checked_against_the_reference(simulate, edited, tmp_path):
    reference = 'order = 1\nreference = "model.py:both"'
    words = edited(DESIGNS / "glitchy.toml", "order = 1", reference), *QUICK
    (tmp_path / "model.py").write_text("def both(a_i, b_i): return a_i & b_i, a_i & b_i")
    assert simulate(*words).status == 0
    (tmp_path / "model.py").write_text("def both(a_i, b_i): return a_i & b_i, a_i | b_i")
    ran = simulate(*words)
    assert (ran.status, ran.json["verdict"]) == (1, "mismatch")
    assert "quick_o" in ran.json["cause"]
    page = (tmp_path / "report.html").read_text()
    assert "MISMATCH" in page and ran.json["header"]["netlist_hash"] in page
    assert not (tmp_path / "t_values.npz").exists()


def test_an_output_that_follows_the_masks_fails(simulate, edited):
    ran = simulate(edited(DESIGNS / "glitchy.sv", "'0 : quick;", "'0 : quick & 2'b01;"), *QUICK)
    assert (ran.status, ran.json["verdict"]) == (1, "mismatch")
    assert "varies with the masks" in ran.json["cause"]


def test_a_dead_design_is_no_pass(simulate, edited):
    late = '_o = { role = "share", cycle = '  # so that both outputs are read when they are idle
    ran = simulate(edited(DESIGNS / "glitchy.toml", late, late + "1"), *QUICK)
    assert ran.status == 3
    assert "may be dead" in ran.json["doubts"][0]


def test_saved_traces_give_the_same_t(simulate, tmp_path):
    ran = simulate("hpc2", "--traces", 9001, "--no-masks", "--noise", 1, "--save-traces")
    traces, labels = np.load(ran.json["trace_file"]), np.load(ran.json["labels"])
    assert np.bincount(labels).tolist() == ran.json["traces"]
    assert 0.45 < (labels[1:] != labels[:-1]).mean() < 0.55
    groups = (traces[labels == group].astype(float) for group in (0, 1))
    expected = stats.ttest_ind(*groups, equal_var=False).statistic
    np.testing.assert_allclose(np.load(tmp_path / "t_values.npz")["t"][0], expected, atol=1e-8)


SHARDED = ("hpc2", "--traces", 30_000)


def test_the_result_depends_on_the_seed_and_not_on_the_workers(simulate):
    alone = simulate(*SHARDED, "--workers", 1).json
    assert simulate(*SHARDED, "--workers", 3).json == alone
    assert simulate(*SHARDED, "--seed", 2).json["orders"] != alone["orders"]


def test_an_interrupted_run_resumes(simulate, tmp_path, monkeypatch):
    whole, work, started = simulate(*SHARDED).json, Experiment.__call__, []

    def interrupted_once(experiment, shard):
        started.append(shard.start)
        if len(started) == 4:
            raise KeyboardInterrupt
        return work(experiment, shard)

    monkeypatch.setattr(Experiment, "__call__", interrupted_once)
    words = *SHARDED, "--workers", 1, "--state", tmp_path / "state.npz"
    assert simulate(*words).status == 130
    assert simulate(*words).json == whole
    assert len(started) == len(set(started)) + 1
    assert simulate(*words, "--model", "toggles").status == 2


def test_a_cluster_gives_the_same_result(simulate):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        remote = simulate(*SHARDED, "--cluster", cluster.scheduler_address).json
    assert remote == simulate(*SHARDED).json


def test_a_given_netlist_must_fit_the_design(simulate):
    netlist = build_netlist(load_design("hpc2"), "asic") / NETLIST
    assert simulate("hpc2", "--netlist", netlist, "--traces", 2000).status == 0
    ran = simulate("hpc2", "--order", 2, "--netlist", netlist, "--traces", 2000)
    assert ran.status == 2
    assert "has no 3-bit input" in ran.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--traces", 0], "1 or more"),
        (["--traces", 10**12], "at most"),
        (["--traces", 9, "--noise", "nan"], "positive"),
        (["--traces", 9, "--test", "accept-reject"], "no test accept-reject"),
        (["--traces", 9, "--order", 8], "the highest is 8"),
        (["--traces", 9, "--save-traces", "--state", "state.npz"], "one whole local run"),
    ],
)
def test_bad_input(simulate, words, cause):
    ran = simulate("hpc2", *words)
    assert ran.status == 2
    assert cause in ran.err


def test_the_state_of_a_mismatch_is_no_pass(simulate, tmp_path, monkeypatch):
    state = tmp_path / "state.npz"
    assert simulate("hpc2", "--traces", 4096, "--state", state).status == 0

    def mismatch(*_):
        raise DesignError("an output was wrong")

    monkeypatch.setattr("msntrup.tvla.simulation.campaign.run_campaign", mismatch)
    assert simulate("hpc2", "--traces", 8192, "--state", state).status == 1
    assert assess(State.load(state), 1).doubts == ["an output was wrong"]
