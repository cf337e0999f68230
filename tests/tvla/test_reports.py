# SPDX-License-Identifier: Apache-2.0
"""A t-test's report says what was tested, and its plots show the figures of its text."""

import hashlib
import json

import numpy as np
import pytest
from matplotlib.text import Text

from msntrup import files
from msntrup.tvla.api import Moments, State, assess, summary, write_report
from msntrup.tvla.report import plots


@pytest.fixture(scope="module")
def result():
    """A leak in one module, which the total drowns."""
    groups = np.arange(1000) % 2
    quiet, loud, module = np.random.default_rng(0).normal(size=(3, 1000, 30))
    module[:, 11] += groups
    channels = {"total": quiet + 9 * loud + module, "u_quiet": quiet, "u_leaky": module}
    state = State({name: Moments(30) for name in channels})
    for name, traces in channels.items():
        state.channels[name].add(traces, groups)
    return assess(state, judged_orders=1)


@pytest.fixture(scope="module")
def figures(result):
    axis = plots.Axis("cycle", unit="toggles")
    return {stem: figure for stem, _, figure in plots.figures(result, axis)}


def test_the_first_plot_peaks_at_the_headlines_figure(result, figures):
    worst, total = (np.abs(axes.lines[0].get_ydata()).max() for axes in figures["t_order1"].axes)
    assert f"max |t| = {worst:.2f} at sample 11 of u_leaky" in summary(result)
    assert worst > 10 > total
    assert figures["growth"].axes[0].lines[0].get_ydata()[-1] == worst


def test_every_plot_names_its_channel_and_unit(figures):
    named = {"t_order1": "u_leaky", "modules_order1": "u_quiet", "growth": "all 3 channels"}
    for stem, figure in figures.items():
        text = " ".join(each.get_text() for each in figure.findobj(Text))
        assert "in toggles" in text
        assert named.get(stem, "u_quiet" if stem.startswith("modules") else "total") in text


def test_a_captures_report_names_its_files_channel_and_unit(msntrup, tmp_path, monkeypatch):
    axes = []
    monkeypatch.setattr(plots, "figures", lambda _, axis: axes.append(axis) or [])
    paths = [tmp_path / f"{group}.csv" for group in (0, 1)]
    for path, values in zip(paths, np.random.default_rng(0).normal(size=(2, 200)), strict=True):
        rows = (f"{at % 5},0,{value}\n" for at, value in enumerate(values))
        path.write_text("Time,CH1,CH2 (mV)\n" + "".join(rows))
    ran = msntrup("tvla", "analyze", *paths, "--dataset", "CH2", "--out", tmp_path)
    assert (ran.status, axes[0].channel, axes[0].unit) == (0, "CH2", "V")
    assert "Channel: CH2, in V" in ran.out
    page = (tmp_path / "report.html").read_text()
    assert all(hashlib.sha256(path.read_bytes()).hexdigest() in page for path in paths)
    assert "msntrup tvla analyze" in page and " UTC" in page


def test_the_report_is_complete_and_self_contained(capture, msntrup, tmp_path):
    odd = capture.path.rename(tmp_path / "<script>.npy")
    out = tmp_path / "out"
    files.write(out / "t_order5.png", b"an earlier run's")
    words = "--labels", capture.labels, "--bivariate", "10:30", "--out", out
    assert "LEAK at order 1" in msntrup("tvla", "analyze", odd, *words).out
    stems = {path.stem for path in out.glob("*.png")}
    assert stems == {"t_order1", "t_order2", "bivariate", "means", "growth"}
    page = (out / "report.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") == 5
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert json.loads((out / "result.json").read_text())["verdict"] == "leak"
    growth = np.load(out / "t_values.npz")["growth"]
    assert len(growth) > 8 and growth[-1, 0] == 400


@pytest.mark.parametrize("traces", [0, 40])
def test_plots_survive_empty_groups_infinite_t_and_odd_names(traces, tmp_path):
    moments = Moments(3)
    moments.add(np.arange(traces)[:, None] % 2 * [0, 1, 1], np.arange(traces) % 2)
    result = assess(State({"total": moments, r"$\oops{$": moments}))
    assert "modules_order1" in write_report(result, tmp_path, marks=[(0, r"$\oops{$")])


def test_every_peak_of_a_million_samples_is_drawn():
    t = np.random.default_rng(4).normal(size=1_000_003)
    peaks = {0: 9.0, 500_000: 12.0, 500_001: -11.0, 1_000_002: -8.0}
    t[list(peaks)] = list(peaks.values())
    t[7] = np.nan
    places, values = plots.envelope(t)
    assert len(places) < 3000
    assert peaks.items() <= dict(zip(places.tolist(), values.tolist(), strict=True)).items()
