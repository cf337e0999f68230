// SPDX-License-Identifier: Apache-2.0
// Stores e, and streams the terms of its multiplication matrix; see msntrup_toeplitz_index.
//
// Function:  term n is coefficient -n modulo P, and from n = P on the next one as well. In the last
//            chain of a split product, msntrup_r3_term_sums gives the terms. Trits are two-bit
//            numbers, in which 3 is another zero.
// Latency:   a term follows position_i by TermCycles.
// Random:    operand_bits * d(d+1)/2 fresh bits a cycle, while streaming.
// Security:  PINI with glitches and transitions, by composition. It holds bubbles when idle.
module msntrup_r3_operand
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_r3_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    parameter  int Lanes      = 96,
    parameter  bit Split      = 1'b1,
    localparam int RandomBits = operand_bits(Split) * pairs(Order)
) (
    input  logic                     clk_i,
    input  wipe_t                    wipe_i,
    input  logic                     write_i,
    input  logic [index_bits(P)-1:0] index_i,
    input  logic [Order:0][1:0]      trit_i,
    input  position_t                position_i,
    input  logic [RandomBits-1:0]    rnd_i,
    output logic [Order:0][1:0]      term_o
);

  localparam int FoldBits = AdderAnds * pairs(Order);

  logic reading, reading_q, folds, fold;
  logic [index_bits(P)-1:0] rindex;
  logic [Order:0][1:0] stored, entry_q, folded, late, term;

  assign folds = position_i.term >= place_t'(P);
  assign reading =
      position_i.active && position_i.term < place_t'(2 * P) && !(Split && position_i.last);
  assign rindex = position_i.term inside {'0, place_t'(P)} ? '0 :
      $bits(rindex)'(place_t'(folds ? 2 * P : P) - position_i.term);

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(2), .Depth(P)) u_ram (
      .clk_i,
      .wipe_i,
      .we_i   (write_i),
      .waddr_i(index_i),
      .wdata_i(trit_i),
      .re_i   (reading),
      .raddr_i(rindex),
      .rdata_o(stored)
  );

  msntrup_gated_flop #(.Width($bits(stored))) u_entry (
      .clk_i,
      .pass_i(reading_q),
      .d_i   (stored),
      .q_o   (entry_q)
  );

  msntrup_delay #(.Cycles(3)) u_fold (.clk_i, .d_i(folds), .q_o(fold));

  // The adder's second operand comes a cycle late, when the register holds the next coefficient.
  msntrup_trit_adder #(.Order(Order)) u_adder (
      .clk_i,
      .a_i  (entry_q),
      .b_i  (fold ? entry_q : '0),
      .rnd_i(rnd_i[FoldBits-1:0]),
      .z_o  (folded)
  );

  msntrup_delay #(.Width($bits(late)), .Cycles(AdderCycles)) u_late (
      .clk_i,
      .d_i(folded),
      .q_o(late)
  );

  if (Split) begin : gen_split
    logic summed;
    logic [Order:0][1:0] sum;

    msntrup_r3_term_sums #(.Order(Order), .P(P), .Lanes(Lanes)) u_sums (
        .clk_i,
        .wipe_i,
        .position_i,
        .term_i (folded),
        .rnd_i  (rnd_i[RandomBits-1:FoldBits]),
        .valid_o(summed),
        .sum_o  (sum)
    );

    assign term = summed ? sum : late;
  end else begin : gen_whole
    logic unused_position;
    assign unused_position = ^position_i;
    assign term = late;
  end

  always_ff @(posedge clk_i) {reading_q, term_o} <= {reading, term};

endmodule
