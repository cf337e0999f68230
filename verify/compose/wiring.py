# SPDX-License-Identifier: Apache-2.0
"""Who drives each net of a circuit, in plain Python containers for walking it."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from msntrup.netlists.circuit import ONE, ZERO, Circuit, Ram
from msntrup.netlists.tables import apply_table as apply_table
from msntrup.netlists.tables import truth_columns as truth_columns


class Gate(NamedTuple):
    table: int
    inputs: tuple[int, ...]


class Wiring:
    """The cells that `keep` selects, or all. Gates are in topological order."""

    def __init__(self, circuit: Circuit, keep: NDArray[np.bool_] | None = None) -> None:
        self.circuit = circuit
        keep = np.ones(len(circuit.cells), np.bool_) if keep is None else keep
        gates, flops = circuit.gates, circuit.flops
        columns = (gates.output, gates.table, gates.arity, gates.inputs)
        rows = zip(*(column[keep[gates.cell]].tolist() for column in columns), strict=True)
        self.gates: dict[int, Gate] = {
            output: Gate(table, tuple(inputs[:arity])) for output, table, arity, inputs in rows
        }
        kept = keep[flops.cell]
        self.flops: dict[int, int] = dict(
            zip(flops.q[kept].tolist(), flops.d[kept].tolist(), strict=True)
        )
        self.rams: list[Ram] = [ram for ram in circuit.rams if keep[ram.cell]]

    def without(self, nets: Iterable[int]) -> "Wiring":
        """The same, but for the gates and flip-flops that drive these nets."""
        rest, gone = copy(self), set(nets)
        rest.gates = {net: gate for net, gate in self.gates.items() if net not in gone}
        rest.flops = {q: d for q, d in self.flops.items() if q not in gone}
        return rest

    @cached_property
    def constants(self) -> dict[int, int]:
        """The value of each net that only constants reach."""
        known = {ZERO: 0, ONE: 1}
        for net, gate in self.gates.items():
            if all(operand in known for operand in gate.inputs):
                known[net] = apply_table(gate.table, [known[n] for n in gate.inputs], 1)
        return known

    def name(self, net: int) -> str:
        return self.circuit.net_name(net)

    def has_name(self, net: int) -> bool:
        """Whether the net goes by a signal's name, not by its cell's pin."""
        return "/" not in self.name(net)

    def fan_in(self, net: int) -> tuple[int, ...]:
        """The inputs of the net's gate or flip-flop."""
        if net in self.gates:
            return self.gates[net].inputs
        return (self.flops[net],) if net in self.flops else ()

    def cone(self, nets: Iterable[int]) -> list[int]:
        """What a glitch can carry to these nets: every net that reaches them through gates only."""
        stack = list(dict.fromkeys(nets))
        seen = set(stack)
        sources = []
        while stack:
            net = stack.pop()
            if net not in self.gates:
                sources.append(net)
                continue
            for operand in self.gates[net].inputs:
                if operand not in seen:
                    seen.add(operand)
                    stack.append(operand)
        return sources


def evaluate(gates: Mapping[int, Gate], net: int, known: dict[int, int], ones: int) -> int:
    """The net's column, from the `known` ones of nets that determine it. Adds to `known`."""
    stack = [net]
    while net not in known:
        table, inputs = gates[stack[-1]]
        if missing := [operand for operand in inputs if operand not in known]:
            stack.append(missing[0])
        else:
            known[stack.pop()] = apply_table(table, [known[operand] for operand in inputs], ones)
    return known[net]
