// SPDX-License-Identifier: Apache-2.0
// The C interface that machine.py calls.
#include "machine.h"

extern "C" {

Machine* machine_create(const Cell* cells, size_t cell_count, const uint64_t* tables,
                        const Net* operands, size_t operand_count, const Ram* rams,
                        size_t ram_count) {
  return new Machine(std::make_shared<Program>(std::span(cells, cell_count), tables,
                                               std::span(operands, operand_count),
                                               std::span(rams, ram_count)));
}

Machine* machine_copy(const Machine* machine) { return new Machine(*machine); }
void machine_destroy(Machine* machine) { delete machine; }

const Value* machine_values(const Machine* machine) { return machine->values.data(); }
const uint32_t* machine_changed_at(const Machine* machine) { return machine->changed_at.data(); }
size_t machine_cycle(const Machine* machine) { return machine->cycle; }
size_t machine_failed_check(const Machine* machine) { return machine->failed_check; }
size_t machine_loop_length(const Machine* machine) { return machine->loop.size(); }
const RunGraph::Hop* machine_loop(const Machine* machine) { return machine->loop.data(); }
void machine_collect(Machine* machine) { machine->collect(); }

void machine_force(Machine* machine, const Net* nets, const Value* values, size_t count) {
  for (size_t k = 0; k < count; k++) machine->force(nets[k], values[k]);
  machine->settle();
}

// Clocks until a watched net changes, nothing changes, a rule breaks or the cycles are up. Returns
// whether the last edge changed any state.
size_t machine_run(Machine* machine, size_t cycles, const Net* watched, size_t count) {
  const auto read = [&](Net net) { return machine->values[net]; };
  std::vector<Value> before(count);
  std::transform(watched, watched + count, before.begin(), read);
  bool changed = true;
  while (changed && cycles-- > 0 && !machine->failed()) {
    changed = machine->clock(false);
    if (!std::ranges::equal(std::span(watched, count), before, {}, read)) break;
  }
  return changed;
}

void machine_start_meter(Machine* machine, const RestMeter::Renewal* renewals, size_t renewal_count,
                         const Net* inputs, size_t input_count) {
  machine->start_meter({renewals, renewal_count}, {inputs, input_count});
}

size_t machine_record_count(const Machine* machine) { return machine->meter->records.size(); }
const RestMeter::Record* machine_records(const Machine* machine) {
  return machine->meter->records.data();
}

size_t machine_clock_optionally(Machine* machine) { return machine->clock(true); }

// Writes (node, source) pairs, up to `room` of them, and returns how many there are.
size_t machine_edges(const Machine* machine, Value* pairs, size_t room) {
  size_t count = 0;
  machine->graph.for_each_edge([&](Value node, Value source) {
    if (count < room) {
      pairs[2 * count] = node;
      pairs[2 * count + 1] = source;
    }
    count++;
  });
  return count;
}

}  // extern "C"
