// SPDX-License-Identifier: Apache-2.0
// Stores the secret factor of a product in R/q, and serves it one row at a time.
//
// Function:  takes Taps * Spacing trits {minus, plus} in index order. Read number i gives the
//            choice for the indices i + k * Spacing, and choice_o is zero between reads. A trit is
//            also half the sum of two signs. With Signs, a secret sweep gets one of those instead.
// Latency:   lead_cycles from read_i to choice_o, and less than that for a write.
// Random:    encoder_ands(Taps) * d(d+1)/2 fresh bits a cycle, while writing.
// Security:  PINI with glitches, by composition. It holds bubbles except after a write.
module msntrup_rq_taps
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Taps       = 3,
    parameter  int Spacing    = 260,
    parameter  bit Signs      = 1'b0,
    localparam int Entries    = table_entries(Taps),
    localparam int RandomBits = encoder_ands(Taps) * pairs(Order)
) (
    input  logic                      clk_i,
    input  wipe_t                     wipe_i,
    input  logic                      write_i,
    input  logic [Order:0][1:0]       trit_i,
    input  logic                      read_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  run_t                      run_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic [RandomBits-1:0]     rnd_i,
    output logic [Order:0][Entries:0] choice_o
);

  localparam int AddrBits = index_bits(Spacing);

  logic [AddrBits-1:0] addr, waddr;
  logic [1:0] turn_q;
  logic read, read_q, last_turn, shift_q, encode_q, encoded;
  logic [Order:0][1:0] trit_q;
  logic [Order:0][Taps-1:0][1:0] shifted, trits_q;
  logic [Order:0][Entries:0] stored, choice, wdata, served;

  msntrup_delay #(.Cycles(lead_cycles(Taps) - 2)) u_read (.clk_i, .d_i(read_i), .q_o(read));

  // Writing and reading both go through whole turns of these addresses.
  msntrup_index_down #(.Count(Spacing)) u_addr (
      .clk_i,
      .restart_i(wipe_i.active),
      .step_i   (write_i || read),
      .index_o  (addr)
  );

  msntrup_index_down #(.Count(Spacing)) u_waddr (
      .clk_i,
      .restart_i(wipe_i.active),
      .step_i   (shift_q || encoded),
      .index_o  (waddr)
  );

  // Each turn shifts one more trit into every word, and the last stores their choice instead.
  assign last_turn = turn_q == 2'(Taps - 1);

  always_ff @(posedge clk_i) begin
    {shift_q, encode_q} <= {write_i && !last_turn, write_i && last_turn};
    {read_q, trit_q} <= {read, trit_i};
    if (wipe_i.active) turn_q <= '0;
    else if (write_i && addr == AddrBits'(1)) turn_q <= last_turn ? '0 : turn_q + 1'b1;
  end

  msntrup_delay #(.Cycles(Taps + 1)) u_encoded (.clk_i, .d_i(encode_q), .q_o(encoded));

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(Entries + 1), .Depth(Spacing)) u_ram (
      .clk_i,
      .wipe_i,
      .we_i   (shift_q || encoded),
      .waddr_i(waddr),
      .wdata_i(wdata),
      .re_i   (write_i || read),
      .raddr_i(addr),
      .rdata_o(stored)
  );

  msntrup_gated_flop #(.Width($bits(shifted))) u_entry (
      .clk_i,
      .pass_i(encode_q),
      .d_i   (shifted),
      .q_o   (trits_q)
  );

  msntrup_rq_encoder #(.Order(Order), .Taps(Taps)) u_encoder (
      .clk_i,
      .trits_i (trits_q),
      .rnd_i,
      .choice_o(choice)
  );

  // The first sign is the trit's own, or any for zero. The second differs from it only for zero.
  logic [Entries:0] sign_terms;
  assign sign_terms[Entries] = 1'b1;
  for (genvar e = 0; e < Entries; e++) begin : gen_entry
    localparam logic [3:0] Plus = taps_with_digit(e, 1), Minus = taps_with_digit(e, -1);
    assign sign_terms[e] = run_i.second_sign ? Plus[run_i.column] : Minus[run_i.column];
  end

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    logic sign;
    assign shifted[s] = {trit_q[s], stored[s][2*Taps-1:2]};
    assign wdata[s] = encoded ? choice[s] : (Entries + 1)'(shifted[s]);
    assign sign = ^(stored[s] & sign_terms) ^ (s == 0 && run_i.second_sign);
    assign served[s] = Signs && run_i.kind == RunSecretSweep ? {sign, Entries'(0)} : stored[s];
  end

  msntrup_gated_flop #(.Width($bits(served))) u_exit (
      .clk_i,
      .pass_i(read_q),
      .d_i   (served),
      .q_o   (choice_o)
  );

`ifdef MSNTRUP_ASSERT
  msntrup_assert #(.Rule("one requester reads the taps")) u_assert_reader (
      .clk_i,
      .broken_i(!wipe_i.active && write_i && read)
  );
`endif

endmodule
