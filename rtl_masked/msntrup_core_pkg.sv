// SPDX-License-Identifier: Apache-2.0
// The masked core's sizes: its random bus, the units that fit in it, and its wipe.
package msntrup_core_pkg;
  import msntrup_pkg::*;
  import msntrup_rq_pkg::*;
  import msntrup_r3_pkg::multiplier_bits;
  import msntrup_r3_pkg::product_cycles;
  import msntrup_tally_pkg::tally_bits;

  // The parameters of msntrup_core, and whether the units serve the whole KEM.
  typedef struct packed {
    int p;
    int taps;
    int most_rows;
    int most_lanes;
    int hash_width;
    int sharing;
    int group;
    int hardened;
    int split;
    int hash_round;
    int overlap;
    int blinded;
    int kem;
  } setting_t;

  // What is built, and each unit's random bits at order 1.
  typedef struct packed {
    int rows;
    int trits;       // of a secret factor in R/q, with its padding
    int terms;       // the most table entries in one sum
    int lanes;
    int group;
    int split;
    int hash_round;
    int bus;
    int zero_bits;
    int factor_bits;
    int product_bits;
    int reducer_bits;
    int r3_bits;
    int hash_bits;
    int tally_bits;
  } sizes_t;

  // The fewest units that cover `work` in as few sweeps as `most` units would.
  function automatic int useful(int most, int work);
    return ceil_div(work, ceil_div(work, max(most, 1)));
  endfunction

  function automatic int rq_rows(int p, int taps, int most_rows);
    return useful(most_rows, ceil_div(p, max(taps, 1)));
  endfunction

  // The table entries of one pass through the secret factor: one for each row of each sweep.
  function automatic int rq_terms(int p, int taps, int most_rows);
    int rows = rq_rows(p, taps, most_rows);
    return rows * ceil_div(p, max(taps, 1) * rows);
  endfunction

  function automatic int r3_lanes(int p, int most_lanes);
    return useful(most_lanes, p);
  endfunction

  // The bus on which the units take turns. These terms fix the width of rnd_i that users have
  // built on, so whatever else a unit needs must fit in it, at the cost of rows and lanes.
  function automatic int serial_bus(int p, int taps, int most_rows, int most_lanes, int hash_width,
                                    int sharing, bit blinded = 1'b0);
    int terms = rq_terms(p, taps, most_rows) * (blinded ? 2 : 1);
    int rq = multiplier_ands(modulus(p), taps, rq_rows(p, taps, most_rows), terms);
    int reducer = reducer_bits(modulus(p), terms, max(sharing, 1));
    int hash = msntrup_sha512_engine_pkg::random_bits(1, hash_width);
    int r3 = 3 * r3_lanes(p, most_lanes) + 6;
    return max(max(rq + 1, hash), max(18, max(reducer, r3)) + tally_bits(p));
  endfunction

  // The random bits, at order 1, of the sharing of zero: one for each bit of a row's choice, unless
  // that would leave no room for a single row.
  function automatic int zero_sources(int bus, int p, int taps);
    int one_row = multiplier_ands(modulus(p), taps, 1, rq_terms(p, taps, 1));
    return min(table_entries(taps) + 1, bus - one_row);
  endfunction

  // Whether the product with these rows fits in the bus beside `zeros` bits, and its reduction
  // beside the tally.
  function automatic bit rows_fit(int bus, int zeros, int p, int taps, int rows, int sharing,
                                  bit blinded = 1'b0);
    int terms = rq_terms(p, taps, rows) * (blinded ? 2 : 1);
    int reducer = reducer_bits(modulus(p), terms, max(sharing, 1));
    return zeros + product_ands(modulus(p), rows, terms) <= bus && reducer + tally_bits(p) <= bus;
  endfunction

  function automatic int fitting_rows(int bus, int zeros, int p, int taps, int most_rows,
                                      int sharing, bit blinded = 1'b0);
    int rows = rq_rows(p, taps, most_rows);
    while (rows > 1 && !rows_fit(bus, zeros, p, taps, rows, sharing, blinded)) begin
      rows = rq_rows(p, taps, rows - 1);
    end
    return rows;
  endfunction

  // The most lanes, in groups of `group`, that fit in `bits` random bits.
  function automatic int fitting_lanes(int bits, int p, int most_lanes, int group,
                                       bit split = 1'b0);
    int lanes = r3_lanes(p, most_lanes);
    while (lanes > 2 && multiplier_bits(lanes, group, split) > bits) begin
      lanes = r3_lanes(p, lanes - 1);
    end
    return lanes;
  endfunction

  // Whether the split product fits in `bits`, and is the faster one there.
  function automatic bit split_pays(int bits, int p, int most_lanes, int group);
    int whole = fitting_lanes(bits, p, most_lanes, group);
    int lanes = fitting_lanes(bits, p, most_lanes, group, 1'b1);
    return lanes >= msntrup_r3_pkg::FewestSplitLanes &&
        product_cycles(p, lanes, group, 1'b1, 1'b1) < product_cycles(p, whole, group, 1'b0, 1'b1);
  endfunction

  // The shortest round of the hash, from `round` up, whose random bits fit.
  function automatic int fitting_round(int bits, int width, int round);
    for (int cycles = round; cycles <= round + 1; cycles++) begin
      if (msntrup_sha512_engine_pkg::random_bits(1, width, cycles) <= bits) begin
        return msntrup_sha512_engine_pkg::round_cycles(width, cycles);
      end
    end
    return msntrup_sha512_engine_pkg::round_cycles(width);
  endfunction

  // With overlap, the bus is as wide as the units need.
  localparam int Unbounded = 2 ** 20;

  function automatic sizes_t core_sizes(setting_t s);
    sizes_t z;
    int q = modulus(s.p);
    int taps = min(max(s.taps, 2), 4);
    int group = s.hardened != 0 ? max(s.group, 1) : s.p;
    bit blinded = s.blinded != 0, kem = s.kem != 0;
    int room = s.overlap != 0 ? Unbounded :
        serial_bus(s.p, taps, s.most_rows, s.most_lanes, s.hash_width, s.sharing, blinded);
    int lane_room;

    z.zero_bits = s.hardened != 0 ? zero_sources(room, s.p, taps) : 0;
    z.tally_bits = tally_bits(s.p);
    z.factor_bits = msntrup_byte_pkg::FallbackBits + encoder_ands(taps);

    z.rows = fitting_rows(room, z.zero_bits, s.p, taps, s.most_rows, s.sharing, blinded);
    z.trits = taps * rq_terms(s.p, taps, z.rows);
    z.terms = rq_terms(s.p, taps, z.rows) * most_passes(q, taps, blinded, kem);
    z.product_bits = product_ands(q, z.rows, z.terms, kem);
    z.reducer_bits = reducer_bits(q, z.terms, max(s.sharing, 1), kem);

    lane_room = room - z.zero_bits - z.tally_bits;
    z.split = int'(s.split != 0 && split_pays(lane_room, s.p, s.most_lanes, group));
    z.lanes = fitting_lanes(lane_room, s.p, s.most_lanes, group, z.split != 0);
    z.group = min(group, z.lanes);
    z.r3_bits = multiplier_bits(z.lanes, z.group, z.split != 0);

    z.hash_round = fitting_round(room, s.hash_width, s.hash_round);
    z.hash_bits = msntrup_sha512_engine_pkg::random_bits(1, s.hash_width, z.hash_round);

    z.bus = s.overlap == 0 ? room :
        z.zero_bits + max(z.product_bits + z.reducer_bits, z.r3_bits) + z.hash_bits +
        max(msntrup_byte_pkg::ByteUnitBits, z.factor_bits) + z.tally_bits;
    return z;
  endfunction

  // The width of rnd_i.
  function automatic int core_random_bits(int order, int p, int taps, int most_rows, int most_lanes,
                                          int hash_width, int sharing, int group = 2,
                                          int hardened = 1, int split = 1, int hash_round = 0,
                                          int overlap = 0, int blinded = 0);
    /* verilator lint_off UNUSEDSIGNAL */
    sizes_t sizes = core_sizes('{p, taps, most_rows, most_lanes, hash_width, sharing, group,
                                 hardened, split, hash_round, overlap, blinded, 0});
    /* verilator lint_on UNUSEDSIGNAL */
    return sizes.bus * msntrup_gadget_pkg::pairs(order);
  endfunction

  // More than any pipeline but the two filters needs to run empty.
  localparam int PipelineCycles = 64;

  // A product's last sweep may run on into the reducer.
  function automatic int core_drain_cycles(int rows, int r3_span);
    return max(rows + PipelineCycles / 2, r3_span) + PipelineCycles;
  endfunction

  // The public pipelines empty after the deepest RAM. The gadgets drain twice: of shares, and then
  // of random bits.
  function automatic int core_wipe_cycles(int p, int rows, int r3_span, int hash_width);
    int deepest = max(2 * p, msntrup_byte_pkg::secret_ram_bytes(p, 1'b1, 1'b1));
    int rams = max(deepest + 1, msntrup_decode_pkg::store_wipe_cycles(p));
    int hash = msntrup_sha512_engine_pkg::wipe_cycles(hash_width);
    return max(max(rams, hash) + PipelineCycles, 2 * core_drain_cycles(rows, r3_span));
  endfunction

endpackage
