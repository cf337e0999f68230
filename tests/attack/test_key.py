# SPDX-License-Identifier: Apache-2.0
"""`attack key` on the toy set: it succeeds where it should, and its controls fail."""

import numpy as np
import pytest

from msntrup.design import MASKED_CORE, load_design
from msntrup.model import keygen
from msntrup.netlists.synthesis import synthesize
from msntrup.tvla.attack.ciphertexts import Family, choose_ciphertexts
from msntrup.tvla.attack.device import Device, View
from msntrup.tvla.attack.key import KeyPlan, checkpoints, prepare_searches
from msntrup.tvla.attack.profile import Secret
from msntrup.tvla.simulation.program import PowerModel

# One share drives a lane for each of the toy's coefficients, as it drives dozens at full size.
UNHARDENED = {"Hardened": 0, "R3Split": 0, "R3Lanes": 29, "RqRows": 8}
CONTROL = "--config", "small", *(f"--set={name}={value}" for name, value in UNHARDENED.items())
CHANCE = 6  # a blind guess has 12 of the 29 coefficients wrong, and another key about 16


@pytest.fixture
def attack(msntrup, tmp_path):
    common = "--params", "toy", "--seed", 1, "--out", tmp_path, "--json"
    return lambda *words: msntrup("attack", "key", *common, *words)


def test_the_plain_core_falls(attack, tmp_path):
    ran = attack("--plain", "--traces", 8, "--profile", 512)
    assert (ran.status, ran.json["wrong"], ran.json["verdict"]) == (1, 0, "broken")
    assert ran.json["estimated_traces"] is None
    assert "data:image/png" in (tmp_path / "report.html").read_text()


def test_the_unhardened_core_falls_in_the_product_by_ginv(attack):
    ran = attack(*CONTROL, "--traces", 512, "--profile", 4096)
    assert (ran.status, ran.json["wrong"]) == (1, 0)
    assert ran.json["phase"] == "multiply_ginv"
    assert ran.json["module"].startswith("u_r3")


def test_templates_of_one_module_serve_on_total_power(attack):
    ran = attack(*CONTROL, "--traces", 512, "--profile", 4096, "--learn-from", "u_r3")
    assert (ran.status, ran.json["channel"], ran.json["phase"]) == (1, "total", "multiply_ginv")
    ran = attack(*CONTROL, "--traces", 512, "--learn-from", "u_store", "--profile", 512)
    assert (ran.status, ran.json["phase"]) == (0, None)


def test_shuffled_labels_give_nothing_and_are_not_called_secure(msntrup, tmp_path):
    words = "--params", "toy", "--plain", "--traces", 512, "--seed", 1, "--out", tmp_path
    ran = msntrup("attack", "key", *words, "--shuffled", "--profile", 512)
    verdict, wrong, *_ = ran.out.replace("NOT BROKEN", "NOT_BROKEN").split()
    assert (ran.status, verdict) == (0, "NOT_BROKEN:")
    assert int(wrong) > CHANCE
    assert "does not show that the core is secure" in ran.out


def test_the_guess_follows_the_traces_and_no_other_key():
    design = load_design(MASKED_CORE, 1, "toy", "small", UNHARDENED)
    device = Device(design, synthesize(design, "asic"), PowerModel.TOGGLES)
    params, rng = device.params, np.random.default_rng(2)
    (public_key, key), (_, wrong_key) = (keygen(params, rng.bytes) for _ in range(2))
    ciphertexts, _ = choose_ciphertexts(Family.CONSTANT, params, public_key, rng.bytes)
    plan = KeyPlan(512, 0, [View("u_r3")])
    (search,) = prepare_searches(device, plan, public_key, ciphertexts, rng, print).values()
    search.add(device.record([key] * 512, ciphertexts, rng, ["u_r3"]).power["u_r3"])
    guess = search.guess()
    assert (guess == Secret.F.of(params, key)).all()
    assert (guess != Secret.F.of(params, wrong_key)).sum() > CHANCE


def test_too_few_traces_give_an_estimate_that_comes_true(attack):
    noisy = "--plain", "--profile", 512, "--noise", 1000
    few = attack(*noisy, "--traces", 2)
    assert (few.status, few.json["verdict"]) == (0, "not broken")
    estimate = few.json["estimated_traces"]
    enough = attack(*noisy, "--traces", 4 * estimate)
    assert estimate / 4 <= enough.json["traces_to_break"] <= 4 * estimate


@pytest.mark.parametrize("traces", [1, 2, 3, 1024, 50_000])
def test_checkpoints_end_with_the_last_trace(traces):
    stops = checkpoints(traces)
    assert stops[-1] == traces
    assert stops == sorted(set(stops))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--plain", "--module", "u_nothing"], "no module 'u_nothing'"),
        (["--plain", "--noise", "-1"], "--noise"),
        (["--plain", "--profile", 10**9], "above the limit"),
        ([*CONTROL, "--module", "u_r3", "--learn-from", "u_bytes"], "no part of u_bytes"),
        (["sha512"], "sha512"),
    ],
)
def test_bad_input_is_named(attack, words, cause):
    ran = attack("--traces", 8, *words)
    assert ran.status == 2
    assert cause in ran.err
