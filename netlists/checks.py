# SPDX-License-Identifier: Apache-2.0
"""What makes a circuit sound: one driver a net, no loop, one clock."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from msntrup.errors import InputError
from msntrup.netlists.circuit import ONE, ZERO, Circuit, Gates, Nets
from msntrup.netlists.clocks import find_clock


def checked(circuit: Circuit) -> Circuit:
    """The circuit with its gates sorted and its clock found. Call it again after editing one."""
    check_drivers(circuit, {})
    gates = circuit.gates
    order = np.argsort(gate_levels(circuit), kind="stable")
    columns = (gates.inputs, gates.arity, gates.table, gates.output, gates.cell)
    circuit = replace(circuit, gates=Gates(*(column[order] for column in columns)))  # type: ignore[arg-type]
    return replace(circuit, clock=find_clock(circuit))


def gate_levels(circuit: Circuit) -> Nets:
    """For each gate, the most gates on a path up to and including it. A loop is an error."""
    gates = circuit.gates
    is_gate_output = np.zeros(circuit.net_count, np.bool_)
    is_gate_output[gates.output] = True
    reader, pin = np.nonzero(is_gate_output[gates.inputs])
    waiting = np.bincount(reader, minlength=len(gates))
    source = gates.inputs[reader, pin]
    reader = reader[np.argsort(source, kind="stable")]
    fanout = np.bincount(source, minlength=circuit.net_count)
    first_reader = np.cumsum(fanout) - fanout

    levels = np.zeros(len(gates), np.int32)
    ready = np.flatnonzero(waiting == 0)
    level = 0
    while ready.size:
        level += 1
        levels[ready] = level
        nets = gates.output[ready]
        counts = fanout[nets]
        edges = np.repeat(first_reader[nets] - np.cumsum(counts) + counts, counts)
        touched, arrivals = np.unique(reader[edges + np.arange(len(edges))], return_counts=True)
        waiting[touched] -= arrivals
        ready = touched[waiting[touched] == 0]
    if not levels.all():
        net = _net_on_loop(gates, levels == 0)
        raise InputError(f"there is a combinational loop through {circuit.net_name(net)}")
    return levels


def _net_on_loop(gates: Gates, stuck: np.ndarray) -> int:
    sources = dict(zip(gates.output[stuck].tolist(), gates.inputs[stuck].tolist(), strict=True))
    net: int = next(iter(sources))
    seen = set()
    while net not in seen:
        seen.add(net)
        net = next(source for source in sources[net] if source in sources)
    return net


def check_drivers(circuit: Circuit, open_pins: Mapping[int, tuple[int, str]]) -> None:
    """`open_pins` has the cell and the pin of each net that stands for an open pin."""
    gates, flops = circuit.gates, circuit.flops
    driven = [np.array([ZERO, ONE]), gates.output, flops.q, *circuit.inputs.values()]
    read = [gates.inputs.ravel(), flops.d, flops.clock, *circuit.outputs.values()]
    for ram in circuit.rams:
        driven.append(ram.read_data)
        read += [ram.write_address, ram.write_data, ram.read_address]
        read.append(np.array([ram.clock, ram.write_enable, ram.read_enable], np.int32))
    drivers = np.bincount(np.concatenate(driven), minlength=circuit.net_count)
    if (clash := np.flatnonzero(drivers > 1)).size:
        raise InputError(f"net {circuit.net_name(int(clash[0]))} has more than one driver")
    wanted = np.concatenate(read)
    if (floating := wanted[drivers[wanted] == 0]).size:
        if opened := open_pins.get(int(floating[0])):
            cell, pin = opened
            place = f"{circuit.cell_name(cell)} ({circuit.cells[cell].kind})"
            raise InputError(f"pin {pin} of {place} is undriven: it is not connected")
        raise InputError(f"{_describe_floating(circuit, int(floating[0]))} is undriven")


def _describe_floating(circuit: Circuit, net: int) -> str:
    if not any(net in nets for nets in circuit.signals.values()):
        for index, cell in enumerate(circuit.cells):
            for pin, nets in cell.inputs.items():
                if net in nets:
                    return f"pin {pin} of {circuit.cell_name(index)} ({cell.kind})"
        return "an open pin, or an undefined bit,"
    return f"net {circuit.net_name(net)}"
