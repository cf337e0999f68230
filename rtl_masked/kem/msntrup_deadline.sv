// SPDX-License-Identifier: Apache-2.0
// Public: a second count of how long a unit works. fault_o says that the two disagree.
//
// busy_i must be set from the cycle after start_i, until that many cycles with step_i have passed.
// Its register is kept, so that synthesis cannot merge it with the unit's own.
module msntrup_deadline #(
    parameter int Bits = 16
) (
    input  logic            clk_i,
    input  logic            clear_i,
    input  logic            start_i,
    input  logic [Bits-1:0] cycles_i,
    input  logic            step_i,
    input  logic            busy_i,
    output logic            fault_o
);

  logic [Bits-1:0] left_q;
  logic due;
  assign due = left_q != '0;

  msntrup_gated_flop #(.Width(Bits)) u_left (
      .clk_i,
      .pass_i(!clear_i),
      .d_i   (start_i ? cycles_i : left_q - Bits'(due && step_i)),
      .q_o   (left_q)
  );

  assign fault_o = !clear_i && (start_i ? due : busy_i != due);

endmodule
