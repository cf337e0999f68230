// SPDX-License-Identifier: Apache-2.0
// The masked KEM's program: its own steps, and where it enters and leaves those of the core.
package msntrup_kem_steps_pkg;
  import msntrup_byte_pkg::*;
  import msntrup_rq_pkg::*;
  import msntrup_r3_pkg::*;
  import msntrup_tally_pkg::*;
  import msntrup_sampler_pkg::*;
  import msntrup_schedule_pkg::*;
  import msntrup_masked_kem_pkg::*;

  localparam owners_t Revealing = ToProduct | ToReducer | ToReveal;

  // A step in which every unit is idle, and which ends as the core's do, or in a way of its own.
  function automatic entry_t flow(logic [StepBits-1:0] next, stage_e stage, ending_e ending,
                                  owners_t owners);
    entry_t e = '0;
    {e.core.next, e.stage, e.core.ending, e.core.owners} = {next, stage, ending, owners};
    return e;
  endfunction

  function automatic entry_t own(logic [StepBits-1:0] next, stage_e stage, own_ending_e ending,
                                 owners_t owners);
    entry_t e = flow(next, stage, EndOwn, owners);
    e.ending = ending;
    return e;
  endfunction

  function automatic entry_t core_entry(logic [StepBits-1:0] step, bit guarded);
    entry_t e = '0;
    e.core  = step_table(step, 1'b1, 1'b1);
    e.stage = stage_e'({1'b0, e.core.phase});
    if (step inside {StepWipe, StepSettleKey, StepScrub}) e.core.next = KemIdle;
    if (step == StepLoadPublic) e.place = PlaceKey;
    if (step == StepLoadCiphertext) e.place = PlaceCiphertext;
    if (guarded) begin
      if (e.core.tally == TallyForget) e.check = TallyForget;
      if (step == StepHashInput) e.check = TallyExpectWeight;
      if (step inside {StepLoadR, StepStartProduct}) e.check = TallyCount;
      if (step == StepStartProduct) e.core.next = KemCheckWeight;
      if (step == StepJudge) {e.core.next, e.check} = {KemCompareAgain, TallyExpectNone};
    end
    return e;
  endfunction

  // msntrup_kem_control chooses the step after KemIdle, KemDecide and KemLoadDigit.
  function automatic entry_t kem_entry(logic [StepBits-1:0] step, bit guarded);
    entry_t e;
    case (step)
      KemIdle: e = own(KemIdle, StageIdle, OwnCommand, ToNone);

      // Key generation. An attempt draws g and a blind, and inverts their product in public.
      KemTakeG: e = own(KemSampleG, StageTakeEntropy, OwnEntropy, ToNone);
      KemSampleG: begin
        e = own(KemTakeUnit, StageSampleSmall, OwnSampler, ToSampler);
        e.sample = SampleSmall;
        e.core.bytes = BytesStoreR;
        e.core.r3 = R3Store;
      end
      KemTakeUnit: e = own(KemSampleUnit, StageTakeEntropy, OwnEntropy, ToNone);
      KemSampleUnit: begin
        e = own(KemLoadUnit, StageSampleSmall, OwnSampler, ToSampler);
        e.sample = SampleSmall;
        e.core.bytes = BytesStoreGinv;
      end
      KemLoadUnit: begin
        e = flow(KemBlindUnit, StageInvertG, EndBytes, ToNone);
        e.core.bytes = BytesReadBlind;
      end
      KemBlindUnit: begin
        e = flow(KemShowUnit, StageInvertG, EndR3, ToR3);
        e.core.bytes = BytesStoreF;
        e.core.r3 = R3Multiply;
      end
      // A protected KEM inverts the same product again before it retries.
      KemShowUnit, KemShowUnitAgain: begin
        e = flow(KemInvertUnit, StageInvertG, EndBytes, ToR3 | ToFactor | ToReveal);
        if (step == KemShowUnitAgain) e.core.next = KemInvertUnitAgain;
        e.core.bytes = BytesReadR;
        e.open = PublicTakeUnit;
      end
      KemInvertUnit, KemInvertUnitAgain: begin
        e = own(step == KemInvertUnit ? KemDecide : KemTakeG, StageInvertG, OwnPublic, ToNone);
        e.core.r3 = R3Store;
        e.open = PublicInvertUnit;
      end
      KemDecide: e = own(KemUnblind, StageInvertG, OwnDecision, ToNone);
      KemUnblind: begin
        e = flow(KemDrainLanes, StageInvertG, EndR3, ToR3);
        e.core.bytes = BytesStoreGinv;
        e.core.r3 = R3Multiply;
      end
      KemDrainLanes: e = own(KemTakeF, StageInvertG, OwnLanesDrained, ToR3);

      // Then a = f u and b = g u are revealed, and h = b / (3a) is public work.
      KemTakeF: e = own(KemSampleF, StageTakeEntropy, OwnEntropy, ToNone);
      KemSampleF: begin
        e = own(KemTakeBlind, StageSampleShort, OwnSampler, ToSampler);
        e.sample = SampleShort;
        e.core.bytes = BytesStoreF;
      end
      KemTakeBlind: e = own(KemSampleBlind, StageTakeEntropy, OwnEntropy, ToNone);
      KemSampleBlind: begin
        e = own(KemTakeRho, StageSampleBlind, OwnSampler, ToSampler);
        e.sample = SampleUniform;
      end
      KemTakeRho: begin
        e = own(KemLoadF, StageTakeEntropy, OwnEntropy, ToNone);
        e.core.bytes = BytesTakeRho;
      end
      KemLoadF: begin
        e = flow(KemBlindF, StageBlindF, EndBytes, ToFactor);
        e.core.bytes = BytesReadF;
      end
      KemBlindF: begin
        e = own(KemLoadG, StageBlindF, OwnRevealed, Revealing);
        e.core.rq = RqMultiplyBlind;
        e.open = PublicTakeA;
      end
      KemLoadG: begin
        e = flow(KemBlindG, StageBlindG, EndBytes, ToFactor);
        e.core.bytes = BytesReadScratch;
        e.open = PublicInvertA;
      end
      KemBlindG: begin
        e = own(KemAwaitInverse, StageBlindG, OwnRevealed, Revealing);
        e.core.rq = RqMultiplyBlind;
        e.open = PublicTakeB;
      end
      KemAwaitInverse: e = own(KemLoadDigit, StageDivide, OwnInverse, ToNone);
      KemLoadDigit: begin
        e = own(KemMultiplyDigit, StageDivide, OwnDigit, ToFactor);
        e.core.rq = RqStoreC;
        e.open = PublicGiveDigit;
      end
      KemMultiplyDigit: begin
        e = flow(KemLoadDigit, StageDivide, EndRq, ToProduct);
        e.core.rq = RqNextDigit;
      end
      KemLastDigit: begin
        e = flow(KemTakeH, StageDivide, EndNow, Revealing);
        e.core.rq = RqLastDigit;
      end
      KemTakeH: begin
        e = own(KemEncodeH, StageDivide, OwnRevealed, Revealing);
        e.core.rq = RqStoreH;
        e.open = PublicTakeH;
      end
      KemEncodeH: begin
        e = own(KemHashOwnKey, StageEncodeKey, OwnPublic, ToNone);
        e.open = PublicEncodeH;
        e.place = PlaceKey;
      end
      KemHashOwnKey: begin
        e = flow(KemShowOwnHash, StageEncodeKey, EndHash, ToHash);
        e.core.hash = HashPublicKey;
      end
      KemShowOwnHash: begin
        e = own(KemSendPublicKey, StageEncodeKey, OwnDigest, ToReveal);
        e.core.bytes = BytesShowKeyHash;
        e.open = PublicTakeBytes;
      end
      KemSendPublicKey: e = own(StepHashRho, StageSendPublic, OwnPublicSent, ToNone);

      // Export
      KemRefreshKey: begin
        e = flow(KemSendKey, StageSendKey, EndBytes, ToBytes);
        e.core.bytes = BytesRefresh;
      end
      KemSendKey: begin
        e = own(KemIdle, StageSendKey, OwnKeySent, ToNone);
        e.core.bytes = BytesSendKey;
      end

      // Encapsulation. The store expects a hash after the key, and gets padding.
      KemTakeR: e = own(KemTakePeer, StageTakeEntropy, OwnEntropy, ToNone);
      KemTakePeer: begin
        e = own(KemPadPeer, StageLoadPublic, OwnPeerTaken, ToNone);
        e.core.store = StoreTakePk;
        e.place = PlaceKey;
      end
      KemPadPeer: e = flow(KemSampleR, StageLoadPublic, EndLoaded, ToNone);
      KemSampleR: begin
        e = own(KemAwaitPeerHash, StageSampleShort, OwnSampler, ToSampler | ToHash);
        e.sample = SampleShort;
        e.core.bytes = BytesStoreR;
        e.core.hash = HashPublicKey;
        e.core.rq = RqStoreC;
        e.open = PublicGiveThird;
      end
      KemAwaitPeerHash: e = flow(KemShowPeerHash, StageSampleShort, EndHash, ToHash);
      KemShowPeerHash: begin
        e = own(KemHashR, StageEncode, OwnDigest, ToReveal);
        e.core.bytes = BytesShowKeyHash;
        e.open = PublicTakeBytes;
        e.place = PlacePeerHash;
      end
      KemHashR: begin
        e = flow(KemLoadOwnR, StageEncode, EndNow, ToHash);
        e.core.hash = HashInput;
      end
      KemLoadOwnR: begin
        e = flow(KemStartRounding, StageEncode, EndBytes, ToFactor | ToHash);
        e.core.bytes = BytesReadR;
      end
      KemStartRounding: begin
        e = flow(KemAwaitHashR, StageRound, EndNow, Revealing | ToHash);
        e.core.rq = RqRound;
      end
      KemAwaitHashR: begin
        e = flow(KemConfirmR, StageRound, EndHash, Revealing | ToHash);
        e.open = PublicTakeC;
      end
      KemConfirmR: begin
        e = flow(KemAwaitRounding, StageRound, EndHash, Revealing | ToHash);
        e.core.hash = HashPeerConfirm;
        e.open = PublicTakeC;
      end
      KemAwaitRounding: begin
        e = own(KemEncodeC, StageRound, OwnRevealed, Revealing);
        e.open = PublicTakeC;
      end
      KemEncodeC: begin
        e = own(KemShowConfirm, StageRound, OwnPublic, ToNone);
        e.open = PublicEncodeC;
        e.place = PlaceCiphertext;
      end
      KemShowConfirm: begin
        e = own(KemHashOwnSession, StageRound, OwnDigest, ToReveal);
        e.core.bytes = BytesShowConfirm;
        e.open = PublicTakeBytes;
      end
      KemHashOwnSession: begin
        e = flow(KemSendCiphertext, StageSessionKey, EndHash, ToHash);
        e.core.hash = HashAcceptance;
      end
      KemSendCiphertext: e = own(StepOutput, StageSendPublic, OwnPublicSent, ToNone);

      // A protected decapsulation counts again, on a second tally.
      KemCheckWeight: begin
        e = own(StepAwaitInput, StageConfirm, OwnJudged, ToHash | ToProduct | ToReducer | ToTally);
        e.core.tally = TallyCount;
        e.check = TallyJudge;
      end
      KemCompareAgain: begin
        e = flow(KemCompareHashAgain, StageCompare, EndRq, ToReducer | ToHash);
        e.core.rq = RqCompare;
        e.check = TallyCount;
      end
      KemCompareHashAgain: begin
        e = flow(KemJudgeAgain, StageCompare, EndBytes, ToHash);
        e.core.bytes = BytesCompare;
        e.check = TallyCount;
      end
      KemJudgeAgain: begin
        e = own(StepAwaitKey, StageCompare, OwnJudged, ToHash);
        e.check = TallyJudge;
      end

      default: e = core_entry(step, guarded);
    endcase
    return e;
  endfunction

endpackage
