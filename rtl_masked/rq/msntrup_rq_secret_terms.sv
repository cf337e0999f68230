// SPDX-License-Identifier: Apache-2.0
// Stores a secret polynomial u, and streams its terms to the rows, in place of the public table.
//
// Function:  a term of the multiplication matrix is a coefficient, plus the next one from the fold
//            on; see msntrup_toeplitz_index. fold_i chooses the second part, so nothing is added
//            here. A word w stands for w - table_bias, and leaves with that bias XORed in.
// Latency:   the term follows step_i by Cycles, which is 6 or more. It never stalls.
// Random:    13 * Copies * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions, by composition. Each copy is a new sharing.
module msntrup_rq_secret_terms
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order    = 1,
    parameter  int P        = 761,
    parameter  int Copies   = 5,
    parameter  int Cycles   = 7,
    parameter  bit Guarded  = 1'b0,  // no one fault keeps the random bits away
    localparam int CopyBits = CoeffBits * pairs(Order)
) (
    input  logic                             clk_i,
    input  wipe_t                            wipe_i,
    input  logic                             write_i,
    input  logic   [index_bits(P)-1:0]       index_i,
    input  coeff_t [Order:0]                 coeff_i,
    input  logic                             restart_i,
    input  logic                             step_i,
    input  logic                             head_i,
    input  logic                             fold_i,
    input  logic   [Copies*CopyBits-1:0]     rnd_i,
    output coeff_t [Copies-1:0][Order:0]     term_o
);

  localparam coeff_t [Order:0] Bias = $bits(coeff_i)'(table_bias(modulus(P)));

  logic [index_bits(P)-1:0] index;
  logic folded, folded_q, step_q, step_qq, refreshing;
  coeff_t [Order:0] stored, this_q, term_q, late;

  msntrup_toeplitz_index #(.P(P)) u_index (
      .clk_i,
      .restart_i(restart_i || wipe_i.active),
      .step_i,
      .head_i,
      .index_o  (index),
      .fold_o   (folded)
  );

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(CoeffBits), .Depth(P)) u_ram (
      .clk_i,
      .wipe_i,
      .we_i   (write_i),
      .waddr_i(index_i),
      .wdata_i(coeff_i),
      .re_i   (step_i),
      .raddr_i(index),
      .rdata_o(stored)
  );

  always_ff @(posedge clk_i) {step_qq, step_q, folded_q} <= {step_q, step_i, folded};

  msntrup_gated_flop #(.Width($bits(stored))) u_this (
      .clk_i,
      .pass_i(step_q && !fold_i),
      .d_i   (stored ^ Bias),
      .q_o   (this_q)
  );

  msntrup_gated_flop #(.Width($bits(stored))) u_term (
      .clk_i,
      .pass_i(step_qq && (folded_q || !fold_i)),
      .d_i   (fold_i ? stored ^ Bias : this_q),
      .q_o   (term_q)
  );

  msntrup_delay #(.Width($bits(late)), .Cycles(Cycles - 4)) u_late (
      .clk_i,
      .d_i(term_q),
      .q_o(late)
  );

  // An idle refresh must not show a probe several bits of the shared bus.
  logic [Copies*CopyBits-1:0] rnd_q;
  msntrup_delay #(.Cycles(Cycles - 5)) u_refreshing (.clk_i, .d_i(step_qq), .q_o(refreshing));

  logic also_refreshing;

  if (Guarded) begin : gen_twice
    logic [Cycles-4:0] line_q;
    assign also_refreshing = line_q[Cycles-4];

    msntrup_flop #(.Width(Cycles - 3)) u_line (
        .clk_i,
        .d_i({line_q[Cycles-5:0], step_i}),
        .q_o(line_q)
    );
  end else begin : gen_once
    assign also_refreshing = 1'b0;
  end

  msntrup_gated_flop #(.Width($bits(rnd_i))) u_rnd (
      .clk_i,
      .pass_i(refreshing || also_refreshing),
      .d_i   (rnd_i),
      .q_o   (rnd_q)
  );

  for (genvar copy = 0; copy < Copies; copy++) begin : gen_copy
    msntrup_refresh #(.Order(Order), .Width(CoeffBits)) u_refresh (
        .clk_i,
        .a_i  (late),
        .rnd_i(rnd_q[copy*CopyBits+:CopyBits]),
        .z_o  (term_o[copy])
    );
  end

endmodule
