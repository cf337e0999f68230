// SPDX-License-Identifier: Apache-2.0
// Addition modulo 3 behind gated registers, on one adder or on two that take turns.
//
// Function:  z = a + b, where an operand that is not in use counts as zero. Trits are two-bit
//            numbers, in which 3 is another zero.
// Latency:   AdderCycles. It never stalls.
// Random:    2 * Sides * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches; feedback needs a bubble. With two sides, the one that side_i does
//            not name holds bubbles, so a stream without gaps may feed one's sums to the other.
module msntrup_r3_adders
  import msntrup_gadget_pkg::*;
#(
    parameter  int Order    = 1,
    parameter  int Sides    = 2,
    localparam int SideBits = msntrup_r3_pkg::AdderAnds * pairs(Order)
) (
    input  logic                      clk_i,
    input  logic                      side_i,
    input  logic                      use_a_i,
    input  logic                      use_b_i,
    input  logic [Order:0][1:0]       a_i,
    input  logic [Order:0][1:0]       b_i,
    input  logic [Sides*SideBits-1:0] rnd_i,
    output logic [Order:0][1:0]       z_o
);

  logic [Sides-1:0][Order:0][1:0] sums;

  for (genvar side = 0; side < Sides; side++) begin : gen_side
    logic chosen;
    logic [Order:0][1:0] a_q, b_q, b_qq;
    assign chosen = Sides == 1 || side_i == 1'(side);

    msntrup_gated_flop #(.Width($bits(a_i))) u_a (
        .clk_i,
        .pass_i(chosen && use_a_i),
        .d_i   (a_i),
        .q_o   (a_q)
    );

    msntrup_gated_flop #(.Width($bits(b_i))) u_b (
        .clk_i,
        .pass_i(chosen && use_b_i),
        .d_i   (b_i),
        .q_o   (b_q)
    );

    always_ff @(posedge clk_i) b_qq <= b_q;

    msntrup_trit_adder #(.Order(Order)) u_adder (
        .clk_i,
        .a_i  (a_q),
        .b_i  (b_qq),
        .rnd_i(rnd_i[side*SideBits+:SideBits]),
        .z_o  (sums[side])
    );
  end

  assign z_o = Sides == 1 ? sums[0] : sums[0] ^ sums[Sides-1];

endmodule
