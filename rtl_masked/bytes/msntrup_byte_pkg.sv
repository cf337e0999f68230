// SPDX-License-Identifier: Apache-2.0
// The operations of msntrup_byte_unit, its random bits, and the layout of its RAM.
package msntrup_byte_pkg;
  import msntrup_pkg::*;

  // These hold for one step.
  typedef enum logic [4:0] {
    BytesIdle,
    BytesTakeKey,
    BytesRefresh,       // gives the key new shares
    BytesReadF,         // sends f to the product in R/q
    BytesReadGinv,      // sends 1/g to the product in R/3, and has no done_o
    BytesStoreR,        // keeps a small polynomial, and its bytes in the scratch area
    BytesReadR,         // sends that, or the fallback, to the product in R/q
    BytesSelectDigest,  // hash3(r) or that of the fallback
    BytesCompare,       // the confirmation hash with the ciphertext's
    BytesSelectInput,   // hash3(r) or hash3(rho)
    BytesSelectKey,     // the session key or the rejection key
    BytesSendSecret,
    BytesForget,        // clears both keys
    // Only the whole KEM has the rest.
    BytesStoreF,        // as BytesStoreR, but the bytes go to the key
    BytesStoreGinv,
    BytesTakeRho,
    BytesReadBlind,     // as BytesReadGinv, with done_o
    BytesReadScratch,   // as BytesReadF
    BytesSendKey,
    BytesShowConfirm,   // gives a digest, a byte a cycle
    BytesShowKeyHash
  } bytes_op_e;

  // These are taken at a step's start, and go on by themselves.
  typedef enum logic [3:0] {
    HashIdle,
    HashRho,
    HashFallback,
    HashInput,       // hash3(r)
    HashConfirm,
    HashSession,     // with the accept bit as its prefix
    HashRejection,   // the two keys that it could give
    HashAcceptance,
    // Only the whole KEM has the rest.
    HashPublicKey,
    HashPeerConfirm
  } hash_op_e;

  // Random bits at order 1: the key refresh and the selections, and apart from those the fallback.
  localparam int RefreshBits = 8;
  localparam int SelectorBits = 8;
  localparam int ByteUnitBits = RefreshBits + SelectorBits;
  localparam int FallbackBits = 2;

  localparam int ShortReadCycles = 4;
  // From the last read of a secret factor until the product in R/q has stored it.
  localparam int FactorCycles = 12;
  // The cycles of a selection, and of BytesForget.
  localparam int SelectCycles = 2 * HashBytes + 7;
  localparam int ForgetCycles = 2 * HashBytes + 1;

  // A cycle within a step, or a byte address.
  typedef logic [11:0] count_t;

  // A request to a byte RAM. Idle units give zeros, so that requests merge with an OR.
  typedef struct packed {
    logic   enable;
    count_t addr;
  } access_t;

  function automatic access_t access(logic enable, int base, count_t offset);
    return '{enable: enable, addr: enable ? count_t'(base + int'(offset)) : '0};
  endfunction

  // The secret RAM holds f, 1/g, hash3(rho), hash3 of the fallback, and a scratch area. That has
  // the encoded r, and later three digests: hash3(r), the confirmation hash and the session key.
  function automatic int rho_hash_addr(int p);
    return 2 * small_bytes(p);
  endfunction

  function automatic int fallback_hash_addr(int p);
    return rho_hash_addr(p) + HashBytes;
  endfunction

  function automatic int scratch_addr(int p);
    return fallback_hash_addr(p) + HashBytes;
  endfunction

  function automatic int confirm_addr(int p);
    return scratch_addr(p) + HashBytes;
  endfunction

  function automatic int session_key_addr(int p);
    return scratch_addr(p) + max(small_bytes(p), 3 * HashBytes) - HashBytes;
  endfunction

  // Where the hash runs beside the products, a digest of its own follows.
  function automatic int side_digest_addr(int p);
    return session_key_addr(p) + HashBytes;
  endfunction

  // Only the whole KEM, which can give its key back, keeps rho once it is hashed.
  function automatic int rho_addr(int p, bit kem);
    return kem ? side_digest_addr(p) + HashBytes : scratch_addr(p);
  endfunction

  function automatic int secret_ram_bytes(int p, bit overlap = 1'b0, bit kem = 1'b0);
    if (kem) return rho_addr(p, kem) + small_bytes(p);
    return side_digest_addr(p) + (overlap ? HashBytes : 0);
  endfunction

  // In the copy of the public bytes, the hash of a peer's key follows that of our own.
  function automatic int peer_hash_offset(int p);
    return msntrup_decode_pkg::store_bytes(p);
  endfunction

  function automatic int public_key_offset(int p);
    return msntrup_decode_pkg::key_hash_offset(p) - rq_bytes(p);
  endfunction

endpackage
