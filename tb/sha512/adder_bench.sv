// SPDX-License-Identifier: Apache-2.0
// The SHA-512 adder, with masks put on and taken off.
module adder_bench
  import msntrup_sha512_engine_pkg::*;
#(
    parameter int Width = 32,
    parameter int Round = 0
) (
    input  logic             clk_i,
    input  logic             more_i,
    input  logic [Width-1:0] x_i,
    input  logic [Width-1:0] y_i,
    output logic [Width-1:0] sum_o
);

  localparam int Latency = adder_latency(Width, Round);

  logic [15:0][31:0] random_q;
  logic [Width-1:0] x_mask_q, y_mask_q;
  logic [1:0][Width-1:0] sum;

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 16; i++) random_q[i] <= $urandom;
    x_mask_q <= Width'({$urandom, $urandom});
    y_mask_q <= Width'({$urandom, $urandom});
  end

  msntrup_sha512_adder #(.Width(Width), .Round(Round)) u_adder (
      .clk_i,
      .more_i,
      .x_i  ({x_mask_q, x_mask_q ^ x_i}),
      .y_i  ({y_mask_q, y_mask_q ^ y_i}),
      .rnd_i(adder_bits(Width, Round)'(random_q)),
      .sum_o(sum)
  );

  assign sum_o = sum[0] ^ sum[1];

endmodule
