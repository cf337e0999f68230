// SPDX-License-Identifier: Apache-2.0
// The lanes of the R/3 product: a transposed FIR filter with secret taps and a secret input.
//
// Function:  sum + carry = the sum over r of tap r times the term r cycles later, modulo 3. Trits
//            are two-bit numbers, in which 3 is another zero. Each Group lanes run a cycle behind
//            those before, and the taps follow the terms down the groups. Lane r takes what tap_i
//            has r cycles after load_i, or with clear_i in every cycle.
// Latency:   a term and lane 0's load in cycle 0, sum in cycle filter_latency, carry one later.
// Random:    filter_bits * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches, by composition. The term overtakes the sums, so no bubble can
//            travel here: nothing may be fed back. Each group has its own sharing of the term, and
//            zero_i re-masks the taps in every cycle, on their way and in the lanes.
module msntrup_r3_filter
  import msntrup_gadget_pkg::*;
  import msntrup_r3_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Lanes      = 96,
    parameter  int Group      = Lanes,
    parameter  int ZeroBits   = 14,
    localparam int RandomBits = filter_bits(Lanes, Group) * pairs(Order)
) (
    input  logic                         clk_i,
    input  logic                         load_i,
    input  logic                         clear_i,
    input  logic [Order:0][1:0]          tap_i,
    input  logic [Order:0][1:0]          term_i,
    input  logic [Order:0][ZeroBits-1:0] zero_i,
    input  logic [RandomBits-1:0]        rnd_i,
    output logic [Order:0][1:0]          sum_o,
    output logic [Order:0][1:0]          carry_o
);

  localparam int Groups = stagger(Lanes, Group) + 1;
  localparam int Span = filter_span(Lanes, Group);
  localparam int AndBits = Lanes * pairs(Order);
  localparam int LaneBits = lane_ands(Lanes) * pairs(Order);

  // A lane takes its tap's sign a cycle after the rest, since it needs it that much later.
  logic [Span:0] loading;
  logic [Span:1] loading_q;
  logic [1:0][Lanes-1:0] takes;
  assign loading = {loading_q, load_i};
  always_ff @(posedge clk_i) loading_q <= loading[Span-1:0];

  // A product is non-zero if both factors are, and its sign is linear: it may be anything for zero.
  // So a term travels as {negative, non-zero}, with the sign two cycles behind.
  logic [Order:0][1:0] term;
  logic [Groups-1:0][Order:0][1:0] copy;
  logic [Order:0][Groups-1:0] term_nonzero, term_nonzero_q;

  if (Groups == 1) begin : gen_one_group
    assign copy = term;
  end else begin : gen_groups
    msntrup_r3_term_chain #(.Order(Order), .Groups(Groups)) u_chain (
        .clk_i,
        .term_i(term),
        .rnd_i (rnd_i[RandomBits-1:LaneBits]),
        .copy_o(copy)
    );
  end

  msntrup_flop #(.Width($bits(term_nonzero))) u_term (
      .clk_i,
      .d_i(term_nonzero),
      .q_o(term_nonzero_q)
  );

  for (genvar r = 0; r < Lanes; r++) begin : gen_takes
    assign {takes[1][r], takes[0][r]} = loading[r+r/Group+:2] | {2{clear_i}};
  end

  logic [Order:0][Lanes-1:0] b, b_q, tap_nonzero_q, nonzero;
  logic [Order:0][1:0][Lanes-1:0] product, sum_in, carry_in, sum, carry;

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    logic [Lanes-1:0] tap_negative_q, term_negative, negative;
    logic [1:0][Lanes-1:0] mask, offered;
    logic [1:0] term_negative_q;
    logic tap_sign_q;

    // Neighbouring lanes take different masks, so that they do not switch together.
    assign mask = (2 * Lanes)'({msntrup_pkg::ceil_div(2 * Lanes, ZeroBits) {zero_i[s]}});

    always_ff @(posedge clk_i) begin
      tap_nonzero_q[s] <= takes[0] & offered[0] | ~takes[0] & (tap_nonzero_q[s] ^ mask[0]);
      tap_negative_q   <= takes[1] & offered[1] | ~takes[1] & (tap_negative_q ^ mask[1]);
      tap_sign_q       <= tap_i[s][1];
      term_negative_q  <= {term_negative_q[0], term_i[s][1]};
    end

    assign term[s] = {term_negative_q[1], ^term_i[s]};
    assign negative = tap_negative_q ^ term_negative;
    assign product[s] = {negative, negative ^ nonzero[s]};

    for (genvar g = 0; g < Groups; g++) begin : gen_group
      localparam int First = g * Group;
      localparam int Size = msntrup_pkg::min(Group, Lanes - First);

      logic [1:0] tap;
      if (g == 0) begin : gen_first_tap
        assign tap = {tap_sign_q, ^tap_i[s]};
      end else begin : gen_next_tap
        always_ff @(posedge clk_i) tap <= gen_group[g-1].tap ^ {mask[0][g], mask[1][g]};
      end

      assign {offered[1][First+:Size], offered[0][First+:Size]} = {{Size{tap[1]}}, {Size{tap[0]}}};
      assign term_nonzero[s][g] = copy[g][s][0];
      assign term_negative[First+:Size] = {Size{copy[g][s][1]}};
      assign b[s][First+:Size] = {Size{term_nonzero[s][g]}};
      assign b_q[s][First+:Size] = {Size{term_nonzero_q[s][g]}};

      // Four is one modulo 3, so the two columns trade their carries.
      for (genvar c = 0; c < 2; c++) begin : gen_column
        logic [1:0] entering;
        if (g == 0) begin : gen_head
          assign entering = '0;
        end else begin : gen_link
          always_ff @(posedge clk_i) entering <= {carry[s][1-c][First-1], sum[s][c][First-1]};
        end
        assign sum_in[s][c][First+:Size] = Size'({sum[s][c][First+:Size], entering[0]});
        assign carry_in[s][c][First+:Size] = Size'({carry[s][1-c][First+:Size], entering[1]});
      end
    end

    assign sum_o[s] = {sum[s][1][Lanes-1], sum[s][0][Lanes-1]};
    assign carry_o[s] = {carry[s][0][Lanes-1], carry[s][1][Lanes-1]};
  end

  msntrup_hpc2_leaf #(.Order(Order), .Width(Lanes)) u_nonzero (
      .clk_i,
      .b_i  (b),
      .b_q_i(b_q),
      .a_i  (tap_nonzero_q),
      .c_i  ('0),
      .rnd_i(rnd_i[AndBits-1:0]),
      .z_o  (nonzero)
  );

  msntrup_full_adder #(.Order(Order), .Width(2 * Lanes)) u_adder (
      .clk_i,
      .x_i    (sum_in),
      .y_i    (product),
      .z_i    (carry_in),
      .rnd_i  (rnd_i[LaneBits-1:AndBits]),
      .sum_o  (sum),
      .carry_o(carry)
  );

endmodule
