// SPDX-License-Identifier: Apache-2.0
// Gives a pulse Cycles cycles after one on start_i. Cycles is 1 or more.
module msntrup_timer #(
    parameter int Cycles = 16
) (
    input  logic clk_i,
    input  logic clear_i,
    input  logic start_i,
    output logic done_o
);

  typedef logic [msntrup_pkg::index_bits(Cycles)-1:0] count_t;
  count_t left_q;

  always_ff @(posedge clk_i) begin
    if (clear_i) left_q <= '0;
    else if (start_i) left_q <= count_t'(Cycles - 1);
    else if (left_q != '0) left_q <= left_q - 1'b1;
    done_o <= !clear_i && (Cycles == 1 ? start_i : left_q == count_t'(1));
  end

endmodule
