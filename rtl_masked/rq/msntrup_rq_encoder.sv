// SPDX-License-Identifier: Apache-2.0
// Turns Taps secret coefficients into the choice of one entry of msntrup_rq_table, and a sign.
//
// Function:  trits_i[k] is {minus, plus}. choice_o is {sign, one-hot entry}; all zero for zero.
// Latency:   Taps cycles. It never stalls.
// Random:    encoder_ands(Taps) * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches, by composition.
module msntrup_rq_encoder
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Taps       = 3,
    localparam int Entries    = table_entries(Taps),
    localparam int RandomBits = encoder_ands(Taps) * pairs(Order)
) (
    input  logic                          clk_i,
    input  logic [Order:0][Taps-1:0][1:0] trits_i,
    input  logic [RandomBits-1:0]         rnd_i,
    output logic [Order:0][Entries:0]     choice_o
);

  for (genvar k = 0; k < Taps; k++) begin : gen_level
    localparam int Earlier = table_entries(k);

    // One-hot over the list so far and its negation, in cycle k + 1, as is `trit`.
    logic [Order:0][3*Earlier:0] positive, negative;
    logic [Order:0][1:0] entering, trit;
    for (genvar s = 0; s <= Order; s++) begin : gen_entering
      assign entering[s] = trits_i[s][k];
    end

    if (k == 0) begin : gen_first
      msntrup_delay #(.Width($bits(trit))) u_trit (.clk_i, .d_i(entering), .q_o(trit));
      for (genvar s = 0; s <= Order; s++) begin : gen_share
        assign {negative[s], positive[s]} = trit[s];
      end
    end else begin : gen_extend
      logic [Order:0][1:0] early, early_q;
      logic [Order:0][1:0][Earlier-1:0] list, list_q;  // {negative, positive}
      logic [Order:0][1:0][1:0][Earlier-1:0] a, b, b_q, product;  // {times minus, times plus}

      msntrup_delay #(.Width($bits(trit)), .Cycles(k - 1)) u_early (
          .clk_i,
          .d_i(entering),
          .q_o(early)
      );
      msntrup_flop #(.Width($bits(trit))) u_early_q (.clk_i, .d_i(early), .q_o(early_q));
      always_ff @(posedge clk_i) {trit, list_q} <= {early_q, list};

      for (genvar s = 0; s <= Order; s++) begin : gen_share
        assign list[s] = {gen_level[k-1].negative[s], gen_level[k-1].positive[s]};
        assign a[s] = {2{list[s]}};
        assign b[s] = {{2 * Earlier{early[s][1]}}, {2 * Earlier{early[s][0]}}};
        assign b_q[s] = {{2 * Earlier{early_q[s][1]}}, {2 * Earlier{early_q[s][0]}}};

        // A case with a zero factor is what the other cases leave over, which is linear.
        logic [1:0][Earlier-1:0] plus, minus, zero;
        assign {minus, plus} = product[s];
        assign zero = list_q[s] ^ plus ^ minus;
        assign positive[s] = {trit[s][0] ^ (^plus), minus[0], plus[0], zero[0]};
        assign negative[s] = {trit[s][1] ^ (^minus), plus[1], minus[1], zero[1]};
      end

      msntrup_hpc2_leaf #(.Order(Order), .Width(4 * Earlier)) u_and (
          .clk_i,
          .b_i  (b),
          .b_q_i(b_q),
          .a_i  (a),
          .c_i  ('0),
          .rnd_i(rnd_i[encoder_ands(k)*pairs(Order)+:4*Earlier*pairs(Order)]),
          .z_o  (product)
      );
    end
  end

  for (genvar s = 0; s <= Order; s++) begin : gen_choice
    assign choice_o[s] = {
      ^gen_level[Taps-1].negative[s], gen_level[Taps-1].positive[s] ^ gen_level[Taps-1].negative[s]
    };
  end

endmodule
