// SPDX-License-Identifier: Apache-2.0
// Turns a placed sum into its canonical value, which is all that may be revealed of it.
//
// Function:  y mod q, or with rounded_i the third of 3y, as the ciphertext encodes it. reached_i
//            says which of the thresholds of msntrup_rq_classifier y has reached.
// Latency:   y[j] in cycle j, reached_i in cycle Wait, and the whole value FinishCycles later.
// Random:    12 * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches, by composition.
module msntrup_rq_finisher
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter int Order = 1,
    parameter int Q     = 4591,
    parameter int Wait  = 14
) (
    input  logic                                 clk_i,
    input  logic                                 rounded_i,
    input  coeff_t [Order:0]                     y_i,
    input  logic   [3:0][Order:0]                reached_i,
    input  logic   [FinishAnds*pairs(Order)-1:0] rnd_i,
    output coeff_t [Order:0]                     value_o
);

  // What is added once y has reached each threshold.
  localparam int Third = middle_third(Q);
  localparam coeff_t [3:0] ForRounding = {
    coeff_t'(-Q - Third), coeff_t'(-Q), coeff_t'(-2 * Third), coeff_t'(-Third)
  };
  localparam coeff_t [3:0] ForResidue = {{2{coeff_t'(-Q)}}, {2{coeff_t'(0)}}};

  coeff_t [3:0] changes;
  coeff_t [Order:0] y, addend, skewed, reversed, aligned;
  assign changes = rounded_i ? ForRounding ^ ForRounding << CoeffBits
                             : ForResidue ^ ForResidue << CoeffBits;

  msntrup_delay #(.Width($bits(y)), .Cycles(Wait)) u_y (.clk_i, .d_i(y_i), .q_o(y));

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    // Bit j of a history is j cycles old, so one word operation gives a skewed addend.
    coeff_t [3:0] history;
    for (genvar i = 0; i < 4; i++) begin : gen_threshold
      logic [CoeffBits-2:0] older_q;
      assign history[i] = {older_q, reached_i[i][s]};
      always_ff @(posedge clk_i) older_q <= history[i][CoeffBits-2:0];
    end

    always_comb begin
      addend[s] = '0;
      for (int i = 0; i < 4; i++) addend[s] ^= history[i] & changes[i];
    end

    for (genvar j = 0; j < CoeffBits; j++) begin : gen_bit
      assign reversed[s][j] = skewed[s][CoeffBits-1-j];
      assign value_o[s][j]  = aligned[s][CoeffBits-1-j];
    end
  end

  msntrup_ripple_adder #(.Order(Order), .Width(CoeffBits)) u_adder (
      .clk_i,
      .x_i  (y),
      .y_i  (addend),
      .rnd_i,
      .sum_o(skewed)
  );

  msntrup_skew #(.Order(Order), .Width(CoeffBits)) u_align (.clk_i, .d_i(reversed), .q_o(aligned));

endmodule
