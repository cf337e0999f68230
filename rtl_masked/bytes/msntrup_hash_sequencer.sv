// SPDX-License-Identifier: Apache-2.0
// Feeds SHA-512 the message of an operation, and stores the digest.
//
// Function:  a message is a prefix byte, bytes of the secret RAM, then bytes of the public store.
//            The operation is taken at start_i, and lasts while busy_o is set. It needs the secret
//            RAM's read port until fed_o, and writes only while write_free_i is set.
// Latency:   follows the hash's handshakes, which depend on no data. The message has no gaps.
// Random:    none.
// Security:  share-wise.
module msntrup_hash_sequencer
  import msntrup_pkg::*;
  import msntrup_decode_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter int Order   = 1,
    parameter int P       = 761,
    parameter bit Overlap = 1'b0,
    parameter bit Kem     = 1'b0
) (
    input  logic           clk_i,
    input  logic           clear_i,
    input  hash_op_e       op_i,
    input  logic           start_i,
    input  logic [Order:0] accept_i,
    output logic           fed_o,
    output logic           busy_o,
    output logic           misled_o,  // a fault has changed what it hashes, or where that goes

    output access_t             read_o,
    input  logic [Order:0][7:0] rdata_i,
    output access_t             public_read_o,
    input  logic [7:0]          public_rdata_i,
    input  logic                write_free_i,
    output access_t             write_o,
    output logic [Order:0][7:0] wdata_o,

    output logic                msg_valid_o,
    input  logic                msg_ready_i,
    output logic [Order:0][7:0] msg_data_o,
    output logic                msg_end_o,
    input  logic                digest_valid_i,
    output logic                digest_ready_o,
    input  logic [Order:0][7:0] digest_data_i
);

  typedef struct packed {
    logic [2:0] prefix;
    count_t     secret_addr;
    count_t     secret_bytes;
    count_t     public_addr;
    count_t     public_bytes;
    count_t     digest_addr;
  } message_t;

  localparam count_t None = '0;
  localparam count_t Rho = count_t'(rho_addr(P, Kem));
  localparam count_t RhoHash = count_t'(rho_hash_addr(P));
  localparam count_t FallbackHash = count_t'(fallback_hash_addr(P));
  localparam count_t Scratch = count_t'(scratch_addr(P));
  localparam count_t Confirm = count_t'(confirm_addr(P));
  localparam count_t Session = count_t'(session_key_addr(P));
  localparam count_t Side = count_t'(side_digest_addr(P));
  localparam count_t PublicKey = count_t'(public_key_offset(P));
  localparam count_t KeyHash = count_t'(key_hash_offset(P));
  localparam count_t PeerHash = count_t'(peer_hash_offset(P));
  localparam count_t Small = count_t'(small_bytes(P));
  localparam count_t Digest = count_t'(HashBytes);
  localparam count_t Ciphertext = count_t'(ct_bytes(P));

  function automatic message_t message_of(hash_op_e op);
    if (op == HashRho) return '{3'd3, Rho, Small, None, None, RhoHash};
    if (op == HashFallback) return '{3'd3, None, Small, None, None, FallbackHash};
    if (op == HashInput) return '{3'd3, Scratch, Small, None, None, Scratch};
    if (op == HashConfirm) return '{3'd2, Scratch, Digest, KeyHash, Digest, Confirm};
    if (Overlap && op == HashRejection) return '{3'd0, RhoHash, Digest, None, Ciphertext, Side};
    if (Kem && op == HashPeerConfirm) return '{3'd2, Scratch, Digest, PeerHash, Digest, Confirm};
    if (Kem && op == HashPublicKey) begin
      return '{3'd4, None, None, PublicKey, KeyHash - PublicKey, Side};
    end
    return op == HashIdle ? '0 : '{3'(Overlap), Scratch, Digest, None, Ciphertext, Session};
  endfunction

  // What is on offer to the hash. The RAMs hold their outputs, so a stall needs no buffer.
  typedef enum logic [2:0] {
    OfferNone,
    OfferPrefix,
    OfferSecret,
    OfferPublic,
    OfferEnd
  } offer_e;

  hash_op_e job_q;
  message_t message_q;
  offer_e offer_d, offer_q;
  count_t offset_q;
  logic begins, taken, storing, last_of_part_q;

  assign begins = start_i && op_i != HashIdle;
  assign taken = msg_valid_o && msg_ready_i;
  assign busy_o = begins || job_q != HashIdle;
  assign misled_o = job_q == HashIdle ? offer_q != OfferNone : message_q != message_of(job_q);
  assign fed_o = !begins && !(offer_q inside {OfferPrefix, OfferSecret});

  // offset_q is the next byte of the part that is being read.
  logic secret_left, public_left;
  assign secret_left = offer_q == OfferPrefix ? message_q.secret_bytes != '0
                                              : offer_q == OfferSecret && !last_of_part_q;
  assign public_left = offer_q == OfferPublic ? !last_of_part_q :
      offer_q inside {OfferPrefix, OfferSecret} && !secret_left && message_q.public_bytes != '0;

  always_comb begin
    if (secret_left) offer_d = OfferSecret;
    else if (public_left) offer_d = OfferPublic;
    else if (offer_q == OfferEnd) offer_d = OfferNone;
    else offer_d = OfferEnd;
  end

  logic ends_part;
  assign ends_part =
      offset_q + 1'b1 == (secret_left ? message_q.secret_bytes : message_q.public_bytes);
  assign storing = digest_valid_i && digest_ready_o;

  always_ff @(posedge clk_i) begin
    if (clear_i || begins) begin
      job_q <= clear_i ? HashIdle : op_i;
      message_q <= clear_i ? '0 : message_of(op_i);
      offer_q <= clear_i ? OfferNone : OfferPrefix;
      {offset_q, last_of_part_q} <= '0;
    end else if (taken) begin
      offer_q <= offer_d;
      last_of_part_q <= ends_part;
      offset_q <= ends_part || !(secret_left || public_left) ? '0 : offset_q + 1'b1;
    end else if (storing) begin
      offset_q <= offset_q + 1'b1;
      if (offset_q == count_t'(HashBytes - 1)) job_q <= HashIdle;
    end
  end

  // The fallback is no secret, and has its bytes made here.
  logic is_fallback;
  logic [3:0][1:0] fallback_q;
  assign is_fallback = job_q == HashFallback;

  always_ff @(posedge clk_i) begin
    for (int k = 0; k < 4; k++) begin
      if (!is_fallback) fallback_q[k] <= '0;
      else if (taken) begin
        fallback_q[k] <= offset_q < count_t'(ceil_div(weight(P) - k, 4)) ? 2'd2 :
            2'(offset_q < count_t'(ceil_div(P - k, 4)));
      end
    end
  end

  assign read_o =
      access(taken && secret_left && !is_fallback, int'(message_q.secret_addr), offset_q);
  assign public_read_o = access(taken && public_left, int'(message_q.public_addr), offset_q);
  assign write_o = access(storing, int'(message_q.digest_addr), offset_q);
  assign wdata_o = storing ? digest_data_i : '0;

  assign msg_valid_o = offer_q != OfferNone;
  assign msg_end_o = offer_q == OfferEnd;
  assign digest_ready_o = write_free_i;

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    logic [7:0] prefix;
    assign prefix =
        8'(s == 0 ? message_q.prefix : '0) | 8'(!Overlap && job_q == HashSession && accept_i[s]);

    always_comb begin
      unique case (offer_q)
        OfferPrefix: msg_data_o[s] = prefix;
        OfferSecret: msg_data_o[s] = !is_fallback ? rdata_i[s] : s == 0 ? fallback_q : '0;
        OfferPublic: msg_data_o[s] = s == 0 ? public_rdata_i : '0;
        default: msg_data_o[s] = '0;
      endcase
    end
  end

endmodule
