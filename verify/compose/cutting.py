# SPDX-License-Identifier: Apache-2.0
"""Choosing how to cut a netlist into gadgets and glue. Names are only the first guess."""

from contextlib import suppress

from msntrup.design import Design
from msntrup.design.protocols import PIPELINE
from msntrup.netlists.circuit import Circuit
from msntrup.verify.compose.colours import Colours
from msntrup.verify.compose.discovery.search import discover
from msntrup.verify.compose.leaf_check import check_leaves
from msntrup.verify.compose.leaf_kinds import LIBRARY_LEAVES, described_leaf
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.partition import Partition, find_leaves, partition
from msntrup.verify.compose.violation import Violation

_MAX_GATES_OF_ONE_LEAF = 2_000


def cut(circuit: Circuit, design: Design, options: Options) -> tuple[Partition, Colours]:
    """The first cut that keeps the rules on wiring: by name, by the wiring, or as one leaf."""
    kinds = (*LIBRARY_LEAVES, *options.leaves)
    leaves, in_leaf = find_leaves(circuit, kinds)
    if leaves and all(kind.fits(instance, design.order) for instance, kind in leaves):
        try:
            return _coloured(partition(circuit, design, kinds))
        except Violation:
            with suppress(Violation):
                parts = discover(circuit, design)
                cells = circuit.driver_cell[[gadget.outputs[0].net for gadget in parts.gadgets]]
                # Unless some leaves were flattened, the fault is better told by their names.
                if not all(in_leaf[instance] for instance in circuit.cell_instance[cells]):
                    return _checked(parts, options)
            raise
    if not _may_be_one_leaf(circuit, design):
        return _coloured(discover(circuit, design))
    try:
        return _checked(discover(circuit, design), options)
    except Violation:
        return _coloured(partition(circuit, design, [described_leaf(design)]))


def _coloured(parts: Partition) -> tuple[Partition, Colours]:
    return parts, Colours(parts)


def _checked(parts: Partition, options: Options) -> tuple[Partition, Colours]:
    result = _coloured(parts)
    check_leaves(parts, options.leaf_seconds)
    return result


def _may_be_one_leaf(circuit: Circuit, design: Design) -> bool:
    roles = {port.role for port in design.ports}
    return (
        design.protocol == PIPELINE
        and "random" in roles
        and roles <= {"clock", "share", "random"}
        and len(circuit.gates) <= _MAX_GATES_OF_ONE_LEAF
    )
