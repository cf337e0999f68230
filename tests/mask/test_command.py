# SPDX-License-Identifier: Apache-2.0
"""`msntrup mask`, from the user's text to a proved module."""

import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

from msntrup import tools
from msntrup.design import load_design
from msntrup.mask.writer import Writer

DESIGNS = Path(__file__).parent / "designs"
ADDER = (DESIGNS / "adder.sv", "--top", "adder", "--secret", "a,b", "--set", "Width=3")

# Registers, a reset, an enable, public logic, and names that we use ourselves or that are keywords.
AWKWARD = """
module m (input clock, rst, en, input [1:0] s, Order, input bit, idle, output reg [3:0] y,
          output [1:0] rnd_i);
  reg [1:0] t, p;
  always @(posedge clock or posedge rst)
    if (rst) {t, p, y} <= 0;
    else if (en) begin
      t <= s + Order;
      p <= {bit, ^Order};
      y <= {1'b1, ~p[0], t[0] | t[1], t[1] & p[1]};
    end
  assign rnd_i = Order + 2'd1;
endmodule
"""


@pytest.fixture
def mask(msntrup, tmp_path):
    def run(text, *options, secret="a", suffix=".sv"):
        (tmp_path / f"m{suffix}").write_text(text)
        source = (tmp_path / f"m{suffix}", "--top", "m", "--secret", secret)
        return msntrup("mask", *source, "--out", tmp_path / "out", "--json", *options)

    return run


def lint(design):
    command = [tools.require(tools.VERILATOR).path, "--lint-only", "-Wall", "--top", design.top]
    command += [f"-G{name}={value}" for name, value in design.parameters.items()]
    result = subprocess.run(
        [*command, *design.sources], env=tools.environment(), capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def random_module(seed):
    rng, words, lines = random.Random(seed), ["a", "b", "p"], []
    forms = (
        *(f"{{}} {operator} {{}}" for operator in ("+", "-", "&", "|", "^", "*", "<", "==", ">>")),
        *("~{} & {}", "{}[0] ? {} : {}", "{{{}[1:0], {}[3:2]}}", "{} + 4'd5"),
    )
    for index in range(3 + seed % 5):
        value = rng.choice(forms).format(words[-1], *rng.choices(words, k=2))
        lines.append(f"wire [3:0] w{index} = {value};")
        words.append(f"w{index}")
    head = "module m (input [3:0] a, b, p, output [3:0] x, y);"
    return "\n".join([head, *lines, f"assign x = {words[-1]}, y = a ^ {words[-3]};", "endmodule"])


# In this seed's module all secrets cancel, which shows only once it is simplified.
CANCELLING_SEED = 19
MORE_SEEDS = [seed for seed in range(6, 25) if seed != CANCELLING_SEED]


def test_secrets_that_cancel_leave_nothing_to_mask(mask):
    ran = mask(random_module(CANCELLING_SEED), secret="a, b")
    assert ran.status == 2 and "nothing to mask" in ran.err, ran.err


@pytest.mark.parametrize(
    "seed", [5, *(pytest.param(seed, marks=pytest.mark.signoff) for seed in MORE_SEEDS)]
)
def test_random_circuits_come_out_equivalent_and_proved(mask, seed):
    options = ("--gadget", ("hpc2", "hpc3", "both")[seed % 3], "--order", 1 + seed % 2)
    ran = mask(random_module(seed), *options, secret="a, b")
    assert (ran.status, ran.json["verdict"]) == (0, "secure"), ran.out + ran.err
    design = load_design(ran.json["description"], 3)
    assert design.latency == ran.json["latency"]
    assert design.random_bits == 6 * ran.json["random_bits"] // (1, 3)[seed % 2]
    lint(design)


def test_a_pipelined_source_keeps_its_port_names(mask):
    ran = mask(
        AWKWARD, "--hold", "rst=0", "--hold", "en=1", "--latency", 3, secret="s", suffix=".v"
    )
    assert ran.status == 0, ran.out + ran.err
    design = load_design(ran.json["description"])
    assert {port.name: port.role for port in design.ports} == {
        **{"clock": "clock", "rnd_i_": "random", "s": "share", "y": "share"},
        **dict.fromkeys(("Order", "bit", "idle", "rnd_i"), "public"),
    }
    assert design.latency == 3
    inputs = design.draw_inputs(np.random.default_rng(0), 64)
    t, parity = (inputs["s"] + inputs["Order"]) % 4, np.bitwise_count(inputs["Order"]) % 2
    expected = 8 + 4 * (1 - parity) + 2 * (t > 0) + (t >> 1 & inputs["bit"])
    assert design.reference(inputs)["y"].tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("sum[s][1] = ", "sum[s][1] = First ^ ", "differs from the source"),
        ("rnd_i[1*Pairs", "rnd_i[0*Pairs", "random"),
    ],
)
def test_a_faulty_result_is_not_written(msntrup, monkeypatch, tmp_path, old, new, reason):
    written = Writer.systemverilog
    monkeypatch.setattr(Writer, "systemverilog", lambda self: written(self).replace(old, new))
    ran = msntrup("mask", *ADDER, "--out", tmp_path)
    assert ran.status == 1 and reason in ran.out, ran.out + ran.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("always_ff @(posedge c) y <= y ^ a;", (), "feeds back into itself"),
        ("always_latch if (c) y = a;", (), "is a latch"),
        ("assign y = a & {y[0], y[1]};", (), "loop"),
        ("logic [1:0] q; always_ff @(posedge c) q <= a; assign y = a & q;", (), "passed 0 and 1"),
        ("logic [999:0] w; assign w = {500{a}} + c, y = 2'(w * w >> 900);", (), "20,000 gates"),
        ("assign y = {c, c};", (), "nothing to mask"),
        ("assign y = {&a, c};", ("--latency", 1), "least latency that was found is 2"),
        ("assign y = a;", ("--secret", "y"), "m has no input y; it has: c, a"),
        ("assign y = a;", ("--hold", "a=1"), "both secret and held"),
        ("assign y = a;", ("--hold", "c=2"), "does not fit"),
        ("assign y = a;", ("--hold", "c=0", "--hold", "c=1"), "two values, 0 and 1"),
        ("assign y = a +;", (), "m.sv:1"),
    ],
)
def test_refusals(mask, tmp_path, body, options, message):
    ran = mask(
        f"module m (input c, input [1:0] a, output logic [1:0] y); {body} endmodule", *options
    )
    assert ran.status == 2 and message in ran.err, ran.err
    assert not (tmp_path / "out").exists()


def test_a_users_file_is_not_replaced(msntrup, tmp_path):
    (tmp_path / "adder_masked.sv").write_text("mine")
    ran = msntrup("mask", *ADDER, "--out", tmp_path)
    assert ran.status == 2 and "--force" in ran.err
    assert (tmp_path / "adder_masked.sv").read_text() == "mine"


@pytest.mark.signoff
def test_a_linear_module_needs_no_cycle_and_no_random_bit(mask):
    ran = mask("module m (input [1:0] a, p, output [1:0] y); assign y = ~a & p ^ a[0]; endmodule")
    assert (ran.status, ran.json["latency"], ran.json["random_bits"]) == (0, 0, 0)
    lint(load_design(ran.json["description"]))


@pytest.mark.signoff
def test_wide_ports_arrays_and_tables(mask):
    ran = mask("""
        module m (input [69:0] a, input [1:0] p [2], output [0:69] y, output [1:0] z);
          localparam logic [1:0] Table [8] = '{0, 3, 1, 1, 2, 0, 3, 2};
          assign y = a ^ {a[68:0], a[69] & a[0]};
          assign z = Table[a[2:0]] ^ p[0] & p[1];
        endmodule
    """)
    assert ran.status == 0, ran.out + ran.err
    assert ran.json["random_bits"] <= 5


@pytest.mark.signoff
def test_the_thesis_multiply_accumulate(msntrup, tmp_path):
    source = (DESIGNS / "rq_mac.sv", "--top", "rq_mac", "--secret", "a,c")
    result = msntrup("mask", *source, "--out", tmp_path, "--json").json
    # The figures of docs/results.md. Another solver version may find a slightly dearer schedule.
    assert (result["verdict"], result["random_bits"], result["latency"]) == ("secure", 50, 11)
    assert result["ffs"] <= 1.05 * 1_031 and result["ge"] <= 1.05 * 7_376
