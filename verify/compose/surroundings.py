# SPDX-License-Identifier: Apache-2.0
"""A design inside a larger netlist: whether the wiring around it keeps the proof's assumptions.

This finds the plain mistakes, such as a random input that is tied off. It proves nothing about the
logic outside.
"""

from collections.abc import Iterator
from functools import cached_property

from msntrup.design import Design, Port
from msntrup.errors import InputError
from msntrup.netlists.circuit import ONE, ZERO, Circuit, Instance
from msntrup.netlists.clocks import Tracer
from msntrup.netlists.tables import essential
from msntrup.verify.compose.violation import LimitReached
from msntrup.verify.compose.wiring import Wiring


def check_surroundings(circuit: Circuit, design: Design) -> list[str]:
    """What a pass must say of each module around the circuit. Raises if one plainly undoes it."""
    assumed = []
    for name in circuit.enclosing:
        assert circuit.read_definition
        try:
            chip = _Chip(circuit.read_definition(name), circuit, design)
        except InputError as error:
            assumed.append(f"{name}, around it, meets all this; it could not be read ({error})")
            continue
        for fault in chip.faults():
            raise LimitReached(f"the module keeps the rules, but in {chip.name} {fault}")
        assumed.append(f"the rest of {chip.name}, which is not proved, meets all this")
        if count := chip.random_bits_from_gates():
            assumed[-1] += (
                f", although {count:,} random bit(s) come from gates, which may glitch or switch "
                "them off"
            )
    return assumed


class _Chip:
    def __init__(self, whole: Circuit, inner: Circuit, design: Design) -> None:
        self.name = whole.name
        self._wiring, self._tracer = Wiring(whole), Tracer(whole)
        self._design, self._held = design, inner.held
        definition = inner.instances[0].definition
        self._copies = [node for node in whole.instances if node.definition == definition]

    def faults(self) -> Iterator[str]:
        yield from self._random_faults()
        for copy in self._copies:
            yield from self._lane_faults(copy)
            yield from self._held_faults(copy)

    def random_bits_from_gates(self) -> int:
        return sum(self._tracer.source(net) in self._wiring.gates for _, net in self._random_pins)

    @cached_property
    def _constants(self) -> dict[int, int]:
        """Unlike in a proof, a gate that one tied input decides counts too."""
        known = {ZERO: 0, ONE: 1}
        for net, (table, inputs) in self._wiring.gates.items():
            if not known.keys().isdisjoint(inputs):
                rest, needed = essential(table, [known.get(pin) for pin in inputs])
                if not needed:
                    known[net] = rest
        return known

    @cached_property
    def _random_pins(self) -> list[tuple[str, int]]:
        ports = self._inputs("random")
        return [pin for copy in self._copies for port in ports for pin in _pins(copy, port, 0)]

    def _inputs(self, role: str) -> list[Port]:
        ports = self._design.ports
        return [port for port in ports if (port.role, port.direction) == (role, "input")]

    def _random_faults(self) -> Iterator[str]:
        first: dict[int, str] = {}
        for name, net in self._random_pins:
            origin = self._origin(net)
            if origin in self._constants:
                yield f"its random input {name} is constant"
            if first.setdefault(origin, name) != name:
                yield f"its random inputs {first[origin]} and {name} get the same bits"

    def _origin(self, net: int) -> int:
        """Where a bit comes from, before all buffers, inverters and plain registers."""
        passed: list[int] = []
        while (net := self._tracer.source(net)) in self._wiring.flops:
            if net in passed:
                return min(passed[passed.index(net) :])
            passed.append(net)
            net = self._wiring.flops[net]
        return net

    def _lane_faults(self, copy: Instance) -> Iterator[str]:
        first: dict[int, tuple[int, str]] = {}
        for port in self._inputs("share"):
            for sharing in zip(*(_pins(copy, port, k) for k in range(port.shares)), strict=True):
                tied = [name for name, net in sharing if net in self._constants]
                if 0 < len(tied) < len(sharing):
                    yield f"its share input {tied[0]} is constant, so a share is missing"
                for share, (name, net) in enumerate(() if tied else sharing):
                    lane, other = first.setdefault(self._tracer.source(net), (share, name))
                    if lane != share:
                        yield f"one net drives {other} and {name}, which are in different lanes"

    def _held_faults(self, copy: Instance) -> Iterator[str]:
        controls = self._design.held_controls
        held = {**self._held, **{port.name: port.value for port in controls}}
        for name, value in held.items():
            for bit, net in enumerate(copy.inputs.get(name, ())):
                if self._constants.get(int(net)) == 1 - (value >> bit & 1):
                    yield f"{copy.path}.{name} is tied to another value than the {value} assumed"


def _pins(copy: Instance, port: Port, share: int) -> list[tuple[str, int]]:
    """Each bit of one share of a port, with its name and its net outside."""
    return [
        (f"{copy.path}.{pin}[{offset}]", int(copy.inputs[pin][offset]))
        for pin, offset in port.bits(share)
    ]
