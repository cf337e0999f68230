// SPDX-License-Identifier: Apache-2.0
// One row of the R/q filter: adds the public table entry that its secret choice selects.
//
// Function:  sum_o + 2 * carry_o = sum_i + carry_i + the chosen entry, negated by the sign. With no
//            entry chosen, a secret term_i may take its place. That is zero otherwise.
// Latency:   one cycle. Carries run one cycle behind their sums, in and out. It never stalls.
// Random:    13 * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches: selecting among public values is share-wise. A bubble needs a
//            cleared choice. zero_i re-masks the choice in every cycle, since a share that rests
//            against the public table shows in a single trace.
module msntrup_rq_row
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Q          = 4591,
    parameter  int Entries    = 13,
    parameter  bit Hardened   = 1'b1,
    localparam int RandomBits = CoeffBits * pairs(Order)
) (
    input  logic                        clk_i,
    input  logic                        load_i,
    input  logic   [Order:0][Entries:0] choice_i,
    input  logic   [Order:0][Entries:0] zero_i,
    input  coeff_t [Entries-1:0]        table_i,
    input  coeff_t [Order:0]            term_i,
    input  coeff_t [Order:0]            sum_i,
    input  coeff_t [Order:0]            carry_i,
    input  logic   [RandomBits-1:0]     rnd_i,
    output coeff_t [Order:0]            sum_o,
    output coeff_t [Order:0]            carry_o
);

  logic [Order:0][Entries:0] choice_q;
  always_ff @(posedge clk_i) choice_q <= load_i ? choice_i : choice_q ^ zero_i;

  coeff_t [Order:0] entry;
  for (genvar s = 0; s <= Order; s++) begin : gen_share
    coeff_t offset;
    assign offset =
        term_i[s] ^ {CoeffBits{choice_q[s][Entries]}} ^ coeff_t'(s == 0 ? table_bias(Q) : 0);

    if (Hardened) begin : gen_sign_last
      coeff_t selected;
      msntrup_rq_selector #(.Entries(Entries)) u_selector (
          .choice_i(choice_q[s][Entries-1:0]),
          .table_i,
          .entry_o (selected)
      );
      assign entry[s] = selected ^ offset;
    end else begin : gen_sign_first
      always_comb begin
        entry[s] = offset;
        for (int e = 0; e < Entries; e++) entry[s] ^= {CoeffBits{choice_q[s][e]}} & table_i[e];
      end
    end
  end

  msntrup_full_adder #(.Order(Order), .Width(CoeffBits)) u_adder (
      .clk_i,
      .x_i(sum_i),
      .y_i(entry),
      .z_i(carry_i),
      .rnd_i,
      .sum_o,
      .carry_o
  );

endmodule
