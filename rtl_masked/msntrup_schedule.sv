// Public: steps through key load and decapsulation, and hands the random bus from unit to unit.
//
// start_o marks a step's first cycle. count_o counts its cycles, or on a stream its bytes; nothing
// changes while a stream stalls. The bus changes hands one cycle into a step.
module msntrup_schedule
  import msntrup_pkg::*;
  import msntrup_core_pkg::*;
#(
    parameter int P           = 761,
    parameter int WipeCycles  = 1600,
    parameter int DrainCycles = 160,   // for shares in flight to leave all gadgets
    parameter int ScaleCycles = 5,     // from the decoder to the RAM of c
    parameter int HashCycles  = 16     // for the hash's gadgets to run out of random bits
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic zeroize_i,
    output logic zeroize_done_o,
    input  logic sk_valid_i,
    output logic sk_ready_o,
    output logic ss_valid_o,
    input  logic ss_ready_i,

    input  logic   decoding_i,
    input  logic   decoded_i,
    input  logic   unit_done_i,
    output wipe_t  wipe_o,
    output step_e  step_o,
    output logic   start_o,
    output count_t count_o,
    output owner_e owner_o,
    output phase_e phase_o
);

  // Leaving StepWipe and starting the next step take the last two cycles.
  msntrup_wipe_control #(.Cycles(WipeCycles - 2)) u_wipe (.clk_i, .rst_ni, .zeroize_i, .wipe_o);

  assign sk_ready_o = step_o == StepLoadSecret && !start_o;
  assign ss_valid_o = step_o == StepOutput && !start_o;
  assign zeroize_done_o = sk_ready_o && count_o == '0;

  logic restart, tick, done;
  assign restart = !rst_ni || zeroize_i;

  always_comb begin
    unique case (step_o)
      StepWipe, StepLoadPublic, StepLoadCiphertext: tick = 1'b0;
      StepLoadSecret: tick = sk_ready_o && sk_valid_i;
      StepDecode: tick = !decoding_i;
      StepOutput: tick = ss_valid_o && ss_ready_i;
      default: tick = 1'b1;
    endcase

    unique case (step_o)
      StepWipe: done = !wipe_o.active;
      StepLoadSecret: done = tick && count_o == count_t'(sk_bytes(P) - 1);
      StepLoadPublic: done = decoded_i;
      StepLoadCiphertext: done = decoding_i;
      StepDecode: done = count_o == count_t'(ScaleCycles);
      StepSettleKey, StepSettle: done = count_o == count_t'(HashCycles);
      StepOutput: done = tick && count_o == count_t'(HashBytes - 1);
      default: done = unit_done_i;
    endcase
  end

  always_ff @(posedge clk_i) begin
    start_o <= done && !restart;

    if (restart) step_o <= StepWipe;
    else if (done) step_o <= step_o == StepScrub ? StepLoadCiphertext : step_e'(step_o + 1'b1);

    if (restart || done) count_o <= '0;
    else if (tick) count_o <= count_o + 1'b1;
  end

  // No reset: shares in flight keep their randomness until they have drained.
  always_ff @(posedge clk_i) begin
    unique case (step_o)
      StepWipe: if (wipe_o.addr == WipeAddrBits'(DrainCycles)) owner_o <= OwnerNone;
      StepRefresh, StepEncode, StepCompareHash, StepJudge, StepSelect: owner_o <= OwnerBytes;
      StepMultiplyF, StepMultiplyH: owner_o <= OwnerRq;
      StepReduce, StepCompare: owner_o <= OwnerReducer;
      StepMultiplyGinv, StepWeigh: owner_o <= OwnerR3;
      StepHashRho, StepHashInput, StepHashConfirm, StepHashSession: owner_o <= OwnerHash;
      default: owner_o <= OwnerNone;
    endcase
  end

  always_comb begin
    unique case (step_o)
      StepLoadSecret: phase_o = PhaseLoadSecret;
      StepLoadPublic: phase_o = decoding_i || decoded_i ? PhasePrepareKey : PhaseLoadPublic;
      StepHashRho, StepSettleKey: phase_o = PhasePrepareKey;
      StepLoadCiphertext: phase_o = PhaseLoadCiphertext;
      StepRefresh, StepLoadTaps, StepDecode: phase_o = PhaseDecode;
      StepMultiplyF: phase_o = PhaseMultiplyF;
      StepReduce: phase_o = PhaseReduce;
      StepMultiplyGinv, StepWeigh: phase_o = PhaseMultiplyGinv;
      StepEncode: phase_o = PhaseEncode;
      StepHashInput, StepHashConfirm: phase_o = PhaseConfirm;
      StepMultiplyH: phase_o = PhaseMultiplyH;
      StepCompare, StepCompareHash, StepJudge: phase_o = PhaseCompare;
      StepSelect, StepHashSession, StepSettle: phase_o = PhaseSessionKey;
      StepOutput, StepScrub: phase_o = PhaseOutput;
      default: phase_o = PhaseWipe;
    endcase
  end

endmodule
