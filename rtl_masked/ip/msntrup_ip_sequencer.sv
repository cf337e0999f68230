// SPDX-License-Identifier: Apache-2.0
// Public: judges commands and data accesses, and moves data between bus, buffers and core.
module msntrup_ip_sequencer
  import msntrup_pkg::*;
  import msntrup_ip_pkg::*;
  import msntrup_ip_regs_pkg::*;
#(
    parameter int Order = 1,
    parameter int P     = 761,
    parameter bit Kem   = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,
    input logic zeroize_i,
    input logic seeded_i,

    input  request_t                     write_i,
    input  request_t                     read_i,
    input  logic                         command_i,
    input  logic [CommandOpcodeBits-1:0] opcode_i,
    input  logic                         test_i,
    input  logic [1:0]                   lock_i,
    output logic                         wants_entropy_o,
    output logic                         takes_entropy_o,
    output state_e                       state_o,
    output error_e                       error_o,
    output logic                         reseed_o,

    output wipe_t                wipe_o,
    output buffer_op_t [Order:0] lane_op_o,
    output buffer_op_t           public_op_o,
    output logic     [Order+1:0] reveal_o,        // this lane's word, or the public one, is read
    output logic                 key_sideload_o,
    output logic                 secret_sideload_o,

    input  logic zeroize_done_i,
    output logic sk_valid_o,
    input  logic sk_ready_i,
    output logic pk_valid_o,
    input  logic pk_ready_i,
    output logic ct_valid_o,
    input  logic ct_ready_i,
    input  logic ss_valid_i,
    output logic ss_ready_o,

    input  kem_flags_t  kem_i,
    output kem_drives_t kem_o
);

  localparam length_t SecretKeyBytes = length_t'(sk_bytes(P));
  localparam length_t PublicKeyBytes = length_t'(pk_bytes(P));
  localparam length_t PeerKeyBytes = length_t'(rq_bytes(P));
  localparam length_t CiphertextBytes = length_t'(ct_bytes(P));

  function automatic length_t words_of(length_t bytes);
    return bytes + length_t'(3) >> 2;
  endfunction

  typedef enum logic [4:0] {
    Wipe,
    Empty,
    FeedSecretKey,
    SideloadKey,
    FeedPublicKey,
    Scrub,  // clears the buffers, and leaves the core alone
    Ready,
    FeedCiphertext,
    Collect,
    SideloadSecret,
    Secret,
    // Only the KEM block has the rest.
    Instruct,  // gives the KEM its command
    FeedPeerKey,
    CollectPublic,
    CollectKey,
    Output,
    Export,
    Alert
  } step_e;

  // What the public buffer is being filled with.
  typedef enum logic [1:0] {
    InputPublicKey,
    InputCiphertext,
    InputPeerKey
  } input_e;

  typedef logic [$clog2(Order+2)-1:0] share_t;

  step_e step_q, step_d;
  input_e input_q, offered;
  share_t share_q;
  length_t lane_addr_q, public_addr_q;
  logic [CommandOpcodeBits-1:0] job_q;
  logic restart, idle, guarded_q, generated_q;

  function automatic logic in_kem(step_e step);
    return Kem && step_q == step;
  endfunction

  assign restart = !rst_ni || zeroize_i;
  assign idle = Kem ? kem_i.cmd_ready : ct_ready_i;

  always_comb begin
    unique case (step_q)
      Wipe: state_o = StateWiping;
      Empty: state_o = StateEmpty;
      Ready: state_o = StateReady;
      Secret: state_o = StateSecret;
      Output: state_o = StateOutput;
      Export: state_o = StateExport;
      Alert: state_o = StateAlert;
      default: state_o = StateBusy;
    endcase
  end

  // ---- What software asks for. Each kind of access has its own verdict.

  function automatic error_e judge(logic asked, logic timely, logic fits, error_e misfit);
    if (!asked) return ErrorNone;
    if (!seeded_i) return ErrorUnseeded;
    if (!timely) return ErrorOrder;
    return fits ? ErrorNone : misfit;
  endfunction

  function automatic logic has_all(input_e kind);
    length_t bytes = kind == InputPublicKey ? PublicKeyBytes :
        kind == InputPeerKey ? PeerKeyBytes : CiphertextBytes;
    return input_q == kind && public_addr_q == words_of(bytes);
  endfunction

  logic key_full, known, in_order, complete, locked, public_timely, read_timely;
  logic writes_key, writes_public, writes_entropy, reads_secret, reads_public, commands;
  error_e key_error, public_error, entropy_error, read_error, command_error;

  assign key_full = share_q == share_t'(Order + 1);

  always_comb begin
    known = Kem;
    in_order = step_q == Empty;
    complete = 1'b1;
    locked = 1'b0;
    unique case (opcode_i)
      OpcodeLoadKey: {known, complete} = {1'b1, key_full && has_all(InputPublicKey)};
      OpcodeLoadSideloadKey: {known, complete} = {1'b1, has_all(InputPublicKey)};
      OpcodeDecapsulate, OpcodeDecapsulateToSideload: begin
        {known, in_order, complete} = {1'b1, step_q == Ready, has_all(InputCiphertext)};
        locked = opcode_i == OpcodeDecapsulate && guarded_q && lock_i[LockSecretsLsb];
      end
      OpcodeDiscard: begin
        known = 1'b1;
        in_order = step_q inside {Ready, Secret} || Kem && step_q inside {Empty, Output, Export};
      end
      OpcodeGenerate: ;
      OpcodeEncapsulate, OpcodeEncapsulateToSideload:
      {in_order, complete} = {step_q inside {Empty, Ready}, has_all(InputPeerKey)};
      // A key that came from outside never leaves.
      OpcodeExportKey:
      {in_order, locked} = {step_q == Ready, !generated_q || guarded_q && lock_i != '0};
      default: known = 1'b0;
    endcase
  end

  assign reseed_o = command_i && opcode_i == OpcodeReseed;
  assign commands = command_i && !reseed_o;
  assign writes_key = hits(write_i, RegSecretKey);
  assign writes_entropy = Kem && hits(write_i, RegTestEntropy);
  assign writes_public = hits(write_i, RegPublicKey) || hits(write_i, RegCiphertext) ||
      Kem && hits(write_i, RegPeerKey);
  assign reads_secret = hits(read_i, RegSharedSecret) || Kem && hits(read_i, RegExportedKey);
  assign reads_public = Kem && hits(read_i, RegPublicOutput);

  assign offered = write_i.address == RegPublicKey ? InputPublicKey :
      Kem && write_i.address == RegPeerKey ? InputPeerKey : InputCiphertext;
  assign public_timely = (public_addr_q == '0 || offered == input_q) &&
      (step_q == Empty && offered != InputCiphertext ||
       step_q == Ready && offered != InputPublicKey);
  // An encapsulation may end in EMPTY, so the state alone would not show a last word zeroized.
  assign read_timely = !(Kem && zeroize_i) &&
      step_q == (reads_public ? Output : read_i.address == RegSharedSecret ? Secret : Export);

  always_comb begin
    key_error = judge(writes_key, step_q == Empty, !key_full, ErrorLong);
    public_error = judge(writes_public, public_timely, !has_all(offered), ErrorLong);
    entropy_error = judge(writes_entropy, wants_entropy_o, 1'b1, ErrorNone);
    read_error = judge(reads_secret || reads_public, read_timely, 1'b1, ErrorNone);
    command_error =
        judge(commands, in_order, complete && !locked, locked ? ErrorLocked : ErrorShort);
    if (commands && !known) command_error = ErrorOpcode;

    // Writes come one at a time; only a read can coincide with one.
    error_o = error_e'(key_error | public_error | entropy_error | command_error);
    if (error_o == ErrorNone) error_o = read_error;
  end

  logic take_key, take_public, give_secret, give_public, obey;

  assign take_key = writes_key && key_error == ErrorNone;
  assign take_public = writes_public && public_error == ErrorNone;
  assign takes_entropy_o = writes_entropy && entropy_error == ErrorNone;
  assign give_secret = reads_secret && read_error == ErrorNone;
  assign give_public = reads_public && read_error == ErrorNone;
  assign obey = commands && command_error == ErrorNone;

  // ---- Streams to the core

  buffer_op_t feed_op;
  length_t feed_bytes;
  logic feeds_lanes, feeds_key, feeds_public, feed_valid, fed;

  assign feeds_lanes = step_q == FeedSecretKey;
  assign feeds_key = step_q == FeedPublicKey || in_kem(FeedPeerKey);
  assign feeds_public = feeds_key || step_q == FeedCiphertext;
  assign sk_valid_o = feed_valid && feeds_lanes;
  assign pk_valid_o = feed_valid && feeds_key;
  assign ct_valid_o = feed_valid && step_q == FeedCiphertext;
  assign key_sideload_o = step_q == SideloadKey;
  assign secret_sideload_o = step_q == SideloadSecret;
  assign feed_bytes = feeds_lanes ? SecretKeyBytes : step_q == FeedPublicKey ? PublicKeyBytes :
      in_kem(FeedPeerKey) ? PeerKeyBytes : CiphertextBytes;

  msntrup_ip_feeder u_feeder (
      .clk_i,
      .active_i(feeds_lanes || feeds_public),
      .bytes_i (feed_bytes),
      .op_o    (feed_op),
      .valid_o (feed_valid),
      .ready_i (sk_valid_o && sk_ready_i || pk_valid_o && pk_ready_i || ct_valid_o && ct_ready_i),
      .done_o  (fed)
  );

  // ---- Streams from the core. Zeros fill the last word.

  logic encapsulates, collects_lanes, collects_public, takes_more, collects, store_q;
  length_t output_bytes, lane_bytes, collected_q;

  assign encapsulates = Kem && job_q inside {OpcodeEncapsulate, OpcodeEncapsulateToSideload};
  assign output_bytes = encapsulates ? CiphertextBytes : PublicKeyBytes;
  assign lane_bytes = step_q inside {Collect, Secret} ? length_t'(HashBytes) : SecretKeyBytes;
  assign collects_lanes = step_q == Collect || in_kem(CollectKey);
  assign collects_public = in_kem(CollectPublic);
  assign takes_more = collected_q < (collects_public ? output_bytes : lane_bytes);
  assign ss_ready_o = step_q == Collect;
  assign collects = (collects_lanes || collects_public) && (takes_more ?
      (collects_public ? kem_i.pub_valid : ss_valid_i || kem_i.key_valid) : collected_q[1:0] != '0);

  // ---- Positions in the buffers. The bus goes through one whole share after another.

  logic took_key_q, took_public_q, lane_moves, lane_ends, output_moves, output_ends;

  assign lane_moves = took_key_q || store_q && collects_lanes || give_secret;
  assign lane_ends = lane_moves && lane_addr_q == words_of(lane_bytes) - 1'b1;
  assign output_moves = store_q && collects_public || give_public;
  assign output_ends = output_moves && public_addr_q == words_of(output_bytes) - 1'b1;

  always_ff @(posedge clk_i) begin
    if (restart || wipe_o.active || in_kem(Instruct)) begin
      {took_key_q, took_public_q, store_q, collected_q, share_q, lane_addr_q, public_addr_q} <= '0;
      input_q <= InputPublicKey;
    end else begin
      took_key_q <= take_key;
      took_public_q <= take_public;
      store_q <= collects && collected_q[1:0] == 2'd3;
      collected_q <= output_ends ? '0 : collected_q + length_t'(collects);
      if (take_public) input_q <= offered;
      if (lane_moves) lane_addr_q <= lane_ends ? '0 : lane_addr_q + 1'b1;
      if (lane_ends && !store_q) share_q <= share_q + 1'b1;
      if (took_public_q || output_moves) public_addr_q <= output_ends ? '0 : public_addr_q + 1'b1;
    end
  end

  always_comb begin
    public_op_o = '{
        take: take_public,
        store: store_q && collects_public,
        read: give_public,
        addr: public_addr_q,
        load: 1'b0,
        shift: collects && collects_public
    };
    if (feeds_public) public_op_o = feed_op;

    for (int s = 0; s <= Order; s++) begin
      lane_op_o[s] = '{
          take: take_key && share_q == share_t'(s),
          store: store_q && collects_lanes,
          read: give_secret && share_q == share_t'(s),
          addr: lane_addr_q,
          load: 1'b0,
          shift: collects && collects_lanes
      };
      if (feeds_lanes) lane_op_o[s] = feed_op;
    end
  end

  always_ff @(posedge clk_i) begin
    reveal_o <= restart ? '0 : {give_public, (Order + 1)'(give_secret) << share_q};
  end

  // ---- Steps

  function automatic step_e first_step(logic [CommandOpcodeBits-1:0] opcode);
    case (opcode)
      OpcodeLoadKey: return FeedSecretKey;
      OpcodeLoadSideloadKey: return SideloadKey;
      OpcodeDecapsulate, OpcodeDecapsulateToSideload: return FeedCiphertext;
      OpcodeGenerate: return Kem ? CollectPublic : Scrub;
      OpcodeEncapsulate, OpcodeEncapsulateToSideload: return Kem ? FeedPeerKey : Scrub;
      OpcodeExportKey: return Kem ? CollectKey : Scrub;
      default: return Scrub;
    endcase
  endfunction

  step_e secret_step;
  assign secret_step = job_q inside {OpcodeDecapsulateToSideload, OpcodeEncapsulateToSideload} ?
      SideloadSecret : Collect;

  always_comb begin
    step_d = step_q;
    unique case (step_q)
      Wipe: if (!wipe_o.active && zeroize_done_i) step_d = Empty;
      FeedSecretKey: if (fed) step_d = FeedPublicKey;
      SideloadKey: if (pk_ready_i) step_d = FeedPublicKey;
      FeedPublicKey: if (fed) step_d = Scrub;
      Scrub: if (!wipe_o.active && idle) step_d = Kem && !kem_i.keyed ? Empty : Ready;
      FeedCiphertext: if (fed) step_d = secret_step;
      Collect: if (lane_ends) step_d = encapsulates ? Output : Secret;
      SideloadSecret: if (idle) step_d = encapsulates ? Output : Scrub;
      Secret, Export: if (lane_ends && share_q == share_t'(Order)) step_d = Scrub;
      Instruct: if (idle) step_d = first_step(job_q);
      FeedPeerKey: if (fed) step_d = CollectPublic;
      CollectPublic: if (output_ends) step_d = encapsulates ? secret_step : Output;
      CollectKey: if (lane_ends) step_d = Export;
      Output: if (output_ends) step_d = job_q == OpcodeEncapsulate ? Secret : Scrub;
      default: ;
    endcase
    if (obey) step_d = Kem && opcode_i != OpcodeDiscard ? Instruct : first_step(opcode_i);
    if (restart) step_d = Wipe;
    if (rst_ni && kem_i.alert) step_d = Alert;
  end

  logic testing_q, test_valid_q;

  always_ff @(posedge clk_i) begin
    step_q <= step_d;
    test_valid_q <= takes_entropy_o;
    if (restart) begin
      {job_q, testing_q, guarded_q, generated_q} <= '0;
    end else if (obey && opcode_i != OpcodeDiscard) begin
      {job_q, testing_q} <= {opcode_i, test_i};
      if (opcode_i == OpcodeLoadSideloadKey) guarded_q <= 1'b1;
      if (opcode_i == OpcodeGenerate) {guarded_q, generated_q} <= {!test_i, 1'b1};
    end
  end

  assign wants_entropy_o = testing_q && kem_i.entropy_ready && !test_valid_q;

  always_comb begin
    kem_o = '{
        cmd_valid: in_kem(Instruct),
        cmd_op: msntrup_masked_kem_pkg::CommandLoadKey,
        testing: testing_q,
        test_valid: test_valid_q,
        pub_ready: collects_public,
        key_ready: in_kem(CollectKey)
    };
    case (first_step(job_q))
      FeedCiphertext: kem_o.cmd_op = msntrup_masked_kem_pkg::CommandDecapsulate;
      CollectPublic: kem_o.cmd_op = msntrup_masked_kem_pkg::CommandGenerate;
      FeedPeerKey: kem_o.cmd_op = msntrup_masked_kem_pkg::CommandEncapsulate;
      CollectKey: kem_o.cmd_op = msntrup_masked_kem_pkg::CommandExport;
      default: ;
    endcase
  end

  msntrup_wipe_control #(.Cycles(max(lane_words(P), public_words(P)) + 1)) u_wipe (
      .clk_i,
      .rst_ni,
      .zeroize_i(zeroize_i || step_d == Scrub && step_q != Scrub),
      .wipe_o
  );

endmodule
