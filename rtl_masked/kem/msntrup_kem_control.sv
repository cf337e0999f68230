// SPDX-License-Identifier: Apache-2.0
// Public: runs the masked KEM's program. It takes the commands, and opens the streams.
//
// Its boundary is kept, so that synthesis cannot merge the second copy of a protected KEM with the
// first. state_o has all its registers but the owners of the bus.
(* keep_hierarchy = "yes", dont_touch = "true" *)
module msntrup_kem_control
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
  import msntrup_schedule_pkg::*;
  import msntrup_masked_kem_pkg::*;
#(
    parameter int                       P          = 761,
    parameter msntrup_core_pkg::sizes_t Sizes      = '1,
    parameter int                       HashWidth  = 32,
    parameter int                       WipeCycles = 1600,
    parameter bit                       Guarded    = 1'b1
) (
    input logic clk_i,
    input logic rst_ni,
    input logic zeroize_i,
    input logic halted_i,   // no command is taken

    input offers_t     offers_i,
    input logic [2:0]  command_i,
    input status_t     status_i,
    input own_status_t own_status_i,

    output control_state_t state_o,
    output owners_t        owners_o,
    output entry_t         now_o,
    output answers_t       answers_o,
    output logic           tick_o,
    output logic           at_rest_o
);

  // synopsys dc_tcl_script_begin
  // set_ungroup [current_design] false
  // set_boundary_optimization [current_design] false
  // synopsys dc_tcl_script_end

  localparam int Span = msntrup_r3_pkg::filter_span(Sizes.lanes, Sizes.group);
  localparam int DrainCycles = msntrup_core_pkg::core_drain_cycles(Sizes.rows, Span);
  localparam int Digits = msntrup_rq_pkg::ternary_digits(modulus(P));

  wipe_t wipe;
  logic [StepBits-1:0] step, commanded;
  count_t count, last;
  logic start, done, own_tick, own_done, keyed_q, used_q, core_at_rest, sk_ready, ss_valid;
  logic [3:0] digit_q;
  phase_e core_phase;
  entry_t entry;

  always_comb begin
    case (command_i)
      CommandLoadKey: commanded = keyed_q ? StepBits'(KemIdle) : StepBits'(StepLoadSecret);
      CommandGenerate: commanded = keyed_q ? KemIdle : KemTakeG;
      CommandExport: commanded = keyed_q ? KemRefreshKey : KemIdle;
      CommandEncapsulate: commanded = KemTakeR;
      CommandDecapsulate: commanded = keyed_q ? StepBits'(StepLoadCiphertext) : StepBits'(KemIdle);
      default: commanded = KemIdle;
    endcase

    entry = msntrup_kem_steps_pkg::kem_entry(step, Guarded);
    if (step == KemIdle) entry.core.next = commanded;
    if (step == KemDecide && own_status_i.retry)
      entry.core.next = Guarded ? KemShowUnitAgain : KemTakeG;
    if (step == KemLoadDigit && digit_q == 4'(Digits - 1)) entry.core.next = KemLastDigit;
    if (step == KemMultiplyDigit && digit_q == '0) entry.core.rq = msntrup_rq_pkg::RqFirstDigit;

    now_o = entry;
    now_o.core.next = '0;
    if (step == StepLoadPublic) now_o.stage = stage_e'({1'b0, core_phase});
  end

  function automatic logic opens(own_ending_e stream);
    return entry.ending == stream && !start;
  endfunction

  assign answers_o = '{
      command: opens(OwnCommand) && !halted_i,
      entropy: opens(OwnEntropy),
      sk: sk_ready,
      peer: opens(OwnPeerTaken),
      pub: opens(OwnPublicSent),
      key: opens(OwnKeySent),
      ss: ss_valid
  };

  always_comb begin
    case (entry.ending)
      OwnCommand: own_tick = answers_o.command && offers_i.command;
      OwnEntropy: own_tick = answers_o.entropy && offers_i.entropy;
      OwnPeerTaken: own_tick = answers_o.peer && offers_i.peer;
      OwnPublicSent: own_tick = answers_o.pub && offers_i.pub;
      OwnKeySent: own_tick = answers_o.key && offers_i.key;
      default: own_tick = 1'b1;
    endcase

    case (entry.ending)
      OwnEntropy: last = count_t'((step == KemTakeRho ? small_bytes(P) : P) - 1);
      OwnPeerTaken: last = count_t'(rq_bytes(P) - 1);
      OwnPublicSent: last = count_t'((step == KemSendPublicKey ? pk_bytes(P) : ct_bytes(P)) - 1);
      OwnKeySent: last = count_t'(sk_bytes(P) - 1);
      OwnDecision: last = count_t'(1);
      OwnLanesDrained: last = count_t'(2 * Sizes.lanes);
      OwnDigit: last = count_t'(Sizes.trits + FactorCycles);
      OwnDigest: last = count_t'(HashBytes + 4);
      OwnJudged: last = count_t'(msntrup_tally_pkg::judge_cycles(P) - 1);
      default: last = '0;
    endcase

    case (entry.ending)
      OwnSampler: own_done = !own_status_i.sampling;
      OwnRevealed: own_done = !status_i.rq_busy && !own_status_i.revealing;
      OwnPublic: own_done = !own_status_i.public_busy;
      OwnInverse: own_done = !own_status_i.inverting;
      default: own_done = own_tick && count == last;
    endcase
  end

  msntrup_schedule #(
      .P          (P),
      .WipeCycles (WipeCycles),
      .DrainCycles(DrainCycles),
      .ScaleCycles(msntrup_rq_pkg::montgomery_steps(modulus(P), Sizes.terms)),
      .HashCycles (msntrup_sha512_engine_pkg::drain_cycles(HashWidth))
  ) u_schedule (
      .now_i     (entry.core),
      .sk_valid_i(offers_i.sk),
      .sk_ready_o(sk_ready),
      .ss_valid_o(ss_valid),
      .ss_ready_i(offers_i.ss),
      .own_tick_i(own_tick),
      .own_done_i(own_done),
      .wipe_o    (wipe),
      .step_o    (step),
      .start_o   (start),
      .done_o    (done),
      .count_o   (count),
      .phase_o   (core_phase),
      .at_rest_o (core_at_rest),
      .*
  );

  assign at_rest_o = core_at_rest ||
      entry.ending inside {OwnCommand, OwnPeerTaken, OwnPublicSent} ||
      entry.ending == OwnEntropy && count == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || zeroize_i) begin
      {keyed_q, used_q, digit_q} <= '0;
    end else if (done) begin
      if (step == StepSettleKey) keyed_q <= 1'b1;
      if (step == KemIdle) used_q <= 1'b1;
      if (step == KemMultiplyDigit) digit_q <= digit_q + 1'b1;
      if (step == KemLastDigit) digit_q <= '0;
    end
  end

  assign state_o = '{
      wipe: wipe, step: step, count: count, start: start, keyed: keyed_q, used: used_q,
      digit: digit_q
  };

endmodule
