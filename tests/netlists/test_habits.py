# SPDX-License-Identifier: Apache-2.0
"""What vendors' tools and libraries write: nothing of it is dropped or defaulted in silence."""

import pytest

from msntrup.errors import InputError
from msntrup.netlists.reader import read_netlist

from .bench import simulate

INPUT, OUTPUT = "{ direction : input; }", "direction : output;"
LIBRARY = f"""library (odd) {{
include_file (more.lib);
cell (RS) {{
  ff (S, T) {{ clocked_on : "CK"; next_state : "D"; clear : "R"; preset : "P";
    clear_preset_var1 : L; clear_preset_var2 : L; }}
  pin (D, CK, R, P) {INPUT}
  pin (Q) {{ {OUTPUT} function : "S"; }} pin (QN) {{ {OUTPUT} function : "T"; }} }}
cell (BANK) {{
  ff_bank (S, T, 2) {{ clocked_on : "CK"; next_state : "D"; }} pin (CK) {INPUT}
  bundle (D) {{ members (D0, D1); direction : input; }}
  bundle (Q) {{ members (Q0, Q1); {OUTPUT} function : "S"; }} }}
cell (SCAN) {{
  ff (S, T) {{ clocked_on : "CK"; next_state : "D&!SE | SI&SE"; }} pin (D, CK, SE, SI) {INPUT}
  pin (Q) {{ {OUTPUT} function : "S"; }} }}
cell (ICG) {{
  statetable ("CK E", "M") {{ table : "L L : - : L, L H : - : H, H - : - : N"; }}
  pin (CK, E) {INPUT} pin (M) {{ direction : internal; internal_node : "M"; }}
  pin (G) {{ {OUTPUT} state_function : "CK & M"; }} }}
}}"""
INCLUDED = f"""cell (FF) {{ ff (S, T) {{ clocked_on : "CK"; next_state : "D"; }}
  pg_pin (HIGH) {{ pg_type : primary_power; }}
  pin (D, CK) {INPUT} pin (Q) {{ {OUTPUT} state_function : "S"; }} }}"""
HEAD = "module top(input clk, a, b, output y, z);"
# Each row gives a, b.
STIMULUS = [{"a": a, "b": b} for a, b in ((1, 1), (0, 0), (0, 1), (1, 0), (0, 0))]
DELAYED, ENABLED = [0, 1, 0, 0, 1], [0, 1, 1, 0, 0]


@pytest.fixture
def read(tmp_path):
    (tmp_path / "odd.lib").write_text(LIBRARY)
    (tmp_path / "more.lib").write_text(INCLUDED)

    def run(body, head=HEAD, **options):
        (tmp_path / "top.v").write_text(f"{head}\n{body}\nassign z = b;\nendmodule\n")
        return read_netlist(tmp_path / "top.v", liberty=tmp_path / "odd.lib", **options)

    return run


def wave(circuit, port="y"):
    return [row[port] for row in simulate(circuit, STIMULUS)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("FF u(.CK(clk), .D(a), .Q(y));", DELAYED),
        ("supply0 n; SCAN u(.CK(clk), .D(a), .SI(b), .SE(n), .Q(y));", DELAYED),
        ("supply1 p; FDRE u(.C(clk), .CE(p), .R(0), .D(a), .Q(y));", DELAYED),
        (r"tri \q[0] ; FF \q_reg[0]  (.CK(clk), .D(a), .Q(\q[0] )); assign y = \q[0] ;", DELAYED),
        ("wire n; MS_INV u(.A(a), .Y(n)); MS_INV u(.A(n), .Y(y));", [1, 0, 0, 1, 0]),
        ("BANK u(.CK(clk), .D0(b), .D1(a), .Q0(), .Q1(y));", DELAYED),
        ("RS u(.CK(clk), .D(a), .R(b), .P(b), .QN(y));", [0, 1, 0, 1, 0]),
        ("wire rand; FF u(.CK(clk), .D(a), .Q(rand)); assign y = rand;", DELAYED),
        ("TAP t(); FILL f(.VDD(1'b1), .VSS(1'b0)); FF u(.CK(clk), .D(a), .Q(y));", DELAYED),
        (
            "wire n, c; MS_INV i(.A(clk), .Y(n)), j(.A(n), .Y(c)); FF u(.CK(c), .D(a), .Q(y));",
            DELAYED,
        ),
        ("wire c; ICG g(.CK(clk), .E(b), .G(c)); FF u(.CK(c), .D(a), .Q(y));", ENABLED),
        (
            "wire p, n; FDRE u(.C(clk), .CE(p), .R(n), .D(a), .Q(y)); VCC v(.P(p)); "
            "INV i(.I(p), .O(n));",
            DELAYED,
        ),
        (
            "LUT4 u(.A(a), .B(b), .C(0), .D(0), .Z(y)); defparam u.init = 16'h6666;",
            [0, 0, 1, 1, 0],
        ),
    ],
)
def test_a_habit_is_read_rightly(read, body, expected):
    assert wave(read(body)) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("FF u(.CK(clk), .D(a), .E(b), .Q(y));", r"u \(FF\): it has no pin E"),
        ("FF u(.CK(clk), .Q(y));", r"pin D of u \(FF\) is undriven"),
        ("FF u(.CK(clk), .D(a), .D(b), .Q(y));", "given D twice"),
        ("FF u(.CK(clk), .D(a), .HIGH(b), .Q(y));", "HIGH of u is a supply, but has a signal"),
        ("wire m; FF u(.CK(clk), .D(m), .HIGH(m), .Q(y));", "is a supply, but has a signal"),
        ("FF u(.CK(clk), .D(a), .HIGH(1'b0), .Q(y));", "wrong supply"),
        ("LUT2 u(.I0(a), .I1(b), .O(y));", r"u \(LUT2\): it has no table"),
        ("LUT2 #(.INT(6)) u(.I0(a), .I1(b), .O(y));", "no parameter INT"),
        ("LUT2 #(.INIT(8'h66)) u(.I0(a), .I1(b), .O(y));", "more than 4 bits"),
        ("FF u(.CK(clk), .D({b, a}), .Q(y));", r"u \(FF\): pin D has 2 bits instead of 1"),
        ("TAP t(.A(a)); assign y = a;", r"t \(TAP\): unknown cell"),
        ("wire n; MS_INV i(.A(clk), .Y(n)); FF u(.CK(n), .D(a), .Q(y));", "inverted"),
        ("ICG g(.CK(clk), .E(b), .G(y));", "gated clock is also used as data"),
    ],
)
def test_what_cannot_be_read_is_named(read, body, message):
    with pytest.raises(InputError, match=message):
        read(body)


def test_a_port_expression_and_supply_ports(read):
    head = "module top(clk, .w({b, a}), y, z, VDD); input clk, a, b; output y, z; inout VDD;"
    circuit = read("FF u(.CK(clk), .D(a), .Q(y), .HIGH(VDD));", head)
    assert {name: len(nets) for name, nets in circuit.inputs.items()} == {"clk": 1, "w": 2}
    rows = simulate(circuit, [{"w": 1}, {"w": 2}])
    assert list(rows) == [{"y": 0, "z": 0}, {"y": 1, "z": 1}]


def test_held_test_pins_and_a_module_inside_a_chip(read):
    head = (
        "module chip(input c, x, output o); part_1 u(.clk(c), .a(x), .b(x), .test(x), .y(o));\n"
        "endmodule\nmodule part_1(input clk, a, b, test, output y, z);"
    )
    body = "SCAN u(.CK(clk), .D(a), .SI(b), .SE(test), .Q(y));"
    circuit = read(body, head, top="part_1", hold={"test": 0})
    assert (list(circuit.inputs), circuit.held) == (["clk", "a", "b"], {"test": 0})
    assert wave(circuit) == DELAYED
    assert wave(read(body, head, top="part_1", hold={"test": 1})) == [0, 1, 0, 1, 0]
    for hold, message in (({"test": 2}, "does not fit"), ({"tst": 0}, "no input tst")):
        with pytest.raises(InputError, match=message):
            read(body, head, top="part_1", hold=hold)
