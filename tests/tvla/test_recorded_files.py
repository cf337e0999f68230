# SPDX-License-Identifier: Apache-2.0
"""Files that other people recorded, against the results of their own readers and SciPy."""

import csv
import re

import numpy as np
import pytest

from msntrup.tvla.api import ByField, analyze, open_traces


@pytest.fixture
def manifest(shared):
    with (shared / "traces/manifest.tsv").open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def test_every_file_opens(manifest, shared, msntrup):
    for row in manifest:
        info = msntrup("tvla", "info", shared / "traces" / row["file"], "--json").json
        assert (info["traces"], info["samples"]) == (int(row["n_traces"]), int(row["n_samples"]))
        for name, value in re.findall(r"(first|min|max)=([-\d.]+)", row["notes"]):
            assert info["first_trace"][name] == pytest.approx(float(value), abs=1e-7), row["file"]


def test_every_expected_t_matches(manifest, shared, analyze_cli):
    rows = [row for row in manifest if row["labels_file"]]
    assert rows
    for row in rows:
        traces, labels = (shared / "traces" / row[key] for key in ("file", "labels_file"))
        result = analyze_cli(traces, "--labels", labels).json
        assert result["traces"] == [int(row["n0"]), int(row["n1"])]
        quiet = "no leak" if min(result["traces"]) >= 30 else "inconclusive"
        assert result["verdict"] == ("leak" if float(row["max_abs_t1"]) > 8 else quiet), row["file"]
        for order, found in enumerate(result["orders"], start=1):
            assert found["max_abs_t"] == pytest.approx(float(row[f"max_abs_t{order}"]), abs=1e-6)
            assert found["at"] == int(row[f"idx{order}"])


def test_groups_from_recorded_metadata(shared):
    by_bit = analyze(shared / "traces/dpa_v2_sub.ets", groups=ByField("ciphertext[1]", bit=1))
    assert by_bit.result.t["traces"][0, 48] == pytest.approx(9.66954891)
    segment = next((shared / "traces/otsca").rglob("*.cfg"))
    assert analyze(segment, groups=ByField("keylist")).result.traces == (36, 14)


def test_three_exports_of_one_waveform_agree(shared):
    wfm, mat, text = (
        open_traces(shared / f"traces/analog_waveform.{suffix}").traces.read()
        for suffix in ("wfm", "mat", "csv")
    )
    assert np.abs([wfm - mat, wfm - text]).max() < 1e-12
