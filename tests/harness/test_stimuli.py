# SPDX-License-Identifier: Apache-2.0
import json
import sys

import numpy as np
import pytest

from msntrup.errors import InputError
from msntrup.tvla.harness.host import trigger_bits
from msntrup.tvla.harness.stimuli_file import read_stimuli


def unmasked(drawn):
    return np.bitwise_xor.reduce(drawn.shares, axis=1)


def distinct(rows):
    return len(np.unique(rows, axis=0))


@pytest.mark.parametrize("seed", [0, 1])
def test_groups_are_interleaved_and_freshly_shared(stimuli, seed):
    path = stimuli("add64", "--order", 2, "--traces", 1000, "--seed", seed)
    drawn, labels = read_stimuli(path), np.load(path.with_name("labels.npy"))
    assert (labels == drawn.labels).all()
    assert labels.sum() == 500
    assert 400 < np.count_nonzero(np.diff(labels)) < 600
    assert distinct(unmasked(drawn)[labels == 0]) == 1
    assert distinct(unmasked(drawn)) == 501
    assert all(distinct(drawn.shares[:, share]) == 1000 for share in range(3))
    x, y = unmasked(drawn).view("<u8")[:, :2].T
    assert (drawn.answers[:, :8].copy().view("<u8")[:, 0] == x + y).all()


def test_no_masks(stimuli):
    drawn = read_stimuli(stimuli("add13", "--traces", 10, "--no-masks"))
    assert not drawn.masks
    assert not drawn.shares[:, 1:].any()


def test_seed_repeats_and_fixed_picks_the_input(stimuli):
    options = ((), (), ("--seed", 2), ("--fixed", 1))
    files = [read_stimuli(stimuli("add64", "--traces", 10, *words)) for words in options]
    assert [(each.shares == files[0].shares).all() for each in files] == [True, True, False, False]
    fixed = [unmasked(each)[each.labels == 0][0].tobytes() for each in files]
    assert fixed[0] == fixed[2] != fixed[3]


def test_a_cores_keys_span_batches(stimuli):
    drawn = read_stimuli(stimuli("--params", "toy", "--traces", 515))
    assert distinct(unmasked(drawn)[drawn.labels == 0]) == 1
    assert distinct(unmasked(drawn)) == distinct(drawn.answers) == 258
    assert trigger_bits(drawn, ["Multiply-F", "wipe"]) == 0b1000001
    with pytest.raises(InputError, match="unknown phase 'x'"):
        trigger_bits(drawn, ["x"])


def test_labels_are_not_replaced_by_accident(msntrup, stimuli):
    path = stimuli("hpc2", "--traces", 100)
    before = path.read_bytes()
    again = ("tvla", "stimuli", "hpc2", "--traces", 100, "--out", path.parent)
    ran = msntrup(*again)
    assert (ran.status, "give --out or --force" in ran.err) == (2, True)
    assert path.read_bytes() == before
    assert msntrup(*again, "--force").status == 0
    assert path.read_bytes() != before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("ip", "--params", "toy", "--traces", 2), "a pipeline or described operations"),
        (("hpc2", "--traces", 10**12), "write several files"),
        (("hpc2", "--traces", 2, "--test", "accept-reject"), "no test"),
    ],
)
def test_refused_stimuli(msntrup, tmp_path, words, cause):
    ran = msntrup("tvla", "stimuli", *words, "--out", tmp_path / "out")
    assert (ran.status, cause in ran.err) == (2, True)
    assert not (tmp_path / "out").exists()


def newer(arrays):
    header = json.loads(arrays["header"].tobytes()) | {"version": 2}
    return arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (newer, "version 1"),
        (lambda arrays: arrays | {"shares": arrays["shares"][1:]}, "do not fit"),
        (lambda arrays: arrays | {"labels": arrays["labels"].astype(object)}, "cannot be read"),
        (lambda arrays: {"traces": arrays["shares"]}, "cannot be read"),
    ],
)
def test_refused_files(msntrup, stimuli, tmp_path, change, cause):
    path = stimuli("hpc2", "--traces", 4)
    with np.load(path) as archive:
        arrays = dict(archive)
    np.savez(path, **change(arrays))
    ran = msntrup("tvla", "capture", path, "--port", tmp_path / "none")
    assert ran.status == 2
    assert str(path) in ran.err
    assert cause in ran.err


def test_refused_captures(msntrup, stimuli, tmp_path, monkeypatch):
    command = ("tvla", "capture", stimuli("hpc2", "--traces", 4), "--port", tmp_path / "none")
    assert "cannot be opened" in msntrup(*command).err
    assert "traces 0 to 3 only" in msntrup(*command, "--first", 2, "--count", 3).err
    monkeypatch.setitem(sys.modules, "serial", None)
    assert "msntrup[capture]" in msntrup(*command).err
