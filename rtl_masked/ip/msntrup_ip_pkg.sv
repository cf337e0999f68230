// SPDX-License-Identifier: Apache-2.0
// The wrapper's buffer sizes, and the signals between its parts.
package msntrup_ip_pkg;
  import msntrup_pkg::*;

  // Only the KEM block has the registers from here on.
  localparam msntrup_ip_regs_pkg::address_t FirstKemRegister = msntrup_ip_regs_pkg::RegPeerKey;

  // A byte count, or a word address, in any buffer.
  typedef logic [11:0] length_t;

  function automatic int words(int bytes);
    return ceil_div(bytes, 4);
  endfunction

  // A lane holds its share of the key, and later of the shared secret.
  function automatic int lane_words(int p);
    return words(max(sk_bytes(p), HashBytes));
  endfunction

  // The public buffer holds the public key, and later whatever else is public, which is shorter.
  function automatic int public_words(int p);
    return words(pk_bytes(p));
  endfunction

  // What a buffer does in this cycle. Public.
  typedef struct packed {
    logic    take;   // the word on the bus; it is stored in the next cycle
    logic    store;  // the shift register
    logic    read;
    length_t addr;
    logic    load;   // the shift register, with the word last read
    logic    shift;
  } buffer_op_t;

  // A bus access, in the cycle of its handshake. `allowed` is low if the register map forbids it.
  typedef struct packed {
    logic                          valid;
    logic                          allowed;
    msntrup_ip_regs_pkg::address_t address;
  } request_t;

  // What msntrup_kem has beyond the core's streams, and what the wrapper drives there.
  typedef struct packed {
    logic alert;
    logic keyed;
    logic cmd_ready;
    logic entropy_ready;
    logic pub_valid;
    logic key_valid;
  } kem_flags_t;

  typedef struct packed {
    logic       cmd_valid;
    logic [2:0] cmd_op;
    logic       testing;     // the entropy comes from software
    logic       test_valid;
    logic       pub_ready;
    logic       key_ready;
  } kem_drives_t;

  function automatic logic hits(request_t request, msntrup_ip_regs_pkg::address_t address);
    return request.valid && request.allowed && request.address == address;
  endfunction

endpackage
