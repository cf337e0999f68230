// SPDX-License-Identifier: Apache-2.0
// Public: splits h into two new halves, h + b and -b, which the product takes in turn.
//
// Each coefficient of b is the one before plus 13 random bits, modulo q. The halves only hide h
// from the power: the proof counts them as public. done_o follows start_i by P + 4 cycles.
module msntrup_rq_blinder
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int P         = 761,
    localparam int IndexBits = index_bits(P)
) (
    input  logic                 clk_i,
    input  logic                 clear_i,
    input  logic                 start_i,
    input  coeff_t               rnd_i,
    output logic                 done_o,
    output logic                 read_o,
    output logic [IndexBits-1:0] rindex_o,
    input  coeff_t               h_i,
    output logic                 write_o,
    output logic [IndexBits-1:0] windex_o,
    output coeff_t [1:0]         halves_o
);

  localparam coeff_t Q = coeff_t'(modulus(P));

  logic running, unused_first, unused_last;
  coeff_t coin, step_q, blind_q, h_q;

  msntrup_sweep_control #(.Period(P), .Sweeps(1), .Drain(3)) u_sweep (
      .clk_i,
      .clear_i,
      .start_i,
      .running_o (running),
      .sweeping_o(read_o),
      .first_o   (unused_first),
      .last_o    (unused_last),
      .position_o(rindex_o),
      .done_o
  );

  msntrup_coin #(.Width(CoeffBits)) u_coin (.clk_i, .rnd_i(running ? rnd_i : '0), .coin_o(coin));

  always_ff @(posedge clk_i) begin
    step_q   <= coin < Q ? coin : coin - Q;
    blind_q  <= clear_i ? '0 : add_mod(blind_q, step_q, Q);
    h_q      <= h_i;
    halves_o <= {sub_mod('0, blind_q, Q), add_mod(h_q, blind_q, Q)};
  end

  msntrup_delay #(.Width(IndexBits + 1), .Cycles(3)) u_write (
      .clk_i,
      .d_i({read_o, rindex_o}),
      .q_o({write_o, windex_o})
  );

endmodule
