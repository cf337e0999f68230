# SPDX-License-Identifier: Apache-2.0
"""A netlist that leaks gets no pass, however a pin, a parameter or an include is damaged."""

import json
import re
from collections import Counter
from random import Random

import pytest

HEAD = "module top(input clk, input r, input [1:0] a, output [1:0] z);\nwire [1:0] m, q;\n"
TAIL = 'assign z[1] = q[1];\n`include "part.vh"\nendmodule\n'
# Each refreshes a sharing, and then recombines it in the included file.
STYLES = {
    "liberty": (
        "MS_XOR2 x{0}(.A(a[{0}]), .B(r), .Y(m[{0}]));\n"
        "MS_DFF f{0}(.CK(clk), .D(m[{0}]), .Q(q[{0}]));\n",
        "MS_MUX2 u(.A(q[0]), .B(1'b1), .S(q[1]), .Y(z[0]));\n",
    ),
    "xc7": (
        "LUT2 #(.INIT(4'h6)) x{0}(.I0(a[{0}]), .I1(r), .O(m[{0}]));\n"
        "FDRE #(.INIT(1'b0), .IS_R_INVERTED(1'b1)) f{0}"
        "(.C(clk), .CE(1'b1), .R(1'b1), .D(m[{0}]), .Q(q[{0}]));\n",
        "LUT2 #(.INIT(4'h6)) u(.I0(q[0]), .I1(q[1]), .O(z[0]));\n",
    ),
    "ecp5": (
        "LUT4 #(.init(16'h6666)) x{0}(.A(a[{0}]), .B(r), .C(1'b0), .D(1'b0), .Z(m[{0}]));\n"
        'TRELLIS_FF #(.LSRMUX("INV")) f{0}(.CLK(clk), .LSR(1\'b1), .DI(m[{0}]), .Q(q[{0}]));\n',
        "LUT4 #(.INIT(16'h6666)) u(.A(q[0]), .B(q[1]), .C(1'b0), .D(1'b0), .Z(z[0]));\n",
    ),
}
ANNOTATION = {
    "type": {"clock": ["clk"], "refresh": ["r"]},
    "share_domain": {
        side: {str(share): [f"{port}[{share}]"] for share in (0, 1)}
        for side, port in (("input", "a"), ("output", "z"))
    },
    "share_index": {"input": {"0": ["a"]}, "output": {"0": ["z"]}},
}
DESCRIPTION = """version = 1
top = "top"
sources = ["top.v"]
order = 1
[ports]
clk = "clock"
r = "random"
a = { role = "share", cycle = 0 }
z = { role = "share", cycle = 1 }
"""
HARMLESS = "assign z[0] = q[0];\n"
# Without one of these the netlist is sound, and leaks nothing: a flip-flop stays in reset.
OPTIONAL = "IS_R_INVERTED", "LSRMUX"
NAMED = re.compile(r"\.(\w+)\(([^()]*)\)")


def damaged_name(text, random):
    """One pin or parameter misspelt, dropped, left open, repeated, or joined by a stranger."""
    found = random.choice(list(NAMED.finditer(text)))
    name, value = found.groups()
    spellings = [name.swapcase(), name[:-1] or "N", f"{name}1", f"{name}_", "VDD"]
    new = random.choice(
        [
            *(f".{spelling}({value})" for spelling in spellings),
            *(() if name in OPTIONAL else ("", f".{name}()")),
            f"{found[0]}, .{name}(1'b0)",
            f".{name}(1'b0), {found[0]}",
            f"{found[0]}, .{name.swapcase()}(1'b0)",
            f".{name}(1'b0), .{name}X({value})",
        ]
    )
    text = text[: found.start()] + new + text[found.end() :]
    return re.sub(r"(?<=\(), |, (?=[,)])", "", text)


def damage(netlist, part, random):
    target = random.choice([netlist, netlist, part, part, part, None])
    if target:
        target.write_text(damaged_name(target.read_text(), random))
        return
    text = part.read_text()
    random.choice(
        [
            part.unlink,
            lambda: part.write_text(""),
            lambda: part.write_text(text[: random.randrange(len(text) - 2)]),
            lambda: netlist.write_text(netlist.read_text().replace("part.vh", "parts.vh")),
        ]
    )()


@pytest.mark.parametrize(
    ("style", "described", "trials"),
    [
        *((style, False, 10) for style in STYLES),
        ("xc7", True, 4),
        *(pytest.param(style, False, 150, marks=pytest.mark.signoff) for style in STYLES),
        *(pytest.param(style, True, 60, marks=pytest.mark.signoff) for style in ("xc7", "ecp5")),
    ],
)
def test_damage_never_makes_a_pass(msntrup, tmp_path, style, described, trials):
    lane, leak = STYLES[style]
    text = f"{HEAD}{lane.format(0)}{lane.format(1)}{TAIL}"
    if described:  # its sources are elaborated, where a parameter's case matters
        text = text.replace(".init(", ".INIT(")
    netlist, part, roles = (tmp_path / name for name in ("top.v", "part.vh", "roles.json"))
    roles.write_text(json.dumps(ANNOTATION))
    (tmp_path / "top.toml").write_text(DESCRIPTION)
    subject = [tmp_path / "top.toml"] if described else [netlist, "--annotation", roles]

    def status():
        return msntrup("verify", *subject, "--notion", "probing").status

    # The pass comes first, so that a cache has it to offer.
    netlist.write_text(text)
    for included, expected in ((HARMLESS, 0), (leak, 1)):
        part.write_text(included)
        assert status() == expected
    statuses = Counter()
    for seed in range(trials):
        netlist.write_text(text)
        part.write_text(leak)
        damage(netlist, part, Random(f"{style} {seed}"))
        statuses[status()] += 1
        assert set(statuses) <= {1, 2}, (netlist.read_text(), part.exists() and part.read_text())
    assert statuses[2]
