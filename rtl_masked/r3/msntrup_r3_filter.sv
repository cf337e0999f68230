// The lanes of the R/3 product: a transposed FIR filter with secret taps and a secret input.
//
// Function:  sum + carry = the sum over r of tap r times the term r cycles later, modulo 3. Trits
//            are two-bit numbers, in which 3 is another zero. Lane r takes tap_i r cycles after
//            load_i; clear_i makes all lanes take it at once.
// Latency:   a term and lane 0's load in cycle 0, sum in cycle Lanes + 2, carry one cycle later.
// Random:    3 * Lanes * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches, by composition. The term reaches all lanes at once, so no bubble
//            can travel here: nothing may be fed back.
module msntrup_r3_filter
  import msntrup_gadget_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Lanes      = 96,
    localparam int AndBits    = Lanes * pairs(Order),
    localparam int RandomBits = 3 * AndBits
) (
    input  logic                  clk_i,
    input  logic                  load_i,
    input  logic                  clear_i,
    input  logic [Order:0][1:0]   tap_i,
    input  logic [Order:0][1:0]   term_i,
    input  logic [RandomBits-1:0] rnd_i,
    output logic [Order:0][1:0]   sum_o,
    output logic [Order:0][1:0]   carry_o
);

  logic [Lanes-1:0] loading, takes;
  logic [Lanes-1:1] loading_q;
  assign loading = {loading_q, load_i};
  assign takes = loading | {Lanes{clear_i}};
  always_ff @(posedge clk_i) loading_q <= loading[Lanes-2:0];

  // A product is non-zero if both factors are, and its sign is linear: it may be anything for zero.
  logic [Order:0] term_nonzero, term_nonzero_q;
  logic [Order:0][Lanes-1:0] b, b_q, tap_nonzero_q, nonzero;
  logic [Order:0][1:0][Lanes-1:0] product, sum_in, carry_in, sum, carry;

  msntrup_flop #(.Width(Order + 1)) u_term (.clk_i, .d_i(term_nonzero), .q_o(term_nonzero_q));

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    logic [Lanes-1:0] tap_negative_q, negative;
    logic [1:0] term_negative_q;

    always_ff @(posedge clk_i) begin
      tap_nonzero_q[s] <= takes & {Lanes{^tap_i[s]}} | ~takes & tap_nonzero_q[s];
      tap_negative_q   <= takes & {Lanes{tap_i[s][1]}} | ~takes & tap_negative_q;
      term_negative_q  <= {term_negative_q[0], term_i[s][1]};
    end

    assign term_nonzero[s] = ^term_i[s];
    assign b[s] = {Lanes{term_nonzero[s]}};
    assign b_q[s] = {Lanes{term_nonzero_q[s]}};
    assign negative = tap_negative_q ^ {Lanes{term_negative_q[1]}};
    assign product[s] = {negative, negative ^ nonzero[s]};

    // Four is one modulo 3, so the two columns trade their carries.
    assign sum_in[s] = {sum[s][1] << 1, sum[s][0] << 1};
    assign carry_in[s] = {carry[s][0] << 1, carry[s][1] << 1};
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
      .rnd_i  (rnd_i[RandomBits-1:AndBits]),
      .sum_o  (sum),
      .carry_o(carry)
  );

endmodule
