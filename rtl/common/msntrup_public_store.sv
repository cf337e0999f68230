// SPDX-License-Identifier: Apache-2.0
// The public front end of both cores: takes a public key or a ciphertext, keeps its bytes and
// decodes its polynomial. No data reaches the control.
//
// A pulse on take_pk_i or take_ct_i, while idle, opens that stream. After the last byte the
// coefficients come out as residues in [0, q), in P consecutive cycles from index P - 1 down to 0.
// done_o pulses in the next cycle, in which the store is idle again.
//
// While idle, byte_o gives the ciphertext from address 0 and hash4(h) from key_hash_offset(P), one
// cycle after byte_re_i. A wipe of store_wipe_cycles(P) is the only reset, and clears everything.
//
// With Parity, a ciphertext is decoded a second time after done_o, to check the first. The store
// gives no coefficients meanwhile, but is not idle, and canonical_o does not hold.
module msntrup_public_store
  import msntrup_pkg::*;
  import msntrup_decode_pkg::*;
#(
    parameter  int P         = 761,
    parameter  bit Parity    = 1'b0,
    localparam int IndexBits = index_bits(P),
    localparam int AddrBits  = store_addr_bits(P)
) (
    input  logic                 clk_i,
    input  wipe_t                wipe_i,
    input  logic                 take_pk_i,
    input  logic                 take_ct_i,
    input  logic                 pk_valid_i,
    output logic                 pk_ready_o,
    input  logic [          7:0] pk_data_i,
    input  logic                 ct_valid_i,
    output logic                 ct_ready_o,
    input  logic [          7:0] ct_data_i,
    output logic                 decoding_o,
    output logic                 coeff_valid_o,
    output logic [IndexBits-1:0] coeff_index_o,
    output logic [CoeffBits-1:0] coeff_o,
    output logic                 done_o,
    output logic                 canonical_o,    // from done_o until the next take
    input  logic                 byte_re_i,
    input  logic [ AddrBits-1:0] byte_addr_i,
    output logic [          7:0] byte_o,
    output logic                 corrupt_o       // a byte has changed, or the decoder has failed
);

  typedef logic [AddrBits-1:0] addr_t;
  typedef logic [CoeffBits-1:0] coeff_t;

  localparam int Q = modulus(P);
  localparam addr_t FirstPkByte = addr_t'(key_hash_offset(P) - rq_bytes(P));
  localparam addr_t LastRqByte = addr_t'(key_hash_offset(P) - 1);
  localparam addr_t LastPkByte = addr_t'(store_bytes(P) - 1);
  localparam addr_t LastRoundedByte = addr_t'(rounded_bytes(P) - 1);
  localparam addr_t LastCtByte = addr_t'(ct_bytes(P) - 1);

  logic loading_q, is_ct_q, take_byte, last_byte, last_coeff;
  addr_t waddr_q;

  assign pk_ready_o = loading_q && !is_ct_q && !wipe_i.active;
  assign ct_ready_o = loading_q && is_ct_q && !wipe_i.active;
  assign take_byte  = loading_q && (is_ct_q ? ct_valid_i : pk_valid_i);
  assign last_byte  = take_byte && waddr_q == (is_ct_q ? LastCtByte : LastPkByte);
  assign last_coeff = coeff_valid_o && coeff_index_o == '0;

  always_ff @(posedge clk_i) begin
    if (wipe_i.active) begin
      {loading_q, is_ct_q, waddr_q, decoding_o, done_o} <= '0;
    end else begin
      done_o <= last_coeff;
      if (loading_q) begin
        if (take_byte) waddr_q <= waddr_q + 1'b1;
        loading_q  <= !last_byte;
        decoding_o <= last_byte;
      end else if (decoding_o) begin
        decoding_o <= !last_coeff;
      end else if (take_pk_i || take_ct_i) begin
        loading_q <= 1'b1;
        is_ct_q   <= take_ct_i;
        waddr_q   <= take_ct_i ? '0 : FirstPkByte;
      end
    end
  end

  logic [1:0] read_count;
  addr_t read_addr;
  logic [1:0][7:0] read_data;
  logic odd, repeats, again, misdecoded, emitted_q;
  assign corrupt_o = odd || misdecoded;

  msntrup_byte_ram #(.Bytes(store_bytes(P)), .Parity(Parity)) u_bytes (
      .clk_i,
      .wipe_i,
      .corrupt_o(odd),
      .we_i     (take_byte),
      .waddr_i  (waddr_q),
      .wdata_i  (is_ct_q ? ct_data_i : pk_data_i),
      .rcount_i (decoding_o || again ? read_count : {1'b0, byte_re_i}),
      .raddr_i  (decoding_o || again ? read_addr : byte_addr_i),
      .rdata_o  (read_data)
  );
  assign byte_o = read_data[1];

  logic valid;
  logic [IndexBits-1:0] index;
  coeff_t value;

  msntrup_decoder #(
      .P       (P),
      .AddrBits(AddrBits)
  ) u_decoder (
      .clk_i,
      .wipe_i,
      .start_i     (last_byte || repeats),
      .last_addr_i (is_ct_q ? LastRoundedByte : LastRqByte),
      .rounded_i   (is_ct_q),
      .read_count_o(read_count),
      .read_addr_o (read_addr),
      .read_data_i (read_data),
      .valid_o     (valid),
      .index_o     (index),
      .value_o     (value),
      .canonical_o
  );

  // The encodings hold a coefficient plus (q - 1) / 2, the rounded one a third of that.
  coeff_t shifted, offset;
  logic negative;
  assign shifted  = is_ct_q ? value + (value << 1) : value;
  assign negative = value < coeff_t'(is_ct_q ? (Q - 1) / 6 : (Q - 1) / 2);
  assign offset   = coeff_t'(negative ? (Q + 1) / 2 : -(Q - 1) / 2);

  always_ff @(posedge clk_i) begin
    if (wipe_i.active || !valid) {emitted_q, coeff_index_o, coeff_o} <= '0;
    else {emitted_q, coeff_index_o, coeff_o} <= {1'b1, index, shifted + offset};
  end

  assign coeff_valid_o = emitted_q && !again;

  if (Parity) begin : gen_check
    assign repeats = done_o && is_ct_q;

    msntrup_decode_check #(.Width(IndexBits + CoeffBits)) u_check (
        .clk_i,
        .clear_i   (wipe_i.active),
        .decoding_i(decoding_o),
        .start_i   (repeats),
        .valid_i   (emitted_q),
        .last_i    (coeff_index_o == '0),
        .word_i    ({coeff_index_o, coeff_o}),
        .verdict_i (canonical_o),
        .again_o   (again),
        .fault_o   (misdecoded)
    );
  end else begin : gen_no_check
    assign {repeats, again, misdecoded} = '0;
  end

`ifdef MSNTRUP_ASSERT
  msntrup_assert #(.Rule("one requester reads the public store")) u_assert_reader (
      .clk_i,
      .broken_i(!wipe_i.active && (decoding_o || again) && byte_re_i)
  );
`endif

endmodule
