// SPDX-License-Identifier: Apache-2.0
// Generated from msntrup_ip.rdl by generate.py. Do not edit.
package msntrup_ip_regs_pkg;

  // verilator lint_off UNUSEDPARAM
  typedef logic [11:0] address_t;

  localparam address_t RegIdentity = 12'h000;
  localparam address_t RegParameters = 12'h004;
  localparam address_t RegKeySize = 12'h008;
  localparam address_t RegDataSize = 12'h00c;
  localparam address_t RegCommand = 12'h010;
  localparam address_t RegStatus = 12'h014;
  localparam address_t RegError = 12'h018;
  localparam address_t RegInterruptState = 12'h01c;
  localparam address_t RegInterruptEnable = 12'h020;
  localparam address_t RegEvaluation = 12'h024;
  localparam address_t RegSeed = 12'h028;
  localparam address_t RegSecretKey = 12'h02c;
  localparam address_t RegPublicKey = 12'h030;
  localparam address_t RegCiphertext = 12'h034;
  localparam address_t RegSharedSecret = 12'h038;
  localparam address_t RegPeerKey = 12'h040;
  localparam address_t RegPublicOutput = 12'h044;
  localparam address_t RegExportedKey = 12'h048;
  localparam address_t RegLock = 12'h04c;
  localparam address_t RegTestEntropy = 12'h050;

  localparam int IdentityEvaluationLsb = 0, IdentityEvaluationBits = 1;
  localparam int IdentityKemLsb = 1, IdentityKemBits = 1;
  localparam int IdentityVersionLsb = 8, IdentityVersionBits = 8;
  localparam int IdentityVersion = 1;
  localparam int IdentityMagicLsb = 16, IdentityMagicBits = 16;
  localparam int IdentityMagic = 20048;
  localparam int ParametersPLsb = 0, ParametersPBits = 16;
  localparam int ParametersOrderLsb = 16, ParametersOrderBits = 8;
  localparam int ParametersSeedWordsLsb = 24, ParametersSeedWordsBits = 8;
  localparam int ParametersSeedWords = 8;
  localparam int KeySizeSecretBytesLsb = 0, KeySizeSecretBytesBits = 16;
  localparam int KeySizePublicBytesLsb = 16, KeySizePublicBytesBits = 16;
  localparam int DataSizeCiphertextBytesLsb = 0, DataSizeCiphertextBytesBits = 16;
  localparam int DataSizeSecretBytesLsb = 16, DataSizeSecretBytesBits = 16;
  localparam int CommandZeroizeLsb = 0, CommandZeroizeBits = 1;
  localparam int CommandTestLsb = 1, CommandTestBits = 1;
  localparam int CommandOpcodeLsb = 8, CommandOpcodeBits = 8;
  localparam int StatusStateLsb = 0, StatusStateBits = 3;
  localparam int StatusSeededLsb = 8, StatusSeededBits = 1;
  localparam int StatusReseedingLsb = 9, StatusReseedingBits = 1;
  localparam int StatusWantsEntropyLsb = 10, StatusWantsEntropyBits = 1;
  localparam int ErrorCodeLsb = 0, ErrorCodeBits = 4;
  localparam int InterruptStateDoneLsb = 0, InterruptStateDoneBits = 1;
  localparam int InterruptStateErrorLsb = 1, InterruptStateErrorBits = 1;
  localparam int InterruptStateAlertLsb = 2, InterruptStateAlertBits = 1;
  localparam int InterruptEnableDoneLsb = 0, InterruptEnableDoneBits = 1;
  localparam int InterruptEnableErrorLsb = 1, InterruptEnableErrorBits = 1;
  localparam int InterruptEnableAlertLsb = 2, InterruptEnableAlertBits = 1;
  localparam int EvaluationMasksOffLsb = 0, EvaluationMasksOffBits = 1;
  localparam int LockKeyLsb = 0, LockKeyBits = 1;
  localparam int LockSecretsLsb = 1, LockSecretsBits = 1;
  // verilator lint_on UNUSEDPARAM

  typedef enum logic [7:0] {
    OpcodeLoadKey = 1,
    OpcodeLoadSideloadKey = 2,
    OpcodeDecapsulate = 3,
    OpcodeDecapsulateToSideload = 4,
    OpcodeDiscard = 5,
    OpcodeReseed = 6,
    OpcodeGenerate = 7,
    OpcodeEncapsulate = 8,
    OpcodeEncapsulateToSideload = 9,
    OpcodeExportKey = 10
  } opcode_e;

  typedef enum logic [2:0] {
    StateWiping = 0,
    StateEmpty = 1,
    StateBusy = 2,
    StateReady = 3,
    StateSecret = 4,
    StateOutput = 5,
    StateExport = 6,
    StateAlert = 7
  } state_e;

  typedef enum logic [3:0] {
    ErrorNone = 0,
    ErrorAddress = 1,
    ErrorAccess = 2,
    ErrorOpcode = 3,
    ErrorUnseeded = 4,
    ErrorOrder = 5,
    ErrorShort = 6,
    ErrorLong = 7,
    ErrorLocked = 8
  } error_e;

  function automatic logic is_readable(address_t address);
    return address inside {
      RegIdentity,
      RegParameters,
      RegKeySize,
      RegDataSize,
      RegStatus,
      RegError,
      RegInterruptState,
      RegInterruptEnable,
      RegEvaluation,
      RegSharedSecret,
      RegPublicOutput,
      RegExportedKey,
      RegLock
    };
  endfunction

  function automatic logic is_writable(address_t address);
    return address inside {
      RegCommand,
      RegError,
      RegInterruptState,
      RegInterruptEnable,
      RegEvaluation,
      RegSeed,
      RegSecretKey,
      RegPublicKey,
      RegCiphertext,
      RegPeerKey,
      RegLock,
      RegTestEntropy
    };
  endfunction

endpackage
