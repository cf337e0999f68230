# SPDX-License-Identifier: Apache-2.0
"""`tvla snr`, `tvla cpa` and `tvla template`: attacks that must work, and ones that must not."""

import numpy as np
import pytest

from msntrup.tvla.api import Stream, cpa, snr
from msntrup.tvla.formats.labels import read_classes
from msntrup.tvla.leakage.aes import SBOX

KEY = np.array([0x2B, 0x7E, 0x15], np.uint8)
AES = "msntrup.tvla.leakage.aes:sbox_weight"
FUNCTIONS = """
import numpy as np
from msntrup.tvla.leakage.aes import SBOX
def weight(data, key): return np.bitwise_count(SBOX[data ^ key])
def flat(data): return data[:, 0]
def broken(data): return 1 / 0
def absent(nonce): return nonce
"""


def capture(path, count, seed, key=KEY, masked=False, shuffled=False):
    """S-box n leaks at sample 5 + n. With masks, it does so together with sample 15 + n."""
    rng = np.random.default_rng(seed)
    data, masks = rng.integers(0, 256, (2, count, 3), np.uint8)
    traces = rng.normal(50, 0.5, (count, 24))
    traces[:, 5:8] += np.bitwise_count(SBOX[data ^ key] ^ masks * masked)
    traces[:, 15:18] += np.bitwise_count(masks)
    data = rng.permutation(data) if shuffled else data
    np.savez(path, traces=traces, data=data, key=np.tile(key, (count, 1)))
    return path


@pytest.fixture
def tvla(msntrup, tmp_path, monkeypatch):
    """Without drawing, which takes most of a small run's time, unless `draw` is set."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(FUNCTIONS)

    def run(*words, draw=False):
        with monkeypatch.context() as patch:
            if not draw:
                patch.setattr("msntrup.tvla.leakage.report.png", lambda _: b"")
            return msntrup("tvla", *words, "--json")

    return run


@pytest.mark.parametrize(
    ("name", "function", "key"),
    [
        ("aes128_sb_ciph_{}.trs", AES, "0fec9ca47fb2f2fd4df14dcb93aa4967"),
        ("cw/Tutorial_B5.cwp", f"{AES}_textin", "2b7e151628aed2a6abf7158809cf4f3c"),
    ],
)
def test_cpa_finds_the_keys_of_recorded_sets(tvla, shared, name, function, key):
    ran = tvla("cpa", shared / "traces" / name.format(key), "--leakage", function)
    assert (ran.status, bytes(ran.json["best"]).hex()) == (1, key)


def test_cpa_ranks_the_key_and_draws(tvla, tmp_path):
    ran = tvla("cpa", capture("a.npz", 400, 1), "--leakage", AES, "--key", "2B7E15", draw=True)
    assert (ran.status, ran.json["ranks"]) == (1, [1, 1, 1])
    assert [target["at"] for target in ran.json["targets"]] == [5, 6, 7]
    assert ran.json["disclosed_after"] <= 60 and ran.json["growth"][-1]["traces"] == 400
    assert (tmp_path / ran.json["files"]["rank"]).read_bytes().startswith(b"\x89PNG")


def test_cpa_fails_with_shuffled_data_or_a_wrong_key(tvla):
    shuffled = capture("a.npz", 400, 1, shuffled=True)
    ran = tvla("cpa", shuffled, "--leakage", AES, "--key", "2b7e15")
    assert ran.status == 0 and min(ran.json["ranks"]) > 3
    ran = tvla("cpa", capture("b.npz", 400, 1), "--leakage", AES, "--key", "1,2,3")
    assert (ran.status, ran.json["disclosed_after"]) == (3, None) and min(ran.json["ranks"]) > 3


def test_masked_leakage_needs_centred_products(tvla):
    words = "cpa", capture("a.npz", 1500, 2, masked=True), "--leakage", AES, "--key", "2b7e15"
    assert tvla(*words).status == 0
    ran = tvla(*words, "--samples", "2:20", "--product", "4:9,14:19")
    assert (ran.status, ran.json["ranks"]) == (1, [1, 1, 1])
    assert [target["at"] for target in ran.json["targets"]] == [[5, 15], [6, 16], [7, 17]]

    saved = np.load("a.npz")
    centred = saved["traces"] - saved["traces"].mean(axis=0)
    predicted = np.bitwise_count(SBOX[saved["data"][:, 0] ^ KEY[0]])
    expected = np.corrcoef(predicted, centred[:, 5] * centred[:, 15])[0, 1]
    assert ran.json["targets"][0]["correlation"] == pytest.approx(expected)
    cubes = cpa("a.npz", AES, order=3).correlation.of_target(0)[KEY[0], 5]
    assert cubes == pytest.approx(np.corrcoef(predicted, centred[:, 5] ** 3)[0, 1])


def test_snr_by_a_field_and_by_a_function(tvla):
    ran = tvla("snr", capture("a.npz", 3000, 3), "--group-by", "DATA[1:3]", draw=True)
    assert ran.status == 1
    assert [(p["label"], p["at"]) for p in ran.json["peaks"]] == [("DATA[1]", 6), ("DATA[2]", 7)]
    peaks = tvla("snr", "a.npz", "--label-by", "mine.py:weight", "--samples", "3:").json["peaks"]
    assert [peak["at"] for peak in peaks] == [5, 6, 7]
    assert peaks[0]["max_snr"] == pytest.approx(2 / 0.25, rel=0.1)
    shuffled = capture("b.npz", 3000, 3, shuffled=True)
    assert tvla("snr", shuffled, "--group-by", "data", "--max-order", 3).status == 0
    assert tvla("snr", shuffled, "--group-by", "data", "--traces", ":100").status == 3


def test_snr_finds_masked_leakage_at_order_2_only(tvla, tmp_path):
    rng = np.random.default_rng(4)
    secrets, masks = rng.integers(0, 4, (2, 4000))
    traces = rng.normal(0, 0.5, (4000, 8))
    traces[:, 3] += np.bitwise_count(masks) + np.bitwise_count(masks ^ secrets)
    traces[17, 0] = np.nan
    np.save("traces.npy", traces)
    (tmp_path / "labels.txt").write_text("Label\r\n\r\n" + "\r\n".join(map(str, secrets)))
    ran = tvla("snr", "traces.npy", "--labels", "labels.txt", "--order", 2)
    assert ran.status == 1
    assert [peak["max_snr"] > peak["threshold"] for peak in ran.json["peaks"]] == [False, True]
    assert ran.json["notes"] == ["left out 1 trace with NaN or an infinity"]
    halves = snr(Stream(traces[:999], traces[999:]), secrets, max_order=2)
    assert halves.values[1, 0, 3] == pytest.approx(ran.json["peaks"][1]["max_snr"])


@pytest.mark.parametrize(
    "text", ["7\n0\n12\n", "7, 0, 12", "Run 4\r\nTrace;Label\r\n2;12\r\n0;7,0\r\n\r\n1;0\r\n"]
)
def test_classes_as_people_save_them(tmp_path, text):
    (path := tmp_path / "labels.csv").write_text(text)
    assert read_classes(path).read().ravel().tolist() == [7, 0, 12]


@pytest.mark.parametrize("masked", [False, True])
def test_templates_recover_another_key(tvla, masked):
    known = capture("a.npz", 8000, 5, KEY + 1, masked)
    method = ("--components", 6) if masked else ("--reduce", "lda", "--points", 4)
    attack = "--attack", capture("b.npz", 1500 if masked else 40, 6, KEY, masked), "--leakage", AES
    ran = tvla(
        "template", known, "--label-by", "mine.py:weight", *method, *attack, "--key", "2b7e15"
    )
    assert (ran.status, ran.json["ranks"]) == (1, [1, 1, 1])
    assert masked or all(label["information"] > 1 for label in ran.json["held_out"])


def test_templates_of_shuffled_labels_fail(tvla):
    known = capture("a.npz", 4000, 5, shuffled=True)
    attack = "--attack", capture("b.npz", 40, 6), "--leakage", AES, "--key", "2b7e15"
    ran = tvla("template", known, "--label-by", "mine.py:weight", *attack, draw=True)
    assert ran.status == 0
    for label in ran.json["held_out"]:
        assert label["information"] < 0 and abs(label["accuracy"] - label["chance"]) < 0.05


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["snr"], "no labels"),
        (["snr", "--group-by", "key"], "the same in every trace"),
        (["snr", "--labels", "short.txt"], "number 3, but there are 50"),
        (["snr", "--labels", "blank.csv"], "only numbers the traces"),
        (["snr", "--group-by", "data", "a.npz"], "repeats the traces"),
        (["cpa", "--leakage", "mine.py"], "FILE.py:FUNCTION"),
        (["cpa", "--leakage", "mine.py:flat"], "must give [trace, target, guess]"),
        (["cpa", "--leakage", "mine.py:broken"], "ZeroDivisionError"),
        (["cpa", "--leakage", "mine.py:absent"], "has no field 'nonce'"),
        (["cpa", "--leakage", AES, "--key", "2b7e"], "2 values, but there are 3"),
        (["cpa", "--leakage", AES, "--product", "0:4,20:30"], "outside the 24 samples"),
        (["template", "--group-by", "data", "--key", "00"], "--key needs both"),
    ],
)
def test_bad_input(tvla, tmp_path, words, cause):
    (tmp_path / "short.txt").write_text("0\n1\n5\n")
    (tmp_path / "blank.csv").write_text("trace,label\n" + "".join(f"{n},\n" for n in range(50)))
    ran = tvla(*words, capture("a.npz", 50, 7))
    assert ran.status == 2 and cause in ran.err


def test_simulated_traces_are_read_with_their_inputs(tvla, tmp_path):
    """The weight of two shares shows their secret at order 2 only."""
    (tmp_path / "first.py").write_text("def b(b_i): return b_i[:, 0]")
    saving = "--model", "weight", "--noise", 0.5, "--save-module", "u_b", "--out", "saved"
    index = tvla("simulate", "hpc2", "--traces", 4000, "--seed", 1, *saving).json["trace_index"]
    ran = tvla("snr", index, "--dataset", "u_b", "--label-by", "first.py:b", "--order", 2)
    first, second = ran.json["peaks"]
    assert first["max_snr"] < first["threshold"]
    assert second["max_snr"] > second["threshold"] and second["at"] == 1
