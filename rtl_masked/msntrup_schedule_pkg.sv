// SPDX-License-Identifier: Apache-2.0
// The masked core's program: its steps, and one table that says what each does.
package msntrup_schedule_pkg;
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
  import msntrup_rq_pkg::*;
  import msntrup_r3_pkg::*;
  import msntrup_tally_pkg::*;

  // The whole KEM numbers its own steps after these.
  localparam int StepBits = 7;

  typedef enum logic [StepBits-1:0] {
    StepWipe,
    StepLoadSecret,
    StepLoadPublic,
    StepHashRho,
    StepHashFallback,
    StepSettleKey,
    StepLoadCiphertext,
    StepHashRejection,
    StepRefresh,
    StepLoadTaps,
    StepDecode,
    StepMultiplyF,
    StepReduce,
    StepMultiplyGinv,
    StepWeigh,
    StepAwaitRejection,
    StepHashInput,
    StepLoadR,
    StepStartProduct,
    StepAwaitInput,
    StepSelectDigest,
    StepHashConfirm,
    StepMultiplyH,
    StepCompare,
    StepHashAcceptance,
    StepAwaitProduct,
    StepCompareHash,
    StepJudge,
    StepSelectInput,
    StepHashSession,
    StepAwaitKey,
    StepSelectKey,
    StepOutput,
    StepScrub
  } step_e;

  // The units that have random bits. All others get zeros, and must hold only bubbles.
  typedef logic [8:0] owners_t;
  localparam owners_t ToNone = 9'h000;
  localparam owners_t ToBytes = 9'h001;
  localparam owners_t ToFactor = 9'h002;  // what brings a secret factor into the product in R/q
  localparam owners_t ToProduct = 9'h004;
  localparam owners_t ToReducer = 9'h008;
  localparam owners_t ToR3 = 9'h010;
  localparam owners_t ToHash = 9'h020;
  localparam owners_t ToTally = 9'h040;
  /* verilator lint_off UNUSEDPARAM */
  localparam owners_t ToSampler = 9'h080;  // only the whole KEM has these two
  localparam owners_t ToReveal = 9'h100;
  /* verilator lint_on UNUSEDPARAM */

  // What a step waits for.
  typedef enum logic [3:0] {
    EndOwn,          // something that only the whole KEM has
    EndNow,
    EndWiped,
    EndKeyTaken,     // the step opens the stream sk, and ends with its last byte
    EndSecretSent,   // likewise ss
    EndLoaded,       // the public store has its last byte
    EndDecoded,      // it has also given its last coefficient
    EndScaled,       // that coefficient has reached the RAM of the product in R/q
    EndHashFed,      // the hash has taken the secret part of its message
    EndHashDrained,  // the hash's gadgets have run out of random bits
    EndScrubbed,     // the step wipes the hash, and ends with that wipe
    EndBytes,        // this and the rest: that unit is done
    EndHash,
    EndRq,
    EndR3,
    EndTally
  } ending_e;

  // What the units tell the schedule.
  typedef struct packed {
    logic decoding;
    logic decoded;
    logic bytes_done;
    logic hash_fed;
    logic hash_busy;
    logic hash_wiped;
    logic rq_busy;
    logic r3_done;
    logic tally_done;
  } status_t;

  typedef enum logic [1:0] {
    StoreIdle,
    StoreTakePk,
    StoreTakeCt
  } store_op_e;

  typedef struct packed {
    logic [StepBits-1:0] next;
    ending_e             ending;
    phase_e              phase;
    owners_t             owners;
    store_op_e           store;
    bytes_op_e           bytes;
    hash_op_e            hash;
    rq_op_e              rq;
    r3_op_e              r3;
    tally_op_e           tally;
  } step_t;

  // Each entry is the flow, and then the operation of each unit. With `overlap` the hash works
  // beside the products, on both possible keys. `beside` lets it work at least while r is loaded.
  function automatic step_t step_table(logic [StepBits-1:0] step, bit overlap, bit beside);
    // What goes on from an earlier step.
    owners_t hashing = overlap ? ToHash : ToNone;
    owners_t reducing = overlap ? ToReducer : ToNone;
    owners_t draining = overlap ? ToR3 : ToNone;
    owners_t multiplying = overlap ? ToProduct | ToReducer | ToTally : ToNone;
    tally_op_e counting = overlap ? TallyCount : TallyIdle;

    case (step)
      StepWipe:
        return '{StepLoadSecret, EndWiped, PhaseWipe, ToNone,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyForget};
      StepLoadSecret:
        return '{StepLoadPublic, EndKeyTaken, PhaseLoadSecret, ToNone,
                 StoreIdle, BytesTakeKey, HashIdle, RqIdle, R3Idle, TallyIdle};
      StepLoadPublic:
        return '{StepHashRho, EndDecoded, PhaseLoadPublic, ToNone,
                 StoreTakePk, BytesIdle, HashIdle, RqStoreH, R3Idle, TallyIdle};
      StepHashRho:
        return '{StepHashFallback, EndHash, PhasePrepareKey, ToHash,
                 StoreIdle, BytesIdle, HashRho, RqIdle, R3Idle, TallyIdle};
      StepHashFallback:
        return '{StepSettleKey, EndHash, PhasePrepareKey, ToHash,
                 StoreIdle, BytesIdle, HashFallback, RqIdle, R3Idle, TallyIdle};
      StepSettleKey:
        return '{StepLoadCiphertext, EndHashDrained, PhasePrepareKey, ToNone,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyIdle};
      StepLoadCiphertext:
        return '{overlap ? StepHashRejection : StepRefresh, EndLoaded, PhaseLoadCiphertext, ToNone,
                 StoreTakeCt, BytesIdle, HashIdle, RqIdle, R3Idle, TallyIdle};
      StepHashRejection:
        return '{StepRefresh, EndHashFed, PhaseDecode, ToHash,
                 StoreIdle, BytesIdle, HashRejection, RqStoreC, R3Idle, TallyIdle};
      StepRefresh:
        return '{StepLoadTaps, EndBytes, PhaseDecode, ToBytes | hashing,
                 StoreIdle, BytesRefresh, HashIdle, RqStoreC, R3Idle, TallyIdle};
      StepLoadTaps:
        return '{StepDecode, EndBytes, PhaseDecode, ToFactor | hashing,
                 StoreIdle, BytesReadF, HashIdle, RqStoreC, R3Idle, TallyIdle};
      StepDecode:
        return '{StepMultiplyF, EndScaled, PhaseDecode, hashing,
                 StoreIdle, BytesIdle, HashIdle, RqStoreC, R3Idle, TallyIdle};
      StepMultiplyF:
        return '{overlap ? StepMultiplyGinv : StepReduce, EndRq, PhaseMultiplyF,
                 ToProduct | reducing | hashing,
                 StoreIdle, BytesReadGinv, HashIdle, RqMultiplyC, R3Store, TallyExpectWeight};
      StepReduce:
        return '{StepMultiplyGinv, EndRq, PhaseReduce, ToReducer,
                 StoreIdle, BytesIdle, HashIdle, RqReduce, R3Store, TallyExpectWeight};
      StepMultiplyGinv:
        return '{StepWeigh, EndR3, PhaseMultiplyGinv, ToR3 | ToTally | hashing,
                 StoreIdle, BytesStoreR, HashIdle, RqIdle, R3Multiply, TallyCount};
      StepWeigh:
        return '{overlap ? StepAwaitRejection : StepHashInput, EndTally, PhaseMultiplyGinv,
                 ToR3 | ToTally | hashing,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyJudge};
      StepAwaitRejection:
        return '{StepHashInput, EndHash, PhaseMultiplyGinv, ToR3 | ToHash,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyIdle};
      StepHashInput:
        return '{StepLoadR, beside ? EndNow : EndHash, PhaseEncode, ToHash | draining,
                 StoreIdle, BytesIdle, HashInput, RqIdle, R3Idle, TallyIdle};
      StepLoadR:
        return '{overlap ? StepStartProduct : StepAwaitInput, EndBytes, PhaseEncode,
                 ToFactor | draining | (beside ? ToHash : ToNone),
                 StoreIdle, BytesReadR, HashIdle, RqIdle, R3Idle, TallyExpectNone};
      StepStartProduct:
        return '{StepAwaitInput, EndNow, PhaseConfirm, ToHash | multiplying,
                 StoreIdle, BytesIdle, HashIdle, RqMultiplyH, R3Idle, TallyExpectNone};
      StepAwaitInput:
        return '{StepSelectDigest, EndHash, PhaseConfirm, ToHash | multiplying,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, counting};
      StepSelectDigest:
        return '{StepHashConfirm, EndBytes, PhaseConfirm, ToBytes | multiplying,
                 StoreIdle, BytesSelectDigest, HashIdle, RqIdle, R3Idle, counting};
      StepHashConfirm:
        return '{overlap ? StepHashAcceptance : StepMultiplyH, EndHash, PhaseConfirm,
                 ToHash | multiplying,
                 StoreIdle, BytesIdle, HashConfirm, RqIdle, R3Idle, counting};
      StepMultiplyH:
        return '{StepCompare, EndRq, PhaseMultiplyH, ToProduct,
                 StoreIdle, BytesIdle, HashIdle, RqMultiplyH, R3Idle, TallyExpectNone};
      StepCompare:
        return '{StepCompareHash, EndRq, PhaseCompare, ToReducer | ToTally,
                 StoreIdle, BytesIdle, HashIdle, RqCompare, R3Idle, TallyCount};
      StepHashAcceptance:
        return '{StepAwaitProduct, EndHashFed, PhaseMultiplyH, ToHash | multiplying,
                 StoreIdle, BytesIdle, HashAcceptance, RqIdle, R3Idle, TallyCount};
      StepAwaitProduct:
        return '{StepCompareHash, EndRq, PhaseMultiplyH, ToHash | multiplying,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyCount};
      StepCompareHash:
        return '{StepJudge, EndBytes, PhaseCompare, ToTally | hashing,
                 StoreIdle, BytesCompare, HashIdle, RqIdle, R3Idle, TallyCount};
      StepJudge:
        return '{overlap ? StepAwaitKey : StepSelectInput, EndTally, PhaseCompare,
                 ToTally | hashing,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyJudge};
      StepSelectInput:
        return '{StepHashSession, EndBytes, PhaseSessionKey, ToBytes,
                 StoreIdle, BytesSelectInput, HashIdle, RqIdle, R3Idle, TallyIdle};
      StepHashSession:
        return '{StepOutput, EndHash, PhaseSessionKey, ToHash,
                 StoreIdle, BytesIdle, HashSession, RqIdle, R3Idle, TallyIdle};
      StepAwaitKey:
        return '{StepSelectKey, EndHash, PhaseSessionKey, ToHash,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyIdle};
      StepSelectKey:
        return '{StepOutput, EndBytes, PhaseSessionKey, ToBytes,
                 StoreIdle, BytesSelectKey, HashIdle, RqIdle, R3Idle, TallyIdle};
      StepOutput:
        return '{StepScrub, EndSecretSent, PhaseOutput, ToNone,
                 StoreIdle, BytesSendSecret, HashIdle, RqIdle, R3Idle, TallyForget};
      StepScrub:
        return '{StepLoadCiphertext, EndScrubbed, PhaseOutput, ToNone,
                 StoreIdle, BytesForget, HashIdle, RqIdle, R3Idle, TallyIdle};
      default:
        return '{StepWipe, EndOwn, PhaseWipe, ToNone,
                 StoreIdle, BytesIdle, HashIdle, RqIdle, R3Idle, TallyIdle};
    endcase
  endfunction

endpackage
