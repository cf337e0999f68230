// SPDX-License-Identifier: Apache-2.0
// Public: stores c and h, and streams the Toeplitz terms of either at Taps places at once.
//
// Coefficients are stored times 4^Steps, which the reducer's Montgomery steps divide out again.
// They are readable Steps + 1 cycles after the last write. Stream k starts k * Spacing terms
// further on; its term follows step_i by 4 + k cycles. With fill_i the terms are fixed numbers, so
// that no ciphertext can silence the idle rows. If Blinded, blind_i splits h in two.
// With Parity, corrupt_o follows the read of a word that has changed in its RAM.
module msntrup_rq_operand
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int P         = 761,
    parameter  int Taps      = 3,
    parameter  int Spacing   = 260,
    parameter  int Steps     = 5,
    parameter  bit Blinded   = 1'b0,
    parameter  bit Parity    = 1'b0,
    localparam int IndexBits = index_bits(P)
) (
    input logic  clk_i,
    input wipe_t wipe_i,

    input logic                   write_i,
    input logic                   is_h_i,
    input logic   [IndexBits-1:0] index_i,
    input coeff_t                 coeff_i,

    /* verilator lint_off UNUSEDSIGNAL */
    input  logic   blind_i,
    input  coeff_t rnd_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output logic   blinded_o,
    output logic   corrupt_o,

    input  factor_e           factor_i,
    input  logic              fill_i,
    input  logic              restart_i,
    input  logic              step_i,
    input  logic              head_i,  // the first step of a sweep
    output coeff_t [Taps-1:0] term_o,
    output coeff_t            c_o      // c at stream 0's index, one cycle after step_i
);

  localparam coeff_t Q = coeff_t'(modulus(P));

  coeff_t [Steps:0] scaled;
  assign scaled[0] = coeff_i;
  for (genvar i = 0; i < Steps; i++) begin : gen_scale
    coeff_t twice;
    assign twice = add_mod(scaled[i], scaled[i], Q);
    msntrup_delay #(.Width(CoeffBits)) u_stage (
        .clk_i,
        .d_i(add_mod(twice, twice, Q)),
        .q_o(scaled[i+1])
    );
  end

  logic write, written_h;
  logic [IndexBits-1:0] windex;
  msntrup_delay #(.Width(IndexBits + 2), .Cycles(Steps)) u_write (
      .clk_i,
      .d_i({write_i, is_h_i, index_i}),
      .q_o({write, written_h, windex})
  );

  localparam int Factors = Blinded ? 4 : 2;
  logic blind_read, blind_write;
  logic [IndexBits-1:0] blind_rindex, blind_windex;
  coeff_t [1:0] halves;

  localparam int StoredBits = CoeffBits + int'(Parity);
  logic [Taps-1:0][Factors-1:0] odd;
  always_ff @(posedge clk_i) corrupt_o <= Parity && odd != '0;

  assign c_o = gen_stream[0].words[FactorC];

  if (Blinded) begin : gen_blinder
    msntrup_rq_blinder #(.P(P)) u_blinder (
        .clk_i,
        .clear_i (wipe_i.active),
        .start_i (blind_i),
        .rnd_i,
        .done_o  (blinded_o),
        .read_o  (blind_read),
        .rindex_o(blind_rindex),
        .h_i     (gen_stream[0].words[FactorH]),
        .write_o (blind_write),
        .windex_o(blind_windex),
        .halves_o(halves)
    );
  end else begin : gen_no_blinder
    assign {blinded_o, blind_read, blind_write, blind_rindex, blind_windex, halves} = '0;
  end

  for (genvar k = 0; k < Taps; k++) begin : gen_stream
    localparam coeff_t Filler = coeff_t'(2731 * 5 ** k % modulus(P));

    logic restart, step, head, fold_early, fold;
    logic [IndexBits-1:0] index;
    coeff_t stored, next_q, this_q;

    msntrup_delay #(.Width(3), .Cycles(k)) u_control (
        .clk_i,
        .d_i({restart_i, step_i, head_i}),
        .q_o({restart, step, head})
    );

    msntrup_toeplitz_index #(.P(P), .Start(residue(-k * Spacing, P))) u_index (
        .clk_i,
        .restart_i(restart),
        .step_i   (step),
        .head_i   (head),
        .index_o  (index),
        .fold_o   (fold_early)
    );

    // The product with h starts from -c, so stream 0 always reads c too.
    coeff_t [Factors-1:0] words;
    for (genvar factor = 0; factor < Factors; factor++) begin : gen_polynomial
      localparam factor_e Factor = factor_e'(factor);
      localparam bit Half = Factor inside {FactorSum, FactorBlind};
      logic lent;
      coeff_t written;
      logic [StoredBits-1:0] word;
      assign written = Half ? halves[factor%2] : scaled[Steps];
      assign {odd[k][factor], words[factor]} = {^word, coeff_t'(word)};
      assign lent = k == 0 && Factor == FactorH && blind_read;

      msntrup_wiped_ram #(.Width(StoredBits), .Depth(P)) u_ram (
          .clk_i,
          .wipe_i,
          .we_i   (Half ? blind_write : write && written_h == (Factor == FactorH)),
          .waddr_i(Half ? blind_windex : windex),
          .wdata_i(StoredBits'({^written, written})),
          .re_i   (lent || step && (factor_i == Factor || k == 0 && Factor == FactorC)),
          .raddr_i(lent ? blind_rindex : index),
          .rdata_o(word)
      );
    end

    assign stored = words[$clog2(Factors)'(factor_i)];

    msntrup_delay #(.Cycles(2)) u_fold (.clk_i, .d_i(fold_early), .q_o(fold));

    always_ff @(posedge clk_i) begin
      next_q    <= stored;
      this_q    <= next_q;
      term_o[k] <= fill_i ? Filler : add_mod(this_q, fold ? next_q : '0, Q);
    end
  end

endmodule
