# SPDX-License-Identifier: Apache-2.0
"""Truth tables. Bit k of a table is the output when input j has bit j of k."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import permutations
from typing import NamedTuple


class Kind(NamedTuple):
    arity: int
    table: int


Step = tuple[int, tuple[int, ...]]
"""A kind's place in the basis, and its inputs: 0, 1, the table's inputs, then earlier steps."""


def truth_table(arity: int, function: Callable[..., int]) -> int:
    """The table of a function of `arity` bits; only the lowest bit of its result counts."""
    return sum(
        (function(*((row >> j) & 1 for j in range(arity))) & 1) << row for row in range(1 << arity)
    )


def apply_table(table: int, operands: list[int], ones: int) -> int:
    """A gate on many rows at once: each operand has a bit for each set bit of `ones`."""
    if not operands:
        return ones if table & 1 else 0
    *rest, last = operands
    half = 1 << len(rest)
    low, high = table & ((1 << half) - 1), table >> half
    if low == high:
        return apply_table(low, rest, ones)
    return apply_table(low, rest, ones) & ~last | apply_table(high, rest, ones) & last


@cache
def truth_columns(count: int) -> tuple[int, tuple[int, ...]]:
    """All ones, and the inputs' columns of a truth table: bit k of column j is bit j of k."""
    ones = (1 << (1 << count)) - 1
    widths = (1 << position for position in range(count))
    return ones, tuple(ones // ((1 << width) + 1) << width for width in widths)


INVERTER = Kind(1, 0b01)
CONJUNCTION = Kind(2, 0b1000)
PARITY = Kind(2, 0b0110)
MULTIPLEXER = Kind(3, truth_table(3, lambda low, high, select: high if select else low))


@lru_cache(maxsize=1 << 16)
def restricted(table: int, sources: tuple[int, ...]) -> tuple[int, list[int]]:
    """The table over the variables that matter. A source is a variable, or -1 - constant."""

    def value(row: int) -> int:
        bits = (row >> source & 1 if source >= 0 else -1 - source for source in sources)
        return table >> sum(bit << index for index, bit in enumerate(bits)) & 1

    count = max((*sources, -1)) + 1
    whole = sum(value(row) << row for row in range(1 << count))
    used = _support(whole, count)
    return _over(whole, used), used


def essential(table: int, levels: Sequence[int | None]) -> tuple[int, list[int]]:
    """The table over the pins that still matter, once those with a level of 0 or 1 are tied."""
    return restricted(
        table, tuple([pin if at is None else -1 - at for pin, at in enumerate(levels)])
    )


@lru_cache(maxsize=1 << 16)
def decompose(arity: int, table: int, basis: tuple[Kind, ...]) -> tuple[tuple[Step, ...], int]:
    """A table as steps of the kinds in `basis`, and the term that gives it.

    The basis needs an inverter. With a multiplexer the expansion is Shannon's. Without, it is
    Davio's, which needs AND and XOR, and leaves masks in sight as XORs.
    """
    full, columns = truth_columns(arity)
    known = {function: index for index, function in enumerate((0, full, *columns))}
    steps: list[Step] = []

    def made(kind: Kind, *functions: int) -> Step:
        return basis.index(kind), tuple(map(term, functions))

    def step(function: int) -> Step:
        support = _support(function, arity)
        if match := _arrangements(basis).get((len(support), _over(function, support))):
            kind, order = match
            return kind, tuple(2 + support[place] for place in order)
        if function ^ full in known:
            return made(INVERTER, function ^ full)
        halves = {pin: _cofactors(function, pin, arity) for pin in support}
        if MULTIPLEXER in basis:
            pin = min(support, key=lambda pin: len(set(halves[pin]) - known.keys()))
            return made(MULTIPLEXER, *halves[pin], columns[pin])
        (low, high), select = halves[support[-1]], columns[support[-1]]
        if high in (0, full):
            low, high, select = high, low, select ^ full
        if low == full:
            return made(INVERTER, function ^ full)
        return made(PARITY, low, function ^ low) if low else made(CONJUNCTION, select, high)

    def term(function: int) -> int:
        if function not in known:
            steps.append(step(function))
            known[function] = 1 + arity + len(steps)
        return known[function]

    result = term(table & full)
    return tuple(steps), result


def _cofactors(function: int, pin: int, arity: int) -> tuple[int, int]:
    column = truth_columns(arity)[1][pin]
    low, high = function & ~column, function & column
    return low | low << (1 << pin), high | high >> (1 << pin)


def _support(function: int, arity: int) -> list[int]:
    return [pin for pin in range(arity) if len(set(_cofactors(function, pin, arity))) > 1]


def _over(function: int, pins: list[int]) -> int:
    """The table of a function over just these pins."""
    return truth_table(
        len(pins),
        lambda *bits: function >> sum(bit << pin for bit, pin in zip(bits, pins, strict=True)),
    )


@cache
def _arrangements(basis: tuple[Kind, ...]) -> dict[tuple[int, int], Step]:
    """By arity and table: a kind, and which of the table's inputs goes to each of its pins."""
    tables: dict[tuple[int, int], Step] = {}
    for index, (arity, table) in enumerate(basis):
        for order in permutations(range(arity)):
            pins = [order.index(place) for place in range(arity)]
            tables.setdefault((arity, _over(table, pins)), (index, order))
    return tables
