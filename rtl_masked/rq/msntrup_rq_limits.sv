// SPDX-License-Identifier: Apache-2.0
// Public: remembers which coefficients of c are at either end of their range.
//
// Rounding gives those from two values, and all others from three. step_i moves on through the
// indices 0, P-1, ..., 1, and the flags follow it by one cycle.
module msntrup_rq_limits
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter int P = 761
) (
    input  logic                     clk_i,
    input  wipe_t                    wipe_i,
    input  logic                     write_i,
    input  logic [index_bits(P)-1:0] index_i,
    input  coeff_t                   coeff_i,
    input  logic                     step_i,
    output logic                     lowest_o,
    output logic                     highest_o
);

  localparam int Q = modulus(P);
  logic [index_bits(P)-1:0] index;

  msntrup_index_down #(.Count(P)) u_index (
      .clk_i,
      .restart_i(wipe_i.active),
      .step_i,
      .index_o  (index)
  );

  msntrup_wiped_ram #(.Width(2), .Depth(P)) u_ram (
      .clk_i,
      .wipe_i,
      .we_i   (write_i),
      .waddr_i(index_i),
      .wdata_i({coeff_i == coeff_t'((Q - 1) / 2), coeff_i == coeff_t'((Q + 1) / 2)}),
      .re_i   (step_i),
      .raddr_i(index),
      .rdata_o({highest_o, lowest_o})
  );

endmodule
