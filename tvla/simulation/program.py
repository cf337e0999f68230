"""A circuit compiled, for one power model, into the arrays that native/engine.h runs."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from msntrup.netlists.circuit import UNKNOWN, ZERO, Circuit, Nets
from msntrup.tvla.simulation.lanes import WORD_BYTES
from msntrup.tvla.simulation.lowering import Lowered
from msntrup.tvla.simulation.modules import DEFAULT_MODULES, choose_modules, net_instances
from msntrup.tvla.simulation.schedule import BLOCK, PACK, schedule

Table = NDArray[np.uint32]
_Numbers = NDArray[np.int64]

_ALL = 0xFFFFFFFF


class PowerModel(StrEnum):
    """What a cycle's sample counts."""

    TOGGLES = "toggles"
    REGISTERS = "registers"
    WEIGHT = "weight"
    GLITCHES = "glitches"


class Tables(NamedTuple):
    """The arrays of the engine's Program, in its order; a row is one of its structures."""

    ops: Table
    blocks: Table
    wakes: Table
    rams: Table
    ram_pins: Table
    source_block: Table
    initial_slots: Table
    initial_cells: Table
    weight_blocks: Table
    weighed: Table


@dataclass(frozen=True, eq=False)
class Program:
    """It holds no reference to the circuit, so it is cheap to send to a worker.

    A term is one thing that the engine counts. `term_nets` gives its net, or ZERO if it has none;
    the last terms are the RAMs' cells, each under the net of its read port's bit.
    """

    tables: Tables
    modules: tuple[str, ...]
    sources: Mapping[str, Table]  # by input port
    literals: Table  # by net
    ports: Mapping[str, Nets]
    term_nets: Nets
    net_modules: Nets

    @property
    def first_ram_term(self) -> int:
        return len(self.tables.ops) + len(self.tables.weighed)

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for table in self.tables:
            digest.update(table.tobytes())
        return digest.hexdigest()[:20]


def compile_circuit(
    circuit: Circuit,
    model: PowerModel = PowerModel.TOGGLES,
    modules: int = DEFAULT_MODULES,
    restless: Collection[str] = (),
) -> Program:
    """`restless` names the inputs that change in every cycle. It affects only the speed."""
    lowered = Lowered(circuit, unit_delay=model is PowerModel.GLITCHES)
    names, holder = choose_modules(circuit, modules)
    instances = net_instances(circuit)
    net_modules = holder[instances]

    ops = np.array(lowered.ops, np.int64).reshape(-1, 7)
    clusters = 2 * net_modules[ops[:, 5]] + ~_never_idle(circuit, restless)[ops[:, 5]]
    order = schedule(lowered.ops, clusters.tolist(), instances[ops[:, 5]].tolist())
    block_modules = [net_modules[ops[block[0], 5]] for block in order]
    ops, blocks = _padded(ops, order, block_modules, spare_slot=lowered.slots)
    op_nets = np.where(ops[:, 6], ZERO, ops[:, 5])
    counted = _counted_nets(circuit, model)[op_nets]
    op_blocks = np.repeat(np.arange(len(blocks)), blocks[:, 1] * PACK)
    wakes = _wakes(ops, op_blocks, blocks)

    slot_order = _slot_order(ops[:, 0], len(lowered.sources), lowered.slots + 1)
    offsets = np.argsort(slot_order) * WORD_BYTES
    literals = np.array(lowered.literals)
    literals = offsets[literals >> 1] | literals & 1
    weighed, weight_blocks = _weighed(circuit, model, net_modules)
    reader = np.zeros(lowered.slots + 1, np.int64)
    reader[ops[:, 3]] = op_blocks
    source_of = np.full(circuit.net_count, UNKNOWN)
    source_of[lowered.sources] = np.arange(len(lowered.sources))
    rams, ram_pins, cells = _rams(circuit, source_of, net_modules, model is not PowerModel.WEIGHT)

    tables = (
        np.column_stack([offsets[ops[:, :4]], ops[:, 4] * _ALL, counted * _ALL]),
        blocks,
        wakes,
        rams,
        literals[ram_pins],
        reader[1 : 1 + len(lowered.sources)],
        np.array([*lowered.initial, 0])[slot_order] * _ALL,
        cells * _ALL,
        weight_blocks,
        literals[weighed],
    )
    term_nets = [np.where(counted, op_nets, ZERO), weighed, *(r.read_data for r in circuit.rams)]
    return Program(
        tables=Tables(*(np.ascontiguousarray(table, np.uint32) for table in tables)),
        modules=names,
        sources={name: source_of[nets].astype(np.uint32) for name, nets in circuit.inputs.items()},
        literals=literals.astype(np.uint32),
        ports={**circuit.inputs, **circuit.outputs},
        term_nets=np.concatenate(term_nets).astype(np.int32),
        net_modules=net_modules,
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


def _padded(
    ops: _Numbers, order: list[list[int]], modules: list[int], spare_slot: int
) -> tuple[_Numbers, _Numbers]:
    """The ops in block order, with idle ones to fill each pack, and the table of blocks."""
    ops = np.vstack([ops, (spare_slot, 0, 0, 0, 0, ZERO, 1)])
    rows: list[int] = []
    blocks = np.zeros((len(order), 5), np.int64)
    for index, block in enumerate(order):
        padding = -len(block) % PACK
        blocks[index, :3] = len(rows), (len(block) + padding) // PACK, modules[index]
        rows += block + [-1] * padding
    return ops[rows], blocks


def _wakes(ops: _Numbers, op_blocks: _Numbers, blocks: _Numbers) -> _Numbers:
    """Which blocks read what each pack writes. Fills in the blocks' ranges of this table."""
    position = np.arange(len(ops))
    # One row for each slot and block that reads it, with the first op there to do so.
    keys = (ops[:, 1:4] * len(blocks) + op_blocks[:, None]).ravel()
    keys, first = np.unique(keys, return_index=True)
    read_slots, readers = np.divmod(keys, len(blocks))
    start = np.searchsorted(read_slots, ops[:, 0])
    counts = np.searchsorted(read_slots, ops[:, 0], side="right") - start
    writers = np.repeat(position, counts)
    reads = np.repeat(start - np.cumsum(counts) + counts, counts) + np.arange(len(writers))
    # A later op of the same block sees the change anyway.
    needed = (readers[reads] != op_blocks[writers]) | (first[reads] // 3 <= writers)
    writers, targets = writers[needed], readers[reads[needed]]

    pairs, pair = np.unique(op_blocks[writers] * len(blocks) + targets, return_inverse=True)
    packs = np.zeros(len(pairs), np.int64)
    np.bitwise_or.at(packs, pair, 1 << (writers - blocks[op_blocks[writers], 0]) // PACK)
    edges = np.searchsorted(pairs, np.arange(len(blocks) + 1) * len(blocks))
    blocks[:, 3], blocks[:, 4] = edges[:-1], edges[1:]
    return np.column_stack([pairs % len(blocks), packs])


def _slot_order(written: _Numbers, sources: int, slots: int) -> _Numbers:
    """Zero and the sources stay first. The rest lie as they are written, which streams well."""
    first_write = np.full(slots, len(written))
    np.minimum.at(first_write, written, np.arange(len(written)))
    first_write[: 1 + sources] = -1
    return np.argsort(first_write, kind="stable")


def _weighed(circuit: Circuit, model: PowerModel, net_modules: Nets) -> tuple[_Numbers, _Numbers]:
    """The nets whose values count, in whole packs, and their blocks."""
    rows: list[int] = []
    blocks = []
    for module in range(net_modules.max() + 1 if model is PowerModel.WEIGHT else 0):
        nets = np.flatnonzero(circuit.physical & (net_modules == module)).tolist()
        nets += [ZERO] * (-len(nets) % PACK)
        for first in range(0, len(nets), BLOCK):
            blocks.append((len(rows) + first, min(BLOCK, len(nets) - first) // PACK, module, 0, 0))
        rows += nets
    return np.array(rows, np.int64), np.array(blocks, np.int64)


def _rams(
    circuit: Circuit, source_of: _Numbers, net_modules: Nets, counted: bool
) -> tuple[_Numbers, _Numbers, _Numbers]:
    """The table of RAMs, the nets on their pins, and their cells at power-up."""
    rows, pins, cells = [], list[int](), list[int]()
    for ram in circuit.rams:
        shape = ram.depth, ram.width, len(ram.write_address), len(ram.read_address)
        output = ram.read_data[0]
        places = len(pins), source_of[output], len(cells), net_modules[output]
        rows.append((*shape, *places, counted))
        pins += [ram.write_enable, ram.read_enable]
        pins += [*ram.write_address, *ram.read_address, *ram.write_data]
        blank = ram.contents is None
        cells += [0] * (ram.depth * ram.width) if blank else np.ravel(ram.contents).tolist()
    return np.array(rows, np.int64), np.array(pins, np.int64), np.array(cells, np.int64)
