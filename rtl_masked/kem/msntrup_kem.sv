// SPDX-License-Identifier: Apache-2.0
// Masked Streamlined NTRU Prime: key generation, encapsulation and decapsulation.
// docs/masked-kem.md has the ports and their protocol.
//
// Function:  each command moves its streams in a fixed order. Secrets enter and leave in shares,
//            and are drawn from the entropy stream. Reset, zeroize_i or an alert starts a wipe.
// Latency:   the same for all data, but that each public retry of a key adds a fixed time.
// Random:    RandomBits fresh bits in every cycle, from registers, also during reset and wipe.
// Security:  probing with glitches and transitions at order Order, given the words that u_port
//            reveals; see docs/security.md. Protected adds the checks of docs/faults.md.
module msntrup_kem
  import msntrup_pkg::*;
  import msntrup_core_pkg::*;
  import msntrup_schedule_pkg::*;
  import msntrup_masked_kem_pkg::*;
#(
    parameter int Order     = 1,
    parameter int P         = 761,
    parameter int Protected = 1,
    parameter int Stages    = 12,   // of the public inversion in R/q
    // As in msntrup_core, with Overlap.
    parameter int RqTaps    = 3,
    parameter int RqRows    = 20,
    parameter int R3Lanes   = 64,
    parameter int HashWidth = 32,
    parameter int R3Group   = 2,
    parameter int Hardened  = 1,
    parameter int R3Split   = 1,
    parameter int HashRound = 0,
    parameter int Blinded   = 0,

    localparam setting_t Setting = kem_setting(
        P, RqTaps, RqRows, R3Lanes, HashWidth, R3Group, Hardened, R3Split, HashRound, Blinded
    ),
    localparam int RandomBits = kem_random_bits(Order, Setting, Protected == 1)
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  zeroize_i,
    output logic                  zeroize_done_o,
    input  logic [RandomBits-1:0] rnd_i,
    output logic [4:0]            phase_o,
    output logic                  keyed_o,
    output logic                  retry_o,
    output logic                  alert_o,

    input  logic       cmd_valid_i,
    output logic       cmd_ready_o,
    input  logic [2:0] cmd_op_i,

    input  logic                 entropy_valid_i,
    output logic                 entropy_ready_o,
    input  logic [Order:0][31:0] entropy_data_i,

    input  logic                sk_valid_i,
    output logic                sk_ready_o,
    input  logic [Order:0][7:0] sk_data_i,

    input  logic       pk_valid_i,
    output logic       pk_ready_o,
    input  logic [7:0] pk_data_i,

    input  logic       ct_valid_i,
    output logic       ct_ready_o,
    input  logic [7:0] ct_data_i,

    output logic       pub_valid_o,
    input  logic       pub_ready_i,
    output logic [7:0] pub_data_o,

    output logic                key_valid_o,
    input  logic                key_ready_i,
    output logic [Order:0][7:0] key_data_o,

    output logic                ss_valid_o,
    input  logic                ss_ready_i,
    output logic [Order:0][7:0] ss_data_o
);

  import msntrup_byte_pkg::access;
  import msntrup_byte_pkg::access_t;

  msntrup_setting_check #(.Order(Order), .Setting(Setting)) u_check ();

  if (!(Protected inside {0, 1})) begin : gen_illegal_protected
    $fatal(1, "msntrup_kem: Protected must be 0 or 1");
  end
  if (Stages < 1 || Stages > 32) begin : gen_illegal_stages
    $fatal(1, "msntrup_kem: Stages must be between 1 and 32");
  end

  localparam sizes_t Sizes = core_sizes(Setting);
  localparam bit Guarded = Protected == 1;
  localparam int Pairs = msntrup_gadget_pkg::pairs(Order);
  localparam int BusBits = Sizes.bus * Pairs;
  localparam int ChoiceBits = msntrup_rq_pkg::table_entries(RqTaps) + 1;
  localparam int R3Span = msntrup_r3_pkg::filter_span(Sizes.lanes, Sizes.group);
  localparam int WipeCycles =
      core_wipe_cycles(P, Sizes.rows, R3Span, HashWidth) + 9 * max(Stages, UnitInverterWidth);
  // The uniform draws w stand for u = 2 (w - BlindOffset) / 4^BlindShift.
  /* verilator lint_off UNUSEDPARAM */
  localparam int BlindOffset = msntrup_rq_pkg::table_bias(modulus(P));
  localparam int BlindShift = msntrup_rq_pkg::montgomery_steps(modulus(P), Sizes.terms);
  /* verilator lint_on UNUSEDPARAM */

  typedef logic [index_bits(P)-1:0] index_t;
  typedef logic [Order:0][1:0] trit_t;
  typedef logic [Order:0][CoeffBits-1:0] value_t;

  // ---- Control. A protected KEM has it twice, and opens no stream while the two differ.

  localparam int Copies = Guarded ? 2 : 1;

  /* verilator lint_off UNUSEDSIGNAL */
  control_state_t [Copies-1:0] states;
  owners_t [Copies-1:0] all_owners;
  entry_t [Copies-1:0] entries;
  answers_t [Copies-1:0] all_answers;
  logic [Copies-1:0] ticks, rests;
  entry_t entry;
  step_t now;
  /* verilator lint_on UNUSEDSIGNAL */

  status_t status;
  own_status_t own_status;
  answers_t answers;
  wipe_t wipe;
  owners_t owners;
  msntrup_byte_pkg::count_t count;
  logic zeroize, agree, start, tick, at_rest;

  for (genvar copy = 0; copy < Copies; copy++) begin : gen_control
    msntrup_kem_control #(
        .P         (P),
        .Sizes     (Sizes),
        .HashWidth (HashWidth),
        .WipeCycles(WipeCycles),
        .Guarded   (Guarded)
    ) u_control (
        .clk_i,
        .rst_ni,
        .zeroize_i   (zeroize),
        .halted_i    (alert_o),
        .offers_i    ({
          cmd_valid_i, entropy_valid_i, sk_valid_i, pk_valid_i, pub_ready_i, key_ready_i, ss_ready_i
        }),
        .command_i   (cmd_op_i),
        .status_i    (status),
        .own_status_i(own_status),
        .state_o     (states[copy]),
        .owners_o    (all_owners[copy]),
        .now_o       (entries[copy]),
        .answers_o   (all_answers[copy]),
        .tick_o      (ticks[copy]),
        .at_rest_o   (rests[copy])
    );
  end

  assign {entry, owners, tick, at_rest} = {entries[0], all_owners[0], ticks[0], rests[0]};
  assign {now, wipe, count, start} = {entry.core, states[0].wipe, states[0].count, states[0].start};
  assign agree = states[0] == states[Copies-1];
  assign answers = agree && !alert_o ? all_answers[0] : '0;

  assign {cmd_ready_o, entropy_ready_o} = {answers.command, answers.entropy};
  assign sk_ready_o = answers.sk;
  assign {pub_valid_o, key_valid_o, ss_valid_o} = {answers.pub, answers.key, answers.ss};
  assign {phase_o, keyed_o} = {entry.stage, states[0].keyed};
  assign zeroize_done_o = entry.ending == OwnCommand && !start && !states[0].used;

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
      .Overlap  (1'b1),
      .ZeroWidth(ChoiceBits)
  ) u_bus (
      .clk_i,
      .owners_i (owners),
      .at_rest_i(at_rest),
      .rnd_i    (rnd_i[BusBits-1:0]),
      .bytes_o  (bytes_rnd),
      .factor_o (factor_rnd),
      .product_o(product_rnd),
      .reducer_o(reducer_rnd),
      .r3_o     (r3_rnd),
      .hash_o   (hash_rnd),
      .tally_o  (tally_rnd),
      .zero_o   (zero)
  );

  // The sampler takes turns with the products. The reveal has bits of its own.
  localparam int SamplerBits = msntrup_sampler_pkg::sampler_bits(P) * Pairs;
  localparam int RevealBits = CoeffBits * Pairs;

  logic [SamplerBits-1:0] sampler_rnd;
  logic [RevealBits-1:0] reveal_rnd;
  assign sampler_rnd = (owners & ToSampler) != '0 ? rnd_i[Sizes.zero_bits*Pairs+:SamplerBits] : '0;
  assign reveal_rnd = (owners & ToReveal) != '0 ? rnd_i[BusBits+:RevealBits] : '0;

  // ---- Public data

  logic store_ready, padding, decoded_valid, canonical, store_corrupt, host_byte;
  index_t decoded_index;
  logic [CoeffBits-1:0] decoded;
  logic [7:0] store_byte, message_byte;
  /* verilator lint_off UNUSEDSIGNAL */
  access_t compare_read;
  /* verilator lint_on UNUSEDSIGNAL */
  access_t message_read, send_read;

  assign padding = states[0].step == KemPadPeer;
  assign pk_ready_o = store_ready && (answers.peer || states[0].step == StepLoadPublic);
  assign host_byte = pk_valid_i && pk_ready_o || ct_valid_i && ct_ready_o;

  msntrup_public_store #(.P(P), .Parity(Guarded)) u_store (
      .wipe_i       (wipe),
      .take_pk_i    (start && now.store == StoreTakePk),
      .take_ct_i    (start && now.store == StoreTakeCt),
      .pk_valid_i   (pk_valid_i || padding),
      .pk_ready_o   (store_ready),
      .pk_data_i    (padding ? '0 : pk_data_i),
      .decoding_o   (status.decoding),
      .coeff_valid_o(decoded_valid),
      .coeff_index_o(decoded_index),
      .coeff_o      (decoded),
      .done_o       (status.decoded),
      .canonical_o  (canonical),
      .byte_re_i    (compare_read.enable),
      .byte_addr_i  (compare_read.addr[msntrup_decode_pkg::store_addr_bits(P)-1:0]),
      .byte_o       (store_byte),
      .corrupt_o    (store_corrupt),
      .*
  );

  logic revealed_valid, invertible, coeff_valid, digit_valid, inverse_valid;
  logic [CoeffBits-1:0] revealed, coeff;
  index_t coeff_index, inverse_index;
  logic [1:0] digit, inverse, made_count;
  logic [1:0][7:0] made_bytes;

  msntrup_public_unit #(.P(P), .Trits(Sizes.trits), .Stages(Stages)) u_public (
      .clk_i,
      .wipe_i          (wipe),
      .op_i            (entry.open),
      .start_i         (start),
      .count_i         (count),
      .busy_o          (own_status.public_busy),
      .inverting_o     (own_status.inverting),
      .invertible_o    (invertible),
      .revealed_valid_i(revealed_valid),
      .revealed_i      (revealed),
      .decoded_valid_i (decoded_valid),
      .decoded_index_i (decoded_index),
      .decoded_i       (decoded),
      .coeff_valid_o   (coeff_valid),
      .coeff_index_o   (coeff_index),
      .coeff_o         (coeff),
      .digit_valid_o   (digit_valid),
      .digit_o         (digit),
      .inverse_valid_o (inverse_valid),
      .inverse_index_o (inverse_index),
      .inverse_o       (inverse),
      .byte_count_o    (made_count),
      .bytes_o         (made_bytes)
  );

  // The only register by which data steers the program. The proof follows both of its values.
  logic deciding;
  assign deciding = entry.ending == OwnDecision;
  assign own_status.retry = retry_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || zeroize || entry.ending == OwnCommand) retry_o <= 1'b0;
    else if (deciding && start) retry_o <= !invertible;
  end

  localparam int KeyPlace = msntrup_byte_pkg::public_key_offset(P);
  localparam int PeerPlace = msntrup_byte_pkg::peer_hash_offset(P);

  assign send_read = access(
      entry.ending == OwnPublicSent && (start || tick),
      states[0].step == KemSendPublicKey ? KeyPlace : 0,
      start ? '0 : count + 1'b1
  );
  assign pub_data_o = pub_valid_o ? message_byte : '0;

  msntrup_public_copy #(.Bytes(PeerPlace + HashBytes)) u_copy (
      .clk_i,
      .wipe_i (wipe),
      .open_i (access(
          start && entry.place != PlaceSame,
          entry.place == PlaceKey ? KeyPlace : entry.place == PlacePeerHash ? PeerPlace : 0,
          '0
      )),
      .count_i(host_byte ? 2'd1 : made_count),
      .bytes_i(host_byte ? {2{ct_ready_o ? ct_data_i : pk_data_i}} : made_bytes),
      .read_i (message_read | send_read),
      .byte_o (message_byte)
  );

  // ---- Secrets from entropy

  logic sampled_valid, blind_valid;
  index_t sampled_index;
  trit_t sampled;
  value_t blind;
  logic [Order:0][7:0] secret_in;

  msntrup_sampler_unit #(.Order(Order), .P(P)) u_sampler (
      .clk_i,
      .wipe_i       (wipe),
      .rnd_i        (sampler_rnd),
      .write_i      (entry.ending == OwnEntropy && tick &&
                     now.bytes == msntrup_byte_pkg::BytesIdle),
      .windex_i     (index_t'(count)),
      .word_i       (entropy_data_i),
      .op_i         (entry.sample),
      .start_i      (start),
      .busy_o       (own_status.sampling),
      .index_o      (sampled_index),
      .trit_valid_o (sampled_valid),
      .trit_o       (sampled),
      .value_valid_o(blind_valid),
      .value_o      (blind)
  );

  for (genvar s = 0; s <= Order; s++) begin : gen_secret_in
    assign secret_in[s] = entry.ending == OwnEntropy ? entropy_data_i[s][7:0] : sk_data_i[s];
  end

  // ---- Secret bytes and the hash

  logic factor_valid, tap_valid, r_valid, hash_mismatch_valid;
  trit_t factor, r;
  logic [Order:0] equal, verdict, hash_mismatch, corrupt;
  logic msg_valid, msg_ready, msg_end, digest_valid, digest_ready;
  logic [Order:0][7:0] secret_byte, msg_data, digest_data;

  // Only a decapsulation has a weight to doubt, and other bytes for the same c to reject.
  always_comb begin
    if (states[0].step >= KemIdle) verdict = (Order + 1)'(1);
    else verdict = canonical || now.phase != PhaseSessionKey ? equal : '0;
  end

  assign ss_data_o  = ss_valid_o ? secret_byte : '0;
  assign key_data_o = key_valid_o ? secret_byte : '0;

  msntrup_byte_unit #(
      .Order  (Order),
      .P      (P),
      .Trits  (Sizes.trits),
      .Overlap(1'b1),
      .Kem    (1'b1),
      .Parity (Guarded)
  ) u_bytes (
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
      .corrupt_o       (corrupt),
      .data_i          (secret_in),
      .data_o          (secret_byte),
      .compare_read_o  (compare_read),
      .compare_rdata_i (store_byte),
      .message_read_o  (message_read),
      .message_rdata_i (message_byte),
      .factor_valid_o  (factor_valid),
      .tap_valid_o     (tap_valid),
      .trit_o          (factor),
      .trit_valid_i    (r_valid || sampled_valid),
      .trit_i          (r_valid ? r : sampled),
      .verdict_i       (verdict),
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

  logic hashing;

  msntrup_sha512 #(
      .Order      (Order),
      .DigitWidth (HashWidth),
      .DigestBytes(HashBytes),
      .LengthBits ($clog2(2 + max(HashBytes + ct_bytes(P), rq_bytes(P)))),
      .RoundCycles(Sizes.hash_round),
      .Steady     (1)
  ) u_sha512 (
      .clk_i,
      .rst_ni,
      // It holds the shared secret, so it is wiped once that has been taken.
      .zeroize_i     (zeroize || start && now.ending == EndScrubbed),
      .zeroize_done_o(status.hash_wiped),
      .rnd_i         (hash_rnd),
      .busy_o        (hashing),
      .msg_valid_i   (msg_valid),
      .msg_ready_o   (msg_ready),
      .msg_data_i    (msg_data),
      .msg_end_i     (msg_end),
      .digest_valid_o(digest_valid),
      .digest_ready_i(digest_ready),
      .digest_data_o (digest_data)
  );

  // ---- Products

  logic reduced_valid, value_valid, operand_corrupt;
  index_t e_index;
  trit_t e;
  value_t value;
  logic [Order:0] coeff_mismatch, nonzero;

  msntrup_rq_unit #(
      .Order   (Order),
      .P       (P),
      .Taps    (RqTaps),
      .Rows    (Sizes.rows),
      .Hardened(Hardened == 1),
      .Direct  (1'b1),
      .Blinded (Blinded == 1),
      .Kem     (1'b1),
      .Parity  (Guarded)
  ) u_rq (
      .clk_i,
      .wipe_i       (wipe),
      .op_i         (now.rq),
      .start_i      (start),
      .busy_o       (status.rq_busy),
      .corrupt_o    (operand_corrupt),
      .factor_rnd_i (factor_rnd[$high(factor_rnd):FallbackBits]),
      .product_rnd_i(product_rnd),
      .reducer_rnd_i(reducer_rnd),
      .reducing_i   ((owners & ToReducer) != '0),
      .zero_i       (zero),
      .coeff_valid_i(coeff_valid),
      .coeff_index_i(coeff_index),
      .coeff_i      (coeff),
      .trit_valid_i (digit_valid || factor_valid && entry.open != PublicTakeUnit),
      .trit_i       (digit_valid ? trit_t'(digit) : factor),
      .blind_valid_i(blind_valid),
      .blind_index_i(sampled_index),
      .blind_i      (blind),
      .value_valid_o(value_valid),
      .value_o      (value),
      .valid_o      (reduced_valid),
      .index_o      (e_index),
      .trit_o       (e),
      .mismatch_o   (coeff_mismatch)
  );

  msntrup_r3_multiplier #(
      .Order   (Order),
      .P       (P),
      .Lanes   (Sizes.lanes),
      .Group   (Sizes.group),
      .ZeroBits(ChoiceBits),
      .Split   (Sizes.split == 1),
      .Drains  (1'b0)
  ) u_r3 (
      .clk_i,
      .wipe_i     (wipe),
      .rnd_i      (r3_rnd),
      .zero_i     (zero),
      .e_valid_i  (reduced_valid || sampled_valid || inverse_valid),
      .e_index_i  (reduced_valid ? e_index : sampled_valid ? sampled_index : inverse_index),
      .e_i        (reduced_valid ? e : sampled_valid ? sampled : trit_t'(inverse)),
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

  // ---- What becomes public

  msntrup_reveal_port #(.Order(Order), .P(P)) u_port (
      .clk_i,
      .op_i         (entry.open),
      .count_i      (count),
      .rnd_i        (reveal_rnd),
      .value_valid_i(value_valid),
      .value_i      (value),
      .trit_valid_i (factor_valid),
      .trit_i       (factor),
      .byte_i       (secret_byte),
      .busy_o       (own_status.revealing),
      .valid_o      (revealed_valid),
      .word_o       (revealed)
  );

  // ---- Faults

  if (Guarded) begin : gen_guard
    localparam int GuardLow = BusBits + RevealBits;

    logic mistimed, doubted, stuck, restart, settled_q, alerted_q, fault;
    logic canonical_q, decoding_q, decoded_q;
    logic [Order:0] counted;
    assign restart = !rst_ni || zeroize;

    msntrup_kem_watchdogs #(.Setting(Setting), .Stages(Stages)) u_watchdogs (
        .clk_i,
        .restart_i       (restart),
        .wiping_i        (wipe.active),
        .start_i         (start),
        .now_i           (entry),
        .status_i        (status),
        .own_status_i    (own_status),
        .store_open_i    (store_ready || ct_ready_o),
        .store_takes_i   (host_byte || padding),
        .hash_works_i    (msg_valid || hashing),
        .digest_waits_i  (digest_valid && !digest_ready),
        .value_valid_i   (value_valid),
        .revealed_valid_i(revealed_valid),
        .fault_o         (mistimed)
    );

    for (genvar s = 0; s <= Order; s++) begin : gen_counted
      assign counted[s] =
          factor_valid ? ^factor[s] : reduced_valid ? coeff_mismatch[s] : hash_mismatch[s];
    end

    msntrup_second_opinion #(.Order(Order), .P(P)) u_opinion (
        .clk_i,
        .rnd_i           (rnd_i[GuardLow+:guard_bits(P)*Pairs]),
        .op_i            (entry.check),
        .start_i         (start),
        .valid_i         (factor_valid || reduced_valid || hash_mismatch_valid),
        .bit_i           (counted),
        .active_i        (!at_rest),
        .weight_in_use_i (now.bytes == msntrup_byte_pkg::BytesSelectDigest),
        .verdict_in_use_i(now.bytes == msntrup_byte_pkg::BytesSelectKey),
        .verdict_i       (equal),
        .corrupt_i       (corrupt),
        .fault_o         (doubted)
    );

    msntrup_health_test #(.Width(MonitorBits)) u_health (
        .clk_i,
        .active_i(!wipe.active && entry.ending != OwnCommand),
        .rnd_i   (rnd_i[RandomBits-1-:MonitorBits]),
        .fault_o (stuck)
    );

    // The owners have no reset, and a ciphertext is canonical only from the start of a pass.
    assign fault = !agree || mistimed || settled_q && all_owners[0] != all_owners[1] ||
        !wipe.active && (doubted || stuck || store_corrupt || operand_corrupt ||
                         canonical && !canonical_q && decoding_q == status.decoding && !decoded_q ||
                         deciding && !start && retry_o == invertible ||
                         states[0].step == KemTakeG && retry_o && invertible);

    always_ff @(posedge clk_i) begin
      {canonical_q, decoding_q, decoded_q} <= {canonical, status.decoding, status.decoded};
      settled_q <= rst_ni && (settled_q || !wipe.active);
      alert_o   <= rst_ni && (alert_o || fault);
      alerted_q <= alert_o;
    end

    assign zeroize = zeroize_i || alert_o && !alerted_q;
  end else begin : gen_no_guard
    logic unused_checks;
    assign unused_checks = ^{corrupt, store_corrupt, operand_corrupt, hashing};
    assign {alert_o, zeroize} = {1'b0, zeroize_i};
  end

endmodule
