// SPDX-License-Identifier: Apache-2.0
// Streamlined NTRU Prime decapsulation without masking. It takes the same number of cycles for
// every key and ciphertext, but its power and radiation give the key away.
//
// The streams, the wipe and phase_o are those of the masked core, with one share. After a reset or
// zeroize_i it wipes for WipeCycles, takes sk and pk, and then serves any number of ciphertexts.
module msntrup_plain_core
  import msntrup_pkg::*;
  import msntrup_decode_pkg::*;
#(
    parameter  int P          = 761,
    parameter  int Lanes      = 128,  // multiply-accumulates a cycle; at most P are built
    localparam int WipeCycles = max(store_wipe_cycles(P), P + 4)
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       zeroize_i,
    output logic       zeroize_done_o,
    input  logic       sk_valid_i,
    output logic       sk_ready_o,
    input  logic [7:0] sk_data_i,       // f, 1/g, rho
    input  logic       pk_valid_i,
    output logic       pk_ready_o,
    input  logic [7:0] pk_data_i,       // h, hash4(h)
    input  logic       ct_valid_i,
    output logic       ct_ready_o,
    input  logic [7:0] ct_data_i,
    output logic       ss_valid_o,
    input  logic       ss_ready_i,
    output logic [7:0] ss_data_o,       // zero while not valid
    output logic [3:0] phase_o
);

  if (Lanes < 1) begin : gen_illegal
    $fatal(1, "msntrup_plain_core: Lanes must be 1 or more");
  end

  localparam int IndexBits = index_bits(P);
  localparam int SmallBytes = small_bytes(P);
  localparam int KeyBytes = sk_bytes(P);

  typedef logic [IndexBits-1:0] index_t;
  typedef logic [CoeffBits-1:0] coeff_t;
  typedef logic [index_bits(SmallBytes)-1:0] small_addr_t;
  typedef logic [index_bits(KeyBytes)-1:0] key_addr_t;

  wipe_t wipe;
  msntrup_wipe_control #(.Cycles(WipeCycles)) u_wipe (.clk_i, .rst_ni, .zeroize_i, .wipe_o(wipe));

  // The sequence of phases. A unit starts in the first cycle of its phase.
  phase_e phase_q, next_phase;
  logic entering_q, leave, take_sk, last_sk, multiplying, hashing;
  logic decoding, decoded, product_last, confirming, secret_taken;
  key_addr_t key_count_q;

  always_comb begin
    unique case (phase_q)
      PhaseLoadSecret:     {leave, next_phase} = {last_sk, PhaseLoadPublic};
      PhaseLoadPublic:     {leave, next_phase} = {decoding, PhasePrepareKey};
      PhasePrepareKey:     {leave, next_phase} = {decoded, PhaseLoadCiphertext};
      PhaseLoadCiphertext: {leave, next_phase} = {decoding, PhaseDecode};
      PhaseDecode:         {leave, next_phase} = {decoded, PhaseMultiplyF};
      PhaseMultiplyF:      {leave, next_phase} = {product_last, PhaseMultiplyGinv};
      PhaseMultiplyGinv:   {leave, next_phase} = {product_last, PhaseMultiplyH};
      PhaseMultiplyH:      {leave, next_phase} = {product_last, PhaseConfirm};
      PhaseConfirm:        {leave, next_phase} = {!confirming, PhaseSessionKey};
      default:             {leave, next_phase} = {secret_taken, PhaseLoadCiphertext};
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (wipe.active) begin
      phase_q <= PhaseLoadSecret;
      {entering_q, key_count_q} <= '0;
    end else begin
      if (leave) phase_q <= next_phase;
      entering_q <= leave;
      if (take_sk) key_count_q <= key_count_q + 1'b1;
    end
  end

  assign multiplying = phase_q inside {PhaseMultiplyF, PhaseMultiplyGinv, PhaseMultiplyH};
  assign hashing = phase_q inside {PhaseConfirm, PhaseSessionKey};
  assign sk_ready_o = phase_q == PhaseLoadSecret && !wipe.active;
  assign take_sk = sk_ready_o && sk_valid_i;
  assign last_sk = take_sk && key_count_q == key_addr_t'(KeyBytes - 1);
  assign zeroize_done_o = sk_ready_o && key_count_q == '0;
  assign phase_o = wipe.active ? PhaseWipe : ss_valid_o ? PhaseOutput : phase_q;

  // Public data.
  logic coeff_valid, canonical, public_re;
  index_t coeff_index;
  coeff_t coeff;
  logic [store_addr_bits(P)-1:0] public_addr;
  logic [7:0] public_byte;

  logic unused_corrupt;

  msntrup_public_store #(.P(P)) u_store (
      .clk_i,
      .wipe_i       (wipe),
      .take_pk_i    (entering_q && phase_q == PhaseLoadPublic),
      .take_ct_i    (entering_q && phase_q == PhaseLoadCiphertext),
      .pk_valid_i,
      .pk_ready_o,
      .pk_data_i,
      .ct_valid_i,
      .ct_ready_o,
      .ct_data_i,
      .decoding_o   (decoding),
      .coeff_valid_o(coeff_valid),
      .coeff_index_o(coeff_index),
      .coeff_o      (coeff),
      .done_o       (decoded),
      .canonical_o  (canonical),
      .byte_re_i    (public_re),
      .byte_addr_i  (public_addr),
      .byte_o       (public_byte),
      .corrupt_o    (unused_corrupt)
  );

  // The small secrets f, 1/g, rho and r, which the multiplier and the hashes read as bytes.
  logic tap_re, hash_re, product_valid;
  small_addr_t tap_addr, hash_addr, small_addr;
  key_addr_t key_base;
  index_t product_index;
  logic [1:0] product_code;
  logic [7:0] key_byte, r_byte;

  assign small_addr = hashing ? hash_addr : tap_addr;
  assign key_base = key_addr_t'(hashing ? 2 * SmallBytes
                              : phase_q == PhaseMultiplyGinv ? SmallBytes : 0);

  msntrup_wiped_ram #(
      .Width(8),
      .Depth(KeyBytes)
  ) u_key (
      .clk_i,
      .wipe_i (wipe),
      .we_i   (take_sk),
      .waddr_i(key_count_q),
      .wdata_i(sk_data_i),
      .re_i   (hash_re || (tap_re && phase_q != PhaseMultiplyH)),
      .raddr_i(key_base + key_addr_t'(small_addr)),
      .rdata_o(key_byte)
  );

  msntrup_plain_short #(.P(P)) u_r (
      .clk_i,
      .wipe_i (wipe),
      .valid_i(product_valid && phase_q == PhaseMultiplyGinv),
      .index_i(product_index),
      .code_i (product_code),
      .re_i   (hash_re || (tap_re && phase_q == PhaseMultiplyH)),
      .addr_i (small_addr),
      .byte_o (r_byte)
  );

  // The three products: e = 3 f c, r = e / g and Round(h r).
  logic operand_re, differs, matches_q;
  index_t operand_addr;
  coeff_t operand, product_rounded;

  msntrup_plain_operands #(.P(P)) u_operands (
      .clk_i,
      .wipe_i           (wipe),
      .phase_i          (phase_q),
      .coeff_valid_i    (coeff_valid),
      .coeff_index_i    (coeff_index),
      .coeff_i          (coeff),
      .product_valid_i  (product_valid),
      .product_index_i  (product_index),
      .product_rounded_i(product_rounded),
      .product_code_i   (product_code),
      .re_i             (operand_re),
      .addr_i           (operand_addr),
      .operand_o        (operand),
      .differs_o        (differs)
  );

  msntrup_plain_multiplier #(
      .P    (P),
      .Lanes(Lanes < P ? Lanes : P)
  ) u_multiplier (
      .clk_i,
      .wipe_i      (wipe),
      .start_i     (entering_q && multiplying),
      .triple_i    (phase_q == PhaseMultiplyF),
      .big_re_o    (operand_re),
      .big_addr_o  (operand_addr),
      .big_i       (operand),
      .small_re_o  (tap_re),
      .small_addr_o(tap_addr),
      .small_i     (phase_q == PhaseMultiplyH ? r_byte : key_byte),
      .valid_o     (product_valid),
      .index_o     (product_index),
      .rounded_o   (product_rounded),
      .code_o      (product_code),
      .last_o      (product_last)
  );

  // Equal coefficients mean equal bytes only if the ciphertext's bytes are canonical.
  always_ff @(posedge clk_i) begin
    if (wipe.active) matches_q <= 1'b0;
    else matches_q <= decoded ? canonical : matches_q && !differs;
  end

  msntrup_plain_hashes #(.P(P)) u_hashes (
      .clk_i,
      .wipe_i       (wipe),
      .start_i      (entering_q && phase_q == PhaseConfirm),
      .matches_i    (matches_q),
      .small_re_o   (hash_re),
      .small_addr_o (hash_addr),
      .r_i          (r_byte),
      .rho_i        (key_byte),
      .public_re_o  (public_re),
      .public_addr_o(public_addr),
      .public_i     (public_byte),
      .confirming_o (confirming),
      .ss_valid_o,
      .ss_ready_i,
      .ss_data_o,
      .done_o       (secret_taken)
  );

endmodule
