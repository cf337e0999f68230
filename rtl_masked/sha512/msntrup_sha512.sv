// SPDX-License-Identifier: Apache-2.0
// Masked SHA-512 (FIPS 180-4). docs/sha512.md has the protocol and the design.
//
// Function:  the first DigestBytes bytes of the hash of a message shorter than 2^LengthBits bytes.
//            A beat with msg_end_i carries no byte and closes the message. The length is public.
// Latency:   84 * round_cycles a block; the next block loads meanwhile. Both streams may stall,
//            unless Steady promises that a message does not. Reset or zeroize_i starts a wipe
//            of WipeCycles.
// Random:    RandomBits fresh bits a cycle while busy_o is high, and none otherwise.
// Security:  probing with glitches and transitions, at order Order, by composition of HPC2 gadgets,
//            and in a short round of HPC3 too.
module msntrup_sha512
  import msntrup_pkg::*;
  import msntrup_sha512_engine_pkg::*;
#(
    parameter  int Order       = 1,
    parameter  int DigitWidth  = 32,
    parameter  int DigestBytes = 64,
    parameter  int LengthBits  = 32,
    parameter  int RoundCycles = 0,   // 0 is the shortest that HPC2 alone allows
    parameter  int Steady      = 0,
    localparam int RandomBits  = random_bits(Order, DigitWidth, RoundCycles)
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  zeroize_i,
    output logic                  zeroize_done_o,
    input  logic [RandomBits-1:0] rnd_i,
    output logic                  busy_o,

    input  logic                  msg_valid_i,
    output logic                  msg_ready_o,
    input  logic [Order:0][7:0]   msg_data_i,
    input  logic                  msg_end_i,

    output logic                  digest_valid_o,
    input  logic                  digest_ready_i,
    output logic [Order:0][7:0]   digest_data_o
);

  localparam int WipeCycles = wipe_cycles(DigitWidth);
  localparam int DrainCycles = drain_cycles(DigitWidth, RoundCycles);
  localparam int AddrBits = index_bits(BlockWords * digits(DigitWidth));

  if (!is_digit_width(DigitWidth)) begin : gen_illegal_width
    $fatal(1, "msntrup_sha512: DigitWidth must be 8, 16, 32 or 64");
  end
  if (RoundCycles != 0 && RoundCycles != round_cycles(DigitWidth, RoundCycles))
  begin : gen_illegal_round
    $fatal(1, "msntrup_sha512: RoundCycles must be 0, or 10 or 11 at width 32, or 9 or 10 at 64");
  end
  if (DigestBytes < 1 || DigestBytes > 64) begin : gen_illegal_digest
    $fatal(1, "msntrup_sha512: DigestBytes must be between 1 and 64");
  end
  if (LengthBits < 1 || LengthBits > 125) begin : gen_illegal_length
    $fatal(1, "msntrup_sha512: LengthBits must be between 1 and 125");
  end

  logic  clear;
  wipe_t wipe;
  assign clear = !rst_ni || zeroize_i;

  msntrup_wipe_control #(.Cycles(WipeCycles)) u_wipe (.clk_i, .rst_ni, .zeroize_i, .wipe_o(wipe));

  logic block_we, block_valid, block_first, block_read, padded, running, active, hash_re, sent;
  logic [AddrBits-1:0] block_addr, hash_addr;
  logic [Order:0][DigitWidth-1:0] block_data, hash_data;
  control_t control;

  msntrup_sha512_padder #(
      .Order     (Order),
      .Width     (DigitWidth),
      .LengthBits(LengthBits),
      .Steady    (Steady != 0)
  ) u_padder (
      .clk_i,
      .clear_i      (clear),
      .wiping_i     (wipe.active),
      .restart_i    (sent),
      .valid_i      (msg_valid_i),
      .ready_o      (msg_ready_o),
      .data_i       (msg_data_i),
      .end_i        (msg_end_i),
      .we_o         (block_we),
      .addr_o       (block_addr),
      .data_o       (block_data),
      .block_valid_o(block_valid),
      .block_first_o(block_first),
      .block_read_i (block_read),
      .done_o       (padded)
  );

  msntrup_sha512_sequencer #(.Width(DigitWidth), .Round(RoundCycles)) u_sequencer (
      .clk_i,
      .clear_i      (clear),
      .block_valid_i(block_valid),
      .block_first_i(block_first),
      .block_read_o (block_read),
      .running_o    (running),
      .control_o    (control)
  );

  msntrup_sha512_datapath #(
      .Order(Order),
      .Width(DigitWidth),
      .Round(RoundCycles)
  ) u_datapath (
      .clk_i,
      .clear_i     (clear),
      .wipe_i      (wipe),
      .control_i   (control),
      .rnd_i,
      .active_o    (active),
      .block_we_i  (block_we),
      .block_addr_i(block_addr),
      .block_data_i(block_data),
      .hash_re_i   (hash_re),
      .hash_addr_i (hash_addr),
      .hash_data_o (hash_data)
  );

  msntrup_sha512_reader #(
      .Order(Order),
      .Width(DigitWidth),
      .Bytes(DigestBytes)
  ) u_reader (
      .clk_i,
      .clear_i(clear),
      .start_i(padded && !running && !active),
      .done_o (sent),
      .re_o   (hash_re),
      .addr_o (hash_addr),
      .rdata_i(hash_data),
      .valid_o(digest_valid_o),
      .ready_i(digest_ready_i),
      .data_o (digest_data_o)
  );

  // busy_o keeps its value through a reset or zeroize until the gadgets have drained: if it rose,
  // it would claim random bits that another unit may still need for its own drain.
  logic untouched_q;
  assign zeroize_done_o = untouched_q && !wipe.active;

  always_ff @(posedge clk_i) begin
    if (!clear) begin
      if (!wipe.active) busy_o <= running || active;
      else if (wipe.addr == WipeAddrBits'(DrainCycles - 1)) busy_o <= 1'b0;
    end
    if (clear) untouched_q <= 1'b1;
    else if (msg_valid_i && msg_ready_o) untouched_q <= 1'b0;
  end

`ifdef MSNTRUP_ASSERT
  msntrup_assert_stream #(.Width($bits(digest_data_o))) u_assert_digest (
      .clk_i,
      .clear_i(clear),
      .valid_i(digest_valid_o),
      .ready_i(digest_ready_i),
      .data_i (digest_data_o)
  );
`endif

endmodule
