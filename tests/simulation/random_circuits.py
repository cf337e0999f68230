# SPDX-License-Identifier: Apache-2.0
"""Random circuits and stimuli, and a slow, obvious simulator for them."""

import numpy as np

from msntrup.netlists.builder import CircuitBuilder, as_nets
from msntrup.netlists.circuit import ONE, ZERO, Instance, Ram
from msntrup.tvla.simulation.kinds import native_kinds
from msntrup.tvla.simulation.lanes import LANES
from msntrup.tvla.simulation.modules import net_instances

INPUT_BITS = 12
GATES, FLOPS = 300, 60


def random_circuit(seed, ram=True):
    """Three modules with every kind of gate, chains and rings of flip-flops, and a RAM.

    Many registers take a gate that input 0 forces low, so that parts of it can fall idle.
    """
    rng = np.random.default_rng(seed)
    builder = CircuitBuilder("random_circuit")
    builder.instances += [Instance("u_a", "a", 0), Instance("u_a.u_b", "b", 1)]
    clock = builder.new_net()
    data = builder.new_nets(INPUT_BITS)
    builder.inputs = {"clk_i": as_nets([clock]), "data_i": as_nets(data)}
    registers, read_data = builder.new_nets(FLOPS), builder.new_nets(5 if ram else 0)
    nets = [ZERO, ONE, *data, *registers, *read_data]

    def cell(*outputs):
        builder.begin_cell(f"c{builder.cell + 1}", "any", {}, {"Y": outputs}, int(rng.integers(3)))

    def pick(count):
        return [nets[at] for at in rng.integers(len(nets), size=count)]

    def gate(table, inputs):
        cell(output := builder.new_net())
        nets.append(builder.gate(table, inputs, output))
        return output

    for _ in range(GATES):
        arity, table = native_kinds()[rng.integers(len(native_kinds()))]
        if rng.random() < 0.2:
            arity, table = int(rng.integers(7)), int.from_bytes(rng.bytes(8))
        gate(table, pick(arity))
    ring = [registers[1], registers[2], registers[0], registers[3], registers[0], registers[4]]
    for index, q in enumerate(registers):
        d = ring[index] if index < len(ring) else pick(1)[0]
        if index >= len(ring) and rng.random() < 0.8:
            d = gate(0b1000, [d, data[0]])
        cell(q)
        builder.flop(d, q, clock, init=int(rng.integers(-1, 2)) if seed % 2 else 0)
    if ram:
        cell(*read_data)
        write, read = ((pick(1)[0], as_nets(pick(3))) for _ in range(2))
        pins = *write, as_nets(pick(len(read_data))), *read, as_nets(read_data)
        contents = rng.integers(2, size=(8, len(read_data)), dtype=np.uint8)
        builder.rams.append(Ram(8, clock, *pins, builder.cell, contents))
    builder.outputs = {"nets_o": as_nets(nets)}
    return builder.finish()


def random_inputs(seed, cycles):
    """[cycle, bit, lane], with stretches in which nothing, or only one lane of one bit, changes."""
    rng = np.random.default_rng(seed)
    bits = rng.integers(2, size=(cycles, INPUT_BITS, LANES), dtype=np.uint8)
    for cycle in range(1, cycles):
        if cycle % 16 >= 6:
            bits[cycle] = bits[cycle - 1]
            bits[cycle, 0] = 0
        if cycle % 16 >= 13:
            bits[cycle, rng.integers(1, INPUT_BITS), rng.integers(LANES)] ^= 1
    return bits


def packed(bits):
    return np.packbits(bits, axis=-1, bitorder="little")


def unpacked(words):
    return np.unpackbits(words, axis=-1, bitorder="little")


class SlowSimulator:
    """Every gate follows its inputs after one instant, until nothing changes."""

    def __init__(self, circuit):
        self.circuit = circuit
        self.values = np.zeros((circuit.net_count, LANES), np.uint8)
        self.values[[ONE, *circuit.flops.q[circuit.flops.init == 1]]] = 1
        self.cells = [np.repeat(ram.contents[None], LANES, axis=0) for ram in circuit.rams]
        self._settle()

    def step(self, data):
        """Each power model's count, as [instance, lane]."""
        circuit, before = self.circuit, self.values.copy()
        written = np.zeros(before.shape, int)
        self.values[circuit.flops.q] = before[circuit.flops.d]
        self.values[circuit.inputs["data_i"]] = data
        for ram, cells in zip(circuit.rams, self.cells, strict=True):
            lanes = np.flatnonzero(before[ram.read_enable])
            word = cells[lanes, _number(before[ram.read_address])[lanes]]
            self.values[np.ix_(ram.read_data, lanes)] = word.T
            lanes = np.flatnonzero(before[ram.write_enable])
            place = lanes, _number(before[ram.write_address])[lanes]
            word = before[ram.write_data].T[lanes]
            written[np.ix_(ram.read_data, lanes)] = (cells[place] ^ word).T
            cells[place] = word
        at_edge = self.values ^ before
        registers = at_edge.copy()
        registers[circuit.inputs["data_i"]] = 0
        by_net = {
            "registers": registers + written,
            "glitches": at_edge + self._settle() + written,
            "toggles": (self.values ^ before) + written,
            "weight": self.values * circuit.physical[:, None],
        }
        owners = net_instances(circuit) == np.arange(len(circuit.instances))[:, None]
        return {model: owners @ counts.astype(float) for model, counts in by_net.items()}

    def _settle(self):
        gates, changes = self.circuit.gates, np.zeros(self.values.shape, int)
        while True:
            rows = _number(self.values[gates.inputs.T]).astype(np.uint64)
            outputs = (gates.table[:, None] >> rows & np.uint64(1)).astype(np.uint8)
            if not (flips := outputs ^ self.values[gates.output]).any():
                return changes
            changes[gates.output] += flips
            self.values[gates.output] = outputs


def _number(bits):
    return sum(bit << place for place, bit in enumerate(bits))
