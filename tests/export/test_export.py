# SPDX-License-Identifier: Apache-2.0
"""An exported folder works with other people's tools, and without this package."""

import json
import re
import shutil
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


def test_verilator_takes_the_plain_verilog_with_its_default_flags(toy):
    succeed(toy, "verilator", "--lint-only", "verilog/msntrup_ip.v")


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


@pytest.mark.signoff
def test_the_kem_block_has_the_driver_too(tmp_path):
    assert (export(tmp_path, "kem_ip", "--params", "toy") / "driver/msntrup_driver.c").exists()


def test_a_gadget_has_no_bench_or_driver(tmp_path):
    names = {path.name for path in export(tmp_path, "add13", "--order", "2").iterdir()}
    assert {"rtl", "verilog", "constraints", "files.f", "msntrup.core"} <= names
    assert not {"sim", "driver"} & names
    assert "Apache License" in (tmp_path / "LICENSE").read_text()


MINE = {
    "hdl/my top.sv": """// Größe: parameter D = 9
`include "sizes/width.svh"
module mine #(parameter D = `FIRST, Spare = (1 + 2)) (
    input clk, input [D:0][`WIDTH-1:0] a, output [D:0][`WIDTH-1:0] z);
  msntrup_flop #(.Width((D + 1) * `WIDTH + Spare)) u (.clk_i(clk), .d_i(a), .q_o(z));
endmodule
""",
    "include/sizes/width.svh": "`define WIDTH (`FIRST + 2)\n",
    "mine.toml": """version = 1
top = "mine"
sources = ["hdl/my top.sv"]
include_dirs = ["include"]
order_parameter = "D"
defines.FIRST = 1
parameters.Spare = 0
ports = { clk = "clock", a = { role = "share", cycle = 0 }, z = { role = "share", cycle = 1 } }
""",
}


def test_a_description_is_exported_with_all_that_it_needs(tmp_path):
    for name, text in MINE.items():
        (path := tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\r\n")
    folder = export(tmp_path / "out", str(tmp_path / "mine/mine.toml"), "--order", "2")
    shutil.rmtree(tmp_path / "mine")
    source = (folder / "rtl/hdl/my top.sv").read_text(encoding="utf-8")
    assert source == MINE["hdl/my top.sv"].replace("`FIRST, Spare = (1 + 2)", "2, Spare = 0")
    assert "input [8:0] a;" in (folder / "verilog/mine.v").read_text()
    assert {path.name for path in folder.glob("LICENSE*")} == {"LICENSE.msntrup"}
    succeed(folder, "verilator", "--lint-only", "--top", "mine", "-f", "files.f")
    succeed(folder, "verilator", "--lint-only", "verilog/mine.v")


def test_a_source_is_not_overwritten_even_by_force(tmp_path, msntrup):
    (tmp_path / "rtl").mkdir()
    text = "module mine #(parameter D = 1) (input [D:0] a, output [D:0] z); assign z = a; endmodule"
    (tmp_path / "rtl/mine.sv").write_text(text)
    (tmp_path / "mine.toml").write_text(
        'version = 1\ntop = "mine"\nsources = ["rtl/mine.sv"]\norder_parameter = "D"\n'
        'ports = { a = { role = "share", cycle = 0 }, z = { role = "share", cycle = 0 } }'
    )
    ran = msntrup("export", tmp_path / "mine.toml", "--order", 2, "--out", tmp_path, "--force")
    assert (ran.status, (tmp_path / "rtl/mine.sv").read_text()) == (2, text)
    assert "is an input" in ran.err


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
    flags = ("--binary", "--output-split-cfuncs", "200")
    succeed(folder, "verilator", *flags, "--top", "msntrup_tb", *files)
    assert "PASS" in succeed(folder, "obj_dir/Vmsntrup_tb")
