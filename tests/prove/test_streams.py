"""The stream scenarios, on the smallest design with the hash protocol."""

import pytest

PARITY = """
module parity #(parameter int Order = 1, Fault = 0, DigestBytes = 2) (
    input logic clk_i, rst_ni, zeroize_i, msg_valid_i, msg_end_i, digest_ready_i, rnd_i,
    input logic [Order:0][7:0] msg_data_i,
    output logic zeroize_done_o, msg_ready_o, digest_valid_o,
    output logic [Order:0][7:0] digest_data_o);
  logic [1:0] left_q;
  logic clear, taken;
  assign clear = !rst_ni || zeroize_i;
  assign taken = msg_ready_o && msg_valid_i;
  assign msg_ready_o = left_q == 0;
  assign digest_valid_o = !msg_ready_o;

  always_ff @(posedge clk_i) begin
    if (Fault == 1 ? zeroize_i : clear) left_q <= 0;
    else if (taken && msg_end_i) left_q <= Fault == 2 ? 0 : 2'(DigestBytes);
    else if (digest_valid_o && (digest_ready_i || Fault == 3)) left_q <= left_q - 1;

    if (Fault == 4 ? !rst_ni : clear) digest_data_o <= '0;
    else if (taken) digest_data_o <= digest_data_o ^ msg_data_i;

    zeroize_done_o <= clear || zeroize_done_o && !taken;
  end
endmodule
"""
DESCRIPTION = """
version = 1
sources = ["parity.sv"]
top = "parity"
order_parameter = "Order"
protocol = "hash"
"""


@pytest.fixture
def prove_parity(msntrup, tmp_path):
    (tmp_path / "parity.sv").write_text(PARITY)
    (tmp_path / "parity.toml").write_text(DESCRIPTION)

    def run(fault):
        options = ("--target", "generic", "--length", 3, "--set", f"Fault={fault}", "--json")
        return msntrup("prove", tmp_path / "parity.toml", *options).json

    return run


def test_more_interrupts_than_cycles_take_every_cycle(prove_parity):
    report = prove_parity(0)
    assert report["verdict"] == "secure"
    assert report["cycles"]["a message of 3 bytes with no stalls"] == 4 + 2
    assert report["interrupted_cycles"] == sum(report["cycles"].values())
    assert report["shares_at_rest"] == {"digest_data_o": 16}


@pytest.mark.parametrize(
    ("fault", "rule", "scenario", "words"),
    [
        (1, "control", "start", "not determined"),
        (2, "control", "a message", "never rises"),
        (3, "control", "a message", "changes while the host waits"),
        (4, "leftover", "zeroize", "digest_data_o"),
    ],
)
def test_faults(prove_parity, fault, rule, scenario, words):
    violation = prove_parity(fault)["violation"]
    assert violation["rule"] == rule
    assert scenario in violation["scenario"]
    assert words in str(violation)
