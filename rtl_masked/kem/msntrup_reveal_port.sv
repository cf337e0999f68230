// SPDX-License-Identifier: Apache-2.0
// Lets through to the reveal gadget those words that the step has named, and no others.
//
// Function:  a canonical coefficient in R/q, one in R/3 as {minus, plus}, or a byte of a digest,
//            as op_i says. word_o is zero while it is not valid.
// Latency:   three cycles. It never stalls.
// Random:    13 * d(d+1)/2 fresh bits a cycle.
// Security:  that of msntrup_reveal. Its input is a gated register, which a wipe closes at once.
module msntrup_reveal_port
  import msntrup_pkg::*;
  import msntrup_masked_kem_pkg::*;
  import msntrup_byte_pkg::count_t;
#(
    parameter int Order = 1,
    parameter int P     = 761
) (
    input logic                                                  clk_i,
    input public_op_e                                            op_i,
    input count_t                                                count_i,
    input logic [CoeffBits*msntrup_gadget_pkg::pairs(Order)-1:0] rnd_i,

    input logic                          value_valid_i,
    input logic [Order:0][CoeffBits-1:0] value_i,
    input logic                          trit_valid_i,
    input logic [Order:0][1:0]           trit_i,
    input logic [Order:0][7:0]           byte_i,  // a cycle after its count

    output logic                 busy_o,
    output logic                 valid_o,
    output logic [CoeffBits-1:0] word_o
);

  logic shows_value, shows_trit, shows_byte, shows;
  logic [1:0] showing_q;
  logic [Order:0][CoeffBits-1:0] word, word_q;

  assign shows_value =
      value_valid_i && op_i inside {PublicTakeA, PublicTakeB, PublicTakeH, PublicTakeC};
  assign shows_trit = trit_valid_i && op_i == PublicTakeUnit &&
      count_i < count_t'(P + msntrup_byte_pkg::ShortReadCycles);
  assign shows_byte = op_i == PublicTakeBytes && count_i != '0 && count_i <= count_t'(HashBytes);
  assign shows = shows_value || shows_trit || shows_byte;

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign word[s] = op_i == PublicTakeUnit ? CoeffBits'(trit_i[s]) :
        op_i == PublicTakeBytes ? CoeffBits'(byte_i[s]) : value_i[s];
  end

  msntrup_gated_flop #(.Width($bits(word))) u_gate (
      .clk_i,
      .pass_i(shows),
      .d_i   (word),
      .q_o   (word_q)
  );

  msntrup_reveal #(.Order(Order), .Width(CoeffBits)) u_reveal (
      .clk_i,
      .a_i    (word_q),
      .rnd_i,
      .value_o(word_o)
  );

  always_ff @(posedge clk_i) {valid_o, showing_q} <= {showing_q, shows};
  assign busy_o = showing_q != '0 || valid_o;

endmodule
