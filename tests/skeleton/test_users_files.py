# SPDX-License-Identifier: Apache-2.0
"""No command replaces a file that it did not write, unless it is forced."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from msntrup import files

EXAMPLES = Path(__file__).parents[2] / "verify/examples"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("synth hpc2", "netlist.v"),
        ("synth hpc2", "constraints.sdc"),
        ("verify hpc2", "result.json"),
        ("export hpc2", "files.f"),
        ("tvla harness hpc2", "sources.txt"),
        ("tvla harness hpc2", "msntrup_harness_top.sv"),
        ("tvla stimuli hpc2 --traces 4", "labels.npy"),
        ("tvla simulate hpc2 --traces 100 --save-traces", "traces.npy"),
        ("tvla analyze a.npy a.npy", "means.png"),
    ],
)
def test_the_users_file_stays(words, name, msntrup, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.eye(4))
    Path(name).write_text("mine")
    ran = msntrup(*words.split(), "--out", ".")
    assert (ran.status, Path(name).read_text()) == (2, "mine")
    assert "--force" in ran.err


def test_results_keeps_a_plot_that_is_not_its_pages(msntrup, tmp_path):
    (plot := tmp_path / "latency_area.svg").write_text("mine")
    ran = msntrup("results", "--params", "toy", "--page", tmp_path / "page.md")
    assert (ran.status, plot.read_text(), "--force" in ran.err) == (2, "mine", True)


@pytest.mark.parametrize(
    ("words", "status", "report", "edited"),
    [
        ("synth hpc2", 0, "report.json", "constraints.sdc"),
        ("tvla analyze a.npy a.npy", 3, "result.json", "report.html"),  # too few traces
    ],
)
def test_a_run_from_before_the_ledger_is_replaced_unless_edited(
    words, status, report, edited, msntrup, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("msntrup.tvla.report.plots.figures", lambda *_: [])
    np.save("a.npy", np.eye(4))
    words = (*words.split(), "--out", ".")
    assert msntrup(*words).status == status
    for seconds_later, expected in ((0, status), (100, 2)):
        Path(files.LEDGER).unlink()
        Path(report).write_text(Path(report).read_text().replace('"header"', '"other"'))
        for path in Path().iterdir():
            os.utime(path, (0, 1e9 + seconds_later * (path.name == edited)))
        ran = msntrup(*words)
        assert ran.status == expected
    assert f"{edited}: exists" in ran.err


def test_force_replaces_a_file_but_never_a_source(msntrup, tmp_path):
    (tmp_path / "netlist.v").write_text("mine")
    assert msntrup("synth", "hpc2", "--out", tmp_path, "--force").status == 0
    assert msntrup("synth", "hpc2", "--out", tmp_path).status == 0
    for path in EXAMPLES.glob("hpc3*"):
        shutil.copy(path, tmp_path / path.name.replace("hpc3.sv", "netlist.v"))
    description = tmp_path / "hpc3.toml"
    description.write_text(description.read_text().replace("hpc3.sv", "netlist.v"))
    ran = msntrup("synth", description, "--out", tmp_path, "--force")
    assert (ran.status, "is an input" in ran.err) == (2, True)
    assert (tmp_path / "netlist.v").read_bytes() == (EXAMPLES / "hpc3.sv").read_bytes()
