"""Faults planted in a netlist. None changes what it computes."""

from dataclasses import fields, replace

import numpy as np

from msntrup.netlists.builder import as_nets, truth_table
from msntrup.netlists.checks import checked
from msntrup.netlists.circuit import MAX_GATE_INPUTS, Cell

_NOT = truth_table(1, lambda a: ~a)
_MUX = truth_table(3, lambda low, high, select: high if select else low)


class _Editor:
    """Adds named cells to one instance."""

    def __init__(self, circuit, path):
        self.circuit = circuit
        self.index, self.instance = next(
            (index, node) for index, node in enumerate(circuit.instances) if node.path == path
        )

    def net(self, name):
        circuit, net = self.circuit, self.circuit.net_count
        self.circuit = replace(
            circuit,
            net_count=net + 1,
            cells=(*circuit.cells, Cell(name, "planted", self.index, {}, {"Y": (net,)})),
            signals={**circuit.signals, name: as_nets([net])},
        )
        return net

    def gate(self, name, table, *inputs):
        net = self.net(name)
        padded = np.pad(inputs, (0, MAX_GATE_INPUTS - len(inputs)))
        self._append("gates", padded, len(inputs), table, net, self._cell(net))
        return net

    def flop(self, d, q):
        self._append("flops", d, q, self.circuit.clock, 0, self._cell(q))
        return q

    def odd_cycle(self):
        odd = self.net("odd_q")
        return self.flop(self.gate("odd_d", _NOT, odd), odd)

    def _cell(self, net):
        return len(self.circuit.cells) - (self.circuit.net_count - net)

    def _append(self, name, *row):
        table = getattr(self.circuit, name)
        columns = [getattr(table, field.name) for field in fields(table)]
        longer = [
            np.concatenate([column, np.array([value], column.dtype)])
            for column, value in zip(columns, row, strict=True)
        ]
        self.circuit = replace(self.circuit, **{name: type(table)(*longer)})


def reuse_random_bit(circuit, leaf):
    """One AND of this gadget takes each of its random bits twice."""
    editor = _Editor(circuit, leaf)
    fresh = int(editor.instance.inputs["rnd_i"][0])
    stale = editor.flop(fresh, editor.net("stale_q"))
    reused = editor.gate("reused", _MUX, fresh, stale, editor.odd_cycle())
    inside = np.array([f"{node.path}.".startswith(f"{leaf}.") for node in circuit.instances])
    # Only the cells that were there before are rewired.
    rewired = np.pad(inside[circuit.cell_instance], (0, 4))
    gates, flops = editor.circuit.gates, editor.circuit.flops
    gates.inputs[(gates.inputs == fresh) & rewired[gates.cell, None]] = reused
    flops.d[(flops.d == fresh) & rewired[flops.cell]] = reused
    return checked(editor.circuit)


def alternate_shares(circuit, leaf):
    """A register beside this gadget holds one share of its input, and then the other."""
    editor = _Editor(circuit, leaf)
    first, second = editor.instance.inputs["a_i"].reshape(2, -1)[:, 0].tolist()
    held = editor.flop(second, editor.net("held_q"))
    either = editor.gate("either", _MUX, first, held, editor.odd_cycle())
    editor.flop(either, editor.net("either_q"))
    return checked(editor.circuit)
