// SPDX-License-Identifier: Apache-2.0
// Moves byte strings between the secret RAM and the streams, and clears what must not stay.
//
// Function:  count_i counts the bytes that have moved, and tick_i says that one moves. A string
//            that leaves is on rdata of the RAM from the step's second cycle.
// Latency:   a byte a cycle. The streams may stall.
// Random:    none.
// Security:  share-wise.
module msntrup_byte_port
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter int Order   = 1,
    parameter int P       = 761,
    parameter bit Overlap = 1'b0,
    parameter bit Kem     = 1'b0
) (
    input  bytes_op_e           op_i,
    input  logic                start_i,
    input  logic                tick_i,
    input  count_t              count_i,
    input  logic [Order:0][7:0] data_i,
    output access_t             read_o,
    output access_t             write_o,
    output logic [Order:0][7:0] wdata_o
);

  localparam int KeyBytes = rho_hash_addr(P);
  localparam int Forgotten = (Overlap ? 2 : 1) * HashBytes;

  // The key's three strings do not lie together.
  function automatic access_t key_byte(logic enable, count_t place);
    return access(enable, place < count_t'(KeyBytes) ? 0 : rho_addr(P, Kem) - KeyBytes, place);
  endfunction

  logic takes;
  count_t next;
  assign next = start_i ? '0 : count_i + 1'b1;
  assign takes = tick_i && (op_i == BytesTakeKey || Kem && op_i == BytesTakeRho);
  assign wdata_o = takes ? data_i : '0;

  always_comb begin
    {read_o, write_o} = '0;
    if (op_i == BytesTakeKey) write_o = key_byte(tick_i, count_i);
    if (Kem && op_i == BytesTakeRho) write_o = access(tick_i, rho_addr(P, Kem), count_i);
    if (op_i == BytesSendSecret && next < count_t'(HashBytes)) begin
      read_o = access(start_i || tick_i, session_key_addr(P), next);
    end
    if (Kem && op_i == BytesSendKey && next < count_t'(sk_bytes(P))) begin
      read_o = key_byte(start_i || tick_i, next);
    end
    if (Kem && op_i inside {BytesShowConfirm, BytesShowKeyHash}) begin
      read_o = access(count_i < count_t'(HashBytes),
                      op_i == BytesShowConfirm ? confirm_addr(P) : side_digest_addr(P), count_i);
    end
    // Reading a cleared byte empties the RAM's output.
    if (op_i == BytesForget) begin
      write_o = access(count_i < count_t'(Forgotten), session_key_addr(P), count_i);
      read_o  = access(count_i == count_t'(1), session_key_addr(P), '0);
    end
  end

endmodule
