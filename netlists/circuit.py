# SPDX-License-Identifier: Apache-2.0
"""The flat, bit-level circuit that the formal checks and the simulators read.

Nets are numbers. Each net that anything reads has exactly one driver: a constant, an input port, a
gate, a flip-flop or a RAM. All state changes on the rising edge of one clock, which comes from an
input port. Make a circuit with `CircuitBuilder`, which checks all this.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Nets = NDArray[np.int32]
"""Net numbers. In a word, the least significant bit comes first."""

ZERO, ONE = 0, 1
MAX_GATE_INPUTS = 6
UNKNOWN = -1
BUFFER_TABLE = 0b10


@dataclass(frozen=True, eq=False)
class Gates:
    """Truth tables in topological order.

    A gate keeps every input of the cell that it stands for, also constant, repeated and ignored
    ones, because they all can glitch. Bit k of `table` is the output when input j has bit j of k.
    Columns past `arity` hold ZERO, and the table's bits past 2**arity are clear.
    """

    inputs: Nets  # [gate, MAX_GATE_INPUTS]
    arity: NDArray[np.uint8]
    table: NDArray[np.uint64]
    output: Nets
    cell: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.output)


@dataclass(frozen=True, eq=False)
class Flops:
    """Plain D flip-flops. A cell's enable and reset are a gate of the same cell in front of `d`."""

    d: Nets
    q: Nets
    clock: Nets
    init: NDArray[np.int8]  # 0, 1 or UNKNOWN
    cell: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.q)


@dataclass(frozen=True, eq=False)
class Ram:
    """A synchronous memory with one write port and one read port.

    `read_data` is a register: it takes the addressed word at an edge with `read_enable` set, and
    holds otherwise. Reading the word that is being written, or past `depth`, is undefined; a write
    past `depth` is lost. `contents` is [depth, width] at power-up, or None if there is none.
    """

    depth: int
    clock: int
    write_enable: int
    write_address: Nets
    write_data: Nets
    read_enable: int
    read_address: Nets
    read_data: Nets
    cell: int
    contents: NDArray[np.uint8] | None = None

    @property
    def width(self) -> int:
        return len(self.read_data)


class Cell(NamedTuple):
    """A physical cell of the netlist, which one or more gates, flip-flops or RAMs stand for."""

    name: str
    kind: str  # as the netlist has it: "NAND2", "LUT4", "FDRE"
    instance: int
    inputs: Mapping[str, tuple[int, ...]]  # by pin name; open pins are left out
    outputs: Mapping[str, tuple[int, ...]]


class ClockGate(NamedTuple):
    """A clock-gate cell. It is a buffer to `output`, and an enable on all that it clocks."""

    cell: int
    enable: int
    output: int


class AsyncPin(NamedTuple):
    """An asynchronous set or reset. The model lets it act only on settled values."""

    cell: int
    net: int


@dataclass(frozen=True, eq=False)
class Instance:
    """A node of the hierarchy. Parents come before their children; the top is first, with path "".

    An instance that is not `kept` was dissolved by synthesis. It has no ports, and owns the
    registers declared in it and the logic that feeds them.
    """

    path: str  # "u_sha.gen_bit[3].u_leaf"
    module: str  # the RTL's name, without parameters
    parent: int  # UNKNOWN for the top
    kept: bool = True
    definition: str = ""  # the netlist's module: equal exactly when the bodies are one
    parameters: Mapping[str, int] = field(default_factory=dict)  # of the top, in our own netlists
    inputs: Mapping[str, Nets] = field(default_factory=dict)
    outputs: Mapping[str, Nets] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Circuit:
    """A checked netlist. `signals` maps each RTL name, instance path included, to its nets."""

    net_count: int
    gates: Gates
    flops: Flops
    rams: tuple[Ram, ...]
    cells: tuple[Cell, ...]
    instances: tuple[Instance, ...]
    signals: Mapping[str, Nets]
    clock: int | None
    read_definition: Callable[[str], "Circuit"] | None = None
    numbering: Mapping[str, range] = field(default_factory=dict)  # of signals that are not [n:0]
    clock_gates: tuple[ClockGate, ...] = ()
    async_pins: tuple[AsyncPin, ...] = ()
    held: Mapping[str, int] = field(default_factory=dict)  # input ports that were tied to values
    enclosing: tuple[str, ...] = ()  # the netlist's outermost modules that contain this one

    @property
    def name(self) -> str:
        return self.instances[0].module

    @property
    def inputs(self) -> Mapping[str, Nets]:
        return self.instances[0].inputs

    @property
    def outputs(self) -> Mapping[str, Nets]:
        return self.instances[0].outputs

    def body(self, instance: Instance) -> "Circuit":
        """A kept instance as a circuit of its own, every input bit free whatever it was tied to."""
        if self.read_definition is None or not instance.definition:
            raise ValueError(f"the boundary of {instance.path!r} was not kept")
        return self.read_definition(instance.definition)

    @cached_property
    def cell_instance(self) -> NDArray[np.int32]:
        """The innermost instance of each cell; index it with `gates.cell` or `flops.cell`."""
        return np.array([cell.instance for cell in self.cells], np.int32)

    @cached_property
    def physical(self) -> NDArray[np.bool_]:
        """For each net, whether it is an input port or a cell's output, not a part of its model."""
        mask = np.zeros(self.net_count, np.bool_)
        mask[[net for cell in self.cells for nets in cell.outputs.values() for net in nets]] = True
        for nets in self.inputs.values():
            mask[nets] = True
        mask[[ZERO, ONE]] = False
        return mask

    @cached_property
    def driver_cell(self) -> NDArray[np.int32]:
        """For each net, the cell that drives it, or UNKNOWN."""
        driver = np.full(self.net_count, UNKNOWN, np.int32)
        driver[self.gates.output] = self.gates.cell
        driver[self.flops.q] = self.flops.cell
        for ram in self.rams:
            driver[ram.read_data] = ram.cell
        return driver

    def net_name(self, net: int) -> str:
        """The net's outermost RTL name, or else its cell and pin."""
        if net in (ZERO, ONE):
            return f"1'b{net}"
        if named := self._outermost_signal.get(net):
            name, bit = named
            return self.bit_name(name, bit)
        if self.driver_cell[net] == UNKNOWN:
            return f"net {net}"
        index = int(self.driver_cell[net])
        outputs = self.cells[index].outputs
        if pin := next((pin for pin, nets in outputs.items() if net in nets), None):
            return f"{self.cell_name(index)}/{pin}"
        shown = [out for nets in outputs.values() for out in nets if out in self._outermost_signal]
        if shown and self.flops.q[self.flops.cell == index].tolist() == [net]:
            return f"{self.net_name(shown[0])} (stored)"
        return f"{self.cell_name(index)}/node{net}"

    def bit_name(self, signal: str, bit: int) -> str:
        """How the source writes a bit of a signal, counted from the least significant."""
        if signal in self.numbering:
            return f"{signal}[{self.numbering[signal][bit]}]"
        return signal if len(self.signals[signal]) == 1 else f"{signal}[{bit}]"

    def cell_name(self, index: int) -> str:
        """The cell's name after the path of its instance."""
        cell = self.cells[index]
        path = self.instances[cell.instance].path
        return f"{path}.{cell.name}" if path else cell.name

    @cached_property
    def _outermost_signal(self) -> dict[int, tuple[str, int]]:
        def rank(name: str) -> tuple[bool, bool, int, int]:
            return name not in self.inputs, name not in self.outputs, name.count("."), len(name)

        return {
            net: (name, bit)
            for name in sorted(self.signals, key=rank, reverse=True)
            for bit, net in enumerate(self.signals[name].tolist())
        }


def is_variant(module: str, of: str) -> bool:
    """Synthesis tools add to the name of a module that has parameters."""
    pattern = rf"(?<![A-Za-z0-9]){re.escape(of)}(?![A-Za-z0-9]|_[a-z])"
    return re.search(pattern, module) is not None
