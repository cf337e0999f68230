// SPDX-License-Identifier: Apache-2.0
// The rows of the R/q product: a transposed FIR filter with secret taps and a public input.
//
// Function:  word_o = word_i, or a public start value, plus the entry that each row selects. A sum
//            meets row r one cycle later than row r - 1, and so meets the next table. The
//            copies of term_i serve the rows in groups; see msntrup_rq_row.
// Latency:   Rows + 1 cycles from word_i to word_o. Row r takes choice_i r cycles after load_i;
//            clear_i makes all rows take it at once.
// Random:    (13 * Rows + counter_ands) * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches, by composition. Feeding word_o back needs a bubble that travels
//            with the data: no resume_i, and a load of zeros.
module msntrup_rq_filter
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Q          = 4591,
    parameter  int Entries    = 13,
    parameter  int Rows       = 20,
    parameter  int Copies     = 1,
    parameter  int UpperBits  = 9,
    parameter  bit Hardened   = 1'b1,
    localparam int WordBits   = 2 * CoeffBits - 1 + UpperBits,
    localparam int RowBits    = CoeffBits * pairs(Order),
    localparam int RandomBits = Rows * RowBits + counter_ands(Rows, UpperBits - 1) * pairs(Order)
) (
    input logic                        clk_i,
    input logic                        load_i,
    input logic                        clear_i,
    input logic   [Order:0][Entries:0] choice_i,
    input logic   [Order:0][Entries:0] zero_i,
    input coeff_t [Entries-1:0]        table_i,

    input coeff_t [Copies-1:0][Order:0] term_i,

    input  logic                         resume_i,
    input  logic [Order:0][WordBits-1:0] word_i,
    input  coeff_t                       start_sum_i,    // one cycle after word_i; else zero
    input  coeff_t                       start_carry_i,  // two cycles after word_i; else zero
    input  logic [RandomBits-1:0]        rnd_i,
    output logic [Order:0][WordBits-1:0] word_o
);

  coeff_t [Order:0] resumed_sum, resumed_carry;
  logic [UpperBits-1:0][Order:0] upper_in, upper_out;
  logic [Rows-1:0][Order:0] overflow;

  msntrup_rq_sum_gate #(.Order(Order), .UpperBits(UpperBits)) u_gate (
      .clk_i,
      .pass_i (resume_i),
      .word_i,
      .sum_o  (resumed_sum),
      .carry_o(resumed_carry),
      .upper_o(upper_in)
  );

  for (genvar r = 0; r < Rows; r++) begin : gen_row
    logic load;
    coeff_t [Order:0] sum_in, carry_in, sum, carry, shifted;

    if (r == 0) begin : gen_head
      assign load = load_i;
      assign sum_in = resumed_sum ^ $bits(sum)'(start_sum_i);
      assign carry_in = resumed_carry ^ $bits(sum)'(start_carry_i);
    end else begin : gen_link
      always_ff @(posedge clk_i) load <= gen_row[r-1].load;
      assign sum_in   = gen_row[r-1].sum;
      assign carry_in = gen_row[r-1].shifted;
    end

    msntrup_rq_row #(.Order(Order), .Q(Q), .Entries(Entries), .Hardened(Hardened)) u_row (
        .clk_i,
        .load_i (load || clear_i),
        .choice_i,
        .zero_i,
        .table_i,
        .term_i (term_i[r/TermGroup%Copies]),
        .sum_i  (sum_in),
        .carry_i(carry_in),
        .rnd_i  (rnd_i[r*RowBits+:RowBits]),
        .sum_o  (sum),
        .carry_o(carry)
    );

    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign {overflow[r][s], shifted[s]} = {carry[s], 1'b0};
    end
  end

  msntrup_rq_carry_counter #(.Order(Order), .Rows(Rows), .Bits(UpperBits)) u_counter (
      .clk_i,
      .overflow_i(overflow),
      .upper_i   (upper_in),
      .rnd_i     (rnd_i[RandomBits-1:Rows*RowBits]),
      .upper_o   (upper_out)
  );

  for (genvar s = 0; s <= Order; s++) begin : gen_word
    assign word_o[s][2*CoeffBits-2:0] = {
      (CoeffBits - 1)'(gen_row[Rows-1].shifted[s] >> 1), gen_row[Rows-1].sum[s]
    };
    for (genvar u = 0; u < UpperBits; u++) begin : gen_upper
      assign word_o[s][2*CoeffBits-1+u] = upper_out[u][s];
    end
  end

endmodule
