// SPDX-License-Identifier: Apache-2.0
// A RAM of bytes in an even and an odd bank, which reads two neighbours at any address.
//
// rdata_o[1] is the byte at raddr_i and, if rcount_i is 2, rdata_o[0] the one before it. Both
// follow a read by one cycle and hold until the next read. With Parity, corrupt_o says that one of
// them has changed since it was written.
module msntrup_byte_ram
  import msntrup_pkg::*;
#(
    parameter  int Bytes    = 256,
    parameter  bit Parity   = 1'b0,
    localparam int AddrBits = index_bits(Bytes)
) (
    input  logic                clk_i,
    input  wipe_t               wipe_i,
    input  logic                we_i,
    input  logic [AddrBits-1:0] waddr_i,
    input  logic [         7:0] wdata_i,
    input  logic [         1:0] rcount_i,
    input  logic [AddrBits-1:0] raddr_i,
    output logic [    1:0][7:0] rdata_o,
    output logic                corrupt_o
);

  logic [1:0][7:0] bank_data;
  logic [1:0] odd_parity;
  logic odd_q;
  assign corrupt_o = Parity && odd_parity != '0;

  for (genvar bank = 0; bank < 2; bank++) begin : gen_bank
    localparam int Width = Parity ? 9 : 8;
    logic addressed, previous_word;
    logic [Width-1:0] stored;
    assign {odd_parity[bank], bank_data[bank]} = {^stored, stored[7:0]};
    assign addressed = raddr_i[0] == 1'(bank);
    assign previous_word = bank == 1 && !addressed;

    msntrup_wiped_ram #(
        .Width(Width),
        .Depth(ceil_div(Bytes, 2))
    ) u_bank (
        .clk_i,
        .wipe_i,
        .we_i   (we_i && waddr_i[0] == 1'(bank)),
        .waddr_i(waddr_i[AddrBits-1:1]),
        .wdata_i(Width'({^wdata_i, wdata_i})),
        .re_i   (rcount_i[1] || (rcount_i[0] && addressed)),
        .raddr_i(raddr_i[AddrBits-1:1] - (AddrBits - 1)'(previous_word)),
        .rdata_o(stored)
    );
  end

  always_ff @(posedge clk_i) begin
    if (wipe_i.active) odd_q <= 1'b0;
    else if (rcount_i != '0) odd_q <= raddr_i[0];
  end

  assign rdata_o = {bank_data[odd_q], bank_data[!odd_q]};

endmodule
