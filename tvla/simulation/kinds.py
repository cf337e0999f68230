"""The kinds of gate that the engine runs, and any other gate as a few of them."""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from msntrup.netlists.builder import truth_table
from msntrup.tvla.simulation.library import library, view

Step = tuple[int, tuple[int, ...]]
"""A kind and its inputs, numbered: the constants 0 and 1, the gate's inputs, the earlier steps."""

_BUFFER = 1, 0b10
_INVERTER = 1, 0b01
_MULTIPLEXER = 3, truth_table(3, lambda low, high, select: high if select else low)


class Kind(NamedTuple):
    arity: int
    table: int


@cache
def native_kinds() -> tuple[Kind, ...]:
    rows = view(library().gate_kinds, np.uint64).reshape(-1, 2)
    return tuple(Kind(*row) for row in rows.tolist())


@cache
def buffer_kind() -> int:
    return native_kinds().index(_BUFFER)


@cache
def decompose(arity: int, table: int) -> tuple[Step, ...]:
    """A truth table as steps, by Shannon expansion down to native kinds. The last step gives it."""
    rows = range(1 << arity)
    full = (1 << len(rows)) - 1
    columns = [sum((row >> pin & 1) << row for row in rows) for pin in range(arity)]
    known = {function: index for index, function in enumerate((0, full, *columns))}
    steps: list[Step] = []

    def cofactors(function: int, pin: int) -> tuple[int, int]:
        low, high = function & ~columns[pin], function & columns[pin]
        return low | low << (1 << pin), high | high >> (1 << pin)

    def step(function: int) -> Step:
        support = [pin for pin in range(arity) if len(set(cofactors(function, pin))) > 1]
        if match := _native_tables().get((len(support), _over(function, support))):
            kind, order = match
            return kind, tuple(2 + support[place] for place in order)
        if function ^ full in known:
            return native_kinds().index(_INVERTER), (known[function ^ full],)
        pin = min(support, key=lambda pin: len(set(cofactors(function, pin)) - known.keys()))
        return native_kinds().index(_MULTIPLEXER), (*map(term, cofactors(function, pin)), 2 + pin)

    def term(function: int) -> int:
        if function not in known:
            steps.append(step(function))
            known[function] = 1 + arity + len(steps)
        return known[function]

    result = term(table)
    return tuple(steps) or ((buffer_kind(), (result,)),)


def _over(function: int, pins: list[int]) -> int:
    """The table of a function over just these pins."""
    return truth_table(
        len(pins),
        lambda *bits: function >> sum(bit << pin for bit, pin in zip(bits, pins, strict=True)),
    )


@cache
def _native_tables() -> dict[tuple[int, int], Step]:
    """By arity and table: a kind, and which of the table's inputs goes to each of its pins."""
    tables: dict[tuple[int, int], Step] = {}
    for index, (arity, table) in enumerate(native_kinds()):
        for order in permutations(range(arity)):
            pins = [order.index(place) for place in range(arity)]
            tables.setdefault((arity, _over(table, pins)), (index, order))
    return tables
