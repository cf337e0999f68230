// SPDX-License-Identifier: Apache-2.0
// The operations, the geometry, the latencies and the random bits of the product in R/3.
//
// The product's matrix is cut into m x m blocks of Lanes x Lanes. Block (i, j) depends only on
// i + j, so (i, j) and (j, i) can share one product: see msntrup_r3_walk.
package msntrup_r3_pkg;
  import msntrup_pkg::*;

  typedef enum logic [1:0] {
    R3Idle,
    R3Store,    // keeps the e that the reducer gives
    R3Multiply  // e times 1/g
  } r3_op_e;

  // A position in the product. It is all zero outside one.
  typedef logic [12:0] place_t;
  typedef struct packed {
    logic   active;
    logic   head;        // the first cycle of a block
    logic   useful;      // the block has taps and results; the others only supply terms
    logic   side;        // changes with each block
    logic   summing;     // the first chain of a split product, which has all terms
    logic   last;        // the last chain, which gives the result
    logic   resume_row;  // the row has a sum already
    logic   resume_column;
    place_t term;
    place_t row;         // a coefficient of block i, and the same one of block j
    place_t column;
  } position_t;

  // From the operands of msntrup_r3_adders to their sum, and from a read of them to that sum.
  localparam int AdderCycles = 4;
  localparam int ReadCycles = AdderCycles + 1;
  // From a position to its term, before and after the sums of terms.
  localparam int FoldCycles = 5;
  localparam int TermCycles = FoldCycles + AdderCycles + 1;
  // How long after its term a tap is still needed.
  localparam int SignCycles = 2;
  // From the filter's sum to one trit, and from the accumulator's position to its result.
  localparam int PartCycles = 3;
  localparam int ResultCycles = ReadCycles + AdderCycles + 3;
  // Between the last result and the end of the product, so that the random bits can move on.
  localparam int SpareCycles = 3;

  // A sum must be stored before the next block reads it.
  localparam int FewestSplitLanes = ReadCycles + 1;

  // The masked ANDs of one addition modulo 3.
  localparam int AdderAnds = 2;

  // Random bits at order 1, here and below. A split product has pairs of adders that take turns.
  function automatic int operand_bits(bit split);
    return (split ? 3 : 1) * AdderAnds;
  endfunction

  function automatic int tap_bits(bit split);
    return split ? AdderAnds : 0;
  endfunction

  function automatic int accumulator_bits(bit split);
    return (split ? 6 : 2) * AdderAnds + 1;
  endfunction

  // The cycles by which the last group of lanes runs behind the first.
  function automatic int stagger(int lanes, int group);
    return ceil_div(lanes, group) - 1;
  endfunction

  // A lane has an AND and two full adders.
  function automatic int lane_ands(int lanes);
    return 3 * lanes;
  endfunction

  // Each group but the first refreshes the two bits of the term.
  function automatic int filter_bits(int lanes, int group);
    return lane_ands(lanes) + 2 * stagger(lanes, group);
  endfunction

  function automatic int multiplier_bits(int lanes, int group, bit split = 1'b0);
    return operand_bits(split) + tap_bits(split) + accumulator_bits(split) +
        filter_bits(lanes, group);
  endfunction

  // The cycles that a sum takes through all lanes.
  function automatic int filter_span(int lanes, int group);
    return lanes + stagger(lanes, group);
  endfunction

  // From a term to the sum that it starts.
  function automatic int filter_latency(int lanes, int group);
    return filter_span(lanes, group) + SignCycles;
  endfunction

  // The cycles of all blocks. Each chain needs one more than it has products, and the sums of
  // terms two more.
  function automatic int walk_cycles(int p, int lanes, bit split);
    int m = ceil_div(p, lanes);
    return lanes * (split ? m * (m + 1) / 2 + m / 2 + 3 : m * (m + 1));
  endfunction

  // By how much the accumulator's positions follow those of the terms.
  function automatic int accumulator_lag(int lanes, int group);
    return TermCycles + filter_latency(lanes, group) + PartCycles - 1;
  endfunction

  // From the start to done_o. The last block has no results, but its terms must run out of the
  // lanes before another unit takes their random bits.
  function automatic int product_cycles(int p, int lanes, int group, bit split, bit drains);
    int results = walk_cycles(p, lanes, split) - (drains ? 0 : lanes + (lanes - p % lanes) % lanes);
    return 2 + results + accumulator_lag(lanes, group) + ResultCycles + SpareCycles;
  endfunction

endpackage
