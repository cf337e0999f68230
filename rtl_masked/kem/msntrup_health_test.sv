// SPDX-License-Identifier: Apache-2.0
// Public: notices a random generator that has stopped. Each bit must change in every window.
//
// It has bits of its own, since a probe on this logic would see them all. A fair bit fails a window
// with a chance of 2^-63, and a stuck one within two windows.
module msntrup_health_test #(
    parameter int Width = 8
) (
    input  logic             clk_i,
    input  logic             active_i,
    input  logic [Width-1:0] rnd_i,
    output logic             fault_o
);

  logic [5:0] window_q;
  logic [Width-1:0] coin, coin_q, changed_q;

  msntrup_coin #(.Width(Width)) u_coin (.clk_i, .rnd_i, .coin_o(coin));

  always_ff @(posedge clk_i) begin
    coin_q <= coin;
    window_q <= active_i ? window_q + 1'b1 : '0;
    changed_q <= !active_i || &window_q ? '0 : changed_q | coin ^ coin_q;
  end

  assign fault_o = active_i && &window_q && !(&changed_q);

endmodule
