// SPDX-License-Identifier: Apache-2.0
// Compares the confirmation hash in the scratch area with the ciphertext's.
//
// Function:  while active_i is set, gives the XOR of the two, bit by bit.
// Latency:   a bit a cycle, by count_i. It never stalls.
// Random:    none.
// Security:  share-wise. mismatch_o comes straight from the RAM, and needs a gated register.
module msntrup_hash_comparer
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter int Order = 1,
    parameter int P     = 761
) (
    input  logic                clk_i,
    input  logic                active_i,
    input  count_t              count_i,
    output access_t             read_o,
    input  logic [Order:0][7:0] rdata_i,
    output access_t             public_read_o,
    input  logic [7:0]          public_rdata_i,
    output logic                valid_o,
    output logic [Order:0]      mismatch_o,
    output logic                done_o
);

  logic [2:0] place_q;
  always_ff @(posedge clk_i) {valid_o, place_q} <= {active_i, active_i ? count_i[2:0] : 3'b0};

  assign read_o = access(active_i, confirm_addr(P), count_i >> 3);
  assign public_read_o = access(active_i, rounded_bytes(P), count_i >> 3);
  assign done_o = active_i && count_i == count_t'(8 * HashBytes - 1);

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign mismatch_o[s] = rdata_i[s][place_q] ^ (s == 0 && public_rdata_i[place_q]);
  end

endmodule
