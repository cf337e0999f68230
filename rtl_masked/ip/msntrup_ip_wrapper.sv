// SPDX-License-Identifier: Apache-2.0
// All of an IP block but the core and the generator: the bus, the registers and a buffer per share.
//
// Security:  only s_axi_wdata and the read path carry words of different shares, one at a time.
//            Everything that they feed, and everything that feeds them, is a gated register.
module msntrup_ip_wrapper
  import msntrup_ip_pkg::*;
  import msntrup_ip_regs_pkg::*;
#(
    parameter int Order      = 1,
    parameter int P          = 761,
    parameter int Evaluation = 0,
    parameter bit Kem        = 1'b0
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic zeroize_i,
    output logic irq_o,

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

    // The generator
    output logic        mix_o,
    output logic [31:0] software_word_o,
    output logic [31:0] entropy_word_o,
    input  logic        warm_i,
    output logic        masks_off_o,

    // The core
    output logic                zeroize_o,
    input  logic                zeroize_done_i,
    output logic                sk_valid_o,
    input  logic                sk_ready_i,
    output logic [Order:0][7:0] sk_data_o,
    output logic                pk_valid_o,
    input  logic                pk_ready_i,
    output logic                ct_valid_o,
    input  logic                ct_ready_i,
    output logic [7:0]          public_data_o,
    input  logic                ss_valid_i,
    output logic                ss_ready_o,
    input  logic [Order:0][7:0] ss_data_i,

    // Only with Kem. The exported key shares ss_data_i, and has a valid and a ready of its own.
    input  logic [1:0]  lock_i,
    input  kem_flags_t  kem_i,
    output kem_drives_t kem_o,
    input  logic [7:0]  pub_data_i,
    output logic [31:0] test_word_o
);

  request_t write, read;
  logic answer;

  msntrup_ip_axi #(.Evaluation(Evaluation), .Kem(Kem)) u_axi (
      .clk_i,
      .rst_ni,
      .awvalid_i(s_axi_awvalid),
      .awaddr_i (s_axi_awaddr),
      .wvalid_i (s_axi_wvalid),
      .wstrb_i  (s_axi_wstrb),
      .bvalid_o (s_axi_bvalid),
      .bready_i (s_axi_bready),
      .bresp_o  (s_axi_bresp),
      .arvalid_i(s_axi_arvalid),
      .araddr_i (s_axi_araddr),
      .rvalid_o (s_axi_rvalid),
      .rready_i (s_axi_rready),
      .rresp_o  (s_axi_rresp),
      .write_o  (write),
      .read_o   (read),
      .answer_o (answer)
  );

  assign s_axi_awready = write.valid;
  assign s_axi_wready  = write.valid;
  assign s_axi_arready = read.valid;

  // ---- Control

  state_e state;
  error_e error;
  logic command, test, reseed, seeded, wants_entropy, takes_entropy, alerted_q;
  logic [1:0] lock;
  logic [CommandOpcodeBits-1:0] opcode;
  logic [31:0] register_word;

  always_ff @(posedge clk_i) alerted_q <= kem_i.alert;

  msntrup_ip_registers #(.Order(Order), .P(P), .Evaluation(Evaluation), .Kem(Kem)) u_registers (
      .clk_i,
      .rst_ni,
      .write_i     (write),
      .bus_word_i  (s_axi_wdata[15:0]),
      .low_strobe_i(s_axi_wstrb[0]),
      .read_i      (read),
      .word_o      (register_word),
      .zeroize_i   (zeroize_i || kem_i.alert && !alerted_q),
      .zeroize_o,
      .test_o      (test),
      .lock_i,
      .lock_o      (lock),
      .wants_entropy_i(wants_entropy),
      .command_o   (command),
      .opcode_o    (opcode),
      .masks_off_o,
      .irq_o,
      .state_i     (state),
      .seeded_i    (seeded),
      .reseeding_i (entropy_ready_o),
      .error_i     (error)
  );

  msntrup_ip_seeder u_seeder (
      .write_i   (hits(write, RegSeed)),
      .bus_word_i(s_axi_wdata),
      .reseed_i  (reseed),
      .seeded_o  (seeded),
      .*
  );

  msntrup_pkg::wipe_t wipe;
  buffer_op_t [Order:0] lane_op;
  buffer_op_t public_op;
  logic [Order+1:0] reveal;
  logic key_sideload, secret_sideload, buffered_key_valid, collecting;

  msntrup_ip_sequencer #(.Order(Order), .P(P), .Kem(Kem)) u_sequencer (
      .zeroize_i        (zeroize_o),
      .seeded_i         (seeded),
      .write_i          (write),
      .read_i           (read),
      .command_i        (command),
      .opcode_i         (opcode),
      .test_i           (test),
      .lock_i           (lock),
      .wants_entropy_o  (wants_entropy),
      .takes_entropy_o  (takes_entropy),
      .state_o          (state),
      .error_o          (error),
      .reseed_o         (reseed),
      .wipe_o           (wipe),
      .lane_op_o        (lane_op),
      .public_op_o      (public_op),
      .reveal_o         (reveal),
      .key_sideload_o   (key_sideload),
      .secret_sideload_o(secret_sideload),
      .sk_valid_o       (buffered_key_valid),
      .ss_ready_o       (collecting),
      .*
  );

  assign sk_valid_o = buffered_key_valid || key_sideload && sideload_key_valid_i;
  assign sideload_key_ready_o = key_sideload && sk_ready_i;
  assign sideload_secret_valid_o = secret_sideload && ss_valid_i;
  assign ss_ready_o = collecting || secret_sideload && sideload_secret_ready_i;

  // ---- Buffers

  logic [31:0] public_word, public_answer;

  msntrup_ip_buffer #(.Words(public_words(P))) u_public (
      .clk_i,
      .wipe_i    (wipe),
      .op_i      (public_op),
      .bus_word_i(s_axi_wdata),
      .word_o    (public_word),
      .byte_i    (pub_data_i),
      .byte_o    (public_data_o)
  );

  if (Kem) begin : gen_kem
    always_ff @(posedge clk_i) public_answer <= reveal[Order+1] ? public_word : '0;

    msntrup_gated_flop #(.Width(32)) u_test_gate (
        .clk_i,
        .pass_i(takes_entropy),
        .d_i   (s_axi_wdata),
        .q_o   (test_word_o)
    );
  end else begin : gen_core
    logic unused_kem;
    assign unused_kem = ^{public_word, reveal[Order+1], takes_entropy};
    assign {public_answer, test_word_o} = '0;
  end

  logic [Order:0][31:0] revealed;

  for (genvar s = 0; s <= Order; s++) begin : gen_lane
    logic [31:0] word;
    logic [ 7:0] key_byte;

    msntrup_ip_buffer #(.Words(lane_words(P))) u_buffer (
        .clk_i,
        .wipe_i    (wipe),
        .op_i      (lane_op[s]),
        .bus_word_i(s_axi_wdata),
        .word_o    (word),
        .byte_i    (ss_data_i[s]),
        .byte_o    (key_byte)
    );

    msntrup_gated_flop #(.Width(32)) u_gate (
        .clk_i,
        .pass_i(reveal[s] && !zeroize_o),
        .d_i   (word),
        .q_o   (revealed[s])
    );

    assign sk_data_o[s] = key_sideload ? sideload_key_data_i[s] : key_byte;
    assign sideload_secret_data_o[s] = sideload_secret_valid_o ? ss_data_i[s] : '0;
  end

  // ---- Read data. It is zero between answers. A zeroize clears even a word that waits for RREADY.

  logic [31:0] answer_word;

  always_comb begin
    answer_word = register_word | public_answer;
    for (int s = 0; s <= Order; s++) answer_word |= revealed[s];
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || zeroize_o && read.address inside {RegSharedSecret, RegExportedKey}) begin
      s_axi_rdata <= '0;
    end else if (answer || s_axi_rready) begin
      s_axi_rdata <= answer ? answer_word : '0;
    end
  end

endmodule
