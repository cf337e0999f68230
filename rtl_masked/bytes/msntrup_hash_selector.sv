// SPDX-License-Identifier: Apache-2.0
// Replaces one digest by another unless a secret bit is set, as implicit rejection does.
//
// Function:  while active_i is set, reads both digests and writes the chosen one over the first.
// Latency:   two cycles a byte, by count_i. It never stalls.
// Random:    8 * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions, by composition; no written byte is read again.
module msntrup_hash_selector
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter  int Order      = 1,
    localparam int RandomBits = SelectorBits * pairs(Order)
) (
    input  logic                  clk_i,
    input  logic                  active_i,
    input  count_t                kept_addr_i,
    input  count_t                other_addr_i,
    input  count_t                count_i,
    input  logic [RandomBits-1:0] rnd_i,
    input  logic [Order:0]        keep_i,
    output access_t               read_o,
    input  logic [Order:0][7:0]   rdata_i,
    output access_t               write_o,
    output logic [Order:0][7:0]   wdata_o,
    output logic                  done_o
);

  // From reading a byte of the other digest, one cycle after its rival, to writing the choice.
  localparam int Latency = 3;

  logic reading, reading_q, writing;
  logic [Order:0] keep_q;
  logic [Order:0][7:0] byte_q, previous_q, chosen;

  assign reading = active_i && count_i < count_t'(2 * HashBytes);
  always_ff @(posedge clk_i) {reading_q, previous_q} <= {reading, byte_q};
  msntrup_delay #(.Cycles(Latency)) u_writing (.clk_i, .d_i(reading && count_i[0]), .q_o(writing));

  msntrup_gated_flop #(.Width($bits(byte_q))) u_entry (
      .clk_i,
      .pass_i(reading_q),
      .d_i   (rdata_i),
      .q_o   (byte_q)
  );

  msntrup_gated_flop #(.Width(Order + 1)) u_keep (
      .clk_i,
      .pass_i(reading_q),
      .d_i   (keep_i),
      .q_o   (keep_q)
  );

  msntrup_mux2 #(.Order(Order), .Width(8)) u_mux (
      .clk_i,
      .select_i(keep_q),
      .a_i     (byte_q),
      .b_i     (previous_q),
      .rnd_i,
      .z_o     (chosen)
  );

  assign read_o =
      access(reading, count_i[0] ? int'(other_addr_i) : int'(kept_addr_i), count_i >> 1);
  assign write_o = access(writing, int'(kept_addr_i) - (Latency + 1) / 2, count_i >> 1);
  assign wdata_o = writing ? chosen : '0;
  assign done_o = active_i && count_i == count_t'(SelectCycles - 1);

endmodule
