// SPDX-License-Identifier: Apache-2.0
// Public: takes the product of b and 1/(3a) apart, so that the masked multiplier can compute it.
//
// It stores both. Pass k then gives digit k of b, as {minus, plus}, and 3^k/(3a): both in index
// order, with one count_i a cycle while passing_i is set, and Latency cycles later.
module msntrup_quotient
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
  import msntrup_byte_pkg::count_t;
#(
    parameter  int P         = 761,
    parameter  int Trits     = 780,
    localparam int IndexBits = index_bits(P)
) (
    input logic  clk_i,
    input wipe_t wipe_i,

    input logic                   inverse_valid_i,
    input logic   [IndexBits-1:0] inverse_index_i,
    input coeff_t                 inverse_i,
    input logic                   numerator_valid_i,
    input logic   [IndexBits-1:0] numerator_index_i,
    input coeff_t                 numerator_i,

    input  logic                   passing_i,
    input  count_t                 count_i,
    output logic                   coeff_valid_o,
    output logic   [IndexBits-1:0] index_o,
    output coeff_t                 coeff_o,
    output logic                   digit_valid_o,
    output logic   [1:0]           digit_o
);

  localparam int Latency = 3;
  localparam coeff_t Q = coeff_t'(modulus(P));
  // With this added, each digit is one more than it stands for.
  localparam coeff_t Ones = coeff_t'((3 ** ternary_digits(modulus(P)) - 1) / 2 % modulus(P));

  logic reading;
  coeff_t inverse, once_q, twice_q, thrice_q, numerator, rest;
  logic [1:0] remainder;

  assign reading = passing_i && count_i < count_t'(P);

  msntrup_delay #(.Width(IndexBits + 2), .Cycles(Latency)) u_tags (
      .clk_i,
      .d_i({passing_i && count_i < count_t'(Trits), reading, IndexBits'(reading ? count_i : '0)}),
      .q_o({digit_valid_o, coeff_valid_o, index_o})
  );

  msntrup_wiped_ram #(.Width(CoeffBits), .Depth(P)) u_inverse (
      .clk_i,
      .wipe_i,
      .we_i   (inverse_valid_i || coeff_valid_o),
      .waddr_i(coeff_valid_o ? index_o : inverse_index_i),
      .wdata_i(coeff_valid_o ? thrice_q : inverse_i),
      .re_i   (reading),
      .raddr_i(count_i[IndexBits-1:0]),
      .rdata_o(inverse)
  );

  msntrup_wiped_ram #(.Width(CoeffBits), .Depth(P)) u_numerator (
      .clk_i,
      .wipe_i,
      .we_i   (numerator_valid_i || coeff_valid_o),
      .waddr_i(coeff_valid_o ? index_o : numerator_index_i),
      .wdata_i(coeff_valid_o ? rest : add_mod(numerator_i, Ones, Q)),
      .re_i   (reading),
      .raddr_i(count_i[IndexBits-1:0]),
      .rdata_o(numerator)
  );

  always_ff @(posedge clk_i) begin
    {once_q, twice_q}   <= {inverse, add_mod(inverse, inverse, Q)};
    {coeff_o, thrice_q} <= {once_q, add_mod(once_q, twice_q, Q)};
  end

  msntrup_thirds u_thirds (.clk_i, .value_i(numerator), .quotient_o(rest), .remainder_o(remainder));
  assign digit_o = coeff_valid_o ? {remainder == 2'd0, remainder == 2'd2} : '0;

endmodule
