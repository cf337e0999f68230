# SPDX-License-Identifier: Apache-2.0
"""Fewer masked ANDs, by building each small cone of the graph anew where that is cheaper."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msntrup.mask.decompose import build, recipe
from msntrup.mask.graph import Graph, Kind
from msntrup.netlists.tables import apply_table, truth_columns

_LEAVES = 4
_CUTS_A_NODE = 10
_PASSES = 12
_GATES_A_GADGET = 24  # with its random bit, at order 1

Cuts = dict[tuple[int, ...], int]  # for each set of leaves, the node's truth table in them


class _Change(NamedTuple):
    gain: int
    node: int
    leaves: tuple[int, ...]
    table: int
    freed: set[int]
    kept: set[int]


def weight(graph: Graph, nodes: Iterable[int] | None = None) -> int:
    nodes = graph.gates() if nodes is None else nodes
    return sum(_GATES_A_GADGET if graph.is_gadget(node) else 1 for node in nodes)


def rewritten(graph: Graph) -> Graph:
    for _ in range(_PASSES):
        better = _apply(graph, _compatible(_Finder(graph).changes()))
        if weight(better) >= weight(graph):
            break
        graph = better
    return graph


def _compatible(changes: Iterable[_Change]) -> dict[int, _Change]:
    """The best changes of which none frees what another frees or reads."""
    chosen: dict[int, _Change] = {}
    freed: set[int] = set()
    kept: set[int] = set()
    for change in sorted(changes, key=lambda change: -change.gain):
        inner = change.freed - {change.node}
        if freed & change.freed or kept & inner or (freed & change.kept) - chosen.keys():
            continue
        chosen[change.node] = change
        freed |= change.freed
        kept |= change.kept
    return chosen


def _apply(graph: Graph, changes: dict[int, _Change]) -> Graph:
    def rebuilder(new: Graph, node: int, literals: Sequence[int]) -> int | None:
        if change := changes.get(node):
            return build(new, change.table, [literals[leaf] for leaf in change.leaves])
        return None

    return graph.rebuilt(rebuilder)


class _Finder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._trials = graph.swept()  # a copy, with equal numbers, that takes the trial cones
        self._fan_out = graph.fan_out()
        self._rank = [(time, node) for node, time in enumerate(graph.arrivals(lead=1))]
        self._cuts: list[Cuts] = []

    def changes(self) -> Iterator[_Change]:
        for node in range(len(self._graph)):
            cuts = self._merged_cuts(node) if self._graph.secret[node] else {}
            self._cuts.append({(node,): 0b10} | cuts)
            for leaves, table in cuts.items():
                if (change := self._trial(node, leaves, table)) and change.gain > 0:
                    yield change

    def _merged_cuts(self, node: int) -> Cuts:
        if not self._graph.operands[node]:
            return {}
        x, y = self._graph.operands[node]
        cuts: Cuts = {}
        for left, left_table in self._cuts[x >> 1].items():
            for right, right_table in self._cuts[y >> 1].items():
                if len(union := {*left, *right}) > _LEAVES:
                    continue
                leaves = tuple(sorted(union, key=self._rank.__getitem__))
                a = _widened(left_table, tuple(map(leaves.index, left)), len(leaves), x & 1)
                b = _widened(right_table, tuple(map(leaves.index, right)), len(leaves), y & 1)
                cuts[leaves] = a & b if self._graph.kinds[node] is Kind.AND else a ^ b
        return {leaves: cuts[leaves] for leaves in sorted(cuts, key=len)[:_CUTS_A_NODE]}

    def _trial(self, node: int, leaves: tuple[int, ...], table: int) -> _Change | None:
        graph = self._graph
        freed = self._freed(node, leaves)
        gadgets = sum(map(graph.is_gadget, freed))
        secret = sum(graph.secret[leaf] << position for position, leaf in enumerate(leaves))
        # One gadget more may still pay, if the graph has some of them already.
        if not gadgets or recipe(table, len(leaves), secret).gadgets > gadgets + 1:
            return None
        made, kept = set(), set(leaves)
        stack = [build(self._trials, table, [2 * leaf for leaf in leaves]) >> 1]
        while stack:
            top = stack.pop()
            if top < len(graph) and top not in freed:
                kept.add(top)
            elif top not in made:
                made.add(top)
                stack += self._trials.sources(top)
        gain = weight(graph, freed) - weight(self._trials, made)
        return _Change(gain, node, leaves, table, freed, kept)

    def _freed(self, node: int, leaves: tuple[int, ...]) -> set[int]:
        """The node, and what only it needs above the leaves."""
        freed, stack, lost = {node}, [node], Counter[int]()
        while stack:
            for source in self._graph.sources(stack.pop()):
                lost[source] += 1
                is_gate = source not in leaves and self._graph.operands[source]
                if is_gate and lost[source] == self._fan_out[source]:
                    freed.add(source)
                    stack.append(source)
        return freed


@cache
def _widened(table: int, positions: tuple[int, ...], count: int, inverted: int) -> int:
    ones, columns = truth_columns(count)
    return apply_table(table, [columns[position] for position in positions], ones) ^ ones * inverted
