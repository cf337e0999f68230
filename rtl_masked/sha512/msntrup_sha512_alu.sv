// SPDX-License-Identifier: Apache-2.0
// All the gadgets of the masked SHA-512: one pipeline that serves every addition, a digit a cycle.
//
// Function:  choose_i:    sum = sigma + y + Ch(w, u, v)
//            majority_i:  sum = sigma + y + Maj(w, u, v)
//            neither:     sum = u + v + w + y, and sigma must be zero
//            Digits come lowest first, and more_i is set with all but the last.
//            A short round also adds x, and one more with increment_i in the lowest digit.
// Latency:   differ = u ^ v in cycle -1, as are x and y in a short round; all else in cycle 0; sum
//            in cycle 2 + adder_latency. It never stalls.
// Random:    random_bits fresh bits a cycle.
// Security:  PINI with glitches; feedback needs a bubble between executions.
module msntrup_sha512_alu
  import msntrup_gadget_pkg::*;
  import msntrup_sha512_engine_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Width      = 32,
    parameter  int Round      = 0,
    localparam int RandomBits = random_bits(Order, Width, Round)
) (
    input  logic                      clk_i,
    input  logic                      choose_i,
    input  logic                      majority_i,
    input  logic                      more_i,
    input  logic                      increment_i,
    input  logic [Order:0][Width-1:0] differ_i,
    input  logic [Order:0][Width-1:0] v_i,
    input  logic [Order:0][Width-1:0] w_i,
    input  logic [Order:0][Width-1:0] x_i,
    input  logic [Order:0][Width-1:0] y_i,
    input  logic [Order:0][Width-1:0] sigma_i,
    input  logic [RandomBits-1:0]     rnd_i,
    output logic [Order:0][Width-1:0] sum_o
);

  localparam int RowBits = Width * pairs(Order);

  logic add, add_q;
  logic [2:1] more_q;
  assign add = !choose_i && !majority_i;

  always_ff @(posedge clk_i) begin
    add_q  <= add;
    more_q <= {more_q[1], more_i};
  end

  // Ch is (u ^ v) & w ^ v, and Maj is the same with w ^ v for w. Maj is also the carry of a full
  // adder, so the row that computes both lets the pipeline add a fourth operand.
  logic [Order:0][Width-1:0] differ_q, bitwise;
  msntrup_flop #(.Width($bits(differ_i))) u_differ (.clk_i, .d_i(differ_i), .q_o(differ_q));

  msntrup_hpc2_leaf #(
      .Order  (Order),
      .Width  (Width),
      .Toffoli(1'b1)
  ) u_bitwise (
      .clk_i,
      .b_i  (differ_i),
      .b_q_i(differ_q),
      .a_i  (choose_i ? w_i : w_i ^ v_i),
      .c_i  (v_i),
      .rnd_i(rnd_i[0+:RowBits]),
      .z_o  (bitwise)
  );

  logic [Order:0] top, top_q;
  logic [Order:0][Width-1:0] late;
  msntrup_gated_flop #(.Width(Order + 1)) u_top (
      .clk_i,
      .pass_i(more_q[1]),
      .d_i   (top),
      .q_o   (top_q)
  );

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign top[s]  = bitwise[s][Width-1];
    assign late[s] = add_q ? {bitwise[s][Width-2:0], top_q[s]} : bitwise[s];
  end

  logic [Order:0][Width-1:0] mixed, partial_q, carry;
  assign mixed = sigma_i ^ (add ? differ_q ^ w_i : '0);

  if (is_short_round(Width, Round)) begin : gen_two_rows
    logic [Order:0][Width-1:0] first, first_q, first_carry, shifted;
    logic [Order:0] spill, spill_q;
    logic increment_q;

    msntrup_full_adder #(.Order(Order), .Width(Width)) u_first (
        .clk_i,
        .x_i,
        .y_i,
        .z_i    (mixed),
        .rnd_i  (rnd_i[RowBits+:RowBits]),
        .sum_o  (first),
        .carry_o(first_carry)
    );

    msntrup_gated_flop #(.Width(Order + 1)) u_spill (
        .clk_i,
        .pass_i(more_q[1]),
        .d_i   (spill),
        .q_o   (spill_q)
    );

    always_ff @(posedge clk_i) {first_q, increment_q} <= {first, increment_i};

    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign {spill[s], shifted[s]} = {first_carry[s], spill_q[s] ^ (s == 0 && increment_q)};
    end

    // Two of its three inputs come late, so this row of full adders is HPC3.
    logic [Order:0][Width-1:0] differ, differ_late_q, late_q;
    assign differ = first_q ^ shifted;
    always_ff @(posedge clk_i) {differ_late_q, late_q} <= {differ, late};
    assign partial_q = differ_late_q ^ late_q;

    msntrup_hpc3_product #(.Order(Order), .Width(Width), .Toffoli(1'b1)) u_second (
        .clk_i,
        .a_i  (differ),
        .a_q_i(differ_late_q),
        .b_i  (first_q ^ late),
        .c_i  (first_q),
        .rnd_i(rnd_i[2*RowBits+:2*RowBits]),
        .z_o  (carry)
    );
  end else begin : gen_one_row
    logic [Order:0][Width-1:0] partial;
    logic unused_operand;
    assign unused_operand = ^{x_i, increment_i};

    msntrup_full_adder #(.Order(Order), .Width(Width)) u_compress (
        .clk_i,
        .x_i    (y_i),
        .y_i    (mixed),
        .z_i    (late),
        .rnd_i  (rnd_i[RowBits+:RowBits]),
        .sum_o  (partial),
        .carry_o(carry)
    );

    always_ff @(posedge clk_i) partial_q <= partial;
  end

  msntrup_sha512_adder #(
      .Order(Order),
      .Width(Width),
      .Round(Round)
  ) u_adder (
      .clk_i,
      .more_i(more_q[2]),
      .x_i   (partial_q),
      .y_i   (carry),
      .rnd_i (rnd_i[RandomBits-1:row_bits(Width, Round)*pairs(Order)]),
      .sum_o
  );

endmodule
