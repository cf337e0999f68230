# SPDX-License-Identifier: Apache-2.0
"""CSV files that allow a wrong reading: each is read as its header says, or refused."""

import numpy as np
import pytest

from msntrup.errors import InputError
from msntrup.tvla.api import analyze, open_traces

VALUES = np.random.default_rng(0).integers(-999, 999, (12, 12)) / 16


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def timed(values, times=None):
    times = np.arange(len(values)) * 1e-9 if times is None else times
    return lines(zip(times, values, strict=True))


@pytest.fixture
def opened(tmp_path):
    def write_and_open(text, **options):
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return open_traces(tmp_path / "a.csv", **options)

    return write_and_open


@pytest.mark.parametrize(
    ("header", "factor"),
    [
        ("Time,CH1\n(ns),(mV)\n", 1e-3),
        ("Time (s),CH1 (\u00b5V)\n", 1e-6),
        ("time,C1 in V\n", 1),
        ("Vertical Units,mV\nTIME,CH1\n", 1e-3),
    ],
)
def test_a_stated_unit_becomes_its_base_unit(header, factor, opened):
    traces = opened(header + timed(VALUES[0]))
    assert traces.traces.read() == pytest.approx(VALUES[:1] * factor)
    assert traces.facts["unit"] == "V"


def test_files_in_two_units_compare_and_two_quantities_do_not(tmp_path):
    (tmp_path / "t0.csv").write_text("Time,CH1 (V)\n" + timed(VALUES[0]))
    (tmp_path / "t1.csv").write_text("Time,CH1 (mV)\n" + timed(VALUES[1] * 1000))
    assert open_traces(tmp_path).traces.read() == pytest.approx(VALUES[:2])
    (tmp_path / "t2.csv").write_text("Time,CH1 (mA)\n" + timed(VALUES[2]))
    with pytest.raises(InputError, match=r"t2\.csv: its unit is A"):
        open_traces(tmp_path).traces.read()


def test_files_with_two_time_bases_do_not_compare(tmp_path):
    for step in (1, 2):
        text = "Time (ns),CH1\n" + timed(VALUES[0], step * np.arange(12))
        (tmp_path / f"t{step}.csv").write_text(text)
    with pytest.raises(InputError, match="sample interval is 2e-09 s"):
        open_traces(tmp_path).traces.read()


@pytest.mark.parametrize("names", [range(12), [f"s{at}" for at in range(12)]])
def test_the_index_that_pandas_writes_is_no_sample(names, opened):
    rows = [[at * at, *row] for at, row in enumerate(VALUES)]
    assert np.array_equal(opened(lines([["", *names], *rows])).traces.read(), VALUES)


def test_a_column_of_labels_is_no_sample(opened):
    rows = [[*row, at % 2] for at, row in enumerate(VALUES)]
    traces = opened(lines([[*(f"s{at}" for at in range(12)), "Label"], *rows]))
    assert np.array_equal(traces.traces.read(), VALUES)
    assert analyze(traces).result.traces == (6, 6)
    assert "only 0 and 1" in opened(lines(rows)).warnings[0]


@pytest.mark.parametrize(
    "times", [np.tile(np.arange(4), 3), np.arange(12) + np.arange(12) // 4 * 99]
)
def test_each_segment_is_a_trace(times, opened):
    traces = opened("Time,CH1\n" + timed(VALUES[0], times)).traces
    assert np.array_equal(traces.read(), VALUES[0].reshape(3, 4))


def test_a_column_of_remarks_is_passed_over_and_named(opened):
    rows = [[at, "ok", value] for at, value in enumerate(VALUES[0])]
    traces = opened("Time,Remarks,CH1\n" + lines(rows))
    assert np.array_equal(traces.traces.read(), VALUES[:1])
    assert "'Remarks'" in traces.warnings[0]


@pytest.mark.parametrize("mark", ["\u221e", "Infinity", "9.9E+37", "1.#INF"])
def test_a_first_sample_over_range_is_no_header(mark, opened):
    values = opened("Time,CH1\n" + timed([mark, *VALUES[0, 1:]])).traces.read()
    assert values.tolist() == [[np.inf, *VALUES[0, 1:]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Time,CH1\n" + timed(["Overflow", *VALUES[0]]), "line 2: 'Overflow' is not a number"),
        ("Time,CH1\n" + timed([*VALUES[0], "n/a", 1]), "line 14: 'n/a' is not a number"),
        (lines([VALUES[0, :9], *VALUES[1:]]), "line 1 has 9 values, not 12"),
        ("Time,CH1\n" + timed([-1, 1] * 6, np.arange(12) // 2), "envelope"),
        ("Acquisition mode,Peak Detect\nTime,CH1\n" + timed(VALUES[0]), "envelope"),
        ("Time,CH1 min,CH1 max\n0,1,2\n1,1,3\n2,0,2\n", "envelope"),
        ("Time,CH1\n" + timed(VALUES[0], np.arange(12) % 5), "not as in segments of one length"),
        ("Time,CH1\n" + timed(VALUES[0], -np.arange(12)), "runs backwards"),
    ],
)
def test_what_is_no_trace_is_refused(text, cause, opened):
    with pytest.raises(InputError, match=cause):
        opened(text)


@pytest.mark.parametrize(
    ("text", "option", "choice", "expected"),
    [
        (lines([np.arange(12) * 1e-9, *VALUES]), "first_row", "titles", VALUES),
        (lines([at**2, *row] for at, row in enumerate(VALUES)), "first_column", "index", VALUES),
        ('Time,CH1\n0,994\n1,"1,026"\n2,990\n', "decimal", "point", [[994, 1026, 990]]),
        ("Time;CH1\n0;994\n1;1.026\n2;990\n", "decimal", "comma", [[994, 1026, 990]]),
    ],
)
def test_two_plausible_readings_need_an_option(text, option, choice, expected, opened):
    with pytest.raises(InputError, match=f"--{option.replace('_', '-')}"):
        opened(text)
    assert np.array_equal(opened(text, **{option: choice}).traces.read(), expected)


def test_two_channels_without_names_are_no_pass(tmp_path):
    rng = np.random.default_rng(1)
    paths = [tmp_path / f"{group}.csv" for group in (0, 1)]
    for path in paths:
        np.savetxt(path, rng.normal(size=(200, 2)), delimiter=",")
    assert "have no names" in analyze(*paths).result.doubts[0]
    chosen = (open_traces(path, first_column="sample") for path in paths)
    assert analyze(*chosen).result.verdict == "no leak"


def test_a_comment_among_the_numbers_is_named(opened):
    traces = opened(lines(VALUES[:5]) + "# 1,2,3\n" + lines(VALUES[5:]))
    assert np.array_equal(traces.traces.read(), VALUES)
    assert traces.warnings == ["left out as comments: line 6"]


def test_a_matrix_reads_the_same_however_it_is_saved(tmp_path):
    rng = np.random.default_rng(2)
    for _ in range(60):
        separator = rng.choice([",", ";", "\t", "|", ", "])
        titles = [[f"s{at}" for at in range(12)]] * rng.integers(2)
        quote = rng.choice(["{}", '"{}"'])
        text = lines(([*map(quote.format, row)] for row in [*titles, *VALUES]), separator)
        text = text.replace(".", ",") if separator == ";" else text
        text = "Messung f\u00fcr Kanal A\n\n" * rng.integers(2) + text
        text = text.replace("\n", rng.choice(["\n", "\r\n", "\n\n", separator + "\n"]))
        (tmp_path / "a.csv").write_bytes(text.encode(rng.choice(["utf-8-sig", "utf-16", "cp1252"])))
        assert np.array_equal(open_traces(tmp_path / "a.csv").traces.read(), VALUES), text


def test_full_width_signs_are_read(opened):
    text = "Time,CH1 \uff08mV\uff09\n" + timed(VALUES[0]).replace("0.0,", "\uff10\uff0e\uff10,", 1)
    assert opened(text).traces.read() == pytest.approx(VALUES[:1] / 1000)


def test_a_first_row_that_passes_for_a_setting_is_named(opened):
    traces = opened("Time,CH1\nstart,0.5\n" + timed(VALUES[0]))
    assert "line 2, 'start,0.5', was taken for a title" in traces.warnings


@pytest.mark.parametrize(("stem", "expected"), [("s", VALUES), ("trace", VALUES.T)])
def test_numbered_titles_give_the_order(stem, expected, opened):
    order = sorted(range(12), key=str)
    traces = opened(lines([[f"{stem}{at}" for at in order], *VALUES[:, order]]))
    assert np.array_equal(traces.traces.read(), expected)


def test_every_file_of_a_folder_gives_the_same_channel(tmp_path):
    for name, titles in (("t0.csv", "Time,CH1,CH2\n"), ("t1.csv", "Time,CH2,CH1\n")):
        (tmp_path / name).write_text(titles + lines(zip(range(12), *VALUES[:2], strict=True)))
    with pytest.raises(InputError, match="choose one with --dataset"):
        open_traces(tmp_path).traces.read()
    assert np.array_equal(open_traces(tmp_path, "CH1").traces.read(), VALUES[:2])


def test_a_titled_column_without_values_is_named(opened):
    traces = opened("Time,CH1,CH2\n" + timed(VALUES[0]))
    assert "nothing stands below the title 'CH2'" in traces.warnings
