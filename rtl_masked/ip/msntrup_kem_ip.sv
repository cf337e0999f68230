// SPDX-License-Identifier: Apache-2.0
// The masked KEM as an AXI4-Lite block with its own generator. docs/ip-block.md is its manual.
//
// Function:  that of msntrup_ip, and the registers that msntrup_ip.rdl gives the KEM block.
// Random:    a seed for the generator, which makes only masks. Secrets come from the shares on the
//            port secret_entropy.
// Security:  the proof and the checks for faults cover u_kem. The rest is argued and tested.
module msntrup_kem_ip #(
    parameter int Order      = 1,
    parameter int P          = 761,
    parameter int Evaluation = 0,    // 1 lets software switch the random bits off
    // As in msntrup_kem.
    parameter int Protected  = 1,
    parameter int Stages     = 12,
    parameter int RqTaps     = 3,
    parameter int RqRows     = 20,
    parameter int R3Lanes    = 64,
    parameter int HashWidth  = 32,
    parameter int R3Group    = 2,
    parameter int Hardened   = 1,
    parameter int R3Split    = 1,
    parameter int HashRound  = 0,
    parameter int Blinded    = 0
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       zeroize_i,
    input  logic [1:0] lock_i,
    output logic       irq_o,
    output logic       alert_o,
    output logic [4:0] phase_o,

    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [11:0] s_axi_awaddr,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    output logic [ 1:0] s_axi_bresp,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    input  logic [11:0] s_axi_araddr,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,

    input  logic        entropy_valid_i,
    output logic        entropy_ready_o,
    input  logic [31:0] entropy_data_i,

    input  logic                sideload_key_valid_i,
    output logic                sideload_key_ready_o,
    input  logic [Order:0][7:0] sideload_key_data_i,
    output logic                sideload_secret_valid_o,
    input  logic                sideload_secret_ready_i,
    output logic [Order:0][7:0] sideload_secret_data_o,

    input  logic                 secret_entropy_valid_i,
    output logic                 secret_entropy_ready_o,
    input  logic [Order:0][31:0] secret_entropy_data_i
);

  if (!(Evaluation inside {0, 1})) begin : gen_illegal_evaluation
    $fatal(1, "msntrup_kem_ip: Evaluation must be 0 or 1");
  end

  localparam msntrup_core_pkg::setting_t Setting = msntrup_masked_kem_pkg::kem_setting(
      P, RqTaps, RqRows, R3Lanes, HashWidth, R3Group, Hardened, R3Split, HashRound, Blinded
  );
  localparam int GeneratorBits =
      msntrup_masked_kem_pkg::kem_random_bits(Order, Setting, Protected == 1);

  logic mix, warm, masks_off, zeroize, zeroize_done, unused_retry;
  logic sk_valid, sk_ready, pk_valid, pk_ready, ct_valid, ct_ready, ss_valid, ss_ready;
  logic [31:0] software_word, entropy_word, test_word;
  logic [Order:0][7:0] sk_data, ss_data, key_data;
  logic [7:0] public_data, pub_data;
  logic [GeneratorBits-1:0] rnd;
  msntrup_ip_pkg::kem_flags_t flags;
  msntrup_ip_pkg::kem_drives_t drives;

  assign alert_o = flags.alert;
  assign secret_entropy_ready_o = flags.entropy_ready && !drives.testing;

  msntrup_ip_wrapper #(.Order(Order), .P(P), .Evaluation(Evaluation), .Kem(1'b1)) u_wrapper (
      .mix_o          (mix),
      .software_word_o(software_word),
      .entropy_word_o (entropy_word),
      .warm_i         (warm),
      .masks_off_o    (masks_off),
      .zeroize_o      (zeroize),
      .zeroize_done_i (zeroize_done),
      .sk_valid_o     (sk_valid),
      .sk_ready_i     (sk_ready),
      .sk_data_o      (sk_data),
      .pk_valid_o     (pk_valid),
      .pk_ready_i     (pk_ready),
      .ct_valid_o     (ct_valid),
      .ct_ready_i     (ct_ready),
      .public_data_o  (public_data),
      .ss_valid_i     (ss_valid),
      .ss_ready_o     (ss_ready),
      .ss_data_i      (ss_data | key_data),
      .kem_i          (flags),
      .kem_o          (drives),
      .pub_data_i     (pub_data),
      .test_word_o    (test_word),
      .*
  );

  msntrup_trivium #(.Width(GeneratorBits)) u_generator (
      .clk_i,
      .mix_i (mix),
      .key_i (80'(software_word)),
      .iv_i  (80'(entropy_word)),
      .warm_o(warm),
      .rnd_o (rnd)
  );

  msntrup_kem #(
      .Order    (Order),
      .P        (P),
      .Protected(Protected),
      .Stages   (Stages),
      .RqTaps   (RqTaps),
      .RqRows   (RqRows),
      .R3Lanes  (R3Lanes),
      .HashWidth(HashWidth),
      .R3Group  (R3Group),
      .Hardened (Hardened),
      .R3Split  (R3Split),
      .HashRound(HashRound),
      .Blinded  (Blinded)
  ) u_kem (
      .clk_i,
      .rst_ni,
      .zeroize_i      (zeroize),
      .zeroize_done_o (zeroize_done),
      .rnd_i          (masks_off ? '0 : rnd),
      .phase_o,
      .keyed_o        (flags.keyed),
      .retry_o        (unused_retry),
      .alert_o        (flags.alert),
      .cmd_valid_i    (drives.cmd_valid),
      .cmd_ready_o    (flags.cmd_ready),
      .cmd_op_i       (drives.cmd_op),
      .entropy_valid_i(drives.testing ? drives.test_valid : secret_entropy_valid_i),
      .entropy_ready_o(flags.entropy_ready),
      .entropy_data_i (drives.testing ? $bits(secret_entropy_data_i)'(test_word)
                                      : secret_entropy_data_i),
      .sk_valid_i     (sk_valid),
      .sk_ready_o     (sk_ready),
      .sk_data_i      (sk_data),
      .pk_valid_i     (pk_valid),
      .pk_ready_o     (pk_ready),
      .pk_data_i      (public_data),
      .ct_valid_i     (ct_valid),
      .ct_ready_o     (ct_ready),
      .ct_data_i      (public_data),
      .pub_valid_o    (flags.pub_valid),
      .pub_ready_i    (drives.pub_ready),
      .pub_data_o     (pub_data),
      .key_valid_o    (flags.key_valid),
      .key_ready_i    (drives.key_ready),
      .key_data_o     (key_data),
      .ss_valid_o     (ss_valid),
      .ss_ready_i     (ss_ready),
      .ss_data_o      (ss_data)
  );

endmodule
