// SPDX-License-Identifier: Apache-2.0
// Reads r for the product in R/q, or (1, ..., 1, 0, ..., 0) in its place if its weight is wrong.
//
// Function:  while active_i is set, gives Trits coefficients {minus, plus}, zero from index P on.
// Latency:   a coefficient a cycle, by count_i; r_i follows r_read_o by one cycle.
// Random:    2 * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions, by composition; it has no feedback.
module msntrup_short_reader
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    parameter  int Trits      = 780,
    localparam int RandomBits = FallbackBits * pairs(Order)
) (
    input  logic                  clk_i,
    input  logic                  active_i,
    input  count_t                count_i,
    input  logic [RandomBits-1:0] rnd_i,
    input  logic [Order:0]        weight_ok_i,
    output logic                  r_read_o,      // at index count_i
    input  logic [Order:0][1:0]   r_i,
    output logic                  valid_o,
    output logic [Order:0][1:0]   trit_o
);

  localparam int Latency = ShortReadCycles;
  localparam logic [Order:0] One = 1;

  logic [2:1] read_q;
  logic in_fallback;
  logic [Order:0][1:0] r_q, ok, kept;
  logic [Order:0] ok_q, fallback_q;

  assign r_read_o = active_i && count_i < count_t'(P);
  always_ff @(posedge clk_i) read_q <= {read_q[1], r_read_o};

  msntrup_delay #(.Cycles(Latency)) u_valid (
      .clk_i,
      .d_i(active_i && count_i < count_t'(Trits)),
      .q_o(valid_o)
  );

  msntrup_delay #(.Cycles(Latency - 1)) u_fallback_window (
      .clk_i,
      .d_i(active_i && count_i < count_t'(weight(P))),
      .q_o(in_fallback)
  );

  msntrup_gated_flop #(.Width($bits(r_i))) u_r (.clk_i, .pass_i(read_q[1]), .d_i(r_i), .q_o(r_q));

  msntrup_gated_flop #(.Width(Order + 1)) u_ok (
      .clk_i,
      .pass_i(read_q[2]),
      .d_i   (weight_ok_i),
      .q_o   (ok_q)
  );

  msntrup_gated_flop #(.Width(Order + 1)) u_fallback (
      .clk_i,
      .pass_i(in_fallback),
      .d_i   (weight_ok_i ^ One),
      .q_o   (fallback_q)
  );

  msntrup_hpc2 #(.Order(Order), .Width(2)) u_kept (.clk_i, .b_i(r_q), .a_i(ok), .rnd_i, .z_o(kept));

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign ok[s] = {2{ok_q[s]}};
    assign trit_o[s] = kept[s] ^ 2'(fallback_q[s]);
  end

endmodule
