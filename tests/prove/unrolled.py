# SPDX-License-Identifier: Apache-2.0
"""A second opinion that knows no rule: the whole netlist, unrolled, under the exact checker."""

from msntrup.netlists.tables import apply_table
from msntrup.verify import exact
from msntrup.verify.compose.wiring import Wiring


def unrolled(circuit, design, cycles):
    """The first cycles from reset. A glitch probe on it sees what a transition probe does."""
    wiring, gadget = Wiring(circuit), exact.Gadget()
    constants = [gadget.constant(0), gadget.constant(1)]
    state = dict.fromkeys(wiring.flops, constants[0])
    before = None
    for cycle in range(cycles):
        now = {0: constants[0], 1: constants[1], **state}
        for port in design.ports:
            if port.direction == "input":
                for index, net in enumerate(circuit.inputs[port.name].tolist()):
                    now[net] = _input(gadget, constants, port, index, cycle)
        for net, (table, inputs) in wiring.gates.items():
            operands = [now[operand] for operand in inputs]
            if all(operand in constants for operand in operands):
                now[net] = constants[apply_table(table, operands, 1)]
            else:
                now[net] = gadget.gate(f"{wiring.name(net)}@{cycle}", table, operands)
        # With glitches, a probe on a gate over both values sees all that a transition probe does.
        for net in now if before else ():
            gadget.gate(f"{wiring.name(net)}@{cycle - 1},{cycle}", 0, (before[net], now[net]))
        state = {
            q: now[d]
            if now[d] in constants
            else gadget.register(f"{wiring.name(q)}@{cycle + 1}", now[d])
            for q, d in wiring.flops.items()
        }
        before = now
    return gadget


def _input(gadget, constants, port, index, cycle):
    name = f"{port.name}[{index}]@{cycle}"
    if port.role == "random":
        return gadget.random(name)
    if port.role == "share" and cycle > 0:
        return gadget.share(name, f"{port.name}@{cycle}", index)
    return constants[port.role == "reset" and cycle > 0]
