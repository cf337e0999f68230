// SPDX-License-Identifier: Apache-2.0
// The product in R/3 of e and 1/g, both secret.
//
// Function:  R3Multiply multiplies the stored e by the stored taps, and gives the result as
//            {minus, plus} for the indices 0, P-1, ..., 1. e may come in any order, and the taps in
//            index order. In those trits, 3 is another zero.
// Latency:   product_cycles from start_i to done_o. It never stalls.
// Random:    multiplier_bits * d(d+1)/2 fresh bits a cycle, while multiplying, and without Drains
//            for 2 * Lanes cycles after done_o.
// Security:  PINI with glitches and transitions, by composition.
module msntrup_r3_multiplier
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_r3_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    parameter  int Lanes      = 96,
    parameter  int Group      = Lanes,
    parameter  int ZeroBits   = 14,
    parameter  bit Split      = 1'b1,
    parameter  bit Drains     = 1'b1,
    localparam int RandomBits = multiplier_bits(Lanes, Group, Split) * pairs(Order)
) (
    input logic                  clk_i,
    input wipe_t                 wipe_i,
    input logic [RandomBits-1:0] rnd_i,

    input logic [Order:0][ZeroBits-1:0] zero_i,

    input logic                     e_valid_i,
    input logic [index_bits(P)-1:0] e_index_i,
    input logic [Order:0][1:0]      e_i,
    input logic                     tap_valid_i,
    input logic [Order:0][1:0]      tap_i,

    input  r3_op_e              op_i,
    input  logic                start_i,
    output logic                done_o,
    output logic                valid_o,
    output logic [Order:0][1:0] trit_o
);

  localparam int Pairs = pairs(Order);
  localparam int OperandBits = operand_bits(Split) * Pairs;
  localparam int AccumulatorLow = OperandBits + tap_bits(Split) * Pairs;
  localparam int FilterLow = AccumulatorLow + accumulator_bits(Split) * Pairs;

  // A second walk follows the first through the lanes, which is smaller than a delay line.
  logic [1:0] begins;
  position_t [1:0] positions;
  assign begins[0] = start_i && op_i == R3Multiply;

  msntrup_timer #(.Cycles(accumulator_lag(Lanes, Group))) u_lag (
      .clk_i,
      .clear_i(wipe_i.active),
      .start_i(begins[0]),
      .done_o (begins[1])
  );

  msntrup_timer #(.Cycles(product_cycles(P, Lanes, Group, Split, Drains))) u_done (
      .clk_i,
      .clear_i(wipe_i.active),
      .start_i(begins[0]),
      .done_o
  );

  for (genvar late = 0; late < 2; late++) begin : gen_walk
    msntrup_r3_walk #(.P(P), .Lanes(Lanes), .Split(Split)) u_walk (
        .clk_i,
        .clear_i   (wipe_i.active),
        .start_i   (begins[late]),
        .position_o(positions[late])
    );
  end

  logic load;
  logic [Order:0][1:0] term, tap, sum, carry;
  msntrup_delay #(.Cycles(TermCycles)) u_load (.clk_i, .d_i(positions[0].head), .q_o(load));

  msntrup_r3_operand #(.Order(Order), .P(P), .Lanes(Lanes), .Split(Split)) u_operand (
      .clk_i,
      .wipe_i,
      .write_i   (e_valid_i && op_i == R3Store),
      .index_i   (e_index_i),
      .trit_i    (e_i),
      .position_i(positions[0]),
      .rnd_i     (rnd_i[OperandBits-1:0]),
      .term_o    (term)
  );

  msntrup_r3_taps #(.Order(Order), .P(P), .Split(Split)) u_taps (
      .clk_i,
      .wipe_i,
      .write_i   (tap_valid_i),
      .trit_i    (tap_i),
      .position_i(positions[0]),
      .rnd_i     (rnd_i[OperandBits+:AdderAnds*Pairs]),
      .tap_o     (tap)
  );

  msntrup_r3_filter #(.Order(Order), .Lanes(Lanes), .Group(Group), .ZeroBits(ZeroBits)) u_filter (
      .clk_i,
      .load_i (load),
      .clear_i(wipe_i.active),
      .tap_i  (tap),
      .term_i (term),
      .zero_i,
      .rnd_i  (rnd_i[RandomBits-1:FilterLow]),
      .sum_o  (sum),
      .carry_o(carry)
  );

  msntrup_r3_accumulator #(.Order(Order), .P(P), .Split(Split)) u_accumulator (
      .clk_i,
      .wipe_i,
      .rnd_i     (rnd_i[FilterLow-1:AccumulatorLow]),
      .sum_i     (sum),
      .carry_i   (carry),
      .position_i(positions[1]),
      .valid_o,
      .trit_o
  );

endmodule
