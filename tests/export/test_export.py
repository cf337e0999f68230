"""An exported folder works with other people's tools, and without this package."""

import json
import re
import subprocess

import pytest

from msntrup import cli, tools

TOY = ("--params", "toy", "--config", "small")


def export(folder, *options):
    assert cli.main(["export", *options, "--out", str(folder)]) == 0
    return folder


def run(folder, *command):
    environment = tools.environment() | {"MAKEFLAGS": "OPT_FAST=-O0 OPT_GLOBAL=-O0"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def succeed(folder, *command):
    result = run(folder, *command)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def under_icarus(folder, core, bench="sim/msntrup_tb.v"):
    succeed(folder, tools.require(tools.ICARUS).path, "-g2005", bench, f"verilog/{core}.v")
    return run(folder, tools.require(tools.ICARUS).path.with_name("vvp"), "-N", "a.out")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return export(tmp_path_factory.mktemp("export"), *TOY)


def test_plain_verilog_passes_under_icarus_from_unknown_state(toy):
    result = under_icarus(toy, "msntrup_core")
    assert (result.returncode, result.stdout[:4]) == (0, "PASS")


def test_the_bench_fails_on_a_wrong_secret(tmp_path):
    folder = export(tmp_path, "--plain", "--params", "toy")
    assert under_icarus(folder, "msntrup_plain_core").returncode == 0
    bench = (folder / "sim/msntrup_tb.v").read_text()
    (folder / "wrong.v").write_text(bench.replace(" Ss = ", " Ss = ~"))
    result = under_icarus(folder, "msntrup_plain_core", "wrong.v")
    assert (result.returncode, result.stdout[:4]) == (1, "FAIL")


def test_plain_verilog_keeps_the_gadgets(toy):
    text = (toy / "verilog/msntrup_core.v").read_text()
    leaves = re.findall(r"((?:\(\*.*\*\)\n)*)module msntrup_(?:hpc2_leaf|refresh|\w*flop)", text)
    assert len(leaves) > 10
    assert all("keep_hierarchy" in each and "dont_touch" in each for each in leaves)


def test_the_parameters_are_built_in(tmp_path):
    folder = export(tmp_path, "ip", "--params", "toy", "--order", "2", "--set", "RqRows=3")
    tops = json.loads((folder / "export.json").read_text())["tops"]
    for top in ("msntrup_core", "msntrup_ip"):
        source = (folder / f"rtl/{top}.sv").read_text()
        for name, value in {"Order": 2, "P": 29, "RqRows": 3}.items():
            assert re.search(rf"parameter int {name} += {value}\b", source)
            assert tops[top][name] == value
    succeed(folder, "verilator", "--lint-only", "-Wall", "--top", "msntrup_ip", "-f", "files.f")


def test_the_driver_compiles_alone(toy):
    compiler = tools.require(tools.CXX).path
    succeed(toy, compiler, "-xc", "-std=c99", "-Wall", "-Werror", "-c", "driver/msntrup_driver.c")


def test_fusesoc_lints_and_simulates(toy):
    fusesoc = ("fusesoc", "--cores-root", ".", "run", "--target")
    succeed(toy, *fusesoc, "lint", "msntrup:hardware:core")
    assert "PASS" in succeed(toy, *fusesoc, "sim", "msntrup:hardware:core")


def test_a_gadget_has_no_bench_or_driver(tmp_path):
    names = {path.name for path in export(tmp_path, "add13", "--order", "2").iterdir()}
    assert {"rtl", "verilog", "constraints", "files.f", "msntrup.core"} <= names
    assert not {"sim", "driver"} & names
    assert "Apache License" in (tmp_path / "LICENSE").read_text()


def test_edits_are_not_overwritten(tmp_path, msntrup):
    edited = export(tmp_path, "hpc2") / "rtl/msntrup_flop.sv"
    edited.write_text("mine")
    ran = msntrup("export", "hpc2", "--out", tmp_path)
    assert (ran.status, edited.read_text()) == (2, "mine")
    assert "--force" in ran.err
    assert msntrup("export", "hpc2", "--out", tmp_path, "--force").status == 0
    assert edited.read_text() != "mine"


@pytest.mark.signoff
def test_plain_verilog_passes_a_nist_known_answer_under_verilator(tmp_path):
    folder = export(tmp_path)
    files = ("sim/msntrup_tb.v", "verilog/msntrup_core.v")
    flags = ("--binary", "-Wno-lint", "-Wno-UNOPTFLAT", "--output-split-cfuncs", "200")
    succeed(folder, "verilator", *flags, "--top", "msntrup_tb", *files)
    assert "PASS" in succeed(folder, "obj_dir/Vmsntrup_tb")
