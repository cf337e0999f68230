// SPDX-License-Identifier: Apache-2.0
// The product in R/q of a secret small polynomial and another, unreduced; see msntrup_rq_reducer.
//
// Function:  go_i starts run_i. A product gives sums congruent to 4^steps * (origin + secret *
//            factor), or adds to the sums that it has. A replay shows them Replays times, and a
//            product that reduces does so in its last sweep, for the indices 0, P-1, ..., 1.
// Latency:   run_cycles. It never stalls. word_due_o comes a cycle before its word.
// Random:    product_ands * d(d+1)/2 fresh bits a cycle while multiplying, and factor_rnd_i while
//            the secret factor comes in.
// Security:  PINI with glitches and transitions, by composition: a bubble separates the sweeps.
//            zero_i re-masks the rows' choices. Between products it makes the rows a noise source.
module msntrup_rq_multiplier
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    parameter  int Taps       = 3,
    parameter  int Rows       = 20,
    parameter  int Replays    = 1,     // may be 0 with Direct
    parameter  bit Hardened   = 1'b1,
    parameter  bit Direct     = 1'b0,
    parameter  bit Blinded    = 1'b0,
    parameter  bit Kem        = 1'b0,
    parameter  bit Parity     = 1'b0,  // and the other checks for faults
    localparam int Entries    = table_entries(Taps),
    localparam int Q          = modulus(P),
    localparam int Sweeps     = ceil_div(P, Taps * Rows),
    localparam int Terms      = Rows * Sweeps * most_passes(Q, Taps, Blinded, Kem),
    localparam int WordBits   = word_bits(Q, Terms),
    localparam int RandomBits = product_ands(Q, Rows, Terms, Kem) * pairs(Order)
) (
    input logic                                       clk_i,
    input wipe_t                                      wipe_i,
    input logic [RandomBits-1:0]                      rnd_i,
    input logic [encoder_ands(Taps)*pairs(Order)-1:0] factor_rnd_i,
    input logic [Order:0][Entries:0]                  zero_i,

    input logic                     coeff_valid_i,
    input logic                     coeff_is_h_i,
    input logic [index_bits(P)-1:0] coeff_index_i,
    input coeff_t                   coeff_i,

    // Taps * Rows * Sweeps trits {minus, plus} in index order, zero from index P on.
    input logic                trit_valid_i,
    input logic [Order:0][1:0] trit_i,

    // Only with Kem: the other factor of a secret sweep.
    /* verilator lint_off UNUSEDSIGNAL */
    input logic                       blind_valid_i,
    input logic   [index_bits(P)-1:0] blind_index_i,
    input coeff_t [Order:0]           blind_i,
    /* verilator lint_on UNUSEDSIGNAL */

    input  run_t run_i,
    input  logic go_i,
    output logic done_o,
    output logic corrupt_o,

    output logic                         word_due_o,
    output logic [Order:0][WordBits-1:0] word_o
);

  localparam int Steps = montgomery_steps(Q, Terms);
  localparam int Scale = 4 ** Steps % Q;
  localparam int Period = sweep_period(P, Rows, Terms);
  localparam int FilterBits = product_ands(Q, Rows, Terms) * pairs(Order);
  localparam int Copies = Kem ? term_copies(Rows) : 1;
  // From a position to the cycle in which its word leaves the RAM.
  localparam int Lead = lead_cycles(Taps);

  typedef logic [index_bits(Period)-1:0] position_t;

  // ---- Each kind of run that has sweeps has its own counter, and all but one are zero.

  localparam int Kinds = int'(RunSecretSweep) + 1;
  logic [Kinds-1:0] running, sweeping, first, last, finished, astray;
  position_t [Kinds-1:0] positions;

  for (genvar kind = 0; kind < Kinds; kind++) begin : gen_run
    localparam run_kind_e Kind = run_kind_e'(kind);
    localparam int Count = Kind == RunProduct ? Sweeps : Kind == RunReplay ? Replays : int'(Kem);

    if (Count > 0) begin : gen_control
      msntrup_sweep_control #(
          .Period(Period),
          .Sweeps(Count),
          .Drain (Kind == RunReplay ? Lead + 1 : Lead + filter_latency(Rows))
      ) u_sweeps (
          .clk_i,
          .clear_i   (wipe_i.active),
          .start_i   (go_i && run_i.kind == Kind),
          .running_o (running[kind]),
          .sweeping_o(sweeping[kind]),
          .first_o   (first[kind]),
          .last_o    (last[kind]),
          .position_o(positions[kind]),
          .done_o    (finished[kind])
      );
    end else begin : gen_none
      assign {running[kind], sweeping[kind], first[kind], last[kind], finished[kind]} = '0;
      assign positions[kind] = '0;
    end

    if (Count > 0 && Parity) begin : gen_check
      msntrup_sweep_check #(.Period(Period)) u_check (
          .clk_i,
          .clear_i   (wipe_i.active),
          .start_i   (go_i && run_i.kind == Kind),
          .running_i (running[kind]),
          .sweeping_i(sweeping[kind]),
          .first_i   (first[kind]),
          .last_i    (last[kind]),
          .position_i(positions[kind]),
          .fault_o   (astray[kind])
      );
    end else begin : gen_no_check
      assign astray[kind] = 1'b0;
    end
  end

  position_t position;
  logic multiplying, adding, opening, closing, in_polynomial, stepping;

  assign position = positions[RunProduct] | positions[RunReplay] | positions[RunSecretSweep];
  assign multiplying = running[RunProduct] || running[RunSecretSweep];
  assign adding = sweeping[RunProduct] || sweeping[RunSecretSweep];
  assign opening = !run_i.resumes && (sweeping[RunSecretSweep] || first[RunProduct]);
  assign closing = Direct && run_i.reduces && (sweeping[RunSecretSweep] || last[RunProduct]);
  assign in_polynomial = position < position_t'(P);
  assign stepping = position <= position_t'(P + Rows - 1);

  logic unused_flags;
  assign unused_flags = ^{first, last};

  // The last gadgets of a product finish just after its last write, and those of the reducer later.
  logic reducing, settled, reduced, blinded;
  assign reducing = finished[RunReplay] || Direct && run_i.reduces;
  assign done_o = settled || reduced || blinded;

  msntrup_timer #(.Cycles(SettleCycles)) u_settled (
      .clk_i,
      .clear_i(wipe_i.active),
      .start_i(|finished && !reducing),
      .done_o (settled)
  );

  msntrup_timer #(.Cycles(reducer_wait(P, Rows, Terms, Kem))) u_reduced (
      .clk_i,
      .clear_i(wipe_i.active),
      .start_i(|finished && reducing),
      .done_o (reduced)
  );

  logic resume, start, load, replay_due, direct_due, writing;

  msntrup_delay #(.Width(3), .Cycles(Lead)) u_lead (
      .clk_i,
      .d_i({
        adding && in_polynomial && !opening,
        adding && in_polynomial && opening,
        adding && (position == '0 || position == position_t'(P))
      }),
      .q_o({resume, start, load})
  );

  msntrup_delay #(.Cycles(Lead - 1)) u_replay_due (
      .clk_i,
      .d_i(sweeping[RunReplay] && in_polynomial),
      .q_o(replay_due)
  );

  logic write_due;
  msntrup_delay #(.Width(2), .Cycles(Lead + filter_latency(Rows) - 1)) u_leaving (
      .clk_i,
      .d_i({adding, adding && in_polynomial && closing}),
      .q_o({write_due, direct_due})
  );

  always_ff @(posedge clk_i) writing <= write_due;
  assign word_due_o = replay_due || direct_due;

  // ---- The operands. A sweep moves each stream by P + Rows indices, to where the next one starts.

  coeff_t [Taps-1:0] terms;
  coeff_t [Entries-1:0] entries;
  coeff_t c_early, c;
  logic odd;
  assign corrupt_o = odd || astray != '0;

  msntrup_rq_operand #(
      .P      (P),
      .Taps   (Taps),
      .Spacing(Rows * Sweeps),
      .Steps  (Steps),
      .Blinded(Blinded),
      .Parity (Parity)
  ) u_operand (
      .clk_i,
      .wipe_i,
      .write_i  (coeff_valid_i),
      .is_h_i   (coeff_is_h_i),
      .index_i  (coeff_index_i),
      .coeff_i,
      .blind_i  (go_i && run_i.kind == RunBlinding),
      .rnd_i    (rnd_i[CoeffBits-1:0]),
      .blinded_o(blinded),
      .corrupt_o(odd),
      .factor_i (run_i.factor),
      .fill_i   (Hardened && !running[RunProduct]),
      .restart_i(!sweeping[RunProduct]),
      .step_i   (sweeping[RunProduct] && stepping),
      .head_i   (position == '0),
      .term_o   (terms),
      .c_o      (c_early)
  );

  msntrup_rq_table #(.Q(Q), .Taps(Taps)) u_table (.clk_i, .term_i(terms), .table_o(entries));
  msntrup_delay #(.Width(CoeffBits), .Cycles(Lead - 1)) u_c (.clk_i, .d_i(c_early), .q_o(c));

  coeff_t [Copies-1:0][Order:0] secret_terms;

  if (Kem) begin : gen_secret_terms
    msntrup_rq_secret_terms #(
        .Order  (Order),
        .P      (P),
        .Copies (Copies),
        .Cycles (Lead + 1),
        .Guarded(Parity)
    ) u_terms (
        .clk_i,
        .wipe_i,
        .write_i  (blind_valid_i),
        .index_i  (blind_index_i),
        .coeff_i  (blind_i),
        .restart_i(go_i && run_i.restarts),
        .step_i   (sweeping[RunSecretSweep] && stepping),
        .head_i   (position == '0),
        .fold_i   (run_i.folds),
        .rnd_i    (rnd_i[RandomBits-1:FilterBits]),
        .term_o   (secret_terms)
    );
  end else begin : gen_public_terms
    assign secret_terms = '0;
  end

  logic [Order:0][Entries:0] choice;
  msntrup_rq_taps #(.Order(Order), .Taps(Taps), .Spacing(Rows * Sweeps), .Signs(Kem)) u_taps (
      .clk_i,
      .wipe_i,
      .write_i (trit_valid_i),
      .trit_i,
      .read_i  (adding && position < position_t'(Rows)),
      .run_i,
      .rnd_i   (factor_rnd_i),
      .choice_o(choice)
  );

  // ---- The sums

  // A start value also takes out the bias that every row adds, in each of the passes.
  function automatic coeff_t start_value(int origin, int passes);
    return coeff_t'(residue(origin - passes * Rows * Sweeps * table_bias(Q), Q));
  endfunction

  localparam coeff_t [3:0] StartValues = {
    start_value(0, ternary_digits(Q)),
    start_value(0, 4 * Taps),
    start_value(-2 * Scale - (2 ** CoeffBits - 1), Blinded ? 2 : 1),  // less the ones in ~c
    start_value((Q - 1) / 2 * Scale, 1)
  };

  coeff_t start_sum_q;
  logic [1:0] start_q;
  always_ff @(posedge clk_i) begin
    start_sum_q <= start && run_i.origin == OriginMinusC ? ~c : '0;
    start_q     <= {start_q[0], start};
  end

  // An abort leaves the sweep without its load of zeros. By now no choice is on its way.
  logic aborted;
  msntrup_delay #(.Cycles(Lead + 1)) u_aborted (.clk_i, .d_i(wipe_i.active), .q_o(aborted));

  logic [Order:0][WordBits-1:0] stored, filtered;
  msntrup_rq_filter #(
      .Order    (Order),
      .Q        (Q),
      .Entries  (Entries),
      .Rows     (Rows),
      .Copies   (Copies),
      .UpperBits(upper_bits(Q, Terms)),
      .Hardened (Hardened)
  ) u_filter (
      .clk_i,
      .load_i       (load),
      .clear_i      (aborted),
      .choice_i     (choice),
      .zero_i,
      .table_i      (entries),
      .term_i       (secret_terms),
      .resume_i     (resume),
      .word_i       (stored),
      .start_sum_i  (start_sum_q),
      .start_carry_i(start_q[1] ? StartValues[run_i.origin] : '0),
      .rnd_i        (rnd_i[FilterBits-1:0]),
      .word_o       (filtered)
  );

  assign word_o = !Direct || Replays > 0 && run_i.kind == RunReplay ? stored : filtered;

  // The RAM is a delay line: a word returns to the address that it was read from.
  position_t waddr_q;
  always_ff @(posedge clk_i) begin
    if (!multiplying) waddr_q <= position_t'(Period - filter_latency(Rows) - 1);
    else waddr_q <= waddr_q == position_t'(Period - 1) ? '0 : waddr_q + 1'b1;
  end

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(WordBits), .Depth(Period)) u_sums (
      .clk_i,
      .wipe_i,
      .we_i   (writing),
      .waddr_i(waddr_q),
      .wdata_i(filtered),
      .re_i   (|running),
      .raddr_i(position),
      .rdata_o(stored)
  );

endmodule
