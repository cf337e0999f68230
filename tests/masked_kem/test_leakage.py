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
    assert run("tvla", "simulate", *TOY, *words).status == 1


def test_many_traces_give_r_and_one_does_not(run):
    words = ("attack", "ephemeral", *TOY, "--operation", "encaps", "--module", "u_bytes")
    assert run(*words, "--traces", 2, "--repeats", 256).json["mean_wrong"] < 4
    assert run(*words, "--traces", 8).json["verdict"] == "not broken"


def test_the_attack_refuses_a_core(run):
    ran = run("attack", "ephemeral", "core", "--params", "toy", "--traces", 1)
    assert ran.status == 2 and "samples no secret" in ran.out + ran.err
