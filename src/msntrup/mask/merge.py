# SPDX-License-Identifier: Apache-2.0
"""One node for each function: gates that differ in form only, such as copies of a sign, merge.

Random inputs find the candidates, and their whole truth tables decide.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from msntrup.mask.graph import Graph, Kind
from msntrup.mask.tables import members
from msntrup.netlists.tables import truth_columns

_SAMPLES = 1024
_MAX_INPUTS = 16
_MAX_CANDIDATES = 4
_MAX_TABLES = 500_000  # after so many, the rest of the graph stays as it is


def merged(graph: Graph) -> Graph:
    rng, ones = random.Random(0), (1 << _SAMPLES) - 1
    samples, supports = {0: 0}, [0]
    for node in range(1, len(graph)):
        if graph.kinds[node] is Kind.INPUT:
            samples[node] = rng.getrandbits(_SAMPLES)
            supports.append(1 << node)
        else:
            samples[node] = _value(graph, node, samples, ones)
            x, y = graph.sources(node)
            supports.append(supports[x] | supports[y])

    times, tables = graph.arrivals(lead=1), _Tables(graph)
    alike: dict[int, list[int]] = defaultdict(list)
    twins: dict[int, tuple[int, int]] = {}
    for node, sample in samples.items():
        candidates = alike[min(sample, sample ^ ones)]
        for other in candidates[:_MAX_CANDIDATES] if graph.operands[node] else ():
            inverted = int(samples[other] != sample)
            is_no_dearer = graph.secret[other] <= graph.secret[node] and times[other] <= times[node]
            inputs = supports[node] | supports[other]
            if is_no_dearer and tables.are_equal(node, other, inverted, inputs):
                twins[node] = other, inverted
                break
        else:
            candidates.append(node)

    def rebuilder(_: Graph, node: int, literals: Sequence[int]) -> int | None:
        return literals[twins[node][0]] ^ twins[node][1] if node in twins else None

    return graph.rebuilt(rebuilder)


class _Tables:
    """Truth tables over the inputs that were last asked for."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._left = graph, _MAX_TABLES
        self._inputs, self._known = 0, {0: 0}

    def are_equal(self, node: int, other: int, inverted: int, inputs: int) -> bool:
        if inputs.bit_count() > _MAX_INPUTS or self._left < 0:
            return False
        ones, columns = truth_columns(inputs.bit_count())
        if inputs != self._inputs:
            self._inputs = inputs
            self._known = {0: 0, **dict(zip(members(inputs), columns, strict=True))}
        missing, stack = set(), [node, other]
        while stack:
            if (top := stack.pop()) not in self._known and top not in missing:
                missing.add(top)
                stack += self._graph.sources(top)
        for gate in sorted(missing):
            self._known[gate] = _value(self._graph, gate, self._known, ones)
        self._left -= len(missing)
        return self._known[node] == self._known[other] ^ ones * inverted


def _value(graph: Graph, gate: int, values: dict[int, int], ones: int) -> int:
    x, y = (values[each >> 1] ^ ones * (each & 1) for each in graph.operands[gate])
    return x & y if graph.kinds[gate] is Kind.AND else x ^ y
