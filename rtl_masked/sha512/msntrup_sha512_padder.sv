// SPDX-License-Identifier: Apache-2.0
// Turns a message of shared bytes into padded blocks in the block RAM, each share alone.
//
// Padding goes in at a byte a cycle, which is faster than the schedule reads words, so a block is
// valid as soon as it needs nothing more from the host. A Steady host never stalls within a
// message, so its block is valid with the first word.
module msntrup_sha512_padder
  import msntrup_pkg::*;
  import msntrup_sha512_engine_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Width      = 32,
    parameter  int LengthBits = 32,
    parameter  bit Steady     = 1'b0,
    localparam int AddrBits   = index_bits(BlockWords * digits(Width))
) (
    input  logic                      clk_i,
    input  logic                      clear_i,
    input  logic                      wiping_i,
    input  logic                      restart_i,  // the digest has left

    input  logic                      valid_i,
    output logic                      ready_o,
    input  logic [Order:0][7:0]       data_i,
    input  logic                      end_i,

    output logic                      we_o,
    output logic [AddrBits-1:0]       addr_o,
    output logic [Order:0][Width-1:0] data_o,

    output logic                      block_valid_o,
    output logic                      block_first_o,
    input  logic                      block_read_i,
    output logic                      done_o      // the last block has been read
);

  localparam int DigitBytes = 8 / digits(Width);
  localparam logic [6:0] LengthField = 7'd112;

  typedef enum logic [2:0] {StMessage, StMarker, StZeros, StLength, StDone} state_e;

  state_e state_q;
  logic [6:0] position_q;
  logic [LengthBits-1:0] length_q;
  logic full_q, takes_byte, pads;

  assign ready_o = state_q == StMessage && !full_q && !wiping_i;
  assign takes_byte = valid_i && ready_o && !end_i;
  assign pads = state_q inside {StMarker, StZeros, StLength} && !full_q;
  assign block_valid_o = full_q || pads || Steady && position_q >= 7'd8;
  assign done_o = state_q == StDone && !full_q;

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_o && end_i) state_q <= StMarker;
    if (takes_byte) length_q <= length_q + 1'b1;
    if (takes_byte || pads) begin
      position_q <= position_q + 1'b1;
      full_q <= &position_q;
    end
    if (pads) begin
      if (state_q != StLength) state_q <= position_q == LengthField - 1'b1 ? StLength : StZeros;
      else if (&position_q) state_q <= StDone;
    end
    if (block_read_i) {full_q, block_first_o} <= '0;
    if (clear_i || restart_i) begin
      state_q <= StMessage;
      {position_q, length_q, full_q} <= '0;
      block_first_o <= 1'b1;
    end
  end

  logic [15:0][7:0] length_field;
  logic [Order:0][7:0] byte_d;

  assign length_field = 128'({length_q, 3'b000});

  always_comb begin
    byte_d = takes_byte ? data_i : '0;
    if (state_q == StMarker) byte_d[0] = 8'h80;
    if (state_q == StLength) byte_d[0] = length_field[~position_q[3:0]];
  end

  // Bytes come highest first, and a digit is written in the cycle after its last byte. A wipe
  // shifts zeros through.
  always_ff @(posedge clk_i) begin
    if (takes_byte || pads || wiping_i) begin
      for (int s = 0; s <= Order; s++) data_o[s] <= Width'({data_o[s], byte_d[s]});
      addr_o <= AddrBits'((int'(position_q) ^ 7) / DigitBytes);
    end
    we_o <= !clear_i && (takes_byte || pads) && int'(position_q) % DigitBytes == DigitBytes - 1;
  end

endmodule
