# SPDX-License-Identifier: Apache-2.0
"""Synthesis keeps the function, the registers, and the shares apart."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from msntrup.design import Port, load_design
from msntrup.errors import InputError, ToolError
from msntrup.netlists import recipes
from msntrup.netlists.place import ROUTED, place_and_route
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.synthesis import GENERIC, NETLIST, TARGETS, build_netlist, synthesize

from .bench import design_of, random_vectors, simulate, skip_without_nextpnr

QUICK_TARGETS = ("asic", "xc7", pytest.param("ecp5", marks=pytest.mark.signoff))
# Depth and width: each block RAM mode, a RAM of several blocks, and one that counts as logic.
RAMS = (
    (1277, 1),
    (761, 2),
    (300, 4),
    (1200, 8),
    (2600, 13),
    (761, 26),
    (48, 32),
    (16, 64),
    (20, 5),
)


def ram_instance(index, depth, width):
    top = (depth - 1).bit_length() - 1
    return f"""msntrup_ram #(.Width({width}), .Depth({depth})) u_ram{index} (.clk_i, .we_i, .re_i,
        .waddr_i(write_i[{index}][{top}:0]), .raddr_i(read_i[{index}][{top}:0]),
        .wdata_i(data_i[{width - 1}:0]), .rdata_o(q{index}_o));"""


HARD_CELLS = f"""
module top (input logic clk_i, we_i, re_i, input logic [{len(RAMS) - 1}:0][11:0] write_i, read_i,
    input logic [63:0] data_i, output logic [19:0] product_o, output logic signed [17:0] signed_o,
    {", ".join(f"output logic [{width - 1}:0] q{at}_o" for at, (_, width) in enumerate(RAMS))});
  always_ff @(posedge clk_i) product_o <= data_i[9:0] * data_i[19:10] + 20'(data_i[30:20]);
  assign signed_o = $signed(data_i[8:0]) * $signed(data_i[17:9]);
  {"".join(ram_instance(index, *shape) for index, shape in enumerate(RAMS))}
endmodule
"""


def ram_traffic(cycles):
    """Vectors that never read the word being written, each with the outputs that it must meet."""
    random = Random(0)
    pools = [[0, depth - 1, *random.sample(range(depth), 5)] for depth, _ in RAMS]
    stored, shown = {}, {}
    for _ in range(cycles):
        pairs = [random.sample(sorted(set(pool)), 2) for pool in pools]
        vector = {"we_i": random.getrandbits(1), "re_i": random.getrandbits(1)}
        vector["data_i"] = data = random.getrandbits(64)
        for side, port in enumerate(("write_i", "read_i")):
            vector[port] = sum(pair[side] << 12 * index for index, pair in enumerate(pairs))
        a, b = (((data >> shift & 511) ^ 256) - 256 for shift in (0, 9))
        yield vector, {**shown, "signed_o": a * b % (1 << 18)}
        shown["product_o"] = ((data & 1023) * (data >> 10 & 1023) + (data >> 20 & 2047)) % (1 << 20)
        for index, (write, read) in enumerate(pairs):
            if vector["re_i"]:
                shown[f"q{index}_o"] = stored.get((index, read))
            if vector["we_i"]:
                stored[index, write] = data % (1 << RAMS[index][1])


@pytest.mark.parametrize(
    ("target", "kinds"),
    [
        (GENERIC, {"msntrup_ram_761x26", "msntrup_ram_20x5"}),
        ("asic", {"msntrup_ram_761x26", "msntrup_ram_16x64"}),
        ("xc7", {"RAMB18E1", "RAMB36E1", "RAM32M", "DSP48E1"}),
        ("ecp5", {"DP16KD", "TRELLIS_DPR16X4", "MULT18X18D"}),
    ],
)
def test_rams_and_multipliers_keep_their_behaviour(tmp_path, target, kinds):
    circuit = synthesize(design_of(tmp_path, HARD_CELLS), target)
    assert_hard_cells_work(circuit, kinds)


@pytest.mark.signoff
def test_they_keep_it_when_routed(tmp_path):
    skip_without_nextpnr()
    design = design_of(tmp_path, HARD_CELLS)
    mapped = synthesize(design, "ecp5")
    ports = [
        Port(name, direction, "clock" if name == "clk_i" else "public", len(nets), 0)
        for direction, pins in (("input", mapped.inputs), ("output", mapped.outputs))
        for name, nets in pins.items()
    ]
    netlist = build_netlist(design, "ecp5") / NETLIST
    routed = place_and_route(replace(design, ports=tuple(ports)), netlist, 10) / ROUTED
    assert_hard_cells_work(read_netlist(routed), {"DP16KD", "TRELLIS_RAMW", "MULT18X18D"})


def assert_hard_cells_work(circuit, kinds):
    assert kinds <= {cell.kind for cell in circuit.cells}
    vectors, expected = zip(*ram_traffic(120), strict=True)
    compared = 0
    for found, wanted in zip(simulate(circuit, vectors), expected, strict=True):
        known = {name: value for name, value in wanted.items() if value is not None}
        assert {name: found[name] for name in known} == known
        compared += len(known)
    assert compared > 900


FILLED_RAM = """module top (input logic clk_i, input logic [1:0] we_i, input logic [9:0] at_i,
    input logic [17:0] d_i, output logic [17:0] q_o);
  (* ram_style = "block" *) logic [17:0] mem[1024];
  initial for (int i = 0; i < 1024; i++) mem[i] = 18'(i * 40503);
  always_ff @(posedge clk_i) begin
    for (int b = 0; b < 2; b++) if (we_i[b]) mem[~at_i][9*b+:9] <= d_i[9*b+:9];
    q_o <= mem[at_i];
  end
endmodule"""


@pytest.mark.signoff
@pytest.mark.parametrize("target", ["xc7", "ecp5"])
def test_block_rams_with_contents_and_byte_enables(tmp_path, target):
    circuit = synthesize(design_of(tmp_path, FILLED_RAM), target)
    assert len(circuit.rams) == 2
    vectors = random_vectors(circuit, 600)
    words, shown = [index * 40503 % (1 << 18) for index in range(1024)], 0
    for vector, found in zip(vectors, simulate(circuit, vectors), strict=True):
        assert found["q_o"] == shown
        shown, other = words[vector["at_i"]], 1023 - vector["at_i"]
        mask = (0, 511, 511 << 9, (1 << 18) - 1)[vector["we_i"]]
        words[other] = words[other] & ~mask | vector["d_i"] & mask


def share_indices(circuit, design):
    """For each net, a bit for every share index that reaches it from outside the leaf gadgets."""
    reached = np.zeros(circuit.net_count, np.int64)
    leaves = [node for node in circuit.instances if node.module == "msntrup_hpc2_leaf"]
    sources = [circuit.inputs[port.name] for port in design.inputs if port.role == "share"]
    sources += [leaf.outputs["z_o"] for leaf in leaves]
    for nets in sources:
        reached[nets] = 1 << np.arange(len(nets)) * (design.order + 1) // len(nets)
    paths = tuple(f"{leaf.path}." for leaf in leaves)
    inside = np.array([f"{node.path}.".startswith(paths) for node in circuit.instances])
    outside = ~inside[circuit.cell_instance]
    gates, flops = outside[circuit.gates.cell], outside[circuit.flops.cell]
    while True:
        before = reached.copy()
        joined = np.bitwise_or.reduce(reached[circuit.gates.inputs[gates]], axis=1)
        reached[circuit.gates.output[gates]] = joined
        reached[circuit.flops.q[flops]] = reached[circuit.flops.d[flops]]
        if (reached == before).all():
            return reached


@pytest.mark.parametrize("target", QUICK_TARGETS)
def test_an_adder_keeps_its_function_and_its_shares_apart(target):
    design = load_design("add13", order=2)
    written, mapped = synthesize(design, GENERIC), synthesize(design, target)
    vectors = random_vectors(written, 30)
    assert list(simulate(mapped, vectors))[15:] == list(simulate(written, vectors))[15:]
    assert set(share_indices(mapped, design)) == {0, 1, 2, 4}


@pytest.mark.parametrize("order", [1, 2, 3])
def test_hpc2_has_all_its_flip_flops(order):
    circuit = synthesize(load_design("hpc2", order), "asic")
    shares = order + 1
    assert len(circuit.flops) == 7 * shares * order // 2 + shares


TEMPTING = """module top (input logic clk_i, a_i, output logic [2:0] q_o);
  msntrup_flop u_one (.clk_i, .d_i(a_i), .q_o(q_o[0]));
  msntrup_flop u_twin (.clk_i, .d_i(a_i), .q_o(q_o[1]));
  msntrup_gated_flop u_constant (.clk_i, .pass_i(1'b0), .d_i(a_i), .q_o(q_o[2]));
  msntrup_flop u_unused (.clk_i, .d_i(a_i), .q_o());
endmodule"""


@pytest.mark.parametrize("target", TARGETS)
def test_equal_constant_and_unused_kept_registers_survive(tmp_path, target):
    assert len(synthesize(design_of(tmp_path, TEMPTING), target).flops) == 4


def test_a_lost_register_stops_the_flow(tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "generic", lambda: ["delete top/c:u_unused", "techmap"])
    with pytest.raises(ToolError, match="left 3 of the 4 kept registers"):
        synthesize(design_of(tmp_path, TEMPTING), GENERIC)


def test_generic_keeps_logic_that_cancels(tmp_path):
    text = "module top (input a, b, output y); assign y = (a ^ b) ^ b; endmodule"
    assert len(synthesize(design_of(tmp_path, text), GENERIC).gates) == 2


@pytest.mark.parametrize("target", [GENERIC, "asic"])
def test_an_asynchronous_reset_and_an_odd_memory(tmp_path, target):
    text = """module top (input clk, rst_n, we, input [1:0] at, input d, output logic q);
      logic mem [3];
      always_ff @(posedge clk) if (we) mem[at] <= d;
      always_ff @(posedge clk or negedge rst_n) if (!rst_n) q <= 0; else q <= mem[at];
    endmodule"""
    steps = [(0, 1, 2, 1), (1, 0, 2, 0), (1, 0, 2, 0), (0, 0, 2, 0)]
    vectors = [dict(zip(("rst_n", "we", "at", "d"), step, strict=True)) for step in steps]
    circuit = synthesize(design_of(tmp_path, text), target)
    assert [row["q"] for row in simulate(circuit, vectors)] == [0, 0, 1, 0]


@pytest.mark.parametrize("target", [GENERIC, "asic"])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("wire n; assign n = a; assign n = b; assign y = n;", "more than one driver"),
        ("always_latch if (a) y = b;", "latch"),
        ("logic n; assign n = a & y; assign y = n ^ b;", "loop"),
        ("missing u (.a, .y);", r"top\.sv:1.*unknown module 'missing'.*log: "),
    ],
)
def test_unsound_rtl_is_refused(tmp_path, target, body, message):
    text = f"module top (input logic a, b, output logic y); {body} endmodule"
    with pytest.raises(InputError, match=message):
        synthesize(design_of(tmp_path, text), target)


@pytest.mark.parametrize(
    ("target", "message"), [(GENERIC, "net n is undriven"), ("asic", "n is used but has no driver")]
)
@pytest.mark.parametrize("kind", ["logic", "wire"])
def test_an_undriven_net_is_named(tmp_path, kind, target, message):
    text = f"module top (input logic a, output logic y); {kind} n; assign y = a ^ n; endmodule"
    with pytest.raises(InputError, match=message):
        synthesize(design_of(tmp_path, text), target)
