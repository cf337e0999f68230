// SPDX-License-Identifier: Apache-2.0
// Public: the registers that hold no key or ciphertext, and the interrupt.
//
// Security: the bus word passes a gated register first, and only for these addresses. So not even
// a glitch carries a share into the control logic, which reaches every lane.
module msntrup_ip_registers
  import msntrup_pkg::*;
  import msntrup_ip_pkg::*;
  import msntrup_ip_regs_pkg::*;
#(
    parameter int Order      = 1,
    parameter int P          = 761,
    parameter int Evaluation = 0,
    parameter bit Kem        = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input  request_t    write_i,
    input  logic [15:0] bus_word_i,
    input  logic        low_strobe_i,
    input  request_t    read_i,
    output logic [31:0] word_o,

    input  logic                         zeroize_i,
    output logic                         zeroize_o,
    output logic                         command_o,
    output logic [CommandOpcodeBits-1:0] opcode_o,
    output logic                         test_o,
    input  logic [1:0]                   lock_i,
    output logic [1:0]                   lock_o,
    output logic                         masks_off_o,
    output logic                         irq_o,

    input state_e state_i,
    input logic   seeded_i,
    input logic   reseeding_i,
    input logic   wants_entropy_i,
    input error_e error_i
);

  logic [15:0] word;
  logic to_command, wants_zeroize_q;
  request_t written_q;

  assign to_command = write_i.valid && write_i.address == RegCommand;

  msntrup_gated_flop #(.Width(16)) u_gate (
      .clk_i,
      .pass_i(to_command || hits(write_i, RegInterruptState) || hits(write_i, RegInterruptEnable) ||
              hits(write_i, RegEvaluation) || Kem && hits(write_i, RegLock)),
      .d_i(bus_word_i),
      .q_o(word)
  );

  logic unused_word;
  assign unused_word = ^word;

  assign command_o = hits(written_q, RegCommand) && !word[CommandZeroizeLsb];
  assign opcode_o = word[CommandOpcodeLsb+:CommandOpcodeBits];
  assign test_o = Kem && word[CommandTestLsb];

  logic [1:0] locked_q;
  assign lock_o = Kem ? locked_q | lock_i : '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || zeroize_o) locked_q <= '0;
    else if (hits(written_q, RegLock)) locked_q <= locked_q | word[1:0];
  end

  // A zeroize needs only its own byte's strobe.
  always_ff @(posedge clk_i) begin
    written_q <= rst_ni ? write_i : '0;
    wants_zeroize_q <= rst_ni && to_command && low_strobe_i;
    zeroize_o <= rst_ni && (zeroize_i || wants_zeroize_q && word[CommandZeroizeLsb]);
  end

  // ---- Errors and interrupts

  function automatic error_e refusal(address_t address);
    if (!Kem && address >= FirstKemRegister) return ErrorAddress;
    return is_readable(address) || is_writable(address) ? ErrorAccess : ErrorAddress;
  endfunction

  error_e error, error_q;
  logic waits, waited_q;
  logic [2:0] events, events_q, enabled_q;

  always_comb begin
    if (write_i.valid && !write_i.allowed) error = refusal(write_i.address);
    else if (read_i.valid && !read_i.allowed) error = refusal(read_i.address);
    else error = error_i;
  end

  assign waits = !(state_i inside {StateWiping, StateBusy});
  assign events[InterruptStateDoneLsb] = waits && !waited_q;
  assign events[InterruptStateErrorLsb] = error != ErrorNone;
  assign events[InterruptStateAlertLsb] = Kem && state_i == StateAlert;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      error_q <= ErrorNone;
      {waited_q, events_q, enabled_q, irq_o} <= '0;
    end else begin
      if (error_q == ErrorNone || hits(written_q, RegError)) error_q <= error;
      waited_q <= waits;
      events_q <= events | events_q & ~(hits(written_q, RegInterruptState) ? word[2:0] : '0);
      if (hits(written_q, RegInterruptEnable)) enabled_q <= word[2:0] & {Kem, 2'b11};
      irq_o <= |(events_q & enabled_q);
    end
  end

  if (Evaluation != 0) begin : gen_evaluation
    always_ff @(posedge clk_i) begin
      if (!rst_ni) masks_off_o <= 1'b0;
      else if (hits(written_q, RegEvaluation)) masks_off_o <= word[EvaluationMasksOffLsb];
    end
  end else begin : gen_production
    assign masks_off_o = 1'b0;
  end

  // ---- Reads

  localparam int Identity = IdentityMagic << IdentityMagicLsb |
      IdentityVersion << IdentityVersionLsb | Evaluation << IdentityEvaluationLsb |
      int'(Kem) << IdentityKemLsb;
  localparam int Parameters = P << ParametersPLsb | Order << ParametersOrderLsb |
      ParametersSeedWords << ParametersSeedWordsLsb;
  localparam int KeySize = sk_bytes(P) << KeySizeSecretBytesLsb |
      pk_bytes(P) << KeySizePublicBytesLsb;
  localparam int DataSize = ct_bytes(P) << DataSizeCiphertextBytesLsb |
      HashBytes << DataSizeSecretBytesLsb;

  always_comb begin
    word_o = '0;
    unique case (read_i.address)
      RegIdentity: word_o = Identity;
      RegParameters: word_o = Parameters;
      RegKeySize: word_o = KeySize;
      RegDataSize: word_o = DataSize;
      RegStatus: begin
        word_o[StatusStateLsb+:StatusStateBits] = state_i;
        word_o[StatusSeededLsb] = seeded_i;
        word_o[StatusReseedingLsb] = reseeding_i;
        word_o[StatusWantsEntropyLsb] = wants_entropy_i;
      end
      RegError: word_o[ErrorCodeLsb+:ErrorCodeBits] = error_q;
      RegInterruptState: word_o[2:0] = events_q;
      RegInterruptEnable: word_o[2:0] = enabled_q;
      RegLock: word_o[1:0] = lock_o;
      RegEvaluation: word_o[EvaluationMasksOffLsb] = masks_off_o;
      default: ;
    endcase
  end

endmodule
