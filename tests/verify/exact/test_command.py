# SPDX-License-Identifier: Apache-2.0
"""`msntrup verify` on our modules and on users' files."""

import json
import re
import shutil
from pathlib import Path

import pytest

from msntrup import tools, verify
from msntrup.verify import judgement, survey

EXAMPLES = Path(verify.__file__).parent / "examples"

DOM_NL = """\
in 0 0_0 # a0
in 1 0_1
in 2 1_0
in 3 1_1
ref 4
and 0 3
and 1 2
xor 5 4
xor 6 4
reg 7
reg 8
and 0 2
and 1 3
xor 11 9
xor 12 10
out 13 0_0
out 14 0_1
"""
ANNOTATION = {
    "type": {"clock": ["clk"], "refresh": ["r"]},
    "share_domain": {
        "input": {"0": ["a[0]", "b[0]"], "1": ["a[1]", "b[1]"]},
        "output": {"0": ["z[0]"], "1": ["z[1]"]},
    },
    "share_index": {"input": {"0": ["a"], "1": ["b"]}, "output": {"0": ["z"]}},
}
DOM_BODY = """
  reg [1:0] cross_q, own_q;
  always @(posedge clk) begin
    cross_q <= (a & {b[0], b[1]}) ^ {2{r}};
    own_q <= a & b;
  end
  assign z = cross_q ^ own_q;
"""


@pytest.fixture
def annotated(tmp_path):
    """The arguments that name a module with this body."""

    def write(body, name="gadget.v", annotation=ANNOTATION, ports=""):
        head = f"module top(input clk, input r, input [1:0] a, b, output [1:0] z{ports});"
        (tmp_path / name).write_text(f"{head}\n{body}\nendmodule\n")
        (tmp_path / "roles.json").write_text(json.dumps(annotation))
        return tmp_path / name, "--annotation", tmp_path / "roles.json"

    return write


@pytest.fixture
def nl(tmp_path):
    def write(text):
        (tmp_path / "gadget.nl").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "gadget.nl"

    return write


def assert_refused(ran, cause):
    assert (ran.status, ran.out) == (2, "")
    assert re.search(cause, ran.err), ran.err


@pytest.mark.parametrize("order", [1, 4])
def test_hpc2_is_pini(msntrup, order):
    ran = msntrup("verify", "hpc2", "--order", order, "--json")
    assert ran.status == 0
    expected = {"verdict": "secure", "method": "exact", "notion": "pini", "model": "glitch"}
    assert expected.items() <= ran.json.items()


def test_a_verdict_names_its_model_and_what_that_leaves_out(msntrup):
    assert re.search("Not covered: glitches", msntrup("verify", "hpc2", "--model", "standard").out)
    assert "msntrup prove" in msntrup("verify", "hpc2", "--model", "transition").out


def test_a_counterexample_has_rtl_names(msntrup):
    ran = msntrup("verify", "hpc2", "--notion", "sni", "--json")
    leak = ran.json["counterexample"]
    assert ran.status == 1
    assert re.fullmatch(r"z_o\[\d\]", *leak["probes"])
    assert all(re.fullmatch(r"[ab]_i\[\d\]", name) for name in leak["reveals"])


def test_the_time_limit_is_inconclusive(msntrup):
    ran = msntrup("verify", "hpc2", "--time-limit", "1e-9", "--method", "exact", "--json")
    assert (ran.status, ran.json["verdict"]) == (3, "inconclusive")


def test_too_much_work_falls_back_to_composition_but_not_for_sni(msntrup, monkeypatch):
    monkeypatch.setattr(judgement, "_QUICK_WORK", 1)
    assert "secure (by composition)" in msntrup("verify", "hpc2").out
    assert "insecure (exact)" in msntrup("verify", "hpc2", "--notion", "sni").out


@pytest.fixture
def hpc3(tmp_path):
    def copy(old="", new="", name="hpc3.sv"):
        folder = shutil.copytree(EXAMPLES, tmp_path / "my gadget", dirs_exist_ok=True)
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
        return folder / "hpc3.toml"

    return copy


def test_the_hpc3_example(msntrup, hpc3):
    assert msntrup("verify", hpc3(), "--order", 2, "--model", "transition").status == 0


def test_hpc3_without_its_second_mask(msntrup, hpc3, monkeypatch):
    description = hpc3(" ^ s[Pair]", "")
    assert msntrup("verify", description).status == 1
    assert msntrup("verify", description, "--method", "composition").status == 3
    monkeypatch.setattr(judgement, "_QUICK_WORK", 1)
    assert "Counterexample" in msntrup("verify", description).out


def test_a_wrong_cycle_is_pointed_out(msntrup, hpc3):
    ran = msntrup("verify", hpc3("cycle = 1", "cycle = 3", "hpc3.toml"))
    assert (ran.status, "ready in cycle 1, not in cycle 3" in ran.out) == (3, True)


def test_rtl_with_an_annotation(msntrup, annotated):
    words = annotated(DOM_BODY)
    assert msntrup("verify", *words, "--notion", "ni").status == 0
    ran = msntrup("verify", *words)
    assert (ran.status, "cross_q" in ran.out) == (1, True)


def test_rtl_that_instantiates_our_gadgets(msntrup, annotated):
    body = "msntrup_hpc2 #(.Order(1)) u (.clk_i(clk), .a_i(a), .b_i(b), .rnd_i({}), .z_o(z));"
    assert msntrup("verify", *annotated(body.format("r"), "top.sv")).status == 0
    assert msntrup("verify", *annotated(body.format("1'b0"), "top.sv")).status == 1


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ("proc; write_json", "words.json"),
        ("proc; techmap; opt_clean; write_json", "gates.json"),
        ("proc; techmap; opt_clean; write_verilog -noexpr", "gates.v"),
        ("proc; techmap; opt_clean; write_verilog", "assignments.v"),
    ],
)
def test_what_yosys_writes(msntrup, annotated, tmp_path, steps, name):
    source, *roles = annotated(DOM_BODY)
    command = [tools.require(tools.YOSYS).path, "-p", f"read_verilog {source.name}; {steps} {name}"]
    tools.run_logged("Yosys", command, tmp_path / "yosys.log", cwd=tmp_path)
    assert msntrup("verify", tmp_path / name, *roles, "--notion", "ni").status == 0
    assert msntrup("verify", tmp_path / name, *roles, "--notion", "pini").status == 1


def test_a_control_input_takes_every_value(msntrup, annotated):
    roles = ANNOTATION | {"type": {**ANNOTATION["type"], "control": ["go"]}}
    body = "reg q; always @(posedge clk) q <= a[1] & go; assign z = {b[1], q ^ a[0]};"
    ran = msntrup("verify", *annotated(body, annotation=roles, ports=", input go"), "--json")
    assert ran.json["counterexample"]["witnesses"][0]["ones"] == ["go"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("wire w; assign z = a ^ {2{w}};", "net w is undriven"),
        ("assign z[0] = a[0];", r"net z\[1\] is undriven"),
        ("assign z = a ^ b; assign z[0] = r & a[0];", "driver"),
        ("wire w = ~(w & r); assign z = a ^ {2{w}};", "loop"),
        ("reg [1:0] q; always @(posedge clk) q <= q ^ a; assign z = q;", "loop.*prove"),
        ("reg [1:0] q; always @(posedge clk) if (r) q <= a; assign z = q;", "loop.*prove"),
        ("MYSTERY u (.A(a), .Y(z));", "MYSTERY"),
        ("reg [1:0] q; always @(posedge r) q <= a; assign z = q;", "clock"),
        ("assign z = a & {2{clk}};", "clock"),
        ("assign z = a +;", r"gadget\.v"),
    ],
)
def test_a_faulty_netlist_is_an_error(msntrup, annotated, body, cause):
    assert_refused(msntrup("verify", *annotated(body)), cause)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"type": {"clock": ["clk"]}}, "port r has no role"),
        ({"type": {"clock": ["clk"], "refresh": ["rnd"]}}, "no port rnd"),
        ({"type": {"clock": ["clk"], "refresh": ["r", "a"]}}, "more than one role"),
        ({"type": {"clock": ["clk"], "random": ["r"]}}, "unknown type"),
        ({"type": {"clock": "clk"}}, "list of port names"),
        ({"share_index": {}}, "needs both"),
        ({"share_domain": [1]}, "must be an object"),
    ],
)
def test_a_faulty_annotation_is_an_error(msntrup, annotated, change, cause):
    assert_refused(msntrup("verify", *annotated(DOM_BODY, annotation=ANNOTATION | change)), cause)


def test_an_unmasked_output_is_an_error(msntrup, annotated):
    roles = ANNOTATION | {"type": {**ANNOTATION["type"], "public": ["y"]}}
    words = annotated("assign z = b; assign y = a[0];", annotation=roles, ports=", output y")
    assert_refused(msntrup("verify", *words), "output .* is no share")


@pytest.mark.parametrize(
    "saved",
    [
        DOM_NL,
        DOM_NL.replace("_", ":").replace(" ", " \t").upper(),
        "# a title\n\n" + DOM_NL.replace("\n", "\r\n\r\n"),
        DOM_NL.encode("utf-8-sig"),
        DOM_NL.encode("utf-16"),
        DOM_NL.replace("reg 7", "reg 7 0_0").replace("reg 8", "regn 8"),
    ],
    ids=range(6),
)
def test_nl_files_as_people_save_them(msntrup, nl, saved):
    assert msntrup("verify", nl(saved), "--notion", "ni").status == 0
    assert msntrup("verify", nl(saved), "--notion", "sni").status == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("and 0 3", "and 0 9", ":6: node 9 is not defined"),
        ("and 0 3", "and 0 5", "loop"),
        ("and 0 3", "and 0 -1", "not a number"),
        ("and 0 3", "and 0 3 1", "takes 2 operands"),
        ("and 0 3", "mux 0 3", "unknown cell"),
        ("ref 4", "ref 3", "driven twice"),
        ("ref 4", "in 4", "no role"),
        ("in 1 0_1", "in 1 0_0", "same share"),
        ("in 1 0_1", "in 1 0_99", "between 0 and 31"),
        ("out 13 0_0", "out 13", "share index"),
        (DOM_NL, "", "nothing to protect"),
    ],
    ids=range(11),
)
def test_a_faulty_nl_file_is_an_error(msntrup, nl, old, new, cause):
    assert_refused(msntrup("verify", nl(DOM_NL.replace(old, new))), rf"gadget\.nl.*{cause}")


def test_requests_that_cannot_be_met(msntrup, nl, annotated):
    assert_refused(msntrup("verify", "sha512"), "msntrup prove")
    assert_refused(msntrup("verify", nl(DOM_NL), "--order", 2), "needs 3 shares")
    assert_refused(msntrup("verify", nl(DOM_NL), "--top", "x"), "does not apply")
    assert_refused(msntrup("verify", nl(DOM_NL), "--method", "composition"), "description")
    assert_refused(msntrup("verify", annotated(DOM_BODY)[0]), "--annotation")
    assert_refused(msntrup("verify", "missing.nl"), "missing.nl")


@pytest.mark.parametrize("notion", ["ni", "pini"])
def test_the_circuits_that_verica_wrongly_passes(msntrup, shared, notion):
    path = shared / "verica" / "example" / f"false_pass_{notion}.nl"
    assert msntrup("verify", path, "--notion", notion).status == 1


@pytest.mark.parametrize(("name", "status"), [("hpc2_d1.v", 0), ("hpc2_d1_broken.v", 1)])
def test_a_netlist_of_verica_cells(msntrup, shared, name, status):
    folder = shared / "verica" / "example"
    words = ("verify", folder / name, "--annotation", folder / "annotation.json")
    assert msntrup(*words).status == status
    assert msntrup(*words, "--cells", folder / "cells.txt").status == status
    assert_refused(msntrup(*words, "--cells", folder / "config.json"), "not a VERICA cell library")


def test_the_survey_reports_its_worst_verdict(msntrup, monkeypatch):
    monkeypatch.setattr(survey, "GADGETS", {"refresh": 0, "hpc2": 0})
    ran = msntrup("verify", "gadgets", "--order", 1, "--notion", "sni", "--json")
    assert [row["verdict"] for row in ran.json["results"]] == ["secure", "insecure"]
    assert (ran.status, ran.json["verdict"]) == (1, "insecure")


@pytest.mark.signoff
def test_all_ten_gadgets_at_three_orders(msntrup):
    rows = msntrup("verify", "gadgets", "--json").json["results"]
    assert [row["verdict"] for row in rows] == ["secure"] * 30


def test_a_clock_may_pass_buffers_but_is_no_data(msntrup, annotated):
    buffered = "wire late = ~(~clk);" + DOM_BODY.replace("posedge clk", "posedge late")
    assert msntrup("verify", *annotated(buffered), "--notion", "probing").status == 0
    mixed = DOM_BODY.replace("own_q <= a & b", "own_q <= a & b & {2{clk}}")
    assert_refused(msntrup("verify", *annotated(mixed)), "the clock is also used as data")
