# SPDX-License-Identifier: Apache-2.0
"""`msntrup prove` from RTL to verdict, through real synthesis."""

import shutil

import pytest

from msntrup.paths import PACKAGE_DIR

EXAMPLES = (PACKAGE_DIR / "verify" / "examples").resolve()
HORNER, HPC3 = EXAMPLES / "horner.toml", EXAMPLES / "hpc3.toml"

TWO_HPC3 = """
module chain #(parameter int Order = 1) (
    input logic clk_i, input logic [Order:0] a_i, b_i, input logic [3:0] rnd_i,
    output logic [Order:0] z_o);
  logic [Order:0] t;
  hpc3 #(Order) u_first (.clk_i, .a_i, .b_i, .rnd_i(rnd_i[1:0]), .z_o(t));
  hpc3 #(Order) u_second (.clk_i, .a_i(t), .b_i, .rnd_i(rnd_i[3:2]), .z_o);
endmodule
"""

GLITCHY_CLEAR = """
module glitchy #(parameter int Order = 1) (
    input logic clk_i, x_i, y_i, input logic [Order:0] a_i, b_i, input logic [1:0] rnd_i,
    output logic [Order:0] z_o);
  logic [Order:0] t;
  logic clear;
  hpc3 #(Order) u_and (.clk_i, .a_i, .b_i, .rnd_i, .z_o(t));
  assign clear = x_i ^ y_i;
  always_ff @(posedge clk_i or posedge clear) if (clear) z_o <= '0; else z_o <= t;
endmodule
"""


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(EXAMPLES, tmp_path / "examples")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_report_says_what_was_proved_and_assumed(msntrup):
    ran = msntrup("prove", "hpc2")
    assert ran.status == 0
    assert ran.out.startswith(
        "hpc2, asic: secure at order 1, under probing with glitches and trans"
    )
    assert all(word in ran.out for word in ("Proved:", "Assumed:", "random input", "couplings"))


@pytest.mark.parametrize(("order", "target"), [(1, "asic"), (2, "xc7")])
def test_feedback_with_a_bubble(msntrup, order, target):
    ran = msntrup("prove", HORNER, "--order", order, "--target", target, "--json")
    assert (ran.status, ran.json["verdict"], ran.json["gadgets"]) == (0, "secure", 1)


def test_feedback_without_one(msntrup):
    ran = msntrup("prove", HORNER, "--set", "Bubble=0", "--json")
    assert (ran.status, ran.json["verdict"], ran.json["proved"]) == (1, "insecure", [])
    violation = ran.json["violation"]
    assert (violation["rule"], violation["net"]) == ("feedback", "u_step.u_leaf.z_o[0]")
    assert violation["cycle"] > 5
    assert violation["path"][1]["net"].startswith(("total", "u_step.b_q"))


def test_a_limit_is_no_pass(msntrup):
    ran = msntrup("prove", HORNER, "--max-cycles", 3)
    assert ran.status == 3
    assert "does not repeat within 3 cycles" in ran.out and "Proved" not in ran.out


def test_a_gadget_of_ones_own_is_checked_as_one_leaf(msntrup, examples):
    assert msntrup("prove", HPC3).status == 0
    edit(examples / "hpc3.sv", " ^ s[Pair]", " ^ (s[Pair] & a_i[i])")
    ran = msntrup("prove", examples / "hpc3.toml")
    assert ran.status == 1
    assert "not PINI" in ran.out


def test_leaves_of_ones_own_are_found_or_named(msntrup, examples):
    (examples / "chain.sv").write_text(TWO_HPC3)
    chain = shutil.copy(HPC3, examples / "chain.toml")
    edit(chain, '["hpc3.sv"]\ntop = "hpc3"', '["hpc3.sv", "chain.sv"]\ntop = "chain"')
    edit(chain, "reference =", "# reference =")
    ran = msntrup("prove", chain, "--json")
    assert (ran.status, ran.json["gadgets"], ran.json["gadgets_found_by"]) == (0, 2, "wiring")
    ran = msntrup("prove", chain, "--leaf", HPC3, "--json")
    assert (ran.status, ran.json["gadgets"], ran.json["distinct_gadgets"]) == (0, 2, 1)
    assert ran.json["gadgets_found_by"] == "name"


def test_a_design_that_disagrees_with_its_reference_gets_no_pass(msntrup, examples):
    edit(examples / "hpc3.toml", "cycle = 1", "cycle = 2")
    ran = msntrup("prove", examples / "hpc3.toml")
    assert ran.status == 3
    assert "disagrees with its reference function" in ran.out


@pytest.fixture
def netlist(msntrup, tmp_path):
    assert msntrup("synth", HORNER, "--out", tmp_path).status == 0
    return tmp_path / "netlist.v"


def test_a_netlist_from_another_flow(msntrup, netlist):
    assert msntrup("prove", HORNER, "--netlist", netlist).status == 0
    ran = msntrup("prove", HORNER, "--netlist", netlist, "--order", 2)
    assert ran.status == 2
    assert "rnd_i has 1 bits" in ran.err


def test_a_netlist_whose_gadget_boundaries_are_lost(msntrup, netlist):
    edit(netlist, "msntrup_hpc2_leaf", "anonymous")
    ran = msntrup("prove", HORNER, "--netlist", netlist)
    assert ran.status == 0
    assert "1 found from the wiring" in ran.out


def test_logic_on_an_asynchronous_pin_gets_no_pass(msntrup, examples):
    (examples / "glitchy.sv").write_text(GLITCHY_CLEAR)
    glitchy = shutil.copy(HPC3, examples / "glitchy.toml")
    edit(glitchy, '["hpc3.sv"]\ntop = "hpc3"', '["hpc3.sv", "glitchy.sv"]\ntop = "glitchy"')
    edit(glitchy, "reference =", "# reference =")
    edit(glitchy, "cycle = 1", "cycle = 2")
    edit(glitchy, 'clk_i = "clock"', 'clk_i = "clock"\nx_i = "control"\ny_i = "control"')
    state, out = examples / "state.npz", ("--out", examples / "out")
    for command in (["prove"], ["tvla", "simulate", "--traces", 2000, "--state", state, *out]):
        ran = msntrup(*command, glitchy, "--target", "generic", "--seed", 1)
        assert (ran.status, "asynchronous set or reset" in ran.out) == (3, True), ran.out
    assert msntrup("tvla", "analyze", state, *out).status == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--plain", "--params", "toy"], "not masked"),
        (["hpc2", "--length", "3"], "for hashes"),
        (["hpc2", "--netlist", "missing.v"], "missing.v"),
        (["hpc2", "--netlist", "x.v", "--target", "xc7"], "not allowed with"),
        (["hpc2", "--leaf", "missing.toml"], "missing.toml"),
        (["hpc2", "--ram-macros", "x.toml"], "--netlist"),
    ],
)
def test_bad_input(msntrup, words, message):
    ran = msntrup("prove", *words)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
