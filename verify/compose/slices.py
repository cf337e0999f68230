# SPDX-License-Identifier: Apache-2.0
"""Splitting a leaf's synthesized body into independent gadgets, each a pure pipeline."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msntrup.netlists.circuit import Circuit
from msntrup.verify.compose.leaf_kinds import PUBLIC, RANDOM, Pin
from msntrup.verify.compose.violation import Rule, Step, Violation
from msntrup.verify.compose.wiring import Wiring

_FOREIGN_INPUT = "a leaf gadget's logic may start only from shares and random bits"


@dataclass(frozen=True, eq=False)
class Slice:
    """A connected part of a body. `stages` has every net, sources first, with its cycle."""

    wiring: Wiring
    constants: Mapping[int, int]
    stages: dict[int, int]
    inputs: dict[Pin, int]
    outputs: dict[Pin, int]

    @cached_property
    def last_input_stage(self) -> int:
        return max(self.stages[net] for net in self.inputs.values())

    @cached_property
    def combines_random_inputs(self) -> bool:
        """Whether one probe can see several random inputs, even in a bubble."""
        random = {net for pin, net in self.inputs.items() if pin.share == RANDOM}
        return any(len(random.intersection(self.wiring.cone([net]))) > 1 for net in self.stages)

    @cached_property
    def shape(self) -> Hashable:
        """Equal only for slices that are the same circuit with the same share indices.

        In a reveal it also matters which inputs are shares of one bit.
        """
        number = {net: index for index, net in enumerate(self.stages)}
        number |= {net: -1 - value for net, value in self.constants.items()}
        share = {net: pin.share for pin, net in self.inputs.items()}
        gates = self.wiring.gates
        cells = tuple(
            (
                share.get(net),
                gates[net].table if net in gates else None,
                *(number[operand] for operand in self.wiring.fan_in(net)),
            )
            for net in self.stages
        )
        outputs = tuple((pin.share, number[net]) for pin, net in self.outputs.items())
        if all(share != PUBLIC for share, _ in outputs):
            return cells, outputs
        return (
            cells,
            outputs,
            frozenset(
                frozenset(number[net] for pin, net in self.inputs.items() if pin.sharing == sharing)
                for sharing in {pin.sharing for pin in self.inputs if pin.share != RANDOM}
            ),
        )


def split_body(body: Circuit, pins: Sequence[Pin], path: str) -> list[Slice]:
    """The slices of `body`. `path` names one of its instances in messages."""
    return _Splitter(body, pins, path).slices()


class _Splitter:
    def __init__(self, body: Circuit, pins: Sequence[Pin], path: str) -> None:
        self._body = body
        self._prefix = f"{path}." if path else ""
        self._wiring = Wiring(body)
        self._constants = self._wiring.constants
        self._inputs = {
            int(body.inputs[p.port][p.offset]): p for p in pins if p.port in body.inputs
        }
        self._outputs = {
            p: int(body.outputs[p.port][p.offset]) for p in pins if p.port in body.outputs
        }
        self._neighbours: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for net in (*self._wiring.gates, *self._wiring.flops):
            step = int(net in self._wiring.flops)
            for operand in self._wiring.fan_in(net):
                if operand not in self._constants:
                    self._neighbours[operand].append((net, step))
                    self._neighbours[net].append((operand, -step))

    def slices(self) -> list[Slice]:
        for ram in self._body.rams:
            raise self._fault(int(ram.read_data[0]), "a leaf gadget may hold no RAM")
        for nets in self._body.inputs.values():
            for net in nets.tolist():
                if net in self._neighbours and net not in self._inputs and net != self._body.clock:
                    raise self._fault(net, _FOREIGN_INPUT)
        placed: set[int] = set()
        slices = []
        for net in self._inputs:
            if net not in placed and net in self._neighbours:
                slices.append(self._slice(self._stages_around(net)))
                placed.update(slices[-1].stages)
        return slices

    def _stages_around(self, start: int) -> dict[int, int]:
        stages, came_from, queue = {start: 0}, {start: start}, [start]
        for net in queue:
            for neighbour, step in self._neighbours[net]:
                if neighbour not in stages:
                    stages[neighbour], came_from[neighbour] = stages[net] + step, net
                    queue.append(neighbour)
                elif stages[neighbour] != stages[net] + step:
                    raise self._imbalance(neighbour, net, stages, came_from)
        first = min(stages.values())
        return {net: stage - first for net, stage in stages.items()}

    def _slice(self, stages: dict[int, int]) -> Slice:
        # An output that is an input wire stays a wire of the surrounding circuit.
        outputs = {
            pin: net
            for pin, net in self._outputs.items()
            if net in stages and net not in self._inputs
        }
        ordered: dict[int, int] = {}
        stack = [*reversed(stages), *reversed(outputs.values())]
        while stack:
            waiting = [
                n for n in self._wiring.fan_in(stack[-1]) if n in stages and n not in ordered
            ]
            if waiting:
                stack += reversed(waiting)
            else:
                net = stack.pop()
                ordered.setdefault(net, stages[net])
        for net in ordered:
            if net not in self._inputs and not self._is_driven_by_data(net):
                raise self._fault(net, _FOREIGN_INPUT)
        inputs = {self._inputs[net]: net for net in ordered if net in self._inputs}
        return Slice(self._wiring, self._constants, ordered, inputs, outputs)

    def _is_driven_by_data(self, net: int) -> bool:
        return any(operand not in self._constants for operand in self._wiring.fan_in(net))

    def _imbalance(
        self, net: int, other: int, stages: dict[int, int], came_from: dict[int, int]
    ) -> Violation:
        path = []
        for end in (net, other):
            trail = [end]
            while came_from[trail[-1]] != trail[-1]:
                trail.append(came_from[trail[-1]])
            path += [Step(self._name(n), f"stage {stages[n]}") for n in trail]
        return self._fault(net, "the leaf gadget is no pure pipeline: a net is in two stages", path)

    def _fault(self, net: int, what: str, path: Sequence[Step] = ()) -> Violation:
        where = Step(self._prefix.rstrip(".") or self._body.name, f"a {self._body.name}")
        return Violation(Rule.LEAF, self._name(net), what, [*path, where])

    def _name(self, net: int) -> str:
        return self._prefix + self._body.net_name(net)
