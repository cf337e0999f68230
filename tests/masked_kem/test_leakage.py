# SPDX-License-Identifier: Apache-2.0
"""The t-test and the one-trace attack on the masked KEM."""

import pytest

TOY = ("kem", "--params", "toy", "--config", "small")


@pytest.fixture
def run(msntrup, tmp_path):
    return lambda *words: msntrup(*words, "--seed", 1, "--out", tmp_path, "--json")


@pytest.mark.parametrize("traces", [1024, pytest.param(20_000, marks=pytest.mark.signoff)])
@pytest.mark.parametrize("operation", ["keygen", "encaps"])
def test_no_leak_at_first_order(run, operation, traces):
    ran = run("tvla", "simulate", *TOY, "--operation", operation, "--traces", traces)
    assert ran.status == 0, ran.json["leaks"]


@pytest.mark.signoff
@pytest.mark.parametrize("operation", ["keygen", "encaps"])
def test_it_leaks_without_masks(run, operation):
    words = "--operation", operation, "--traces", 1024, "--no-masks"
    assert run("tvla", "simulate", *TOY, *words).json["verdict"] == "leak"


def test_one_trace_shows_the_key_store_leak_and_does_not_give_r(run):
    words = ("attack", "ephemeral", *TOY, "--operation", "encaps", "--module", "u_bytes")
    report = run(*words, "--traces", 4).json
    assert report["verdict"] == "not broken" and report["attacks"][0]["information"]


@pytest.mark.signoff
def test_many_traces_of_one_r_beat_a_blind_guess(run):
    words = ("attack", "ephemeral", "--operation", "encaps", "--module", "u_bytes")
    report = run(*words, "--traces", 2, "--repeats", 256).json
    assert report["mean_wrong"] < 0.7 * report["blind_wrong"]


def test_the_attack_refuses_a_core(run):
    ran = run("attack", "ephemeral", "core", "--params", "toy", "--traces", 1)
    assert ran.status == 2 and "samples no secret" in ran.out + ran.err
