// SPDX-License-Identifier: Apache-2.0
// Public: all that the whole KEM does with revealed words, behind the operations of public_op_e.
//
// op_i holds for its step. An inversion in R/q goes on by itself afterwards. Revealed coefficients
// in R/q come for the indices 0, P-1, ..., 1, and those in R/3 from 0 up.
module msntrup_public_unit
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
  import msntrup_masked_kem_pkg::*;
  import msntrup_byte_pkg::count_t;
#(
    parameter  int P         = 761,
    parameter  int Trits     = 780,
    parameter  int Stages    = 8,
    localparam int IndexBits = index_bits(P)
) (
    input  logic       clk_i,
    input  wipe_t      wipe_i,
    input  public_op_e op_i,
    input  logic       start_i,
    input  count_t     count_i,
    output logic       busy_o,       // inverting in R/3, or encoding
    output logic       inverting_o,  // in R/q
    output logic       invertible_o,

    input logic   revealed_valid_i,
    input coeff_t revealed_i,

    // From the decoder. They pass on, and those of a peer's key as a third.
    input logic                   decoded_valid_i,
    input logic   [IndexBits-1:0] decoded_index_i,
    input coeff_t                 decoded_i,

    output logic                   coeff_valid_o,
    output logic   [IndexBits-1:0] coeff_index_o,
    output coeff_t                 coeff_o,

    // As {minus, plus}: a digit of b for the product in R/q, and the inverse for that in R/3.
    output logic                 digit_valid_o,
    output logic [1:0]           digit_o,
    output logic                 inverse_valid_o,
    output logic [IndexBits-1:0] inverse_index_o,
    output logic [1:0]           inverse_o,

    output logic [1:0]      byte_count_o,
    output logic [1:0][7:0] bytes_o
);

  localparam coeff_t Q = coeff_t'(modulus(P));
  typedef logic [IndexBits-1:0] index_t;

  function automatic logic takes(public_op_e op);
    return revealed_valid_i && op_i == op;
  endfunction

  index_t index, rising_q;
  always_ff @(posedge clk_i) rising_q <= takes(PublicTakeUnit) ? rising_q + 1'b1 : '0;

  msntrup_index_down #(.Count(P)) u_index (
      .clk_i,
      .restart_i(!revealed_valid_i),
      .step_i   (1'b1),
      .index_o  (index)
  );

  logic inverts_unit, inverting_unit;
  logic [1:0] code;
  assign inverts_unit = start_i && op_i == PublicInvertUnit;
  assign inverse_o = {code == 2'd0, code[1]};

  msntrup_plain_r3_inverter #(.P(P), .Width(UnitInverterWidth)) u_r3_inverter (
      .clk_i,
      .wipe_i,
      .valid_i(takes(PublicTakeUnit)),
      .index_i(rising_q),
      .code_i ({revealed_i[0], revealed_i[1:0] == '0}),
      .start_i(inverts_unit),
      .busy_o (inverting_unit),
      .invertible_o,
      .valid_o(inverse_valid_o),
      .index_o(inverse_index_o),
      .code_o (code)
  );

  logic inverse_valid, scaled_valid;
  index_t inverse_index, scaled_index;
  coeff_t inverse, scaled;

  msntrup_plain_rq_inverter #(.P(P), .Stages(Stages)) u_rq_inverter (
      .clk_i,
      .wipe_i,
      .valid_i(takes(PublicTakeA)),
      .index_i(index),
      .value_i(revealed_i),
      .start_i(start_i && op_i == PublicInvertA),
      .busy_o (inverting_o),
      .valid_o(inverse_valid),
      .index_o(inverse_index),
      .value_o(inverse)
  );

  msntrup_quotient #(.P(P), .Trits(Trits)) u_quotient (
      .clk_i,
      .wipe_i,
      .inverse_valid_i  (inverse_valid),
      .inverse_index_i  (inverse_index),
      .inverse_i        (inverse),
      .numerator_valid_i(takes(PublicTakeB)),
      .numerator_index_i(index),
      .numerator_i      (revealed_i),
      .passing_i        (op_i == PublicGiveDigit),
      .count_i,
      .coeff_valid_o    (scaled_valid),
      .index_o          (scaled_index),
      .coeff_o          (scaled),
      .digit_valid_o,
      .digit_o
  );

  // A remainder of 1 or 2 has these thirds modulo q.
  localparam coeff_t [3:0] Thirds = {
    coeff_t'(0), coeff_t'((modulus(P) + 2) / 3), coeff_t'((2 * modulus(P) + 1) / 3), coeff_t'(0)
  };

  logic third_valid;
  index_t third_index;
  coeff_t third;
  logic [1:0] remainder;

  msntrup_thirds u_thirds (
      .clk_i,
      .value_i    (decoded_i),
      .quotient_o (third),
      .remainder_o(remainder)
  );

  msntrup_delay #(.Width(IndexBits + 1), .Cycles(2)) u_third_tags (
      .clk_i,
      .d_i({decoded_valid_i, decoded_index_i}),
      .q_o({third_valid, third_index})
  );

  always_comb begin
    unique case (op_i)
      PublicGiveDigit:
      {coeff_valid_o, coeff_index_o, coeff_o} = {scaled_valid, scaled_index, scaled};
      PublicTakeH: {coeff_valid_o, coeff_index_o, coeff_o} = {revealed_valid_i, index, revealed_i};
      PublicGiveThird:
      {coeff_valid_o, coeff_index_o, coeff_o} =
          {third_valid, third_index, third + Thirds[remainder]};
      default:
      {coeff_valid_o, coeff_index_o, coeff_o} = {decoded_valid_i, decoded_index_i, decoded_i};
    endcase
  end

  logic encodes, encoding;
  logic [1:0] encoded_count;
  logic [1:0][7:0] encoded;
  assign encodes = start_i && op_i inside {PublicEncodeH, PublicEncodeC};
  assign busy_o = inverts_unit || inverting_unit || encodes || encoding;

  msntrup_encoder #(.P(P)) u_encoder (
      .clk_i,
      .wipe_i,
      .valid_i  (takes(PublicTakeH) || takes(PublicTakeC)),
      .index_i  (index),
      .value_i  (op_i == PublicTakeH ? add_mod(revealed_i, Q >> 1, Q) : revealed_i),
      .start_i  (encodes),
      .rounded_i(op_i == PublicEncodeC),
      .direct_i (1'b0),
      .pair_i   ('0),
      .busy_o   (encoding),
      .count_o  (encoded_count),
      .bytes_o  (encoded)
  );

  assign byte_count_o = takes(PublicTakeBytes) ? 2'd1 : encoded_count;
  assign bytes_o = op_i == PublicTakeBytes ? {2{revealed_i[7:0]}} : encoded;

endmodule
