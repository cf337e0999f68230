# SPDX-License-Identifier: Apache-2.0
"""Each format, written by another program where there is one, reads back exactly."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import trsfile
from trsfile.parametermap import TraceParameterMap
from trsfile.traceparameter import ByteArrayParameter

from msntrup.errors import InputError
from msntrup.tvla.api import open_traces

CODES = np.random.default_rng(0).integers(-3000, 3000, (12, 30), dtype=np.int16)
TEXTS = np.random.default_rng(1).integers(0, 256, (12, 16), dtype=np.uint8)
VOLTS = CODES / 2 - 2


def check(path, expected=CODES, **options):
    opened = open_traces(path, **options)
    assert np.array_equal(opened.traces.read(), expected)
    rows = range(len(expected) // 2, len(expected))
    shipped = pickle.loads(pickle.dumps(opened.traces))
    assert np.array_equal(shipped.read(rows, range(3, 9)), expected[rows.start :, 3:9])
    return opened


@pytest.mark.parametrize(
    "stored", [CODES, np.asfortranarray(CODES), CODES.astype(">f4"), CODES[:, :, None]]
)
def test_npy(stored, tmp_path):
    np.save(tmp_path / "a.npy", stored)
    check(tmp_path / "a.npy")
    check(tmp_path / "a.npy", CODES.T, transpose=True)


def test_a_narrow_window_of_long_traces(tmp_path):
    np.save(tmp_path / "a.npy", np.tile(CODES, 400))
    check(tmp_path / "a.npy", np.tile(CODES, 400))


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(save, tmp_path):
    save(tmp_path / "a.npz", traces=CODES, plaintext=TEXTS, notes=np.array([{}]))
    assert np.array_equal(check(tmp_path / "a.npz").fields["plaintext"].read(), TEXTS)
    save(tmp_path / "b.npz", em=CODES, current=-CODES)
    with pytest.raises(InputError, match=r"--dataset.*em \(12 x 30\)"):
        open_traces(tmp_path / "b.npz")
    check(tmp_path / "b.npz", -CODES, dataset="current")


def test_a_flipped_bit_in_an_npz_is_noticed(tmp_path):
    np.savez(tmp_path / "a.npz", traces=np.zeros((100, 1000)))
    damaged = bytearray((tmp_path / "a.npz").read_bytes())
    damaged[400_000] ^= 1
    (tmp_path / "a.npz").write_bytes(damaged)
    with pytest.raises(InputError, match="CRC"):
        open_traces(tmp_path / "a.npz").traces.read()


def test_ascad(tmp_path):
    metadata = np.zeros(12, [("plaintext", "u1", 16), ("desync", "u4", 1)])
    metadata["plaintext"] = TEXTS
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("Profiling_traces/traces", data=CODES, compression="gzip")
        file["Profiling_traces/metadata"] = metadata
        file["Attack_traces/traces"] = -CODES[:4]
    opened = check(tmp_path / "a.h5")
    assert np.array_equal(opened.fields["plaintext"].read(), TEXTS)
    assert "Attack_traces" in opened.warnings[0]
    assert not check(tmp_path / "a.h5", -CODES[:4], dataset="/Attack_traces").fields


@pytest.mark.parametrize("compress", [False, True])
def test_matlab_5(compress, tmp_path):
    variables = {"run": {"traces": CODES, "group": np.arange(12) % 2}, "note": "text"}
    scipy.io.savemat(tmp_path / "a.mat", variables, do_compression=compress)
    assert check(tmp_path / "a.mat").fields["group"].rows == 12


def test_files_that_matlab_wrote_pass_the_element_check():
    folder = Path(scipy.io.matlab.__file__).parent / "tests/data"
    files = [path for path in folder.glob("test*_[67].*.mat") if "hdf5" not in path.name]
    if not files:
        pytest.skip("SciPy was installed without its test data")
    for path in files:
        name = path.name.partition("_")[0]
        if name in ("testmatrix", "testdouble", "testminus"):
            assert np.array_equal(open_traces(path).traces.read(), scipy.io.loadmat(path)[name])
        elif name in ("testmulti", "teststruct", "teststructnest"):
            assert open_traces(path).traces.read().size
        else:
            with pytest.raises(InputError, match="holds no array of real numbers"):
                open_traces(path)


def test_a_vector_is_one_trace_and_a_column_is_many(tmp_path):
    np.save(tmp_path / "vector.npy", CODES[0])
    np.save(tmp_path / "column.npy", CODES[:, :1])
    check(tmp_path / "vector.npy", CODES[:1])
    assert open_traces(tmp_path / "column.npy").traces.read().shape == (12, 1)


def test_matlab_7_3(tmp_path):
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["power"] = CODES.T
        file["power"].attrs["MATLAB_class"] = np.bytes_("int16")
    with (tmp_path / "a.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file")
    assert check(tmp_path / "a.mat").format == "MATLAB 7.3"


def test_trs_as_riscure_writes_it(tmp_path):
    with trsfile.trs_open(str(tmp_path / "a.trs"), "w") as file:
        for codes, text in zip(CODES, TEXTS, strict=True):
            parameters = TraceParameterMap()
            parameters["KEY"] = ByteArrayParameter([1, 2, 3])
            parameters["INPUT"] = ByteArrayParameter(text.tolist())
            file.append(trsfile.Trace(trsfile.SampleCoding.SHORT, codes, parameters, title="t"))
    assert np.array_equal(check(tmp_path / "a.trs").fields["INPUT"].read(), TEXTS)


@pytest.mark.parametrize("order", "<>")
def test_oscilloscope_files(order, writers, tmp_path):
    (tmp_path / "a.TRC").write_bytes(writers.trc(CODES, order))
    check(tmp_path / "a.TRC", VOLTS)
    for version in (1, 2, 3):
        (tmp_path / "a.wfm").write_bytes(writers.wfm(CODES, order, version))
        check(tmp_path / "a.wfm", VOLTS)
    (tmp_path / "a.isf").write_bytes(writers.isf(CODES))
    check(tmp_path / "a.isf", VOLTS[:1])


@pytest.mark.parametrize(
    ("header", "line", "encoding"),
    [
        ("Model,X\nRecord Length,30\n\nTIME,CH1,CH2\n", "{t},{a},{b}\n", "utf-8"),
        ("Zeit;CH1;CH2\r\ns;V;V\r\n", "{t};{a};{b};\r\n", "utf-8-sig"),
        ('"t (µs)"\t"CH1"\t"CH2"\n', '"{t}"\t"{a}"\t"{b}"\n\n', "utf-16"),
        ("t CH1 CH2\n", "  {t}  {a} {b}\n", "cp1252"),
        ("CH1,CH2,Time\n", "{a},{b},{t}\n", "ascii"),
        ("CH1,CH2\n", "{a},{b}\n", "ascii"),
        ("", "Note,1,,{t},{a},{b}\n", "ascii"),
    ],
)
def test_oscilloscope_csv(header, line, encoding, tmp_path):
    lines = [line.format(t=i * 1e-9, a=a, b=b) for i, (a, b) in enumerate(VOLTS[:2].T)]
    lines[3:] = (text.replace("Note,1", ",") for text in lines[3:])
    text = header + "".join(lines)
    (tmp_path / "a.csv").write_bytes(
        (text.replace(".", ",") if ";" in line else text).encode(encoding)
    )
    check(tmp_path / "a.csv", VOLTS[:1])
    check(tmp_path / "a.csv", VOLTS[1:2], dataset="ch2" if header else "2")


def test_csv_with_a_trace_a_line(tmp_path):
    path = tmp_path / "a.csv"
    np.savetxt(path, VOLTS, delimiter=",")
    check(path, VOLTS)
    indexed = np.column_stack([np.arange(12), VOLTS])
    np.savetxt(path, indexed, "%g", ",", header="," + ",".join(map(str, range(30))), comments="")
    check(path, VOLTS)
    path.write_text(path.read_text() + "12,oops\n")
    with pytest.raises(InputError, match="line 14: 'oops' is not a number"):
        open_traces(path)


def test_a_folder_is_read_in_natural_order(writers, tmp_path):
    for index, codes in enumerate(CODES):
        (tmp_path / f"C1trace{index}.trc").write_bytes(writers.trc(codes[None]))
    (tmp_path / "labels.txt").write_text("0\n1\n" * 6)
    check(tmp_path, VOLTS)
    (tmp_path / "C1trace12.trc").write_bytes(writers.trc(CODES[:1, :20]))
    with pytest.raises(InputError, match=r"C1trace12\.trc holds 1 trace of 20 samples"):
        open_traces(tmp_path).traces.read()
    (tmp_path / "C2trace0.trc").write_bytes(writers.trc(CODES[:1]))
    with pytest.raises(InputError, match="mixes C1, C2"):
        open_traces(tmp_path)


def test_a_folder_of_batches(tmp_path):
    np.save(tmp_path / "part2.npy", CODES[:5])
    np.save(tmp_path / "part10.npy", CODES[5:])
    check(tmp_path)


def test_chipwhisperers_settings_may_have_comments(capture, chipwhisperer):
    project = chipwhisperer(capture.traces)
    project.write_text(project.read_text().replace(".cfg\n", ".cfg  # the first day\n"))
    assert np.array_equal(open_traces(project).traces.read(), capture.traces)


def test_an_index_of_simulated_traces_with_sorted_keys(capture):
    index = capture.path.with_suffix(".json")
    text = '{"fields": {}, "format": "msntrup traces", "power": {"total": "traces.npy"}, '
    index.write_text(text + '"traces": 400, "version": 1}')
    assert np.array_equal(open_traces(index).traces.read(), capture.traces)
    index.write_text('{"verdict": "leak"}')
    with pytest.raises(InputError, match="not an index of traces"):
        open_traces(index)
