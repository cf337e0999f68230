# SPDX-License-Identifier: Apache-2.0
"""A pass is about the real design: its held inputs, its first cycles and its function."""

import json
from collections import Counter
from random import Random

import numpy as np
import pytest

from msntrup.netlists.builder import CircuitBuilder, as_nets
from msntrup.netlists.circuit import ONE, ZERO
from msntrup.netlists.tables import CONJUNCTION, MULTIPLEXER, PARITY
from msntrup.verify.exact import Model, Notion, Verdict, check
from msntrup.verify.formats.circuit import Role, to_gadget

DOM = "{a[1] & b[1], a[1] & b[0] ^ m, a[0] & b[1] ^ m, a[0] & b[0]}"
PORTS = {
    "clk": '"clock"',
    "rst_n": '"reset"',
    "en": '{ role = "control", value = 1 }',
    "r": '"random"',
    "a": '{ role = "share", cycle = 0 }',
    "b": '{ role = "share", cycle = 0 }',
    "z": '{ role = "share", cycle = 1 }',
}


@pytest.fixture
def verify(msntrup, tmp_path):
    """Check a DOM AND, whose register `q` and mask `m` the body must drive."""

    def run(body, *options, more="", **ports):
        (tmp_path / "top.sv").write_text(
            "module top(input clk, rst_n, en, r, input [1:0] a, b, output [1:0] z);\n"
            f"logic [3:0] q; logic m; wire [3:0] d = {DOM};\n"
            f"assign z = {{q[3] ^ q[2], q[1] ^ q[0]}};\n{body}\nendmodule\n"
        )
        lines = ['version = 1\ntop = "top"\nsources = ["top.sv"]\norder = 1', more, "[ports]"]
        lines += [f"{name} = {entry}" for name, entry in (PORTS | ports).items()]
        (tmp_path / "top.toml").write_text("\n".join(lines))
        return msntrup("verify", tmp_path / "top.toml", "--notion", "probing", *options)

    return run


ENABLED = "assign m = r; always_ff @(posedge clk) if (!rst_n) q <= 0; else if (en) q <= d;"


def test_a_held_enable_is_no_loop(verify):
    assert verify(ENABLED, "--model", "transition").status == 0
    assert verify(ENABLED.replace("m = r", "m = 0")).status == 1
    ran = verify(ENABLED, en='{ role = "public", cycle = 0 }')
    assert (ran.status, "loop through the register q" in ran.err) == (2, True)


@pytest.mark.parametrize(
    "ports", [{"en": '"control"'}, {"rst_n": '{ role = "reset", active = "high" }'}]
)
def test_logic_that_held_inputs_switch_off_gets_no_pass(verify, ports):
    ran = verify("assign m = 0; always_ff @(posedge clk) q <= en && rst_n ? d : 0;", **ports)
    assert (ran.status, "no share reaches q" in ran.out) == (3, True)


def test_logic_that_is_not_there_gets_no_pass(verify):
    ran = verify("assign m = r;\n`ifdef SYNTHESIS\nassign q = 0;\n`else\nassign q = d;\n`endif")
    assert (ran.status, "no share reaches an output" in ran.out) == (3, True)


@pytest.mark.parametrize(
    "mask",
    [
        "logic [2:0] on = 0; always_ff @(posedge clk) on <= {on[1:0], 1'b1}; assign m = r & on[2];",
        "always_ff @(posedge clk) m <= rst_n & r;",
    ],
)
def test_a_mask_that_starts_late_leaks_unless_the_shares_wait(verify, mask):
    body = f"{mask} always_ff @(posedge clk) q <= d;"
    ran = verify(body, "--json")
    assert (ran.status, "after reset" in ran.json["counterexample"]["timing"]) == (1, True)
    late = {name: f'{{ role = "share", cycle = {3 + (name == "z")} }}' for name in "abz"}
    assert verify(body, **late).status == 0


def test_logic_on_an_asynchronous_pin_gets_no_pass(verify):
    body = "assign m = r; always_ff @(posedge clk or negedge n) if (!n) q <= 0; else q <= d;"
    assert verify(f"wire n = rst_n; {body}").status == 0
    ran = verify(f"wire n = rst_n & en; {body}")
    assert (ran.status, "asynchronous" in ran.out) == (3, True)


@pytest.mark.parametrize(("operator", "status"), [("&", 0), ("|", 3)])
def test_the_reference_function_must_agree(verify, tmp_path, operator, status):
    (tmp_path / "f.py").write_text(f"def f(a, b):\n    return {{'z': a {operator} b}}\n")
    ran = verify(ENABLED, more='reference = "f.py:f"')
    assert (ran.status, "disagrees" in ran.out) == (status, bool(status))


def test_three_shares_face_one_probe(msntrup, tmp_path):
    (tmp_path / "ti.sv").write_text(
        "module ti(input clk, input [2:0] a, b, output logic [2:0] z);\n"
        "always_ff @(posedge clk) for (int i = 0; i < 3; i++)\n"
        "z[i] <= a[(i+1)%3] & (b[(i+1)%3] ^ b[(i+2)%3]) ^ a[(i+2)%3] & b[(i+1)%3];\nendmodule\n"
    )
    ports = "".join(f"{name} = {PORTS[name]}\n" for name in ("clk", *"abz"))
    path = tmp_path / "ti.toml"
    path.write_text(f'version = 1\ntop = "ti"\nsources = ["ti.sv"]\norder = 2\n[ports]\n{ports}')
    assert msntrup("verify", path, "--notion", "probing", "--order", 1).status == 0
    assert msntrup("verify", path, "--notion", "probing").status == 1


COPIES = """module top(input [1:0] clk, input en, input [1:0] r, a, output [1:0] z, output flag);
  wire [1:0] x, d;
  MS_XOR2 x0(.A(a[0]), .B(r[0]), .Y(x[0])), x1(.A(a[1]), .B(r[1]), .Y(x[1]));
  MS_MUX2 m0(.A(z[0]), .B(x[0]), .S(en), .Y(d[0])), m1(.A(z[1]), .B(x[1]), .S(en), .Y(d[1]));
  MS_DFF f0(.CK(clk[0]), .D(d[0]), .Q(z[0])), f1(.CK(clk[1]), .D(d[1]), .Q(z[1]));
  MS_XOR2 f(.A(z[0]), .B(z[1]), .Y(flag));
endmodule
"""
SHARED_ANNOTATION = {
    "type": {
        "clock": ["clk"],
        "refresh": ["r[7:0]"],
        "control": ["en", "reset"],
        "error_flag": ["flag"],
    },
    "share_domain": {
        "input": {"0": ["a[0]"], "1": ["a[1]"], "2": ["a[2]"]},
        "output": {"0": ["z[0]"], "1": ["z[1]"]},
    },
    "share_index": {"input": {"0": ["a[0]"], "00": ["a[3:1]"]}, "output": {"0": ["z"]}},
}


@pytest.mark.parametrize(
    ("sections", "hold", "status", "message"),
    [
        ({}, "en=1", 0, "not there: reset, a[2]"),
        ({"primary_input_identifier": {"0": ["r"]}}, "en=1", 1, "flag"),
        ({"primary_input_identifer": {"0": ["r"]}}, "en=1", 2, "unknown section"),
        ({"primary_input_identifier": {"0": ["a"]}}, "en=1", 2, "another role"),
        ({"type": SHARED_ANNOTATION["type"] | {"error_flag": ["flag", "z"]}}, "en=1", 0, "secure"),
        ({}, "r=1", 2, "r is no control input"),
        ({}, "en=0", 2, "loop"),
    ],
)
def test_an_annotation_as_verica_reads_it(msntrup, tmp_path, sections, hold, status, message):
    netlist, roles = tmp_path / "top.v", tmp_path / "roles.json"
    netlist.write_text(COPIES)
    roles.write_text(json.dumps(SHARED_ANNOTATION | sections))
    ran = msntrup("verify", netlist, "--annotation", roles, "--notion", "probing", "--hold", hold)
    assert (ran.status, message in ran.out + ran.err) == (status, True)


CYCLES = 5
ROLES = {
    ("clk", 0): Role("clock"),
    ("r", 0): Role("random"),
    ("a", 0): Role("share", 0, "a", 0),
    ("a", 1): Role("share", 0, "a", 1),
}


def random_circuit(random):
    """Registers with values at power-up, some behind an enable that rises sooner or later."""
    builder = CircuitBuilder("top")
    builder.begin_cell("all", "logic", {}, {})
    clock, mask, *shares = builder.new_nets(4)
    builder.inputs |= {"clk": as_nets([clock]), "r": as_nets([mask]), "a": as_nets(shares)}

    def register(d, enable=None):
        q = builder.new_net()
        d = d if enable is None else builder.gate(MULTIPLEXER.table, [q, d, enable])
        builder.flop(d, q, clock, random.getrandbits(1))
        return q

    ones = [ONE, register(ONE)]
    ones.append(register(ones[-1]))
    masks = [mask, register(mask), builder.gate(CONJUNCTION.table, [mask, random.choice(ones)])]
    masked = builder.gate(PARITY.table, [shares[0], random.choice(masks)])
    nets = [register(net, random.choice([None, *ones])) for net in (masked, shares[1])]
    for _ in range(2):
        net = builder.gate(random.choice([PARITY, CONJUNCTION]).table, random.sample(nets, 2))
        nets.append(random.choice([net, register(net, random.choice(ones)), random.choice(masks)]))
    return builder.finish()


def leaks_by_enumeration(circuit):
    """Whether one probe with glitches sees a secret in the first cycles, over all inputs."""
    rows = np.arange(1 << 3 * CYCLES)
    gates, flops = circuit.gates, circuit.flops
    values = {ZERO: rows * 0, ONE: rows * 0 + 1}
    state = {q: rows * 0 + init for q, init in zip(flops.q, flops.init, strict=True)}
    for cycle in range(CYCLES):
        secret, share, mask = (rows >> kind * CYCLES + cycle & 1 for kind in range(3))
        inputs = [*circuit.inputs["a"], *circuit.inputs["r"]]
        values |= state | dict(zip(inputs, (share, share ^ secret, mask), strict=True))
        cones = {net: {net} for net in values if net not in gates.output}
        for net, table, sources in zip(
            gates.output, gates.table.tolist(), gates.inputs, strict=True
        ):
            values[net] = table >> sum(values[at] << pin for pin, at in enumerate(sources)) & 1
            cones[net] = set().union(*(cones[at] for at in sources))
            seen = sum(values[at] << bit for bit, at in enumerate(cones[net]))
            by_secrets = np.sort(seen.reshape(-1, 1 << CYCLES), axis=0)
            if (by_secrets != by_secrets[:, :1]).any():
                return True
        state = {q: values[d] for q, d in zip(flops.q, flops.d, strict=True)}
    return False


def test_the_first_cycles_agree_with_enumeration():
    outcomes = Counter()
    for seed in range(60):
        circuit = random_circuit(Random(seed))
        gadget = to_gadget(circuit, ROLES)
        verdict = check(gadget, Notion.PROBING, Model.GLITCH, 1).verdict
        assert verdict == ("insecure" if leaks_by_enumeration(circuit) else "secure"), seed
        gadget.start.clear()
        outcomes[verdict, check(gadget, Notion.PROBING, Model.GLITCH, 1).verdict] += 1
    assert outcomes[Verdict.SECURE, Verdict.SECURE] >= 5
    assert outcomes[Verdict.INSECURE, Verdict.SECURE] >= 5
