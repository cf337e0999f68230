// SPDX-License-Identifier: Apache-2.0
// Simulates a program on abstract values. Only cells with a changed operand are evaluated.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <utility>

#include "program.h"
#include "rest_meter.h"
#include "run_graph.h"

class Machine {
 public:
  explicit Machine(std::shared_ptr<const Program> program)
      : values(program->net_count, kUnknown),
        changed_at(program->net_count),
        program_(std::move(program)),
        pending_(2 * program_->words),
        secret_bits_(program_->rams.size()) {
    for (Net net = 0; net < program_->cells.size(); net++) {
      const Cell& cell = program_->cells[net];
      if (cell.op != Op::kTable) values[net] = cell.detail;
      if (cell.op != Op::kSource) schedule(program_->slot(net));
    }
  }

  // Sets an input or a stored bit. A RAM's bits may only be set to values that are not secret.
  void set(Net net, Value value) {
    if (values[net] == value) return;
    if (meter && net < program_->cells.size()) meter->value_changes(net, values[net], value);
    values[net] = value;
    changed_at[net] = cycle;
    if (net >= program_->cells.size()) return;
    const uint32_t* slots = program_->reader_slots.data();
    const uint32_t end = program_->first_reader[net + 1];
    for (uint32_t k = program_->first_reader[net]; k < end; k++) schedule(slots[k]);
  }

  // Like `set`, for a register, which the next edge must then overwrite.
  void force(Net net, Value value) {
    set(net, value);
    if (net < program_->cells.size() && program_->cells[net].op == Op::kFlop) {
      schedule(program_->slot(net));
    }
  }

  void settle() {
    for (uint32_t word = 0; word < program_->words; word++) {
      while (const uint64_t bits = pending_[word]) {
        pending_[word] = bits & (bits - 1);
        const Net net = 64 * word + std::countr_zero(bits);
        set(net, evaluate(net));
        work_++;
      }
    }
  }

  // One edge of a settled machine; returns whether it changed any state. An `optional` edge may or
  // may not happen: every register keeps its old possibilities beside the new ones.
  bool clock(bool optional) {
    updates_.clear();
    for (uint32_t word = 0; word < program_->words; word++) {
      uint64_t& pending = pending_[program_->words + word];
      for (uint64_t bits = optional ? pending : std::exchange(pending, 0); bits; bits &= bits - 1) {
        const Net net = 64 * word + std::countr_zero(bits);
        update(net, next_state(net, optional));
      }
    }
    if (failed_check) return false;
    for (size_t index = 0; index < program_->rams.size(); index++) clock_ram(index, optional);
    if (meter) meter->clock(values, cycle);
    cycle += !optional;
    for (const auto& [net, value] : updates_) set(net, value);
    work_ += updates_.size();
    settle();
    // Reading a RAM makes nodes too, and can make them faster than the work grows.
    const bool has_grown = graph.size() > 2 * collected_size_ + values.size();
    if (has_grown || work_ > kWorkPerCollectedItem * (values.size() + graph.size())) collect();
    return !updates_.empty();
  }

  void collect() {
    work_ = 0;
    if (graph.size() > 0 && loop.empty()) loop = graph.collect(values, program_->runs);
    collected_size_ = graph.size();
  }

  // A metered machine may take no optional edge.
  void start_meter(std::span<const RestMeter::Renewal> renewals, std::span<const Net> inputs) {
    meter.emplace(*program_, renewals, inputs);
  }

  bool failed() const { return failed_check || !loop.empty(); }

  std::vector<Value> values;
  std::vector<uint32_t> changed_at;
  RunGraph graph;
  uint32_t cycle = 0;
  Net failed_check = 0;
  std::vector<RunGraph::Hop> loop;
  std::optional<RestMeter> meter;

 private:
  static constexpr size_t kWorkPerCollectedItem = 3;

  void schedule(uint32_t slot) { pending_[slot / 64] |= uint64_t{1} << slot % 64; }

  void update(Net net, Value value) {
    if (values[net] != value) updates_.emplace_back(net, value);
  }

  Value evaluate(Net net) {
    const Cell& cell = program_->cells[net];
    const std::span<const Net> operands = program_->operands_of(net);
    if (cell.op == Op::kTable) return evaluate_gate(net, operands);
    const auto any = [&](auto test) {
      return std::ranges::any_of(operands, [&](Net operand) { return test(values[operand]); });
    };
    switch (cell.op) {
      case Op::kAnySecret: return any([](Value value) { return is_secret(value); });
      case Op::kAnyStale: return any([](Value value) { return value != kFresh; });
      case Op::kAnyNonzero: return any([](Value value) { return value != kZero; });
      case Op::kVaries: return any([](Value value) { return !is_known(value); });
      default: return gather(net, operands);
    }
  }

  Value evaluate_gate(Net net, std::span<const Net> operands) {
    const uint8_t entry = program_->entry(net, values);
    if (entry < kDepends) return entry;
    unsigned mask = entry - kDepends;
    Value result = values[operands[std::countr_zero(mask)]];
    while (mask &= mask - 1) {
      const Net operand = operands[std::countr_zero(mask)];
      result = mix(result, values[operand], net);
    }
    return result;
  }

  // Always a node of its own, so that a loop's report can name the operand.
  Value gather(Net net, std::span<const Net> operands) {
    Value result = kZero;
    Value previous = kZero;
    for (Net operand : operands) {
      const Value value = values[operand];
      if (value == kSecret && result == kZero) result = kSecret;
      if (!is_node(value) || value == previous) continue;
      if (!is_node(result)) result = graph.add_node(net, cycle);
      graph.add_edge(result, previous = value, operand);
    }
    return result;
  }

  // Any function of both values.
  Value mix(Value a, Value b, Net place) {
    if (a < b) std::swap(a, b);
    if (!is_secret(a)) return kUnknown;
    if (!is_node(b) || a == b || graph.includes(a, b)) return a;
    const Value node = graph.add_node(place, cycle);
    graph.add_edge(node, a, place);
    graph.add_edge(node, b, place);
    return node;
  }

  // One value or the other, by a choice that is public.
  Value either(Value a, Value b, Net place) { return a == b ? a : mix(a, b, place); }

  Value next_state(Net net, bool optional) {
    const Net operand = program_->operands_of(net)[0];
    const Value old = values[net], input = values[operand];
    switch (program_->cells[net].op) {
      case Op::kFlop: return optional ? either(old, input, net) : input;
      case Op::kRun: {
        // A run that spans an optional bubble only has more edges, so it is safe to leave open.
        if (!is_secret(input)) return optional ? old : kZero;
        const Value run = is_node(old) ? old : graph.add_node(net, cycle);
        if (is_node(input) && (input == run || !graph.includes(run, input))) {
          graph.add_edge(run, input, operand);
        }
        return run;
      }
      default:
        if (input != kZero && !failed_check) failed_check = net;
        return old;
    }
  }

  // The addresses that a word of nets may hold.
  struct Address {
    uint64_t known_ones = 0, unknown = 0;

    bool may_equal(const Address& other) const {
      return ((known_ones ^ other.known_ones) & ~(unknown | other.unknown)) == 0;
    }

    template <typename Visit>
    void for_each_below(uint32_t depth, Visit visit) const {
      for (uint64_t free = 0; (known_ones | free) < depth;) {
        visit(known_ones | free);
        if ((free = (free - unknown) & unknown) == 0) break;
      }
    }
  };

  Address address_on(std::span<const Net> nets) const {
    Address address;
    for (size_t bit = 0; bit < nets.size(); bit++) {
      address.known_ones |= uint64_t{values[nets[bit]] == kOne} << bit;
      address.unknown |= uint64_t{!is_known(values[nets[bit]])} << bit;
    }
    return address;
  }

  void clock_ram(size_t index, bool optional) {
    const Ram& ram = program_->rams[index];
    const std::span<const Net> pins = program_->operands_of(ram.cell);
    const Value writes = values[pins[0]], reads = values[pins[1]];
    if (writes == kZero && reads == kZero) return;
    const Address write_address = address_on(pins.subspan(2, ram.address_bits));
    const Address read_address = address_on(pins.subspan(2 + ram.address_bits, ram.address_bits));
    const std::span<const Net> data = pins.last(ram.width);
    if (reads != kZero) {
      const bool collides = writes != kZero && read_address.may_equal(write_address);
      read(ram, read_address, reads == kOne && !optional, collides ? data : data.first(0));
      const bool one_word = !read_address.unknown && !collides;
      if (meter) meter->read(index, one_word ? read_address.known_ones : ram.depth, cycle);
    }
    if (writes != kZero) write(index, write_address, writes == kOne && !optional, data);
  }

  // A word that is being written reads as garbage: each bit may depend on all its old and new bits.
  // Past the end, the garbage may depend on all words.
  void read(const Ram& ram, Address address, bool certain, std::span<const Net> colliding) {
    const bool stray = (address.known_ones | address.unknown) >= ram.depth;
    if (stray) address = {0, std::bit_ceil(uint64_t{ram.depth}) - 1};
    const bool garbled = stray || !colliding.empty();
    const Value garbage = garbled ? mix_words(ram, address, colliding) : kUnknown;
    for (uint32_t bit = 0; bit < ram.width; bit++) {
      const Net port = ram.cell + 1 + bit, column = ram.first_bit + bit;
      Value result = garbled ? garbage : values[column + address.known_ones * ram.width];
      if (address.unknown && !garbled) {
        address.for_each_below(ram.depth, [&](uint64_t word) {
          result = either(result, values[column + word * ram.width], port);
        });
      }
      update(port, certain ? result : either(values[port], result, port));
    }
  }

  Value mix_words(const Ram& ram, const Address& address, std::span<const Net> more) {
    Value result = kUnknown;
    address.for_each_below(ram.depth, [&](uint64_t word) {
      for (uint32_t bit = 0; bit < ram.width; bit++) {
        result = mix(result, values[ram.first_bit + word * ram.width + bit], ram.cell);
      }
    });
    for (Net net : more) result = mix(result, values[net], ram.cell);
    return result;
  }

  void write(size_t index, const Address& address, bool certain, std::span<const Net> data) {
    const Ram& ram = program_->rams[index];
    certain &= address.unknown == 0;
    if (meter) address.for_each_below(ram.depth, [&](uint64_t word) { meter->write(index, word); });
    Value array = values[ram.cell];
    for (uint32_t bit = 0; bit < ram.width; bit++) {
      const Value written = values[data[bit]];
      address.for_each_below(ram.depth, [&](uint64_t word) {
        const Net net = ram.first_bit + word * ram.width + bit;
        const Value value = certain ? written : either(values[net], written, ram.cell);
        secret_bits_[index] += int{is_secret(value)} - int{is_secret(values[net])};
        update(net, value);
      });
      if (ram.array_is_read && is_secret(written)) array = either(array, written, ram.cell);
    }
    update(ram.cell, secret_bits_[index] > 0 ? array : kUnknown);
  }

  std::shared_ptr<const Program> program_;
  std::vector<uint64_t> pending_;
  std::vector<int64_t> secret_bits_;
  std::vector<std::pair<Net, Value>> updates_;
  size_t work_ = 0, collected_size_ = 0;
};
