// SPDX-License-Identifier: Apache-2.0
// The operations of msntrup_rq_unit, and the geometry, latencies and random bits of its parts.
package msntrup_rq_pkg;
  import msntrup_pkg::*;

  typedef logic [CoeffBits-1:0] coeff_t;

  typedef enum logic [3:0] {
    RqIdle,
    RqStoreC,         // keeps the coefficients that come
    RqStoreH,
    RqMultiplyC,      // the secret factor times c
    RqReduce,         // that product, as e
    RqMultiplyH,      // the secret factor times h, less c
    RqCompare,        // whether that product rounds to c
    // Only the whole KEM has the rest.
    RqRound,          // the secret factor times 3c, rounded
    RqMultiplyBlind,  // the secret factor times a secret u
    RqFirstDigit,     // the sum of ternary_digits products with c
    RqNextDigit,
    RqLastDigit
  } rq_op_e;

  typedef enum logic [1:0] {
    FactorC,
    FactorH,
    FactorSum,   // h + b
    FactorBlind  // -b
  } factor_e;

  // What the sums of a product start from.
  typedef enum logic [1:0] {
    OriginCentre,  // (q-1)/2
    OriginMinusC,  // -c - 2
    OriginSigns,   // 0, before secret sweeps
    OriginDigits   // 0, before the products with digits
  } origin_e;

  typedef enum logic [1:0] {
    RunProduct,      // all sweeps, over a public factor
    RunReplay,       // shows the sums to the reducer
    RunSecretSweep,  // one sweep over u, with one sign of one trit in each row
    RunBlinding      // makes FactorSum and FactorBlind
  } run_kind_e;

  // What the multiplier does from one start to its end.
  typedef struct packed {
    run_kind_e  kind;
    factor_e    factor;
    origin_e    origin;
    logic       resumes;      // it adds to the sums of the run before
    logic       reduces;      // its last sweep goes to the reducer
    // Of a secret sweep:
    logic       restarts;     // it is the first of a pass through all trits
    logic [1:0] column;       // which of a row's trits
    logic       second_sign;
    logic       folds;        // it takes the terms' folded part
  } run_t;

  // What the reducer tells of a sum.
  typedef enum logic [1:0] {
    AskThird,
    AskRounding,
    AskRounded,
    AskResidue
  } question_e;

  // From the last write of a product until its last gadget has finished.
  localparam int SettleCycles = 2;
  // The masked ANDs and the cycles that a canonical value takes after its place is known.
  localparam int FinishAnds = CoeffBits - 1;
  localparam int FinishCycles = CoeffBits;
  // The rows that one sharing of a secret term drives.
  localparam int TermGroup = 4;

  function automatic coeff_t add_mod(coeff_t a, coeff_t b, coeff_t q);
    logic [CoeffBits:0] sum = {1'b0, a} + {1'b0, b};
    logic [CoeffBits:0] less = sum - {1'b0, q};
    return less[CoeffBits] ? coeff_t'(sum) : coeff_t'(less);
  endfunction

  function automatic coeff_t sub_mod(coeff_t a, coeff_t b, coeff_t q);
    logic [CoeffBits:0] difference = {1'b0, a} - {1'b0, b};
    return coeff_t'(difference) + (difference[CoeffBits] ? q : '0);
  endfunction

  function automatic int residue(int value, int q);
    return (value % q + q) % q;
  endfunction

  // Table entries carry this offset. Twice it is the all-ones word, so NOT negates an entry.
  function automatic int table_bias(int q);
    return (2 ** CoeffBits - 1) * (q + 1) / 2 % q;
  endfunction

  // The non-zero sums of `taps` values with signs, counted once for each pair x and -x.
  function automatic int table_entries(int taps);
    return (3 ** taps - 1) / 2;
  endfunction

  // The taps that have this digit, 1 or -1, in an entry of msntrup_rq_table.
  function automatic logic [3:0] taps_with_digit(int entry, int digit);
    logic [3:0] taps = '0;
    int rest = entry;
    for (int k = 3; k >= 0; k--) begin
      int earlier = table_entries(k);
      if (rest >= earlier) begin
        taps[k] = digit == (rest >= 2 * earlier && rest < 3 * earlier ? -1 : 1);
        rest = rest == 3 * earlier ? -1 : rest % max(earlier, 1);
      end
    end
    return taps;
  endfunction

  // The digits of -1, 0 and 1 that any residue needs.
  function automatic int ternary_digits(int q);
    return q <= 3 ** 8 ? 8 : 9;
  endfunction

  // How often the rows go through the secret factor for one sum. A secret u takes two signs times
  // two parts of each term, for each tap.
  function automatic int most_passes(int q, int taps, bit blinded, bit kem);
    return kem ? max(4 * taps, ternary_digits(q)) : blinded ? 2 : 1;
  endfunction

  function automatic int term_copies(int rows);
    return ceil_div(rows, TermGroup);
  endfunction

  function automatic int encoder_ands(int taps);
    int total = 0;
    for (int k = 1; k < taps; k++) total += 4 * table_entries(k);
    return total;
  endfunction

  // The largest sum of `terms` table entries and two start values, after `steps` Montgomery steps.
  function automatic int sum_bound(int q, int terms, int steps);
    int bound = (terms + 2) * (2 ** CoeffBits - 1);
    for (int i = 0; i < steps; i++) bound = (bound + 3 * q) / 4;
    return bound;
  endfunction

  function automatic int sum_bits(int q, int terms, int steps);
    return max(CoeffBits, $clog2(sum_bound(q, terms, steps) + 1));
  endfunction

  function automatic int upper_bits(int q, int terms);
    return sum_bits(q, terms, 0) - CoeffBits;
  endfunction

  // A stored sum is {upper bits, carry[12:1], sum[12:0]}.
  function automatic int word_bits(int q, int terms);
    return upper_bits(q, terms) + 2 * CoeffBits - 1;
  endfunction

  // With x + (q-1)/2 in [0, q): the first value of the middle third, and of the upper third.
  function automatic int middle_third(int q);
    return (q - 1) / 3;
  endfunction

  function automatic int upper_third(int q);
    return 2 * middle_third(q) + 1;
  endfunction

  // The steps after which four comparisons can place a sum.
  function automatic int montgomery_steps(int q, int terms);
    int steps = 0;
    while (sum_bound(q, terms, steps) >= q + upper_third(q)) steps++;
    return steps;
  endfunction

  function automatic int compare_bits(int q);
    return $clog2(q + upper_third(q));
  endfunction

  // The adders of the carry counter's levels below `level`.
  function automatic int counter_ands(int rows, int level);
    int total = 0;
    for (int u = 0; u < level; u++) total += ceil_div(rows, 2 ** (u + 1));
    return total;
  endfunction

  // Random bits at order 1 while the rows work, and with the encoder of their choices as well.
  function automatic int product_ands(int q, int rows, int terms, bit kem = 1'b0);
    int refreshes = kem ? term_copies(rows) : 0;
    return (rows + refreshes) * CoeffBits + counter_ands(rows, upper_bits(q, terms) - 1);
  endfunction

  function automatic int multiplier_ands(int q, int taps, int rows, int terms);
    return product_ands(q, rows, terms) + encoder_ands(taps);
  endfunction

  // When `sharing` gadgets take turns on a random bit, one coefficient starts in this many cycles.
  // Every other slot stays empty, so that no transition shows the bits of two gadgets.
  function automatic int slots(int sharing);
    return sharing == 1 ? 1 : 2 * sharing;
  endfunction

  // The random bits, at order 1, of `width` gadgets that start in consecutive cycles.
  function automatic int chain_bits(int width, int sharing);
    return sharing == 1 ? width : 2 * (width / slots(sharing)) + min(2, width % slots(sharing));
  endfunction

  // The same for the reducer's first adder and its Montgomery steps below `step`.
  function automatic int reducer_bits_before(int q, int terms, int sharing, int step);
    int total = chain_bits(sum_bits(q, terms, 0) - 1, sharing);
    for (int i = 1; i <= step; i++) total += 1 + chain_bits(sum_bits(q, terms, i) - 1, sharing);
    return total;
  endfunction

  function automatic int reducer_bits(int q, int terms, int sharing, bit finishes = 1'b0);
    return reducer_bits_before(q, terms, sharing, montgomery_steps(q, terms)) +
        4 * chain_bits(compare_bits(q), sharing) + (finishes ? FinishAnds : 0);
  endfunction

  // From a read of the taps to their choice, and from a step of the operand to its table.
  function automatic int lead_cycles(int taps);
    return taps + 3;
  endfunction

  function automatic int filter_latency(int rows);
    return rows + 1;
  endfunction

  // The cycle, after the reducer's input, of bit 0 of the sum that has had `steps` steps.
  function automatic int step_cycle(int steps);
    return 2 + 3 * steps;
  endfunction

  function automatic int reducer_latency(int q, int terms);
    return step_cycle(montgomery_steps(q, terms)) + compare_bits(q) + 1;
  endfunction

  // The gap between sweeps lets the rows reload, and holds the skew of a word. An odd period makes
  // each replay meet other slots of the reducer.
  function automatic int sweep_period(int p, int rows, int terms);
    return (p + max(rows, upper_bits(modulus(p), terms))) | 1;
  endfunction

  // From the end of the sweep that feeds the reducer until the last result has been used.
  function automatic int reducer_wait(int p, int rows, int terms, bit finishes);
    int latency = reducer_latency(modulus(p), terms) + (finishes ? FinishCycles : 0);
    return max(SettleCycles, latency + 1 - (sweep_period(p, rows, terms) - p));
  endfunction

  // From the start of a run to that of the next. A replay counts as `sweeps` with no rows to pass.
  function automatic int run_cycles(int p, int taps, int rows, int terms, int sweeps, bit replay,
                                    bit reduces, bit kem);
    int drain = lead_cycles(taps) + (replay ? 1 : filter_latency(rows));
    int rest = replay || reduces ? reducer_wait(p, rows, terms, kem) : SettleCycles;
    return sweeps * sweep_period(p, rows, terms) + drain + rest + 2;
  endfunction

endpackage
