// SPDX-License-Identifier: Apache-2.0
// Public: walks the blocks of the product in R/3, one position a cycle from two after start_i.
//
// With the coefficients of the result counted 0, P-1, ..., 1, the product is y[i] = sum of
// H[i+j] v[j] over the m blocks j. Blocks whose i + j follow each other form a chain, in which the
// terms stream without a gap. Without Split, each j is one chain. With it, one product
// H[i+j] (v[j] - v[i]) goes to y[i], and negated to y[j]. Chain c takes the pairs from (c, c+1)
// to (c, m-1-c), and on to (m-2-c, m-1-c). A last chain adds what is missing: the sum over j of
// H[i+j], times v[i].
module msntrup_r3_walk
  import msntrup_pkg::*;
  import msntrup_r3_pkg::*;
#(
    parameter int P     = 761,
    parameter int Lanes = 96,
    parameter bit Split = 1'b1
) (
    input  logic      clk_i,
    input  logic      clear_i,
    input  logic      start_i,
    output position_t position_o
);

  localparam int Blocks = ceil_div(P, Lanes);
  typedef logic [index_bits(2*Blocks+1)-1:0] block_t;
  localparam block_t Top = block_t'(Blocks - 1);
  localparam block_t LastChain = Split ? block_t'(Blocks / 2) : Top;

  logic running_q, side_q, first, last, useful, block_ends, chain_ends;
  logic [index_bits(Lanes)-1:0] lane_q;
  block_t chain_q, block_q, i, j, final_block, next_block;

  assign first = chain_q == '0;
  assign last = chain_q == LastChain;

  always_comb begin
    if (!Split) begin
      {i, j} = {block_t'(block_q - chain_q), chain_q};
      {final_block, next_block} = {block_t'(chain_q + Top + 1'b1), block_t'(chain_q + 1'b1)};
      useful = block_q != final_block;
    end else if (last) begin
      {i, j} = {2{block_q}};
      {final_block, next_block} = {block_t'(Blocks), block_t'(0)};
      useful = block_q != final_block;
    end else begin
      j = (block_q > Top ? Top : block_q) - chain_q;
      i = block_q - j;
      final_block = first ? block_t'(2 * Blocks - 1) : (Top - chain_q) << 1;
      next_block = chain_q == LastChain - 1'b1 ? '0 : (chain_q << 1) + block_t'(3);
      useful = block_q != '0 && i < j;
    end
  end

  assign block_ends = lane_q == $bits(lane_q)'(Lanes - 1);
  assign chain_ends = block_ends && block_q == final_block;

  always_ff @(posedge clk_i) begin
    if (clear_i || chain_ends && last) begin
      {running_q, side_q, lane_q, chain_q, block_q} <= '0;
    end else if (!running_q) begin
      running_q <= start_i;
    end else begin
      lane_q <= block_ends ? '0 : lane_q + 1'b1;
      if (block_ends) {side_q, block_q} <= {!side_q, chain_ends ? next_block : block_q + 1'b1};
      if (chain_ends) chain_q <= chain_q + 1'b1;
    end
  end

  typedef logic [index_bits(2*Blocks*Lanes)-1:0] narrow_t;

  // Shifts, since a product would take an FPGA's multiplier.
  function automatic place_t place(block_t block);
    narrow_t sum = narrow_t'(lane_q);
    for (int b = 0; b < $bits(narrow_t); b++) if (Lanes[b]) sum += narrow_t'(block) << b;
    return place_t'(sum);
  endfunction

  always_ff @(posedge clk_i) begin
    position_o <= clear_i || !running_q ? '0 : '{
        active: 1'b1,
        head: lane_q == '0,
        useful: useful,
        side: side_q,
        summing: Split && first,
        last: last,
        resume_row: !Split ? !first : last ? i != Top : !first || i == '0 && j != block_t'(1),
        resume_column: Split && (last ? j != '0 : !first || i != '0),
        term: place(block_q),
        row: place(i),
        column: place(j)
    };
  end

endmodule
