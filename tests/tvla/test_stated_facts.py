# SPDX-License-Identifier: Apache-2.0
"""What a binary file states of its values: their scale, unit and validity, and which are traces."""

import json
import shutil
import sqlite3
import struct
from contextlib import closing

import h5py
import numpy as np
import pytest
import scipy.io
import trsfile
import zarr

from msntrup.errors import InputError
from msntrup.tvla.api import Execution, State, analyze, open_traces

CODES = np.random.default_rng(0).integers(0, 3000, (6, 20), dtype=np.int16)
TEXTS = np.random.default_rng(1).integers(0, 256, (6, 16), dtype=np.uint8)
DESCRIPTOR = 11  # where WAVEDESC starts in the test's LeCroy files


def patched(data, place, code, *values):
    data = bytearray(data)
    struct.pack_into("<" + code, data, place, *values)
    return data


def test_the_scale_and_unit_of_trs(tmp_path):
    headers = {trsfile.Header.SCALE_Y: 0.25, trsfile.Header.LABEL_Y: "mV"}
    with trsfile.trs_open(str(tmp_path / "a.trs"), "w", headers=headers) as file:
        file.extend([trsfile.Trace(trsfile.SampleCoding.SHORT, codes) for codes in CODES])
    assert open_traces(tmp_path / "a.trs").traces.read() == pytest.approx(CODES / 4000)


def test_a_state_without_scales_resumes_on_the_stored_values(writers, capture, tmp_path):
    path, execution = tmp_path / "a.trs", Execution(checkpoint=tmp_path / "state.npz")
    early = capture.traces[:100], capture.groups[:100]
    state = analyze(early[0], groups=early[1]).state
    del state.records["units"], state.records["rescaled"]
    state.save(execution.checkpoint)
    path.write_bytes(writers.trs(capture.traces, extra_tags=b"\x4c\x04" + struct.pack("<f", 0.5)))
    resumed = analyze(path, groups=capture.groups, execution=execution).result
    whole = analyze(capture.traces, groups=capture.groups).result
    assert resumed.traces == (200, 200)
    assert resumed.t["traces"] == pytest.approx(whole.t["traces"])
    assert "units" not in State.load(execution.checkpoint).records


def test_a_finished_state_without_scales_is_doubted_if_they_differ(writers, capture, tmp_path):
    paths, execution = (
        [tmp_path / "a.trs", tmp_path / "b.trs"],
        Execution(checkpoint=tmp_path / "s.npz"),
    )

    def write(*scales):
        for group, (path, scale) in enumerate(zip(paths, scales, strict=True)):
            tags = b"\x4c\x04" + struct.pack("<f", scale)
            path.write_bytes(writers.trs(capture.traces[capture.groups == group], extra_tags=tags))

    write(1, 1)
    state = analyze(*paths, execution=execution).state
    del state.records["units"], state.records["rescaled"]
    state.save(execution.checkpoint)
    write(1, 0.5)
    assert "scales differ" in analyze(*paths, execution=execution).result.doubts[0]
    assert "scales differ" in State.load(execution.checkpoint).records["doubts"][0]


def test_only_lecroys_valid_points_are_read(writers, tmp_path):
    path = tmp_path / "a.trc"
    path.write_bytes(patched(writers.trc(CODES[:1]), DESCRIPTOR + 124, "2i", 2, 17))
    assert np.array_equal(open_traces(path).traces.read(), CODES[:1, 2:18] / 2 - 2)
    path.write_bytes(patched(writers.trc(CODES), DESCRIPTOR + 124, "2i", 0, 69))
    aborted = open_traces(path)
    assert np.array_equal(aborted.traces.read(), CODES[:3] / 2 - 2)
    assert "valid" in aborted.warnings[0]


def test_tektronixs_code_for_over_range_is_no_value(writers, tmp_path):
    codes = np.where(CODES[2, 3] == CODES, 32767, CODES)
    (tmp_path / "a.wfm").write_bytes(patched(writers.wfm(codes), 168 + 84, "i", 32767))
    values = open_traces(tmp_path / "a.wfm").traces.read()
    assert np.array_equal(np.isinf(values), codes == 32767)


def keysight(path, **attributes):
    with h5py.File(path, "w") as file:
        group = file.create_group("Waveforms/Channel 1")
        group.attrs.update(YInc=0.5, YOrg=-2.0, YUnits=np.bytes_("Volt"), **attributes)
        for number, codes in enumerate(np.tile(CODES, (2, 1)), start=1):
            group[f"Channel 1 Seg{number}Data"] = codes
    return path


def test_keysights_segments_are_traces_in_volts(tmp_path):
    opened = open_traces(keysight(tmp_path / "a.h5", NumSegments=12))
    assert np.array_equal(opened.traces.read(), np.tile(CODES, (2, 1)) / 2 - 2)
    assert (opened.facts["unit"], opened.warnings) == ("V", [])


def test_an_envelope_is_refused_in_every_format(writers, tmp_path):
    (tmp_path / "a.trc").write_bytes(patched(writers.trc(CODES), DESCRIPTOR + 316, "h", 9))
    (tmp_path / "a.wfm").write_bytes(patched(writers.wfm(CODES), 168 + 76, "I", 1))
    (tmp_path / "a.isf").write_bytes(writers.isf(CODES).replace(b"PT_F Y", b"PT_F ENV"))
    keysight(tmp_path / "a.h5", WaveformType=2)
    for suffix in ("trc", "wfm", "isf", "h5"):
        with pytest.raises(InputError, match="envelope of minima and maxima"):
            open_traces(tmp_path / f"a.{suffix}")


def test_the_attributes_of_a_dataset(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["traces"] = CODES
        file["traces"].attrs.update(
            scale_factor=2, add_offset=1, _FillValue=CODES[1, 1], units="mA"
        )
    expected = np.where(CODES[1, 1] == CODES, np.nan, (2 * CODES + 1) / 1000)
    assert np.allclose(open_traces(tmp_path / "a.h5").traces.read(), expected, equal_nan=True)


def test_plaintexts_named_data_are_not_the_traces(tmp_path):
    np.savez(tmp_path / "a.npz", data=TEXTS, leakages=CODES)
    assert np.array_equal(open_traces(tmp_path / "a.npz").traces.read(), CODES)
    np.savez(tmp_path / "a.npz", data=TEXTS, em=CODES)
    with pytest.raises(InputError, match="--dataset"):
        open_traces(tmp_path / "a.npz")


def test_matlab_4_as_picoscope_writes_it(tmp_path):
    variables = {"Tstart": 0.0, "Tinterval": 2e-9, "Length": 20, "A": CODES[:1].T.astype("f4")}
    scipy.io.savemat(tmp_path / "a.mat", variables, format="4")
    opened = open_traces(tmp_path / "a.mat")
    assert np.array_equal(opened.traces.read(), CODES[:1])
    assert opened.facts["sample interval"] == "2e-09 s"
    (tmp_path / "a.mat").write_bytes((tmp_path / "a.mat").read_bytes()[:-9])
    with pytest.raises(InputError, match="needs 102 bytes, but there are 93"):
        open_traces(tmp_path / "a.mat")


def test_an_ot_sca_library(tmp_path):
    rows = [(c.tobytes(), t.tobytes()) for c, t in zip(CODES, TEXTS, strict=True)]
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("CREATE TABLE traces (trace_id INTEGER PRIMARY KEY, wave, plaintext)")
        database.executemany("INSERT INTO traces (wave, plaintext) VALUES (?, ?)", rows)
        database.commit()
        opened = open_traces(tmp_path / "a.db")
        assert np.array_equal(opened.traces.read(range(2, 5), range(3, 9)), CODES[2:5, 3:9])
        assert np.array_equal(opened.fields["plaintext"].read(), TEXTS)
        assert open_traces(tmp_path / "a.db", sample_type="uint8").traces.columns == 40
        database.execute("UPDATE traces SET wave = x'0000' WHERE trace_id = 4")
        database.commit()
    with pytest.raises(InputError, match="wave of trace 3 does not have 40 bytes"):
        opened.traces.read()


def test_a_chipwhisperer_zarr_project_has_spare_rows(tmp_path):
    project = zarr.create_group(tmp_path / "lab", attributes={"len": 4, "traces": {"exists": 1}})
    for name, values in (("traces", CODES), ("plaintexts", TEXTS)):
        project.create_array(name, data=values, compressors=None)
    for path in (tmp_path / "lab", shutil.make_archive(tmp_path / "lab", "zip", tmp_path / "lab")):
        opened = open_traces(path)
        assert np.array_equal(opened.traces.read(), CODES[:4])
        assert np.array_equal(opened.fields["plaintexts"].read(), TEXTS[:4])


@pytest.mark.parametrize("codec", ["pickle", "base64"])
def test_a_zarr_array_may_name_only_a_plain_compression(codec, tmp_path):
    zarr.create_array(tmp_path / "a", data=CODES, zarr_format=2)
    assert np.array_equal(open_traces(tmp_path / "a").traces.read(), CODES)
    described = tmp_path / "a/.zarray"
    described.write_text(
        json.dumps(json.loads(described.read_text()) | {"compressor": {"id": codec}})
    )
    with pytest.raises(InputError, match=f"'{codec}'"):
        open_traces(tmp_path / "a").traces.read()
