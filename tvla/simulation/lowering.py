# SPDX-License-Identifier: Apache-2.0
"""One clock cycle of a circuit as a sequence of ops, each of which updates a slot in place.

A net's slot is its number until the program renumbers them.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msntrup.errors import InputError
from msntrup.netlists.circuit import ONE, ZERO, Circuit
from msntrup.tvla.simulation.kinds import buffer_kind, decompose, native_kinds

MAX_OPS = 5_000_000


class Op(NamedTuple):
    """`net` is the net that the op works for. A helper op's `out` is not that net."""

    kind: int
    out: int
    inputs: tuple[int, ...]
    net: int


class Lowered:
    """`sources` are the input and RAM output nets, and the registers in `driven`.

    Each takes its value from a slot in `staged`.
    """

    def __init__(self, circuit: Circuit, unit_delay: bool, driven: Collection[int] = ()) -> None:
        words = [*circuit.inputs.values(), *(ram.read_data for ram in circuit.rams)]
        self.sources: list[int] = [net for nets in words for net in nets.tolist()] + list(driven)
        self.slots = circuit.net_count
        self.staged = [self._new_slot() for _ in self.sources]

        table = circuit.gates
        rows = zip(table.inputs.tolist(), table.arity.tolist(), strict=True)
        fan_ins = [row[:arity] for row, arity in rows]
        gates = list(map(self._gate, table.table.tolist(), fan_ins, table.output.tolist()))
        flops = dict(zip(circuit.flops.q.tolist(), circuit.flops.d.tolist(), strict=True))
        flops = {q: d for q, d in flops.items() if q not in driven}
        self.ops = [*self._clock_edge(flops), *map(_copy, self.sources, self.staged)]
        order = _unit_delay_order(circuit, fan_ins) if unit_delay else range(len(gates))
        self.ops += [op for gate in order for op in gates[gate]]
        self.initial = self._settled(circuit, gates)

    def _new_slot(self) -> int:
        self.slots += 1
        return self.slots - 1

    def _gate(self, table: int, inputs: Sequence[int], net: int) -> list[Op]:
        steps = decompose(len(inputs), table)
        slots = [ZERO, ONE, *inputs, *(self._new_slot() for _ in steps[1:]), net]
        return [
            Op(kind, out, tuple([slots[term] for term in terms]), net)
            for out, (kind, terms) in zip(slots[-len(steps) :], steps, strict=True)
        ]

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
                yield _copy(q, d)
                if d in readers:
                    readers[d] -= 1
                q = d
        # Rings of flip-flops are left. They take a detour through spare slots.
        spare = {q: self._new_slot() for q in left}
        yield from (_copy(q, d)._replace(out=spare[q]) for q, d in left.items())
        yield from (_copy(q, spare[q]) for q in left)

    def _settled(self, circuit: Circuit, gates: Iterable[list[Op]]) -> list[int]:
        """The slots at power-up: inputs and flip-flops without a stated value hold zero."""
        values = [0] * self.slots
        for net in (ONE, *circuit.flops.q[circuit.flops.init == 1].tolist()):
            values[net] = 1
        kinds = native_kinds()
        for ops in gates:
            for op in ops:
                row = sum([values[slot] << pin for pin, slot in enumerate(op.inputs)])
                values[op.out] = kinds[op.kind].table >> row & 1
        return values


def _copy(net: int, source: int) -> Op:
    return Op(buffer_kind(), net, (source,), net)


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
