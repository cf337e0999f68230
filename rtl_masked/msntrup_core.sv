// SPDX-License-Identifier: Apache-2.0
// Masked Streamlined NTRU Prime decapsulation. docs/datasheet.md has the ports and their protocol.
//
// Function:  takes a key once (sk in shares, then pk), and then gives the shared secret, in shares,
//            for any number of ciphertexts. Reset or zeroize_i starts a wipe of WipeCycles.
// Latency:   the same for every key and ciphertext. Every stream may stall.
// Random:    RandomBits fresh bits in every cycle, from registers, also during reset and wipe.
// Security:  probing with glitches and transitions at order Order; see docs/security.md.
//            Hardened raises the cost of attacks of higher order; see docs/architecture.md.
module msntrup_core
  import msntrup_pkg::*;
  import msntrup_core_pkg::*;
  import msntrup_schedule_pkg::*;
#(
    parameter int Order          = 1,
    parameter int P              = 761,
    parameter int RqTaps         = 3,    // secret coefficients in one row of the R/q product
    parameter int RqRows         = 20,   // at most: those that save a sweep and find random bits
    parameter int R3Lanes        = 96,   // at most, likewise
    parameter int HashWidth      = 32,   // of the SHA-512 datapath
    parameter int ReducerSharing = 1,    // the reducer's gadgets that take turns on a random bit
    parameter int R3Group        = 2,    // the lanes that one sharing of a term drives, if Hardened
    parameter int Hardened       = 1,    // 0 is a control for attacks: a few traces give its key
    parameter int R3Split        = 1,    // pairs of blocks share a product, where that is faster
    parameter int HashRound      = 0,    // its cycles, if random bits allow; 0 keeps to HPC2
    parameter int Overlap        = 0,    // the hash and the reducer work beside the products
    parameter int Blinded        = 0,    // re-encryption takes h in two random halves

    localparam int RandomBits = core_random_bits(
        Order, P, RqTaps, RqRows, R3Lanes, HashWidth, ReducerSharing, R3Group, Hardened, R3Split,
        HashRound, Overlap, Blinded
    )
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  zeroize_i,
    output logic                  zeroize_done_o,
    input  logic [RandomBits-1:0] rnd_i,
    output logic [3:0]            phase_o,

    input  logic                sk_valid_i,
    output logic                sk_ready_o,
    input  logic [Order:0][7:0] sk_data_i,

    input  logic       pk_valid_i,
    output logic       pk_ready_o,
    input  logic [7:0] pk_data_i,

    input  logic       ct_valid_i,
    output logic       ct_ready_o,
    input  logic [7:0] ct_data_i,

    output logic                ss_valid_o,
    input  logic                ss_ready_i,
    output logic [Order:0][7:0] ss_data_o
);

  localparam setting_t Setting = '{
      P, RqTaps, RqRows, R3Lanes, HashWidth, ReducerSharing, R3Group, Hardened, R3Split, HashRound,
      Overlap, Blinded, 0
  };
  msntrup_setting_check #(.Order(Order), .Setting(Setting)) u_check ();

  localparam sizes_t Sizes = core_sizes(Setting);
  localparam int Pairs = msntrup_gadget_pkg::pairs(Order);
  localparam int Zeros = Sizes.zero_bits;
  localparam int Rows = Sizes.rows;
  localparam int Lanes = Sizes.lanes;
  localparam int Group = Sizes.group;
  localparam int ChoiceBits = msntrup_rq_pkg::table_entries(RqTaps) + 1;
  localparam int R3Span = msntrup_r3_pkg::filter_span(Lanes, Group);
  localparam int WipeCycles = core_wipe_cycles(P, Rows, R3Span, HashWidth);
  localparam bit Overlaps = Overlap == 1;
  localparam bit HashesBeside = Zeros + Sizes.hash_bits + Sizes.factor_bits <= Sizes.bus;
  localparam bit LateHash =
      !Overlaps && msntrup_sha512_engine_pkg::is_short_round(HashWidth, Sizes.hash_round);

  // ---- Schedule

  wipe_t wipe;
  logic [StepBits-1:0] step;
  step_t now;
  status_t status;
  owners_t owners;
  phase_e phase;
  msntrup_byte_pkg::count_t count;
  logic start, tick, unused_done, at_rest;

  assign now = step_table(step, Overlaps, HashesBeside);
  assign phase_o = phase;
  assign zeroize_done_o = sk_ready_o && count == '0;

  msntrup_schedule #(
      .P          (P),
      .WipeCycles (WipeCycles),
      .DrainCycles(core_drain_cycles(Rows, R3Span)),
      .ScaleCycles(msntrup_rq_pkg::montgomery_steps(modulus(P), Sizes.terms)),
      .HashCycles (msntrup_sha512_engine_pkg::drain_cycles(HashWidth) + int'(LateHash))
  ) u_schedule (
      .now_i     (now),
      .status_i  (status),
      .own_tick_i(1'b0),
      .own_done_i(1'b0),
      .wipe_o    (wipe),
      .step_o    (step),
      .start_o   (start),
      .tick_o    (tick),
      .done_o    (unused_done),
      .count_o   (count),
      .owners_o  (owners),
      .phase_o   (phase),
      .at_rest_o (at_rest),
      .*
  );

  // ---- Random bits

  localparam int FallbackBits = msntrup_byte_pkg::FallbackBits * Pairs;

  logic [msntrup_byte_pkg::ByteUnitBits*Pairs-1:0] bytes_rnd;
  logic [Sizes.factor_bits*Pairs-1:0] factor_rnd;
  logic [Sizes.product_bits*Pairs-1:0] product_rnd;
  logic [Sizes.reducer_bits*Pairs-1:0] reducer_rnd;
  logic [Sizes.r3_bits*Pairs-1:0] r3_rnd;
  logic [Sizes.hash_bits*Pairs-1:0] hash_rnd;
  logic [Sizes.tally_bits*Pairs-1:0] tally_rnd;
  logic [Order:0][ChoiceBits-1:0] zero;

  msntrup_random_bus #(
      .Order    (Order),
      .Sizes    (Sizes),
      .Overlap  (Overlaps),
      .ZeroWidth(ChoiceBits),
      .LateHash (LateHash)
  ) u_bus (
      .clk_i,
      .owners_i (owners),
      .at_rest_i(at_rest),
      .rnd_i,
      .bytes_o  (bytes_rnd),
      .factor_o (factor_rnd),
      .product_o(product_rnd),
      .reducer_o(reducer_rnd),
      .r3_o     (r3_rnd),
      .hash_o   (hash_rnd),
      .tally_o  (tally_rnd),
      .zero_o   (zero)
  );

  // ---- Public front end

  logic coeff_valid, canonical;
  logic [index_bits(P)-1:0] coeff_index;
  logic [CoeffBits-1:0] coeff;
  logic [7:0] store_byte, message_byte;
  msntrup_byte_pkg::access_t compare_read, message_read, store_read;

  logic unused_addr, unused_parity;
  assign unused_addr = ^store_read.addr;
  assign store_read = Overlaps ? compare_read : compare_read | message_read;

  msntrup_public_store #(.P(P)) u_store (
      .wipe_i       (wipe),
      .take_pk_i    (start && now.store == StoreTakePk),
      .take_ct_i    (start && now.store == StoreTakeCt),
      .decoding_o   (status.decoding),
      .coeff_valid_o(coeff_valid),
      .coeff_index_o(coeff_index),
      .coeff_o      (coeff),
      .done_o       (status.decoded),
      .canonical_o  (canonical),
      .byte_re_i    (store_read.enable),
      .byte_addr_i  (store_read.addr[msntrup_decode_pkg::store_addr_bits(P)-1:0]),
      .byte_o       (store_byte),
      .corrupt_o    (unused_parity),
      .*
  );

  if (Overlaps) begin : gen_copy
    localparam int PublicKey = msntrup_byte_pkg::public_key_offset(P);

    msntrup_public_copy #(.Bytes(msntrup_decode_pkg::store_bytes(P))) u_copy (
        .clk_i,
        .wipe_i (wipe),
        .open_i (msntrup_byte_pkg::access(
            start && now.store != StoreIdle, now.store == StoreTakePk ? PublicKey : 0, '0
        )),
        .count_i({1'b0, pk_valid_i && pk_ready_o || ct_valid_i && ct_ready_o}),
        .bytes_i({2{ct_ready_o ? ct_data_i : pk_data_i}}),
        .read_i (message_read),
        .byte_o (message_byte)
    );
  end else begin : gen_no_copy
    assign message_byte = store_byte;
  end

  // ---- Secret bytes and the hash

  logic factor_valid, tap_valid, r_valid, hash_mismatch_valid, verdict_stands;
  logic [Order:0][1:0] factor, r;
  logic [Order:0] equal, hash_mismatch, unused_corrupt;
  logic msg_valid, msg_ready, msg_end, digest_valid, digest_ready;
  logic [Order:0][7:0] secret_byte, msg_data, digest_data;

  // Other bytes for the same c are rejected, whatever the comparison says.
  assign verdict_stands = canonical || now.phase != PhaseSessionKey;
  assign ss_data_o = ss_valid_o ? secret_byte : '0;

  msntrup_byte_unit #(.Order(Order), .P(P), .Trits(Sizes.trits), .Overlap(Overlaps)) u_bytes (
      .clk_i,
      .wipe_i          (wipe),
      .op_i            (now.bytes),
      .hash_op_i       (now.hash),
      .start_i         (start),
      .tick_i          (tick),
      .count_i         (count),
      .rnd_i           (bytes_rnd),
      .fallback_rnd_i  (factor_rnd[FallbackBits-1:0]),
      .done_o          (status.bytes_done),
      .hash_fed_o      (status.hash_fed),
      .hash_busy_o     (status.hash_busy),
      .corrupt_o       (unused_corrupt),
      .data_i          (sk_data_i),
      .data_o          (secret_byte),
      .compare_read_o  (compare_read),
      .compare_rdata_i (store_byte),
      .message_read_o  (message_read),
      .message_rdata_i (message_byte),
      .factor_valid_o  (factor_valid),
      .tap_valid_o     (tap_valid),
      .trit_o          (factor),
      .trit_valid_i    (r_valid),
      .trit_i          (r),
      .verdict_i       (verdict_stands ? equal : '0),
      .mismatch_valid_o(hash_mismatch_valid),
      .mismatch_o      (hash_mismatch),
      .msg_valid_o     (msg_valid),
      .msg_ready_i     (msg_ready),
      .msg_data_o      (msg_data),
      .msg_end_o       (msg_end),
      .digest_valid_i  (digest_valid),
      .digest_ready_o  (digest_ready),
      .digest_data_i   (digest_data)
  );

  // The schedule knows when the hash works.
  logic unused_hash_busy;

  msntrup_sha512 #(
      .Order      (Order),
      .DigitWidth (HashWidth),
      .DigestBytes(HashBytes),
      .LengthBits ($clog2(2 + HashBytes + ct_bytes(P))),
      .RoundCycles(Sizes.hash_round),
      .Steady     (1)
  ) u_sha512 (
      .clk_i,
      .rst_ni,
      // It holds the shared secret, so it is wiped once that has been taken.
      .zeroize_i     (zeroize_i || start && now.ending == EndScrubbed),
      .zeroize_done_o(status.hash_wiped),
      .rnd_i         (hash_rnd),
      .busy_o        (unused_hash_busy),
      .msg_valid_i   (msg_valid),
      .msg_ready_o   (msg_ready),
      .msg_data_i    (msg_data),
      .msg_end_i     (msg_end),
      .digest_valid_o(digest_valid),
      .digest_ready_i(digest_ready),
      .digest_data_o (digest_data)
  );

  // ---- Products

  logic reduced_valid, unused_value_valid, unused_operand_parity;
  logic [index_bits(P)-1:0] e_index;
  logic [Order:0][1:0] e;
  logic [Order:0][CoeffBits-1:0] unused_value;
  logic [Order:0] coeff_mismatch, nonzero;

  msntrup_rq_unit #(
      .Order   (Order),
      .P       (P),
      .Taps    (RqTaps),
      .Rows    (Rows),
      .Sharing (ReducerSharing),
      .Hardened(Hardened == 1),
      .Direct  (Overlaps),
      .Blinded (Blinded == 1)
  ) u_rq (
      .clk_i,
      .wipe_i       (wipe),
      .op_i         (now.rq),
      .start_i      (start),
      .busy_o       (status.rq_busy),
      .corrupt_o    (unused_operand_parity),
      .factor_rnd_i (factor_rnd[$high(factor_rnd):FallbackBits]),
      .product_rnd_i(product_rnd),
      .reducer_rnd_i(reducer_rnd),
      .reducing_i   ((owners & ToReducer) != '0),
      .zero_i       (zero),
      .coeff_valid_i(coeff_valid),
      .coeff_index_i(coeff_index),
      .coeff_i      (coeff),
      .trit_valid_i (factor_valid),
      .trit_i       (factor),
      .blind_valid_i(1'b0),
      .blind_index_i('0),
      .blind_i      ('0),
      .value_valid_o(unused_value_valid),
      .value_o      (unused_value),
      .valid_o      (reduced_valid),
      .index_o      (e_index),
      .trit_o       (e),
      .mismatch_o   (coeff_mismatch)
  );

  msntrup_r3_multiplier #(
      .Order   (Order),
      .P       (P),
      .Lanes   (Lanes),
      .Group   (Group),
      .ZeroBits(ChoiceBits),
      .Split   (Sizes.split == 1),
      .Drains  (!Overlaps)
  ) u_r3 (
      .clk_i,
      .wipe_i     (wipe),
      .rnd_i      (r3_rnd),
      .zero_i     (zero),
      .e_valid_i  (reduced_valid),
      .e_index_i  (e_index),
      .e_i        (e),
      .tap_valid_i(tap_valid),
      .tap_i      (factor),
      .op_i       (now.r3),
      .start_i    (start),
      .done_o     (status.r3_done),
      .valid_o    (r_valid),
      .trit_o     (r)
  );

  // ---- One tally checks the weight of r, and later that nothing differs from the ciphertext.

  for (genvar s = 0; s <= Order; s++) begin : gen_nonzero
    assign nonzero[s] = ^r[s];
  end

  msntrup_tally #(.Order(Order), .P(P)) u_tally (
      .clk_i,
      .op_i   (now.tally),
      .start_i(start),
      .valid_i(r_valid || reduced_valid || hash_mismatch_valid),
      .bit_i  (r_valid ? nonzero : reduced_valid ? coeff_mismatch : hash_mismatch),
      .rnd_i  (tally_rnd),
      .done_o (status.tally_done),
      .equal_o(equal)
  );

`ifdef MSNTRUP_ASSERT
  msntrup_assert #(.Rule("one stream is open at a time")) u_assert_streams (
      .clk_i,
      .broken_i(!$onehot0({sk_ready_o, pk_ready_o, ct_ready_o, ss_valid_o}))
  );

  msntrup_assert_stream #(.Width($bits(ss_data_o))) u_assert_ss (
      .clk_i,
      .clear_i(!rst_ni || zeroize_i),
      .valid_i(ss_valid_o),
      .ready_i(ss_ready_i),
      .data_i (ss_data_o)
  );
`endif

endmodule
