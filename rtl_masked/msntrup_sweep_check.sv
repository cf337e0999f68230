// SPDX-License-Identifier: Apache-2.0
// Public: notices the faults in a msntrup_sweep_control that leave its time as it is.
//
// Those are a count that is not zero while it is idle, and sweeps that begin or end out of turn.
module msntrup_sweep_check
  import msntrup_pkg::*;
#(
    parameter  int Period       = 781,
    localparam int PositionBits = index_bits(Period)
) (
    input  logic                    clk_i,
    input  logic                    clear_i,
    input  logic                    start_i,
    input  logic                    running_i,
    input  logic                    sweeping_i,
    input  logic                    first_i,
    input  logic                    last_i,
    input  logic [PositionBits-1:0] position_i,
    output logic                    fault_o
);

  logic due_q, ends;
  assign ends = last_i && position_i == PositionBits'(Period - 1);

  msntrup_gated_flop u_due (
      .clk_i,
      .pass_i(!clear_i),
      .d_i   (start_i || due_q && !ends),
      .q_o   (due_q)
  );

  always_ff @(posedge clk_i) begin
    fault_o <= sweeping_i != due_q || !running_i && (sweeping_i || !first_i || position_i != '0);
  end

endmodule
