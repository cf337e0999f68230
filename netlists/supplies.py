# SPDX-License-Identifier: Apache-2.0
"""The power and ground nets of a netlist after layout. They become constants."""

import re
from typing import NamedTuple

import numpy as np

from msntrup.errors import InputError
from msntrup.netlists.builder import CircuitBuilder
from msntrup.netlists.circuit import ONE, ZERO, Nets

_POWER = re.compile(r"[ad]?v(dd|cc|pwr|pb|nw|bp)\w*!?", re.IGNORECASE)
_GROUND = re.compile(r"[ad]?(vss|v?gnd|vnb|vpw|vbn)\w*!?", re.IGNORECASE)


class Supply(NamedTuple):
    """A supply pin, or an inout port. `level` is None if its name does not tell."""

    net: int
    level: int | None
    place: str


def supply_level(name: str) -> int | None:
    """ONE for a name such as VDD, ZERO for one such as VSS."""
    return ONE if _POWER.fullmatch(name) else ZERO if _GROUND.fullmatch(name) else None


def tie_supplies(builder: CircuitBuilder, supplies: list[Supply], sources: Nets) -> None:
    """Drive every supply net with its level. Input ports that are supplies are ports no longer."""
    ports = {net: name for name, nets in builder.inputs.items() for net in nets.tolist()}
    driven = {net for cell in builder.cells for nets in cell.outputs.values() for net in nets}
    levels = {ZERO: ZERO, ONE: ONE}
    for net, level, place in sorted(supplies, key=lambda supply: supply.level is None):
        root = int(sources[net])
        if level is None:
            if root not in levels:
                raise InputError(f"{place} is not supported, unless it is a supply")
            continue
        if root not in levels:
            port = ports.get(root)
            is_signal = port and (supply_level(port) != level or len(builder.inputs[port]) > 1)
            if root in driven or is_signal or _is_lost_signal(builder, sources, root, level):
                raise InputError(f"{place} is a supply, but has a signal on it")
            builder.inputs.pop(port or "", None)
            builder.connect(root, level)
        if levels.setdefault(root, level) != level:
            raise InputError(f"{place} is on the wrong supply")


def _is_lost_signal(builder: CircuitBuilder, sources: Nets, root: int, level: int) -> bool:
    """Logic may read a supply only by a supply's name. Any other net has lost its driver."""
    nets = set(np.flatnonzero(sources == root).tolist())
    names = (name for name, bits in builder.signals.items() if len(bits) == 1 and bits[0] in nets)
    if any(supply_level(name.rpartition(".")[2]) == level for name in names):
        return False
    read = [pins for cell in builder.cells for pins in cell.inputs.values()]
    return any(not nets.isdisjoint(pins) for pins in (*read, *builder.outputs.values()))
