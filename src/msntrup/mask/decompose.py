# SPDX-License-Identifier: Apache-2.0
"""A function of a few inputs, built with few masked ANDs.

Any function is (v ^ s) & d ^ r, where d is its derivative by the input v, s is any function of the
other inputs, and r is its value for v = s. The search tries every v and every affine s. That is
optimal for quadratic functions, such as a majority or a multiplexer.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msntrup.mask.graph import Graph
from msntrup.mask.tables import cofactor, derivative, members, monomials, support
from msntrup.netlists.tables import truth_columns


class Recipe(NamedTuple):
    """`parts` has the tables of two factors and an addend; an affine function has none."""

    gadgets: int
    gates: int
    parts: tuple[int, ...] = ()


def build(graph: Graph, table: int, leaves: Sequence[int]) -> int:
    """The function of `leaves` in the graph. Of equal ways, the last leaf gets the shortest."""
    secret = sum(graph.secret[leaf >> 1] << position for position, leaf in enumerate(leaves))

    def make(part: int) -> int:
        if parts := recipe(part, len(leaves), secret).parts:
            x, y, addend = map(make, parts)
            return graph.xor(graph.and_(x, y), addend)
        return graph.sum(leaves[position] for position in support(part, len(leaves))) ^ (part & 1)

    return make(table)


@cache
def recipe(table: int, count: int, secret: int) -> Recipe:
    """`secret` is the mask of the secret ones among the `count` inputs."""
    if all(mask.bit_count() < 2 for mask in monomials(table, count)):
        return Recipe(0, max(len(support(table, count)) - 1, 0))
    return min(_ways(table, count, secret), key=lambda way: (way.gadgets, way.gates))


def _ways(table: int, count: int, secret: int) -> Iterator[Recipe]:
    ones, columns = truth_columns(count)
    inputs = support(table, count)

    def is_secret(part: int) -> bool:
        return not set(members(secret)).isdisjoint(support(part, count))

    for pivot in reversed(inputs):
        slope = derivative(table, count, pivot)
        if slope == ones:
            continue
        shifts = [0, ones]
        for other in inputs:
            shifts += [shift ^ columns[other] for shift in shifts if other != pivot]
        for shift in shifts:
            parts = columns[pivot] ^ shift, slope, cofactor(table, count, pivot, 0) ^ shift & slope
            recipes = [recipe(part, count, secret) for part in parts]
            crosses = is_secret(parts[0]) and is_secret(slope)
            gates = 1 + (parts[2] not in (0, ones)) + sum(each.gates for each in recipes)
            yield Recipe(crosses + sum(each.gadgets for each in recipes), gates, parts)
