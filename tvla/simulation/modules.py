"""Dividing a circuit into the modules whose power is measured apart."""

import numpy as np

from msntrup.netlists.circuit import UNKNOWN, Circuit, Nets

DEFAULT_MODULES = 24
TOP = "(top)"

# An instance must be this many times larger than one a level above to be preferred to it.
_DEPTH_PENALTY = 4


def net_instances(circuit: Circuit) -> Nets:
    """The innermost instance that drives each net; the top for input ports."""
    return np.append(circuit.cell_instance, np.int32(0))[circuit.driver_cell]


def choose_modules(circuit: Circuit, limit: int) -> tuple[tuple[str, ...], Nets]:
    """The paths of up to `limit` large, outer instances, and which of them holds each instance.

    An instance that is not chosen belongs to the nearest chosen one around it.
    """
    parents = [instance.parent for instance in circuit.instances]
    sizes = np.bincount(net_instances(circuit)[circuit.physical], minlength=len(parents))
    for index in range(len(parents) - 1, 0, -1):
        sizes[parents[index]] += sizes[index]
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent == UNKNOWN else depths[parent] + 1)
    ranked = np.argsort(-sizes / float(_DEPTH_PENALTY) ** np.array(depths), kind="stable")
    chosen = {0, *(int(index) for index in ranked[:limit] if sizes[index])}

    names: list[str] = []
    holder = np.zeros(len(parents), np.int32)
    for index, instance in enumerate(circuit.instances):
        if index in chosen:
            holder[index] = len(names)
            # The sum of all modules has this name already.
            names.append(f"{TOP}.total" if instance.path == "total" else instance.path or TOP)
        else:
            holder[index] = holder[instance.parent]
    return tuple(names), holder
