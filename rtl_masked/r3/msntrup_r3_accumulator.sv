// SPDX-License-Identifier: Apache-2.0
// Adds up the blocks of the R/3 product.
//
// Function:  adds sum + carry to the position's row, and with Split also to its column. The last
//            chain gives row less column as {minus, plus}, for the indices 0, P-1, ..., 1. Other
//            trits are two-bit numbers, in which 3 is another zero.
// Latency:   sum in cycle 0, carry in cycle 1, position_i in cycle 2, and the result ResultCycles
//            after that. It never stalls.
// Random:    accumulator_bits * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions: a gap between chains, or with Split two adders
//            that take turns, give the bubbles.
module msntrup_r3_accumulator
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_r3_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    parameter  bit Split      = 1'b1,
    localparam int RandomBits = accumulator_bits(Split) * pairs(Order)
) (
    input logic                  clk_i,
    input wipe_t                 wipe_i,
    input logic [RandomBits-1:0] rnd_i,

    input logic [Order:0][1:0] sum_i,
    input logic [Order:0][1:0] carry_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input position_t           position_i,
    /* verilator lint_on UNUSEDSIGNAL */

    output logic                valid_o,
    output logic [Order:0][1:0] trit_o
);

  localparam int Pairs = pairs(Order);
  localparam int AdderBits = AdderAnds * Pairs;
  localparam int Sides = Split ? 2 : 1;
  typedef logic [index_bits(P)-1:0] index_t;
  typedef logic [Order:0][1:0] trit_t;

  trit_t part, total, total_q;
  trit_t [Sides-1:0] sums;
  logic side_q, finishing, finished;

  msntrup_trit_adder #(.Order(Order)) u_part (
      .clk_i,
      .a_i  (sum_i),
      .b_i  (carry_i),
      .rnd_i(rnd_i[Pairs+:AdderBits]),
      .z_o  (part)
  );

  always_ff @(posedge clk_i) side_q <= position_i.side;

  for (genvar column = 0; column < Sides; column++) begin : gen_sums
    place_t place;
    index_t windex;
    trit_t stored;
    logic due, resume, add_q, resume_q, write;

    assign place = column == 1 ? position_i.column : position_i.row;
    assign due = position_i.useful && place < place_t'(P);
    assign resume = due && (column == 1 ? position_i.resume_column : position_i.resume_row);
    always_ff @(posedge clk_i) begin
      {add_q, resume_q} <= {due && !(column == 1 && position_i.last), resume};
    end

    msntrup_r3_adders #(.Order(Order), .Sides(Sides)) u_adders (
        .clk_i,
        .side_i (side_q),
        .use_a_i(add_q),
        .use_b_i(resume_q),
        .a_i    (part),
        .b_i    (stored),
        .rnd_i  (rnd_i[Pairs+(1+Sides*column)*AdderBits+:Sides*AdderBits]),
        .z_o    (sums[column])
    );

    msntrup_delay #(.Width(1 + $bits(index_t)), .Cycles(ReadCycles)) u_write (
        .clk_i,
        .d_i({due && !position_i.last, index_t'(place)}),
        .q_o({write, windex})
    );

    msntrup_wiped_ram #(.Shares(Order + 1), .Width(2), .Depth(P)) u_ram (
        .clk_i,
        .wipe_i,
        .we_i   (write),
        .waddr_i(windex),
        .wdata_i(sums[column]),
        .re_i   (resume),
        .raddr_i(index_t'(place)),
        .rdata_o(stored)
    );
  end

  msntrup_delay #(.Cycles(ReadCycles)) u_finishing (
      .clk_i,
      .d_i(gen_sums[0].due && position_i.last),
      .q_o(finishing)
  );

  msntrup_delay #(.Cycles(AdderCycles)) u_finished (.clk_i, .d_i(finishing), .q_o(finished));

  if (Split) begin : gen_difference
    trit_t negated;
    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign negated[s] = {sums[1][s][0], sums[1][s][1]};
    end

    msntrup_r3_adders #(.Order(Order), .Sides(1)) u_total (
        .clk_i,
        .side_i (1'b0),
        .use_a_i(finishing),
        .use_b_i(finishing),
        .a_i    (sums[0]),
        .b_i    (negated),
        .rnd_i  (rnd_i[RandomBits-1-:AdderBits]),
        .z_o    (total)
    );
  end else begin : gen_row
    msntrup_delay #(.Width($bits(total)), .Cycles(AdderCycles)) u_total (
        .clk_i,
        .d_i(sums[0]),
        .q_o(total)
    );
  end

  msntrup_gated_flop #(.Width($bits(total))) u_exit (
      .clk_i,
      .pass_i(finished),
      .d_i   (total),
      .q_o   (total_q)
  );

  // Only 1 is plus, and the rest of the non-zero codes minus.
  logic [Order:0] small_code, odd_q, nonzero_q, nonzero_qq, plus;

  for (genvar s = 0; s <= Order; s++) begin : gen_code
    assign small_code[s] = total_q[s][1] ^ (s == 0);
    always_ff @(posedge clk_i) {odd_q[s], nonzero_q[s]} <= {total_q[s][0], ^total_q[s]};
    assign trit_o[s] = {nonzero_qq[s] ^ plus[s], plus[s]};
  end

  always_ff @(posedge clk_i) nonzero_qq <= nonzero_q;

  msntrup_hpc2 #(.Order(Order)) u_plus (
      .clk_i,
      .b_i  (small_code),
      .a_i  (odd_q),
      .rnd_i(rnd_i[Pairs-1:0]),
      .z_o  (plus)
  );

  msntrup_delay #(.Cycles(3)) u_valid (.clk_i, .d_i(finished), .q_o(valid_o));

endmodule
