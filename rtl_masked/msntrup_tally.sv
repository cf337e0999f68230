// SPDX-License-Identifier: Apache-2.0
// Counts secret bits, and tells whether there were as many as expected.
//
// Function:  an Expect sets the counter to the complement of its number. TallyJudge adds one more,
//            which carries out of the top only if the count was right. equal_o keeps that verdict.
// Latency:   a bit every cycle. done_o follows a Judge's start_i by judge_cycles less one.
// Random:    Bits * d(d+1)/2 fresh bits a cycle, from a Count to the end of the Judge.
// Security:  PINI with glitches and transitions. Each counter bit feeds back through a share-wise
//            XOR only, never through its own gadget, so it needs no bubbles.
module msntrup_tally
  import msntrup_gadget_pkg::*;
  import msntrup_tally_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    localparam int Bits       = tally_bits(P),
    localparam int RandomBits = Bits * pairs(Order)
) (
    input  logic                  clk_i,
    input  tally_op_e             op_i,
    input  logic                  start_i,
    input  logic                  valid_i,
    input  logic [Order:0]        bit_i,
    input  logic [RandomBits-1:0] rnd_i,
    output logic                  done_o,
    output logic [Order:0]        equal_o
);

  logic counting, judging_q, finish_q, judged, draining_q;
  logic [Bits-1:0] target;
  logic [Order:0] bit_q;
  logic [Order:0][Bits-1:0] count_d, count_q, carry_in, carry;

  assign counting = op_i == TallyCount || op_i == TallyJudge && !draining_q;
  assign target = op_i == TallyExpectWeight ? Bits'(msntrup_pkg::weight(P)) : '0;

  msntrup_gated_flop #(.Width(Order + 1)) u_entry (
      .clk_i,
      .pass_i(counting && valid_i),
      .d_i   (bit_i),
      .q_o   (bit_q)
  );

  // The last bit may arrive with start_i, and enters the counter first.
  always_ff @(posedge clk_i) {finish_q, judging_q} <= {judging_q, start_i && op_i == TallyJudge};
  msntrup_delay #(.Cycles(Bits)) u_judged (.clk_i, .d_i(finish_q), .q_o(judged));

  // The last carries then run out of the gadgets.
  always_ff @(posedge clk_i) draining_q <= op_i == TallyJudge && (draining_q || judged);
  msntrup_delay #(.Cycles(Bits)) u_done (.clk_i, .d_i(judged), .q_o(done_o));

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign carry_in[s] = {carry[s][Bits-2:0], bit_q[s] ^ (s == 0 && finish_q)};
    assign count_d[s]  = counting ? count_q[s] ^ carry_in[s] : s == 0 ? ~target : '0;

    always_ff @(posedge clk_i) begin
      if (op_i == TallyForget) equal_o[s] <= 1'b0;
      else if (judged) equal_o[s] <= carry[s][Bits-1];
    end
  end

  // The counter is also the delayed copy of the gadgets' early operand.
  msntrup_flop #(.Width($bits(count_d))) u_count (.clk_i, .d_i(count_d), .q_o(count_q));

  msntrup_hpc2_leaf #(.Order(Order), .Width(Bits)) u_carry (
      .clk_i,
      .b_i  (count_d),
      .b_q_i(count_q),
      .a_i  (carry_in),
      .c_i  ('0),
      .rnd_i,
      .z_o  (carry)
  );

endmodule
