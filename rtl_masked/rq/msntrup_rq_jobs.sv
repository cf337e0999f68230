// SPDX-License-Identifier: Apache-2.0
// Public: turns each operation of msntrup_rq_unit into the runs of its multiplier.
//
// An operation is taken at start_i and goes on by itself, while the schedule moves to other steps.
// A run starts in the cycle after the operation does, or after the run before it is done.
module msntrup_rq_jobs
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
#(
    parameter int Taps    = 3,
    parameter int Sweeps  = 13,
    parameter bit Direct  = 1'b0,
    parameter bit Blinded = 1'b0,
    parameter bit Kem     = 1'b0
) (
    input  logic      clk_i,
    input  logic      clear_i,
    input  rq_op_e    op_i,
    input  logic      start_i,
    output logic      busy_o,
    output logic      go_o,
    input  logic      done_i,
    output run_t      run_o,
    output question_e question_o
);

  rq_op_e job_q;
  logic [1:0] pass_q, column_q;
  logic [index_bits(Sweeps)-1:0] sweep_q;
  logic takes, is_secret, column_ends, pass_ends, first, last;

  assign takes = start_i && !(op_i inside {RqIdle, RqStoreC, RqStoreH});
  assign busy_o = takes || job_q != RqIdle;

  assign is_secret = Kem && job_q == RqMultiplyBlind;
  assign column_ends = sweep_q == $bits(sweep_q)'(Sweeps - 1);
  assign pass_ends = !is_secret || column_ends && column_q == 2'(Taps - 1);
  assign first = pass_q == '0 && column_q == '0 && sweep_q == '0;
  assign last = pass_ends &&
      pass_q == (is_secret ? 2'd3 : Blinded && job_q == RqMultiplyH ? 2'd2 : 2'd0);

  always_ff @(posedge clk_i) begin
    go_o <= !clear_i && (takes || done_i && !last);
    if (clear_i || done_i && last) begin
      job_q <= RqIdle;
      {pass_q, column_q, sweep_q} <= '0;
    end else if (takes) begin
      job_q <= op_i;
    end else if (done_i) begin
      if (is_secret) sweep_q <= column_ends ? '0 : sweep_q + 1'b1;
      if (is_secret && column_ends) column_q <= pass_ends ? '0 : column_q + 1'b1;
      if ((Kem || Blinded) && pass_ends) pass_q <= pass_q + 1'b1;
    end
  end

  run_t run;

  always_comb begin
    run = '{kind: RunProduct, factor: FactorC, origin: OriginCentre, default: '0};
    run.reduces = Direct && last;
    if (job_q inside {RqReduce, RqCompare}) begin
      run.kind = RunReplay;
    end else if (job_q == RqMultiplyH) begin
      {run.factor, run.origin} = {FactorH, OriginMinusC};
      if (Blinded && first) run.kind = RunBlinding;
      if (Blinded && !first) {run.factor, run.resumes} = {last ? FactorBlind : FactorSum, last};
    end else if (is_secret) begin
      {run.kind, run.origin, run.resumes} = {RunSecretSweep, OriginSigns, !first};
      {run.folds, run.second_sign, run.column} = {pass_q, column_q};
      run.restarts = column_q == '0 && sweep_q == '0;
    end else if (Kem && job_q inside {RqFirstDigit, RqNextDigit, RqLastDigit}) begin
      {run.origin, run.resumes} = {OriginDigits, job_q != RqFirstDigit};
      run.reduces = job_q == RqLastDigit;
    end
  end

  assign run_o = run;

  always_ff @(posedge clk_i) begin
    if (job_q inside {RqMultiplyH, RqCompare}) question_o <= AskRounding;
    else if (Kem && job_q == RqRound) question_o <= AskRounded;
    else if (is_secret || Kem && job_q == RqLastDigit) question_o <= AskResidue;
    else question_o <= AskThird;
  end

endmodule
