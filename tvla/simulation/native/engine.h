// Runs a program (see program.py) for 512 lanes, and counts each module's switching.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gates.h"

// The structures below mirror the tables of program.py. A slot is given by its byte offset.

constexpr int kMaxBlockQuads = 64;
constexpr int kFirstSource = 2;  // after the slots of the constants

// Ops of one kind. `counted` is a mask: whether their toggles count.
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

  const Word& read(uint32_t offset) const { return slots_[offset / sizeof(Word)]; }

  // A source's value reaches its net in the next step.
  void drive(uint32_t source, const Word& value) {
    awake_[program_.source_block[source]] |= (slots_[kFirstSource + source] ^ value).any();
    slots_[kFirstSource + source] = value;
  }

  // One cycle: the clock edge, then everything that follows from it and from the sources.
  // If `terms` is given, it receives what was counted: a word for each op, then for each weighed
  // slot, then for each RAM's data bit.
  void step(Word* terms) {
    for (Counter& counter : counters_) counter.clear();
    Word* ram_terms = terms ? terms + program_.ops + program_.weighed.size : nullptr;
    for (const Ram& ram : program_.rams) {
      clock_ram(ram, ram_terms);
      if (terms) ram_terms += ram.width;
    }
    for (size_t index = 0; index < awake_.size(); index++) {
      if (!awake_[index]) continue;
      awake_[index] = 0;
      terms ? run<true>(program_.blocks[index], terms) : run<false>(program_.blocks[index], terms);
    }
    for (const Weighing& weighing : program_.weighings) weigh(weighing, terms);
  }

  std::span<const Counter> counters() const { return counters_; }
  uint64_t ops_run() const { return ops_run_; }

 private:
  template <bool Record>
  __attribute__((flatten, noinline)) void run(const Block& block, Word* terms) {
    Counter& counter = counters_[block.module];
    Word carries[kMaxBlockQuads];
    Word* const low = counter.low_planes();
    Cursor cursor = {reinterpret_cast<char*>(slots_.data()),
                     program_.operands.data + block.first_operand,
                     {low[0], low[1]},
                     carries};
    if constexpr (Record) terms += block.first_op;
    const Run* const runs = program_.runs.data + block.first_run;
    uint32_t changed_runs = 0;
    for (uint32_t index = 0, count = block.runs; index < count; index++) {
      const Run& run = runs[index];
      const Word counted = Word::fill(run.counted);
      const Word changed = Record ? cursor.run_recorded(run.kind, run.quads, counted, terms)
                                  : cursor.run_native(run.kind, run.quads, counted);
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

  void weigh(const Weighing& weighing, Word* terms) {
    counters_[weighing.module].add_many<0>(weighing.end - weighing.first, [&](int index) {
      const Word value = read(program_.weighed[weighing.first + index]);
      if (terms) terms[program_.ops + weighing.first + index] = value;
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
  void clock_ram(const Ram& ram, Word* terms) {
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
        if (terms) terms[bit] = terms[bit] | counted;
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
