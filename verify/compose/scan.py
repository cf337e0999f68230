# SPDX-License-Identifier: Apache-2.0
"""Flip-flops with test pins that are held: the input that they never take is cut off."""

from dataclasses import replace

import numpy as np

from msntrup.netlists.circuit import ZERO, Circuit
from msntrup.netlists.tables import essential
from msntrup.verify.compose.wiring import Wiring


def without_scan_paths(circuit: Circuit) -> Circuit:
    """Only a multiplexer inside a flip-flop's cell is trusted so far, and only with held ports."""
    if not circuit.held:
        return circuit
    gates, constants = circuit.gates, Wiring(circuit).constants
    inner = np.isin(gates.cell, circuit.flops.cell) & ~circuit.physical[gates.output]
    inputs = gates.inputs.copy()
    for index in np.flatnonzero(inner).tolist():
        nets, table = inputs[index, : gates.arity[index]].tolist(), int(gates.table[index])
        _, needed = essential(table, [constants.get(net) for net in nets])
        for pin, net in enumerate(nets):
            if pin not in needed and net not in constants:
                inputs[index, pin] = ZERO
    if (inputs == gates.inputs).all():
        return circuit
    return replace(circuit, gates=replace(gates, inputs=inputs))
