# SPDX-License-Identifier: Apache-2.0
import shutil

import pytest

from msntrup.tvla.report import plots


@pytest.fixture
def simulate(msntrup, tmp_path, monkeypatch):
    """Run `tvla simulate` with a seed and --json. Plots are slow, so they are optional."""
    figures = plots.figures

    def run(*words, with_plots=False):
        monkeypatch.setattr(plots, "figures", figures if with_plots else lambda *_: ())
        return msntrup("tvla", "simulate", "--seed", 1, "--out", tmp_path, "--json", *words)

    return run


@pytest.fixture
def edited(tmp_path):
    """Copy a design's files, which share a stem, with one changed. Gives the new description."""

    def copy(path, old, new):
        for each in path.parent.glob(f"{path.stem}*.*"):
            shutil.copy(each, tmp_path)
        assert old in path.read_text()
        (tmp_path / path.name).write_text(path.read_text().replace(old, new))
        return tmp_path / f"{path.stem}.toml"

    return copy
