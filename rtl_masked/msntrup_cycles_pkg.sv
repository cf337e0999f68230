// SPDX-License-Identifier: Apache-2.0
// For how many cycles each unit of the masked tops is busy, after the one in which it starts.
// The protected KEM holds its units to these figures, and `msntrup explore` adds them up.
package msntrup_cycles_pkg;
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
  import msntrup_decode_pkg::*;
  import msntrup_sha512_engine_pkg::*;

  // From the last byte of an encoding.
  function automatic int decode_cycles(int p);
    int total = p + SplitLatency + 3;
    for (int level = 1; level <= root_level(p); level++) begin
      total += max(ceil_div(p, 2 << level), SplitLatency + 1);
    end
    return total;
  endfunction

  function automatic int encode_cycles(int p);
    int total = 0;
    for (int level = 0; level <= root_level(p); level++) total += ceil_div(p, 2 << level) + 4;
    return total;
  endfunction

  // A message of `length` bytes after its prefix, until its digest is stored.
  function automatic int hash_cycles(int length, int round);
    int blocks = ceil_div(1 + length + 17, 128);
    return (blocks * BlockSteps + LoadSteps + 2) * round + HashBytes + 15;
  endfunction

  // A product over a public factor.
  function automatic int rq_cycles(int p, int taps, int rows, int terms, bit reduces, bit kem);
    return run_cycles(p, taps, rows, terms, ceil_div(p, taps * rows), 1'b0, reduces, kem);
  endfunction

  function automatic int reencryption_cycles(int p, int taps, int rows, int terms, bit reduces,
                                             bit blinded, bit kem);
    int first_half = blinded ? p + 5 + rq_cycles(p, taps, rows, terms, 1'b0, kem) : 0;
    return first_half + rq_cycles(p, taps, rows, terms, reduces, kem);
  endfunction

  function automatic int replay_cycles(int p, int taps, int rows, int terms, int sharing, bit kem);
    return run_cycles(p, taps, rows, terms, slots(sharing), 1'b1, 1'b1, kem);
  endfunction

  function automatic int blind_cycles(int p, int taps, int rows, int terms);
    int sweeps = 4 * taps * ceil_div(p, taps * rows);
    return (sweeps - 1) * run_cycles(p, taps, rows, terms, 1, 1'b0, 1'b0, 1'b1) +
        run_cycles(p, taps, rows, terms, 1, 1'b0, 1'b1, 1'b1);
  endfunction

  // The passes of msntrup_plain_divsteps, whose stages take `latency` cycles in all.
  function automatic int divstep_cycles(int p, int stages, int width, int latency);
    int passes = ceil_div(2 * p - 1, stages);
    int gap = stages / width;
    int most_fg = ceil_div(p + 1, width);
    int most_vr = ceil_div(p + passes * stages - (2 * p - 1) + 1, width);
    int total = 0;
    for (int pass = 0; pass < passes; pass++) begin
      total += min((passes - pass) * gap + 1, most_fg) + min((pass + 1) * gap + 1, most_vr);
    end
    return total + passes * (latency + 4);
  endfunction

  function automatic int r3_inverse_cycles(int p, int width);
    return divstep_cycles(p, width, width, 2 * width + 1) + p + 3;
  endfunction

  // It also raises a coefficient to the power q - 2.
  function automatic int rq_inverse_cycles(int p, int stages);
    int products = CoeffBits - 2;
    for (int rest = modulus(p) - 2; rest != 0; rest /= 2) products += rest % 2;
    return divstep_cycles(p, stages, 1, 6 * stages) + 4 * products + p + 7;
  endfunction

endpackage
