"""One clock cycle of a circuit as a sequence of one kind of op, each updating a slot in place.

An op computes `select ? one : zero ^ invert`. With one kind there is no dispatch, so ops can be
ordered for the cache alone. That a slot may hold the inverse of its net makes one op enough for any
two-input gate or multiplexer. A literal is twice a slot, plus 1 for the inverse.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msntrup.errors import InputError
from msntrup.netlists.circuit import ONE, ZERO, Circuit

MAX_OPS = 20_000_000

_FALSE, _TRUE = 0, 1  # slot 0 always holds zero
_Mux = tuple[int, int, int]


class Op(NamedTuple):
    """`net` is the net that the op works for; a helper op does not give that net's value."""

    out: int
    select: int
    one: int
    zero: int
    invert: int
    net: int
    helper: bool = False


class Lowered:
    """`sources` are the input and RAM output nets. Source i is staged in slot 1 + i."""

    def __init__(self, circuit: Circuit, unit_delay: bool) -> None:
        words = [*circuit.inputs.values(), *(ram.read_data for ram in circuit.rams)]
        self.sources: list[int] = [net for nets in words for net in nets.tolist()]
        self.slots = 1 + len(self.sources)
        self.literals = [_FALSE] * circuit.net_count
        self.literals[ZERO], self.literals[ONE] = _FALSE, _TRUE
        flops = dict(zip(circuit.flops.q.tolist(), circuit.flops.d.tolist(), strict=True))
        for net in (*self.sources, *flops):
            self.literals[net] = 2 * self._new_slot()

        table = circuit.gates
        rows = zip(table.inputs.tolist(), table.arity.tolist(), strict=True)
        fan_ins = [row[:arity] for row, arity in rows]
        gates = list(map(self._gate, table.table.tolist(), fan_ins, table.output.tolist()))
        self.ops = list(self._clock_edge(flops))
        self.ops += [self._copy(net, 2 * (1 + i)) for i, net in enumerate(self.sources)]
        order = _unit_delay_order(circuit, fan_ins) if unit_delay else range(len(gates))
        self.ops += [op for gate in order for op in gates[gate]]
        self.initial = self._settled(circuit, gates)

    def _new_slot(self) -> int:
        self.slots += 1
        return self.slots - 1

    def _copy(self, net: int, literal: int) -> Op:
        return Op(self.literals[net] >> 1, 0, 0, literal >> 1, literal & 1, net)

    def _gate(self, table: int, inputs: Sequence[int], net: int) -> list[Op]:
        values = [_FALSE, *(self.literals[source] for source in inputs)]
        plan = _plan(len(inputs), table)
        ops = []
        for step, mux in enumerate(plan, start=1):
            select, one, zero = (values[term >> 1] ^ term & 1 for term in mux)
            if select & 1:
                one, zero = zero, one
            out, invert = self._new_slot(), (one ^ zero) & 1
            ops.append(Op(out, select >> 1, one >> 1, zero >> 1, invert, net, step < len(plan)))
            values.append(2 * out | one & 1)
        self.literals[net] = values[-1]
        return ops

    def _clock_edge(self, flops: dict[int, int]) -> Iterator[Op]:
        """Each flip-flop takes its input before that is overwritten."""
        readers = dict.fromkeys(flops, 0)
        for d in flops.values():
            if d in readers:
                readers[d] += 1
        left = dict(flops)
        for q in flops:
            while q in left and not readers[q]:
                d = left.pop(q)
                yield self._copy(q, self.literals[d])
                if d in readers:
                    readers[d] -= 1
                q = d
        # Rings of flip-flops are left. They take a detour through spare slots.
        spare = {q: self._new_slot() for q in left}
        yield from (
            self._copy(q, self.literals[d])._replace(out=spare[q], helper=True)
            for q, d in left.items()
        )
        yield from (self._copy(q, 2 * spare[q]) for q in left)

    def _settled(self, circuit: Circuit, gates: Iterable[list[Op]]) -> list[int]:
        """The slots at power-up: inputs and flip-flops without a stated value hold zero."""
        values = [0] * self.slots
        for q in circuit.flops.q[circuit.flops.init == 1].tolist():
            values[self.literals[q] >> 1] = 1
        for ops in gates:
            for op in ops:
                values[op.out] = (
                    values[op.one] if values[op.select] else values[op.zero] ^ op.invert
                )
        return values


def _unit_delay_order(circuit: Circuit, fan_ins: Sequence[Sequence[int]]) -> list[int]:
    """Each gate once for every instant at which its output can change.

    Inputs and registers switch at instant 0, and a gate follows one instant after any of its
    inputs. Within an instant, readers come first and so see the values of the instant before.
    """
    instants = [1] * circuit.net_count  # bit t: the net can change at instant t
    instants[ZERO] = instants[ONE] = 0
    due: list[list[int]] = []
    total = 0
    for gate, net in enumerate(circuit.gates.output.tolist()):
        mask = 0
        for source in fan_ins[gate]:
            mask |= instants[source]
        instants[net] = mask << 1
        if (total := total + mask.bit_count()) > MAX_OPS:
            raise InputError(
                f"the unit-delay model of {circuit.name} needs over {MAX_OPS:,} gate evaluations "
                "a cycle; choose another power model"
            )
        due += ([] for _ in range(mask.bit_length() - len(due)))
        for instant in range(mask.bit_length()):
            if mask >> instant & 1:
                due[instant].append(gate)
    return [gate for gates in due for gate in reversed(gates)]


@cache
def _plan(arity: int, table: int) -> tuple[_Mux, ...]:
    """A truth table as multiplexers (select, one, zero), by Shannon expansion; the last gives it.

    A term is a literal over: the constant 0, the inputs, then the multiplexers so far.
    """
    rows = range(1 << arity)
    full = (1 << len(rows)) - 1
    columns = [sum((row >> pin & 1) << row for row in rows) for pin in range(arity)]
    terms: dict[int, int] = {}
    plan: list[_Mux] = []

    def learn(function: int, index: int) -> None:
        terms[function], terms[function ^ full] = 2 * index, 2 * index + 1

    def cofactors(function: int, pin: int) -> tuple[int, int]:
        high, low = function & columns[pin], function & ~columns[pin]
        return high | high >> (1 << pin), low | low << (1 << pin)

    def cost(function: int, pin: int) -> int:
        high, low = cofactors(function, pin)
        unknown = {min(part, part ^ full) for part in (high, low) if part not in terms}
        return len(unknown) if high != low else 3

    def term(function: int) -> int:
        if function not in terms:
            pin = min(range(arity), key=lambda pin: cost(function, pin))
            high, low = map(term, cofactors(function, pin))
            plan.append((2 * (1 + pin), high, low))
            learn(function, arity + len(plan))
        return terms[function]

    for index, function in enumerate((0, *columns)):
        learn(function, index)
    result = term(table)
    return tuple(plan) or ((_FALSE, _FALSE, result),)
