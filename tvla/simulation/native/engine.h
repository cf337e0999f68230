// Runs a program (see program.py) for 512 lanes, and counts each module's switching.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "counter.h"

// The structures below mirror the arrays of program.py. A slot is given by its byte offset; a
// literal is that offset, plus 1 if the slot holds the inverse.

// out = select ? one : zero ^ invert. The toggles of `out` count where `counted` is set.
struct Op {
  uint32_t out, select, one, zero, invert, counted;
};

// Up to kPack packs of one module, skipped together while none of their inputs changes.
struct Block {
  uint32_t first, packs, module, first_wake, end_wake;
};

// A change in one of these packs makes that block run.
struct Wake {
  uint32_t block, packs;
};

// `pins` indexes the literals of write enable, read enable, write address, read address and write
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
  Array<Op> ops;
  Array<Block> blocks;
  Array<Wake> wakes;
  Array<Ram> rams;
  Array<uint32_t> ram_pins;
  Array<uint32_t> source_block;  // source i lies in slot 1 + i, and this block reads it
  Array<uint32_t> initial_slots, initial_cells;
  Array<Block> weight_blocks;  // for the Hamming weight: packs of `weighed`
  Array<uint32_t> weighed;
  uint64_t modules;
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

  Word read(uint32_t literal) const {
    return slots_[literal / sizeof(Word)] ^ Word::fill(-(literal & 1));
  }

  // A source's value reaches its net in the next step.
  void drive(uint32_t source, const Word& value) {
    awake_[program_.source_block[source]] |= (slots_[1 + source] ^ value).any();
    slots_[1 + source] = value;
  }

  // One cycle: the clock edge, then everything that follows from it and from the sources.
  // If `terms` is given, it receives what was counted: a word for each op, then for each weighed
  // literal, then for each RAM's data bit.
  void step(Word* terms) {
    for (Counter& counter : counters_) counter.clear();
    Word* ram_terms = terms ? terms + program_.ops.size + program_.weighed.size : nullptr;
    for (const Ram& ram : program_.rams) {
      clock_ram(ram, ram_terms);
      if (terms) ram_terms += ram.width;
    }
    for (size_t index = 0; index < awake_.size(); index++) {
      if (!awake_[index]) continue;
      awake_[index] = 0;
      terms ? run<true>(program_.blocks[index], terms) : run<false>(program_.blocks[index], terms);
    }
    for (const Block& block : program_.weight_blocks) weigh(block, terms);
  }

  std::span<const Counter> counters() const { return counters_; }
  uint64_t ops_run() const { return ops_run_; }

 private:
  template <bool Record>
  __attribute__((flatten, noinline)) void run(const Block& block, Word* terms) {
    char* const base = reinterpret_cast<char*>(slots_.data());
    const auto slot = [base](uint32_t offset) -> Word& {
      return *reinterpret_cast<Word*>(base + offset);
    };
    const Op* const ops = program_.ops.data + block.first;
    uint32_t changed_packs = 0;
    counters_[block.module].add_packs(block.packs, [&](int pack, Word* planes) {
      Word changed = {};
      const Op* const pack_ops = ops + pack * kPack;
      const Word carry = add_words<4>(planes, 0, [&](int index) {
        const Op& op = pack_ops[index];
        const Word value =
            choose(slot(op.select), slot(op.one), slot(op.zero) ^ Word::fill(op.invert));
        const Word toggles = value ^ slot(op.out), counted = toggles & Word::fill(op.counted);
        slot(op.out) = value;
        changed = changed | toggles;
        if constexpr (Record) terms[&op - program_.ops.data] = counted;
        return counted;
      });
      changed_packs |= uint32_t(changed.any()) << pack;
      return carry;
    });
    ops_run_ += block.packs * kPack;
    for (uint32_t i = block.first_wake; i < block.end_wake; i++) {
      awake_[program_.wakes[i].block] |= program_.wakes[i].packs & changed_packs;
    }
  }

  void weigh(const Block& block, Word* terms) {
    counters_[block.module].add_packs(block.packs, [&](int pack, Word* planes) {
      return add_words<4>(planes, block.first + pack * kPack, [&](int index) {
        const Word value = read(program_.weighed[index]);
        if (terms) terms[program_.ops.size + index] = value;
        return value;
      });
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
        drive(source, choose(lanes, value, slots_[1 + source]));
      }
    });
    for_each_address(read(pins[0]), write_address, ram.write_bits, [&](uint64_t at, Word lanes) {
      for (uint32_t bit = 0; bit < ram.width && at < ram.depth; bit++) {
        Word& cell = cells[at * ram.width + bit];
        const Word toggles = lanes & (cell ^ read(write_data[bit]));
        cell = cell ^ toggles;
        if (!ram.counted) continue;
        counters_[ram.module].add(toggles);
        if (terms) terms[bit] = terms[bit] | toggles;
      }
    });
  }

  const Program program_;
  std::vector<Word> slots_, cells_;
  std::vector<uint32_t> awake_;
  std::vector<Counter> counters_;
  uint64_t ops_run_ = 0;
};
