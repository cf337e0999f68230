// SPDX-License-Identifier: Apache-2.0
// Leaf gadget: the only place where shares join. What it gives is public from there on.
//
// Function:  value = the XOR of the shares of a.
// Latency:   rnd in cycle 0, a in cycle 1, value in cycle 3. It never stalls.
// Random:    Width * d(d+1)/2 fresh bits a cycle.
// Security:  with glitches and transitions, k probes can be simulated from k shares of a and the
//            value. That takes the whole refresh: a probe on the XOR sees all of its shares.
(* keep_hierarchy = "yes", dont_touch = "true" *)
module msntrup_reveal
  import msntrup_gadget_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Width      = 1,
    localparam int RandomBits = Width * pairs(Order)
) (
    input  logic                      clk_i,
    input  logic [Order:0][Width-1:0] a_i,
    input  logic [RandomBits-1:0]     rnd_i,
    output logic [Width-1:0]          value_o
);

  // synopsys dc_tcl_script_begin
  // set_ungroup [current_design] false
  // set_boundary_optimization [current_design] false
  // set_dont_retime [current_design] true
  // synopsys dc_tcl_script_end

  logic [Order:0][Width-1:0] fresh;
  logic [Width-1:0] joined;

  msntrup_refresh #(.Order(Order), .Width(Width)) u_refresh (.clk_i, .a_i, .rnd_i, .z_o(fresh));

  always_comb begin
    joined = '0;
    for (int s = 0; s <= Order; s++) joined ^= fresh[s];
  end

  msntrup_flop #(.Width(Width)) u_value (.clk_i, .d_i(joined), .q_o(value_o));

endmodule
