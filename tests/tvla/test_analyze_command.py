# SPDX-License-Identifier: Apache-2.0
"""`msntrup tvla analyze`: groups, windows, preparation and states."""

import re

import numpy as np
import pytest


def test_two_sets_equal_one_set_with_labels(capture, analyze_cli, reference_t, tmp_path):
    for group in (0, 1):
        np.save(tmp_path / f"{group}.npy", capture.traces[capture.groups == group])
    np.save(tmp_path / "a.npy", capture.traces[:150])
    np.save(tmp_path / "b.npy", capture.traces[150:])
    expected = [reference_t(capture.traces, capture.groups, order) for order in (1, 2)]
    for words in (
        (tmp_path / "0.npy", tmp_path / "1.npy"),
        (capture.path, "--labels", capture.labels),
        (tmp_path / "a.npy", tmp_path / "b.npy", "--labels", capture.labels),
    ):
        ran = analyze_cli(*words)
        assert (ran.status, ran.json["traces"], ran.json["orders"][0]["at"]) == (1, [200, 200], 17)
        assert np.load(ran.json["files"]["t_values"])["t"] == pytest.approx(np.array(expected))


def test_which_orders_are_listed_and_judged(capture, analyze_cli):
    capture.traces[:, 17] = 1000 + (capture.traces[:, 0] - 1000) * (1 + 3 * capture.groups)
    np.save(capture.path, capture.traces)
    for words, status, listed in (
        ((), 0, 2),
        (("--order", 2), 1, 3),
        (("--max-order", 1), 0, 1),
        (("--max-order", 5), 1, 5),
        (("--order", 2, "--threshold", 50), 0, 3),
        (("--threshold", 1), 1, 2),
    ):
        ran = analyze_cli(capture.path, "--labels", capture.labels, *words)
        assert (ran.status, len(ran.json["orders"])) == (status, listed), words


def test_windows_keep_the_recorded_numbering(capture, analyze_cli, reference_t):
    words = "--samples", "10:30", "--traces", "50:350"
    first = analyze_cli(capture.path, "--labels", capture.labels, *words).json["orders"][0]
    expected = reference_t(capture.traces[50:350], capture.groups[50:350], 1)
    assert (first["at"], first["max_abs_t"]) == (17, pytest.approx(abs(expected[17])))


def test_groups_from_fields(capture, analyze_cli, tmp_path):
    texts = np.random.default_rng(1).integers(0, 256, (400, 4), dtype=np.uint8)
    texts[capture.groups == 0] = 0xDA, 0x39, 0xA3, 0xEE
    flags = np.column_stack([texts[:, 0], 4 * capture.groups + 1])
    np.savez(
        tmp_path / "a.npz", traces=capture.traces, text=texts, flags=flags, group=capture.groups
    )
    expected = analyze_cli(capture.path, "--labels", capture.labels).json["orders"]
    for words in (
        (),
        ("--group-by", "group"),
        ("--group-by", "text"),
        ("--group-by", "text[1:4]", "--fixed", "39A3ee"),
        ("--group-by", "flags[1]", "--bit", 2),
        ("--group-by", "flags", "--bit", 10),
    ):
        assert analyze_cli(tmp_path / "a.npz", *words).json["orders"] == expected, words


def jittered(capture, shifts):
    rng = np.random.default_rng(2)
    traces = rng.normal(0, 8, 300) + rng.normal(size=(400, 300))
    traces[:, 150] += 1.5 * capture.groups * (np.ptp(shifts) > 2)
    np.save(capture.path, [np.roll(*pair) for pair in zip(traces, shifts, strict=True)])
    return capture.path, "--labels", capture.labels, "--samples", "10:290"


def test_alignment_uncovers_a_leak(capture, analyze_cli):
    words = jittered(capture, np.random.default_rng(3).integers(-4, 5, 400))
    assert analyze_cli(*words).status == 0
    result = analyze_cli(*words, "--align", 8, "--align-window", "50:120").json
    assert result["verdict"] == "leak"
    assert abs(result["orders"][0]["at"] - 150) <= 1
    assert "alignment shifted" in result["notes"][0]


def test_alignment_does_not_hide_a_timing_leak(capture, analyze_cli):
    ran = analyze_cli(*jittered(capture, 2 * capture.groups), "--align", 5)
    assert ran.status == 3
    assert "timing leak" in ran.json["doubts"][0]


def test_outlier_removal_uncovers_a_leak(capture, analyze_cli):
    capture.traces[[5, 300], 17] = 30_000
    np.save(capture.path, capture.traces)
    assert analyze_cli(capture.path, "--labels", capture.labels).status == 3
    result = analyze_cli(capture.path, "--labels", capture.labels, "--outliers", 8).json
    assert (result["verdict"], sum(result["traces"])) == ("leak", 398)
    assert re.search("traces 5 of .*, 300 of", result["notes"][0])


def test_outlier_removal_does_not_hide_a_leak(capture, analyze_cli):
    capture.traces[np.flatnonzero(capture.groups)[::5], 3] = 30_000
    np.save(capture.path, capture.traces)
    ran = analyze_cli(capture.path, "--labels", capture.labels, "--outliers", 8, "--samples", ":9")
    assert ran.status == 3
    assert "commoner in one group" in ran.json["doubts"][0]


def test_a_state_resumes_and_counts_no_trace_twice(capture, analyze_cli, tmp_path):
    words = "--labels", capture.labels, "--state", tmp_path / "state.npz"
    whole = analyze_cli(capture.path, "--labels", capture.labels).json["orders"][1]["max_abs_t"]
    assert sum(analyze_cli(capture.path, *words, "--traces", "70:130").json["traces"]) == 60
    renamed = capture.path.rename(tmp_path / "renamed.npy")
    for _ in range(2):
        result = analyze_cli(renamed, *words).json
        assert result["traces"] == [200, 200]
        assert result["orders"][1]["max_abs_t"] == pytest.approx(whole)
    saved = (tmp_path / "state.npz").read_bytes()
    assert "highest order = 2" in analyze_cli(renamed, *words, "--order", 3).err
    np.savetxt(capture.labels, 1 - capture.groups, "%d")
    assert "have changed" in analyze_cli(renamed, *words).err
    assert (tmp_path / "state.npz").read_bytes() == saved


def test_states_merge_unless_they_overlap(capture, analyze_cli, msntrup, tmp_path):
    a, b, both = (tmp_path / name for name in ("a.npz", "b.npz", "both.npz"))
    words = capture.path, "--labels", capture.labels, "--samples", "10:"
    analyze_cli(*words, "--traces", ":111", "--state", a)
    analyze_cli(*words, "--traces", "111:", "--state", b)
    merged, whole = analyze_cli(a, b, "--state", both).json, analyze_cli(*words).json
    assert merged["orders"][0]["max_abs_t"] == pytest.approx(whole["orders"][0]["max_abs_t"])
    assert merged["orders"][0]["at"] == 17
    assert msntrup("tvla", "info", both, "--json").json["groups"] == [200, 200]
    assert "counted twice" in analyze_cli(both, a).err
    assert "exists" in analyze_cli(a, "--state", b).err


def test_a_set_against_itself_is_no_pass(capture, analyze_cli):
    assert analyze_cli(capture.path, capture.path).status == 3
    capture.labels.write_text("0\n1\n" * 400)
    assert "repeats" in analyze_cli(capture.path, capture.path, "--labels", capture.labels).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no groups"),
        ("missing.npy", "missing.npy: no such file"),
        ("--labels short.txt", "number 60, but traces.npy has 400 traces; .* --transpose"),
        ("--labels labels.txt --samples 50:70", "outside the 60 samples"),
        ("--labels labels.txt --traces 9:3", "empty"),
        ("--labels labels.txt --samples 5", "not a window"),
        ("--labels labels.txt --bivariate 5:6", "2 to 2000"),
        ("--labels labels.txt --max-order 9", "the highest is 8"),
        ("--labels labels.txt --threshold nan", "not a positive number"),
        ("--labels labels.txt --align 60", "cannot shift"),
        ("--labels labels.txt --state traces.npy", "not a TVLA state"),
        ("--group-by key", "no field 'key'"),
        ("--bit 1", "need --group-by"),
    ],
)
def test_bad_input_gets_one_message(words, cause, capture, analyze_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.txt").write_text("0\n1\n" * 30)
    ran = analyze_cli("traces.npy", *words.split())
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert re.search(cause, ran.err)
