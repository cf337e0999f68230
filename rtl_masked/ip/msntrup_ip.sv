// SPDX-License-Identifier: Apache-2.0
// The masked core as an AXI4-Lite block with its own generator. docs/ip-block.md is its manual.
//
// Function:  see msntrup_ip.rdl. The bus ports have the names that FPGA tools recognise.
// Random:    none from outside but a seed. The generator makes GeneratorBits bits in every cycle,
//            and neither reset nor zeroize touches it.
// Security:  the proof covers u_core. The rest is argued and tested, not proved.
module msntrup_ip #(
    parameter int Order          = 1,
    parameter int P              = 761,
    parameter int Evaluation     = 0,    // 1 lets software switch the random bits off
    // As in msntrup_core.
    parameter int RqTaps         = 3,
    parameter int RqRows         = 20,
    parameter int R3Lanes        = 96,
    parameter int HashWidth      = 32,
    parameter int ReducerSharing = 1,
    parameter int R3Group        = 2,
    parameter int Hardened       = 1,
    parameter int R3Split        = 1,
    parameter int HashRound      = 0,
    parameter int Overlap        = 0,
    parameter int Blinded        = 0
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       zeroize_i,
    output logic       irq_o,
    output logic [3:0] phase_o,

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
    output logic [Order:0][7:0] sideload_secret_data_o
);

  if (!(Evaluation inside {0, 1})) begin : gen_illegal_evaluation
    $fatal(1, "msntrup_ip: Evaluation must be 0 or 1");
  end

  localparam int GeneratorBits = msntrup_core_pkg::core_random_bits(
      Order, P, RqTaps, RqRows, R3Lanes, HashWidth, ReducerSharing, R3Group, Hardened, R3Split,
      HashRound, Overlap, Blinded
  );

  logic mix, warm, masks_off, zeroize, zeroize_done;
  logic sk_valid, sk_ready, pk_valid, pk_ready, ct_valid, ct_ready, ss_valid, ss_ready;
  logic [31:0] software_word, entropy_word, unused_test_word;
  msntrup_ip_pkg::kem_drives_t unused_kem;
  logic [Order:0][7:0] sk_data, ss_data;
  logic [7:0] public_data;
  logic [GeneratorBits-1:0] rnd;

  msntrup_ip_wrapper #(.Order(Order), .P(P), .Evaluation(Evaluation)) u_wrapper (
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
      .ss_data_i      (ss_data),
      .lock_i         ('0),
      .kem_i          ('0),
      .kem_o          (unused_kem),
      .pub_data_i     ('0),
      .test_word_o    (unused_test_word),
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

  msntrup_core #(
      .Order         (Order),
      .P             (P),
      .RqTaps        (RqTaps),
      .RqRows        (RqRows),
      .R3Lanes       (R3Lanes),
      .HashWidth     (HashWidth),
      .ReducerSharing(ReducerSharing),
      .R3Group       (R3Group),
      .Hardened      (Hardened),
      .R3Split       (R3Split),
      .HashRound     (HashRound),
      .Overlap       (Overlap),
      .Blinded       (Blinded)
  ) u_core (
      .clk_i,
      .rst_ni,
      .zeroize_i     (zeroize),
      .zeroize_done_o(zeroize_done),
      .rnd_i         (masks_off ? '0 : rnd),
      .phase_o,
      .sk_valid_i    (sk_valid),
      .sk_ready_o    (sk_ready),
      .sk_data_i     (sk_data),
      .pk_valid_i    (pk_valid),
      .pk_ready_o    (pk_ready),
      .pk_data_i     (public_data),
      .ct_valid_i    (ct_valid),
      .ct_ready_o    (ct_ready),
      .ct_data_i     (public_data),
      .ss_valid_o    (ss_valid),
      .ss_ready_i    (ss_ready),
      .ss_data_o     (ss_data)
  );

endmodule
