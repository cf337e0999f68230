# SPDX-License-Identifier: Apache-2.0
"""`msntrup synth` and `msntrup decaps --netlist`, as a user runs them."""

import json
import re
from pathlib import Path

import pytest

from msntrup import model, tools
from msntrup.design import load_design
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.synthesis import GENERIC, synthesize
from msntrup.netlists.writer import write_verilog
from msntrup.sim import Simulation, build_simulator
from msntrup.sim.netlist import build_netlist_simulator

from .bench import icarus, random_vectors, simulate, skip_without_nextpnr, yosys_file

TOY = ("--params", "toy", "--config", "small")


def test_a_module_with_two_random_ports_counts_both(synth):
    bits = {row["path"]: row["random_bits"] for row in synth(*TOY)["modules"]}
    assert bits["u_rq"] == bits["u_rq.u_multiplier"] + bits["u_rq.u_reducer"] > 0


def test_the_report_and_files_of_a_gadget(synth):
    report = synth("hpc2", "--order", 2, "--target", "asic", "--frequency", 250)
    assert (report["random_bits"], report["ram_bits"], report["ffs"]) == (3, 0, 24)
    by_path = {row["path"]: row for row in report["modules"]}
    assert by_path["u_b"]["ge"] == round(3 * 4.522 / 0.798)
    assert by_path["u_leaf"]["ge"] + by_path["u_b"]["ge"] == pytest.approx(report["ge"], abs=1)
    assert (by_path["u_leaf"]["random_bits"], by_path["u_b"]["logic_depth"]) == (3, 0)
    folder = Path(report["netlist"]).parent
    assert "-period 4.000 [get_ports {clk_i}]" in (folder / "constraints.sdc").read_text()
    ports = {
        port["name"]: port for port in json.loads((folder / "ports.json").read_text())["ports"]
    }
    assert (ports["rnd_i"]["role"], ports["z_o"]["cycle"]) == ("random", 2)
    assert [share["offset"] for share in ports["a_i"]["shares"]] == [0, 1, 2]
    assert json.loads((folder / "report.json").read_text()) == report


def test_the_written_verilog_is_the_circuit(synth, tmp_path):
    report = synth("add13", "--order", 2, "--target", "xc7")
    circuit = read_netlist(Path(report["netlist_json"]))
    vectors = random_vectors(circuit, 25)
    expected = list(simulate(circuit, vectors))[15:]
    sources = [report["netlist"], yosys_file("xilinx/cells_sim.v")]
    assert list(icarus(tmp_path, sources, circuit, vectors))[15:] == expected
    assert list(simulate(read_netlist(Path(report["netlist"])), vectors))[15:] == expected
    assert report["luts"] == sum(n for kind, n in report["cells"].items() if kind != "FDRE")


def test_a_second_library(synth, library):
    report = synth("mod3", "--liberty", library)
    assert set(report["cells"]) <= {"iv", "bf", "nd2", "nr2", "xr2", "aoi21", "fd"}
    assert report["ge"] > 6 * report["ffs"] > 0
    assert report["critical_path"][-1]["ns"] <= report["critical_path_ns"]
    mapped = read_netlist(Path(report["netlist"]), liberty=library)
    written = synthesize(load_design("mod3"), GENERIC)
    vectors = random_vectors(written, 40)
    assert list(simulate(mapped, vectors))[30:] == list(simulate(written, vectors))[30:]


@pytest.mark.signoff
def test_a_gadget_is_placed_and_routed(synth):
    skip_without_nextpnr()
    report = synth("hpc2", "--target", "ecp5", "--place")
    assert report["fmax_mhz"] == pytest.approx(1000 / report["critical_path"][-1]["ns"], rel=0.1)
    assert report["sites"]["TRELLIS_FF"]["used"] > report["ffs"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("synth nothing", "neither a description file nor"),
        ("synth hpc2 --target ice40", "invalid choice"),
        ("synth hpc2 --liberty missing.lib", "missing.lib: No such file"),
        ("synth hpc2 --liberty text.lib", "text.lib:1: not a Liberty file"),
        ("synth hpc2 --liberty cut.lib", "cut.lib:.*not a Liberty file"),
        ("synth hpc2 --liberty no_flop.lib", "Yosys failed: .*log: "),
        ("synth hpc2 --target xc7 --liberty no_flop.lib", "applies to the target asic"),
        ("synth hpc2 --target xc7 --dont-use LUT6", "--dont-use applies to the target asic"),
        ("synth hpc2 --place", "--place needs --target ecp5"),
        ("synth hpc2 --frequency nan", "not a frequency"),
        ("decaps --netlist missing.v", "missing.v: No such file"),
        ("decaps --netlist wire.v", "wire.v: top is not a decapsulation core"),
        ("decaps --liberty no_flop.lib", "need --netlist"),
    ],
)
def test_bad_input_gets_one_message(msntrup, library, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("text.lib").write_text("not a library\n")
    Path("cut.lib").write_text(library.read_text()[:2000])
    Path("no_flop.lib").write_text(library.read_text().partition("cell(fd)")[0] + "}")
    Path("wire.v").write_text("module top(input a, output y); assign y = a; endmodule\n")
    ran = msntrup(*words.split())
    assert ran.status == 2
    assert re.match(f"msntrup: .*{message}", ran.err.splitlines()[-1])


def test_a_missing_tool_gets_one_message(msntrup, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tools, "locate", lambda tool: None)
    ran = msntrup("synth", "hpc2")
    assert (ran.status, "Yosys 0.69 or later was not found" in ran.err) == (2, True)
    monkeypatch.setattr(tools, "environment", lambda: {"PATH": ""})
    ran = msntrup("synth", "--target", "ecp5", "--place")
    assert (ran.status, "nextpnr-ecp5 was not found" in ran.err) == (2, True)


def signoff(*values):
    return pytest.param(*values, marks=pytest.mark.signoff)


@pytest.mark.parametrize(
    ("target", "design", "form"),
    [
        ("asic", TOY, "netlist_json"),
        ("xc7", TOY, "netlist_json"),
        signoff("ecp5", TOY, "netlist"),
        signoff("xc7", ("--plain",), "netlist"),
        signoff("asic", (), "netlist"),
        signoff("xc7", (), "netlist"),
    ],
)
def test_a_cores_netlist_accepts_and_rejects(msntrup, synth, tmp_path, target, design, form):
    report = synth(*design, "--target", target)
    params = load_design("core", params=report["parameters"]["P"]).params
    [good] = model.known_answers(params, 1)
    bad = bytes([good.ct[0] ^ 1]) + good.ct[1:]
    records = [(good.ct, good.ss), (bad, model.decaps(params, good.sk, bad))]
    (tmp_path / "two.rsp").write_text(
        "".join(
            f"count = {count}\nsk = {good.sk.hex()}\nct = {ct.hex()}\nss = {ss.hex()}\n"
            for count, (ct, ss) in enumerate(records)
        )
    )
    ran = msntrup("decaps", "--kat", tmp_path / "two.rsp", "--netlist", report[form], "--json")
    assert (ran.status, ran.json["matched"], ran.json["order"]) == (0, 2, report["order"])
    modules = [row for row in report["modules"] if row["level"] == 1]
    size = "ge" if target == "asic" else "luts"
    assert 0.9 * report[size] < sum(row[size] for row in modules) <= report[size] + len(modules)


def test_a_netlist_that_is_broken_or_of_another_core_fails(msntrup, synth, tmp_path):
    netlist = Path(synth(*TOY)["netlist_json"])
    assert "of order 1" in msntrup("decaps", "--netlist", netlist, "--order", 2).err
    assert "for toy, not" in msntrup("decaps", "--netlist", netlist, "--params", 653).err
    document = json.loads(netlist.read_text())
    leaves = [body for name, body in document["modules"].items() if "hpc2_leaf" in name]
    for leaf in leaves:
        next(c for c in leaf["cells"].values() if c["type"] == "MS_XOR2")["type"] = "MS_XNOR2"
    (tmp_path / "broken.json").write_text(json.dumps(document))
    assert msntrup("decaps", "--netlist", tmp_path / "broken.json").status == 1


@pytest.mark.signoff
def test_the_interpreter_and_verilator_agree(tmp_path):
    design = load_design("core", params="toy", config="small")
    circuit = synthesize(design, "xc7")
    (tmp_path / "core.v").write_text(write_verilog(circuit))
    compiled = build_simulator(design, [tmp_path / "core.v"], optimise="-O0")
    runs = []
    for program in (compiled, build_netlist_simulator(circuit)):
        with Simulation(design, seed=1, stall=0.2, program=program) as core:
            runs.append(list(core.decaps_cases(model.known_answers(design.params, 2))))
    assert runs[0] == runs[1]
