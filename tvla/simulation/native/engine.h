// SPDX-License-Identifier: Apache-2.0
// Runs a program (see program.py) for 512 lanes, and counts each module's switching.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gates.h"
#include "tap.h"

// The structures below mirror the tables of program.py. A slot is given by its byte offset.

constexpr int kMaxBlockQuads = 64;
constexpr int kFirstSource = 2;  // after the slots of the constants

// Ops of one kind, each with another output. `counted` is a mask for their toggles.
struct Run {
  uint32_t kind, quads, counted;
};

// Up to 32 runs of one module, skipped together while none of their inputs changes.
struct Block {
  uint32_t first_op, first_operand, first_run, runs, module, first_wake, end_wake;
};

// A change in one of these runs wakes that block.
struct Wake {
  uint32_t block, runs;
};

// The slots `first` up to `end` of `weighed` belong to this module.
struct Weighing {
  uint32_t first, end, module;
};

// `pins` indexes the slots of write enable, read enable, write address, read address and write
// data, in that order. The read register is the sources from `first_source` on.
struct Ram {
  uint32_t depth, width, write_bits, read_bits, pins, first_source, first_cell, module, counted;
};

// A register, as a source, that takes the first lane of this slot in every lane.
struct Follower {
  uint32_t source, input;
};

template <class T>
struct Array {
  const T* data;
  uint64_t size;

  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  const T& operator[](size_t index) const { return data[index]; }
};

struct Program {
  Array<uint32_t> operands;
  Array<Run> runs;
  Array<Block> blocks;
  Array<Wake> wakes;
  Array<Ram> rams;
  Array<uint32_t> ram_pins;
  Array<uint32_t> source_block;  // the block that reads each source
  Array<uint32_t> initial_slots, initial_cells;
  Array<Weighing> weighings;  // for the Hamming weight
  Array<uint32_t> weighed;
  Array<Follower> followers;
  uint64_t modules, ops;
};

class Engine {
 public:
  explicit Engine(const Program& program)
      : program_(program),
        slots_(program.initial_slots.size),
        cells_(program.initial_cells.size),
        awake_(program.blocks.size),
        counters_(program.modules) {}

  void power_up() {
    std::ranges::transform(program_.initial_slots, slots_.begin(), Word::fill);
    std::ranges::transform(program_.initial_cells, cells_.begin(), Word::fill);
    std::ranges::fill(awake_, 1);
  }

  // Of an engine with the same program.
  void copy_state(const Engine& other) {
    slots_ = other.slots_, cells_ = other.cells_, awake_ = other.awake_;
  }

  const Word& read(uint32_t offset) const { return slots_[offset / sizeof(Word)]; }

  // A source's value reaches its net in the next step.
  void drive(uint32_t source, const Word& value) {
    awake_[program_.source_block[source]] |= (slots_[kFirstSource + source] ^ value).any();
    slots_[kFirstSource + source] = value;
  }

  // One cycle: the clock edge, then everything that follows from it and from the sources.
  // The tap's terms are the ops, then the weighed slots, then the RAMs' data bits.
  void step(const Tap& tap) {
    for (Counter& counter : counters_) counter.clear();
    size_t term = program_.ops + program_.weighed.size;
    for (const Ram& ram : program_.rams) {
      clock_ram(ram, tap, term);
      term += ram.width;
    }
    for (const Follower& follower : program_.followers) {
      drive(follower.source, Word::fill(-read(follower.input).lane(0)));
    }
    for (size_t index = 0; index < awake_.size(); index++) {
      if (!awake_[index]) continue;
      awake_[index] = 0;
      run(program_.blocks[index], tap);
    }
    for (const Weighing& weighing : program_.weighings) weigh(weighing, tap);
  }

  // The bits that each RAM's next clock edge overwrites, `stride` apart; zero without a write.
  void read_overwritten(Word* out, size_t stride) {
    for (const Ram& ram : program_.rams) {
      const uint32_t* const pins = program_.ram_pins.data + ram.pins;
      for (uint32_t bit = 0; bit < ram.width; bit++) out[bit * stride] = Word{};
      for_each_address(read(pins[0]), pins + 2, ram.write_bits, [&](uint64_t at, Word lanes) {
        for (uint32_t bit = 0; at < ram.depth && bit < ram.width; bit++) {
          const Word& cell = cells_[ram.first_cell + at * ram.width + bit];
          out[bit * stride] = out[bit * stride] | (cell & lanes);
        }
      });
      out += ram.width * stride;
    }
  }

  std::span<const Counter> counters() const { return counters_; }
  uint64_t ops_run() const { return ops_run_; }

 private:
  // Calls visit(index, output) for each op of a run.
  template <class Visit>
  void for_each_output(const Run& run, const uint32_t* operands, const Visit& visit) const {
    const size_t stride = 1 + kKinds[run.kind].arity;
    for (uint32_t op = 0; op < run.quads * kQuad; op++) visit(op, read(operands[op * stride]));
  }

  __attribute__((noinline)) void note_toggles(const Run& run, const uint32_t* operands,
                                              Word* before, const Tap tap, size_t first) const {
    for_each_output(run, operands, [&](int op, const Word& out) { before[op] = before[op] ^ out; });
    for (uint32_t op = 0; op < run.quads * kQuad; op++) tap.note(first + op, before[op]);
  }

  __attribute__((flatten, noinline)) void run(const Block& block, const Tap& tap) {
    Counter& counter = counters_[block.module];
    Word carries[kMaxBlockQuads], before[kMaxBlockQuads * kQuad];
    const uint32_t tapping = tap ? ~0u : 0;
    Word* const low = counter.low_planes();
    Cursor cursor = {reinterpret_cast<char*>(slots_.data()),
                     program_.operands.data + block.first_operand,
                     {low[0], low[1]},
                     carries};
    const Run* const runs = program_.runs.data + block.first_run;
    uint32_t changed_runs = 0;
    for (uint32_t index = 0, count = block.runs; index < count; index++) {
      const Run& run = runs[index];
      const uint32_t* const operands = cursor.operands;
      const bool tapped = tapping & run.counted;
      if (tapped) [[unlikely]] {
        for_each_output(run, operands, [&](int op, const Word& out) { before[op] = out; });
      }
      const Word changed = cursor.run_native(run.kind, run.quads, Word::fill(run.counted));
      if (tapped && changed.any()) [[unlikely]] {
        const size_t first = block.first_op + (cursor.carries - run.quads - carries) * kQuad;
        note_toggles(run, operands, before, tap, first);
      }
      changed_runs |= uint32_t(changed.any()) << index;
    }
    const uint32_t quads = cursor.carries - carries;
    ops_run_ += quads * kQuad;
    if (!changed_runs) return;
    low[0] = cursor.low[0], low[1] = cursor.low[1];
    counter.add_many<2>(quads, [&](int quad) { return carries[quad]; });
    uint32_t* const awake = awake_.data();
    const Wake* const wakes = program_.wakes.data;
    for (const Wake wake : std::span(wakes + block.first_wake, wakes + block.end_wake)) {
      awake[wake.block] |= wake.runs & changed_runs;
    }
  }

  void weigh(const Weighing& weighing, const Tap& tap) {
    counters_[weighing.module].add_many<0>(weighing.end - weighing.first, [&](int index) {
      const Word value = read(program_.weighed[weighing.first + index]);
      if (tap) tap.note(program_.ops + weighing.first + index, value);
      return value;
    });
  }

  // Calls access(address, lanes) once for each address that an enabled lane gives.
  template <class Access>
  void for_each_address(Word pending, const uint32_t* pins, uint32_t bits, const Access& access) {
    while (pending.any()) {
      const int leader = pending.first_lane();
      uint64_t address = 0;
      Word lanes = pending;
      for (uint32_t bit = 0; bit < bits; bit++) {
        const Word word = read(pins[bit]);
        const uint32_t value = word.lane(leader);
        address |= uint64_t(value) << bit;
        lanes = lanes & (word ^ Word::fill(value - 1));
      }
      access(address, lanes);
      pending = pending ^ lanes;
    }
  }

  // Reads come before writes, and a read past the end gives zero.
  void clock_ram(const Ram& ram, const Tap& tap, size_t first_term) {
    const uint32_t* const pins = program_.ram_pins.data + ram.pins;
    const uint32_t *write_address = pins + 2, *read_address = write_address + ram.write_bits;
    const uint32_t* const write_data = read_address + ram.read_bits;
    Word* const cells = cells_.data() + ram.first_cell;
    for_each_address(read(pins[1]), read_address, ram.read_bits, [&](uint64_t at, Word lanes) {
      for (uint32_t bit = 0; bit < ram.width; bit++) {
        const Word value = at < ram.depth ? cells[at * ram.width + bit] : Word{};
        const uint32_t source = ram.first_source + bit;
        drive(source, choose(lanes, value, slots_[kFirstSource + source]));
      }
    });
    for_each_address(read(pins[0]), write_address, ram.write_bits, [&](uint64_t at, Word lanes) {
      if (at >= ram.depth) return;
      const auto write = [&](uint32_t bit) {
        Word& cell = cells[at * ram.width + bit];
        const Word toggles = lanes & (cell ^ read(write_data[bit]));
        cell = cell ^ toggles;
        const Word counted = toggles & Word::fill(ram.counted);
        if (tap) tap.note(first_term + bit, counted);
        return counted;
      };
      counters_[ram.module].add_many<0>(ram.width, write);
    });
  }

  const Program program_;
  std::vector<Word> slots_, cells_;
  std::vector<uint32_t> awake_;
  std::vector<Counter> counters_;
  uint64_t ops_run_ = 0;
};
