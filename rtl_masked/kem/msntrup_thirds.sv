// SPDX-License-Identifier: Apache-2.0
// Public: divides a coefficient by 3 with remainder, in two cycles.
module msntrup_thirds
  import msntrup_pkg::*;
(
    input  logic                 clk_i,
    input  logic [CoeffBits-1:0] value_i,
    output logic [CoeffBits-1:0] quotient_o,
    output logic [1:0]           remainder_o
);

  logic [CoeffBits-1:0] value_q;
  logic [1:0] remainder_q;
  logic [4:0] digit_sum;

  // Four is one modulo 3.
  always_comb begin
    digit_sum = '0;
    for (int j = 0; j < CoeffBits; j += 2) digit_sum += 5'(2'(value_i >> j));
  end

  always_ff @(posedge clk_i) begin
    {value_q, remainder_q} <= {value_i, 2'(digit_sum % 5'd3)};
    remainder_o <= remainder_q;
  end

  msntrup_kem_third u_third (
      .clk_i,
      .value_i(value_q - CoeffBits'(remainder_q)),
      .third_o(quotient_o)
  );

endmodule
