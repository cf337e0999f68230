# SPDX-License-Identifier: Apache-2.0
"""Stimuli go through the UART of the Verilated harness, and its waveform becomes traces."""

import os
from dataclasses import replace

import numpy as np
import pytest

from msntrup.design import load_design
from msntrup.errors import InputError
from msntrup.tvla.harness.host import Harness
from msntrup.tvla.harness.rehearsal import TIMEOUT, Recording, simulated_board
from msntrup.tvla.harness.stimuli_file import read_stimuli, write_stimuli


@pytest.fixture
def analyze(msntrup, tmp_path):
    def run(module, path):
        ran = msntrup(
            "tvla", "harness", module, "--simulate", path, "--out", tmp_path, "--seed", 1, "--json"
        )
        assert (ran.status, ran.json["verdict"]) == (0, "match")
        assert ran.json["trigger_cycles"] == [load_design(module).latency + 2]
        traces, labels = ran.json["traces_file"], path.with_name("labels.npy")
        return msntrup(
            "tvla", "analyze", traces, "--labels", labels, "--out", tmp_path / "tvla", "--json"
        )

    return run


@pytest.fixture
def capture(msntrup, tmp_path):
    def run(module, path, *words, power_up=1):
        with simulated_board(load_design(module), Recording(tmp_path), power_up) as port:
            return msntrup("tvla", "capture", path, "--port", port, "--timeout", TIMEOUT, *words)

    return run


def test_clean_with_masks(stimuli, analyze):
    ran = analyze("hpc2", stimuli("hpc2", "--traces", 4000))
    assert (ran.status, ran.json["verdict"]) == (0, "no leak")
    assert ran.json["orders"][1]["halves_agree"], "the same traces must leak at order 2"


def test_leaks_without_masks(stimuli, analyze):
    ran = analyze("hpc2", stimuli("hpc2", "--traces", 400, "--no-masks"))
    assert (ran.status, ran.json["verdict"]) == (1, "leak")


def test_leaks_with_shared_inputs_but_no_random_bits(stimuli, analyze):
    path = stimuli("hpc2", "--traces", 1000)
    write_stimuli(replace(read_stimuli(path), masks=False), path)
    assert analyze("hpc2", path).json["verdict"] == "leak"


def test_a_trace_depends_on_no_earlier_one(stimuli, capture, tmp_path):
    path = stimuli("hpc2", "--traces", 100, "--no-masks")
    assert capture("hpc2", path).status == 0
    fixed = Recording(tmp_path).traces()[read_stimuli(path).labels == 0]
    assert len(fixed) == 50
    assert len(np.unique(fixed, axis=0)) == 1


@pytest.mark.parametrize("power_up", range(12))
def test_starts_from_any_state(stimuli, capture, tmp_path, power_up):
    assert capture("hpc2", stimuli("hpc2", "--traces", 4), power_up=power_up).status == 0
    assert [pulse.cycles for pulse in Recording(tmp_path).pulses()] == [4] * 4


def test_a_users_design_with_every_kind_of_port(stimuli, capture, mixed):
    ran = capture(mixed, stimuli(mixed, "--traces", 40), "--json")
    assert ran.json == {"verdict": "match", "traces": 40}


def test_part_of_a_file(stimuli, capture, tmp_path):
    path = stimuli("hpc2", "--traces", 10)
    changed = read_stimuli(path)
    changed.answers[[*range(6), 9], 0] ^= 1  # so that any other trace is a mismatch
    write_stimuli(changed, path)
    assert capture("hpc2", path, "--first", 6, "--count", 3, "--pause", 0.001).status == 0
    assert len(Recording(tmp_path).pulses()) == 3


@pytest.mark.parametrize("byte", [0, -1])
def test_a_wrong_answer_stops_the_capture(stimuli, capture, mixed, byte):
    path = stimuli(mixed, "--traces", 10)
    changed = read_stimuli(path)
    changed.answers[7, byte] ^= 1
    write_stimuli(changed, path)
    ran = capture(mixed, path, "--json")
    assert (ran.status, ran.json["verdict"], ran.json["traces"]) == (1, "mismatch", 7)


def test_without_a_reference_the_fixed_answers_must_agree(stimuli, capture, mixed):
    path = stimuli(mixed, "--traces", 10)
    bare = replace(read_stimuli(path), answers=None)
    write_stimuli(bare, path)
    assert capture(mixed, path, "--json").json["verdict"] == "consistent"
    write_stimuli(replace(bare, labels=bare.labels * 0), path)
    assert capture(mixed, path, "--json").json["verdict"] == "mismatch"


def test_another_designs_stimuli_are_refused(stimuli, capture):
    ran = capture("hpc2", stimuli("hpc2", "--order", 2, "--traces", 2))
    assert ran.status == 2
    assert "not built for hpc2 at order 2" in ran.err


def test_nothing_runs_before_the_generator_is_seeded(stimuli, tmp_path):
    drawn = read_stimuli(stimuli("hpc2", "--traces", 2, "--no-masks"))
    with simulated_board(load_design("hpc2"), Recording(tmp_path)) as port:
        with Harness(port, drawn, timeout=0.2) as early, pytest.raises(InputError, match="0 of 7"):
            early.run(0)
        with Harness(port, drawn, timeout=TIMEOUT) as harness:
            harness.set_up()
            harness.run(0)
    assert len(Recording(tmp_path).pulses()) == 1


def test_a_garbled_reply_is_an_error(stimuli):
    drawn = read_stimuli(stimuli("hpc2", "--traces", 2))
    board, host = os.openpty()
    with Harness(os.ttyname(host), drawn) as harness, pytest.raises(InputError, match="garbled"):
        os.write(board, b"R\0\1\0\0\0\0")
        harness.run(0)
    os.close(board)
    os.close(host)
