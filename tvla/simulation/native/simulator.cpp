// SPDX-License-Identifier: Apache-2.0
// The C interface that simulator.py and lanes.py load. Words cross it as 64 unaligned bytes.
#include "engine.h"
#include "meter.h"

namespace {

struct Simulator {
  explicit Simulator(const Program& program) : engine(program) {}

  void power_up() {
    engine.power_up();
    cycle = sample = 0;
    log.clear();
  }

  void step() {
    for (uint32_t source : random_sources) engine.drive(source, generator.next());
    const size_t probe = std::ranges::find(probed_cycles, cycle) - probed_cycles.begin();
    const bool kept =
        kept_cycles.empty() || (sample < kept_cycles.size() && kept_cycles[sample] == cycle);
    engine.step({probe < probed_cycles.size() ? &terms[probe * term_count] : nullptr,
                 scores.empty() || !kept ? nullptr : scores.data()});
    if (kept && meter.settings.channels) meter.measure(sample, engine.counters());
    sample += kept;
    if (!logged.empty()) log.push_back(logged_value());
    cycle++;
  }

  // The value of the logged port, or -1 if the lanes differ.
  int32_t logged_value() const {
    int32_t value = 0;
    for (size_t bit = 0; bit < logged.size(); bit++) {
      const Word word = engine.read(logged[bit]);
      const uint32_t set = word.lane(0);
      if ((word ^ Word::fill(-set)).any()) return -1;
      value |= set << bit;
    }
    return value;
  }

  Engine engine;
  Meter meter;
  Generator generator;
  std::vector<uint32_t> random_sources, logged, probed_cycles, kept_cycles;
  std::vector<int32_t> log;
  std::vector<Word> terms;
  std::vector<float> scores;
  uint64_t cycle = 0, sample = 0, term_count = 0;
};

template <class T>
const void* expose(const std::vector<T>& items, uint64_t* bytes) {
  *bytes = items.size() * sizeof(T);
  return items.data();
}

// Transposes a square of 64 by 64 bits, in eight squares side by side.
using Rows = uint64_t __attribute__((vector_size(64)));
void transpose(Rows* rows) {
  uint64_t mask = 0xffffffff;
  for (int width = 32; width; width /= 2, mask ^= mask << width) {
    for (int row = 0; row < 64; row = (row + width + 1) & ~width) {
      const Rows swapped = (rows[row] >> width ^ rows[row + width]) & mask;
      rows[row] ^= swapped << width;
      rows[row + width] ^= swapped;
    }
  }
}

}  // namespace

extern "C" {

const void* gate_kinds(uint64_t* bytes) {
  *bytes = sizeof kKinds;
  return kKinds.data();
}

Simulator* sim_create(const Program* program) { return new Simulator(*program); }
void sim_destroy(Simulator* sim) { delete sim; }
void sim_power_up(Simulator* sim) { sim->power_up(); }
void sim_copy_state(Simulator* sim, const Simulator* other) {
  sim->engine.copy_state(other->engine);
  sim->cycle = other->cycle;
}
uint64_t sim_cycle(Simulator* sim) { return sim->cycle; }
uint64_t sim_ops_run(Simulator* sim) { return sim->engine.ops_run(); }

void sim_seed(Simulator* sim, const uint8_t* masks, const uint8_t* noise) {
  sim->generator.seed(masks);
  sim->meter.noise_generator.seed(noise);
}

void sim_randomize(Simulator* sim, const uint32_t* sources, uint64_t count) {
  sim->random_sources.assign(sources, sources + count);
}

void sim_log(Simulator* sim, const uint32_t* slots, uint64_t count) {
  sim->logged.assign(slots, slots + count);
}

void sim_keep_cycles(Simulator* sim, const uint32_t* cycles, uint64_t count) {
  sim->kept_cycles.assign(cycles, cycles + count);
}

void sim_meter(Simulator* sim, const MeterSettings* settings) { sim->meter.settings = *settings; }
void sim_clear_samples(Simulator* sim) { sim->meter.samples.clear(); }

void sim_probe(Simulator* sim, const uint32_t* cycles, uint64_t count, uint64_t term_count) {
  sim->probed_cycles.assign(cycles, cycles + count);
  sim->term_count = term_count;
  sim->terms.assign(count * term_count, Word{});
}

void sim_keep_scores(Simulator* sim, uint64_t term_count) { sim->scores.assign(term_count, 0); }

void sim_drive(Simulator* sim, const uint32_t* sources, uint64_t count, const uint8_t* words) {
  for (uint64_t i = 0; i < count; i++) sim->engine.drive(sources[i], Word::load(words + 64 * i));
}

void sim_read(Simulator* sim, const uint32_t* slots, uint64_t count, uint8_t* words) {
  for (uint64_t i = 0; i < count; i++) sim->engine.read(slots[i]).store(words + 64 * i);
}

// Steps until `slot` is set in some lane, at most `limit` times.
void sim_run(Simulator* sim, uint64_t limit, uint64_t slot) {
  while (limit--) {
    sim->step();
    if (sim->engine.read(slot).any()) break;
  }
}

// Runs each batch from power-up. `stimulus` is [batch][cycle][source], `response` likewise.
void sim_play(Simulator* sim, uint64_t batches, uint64_t cycles, const uint32_t* sources,
              uint64_t source_count, const uint8_t* stimulus, const uint32_t* slots,
              uint64_t slot_count, uint8_t* response) {
  for (uint64_t step = 0; step < batches * cycles; step++) {
    if (step % cycles == 0) sim->power_up();
    sim_drive(sim, sources, source_count, stimulus + 64 * step * source_count);
    sim->step();
    sim_read(sim, slots, slot_count, response + 64 * step * slot_count);
  }
}

const void* sim_sums(Simulator* sim, uint64_t* bytes) { return expose(sim->meter.sums, bytes); }
const void* sim_samples(Simulator* sim, uint64_t* bytes) {
  return expose(sim->meter.samples, bytes);
}
const void* sim_logged(Simulator* sim, uint64_t* bytes) { return expose(sim->log, bytes); }
const void* sim_scores(Simulator* sim, uint64_t* bytes) { return expose(sim->scores, bytes); }
const void* sim_terms(Simulator* sim, uint64_t* bytes) { return expose(sim->terms, bytes); }

// values[count][kLanes] to words[count][bits], for up to 64 bits.
void slice_values(const uint64_t* values, uint64_t count, uint64_t bits, uint8_t* words) {
  for (uint64_t i = 0; i < count; i++, values += kLanes, words += 64 * bits) {
    Rows rows[64];
    for (int lane = 0; lane < kLanes; lane++) rows[lane % 64][lane / 64] = values[lane];
    transpose(rows);
    std::memcpy(words, rows, 64 * bits);
  }
}

void unslice_values(const uint8_t* words, uint64_t count, uint64_t bits, uint64_t* values) {
  for (uint64_t i = 0; i < count; i++, values += kLanes, words += 64 * bits) {
    Rows rows[64] = {};
    std::memcpy(rows, words, 64 * bits);
    transpose(rows);
    for (int lane = 0; lane < kLanes; lane++) values[lane] = rows[lane % 64][lane / 64];
  }
}
}
