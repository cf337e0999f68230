# SPDX-License-Identifier: Apache-2.0
"""Truth tables as integers: bit k is the output when input j has bit j of k."""

from functools import cache

from msntrup.netlists.tables import truth_columns


def cofactor(table: int, count: int, position: int, value: int) -> int:
    """The table with one of its `count` inputs held. It keeps its size."""
    column, shift = truth_columns(count)[1][position], 1 << position
    half = (table & column) >> shift if value else table & ~column
    return half | half << shift


def derivative(table: int, count: int, position: int) -> int:
    """Where the input decides the output."""
    return cofactor(table, count, position, 0) ^ cofactor(table, count, position, 1)


@cache
def support(table: int, count: int) -> tuple[int, ...]:
    return tuple(position for position in range(count) if derivative(table, count, position))


def monomials(table: int, count: int) -> list[int]:
    """The algebraic normal form: the products whose XOR is the table, each as a mask of inputs."""
    for position, column in enumerate(truth_columns(count)[1]):
        table ^= (table & ~column) << (1 << position)
    return [mask for mask in range(1 << count) if table >> mask & 1]


def members(mask: int) -> list[int]:
    return [position for position in range(mask.bit_length()) if mask >> position & 1]
