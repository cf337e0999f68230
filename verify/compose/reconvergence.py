# SPDX-License-Identifier: Apache-2.0
"""Rewriting gates so that evaluating each alone loses less.

Synthesis may turn a mux into `b ^ (s & (a ^ b))`, which seems to depend on b even when s is 1. A
gate whose inputs come from one nearby net becomes a single table over that net. Functions stay the
same, and glitches are still taken from the real gates.
"""

from collections.abc import Mapping

from msntrup.netlists.circuit import MAX_GATE_INPUTS, ONE, ZERO
from msntrup.netlists.tables import truth_columns
from msntrup.verify.compose.wiring import Gate, evaluate

_DEPTH = 2  # gates to look back through, inverters and buffers not counted


def merge_reconvergent(gates: Mapping[int, Gate]) -> dict[int, Gate]:
    """Gates with the same outputs and functions, still in topological order."""
    merged: dict[int, Gate] = {}
    for net, gate in gates.items():
        merged[net] = gate
        if len(gate.inputs) > 1 and (leaves := _cut(merged, gate)):
            ones, columns = truth_columns(len(leaves))
            known = {ZERO: 0, ONE: ones} | dict(zip(leaves, columns, strict=True))
            merged[net] = Gate(evaluate(merged, net, known, ones), leaves)
    return merged


def _cut(gates: Mapping[int, Gate], gate: Gate) -> tuple[int, ...]:
    """Few enough nets that determine the gate, among them those that reach it twice. Or none."""
    seen: set[int] = set()
    twice: set[int] = set()
    for operand in gate.inputs:
        nearby = _upstream(gates, operand, _DEPTH)
        twice.update(seen.intersection(nearby))
        seen.update(nearby)
    twice -= {ZERO, ONE}
    if not twice:
        return ()
    leaves = {leaf for operand in gate.inputs for leaf in _leaves(gates, operand, _DEPTH, twice)}
    leaves -= {ZERO, ONE}
    return tuple(sorted(leaves)) if len(leaves) <= MAX_GATE_INPUTS else ()


def _upstream(gates: Mapping[int, Gate], net: int, depth: int) -> list[int]:
    nets = [net]
    while net in gates and len(gates[net].inputs) == 1:
        net = gates[net].inputs[0]
        nets.append(net)
    if depth and net in gates:
        for operand in gates[net].inputs:
            nets += _upstream(gates, operand, depth - 1)
    return nets


def _leaves(gates: Mapping[int, Gate], net: int, depth: int, twice: set[int]) -> list[int]:
    while net in gates and len(gates[net].inputs) == 1:
        net = gates[net].inputs[0]
    if net in twice or twice.isdisjoint(_upstream(gates, net, depth)):
        return [net]
    return [leaf for n in gates[net].inputs for leaf in _leaves(gates, n, depth - 1, twice)]
