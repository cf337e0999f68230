// SPDX-License-Identifier: Apache-2.0
// Public: a second copy of the ciphertext and the public key, which the hash reads at any time.
//
// open_i says where the next bytes go, and up to two may then come in a cycle, the earlier one at
// index 0. byte_o follows a read by one cycle, and holds until the next.
module msntrup_public_copy
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter int Bytes = 1190
) (
    input  logic            clk_i,
    input  wipe_t           wipe_i,
    input  access_t         open_i,
    input  logic [1:0]      count_i,
    input  logic [1:0][7:0] bytes_i,
    input  access_t         read_i,
    output logic [7:0]      byte_o
);

  localparam int AddrBits = index_bits(Bytes);
  typedef logic [AddrBits-1:0] addr_t;

  addr_t waddr_q;
  logic odd_q, unused_addr;
  logic [1:0][7:0] stored;
  assign unused_addr = ^{open_i.addr, read_i.addr};

  always_ff @(posedge clk_i) begin
    if (wipe_i.active) waddr_q <= '0;
    else waddr_q <= open_i.enable ? addr_t'(open_i.addr) : waddr_q + addr_t'(count_i);
    if (wipe_i.active || read_i.enable) odd_q <= !wipe_i.active && read_i.addr[0];
  end

  for (genvar bank = 0; bank < 2; bank++) begin : gen_bank
    logic second;
    assign second = waddr_q[0] != 1'(bank);

    msntrup_wiped_ram #(.Width(8), .Depth(ceil_div(Bytes, 2))) u_ram (
        .clk_i,
        .wipe_i,
        .we_i   (count_i[1] || count_i[0] && !second),
        .waddr_i(waddr_q[AddrBits-1:1] + (AddrBits - 1)'(bank == 0 && second)),
        .wdata_i(bytes_i[second]),
        .re_i   (read_i.enable && read_i.addr[0] == 1'(bank)),
        .raddr_i(read_i.addr[AddrBits-1:1]),
        .rdata_o(stored[bank])
    );
  end

  assign byte_o = stored[odd_q];

endmodule
