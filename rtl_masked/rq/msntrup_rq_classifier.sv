// SPDX-License-Identifier: Apache-2.0
// Places a skewed y < 5q/3 with four comparisons; msntrup_rq_reducer says what the places mean.
//
// Function:  AskThird: trit is +1, 0 or -1 for y mod q in the lower, middle or upper third.
//            AskRounding: mismatch is clear for y from q-3 (q-2 if c_lowest) to q-1 (q-2 if
//            c_highest).
// Latency:   the flags in cycle 0, y[j] in cycle Cycle + j, both results in cycle
//            Cycle + compare_bits + 1. It never stalls.
// Random:    4 * chain_bits(compare_bits, Sharing) * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches, by composition.
module msntrup_rq_classifier
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Q          = 4591,
    parameter  int InBits     = 13,
    parameter  int Sharing    = 1,
    parameter  int Cycle      = 0,
    localparam int Width      = compare_bits(Q),
    localparam int ChainBits  = chain_bits(Width, Sharing) * pairs(Order),
    localparam int RandomBits = 4 * ChainBits
) (
    input  logic                       clk_i,
    input  logic [slots(Sharing)-1:0]  slot_i,
    input  question_e                  question_i,
    input  logic                       c_lowest_i,
    input  logic                       c_highest_i,
    input  logic [Order:0][InBits-1:0] y_i,
    input  logic [RandomBits-1:0]      rnd_i,
    output logic [3:0][Order:0]        reached_o,
    output logic [Order:0][1:0]        trit_o,
    output logic [Order:0]             mismatch_o
);

  logic rounding;
  assign rounding = question_i == AskRounding;

  logic [3:0][Width-1:0] thresholds;
  assign thresholds = {
    Width'(Q + middle_third(Q)),
    Width'(Q),
    rounding ? Width'(Q - 2) : Width'(upper_third(Q)),
    Width'(middle_third(Q))
  };

  logic [3:0] bumps;
  assign {bumps[3], bumps[0]} = '0;
  msntrup_delay #(.Width(2), .Cycles(Cycle + 1)) u_bumps (
      .clk_i,
      .d_i({rounding && c_highest_i, rounding && !c_lowest_i}),
      .q_o(bumps[2:1])
  );

  logic [Order:0][Width-1:0] y, y_q;
  logic [3:0][Order:0] reached;
  assign reached_o = reached;
  msntrup_flop #(.Width($bits(y))) u_y (.clk_i, .d_i(y), .q_o(y_q));

  for (genvar i = 0; i < 4; i++) begin : gen_compare
    logic [Width*pairs(Order)-1:0] rnd;
    msntrup_random_slots #(.Order(Order), .Width(Width), .Sharing(Sharing), .Cycle(Cycle)) u_slots (
        .slot_i,
        .rnd_i(rnd_i[i*ChainBits+:ChainBits]),
        .rnd_o(rnd)
    );

    msntrup_ripple_compare #(.Order(Order), .Width(Width)) u_compare (
        .clk_i,
        .x_i        (y),
        .x_q_i      (y_q),
        .threshold_i(thresholds[i]),
        .bump_i     (bumps[i]),
        .rnd_i      (rnd),
        .reached_o  (reached[i])
    );
  end

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign y[s] = Width'(y_i[s]);
    assign trit_o[s][0] = (s == 0) ^ reached[0][s] ^ reached[2][s] ^ reached[3][s];
    assign trit_o[s][1] = reached[1][s] ^ reached[2][s];
    assign mismatch_o[s] = (s == 0) ^ trit_o[s][1];
  end

endmodule
