// SPDX-License-Identifier: Apache-2.0
// Gives exactly w of P coefficients a sign, by the method of Gazzoni Filho, Silva and Lopez.
//
// Function:  a coefficient is non-zero if its draw is below the signs that are left. Those are w
//            while active_i is low. trit_o is {minus, plus}.
// Latency:   one launch_i in choice_period cycles, with which the draw and the sign appear and then
//            hold. trit_o is valid that many cycles later. It never stalls.
// Random:    2 * Bits * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions: each gadget works once in a period, on operands
//            from gated registers. In between, its sharings of zero re-mask the count.
module msntrup_sampler_chooser
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
#(
    parameter  int Order = 1,
    parameter  int P     = 761,
    localparam int Bits  = index_bits(P),
    localparam int Pairs = pairs(Order)
) (
    input  logic                     clk_i,
    input  logic                     active_i,
    input  logic                     launch_i,
    input  logic [Order:0][Bits-1:0] draw_i,
    input  logic [Order:0]           sign_i,
    input  logic [2*Bits*Pairs-1:0]  rnd_i,
    output logic                     valid_o,
    output logic [Order:0][1:0]      trit_o
);

  localparam logic [Order:0] One = 1;

  // Bit j of the comparison starts in slot j, and of the subtraction in slot Bits + j.
  logic [2*Bits-2:0] slots;
  logic [2*Bits-2:1] slots_q;
  assign slots = {slots_q, launch_i};
  always_ff @(posedge clk_i) slots_q <= slots[2*Bits-3:0];
  assign valid_o = slots[Bits+3];

  logic [Order:0][Bits-1:0] left_q, x, y, carry_in, carry, unused_sum, borrow;
  logic [Order:0][Bits-1:0] early, product;
  logic [Order:0] nonzero_q;

  for (genvar j = 0; j < Bits; j++) begin : gen_bit
    logic [Order:0] left, draw, left_gated, draw_gated, early_gated;

    msntrup_gated_flop #(.Width(2 * (Order + 1))) u_compared (
        .clk_i,
        .pass_i(slots[j]),
        .d_i   ({left, draw ^ One}),
        .q_o   ({left_gated, draw_gated})
    );

    // No borrow leaves the top bit, so that gadget gives the sign instead.
    msntrup_gated_flop #(.Width(Order + 1)) u_early (
        .clk_i,
        .pass_i(slots[j<Bits-1?Bits+j : Bits]),
        .d_i   (j < Bits - 1 ? left ^ One : sign_i),
        .q_o   (early_gated)
    );

    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign {left[s], draw[s]} = {left_q[s][j], draw_i[s][j]};
      assign {x[s][j], y[s][j], early[s][j]} = {left_gated[s], draw_gated[s], early_gated[s]};
    end
  end

  // The signs left exceed the draw if they carry when its complement is added.
  msntrup_full_adder #(.Order(Order), .Width(Bits)) u_compare (
      .clk_i,
      .x_i    (x),
      .y_i    (y),
      .z_i    (carry_in),
      .rnd_i  (rnd_i[0+:Bits*Pairs]),
      .sum_o  (unused_sum),
      .carry_o(carry)
  );

  logic [Order:0][Bits-1:0] late;

  msntrup_hpc2 #(.Order(Order), .Width(Bits)) u_borrow (
      .clk_i,
      .b_i  (early),
      .a_i  (late),
      .rnd_i(rnd_i[Bits*Pairs+:Bits*Pairs]),
      .z_o  (product)
  );

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign carry_in[s] = carry[s] << 1;
    assign borrow[s] = {product[s][Bits-2:0], carry[s][Bits-1]};
    assign late[s] = {borrow[s][0], borrow[s][Bits-2:0]};
    assign trit_o[s] = {nonzero_q[s] ^ product[s][Bits-1], product[s][Bits-1]};

    always_ff @(posedge clk_i) begin
      nonzero_q[s] <= borrow[s][0];
      left_q[s] <= active_i ? left_q[s] ^ borrow[s] : Bits'(s == 0 ? weight(P) : 0);
    end
  end

endmodule
