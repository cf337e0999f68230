// SPDX-License-Identifier: Apache-2.0
// Leaf gadget: turns random bits into public data, for logic that is not masked.
//
// Function:  coin_o = rnd_i.
// Latency:   one cycle. It never stalls.
// Random:    Width bits a cycle, at every order.
// Security:  it sees no share. The proof gives these bits to the adversary, and checks that no
//            gadget relies on them.
(* keep_hierarchy = "yes", dont_touch = "true" *)
module msntrup_coin #(
    parameter int Width = 1
) (
    input  logic             clk_i,
    input  logic [Width-1:0] rnd_i,
    output logic [Width-1:0] coin_o
);

  // synopsys dc_tcl_script_begin
  // set_ungroup [current_design] false
  // set_boundary_optimization [current_design] false
  // set_dont_retime [current_design] true
  // synopsys dc_tcl_script_end

  always_ff @(posedge clk_i) coin_o <= rnd_i;

endmodule
