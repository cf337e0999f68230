// SPDX-License-Identifier: Apache-2.0
// Reads a small polynomial from the secret RAM, one coefficient at a time.
//
// Function:  each step_i gives the next coefficient as {minus, plus}, and zero from index P on.
// Latency:   two cycles. trit_o is zero without a step.
// Random:    none.
// Security:  share-wise; the output comes from a gated register.
module msntrup_key_reader
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter int Order = 1,
    parameter int P     = 761
) (
    input  logic                clk_i,
    input  logic                restart_i,
    input  count_t              base_i,
    input  logic                step_i,
    output access_t             read_o,
    input  logic [Order:0][7:0] rdata_i,
    output logic                valid_o,
    output logic                in_polynomial_o,
    output logic [Order:0][1:0] trit_o
);

  logic [index_bits(P+1)-1:0] index_q;
  logic reading, reading_q;
  logic [1:0] place_q;
  logic [Order:0][1:0] trit;

  assign reading = step_i && index_q != $bits(index_q)'(P);
  assign read_o  = access(reading, int'(base_i), count_t'(index_q) >> 2);

  always_ff @(posedge clk_i) begin
    if (restart_i) index_q <= '0;
    else if (reading) index_q <= index_q + 1'b1;
    {in_polynomial_o, reading_q, place_q} <= {reading_q, reading, index_q[1:0]};
  end

  msntrup_delay #(.Cycles(2)) u_valid (.clk_i, .d_i(step_i), .q_o(valid_o));

  // The code is the coefficient plus one: its high bit means +1, and neither bit -1.
  for (genvar s = 0; s <= Order; s++) begin : gen_share
    logic [1:0] code;
    assign code = rdata_i[s][2*place_q+:2];
    assign trit[s] = {(s == 0) ^ code[1] ^ code[0], code[1]};
  end

  msntrup_gated_flop #(.Width($bits(trit))) u_exit (
      .clk_i,
      .pass_i(reading_q),
      .d_i   (trit),
      .q_o   (trit_o)
  );

endmodule
