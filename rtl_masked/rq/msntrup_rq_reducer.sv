// SPDX-License-Identifier: Apache-2.0
// Turns each sum of msntrup_rq_multiplier into a coefficient of e, or into a verdict on c.
//
// Function:  Montgomery steps bring the sum to y < 5q/3, and comparisons place y. AskThird: after
//            f*c, the third of [0, q) that holds y is e = 3fc mod 3, as {minus, plus}. AskRounding:
//            r*h rounds to c exactly if y is q-3, q-2 or q-1, less one of those at c's extremes.
//            If it Finishes, the other questions give value_o; see msntrup_rq_finisher.
// Latency:   reducer_latency cycles. due_o marks every word, and valid_o those that were taken: one
//            in slots(Sharing), so the words must come that many times, an odd period apart.
// Random:    reducer_bits * d(d+1)/2 fresh bits a cycle, while active_i is set.
// Security:  PINI with glitches and transitions, by composition; it has no feedback.
module msntrup_rq_reducer
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Q          = 4591,
    parameter  int Terms      = 260,
    parameter  int Sharing    = 1,
    parameter  bit Finishes   = 1'b0,
    localparam int UpperBits  = upper_bits(Q, Terms),
    localparam int WordBits   = word_bits(Q, Terms),
    localparam int RandomBits = reducer_bits(Q, Terms, Sharing, Finishes) * pairs(Order)
) (
    input logic                  clk_i,
    input logic                  active_i,
    input question_e             question_i,
    input logic [RandomBits-1:0] rnd_i,

    input logic                         word_valid_i,
    input logic [Order:0][WordBits-1:0] word_i,
    input logic                         c_lowest_i,
    input logic                         c_highest_i,

    output logic                due_o,
    output logic                valid_o,
    output logic [Order:0][1:0] trit_o,
    output logic [Order:0]      mismatch_o,
    output logic                value_valid_o,
    output coeff_t [Order:0]    value_o
);

  localparam int Steps = montgomery_steps(Q, Terms);
  localparam int SumBits = sum_bits(Q, Terms, 0);
  localparam int Slots = slots(Sharing);

  function automatic int random_before(int step);
    return reducer_bits_before(Q, Terms, Sharing, step) * pairs(Order);
  endfunction

  logic [Slots-1:0] slot_q;
  always_ff @(posedge clk_i) slot_q <= active_i ? slot_q << 1 | slot_q >> Slots - 1 : Slots'(1);

  logic launch;
  assign launch = word_valid_i && slot_q[0];

  msntrup_delay #(.Width(2), .Cycles(reducer_latency(Q, Terms))) u_valid (
      .clk_i,
      .d_i({word_valid_i, launch}),
      .q_o({due_o, valid_o})
  );

  // From carry-save to one skewed number, whose bit j enters the adder in cycle j + 1.
  coeff_t [Order:0] sum, carry, skewed_sum;
  logic [Order:0][CoeffBits-1:1] carry_bits, skewed_carry;
  logic [UpperBits-1:0][Order:0] upper, skewed_upper;
  logic [Order:0][SumBits-1:0] x, y, total;
  logic [(SumBits-1)*pairs(Order)-1:0] adder_rnd;

  msntrup_rq_sum_gate #(.Order(Order), .UpperBits(UpperBits)) u_gate (
      .clk_i,
      .pass_i (launch),
      .word_i,
      .sum_o  (sum),
      .carry_o(carry),
      .upper_o(upper)
  );

  msntrup_skew #(.Order(Order), .Width(CoeffBits)) u_sum (.clk_i, .d_i(sum), .q_o(skewed_sum));

  msntrup_skew #(.Order(Order), .Width(CoeffBits - 1)) u_carry (
      .clk_i,
      .d_i(carry_bits),
      .q_o(skewed_carry)
  );

  msntrup_delay #(.Width($bits(upper)), .Cycles(CoeffBits - 1)) u_upper (
      .clk_i,
      .d_i(upper),
      .q_o(skewed_upper)
  );

  for (genvar s = 0; s <= Order; s++) begin : gen_operands
    assign carry_bits[s] = carry[s][CoeffBits-1:1];
    assign y[s] = SumBits'({skewed_carry[s], carry[s][0]});
    assign x[s][CoeffBits-1:0] = skewed_sum[s];
    for (genvar u = 0; u < UpperBits; u++) begin : gen_upper
      assign x[s][CoeffBits+u] = skewed_upper[u][s];
    end
  end

  msntrup_random_slots #(.Order(Order), .Width(SumBits - 1), .Sharing(Sharing), .Cycle(1)) u_slots (
      .slot_i(slot_q),
      .rnd_i (rnd_i[random_before(0)-1:0]),
      .rnd_o (adder_rnd)
  );

  msntrup_ripple_adder #(.Order(Order), .Width(SumBits)) u_adder (
      .clk_i,
      .x_i  (x),
      .y_i  (y),
      .rnd_i(adder_rnd),
      .sum_o(total)
  );

  for (genvar i = 0; i <= Steps; i++) begin : gen_step
    logic [Order:0][sum_bits(Q, Terms, i)-1:0] value;
    if (i == 0) begin : gen_total
      assign value = total;
    end else begin : gen_divide
      msntrup_rq_montgomery_step #(
          .Order  (Order),
          .Q      (Q),
          .InBits (sum_bits(Q, Terms, i - 1)),
          .OutBits(sum_bits(Q, Terms, i)),
          .Sharing(Sharing),
          .Cycle  (step_cycle(i - 1))
      ) u_step (
          .clk_i,
          .slot_i(slot_q),
          .x_i   (gen_step[i-1].value),
          .rnd_i (rnd_i[random_before(i)-1:random_before(i-1)]),
          .y_o   (value)
      );
    end
  end

  localparam int PlacingBits = reducer_bits(Q, Terms, Sharing) * pairs(Order);
  logic [3:0][Order:0] reached;

  msntrup_rq_classifier #(
      .Order  (Order),
      .Q      (Q),
      .InBits (sum_bits(Q, Terms, Steps)),
      .Sharing(Sharing),
      .Cycle  (step_cycle(Steps))
  ) u_classifier (
      .clk_i,
      .slot_i(slot_q),
      .question_i,
      .c_lowest_i,
      .c_highest_i,
      .y_i   (gen_step[Steps].value),
      .rnd_i (rnd_i[PlacingBits-1:random_before(Steps)]),
      .reached_o(reached),
      .trit_o,
      .mismatch_o
  );

  if (Finishes) begin : gen_finisher
    coeff_t [Order:0] y_low;
    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign y_low[s] = gen_step[Steps].value[s][CoeffBits-1:0];
    end

    msntrup_rq_finisher #(.Order(Order), .Q(Q), .Wait(compare_bits(Q) + 1)) u_finisher (
        .clk_i,
        .rounded_i(question_i == AskRounded),
        .y_i      (y_low),
        .reached_i(reached),
        .rnd_i    (rnd_i[RandomBits-1:PlacingBits]),
        .value_o
    );

    msntrup_delay #(.Cycles(FinishCycles)) u_valid (
        .clk_i,
        .d_i(valid_o && question_i inside {AskRounded, AskResidue}),
        .q_o(value_valid_o)
    );
  end else begin : gen_no_finisher
    logic unused_reached;
    assign unused_reached = ^reached;
    assign {value_valid_o, value_o} = '0;
  end

endmodule
