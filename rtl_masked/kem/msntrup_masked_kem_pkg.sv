// SPDX-License-Identifier: Apache-2.0
// The commands and phases of the masked KEM, and what its steps can do beyond the core's.
package msntrup_masked_kem_pkg;
  import msntrup_schedule_pkg::*;

  typedef enum logic [2:0] {
    CommandLoadKey,
    CommandGenerate,
    CommandExport,
    CommandEncapsulate,
    CommandDecapsulate
  } command_e;

  // The phases of msntrup_pkg, and then its own.
  typedef enum logic [4:0] {
    StageWipe, StageLoadSecret, StageLoadPublic, StagePrepareKey, StageLoadCiphertext,
    StageDecode, StageMultiplyF, StageReduce, StageMultiplyGinv, StageEncode, StageMultiplyH,
    StageCompare, StageConfirm, StageSessionKey, StageOutput,
    StageIdle, StageTakeEntropy, StageSampleSmall, StageInvertG, StageSampleShort,
    StageSampleBlind, StageBlindF, StageBlindG, StageDivide, StageEncodeKey, StageRound,
    StageSendPublic, StageSendKey
  } stage_e;

  typedef enum logic [StepBits-1:0] {
    KemIdle = StepBits'(StepScrub) + 1'b1, KemTakeG, KemSampleG, KemTakeUnit, KemSampleUnit,
    KemLoadUnit, KemBlindUnit, KemShowUnit, KemInvertUnit, KemDecide, KemUnblind, KemDrainLanes,
    KemTakeF, KemSampleF, KemTakeBlind, KemSampleBlind, KemTakeRho, KemLoadF, KemBlindF, KemLoadG,
    KemBlindG, KemAwaitInverse, KemLoadDigit, KemMultiplyDigit, KemLastDigit, KemTakeH,
    KemEncodeH, KemHashOwnKey, KemShowOwnHash, KemSendPublicKey, KemRefreshKey, KemSendKey,
    KemTakeR, KemTakePeer, KemPadPeer, KemSampleR, KemAwaitPeerHash, KemShowPeerHash, KemHashR,
    KemLoadOwnR, KemStartRounding, KemAwaitHashR, KemConfirmR, KemAwaitRounding, KemEncodeC,
    KemShowConfirm, KemHashOwnSession, KemSendCiphertext, KemCheckWeight, KemCompareAgain,
    KemCompareHashAgain, KemJudgeAgain, KemShowUnitAgain, KemInvertUnitAgain
  } kem_step_e;

  // What a step with EndOwn waits for. OwnCommand to OwnKeySent are streams.
  typedef enum logic [3:0] {
    OwnNothing,
    OwnCommand,
    OwnEntropy,
    OwnPeerTaken,
    OwnPublicSent,
    OwnKeySent,
    OwnSampler,
    OwnRevealed,      // the product in R/q is done, and its last word revealed
    OwnPublic,        // the public unit is done
    OwnInverse,       // its inversion in R/q is
    OwnDecision,      // this and the rest: a count
    OwnLanesDrained,
    OwnDigit,
    OwnDigest,
    OwnJudged
  } own_ending_e;

  // A Take names the only words that may be revealed, and where they go.
  typedef enum logic [3:0] {
    PublicIdle,
    PublicTakeUnit,   // g times its blind, in R/3
    PublicTakeA,      // f u
    PublicTakeB,      // g u
    PublicTakeH,
    PublicTakeC,
    PublicTakeBytes,  // the confirmation hash, or the hash of a public key
    PublicInvertUnit,
    PublicInvertA,
    PublicGiveDigit,
    PublicGiveThird,
    PublicEncodeH,
    PublicEncodeC
  } public_op_e;

  // Where the public bytes go from this step on.
  typedef enum logic [1:0] {
    PlaceSame,
    PlaceCiphertext,
    PlaceKey,
    PlacePeerHash
  } place_e;

  typedef struct packed {
    step_t                        core;
    stage_e                       stage;
    own_ending_e                  ending;
    msntrup_sampler_pkg::sample_e sample;
    public_op_e                   open;
    place_e                       place;
    msntrup_tally_pkg::tally_op_e check;   // of the second tally
  } entry_t;

  // What the KEM's own units tell its control.
  typedef struct packed {
    logic sampling;
    logic revealing;
    logic public_busy;
    logic inverting;
    logic retry;
  } own_status_t;

  // The host's flag of each stream, or the KEM's. `peer` is the part of pk that the host sends.
  typedef struct packed {
    logic command;
    logic entropy;
    logic sk;
    logic peer;
    logic pub;
    logic key;
    logic ss;
  } offers_t;
  typedef offers_t answers_t;

  typedef struct packed {
    msntrup_pkg::wipe_t       wipe;
    logic [StepBits-1:0]      step;
    msntrup_byte_pkg::count_t count;
    logic                     start;
    logic                     keyed;
    logic                     used;
    logic [3:0]               digit;
  } control_state_t;

  // verilator lint_off UNUSEDPARAM
  // Steps in series, and coefficients a cycle, of the inversion in R/3.
  localparam int UnitInverterWidth = 8;
  // The random bits that only the health test takes, at every order.
  localparam int MonitorBits = 8;
  // verilator lint_on UNUSEDPARAM

  // Random bits at order 1 beside those of the core's units: the reveal's, and the guard's.
  function automatic int guard_bits(int p);
    return msntrup_tally_pkg::tally_bits(p) + 1;
  endfunction

  function automatic msntrup_core_pkg::setting_t kem_setting(
      int p, int taps, int rows, int lanes, int hash_width, int group, int hardened, int split,
      int hash_round, int blinded);
    return '{
        p, taps, rows, lanes, hash_width, 1, group, hardened, split, hash_round, 1, blinded, 1
    };
  endfunction

  function automatic int kem_random_bits(int order, msntrup_core_pkg::setting_t setting,
                                         bit guarded);
    /* verilator lint_off UNUSEDSIGNAL */
    msntrup_core_pkg::sizes_t sizes = msntrup_core_pkg::core_sizes(setting);
    /* verilator lint_on UNUSEDSIGNAL */
    int each = sizes.bus + msntrup_pkg::CoeffBits + (guarded ? guard_bits(setting.p) : 0);
    return each * msntrup_gadget_pkg::pairs(order) + (guarded ? MonitorBits : 0);
  endfunction

endpackage
