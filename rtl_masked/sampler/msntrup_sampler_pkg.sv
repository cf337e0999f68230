// SPDX-License-Identifier: Apache-2.0
// The operations of the masked sampler, its random bits and its cycles.
package msntrup_sampler_pkg;
  import msntrup_pkg::*;

  // Each coefficient takes one word of entropy, and is made of the draw floor(word * n / 2^32).
  typedef enum logic [1:0] {
    SampleNothing,
    SampleSmall,   // n = 3, less one
    SampleShort,   // non-zero if the draw is below the signs left; n is the coefficients left
    SampleUniform  // n = q
  } sample_e;

  localparam int EntropyBits = 32;
  // A sweep multiplies by so many bits of each word. Two more bring out the draws.
  localparam int DrawRows = 8;
  localparam int WordSweeps = EntropyBits / DrawRows;
  localparam int DrawSweeps = WordSweeps + 2;

  // A short polynomial keeps the lowest byte out of its draws, and takes the sign from it.
  function automatic int first_sweep(sample_e kind);
    return kind == SampleShort ? 1 : 0;
  endfunction

  function automatic int draw_cycles(int p, sample_e kind);
    return (DrawSweeps - first_sweep(kind)) * (p + 1) + DrawRows + 4;
  endfunction

  // The loop from the signs left, through a comparison, back to them.
  function automatic int choice_period(int p);
    return index_bits(p) + 3;
  endfunction

  // For how long the sampler is busy after its start.
  function automatic int sample_cycles(int p, sample_e kind);
    return draw_cycles(p, kind) + (kind == SampleShort ? (p + 2) * choice_period(p) : p + 2) + 1;
  endfunction

  // Random bits at order 1.
  localparam int DrawAnds = DrawRows * CoeffBits;

  function automatic int sampler_bits(int p);
    return DrawAnds + 2 * index_bits(p);
  endfunction

endpackage
