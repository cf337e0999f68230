// SPDX-License-Identifier: Apache-2.0
// All arithmetic in R/q: the multiplier and the reducer, behind the operations of msntrup_rq_pkg.
//
// Function:  a Store holds while its coefficients come. Any other operation is taken at start_i,
//            and lasts while busy_o is set. Results come for the indices 0, P-1, ..., 1, or with
//            Sharing in another order. With Direct, a product's last sweep gives them at once.
// Latency:   see the two parts. It never stalls.
// Random:    factor_rnd_i while trits come in, product_rnd_i during a product, and reducer_rnd_i
//            while reducing_i is set.
// Security:  PINI with glitches and transitions, by composition.
module msntrup_rq_unit
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order       = 1,
    parameter  int P           = 761,
    parameter  int Taps        = 3,
    parameter  int Rows        = 20,
    parameter  int Sharing     = 1,
    parameter  bit Hardened    = 1'b1,
    parameter  bit Direct      = 1'b0,
    parameter  bit Blinded     = 1'b0,
    parameter  bit Kem         = 1'b0,
    parameter  bit Parity      = 1'b0,  // over the stored c and h, and the other checks for faults
    localparam int Q           = modulus(P),
    localparam int Sweeps      = ceil_div(P, Taps * Rows),
    localparam int Terms       = Rows * Sweeps * most_passes(Q, Taps, Blinded, Kem),
    localparam int ProductBits = product_ands(Q, Rows, Terms, Kem) * pairs(Order),
    localparam int ReducerBits = reducer_bits(Q, Terms, Sharing, Kem) * pairs(Order)
) (
    input  logic   clk_i,
    input  wipe_t  wipe_i,
    input  rq_op_e op_i,
    input  logic   start_i,
    output logic   busy_o,
    output logic   corrupt_o,

    input logic [encoder_ands(Taps)*pairs(Order)-1:0] factor_rnd_i,
    input logic [ProductBits-1:0]                     product_rnd_i,
    input logic [ReducerBits-1:0]                     reducer_rnd_i,
    input logic                                       reducing_i,
    input logic [Order:0][table_entries(Taps):0]      zero_i,

    input logic                     coeff_valid_i,
    input logic [index_bits(P)-1:0] coeff_index_i,
    input coeff_t                   coeff_i,

    // The secret factor: Taps * Rows * Sweeps trits {minus, plus} in index order, zero from P on.
    input logic                trit_valid_i,
    input logic [Order:0][1:0] trit_i,

    // Only with Kem: the other factor of RqMultiplyBlind, and the canonical results.
    input  logic                       blind_valid_i,
    input  logic   [index_bits(P)-1:0] blind_index_i,
    input  coeff_t [Order:0]           blind_i,
    output logic                       value_valid_o,
    output coeff_t [Order:0]           value_o,

    output logic                     valid_o,
    output logic [index_bits(P)-1:0] index_o,
    output logic [Order:0][1:0]      trit_o,
    output logic [Order:0]           mismatch_o
);

  run_t run;
  question_e question;
  logic go, done, word_due, word_valid_q, c_lowest, c_highest, due;
  logic [Order:0][word_bits(Q, Terms)-1:0] word;

  msntrup_rq_jobs #(
      .Taps   (Taps),
      .Sweeps (Sweeps),
      .Direct (Direct),
      .Blinded(Blinded),
      .Kem    (Kem)
  ) u_jobs (
      .clk_i,
      .clear_i   (wipe_i.active),
      .op_i,
      .start_i,
      .busy_o,
      .go_o      (go),
      .done_i    (done),
      .run_o     (run),
      .question_o(question)
  );

  msntrup_rq_multiplier #(
      .Order   (Order),
      .P       (P),
      .Taps    (Taps),
      .Rows    (Rows),
      .Replays (Direct && !Kem ? 0 : slots(Sharing)),
      .Hardened(Hardened),
      .Direct  (Direct),
      .Blinded (Blinded),
      .Kem     (Kem),
      .Parity  (Parity)
  ) u_multiplier (
      .rnd_i       (product_rnd_i),
      .coeff_is_h_i(op_i == RqStoreH),
      .run_i       (run),
      .go_i        (go),
      .done_o      (done),
      .word_due_o  (word_due),
      .word_o      (word),
      .*
  );

  always_ff @(posedge clk_i) word_valid_q <= word_due;

  msntrup_rq_limits #(.P(P)) u_limits (
      .clk_i,
      .wipe_i,
      .write_i  (coeff_valid_i),
      .index_i  (coeff_index_i),
      .coeff_i,
      .step_i   (word_due),
      .lowest_o (c_lowest),
      .highest_o(c_highest)
  );

  msntrup_rq_reducer #(
      .Order   (Order),
      .Q       (Q),
      .Terms   (Terms),
      .Sharing (Sharing),
      .Finishes(Kem)
  ) u_reducer (
      .clk_i,
      .active_i    (reducing_i),
      .question_i  (question),
      .rnd_i       (reducer_rnd_i),
      .word_valid_i(word_valid_q),
      .word_i      (word),
      .c_lowest_i  (c_lowest),
      .c_highest_i (c_highest),
      .due_o       (due),
      .valid_o,
      .trit_o,
      .mismatch_o,
      .value_valid_o,
      .value_o
  );

  msntrup_index_down #(.Count(P)) u_index (
      .clk_i,
      .restart_i(wipe_i.active),
      .step_i   (due),
      .index_o
  );

endmodule
