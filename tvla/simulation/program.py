# SPDX-License-Identifier: Apache-2.0
"""A circuit compiled, for one power model, into the arrays that native/engine.h runs."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from msntrup.netlists.circuit import UNKNOWN, ZERO, Circuit, Nets
from msntrup.tvla.simulation.layout import ALL, Layout, Numbers
from msntrup.tvla.simulation.lowering import Lowered
from msntrup.tvla.simulation.modules import DEFAULT_MODULES, choose_modules, net_instances
from msntrup.tvla.simulation.revealed import Revealed
from msntrup.tvla.simulation.schedule import schedule

Table = NDArray[np.uint32]

NET_PREFIX = "net "


class PowerModel(StrEnum):
    """What a cycle's sample counts."""

    TOGGLES = "toggles"
    REGISTERS = "registers"
    WEIGHT = "weight"
    GLITCHES = "glitches"

    @property
    def unit(self) -> str:
        return "set bits" if self is PowerModel.WEIGHT else "toggles"


class Tables(NamedTuple):
    """The arrays of the engine's Program, in its order; a row is one of its structures."""

    operands: Table
    runs: Table
    blocks: Table
    wakes: Table
    rams: Table
    ram_pins: Table
    source_block: Table
    initial_slots: Table
    initial_cells: Table
    weighings: Table
    weighed: Table
    followers: Table


@dataclass(frozen=True, eq=False)
class Program:
    """It holds no reference to the circuit, so it is cheap to send to a worker.

    A term is one thing that the engine counts. `term_nets` gives its net, or ZERO if it has none;
    the last terms are the RAMs' cells, each under the net of its read port's bit.
    """

    tables: Tables
    modules: tuple[str, ...]
    sources: Mapping[str, Table]  # by input port
    ops: int
    slots: Table  # by net
    ports: Mapping[str, Nets]
    term_nets: Nets
    term_modules: Nets

    @property
    def first_ram_term(self) -> int:
        return self.ops + len(self.tables.weighed)

    @property
    def header(self) -> NDArray[np.uint64]:
        """The engine's Program, which points into `tables`."""
        return np.array([*spans(self.tables), len(self.modules), self.ops], np.uint64)

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for table in self.tables:
            digest.update(table.tobytes())
        return digest.hexdigest()[:20]


def spans(tables: Iterable[NDArray[Any]]) -> list[int]:
    """The address and the length of each, as the engine's Array has them."""
    return [item for table in tables for item in (table.ctypes.data, len(table))]


def compile_circuit(
    circuit: Circuit,
    model: PowerModel = PowerModel.TOGGLES,
    modules: int = DEFAULT_MODULES,
    restless: Collection[str] = (),
    alone: Sequence[int] = (),
    whole: Collection[str] = (),
    revealed: Revealed | None = None,
) -> Program:
    """Each net in `alone` becomes a module of its own, and so does each instance in `whole`.

    `restless` names the inputs that change in every cycle. It affects only the speed.
    The registers of `revealed` take in every lane what they would in the first.
    """
    revealed = revealed or Revealed()
    lowered = Lowered(circuit, model is PowerModel.GLITCHES, revealed.registers)
    names, holder = choose_modules(circuit, modules, whole)
    instances = net_instances(circuit)
    owners = holder[instances]
    net_modules = owners.copy()
    net_modules[list(alone)] = len(names) + np.arange(len(alone))
    names += tuple(f"{NET_PREFIX}{circuit.net_name(net)}" for net in alone)

    shown = ~np.isin(np.arange(circuit.net_count), list(revealed.joining))
    counted = _counted_nets(circuit, model) & shown
    terms = [op.net if op.out == op.net and counted[op.net] else ZERO for op in lowered.ops]
    kinds = [2 * op.kind + bool(term) for op, term in zip(lowered.ops, terms, strict=True)]
    nets = np.array([op.net for op in lowered.ops], np.int64)
    clusters = 2 * net_modules[nets] + ~_never_idle(circuit, restless)[nets]
    order = schedule(lowered.ops, kinds, clusters.tolist(), instances[nets].tolist())
    layout = Layout(lowered, order, terms, net_modules)

    weighed, weighings = _weighed(circuit.physical & shown, model, net_modules)
    source_of = np.full(circuit.net_count, UNKNOWN)
    source_of[lowered.sources] = np.arange(len(lowered.sources))
    rams, ram_pins, cells = _rams(circuit, source_of, owners, model is not PowerModel.WEIGHT)
    tables = (
        *(
            layout.operands,
            layout.runs,
            layout.blocks,
            layout.wakes,
            rams,
            layout.offsets[ram_pins],
        ),
        *(layout.source_block, layout.initial, cells * ALL, weighings, layout.offsets[weighed]),
        [(source_of[q], layout.offsets[d]) for q, d in revealed.registers.items()],
    )
    net_terms = np.concatenate([layout.terms, weighed])
    ram_terms = np.array([net for ram in circuit.rams for net in ram.read_data], np.int64)
    return Program(
        tables=Tables(*(np.ascontiguousarray(table, np.uint32) for table in tables)),
        modules=names,
        sources={name: source_of[nets].astype(np.uint32) for name, nets in circuit.inputs.items()},
        ops=len(layout.terms),
        slots=layout.offsets[: circuit.net_count].astype(np.uint32),
        ports={**circuit.inputs, **circuit.outputs},
        term_nets=np.concatenate([net_terms, ram_terms]).astype(np.int32),
        term_modules=np.concatenate([net_modules[net_terms], owners[ram_terms]]),
    )


def _counted_nets(circuit: Circuit, model: PowerModel) -> NDArray[np.bool_]:
    """The nets whose toggles count."""
    if model in (PowerModel.TOGGLES, PowerModel.GLITCHES):
        return circuit.physical
    counted = np.zeros(circuit.net_count, np.bool_)
    if model is PowerModel.REGISTERS:
        counted[np.concatenate([circuit.flops.q, *(ram.read_data for ram in circuit.rams)])] = True
    return counted


def _never_idle(circuit: Circuit, restless: Collection[str]) -> NDArray[np.bool_]:
    """The restless inputs, their copies, and the gates that read those."""
    gates, flops = circuit.gates, circuit.flops
    marked = np.zeros(circuit.net_count, np.bool_)
    for name in restless:
        marked[circuit.inputs[name]] = True
    sources = np.concatenate([gates.inputs[gates.arity == 1, 0], flops.d])
    copies = np.concatenate([gates.output[gates.arity == 1], flops.q])
    while (new := copies[marked[sources] & ~marked[copies]]).size:
        marked[new] = True
    marked[gates.output[marked[gates.inputs].any(axis=1)]] = True
    return marked


def _weighed(
    measured: NDArray[np.bool_], model: PowerModel, net_modules: Nets
) -> tuple[Numbers, Numbers]:
    """The nets whose values count, and each module's range of them."""
    nets = np.flatnonzero(measured & (model is PowerModel.WEIGHT))
    nets = nets[np.argsort(net_modules[nets], kind="stable")]
    modules, first, counts = np.unique(net_modules[nets], return_index=True, return_counts=True)
    return nets, np.column_stack([first, first + counts, modules])


def _rams(
    circuit: Circuit, source_of: Numbers, net_modules: Nets, counted: bool
) -> tuple[Numbers, Numbers, Numbers]:
    """The table of RAMs, the nets on their pins, and their cells at power-up."""
    rows, pins, cells = [], list[int](), list[int]()
    for ram in circuit.rams:
        shape = ram.depth, ram.width, len(ram.write_address), len(ram.read_address)
        output = ram.read_data[0]
        places = len(pins), source_of[output], len(cells), net_modules[output]
        rows.append((*shape, *places, counted * ALL))
        pins += [ram.write_enable, ram.read_enable]
        pins += [*ram.write_address, *ram.read_address, *ram.write_data]
        blank = np.zeros(ram.depth * ram.width, np.uint8)
        cells += (blank if ram.contents is None else ram.contents.ravel()).tolist()
    return np.array(rows, np.int64), np.array(pins, np.int64), np.array(cells, np.int64)
