"""Putting a `Circuit` together, part by part and in any order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from msntrup.errors import InputError
from msntrup.netlists.checks import checked
from msntrup.netlists.circuit import (
    MAX_GATE_INPUTS,
    UNKNOWN,
    ZERO,
    Cell,
    Circuit,
    Flops,
    Gates,
    Instance,
    Nets,
    Ram,
)

Pins = Mapping[str, tuple[int, ...]]


def as_nets(nets: Iterable[int]) -> Nets:
    return np.fromiter(nets, np.int32)


def truth_table(arity: int, function: Callable[..., int]) -> int:
    """The table of a function of `arity` bits; only the lowest bit of its result counts."""
    return sum(
        (function(*((row >> j) & 1 for j in range(arity))) & 1) << row for row in range(1 << arity)
    )


class CircuitBuilder:
    """Collects a circuit. Gates and flip-flops belong to the cell that was begun last."""

    def __init__(self, name: str) -> None:
        self.net_count = 2
        self.inputs: dict[str, Nets] = {}
        self.outputs: dict[str, Nets] = {}
        self.signals: dict[str, Nets] = {}
        self.numbering: dict[str, range] = {}
        self.initial_values: dict[int, int] = {}
        self.instances = [Instance("", name, UNKNOWN)]
        self.cells: list[Cell] = []
        self.rams: list[Ram] = []
        self._gates: list[tuple[int, ...]] = []
        self._tables: list[int] = []
        self._flops: list[tuple[int, ...]] = []
        self._wires: list[tuple[int, int]] = []

    def new_net(self) -> int:
        return self.new_nets(1)[0]

    def new_nets(self, count: int) -> range:
        self.net_count += count
        return range(self.net_count - count, self.net_count)

    def begin_cell(
        self, name: str, kind: str, inputs: Pins, outputs: Pins, instance: int = 0
    ) -> None:
        self.cells.append(Cell(name, kind, instance, inputs, outputs))

    @property
    def cell(self) -> int:
        """The number of the current cell."""
        return len(self.cells) - 1

    def gate(self, table: int, inputs: Sequence[int], output: int | None = None) -> int:
        """Add a gate and return its output, which is a new net unless one is given."""
        output = self.new_net() if output is None else output
        padding = (ZERO,) * (MAX_GATE_INPUTS - len(inputs))
        self._gates.append((len(inputs), output, self.cell, *inputs, *padding))
        self._tables.append(table & ((1 << (1 << len(inputs))) - 1))
        return output

    def flop(self, d: int, q: int, clock: int, init: int = UNKNOWN) -> None:
        self._flops.append((d, q, clock, init, self.cell))

    def connect(self, net: int, source: int) -> None:
        """Drive `net` from `source` by plain wire; the two become one."""
        self._wires.append((net, source))

    def finish(self, read_definition: Callable[[str], Circuit] | None = None) -> Circuit:
        """The circuit, sorted and checked. A fault is an InputError that names the net."""
        merged = np.arange(self.net_count, dtype=np.int32)
        gates = np.array(self._gates, np.int32).reshape(-1, 3 + MAX_GATE_INPUTS)
        flops = np.array(self._flops, np.int32).reshape(-1, 5)
        circuit = self._assemble(gates, flops, merged, self.cells)
        if self._wires:
            merged = self._merge_wires(circuit)
            circuit = self._assemble(gates, flops, merged, self._moved_cells(merged))
        return checked(replace(circuit, read_definition=read_definition))

    def _merge_wires(self, unmerged: Circuit) -> Nets:
        nets, sources = np.array(self._wires, np.int32).T
        drivers = np.bincount(nets, minlength=self.net_count) + (unmerged.driver_cell != UNKNOWN)
        drivers[np.concatenate([[0, 1], *self.inputs.values()])] += 1
        if (clash := nets[drivers[nets] > 1]).size:
            raise InputError(f"net {unmerged.net_name(int(clash[0]))} has more than one driver")
        merged = np.arange(self.net_count, dtype=np.int32)
        merged[nets] = sources
        # A ring of wires ends on one of its own nets, which then counts as undriven.
        for _ in range(len(nets).bit_length()):
            merged = merged[merged]
        return merged

    def _moved_cells(self, merged: Nets) -> list[Cell]:
        target = merged.tolist()

        def move(pins: Pins) -> Pins:
            return {pin: tuple([target[net] for net in nets]) for pin, nets in pins.items()}

        return [Cell(c.name, c.kind, c.instance, move(c.inputs), c.outputs) for c in self.cells]

    def _assemble(self, gates: Nets, flops: Nets, merged: Nets, cells: list[Cell]) -> Circuit:
        def move(words: Mapping[str, Nets]) -> dict[str, Nets]:
            return {name: merged[nets] for name, nets in words.items()}

        top = replace(self.instances[0], inputs=self.inputs, outputs=self.outputs)
        d, q, clock, init, flop_cell = flops.T.copy()
        return Circuit(
            self.net_count,
            Gates(
                merged[gates[:, 3:]],
                gates[:, 0].astype(np.uint8),
                np.array(self._tables, np.uint64),
                gates[:, 1].copy(),
                gates[:, 2].copy(),
            ),
            Flops(merged[d], q, merged[clock], init.astype(np.int8), flop_cell),
            tuple(_moved_ram(ram, merged) for ram in self.rams),
            tuple(cells),
            tuple(
                replace(node, inputs=move(node.inputs), outputs=move(node.outputs))
                for node in (top, *self.instances[1:])
            ),
            move(self.signals | self.inputs | self.outputs),
            None,
            numbering=self.numbering,
        )


def _moved_ram(ram: Ram, merged: Nets) -> Ram:
    return replace(
        ram,
        clock=int(merged[ram.clock]),
        write_enable=int(merged[ram.write_enable]),
        write_address=merged[ram.write_address],
        write_data=merged[ram.write_data],
        read_enable=int(merged[ram.read_enable]),
        read_address=merged[ram.read_address],
    )
