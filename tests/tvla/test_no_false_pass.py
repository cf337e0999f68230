"""Ways in which a verdict could lose what speaks against a pass."""

import numpy as np

from msntrup.tvla.api import State, assess


def leaking_at_order_two(path, seed):
    rng = np.random.default_rng(seed)
    labels, mask = rng.integers(0, 2, (2, 2000))
    traces = rng.normal(0, 0.3, (2000, 8))
    traces[:, 3] += mask + (mask ^ labels)
    np.savez(path, traces=traces, labels=labels)
    return path


def test_two_labelled_files_are_not_two_groups(msntrup, tmp_path):
    files = [leaking_at_order_two(tmp_path / f"{day}.npz", day) for day in (1, 2)]
    options = ("--order", 2, "--out", tmp_path / "out")
    ran = msntrup("tvla", "analyze", *files, *options)
    assert (ran.status, "--group-by labels" in ran.err) == (2, True)
    assert msntrup("tvla", "analyze", *files, "--group-by", "labels", *options).status == 1


def test_a_saved_state_is_judged_at_its_own_order(msntrup, tmp_path):
    capture, state = leaking_at_order_two(tmp_path / "one.npz", 1), tmp_path / "state.npz"
    out = ("--out", tmp_path / "out")
    assert msntrup("tvla", "analyze", capture, "--order", 2, "--state", state, *out).status == 1
    assert msntrup("tvla", "analyze", state, *out).status == 1
    assert assess(State.load(state), judged_orders=1).verdict == "no leak"


def test_a_loaded_state_keeps_the_captures_doubts(msntrup, tmp_path):
    traces = np.random.default_rng(1).normal(size=(400, 8))
    traces[::4, 2] = np.nan
    np.savez(tmp_path / "nan.npz", traces=traces, labels=np.arange(400) % 2)
    options = ("--state", tmp_path / "state.npz", "--out", tmp_path / "out", "--json")
    ran = msntrup("tvla", "analyze", tmp_path / "nan.npz", *options)
    assert ran.status == 3
    assert assess(State.load(tmp_path / "state.npz"), 1).doubts == ran.json["doubts"]
