// SPDX-License-Identifier: Apache-2.0
// Keeps a small polynomial twice: as coefficients, and encoded for the secret RAM.
//
// Function:  while active_i is set, takes {minus, plus} for the indices 0, P-1, ..., 1, at any
//            pace, and writes their bytes from base_i on. Afterwards read_i gives any coefficient.
// Latency:   a byte is written with its last coefficient. trit_o follows read_i by one cycle,
//            straight from the RAM.
// Random:    none.
// Security:  share-wise.
module msntrup_short_store
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
#(
    parameter  int Order     = 1,
    parameter  int P         = 761,
    localparam int IndexBits = index_bits(P)
) (
    input  logic                 clk_i,
    input  wipe_t                wipe_i,
    input  logic                 active_i,
    input  count_t               base_i,
    input  logic                 valid_i,
    input  logic [Order:0][1:0]  trit_i,
    output access_t              write_o,
    output logic [Order:0][7:0]  wdata_o,
    input  logic                 read_i,
    input  logic [IndexBits-1:0] index_i,
    output logic [Order:0][1:0]  trit_o
);

  logic [IndexBits-1:0] index;
  logic takes, is_first, is_last, byte_done;

  assign takes = active_i && valid_i;
  assign is_first = index == '0;
  assign is_last = index == IndexBits'(1);
  assign byte_done = takes && (is_last || index[1:0] == '0 && !is_first);
  assign write_o = access(byte_done, int'(base_i), count_t'(index) >> 2);

  msntrup_index_down #(.Count(P)) u_index (
      .clk_i,
      .restart_i(!active_i),
      .step_i   (takes),
      .index_o  (index)
  );

  // The code is the coefficient plus one; the spare bits of the last byte are zero.
  for (genvar s = 0; s <= Order; s++) begin : gen_share
    logic [1:0] code, first_q;
    logic [5:0] later_q;
    assign code = {trit_i[s][0], (s == 0) ^ (^trit_i[s])};
    assign wdata_o[s] = !byte_done ? '0 : is_last ? {later_q[3:0], code, first_q} : {later_q, code};

    always_ff @(posedge clk_i) begin
      if (!active_i) {first_q, later_q} <= '0;
      else if (takes && is_first) first_q <= code;
      else if (takes) later_q <= {later_q[3:0], code};
    end
  end

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(2), .Depth(P)) u_ram (
      .clk_i,
      .wipe_i,
      .we_i   (takes),
      .waddr_i(index),
      .wdata_i(trit_i),
      .re_i   (read_i),
      .raddr_i(index_i),
      .rdata_o(trit_o)
  );

endmodule
