// SPDX-License-Identifier: Apache-2.0
// Checks the secret verdicts, and the parity of the secret RAM, without joining a secret's shares.
//
// Function:  a second tally counts the weight of the r that is re-encrypted, which must be right,
//            and the mismatches of a second comparison, which must give the first one's verdict.
//            fault_o is set if either fails, or a share has lost its parity. Only that bit is
//            revealed, and without a fault it is always zero.
// Latency:   three cycles. It never stalls.
// Random:    guard_bits * d(d+1)/2 fresh bits in every cycle.
// Security:  PINI with glitches and transitions, by composition, and that of msntrup_reveal.
module msntrup_second_opinion
  import msntrup_tally_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    localparam int Pairs      = msntrup_gadget_pkg::pairs(Order),
    localparam int RandomBits = msntrup_masked_kem_pkg::guard_bits(P) * Pairs
) (
    input  logic                  clk_i,
    input  logic [RandomBits-1:0] rnd_i,
    input  tally_op_e             op_i,
    input  logic                  start_i,
    input  logic                  valid_i,
    input  logic [Order:0]        bit_i,
    input  logic                  active_i,
    input  logic                  weight_in_use_i,
    input  logic                  verdict_in_use_i,
    input  logic [Order:0]        verdict_i,
    input  logic [Order:0]        corrupt_i,
    output logic                  fault_o
);

  localparam logic [Order:0] One = 1;

  logic unused_done;
  logic [Order:0] second, differs, wrong_q;

  msntrup_tally #(.Order(Order), .P(P)) u_tally (
      .rnd_i  (rnd_i[RandomBits-1:Pairs]),
      .done_o (unused_done),
      .equal_o(second),
      .*
  );

  assign differs = weight_in_use_i ? second ^ One : verdict_in_use_i ? second ^ verdict_i : '0;

  msntrup_gated_flop #(.Width(Order + 1)) u_gate (
      .clk_i,
      .pass_i(active_i),
      .d_i   (differs ^ corrupt_i),
      .q_o   (wrong_q)
  );

  msntrup_reveal #(.Order(Order)) u_reveal (
      .clk_i,
      .a_i    (wrong_q),
      .rnd_i  (rnd_i[Pairs-1:0]),
      .value_o(fault_o)
  );

endmodule
