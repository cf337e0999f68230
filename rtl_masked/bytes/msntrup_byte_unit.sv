// SPDX-License-Identifier: Apache-2.0
// The secret byte RAM, and the units that take turns on it.
//
// Function:  stores the key, refreshes and reads it, keeps r, feeds the hash, compares and selects
//            digests, and sends the shared secret. done_o ends a refresh, a comparison, a
//            selection, and each Read but BytesReadGinv. hash_op_i runs beside op_i, which must
//            not read the RAM before hash_fed_o.
// Latency:   see each unit.
// Random:    ByteUnitBits * d(d+1)/2 fresh bits a cycle to refresh or select, and fallback_rnd_i
//            in BytesReadR.
// Security:  PINI with glitches and transitions, by composition. Each share has its own RAM. With
//            Parity, each share of a byte has a check bit, and corrupt_o stays set once one fails.
module msntrup_byte_unit
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter int Order   = 1,
    parameter int P       = 761,
    parameter int Trits   = 780,
    parameter bit Overlap = 1'b0,
    parameter bit Kem     = 1'b0,
    parameter bit Parity  = 1'b0
) (
    input  logic                                 clk_i,
    input  wipe_t                                wipe_i,
    input  bytes_op_e                            op_i,
    input  hash_op_e                             hash_op_i,
    input  logic                                 start_i,
    input  logic                                 tick_i,
    input  count_t                               count_i,
    input  logic [ByteUnitBits*pairs(Order)-1:0] rnd_i,
    input  logic [FallbackBits*pairs(Order)-1:0] fallback_rnd_i,
    output logic                                 done_o,
    output logic                                 hash_fed_o,
    output logic                                 hash_busy_o,
    output logic [Order:0]                       corrupt_o,

    // data_o is the RAM's output in every cycle, and needs a gate.
    input  logic [Order:0][7:0] data_i,
    output logic [Order:0][7:0] data_o,

    output access_t    compare_read_o,
    input  logic [7:0] compare_rdata_i,
    output access_t    message_read_o,
    input  logic [7:0] message_rdata_i,

    // Small polynomials as {minus, plus}. One leaves in index order: Trits coefficients as a factor
    // in R/q, or P as taps in R/3. One comes for the indices 0, P-1, ..., 1.
    output logic                factor_valid_o,
    output logic                tap_valid_o,
    output logic [Order:0][1:0] trit_o,
    input  logic                trit_valid_i,
    input  logic [Order:0][1:0] trit_i,

    input  logic [Order:0] verdict_i,  // on the weight of r, or on the ciphertext
    output logic           mismatch_valid_o,
    output logic [Order:0] mismatch_o,

    output logic                msg_valid_o,
    input  logic                msg_ready_i,
    output logic [Order:0][7:0] msg_data_o,
    output logic                msg_end_o,
    input  logic                digest_valid_i,
    output logic                digest_ready_o,
    input  logic [Order:0][7:0] digest_data_i
);

  localparam int Pairs = pairs(Order);
  localparam int Depth = secret_ram_bytes(P, Overlap, Kem);
  localparam int Width = Parity ? 9 : 8;
  typedef logic [Order:0][7:0] byte_t;

  access_t port_read, refresh_read, key_read, compare_read, select_read, hash_read, read;
  access_t port_write, refresh_write, short_write, select_write, hash_write, step_write, write;
  byte_t rdata, wdata, port_data, refresh_data, short_data, select_data, hash_data;
  logic refreshed, compared, selected, misled;

  assign read = port_read | refresh_read | key_read | compare_read | select_read | hash_read;
  assign step_write = port_write | refresh_write | short_write | select_write;
  assign write = step_write | hash_write;
  assign wdata = port_data | refresh_data | short_data | select_data | hash_data;
  assign data_o = rdata;

  logic unused_addr;
  assign unused_addr = ^{read.addr, write.addr};

  logic [Order:0][Width-1:0] written, stored;

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign written[s] = Width'({^wdata[s], wdata[s]});
    assign rdata[s]   = stored[s][7:0];
    always_ff @(posedge clk_i) begin
      corrupt_o[s] <= Parity && !wipe_i.active && (corrupt_o[s] || ^stored[s] || s == 0 && misled);
    end
  end

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(Width), .Depth(Depth)) u_ram (
      .clk_i,
      .wipe_i,
      .we_i   (write.enable),
      .waddr_i(write.addr[index_bits(Depth)-1:0]),
      .wdata_i(written),
      .re_i   (read.enable),
      .raddr_i(read.addr[index_bits(Depth)-1:0]),
      .rdata_o(stored)
  );

  msntrup_byte_port #(.Order(Order), .P(P), .Overlap(Overlap), .Kem(Kem)) u_port (
      .read_o (port_read),
      .write_o(port_write),
      .wdata_o(port_data),
      .*
  );

  msntrup_key_refresh #(.Order(Order), .P(P)) u_refresh (
      .clk_i,
      .active_i(op_i == BytesRefresh),
      .count_i,
      .rnd_i   (rnd_i[0+:RefreshBits*Pairs]),
      .read_o  (refresh_read),
      .rdata_i (rdata),
      .write_o (refresh_write),
      .wdata_o (refresh_data),
      .done_o  (refreshed)
  );

  // ---- Small polynomials

  logic reads_factor, reads_taps, key_valid, in_polynomial, r_read, r_valid;
  logic [Order:0][1:0] key_trit, stored_r, r;
  count_t small_addr;

  assign reads_factor = op_i == BytesReadF || Kem && op_i == BytesReadScratch;
  assign reads_taps = op_i == BytesReadGinv || Kem && op_i == BytesReadBlind;

  always_comb begin
    if (op_i == BytesReadF || Kem && op_i == BytesStoreF) small_addr = '0;
    else if (reads_taps || Kem && op_i == BytesStoreGinv) small_addr = count_t'(small_bytes(P));
    else small_addr = count_t'(scratch_addr(P));
  end

  msntrup_key_reader #(.Order(Order), .P(P)) u_key_reader (
      .clk_i,
      .restart_i      (!reads_factor && !reads_taps),
      .base_i         (small_addr),
      .step_i         (reads_taps || reads_factor && count_i < count_t'(Trits)),
      .read_o         (key_read),
      .rdata_i        (rdata),
      .valid_o        (key_valid),
      .in_polynomial_o(in_polynomial),
      .trit_o         (key_trit)
  );

  msntrup_short_store #(.Order(Order), .P(P)) u_short (
      .clk_i,
      .wipe_i,
      .active_i(op_i == BytesStoreR || Kem && op_i inside {BytesStoreF, BytesStoreGinv}),
      .base_i  (Kem ? small_addr : count_t'(scratch_addr(P))),
      .valid_i (trit_valid_i),
      .trit_i,
      .write_o (short_write),
      .wdata_o (short_data),
      .read_i  (r_read),
      .index_i (count_i[index_bits(P)-1:0]),
      .trit_o  (stored_r)
  );

  msntrup_short_reader #(.Order(Order), .P(P), .Trits(Trits)) u_short_reader (
      .clk_i,
      .active_i   (op_i == BytesReadR),
      .count_i,
      .rnd_i      (fallback_rnd_i),
      .weight_ok_i(verdict_i),
      .r_read_o   (r_read),
      .r_i        (stored_r),
      .valid_o    (r_valid),
      .trit_o     (r)
  );

  assign factor_valid_o = r_valid || key_valid && reads_factor;
  assign tap_valid_o = in_polynomial && reads_taps;
  assign trit_o = r_valid ? r : key_trit;

  // ---- Digests

  msntrup_hash_comparer #(.Order(Order), .P(P)) u_comparer (
      .clk_i,
      .active_i      (op_i == BytesCompare),
      .count_i,
      .read_o        (compare_read),
      .rdata_i       (rdata),
      .public_read_o (compare_read_o),
      .public_rdata_i(compare_rdata_i),
      .valid_o       (mismatch_valid_o),
      .mismatch_o,
      .done_o        (compared)
  );

  logic selects_key;
  assign selects_key = Overlap && op_i == BytesSelectKey;

  msntrup_hash_selector #(.Order(Order)) u_selector (
      .clk_i,
      .active_i    (op_i inside {BytesSelectDigest, Overlap ? BytesSelectKey : BytesSelectInput}),
      .kept_addr_i (count_t'(selects_key ? session_key_addr(P) : scratch_addr(P))),
      .other_addr_i(count_t'(op_i == BytesSelectDigest ? fallback_hash_addr(P) :
                             Overlap ? side_digest_addr(P) : rho_hash_addr(P))),
      .count_i,
      .rnd_i       (rnd_i[RefreshBits*Pairs+:SelectorBits*Pairs]),
      .keep_i      (verdict_i),
      .read_o      (select_read),
      .rdata_i     (rdata),
      .write_o     (select_write),
      .wdata_o     (select_data),
      .done_o      (selected)
  );

  msntrup_hash_sequencer #(.Order(Order), .P(P), .Overlap(Overlap), .Kem(Kem)) u_sequencer (
      .clear_i       (wipe_i.active),
      .op_i          (hash_op_i),
      .accept_i      (verdict_i),
      .fed_o         (hash_fed_o),
      .busy_o        (hash_busy_o),
      .misled_o      (misled),
      .read_o        (hash_read),
      .rdata_i       (rdata),
      .public_read_o (message_read_o),
      .public_rdata_i(message_rdata_i),
      .write_free_i  (!Overlap || !step_write.enable),
      .write_o       (hash_write),
      .wdata_o       (hash_data),
      .*
  );

  logic sends_polynomial;
  assign sends_polynomial = reads_factor || op_i == BytesReadR || Kem && op_i == BytesReadBlind;
  assign done_o = refreshed || compared || selected ||
      sends_polynomial && count_i == count_t'(Trits + FactorCycles - 1);

`ifdef MSNTRUP_ASSERT
  logic [5:0] readers;
  logic [4:0] writers;
  assign readers = {
    port_read.enable, refresh_read.enable, key_read.enable, compare_read.enable, select_read.enable,
    hash_read.enable
  };
  assign writers = {
    port_write.enable, refresh_write.enable, short_write.enable, select_write.enable,
    hash_write.enable
  };

  msntrup_assert #(.Rule("one requester reads the secret RAM")) u_assert_reader (
      .clk_i,
      .broken_i(!wipe_i.active && !$onehot0(readers))
  );

  msntrup_assert #(.Rule("one requester writes the secret RAM")) u_assert_writer (
      .clk_i,
      .broken_i(!wipe_i.active && !$onehot0(writers))
  );

  msntrup_assert #(.Rule("one requester asks for public bytes")) u_assert_public (
      .clk_i,
      .broken_i(!Overlap && !wipe_i.active && compare_read_o.enable && message_read_o.enable)
  );
`endif

endmodule
