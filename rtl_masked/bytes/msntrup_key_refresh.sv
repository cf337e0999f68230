// SPDX-License-Identifier: Apache-2.0
// Gives every stored key byte a new sharing, so that none can be averaged over many runs.
//
// Function:  reads f, 1/g and hash3(rho), and writes them back, while active_i is set.
// Latency:   a byte a cycle, by count_i. It never stalls.
// Random:    8 * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions. The random bits pass a register of their own: an
//            idle refresh must not show a probe several bits of the shared bus.
module msntrup_key_refresh
  import msntrup_gadget_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    localparam int RandomBits = RefreshBits * pairs(Order)
) (
    input  logic                  clk_i,
    input  logic                  active_i,
    input  count_t                count_i,
    input  logic [RandomBits-1:0] rnd_i,
    output access_t               read_o,
    input  logic [Order:0][7:0]   rdata_i,
    output access_t               write_o,
    output logic [Order:0][7:0]   wdata_o,
    output logic                  done_o
);

  localparam int Bytes = fallback_hash_addr(P);
  // The random bits run ahead of the data, and the bus arrives in cycle 1.
  localparam int FirstRead = 2;
  localparam int Latency = 3;

  logic reading, reading_q, writing;
  logic [RandomBits-1:0] rnd_q;
  logic [Order:0][7:0] byte_q;

  assign reading =
      active_i && count_i >= count_t'(FirstRead) && count_i < count_t'(FirstRead + Bytes);
  always_ff @(posedge clk_i) reading_q <= reading;
  msntrup_delay #(.Cycles(Latency - 1)) u_writing (.clk_i, .d_i(reading_q), .q_o(writing));

  msntrup_gated_flop #(.Width(RandomBits)) u_rnd (
      .clk_i,
      .pass_i(reading),
      .d_i   (rnd_i),
      .q_o   (rnd_q)
  );

  msntrup_gated_flop #(.Width($bits(byte_q))) u_entry (
      .clk_i,
      .pass_i(reading_q),
      .d_i   (rdata_i),
      .q_o   (byte_q)
  );

  // Its output is all zero without data and randomness, so the write needs no gate.
  msntrup_refresh #(.Order(Order), .Width(8)) u_refresh (
      .clk_i,
      .a_i  (byte_q),
      .rnd_i(rnd_q),
      .z_o  (wdata_o)
  );

  assign read_o  = access(reading, -FirstRead, count_i);
  assign write_o = access(writing, -FirstRead - Latency, count_i);
  assign done_o  = active_i && count_i == count_t'(FirstRead + Bytes + Latency - 1);

endmodule
