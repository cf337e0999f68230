# SPDX-License-Identifier: Apache-2.0
"""The function of a feed-forward circuit: its gates, with its registers taken as wires."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msntrup.errors import InputError
from msntrup.mask.tables import cofactor, support
from msntrup.netlists.circuit import BUFFER_TABLE, ONE, ZERO, Circuit
from msntrup.netlists.tables import apply_table, truth_columns
from msntrup.verify.compose.wiring import Gate, Wiring

Words = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Logic:
    """`gates` is in topological order. `stages` has the registers before each net that varies."""

    inputs: Words
    outputs: Words
    gates: dict[int, Gate]
    stages: dict[int, int]


def unclocked(circuit: Circuit, inputs: Words, outputs: Words, held: Mapping[int, int]) -> Logic:
    """`held` gives the levels of the other input nets. Refuses what is no plain pipeline."""
    wiring = Wiring(circuit)
    drivers = _settled(wiring, {ZERO: 0, ONE: 1, **held})
    stages = {net: 0 for nets in inputs.values() for net in nets}
    gates: dict[int, Gate] = {}
    order = _in_order(wiring, drivers, [net for nets in outputs.values() for net in nets])
    for net in order:
        gates[net] = drivers[net]
        found = {stages[operand] for operand in gates[net].inputs}
        if len(found) > 1:
            raise InputError(
                f"{wiring.name(net)} combines values that have passed {min(found)} and "
                f"{max(found)} registers, so the design is no pipeline of one operation a cycle; "
                "--hold ties a reset or an enable"
            )
        if found:
            stages[net] = found.pop() + (net in wiring.flops)
    return Logic(inputs, outputs, gates, stages)


def _settled(wiring: Wiring, constants: Mapping[int, int]) -> dict[int, Gate]:
    """Every net's gate, without its constant and ignored inputs."""
    drivers = {net: Gate(value, ()) for net, value in constants.items()}
    drivers |= {q: Gate(BUFFER_TABLE, (d,)) for q, d in wiring.flops.items()} | wiring.gates
    changed = True
    while changed:
        changed = False
        for net, gate in drivers.items():
            table, count = gate.table, len(gate.inputs)
            for position, operand in enumerate(gate.inputs):
                if operand in drivers and not drivers[operand].inputs:
                    table = cofactor(table, count, position, drivers[operand].table)
            if len(used := support(table, count)) < count:
                ones, columns = truth_columns(len(used))
                rows = [columns[used.index(at)] if at in used else 0 for at in range(count)]
                nets = tuple(gate.inputs[position] for position in used)
                drivers[net], changed = Gate(apply_table(table, rows, ones), nets), True
    return drivers


def _in_order(wiring: Wiring, drivers: Mapping[int, Gate], roots: Sequence[int]) -> list[int]:
    done: dict[int, None] = {}
    for root in filter(drivers.__contains__, roots):
        path = {root: None}
        while path:
            net = next(reversed(path))
            waiting = [x for x in drivers[net].inputs if x in drivers and x not in done]
            if not waiting:
                done[path.popitem()[0]] = None
            elif waiting[0] in path:
                loop = list(path)[list(path).index(waiting[0]) :]
                register = next(net for net in loop if net in wiring.flops)
                raise InputError(
                    f"the register {wiring.name(register)} feeds back into itself, and only "
                    "feed-forward logic can be masked; --hold ties an enable"
                )
            else:
                path[waiting[0]] = None
    return list(done)
