// SPDX-License-Identifier: Apache-2.0
// The operations of msntrup_tally, and its size.
package msntrup_tally_pkg;
  import msntrup_pkg::*;

  // An Expect comes right before a Count. The verdict of a Judge stays until the next, or a Forget.
  typedef enum logic [2:0] {
    TallyIdle,
    TallyExpectWeight,
    TallyExpectNone,
    TallyCount,
    TallyJudge,
    TallyForget
  } tally_op_e;

  // The counter's width, for a mismatch in every coefficient and hash bit. Each of its bits takes
  // one random bit at order 1.
  function automatic int tally_bits(int p);
    return $clog2(p + 8 * HashBytes + 1);
  endfunction

  function automatic int judge_cycles(int p);
    return 2 * tally_bits(p) + 3;
  endfunction

endpackage
