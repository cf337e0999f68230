// SPDX-License-Identifier: Apache-2.0
// A public store for every parameter set, so that one build serves them all.
module store_bench
  import msntrup_pkg::*;
  import msntrup_decode_pkg::*;
();

  for (genvar i = 0; i < NumParamSets; i++) begin : gen_set
    localparam param_set_t Set = ParamSets[i];
    localparam int P = Set.p;
    localparam int KeyHashOffset = key_hash_offset(P);

    logic clk_i, zeroize_i, take_pk_i, take_ct_i, pk_valid_i, pk_ready_o, ct_valid_i, ct_ready_o;
    logic decoding_o, coeff_valid_o, done_o, canonical_o, byte_re_i, wiping;
    logic [7:0] pk_data_i, ct_data_i, byte_o;
    logic [index_bits(P)-1:0] coeff_index_o;
    logic [CoeffBits-1:0] coeff_o;
    logic [store_addr_bits(P)-1:0] byte_addr_i;
    wipe_t wipe_i;

    assign wiping = wipe_i.active;

    msntrup_wipe_control #(.Cycles(store_wipe_cycles(P))) u_wipe (
        .clk_i,
        .rst_ni(1'b1),
        .zeroize_i,
        .wipe_o(wipe_i)
    );
    msntrup_public_store #(.P(P)) u_dut (.corrupt_o(), .*);
  end

endmodule
