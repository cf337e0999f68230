# SPDX-License-Identifier: Apache-2.0
"""A netlist cut into leaf gadgets and the glue between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit, Instance
from msntrup.verify.compose.leaf_kinds import PUBLIC, RANDOM, LeafKind, Pin
from msntrup.verify.compose.slices import Slice, split_body
from msntrup.verify.compose.violation import LimitReached, Rule, Step, Violation
from msntrup.verify.compose.wiring import Wiring


class Terminal(NamedTuple):
    """A gadget's pin in the surrounding circuit."""

    name: str
    net: int
    share: int
    stage: int
    sharing: str = ""


@dataclass(frozen=True, eq=False)
class Gadget:
    """One slice of one leaf instance, or a gadget that was `found` from the wiring."""

    name: str
    path: str
    body: Slice
    shares: list[Terminal]
    randoms: list[Terminal]
    outputs: list[Terminal]
    found: bool = False
    public_outputs: tuple[Terminal, ...] = ()

    @property
    def reveals(self) -> bool:
        return bool(self.shares and self.public_outputs)


@dataclass(frozen=True, eq=False)
class Partition:
    circuit: Circuit
    design: Design
    glue: Wiring
    leaves: list[tuple[Instance, LeafKind]]
    gadgets: list[Gadget]

    def port_nets(self, name: str, share: int = 0) -> list[int]:
        pins = {**self.circuit.inputs, **self.circuit.outputs}
        return [int(pins[pin][offset]) for pin, offset in self.design.port(name).bits(share)]

    @cached_property
    def read_nets(self) -> set[int]:
        """The nets that the glue, a gadget's input or an output port reads."""
        read = {*self.glue.flops.values()}
        read.update(*(gate.inputs for gate in self.glue.gates.values()))
        read.update(pin.net for each in self.gadgets for pin in (*each.shares, *each.randoms))
        read.update(*(nets.tolist() for nets in self.circuit.outputs.values()))
        read.update(gate.enable for gate in self.circuit.clock_gates)
        for ram in self.glue.rams:
            read.update((ram.write_enable, ram.read_enable), ram.write_data.tolist())
            read.update(ram.write_address.tolist(), ram.read_address.tolist())
        return read


def partition(circuit: Circuit, design: Design, kinds: Sequence[LeafKind]) -> Partition:
    """Cut out every outermost kept instance of one of `kinds`."""
    _check_ports(circuit, design)
    leaves, inside = find_leaves(circuit, kinds)
    in_leaf = np.array(inside)[circuit.cell_instance]
    bodies: dict[str, list[Slice]] = {}
    gadgets = []
    for instance, kind in leaves:
        if instance.definition not in bodies:
            body = circuit.body(instance) if instance.path else circuit
            pins = kind.pins(body, design.order)
            bodies[instance.definition] = split_body(body, pins, instance.path)
        gadgets += [_place(circuit, instance, body) for body in bodies[instance.definition]]
    result = Partition(circuit, design, Wiring(circuit, ~in_leaf), leaves, gadgets)
    check_boundaries(result)
    return result


def require_registered_outputs(parts: Partition) -> None:
    """An execution's output must not reach others before we know whether it is a bubble."""
    if any(not instance.path for instance, _ in parts.leaves):
        return
    for gadget in parts.gadgets:
        for output in gadget.outputs:
            if output.stage <= gadget.body.last_input_stage:
                raise LimitReached(
                    f"{output.name} leaves before a register has taken the leaf's last input; "
                    "only leaves whose outputs come after all their inputs are supported"
                )


def _check_ports(circuit: Circuit, design: Design) -> None:
    wanted = {
        (port.direction, pin): port.pin_width for port in design.ports for pin in port.pin_names
    }
    found = {("input", name): len(nets) for name, nets in circuit.inputs.items()}
    found |= {("output", name): len(nets) for name, nets in circuit.outputs.items()}
    for direction, name in sorted(wanted.keys() | found.keys()):
        key = direction, name
        if wanted.get(key) != found.get(key):
            raise InputError(
                f"the netlist's {direction} {name} has {found.get(key, 'no')} bits, but that of "
                f"{design.name} at order {design.order} has {wanted.get(key, 'none')}"
            )
    clocks = [circuit.inputs[port.name][0] for port in design.ports if port.role == "clock"]
    if circuit.clock is not None and circuit.clock not in clocks:
        raise InputError(f"{circuit.net_name(circuit.clock)} is a clock, but has another role")


def find_leaves(
    circuit: Circuit, kinds: Sequence[LeafKind]
) -> tuple[list[tuple[Instance, LeafKind]], list[bool]]:
    """The outermost kept instances of `kinds`, and for every instance whether it lies in one."""
    longest_first = sorted(kinds, key=lambda kind: -len(kind.module))
    kind_of = {
        module: next((kind for kind in longest_first if kind.matches(module)), None)
        for module in {instance.module for instance in circuit.instances}
    }
    leaves = []
    inside: list[bool] = []
    for instance in circuit.instances:
        nested = bool(inside) and inside[instance.parent]
        kind = kind_of[instance.module] if instance.kept and not nested else None
        if kind:
            leaves.append((instance, kind))
        inside.append(nested or kind is not None)
    return leaves, inside


def _place(circuit: Circuit, instance: Instance, body: Slice) -> Gadget:
    nets = {**instance.inputs, **instance.outputs}
    prefix = f"{instance.path}." if instance.path else ""

    def terminal(pin: Pin, inner: int) -> Terminal:
        name = prefix + body.wiring.circuit.bit_name(pin.port, pin.offset)
        net = int(nets[pin.port][pin.offset])
        return Terminal(name, net, pin.share, body.stages[inner], pin.sharing)

    inputs = [terminal(pin, net) for pin, net in body.inputs.items()]
    outputs = [terminal(pin, net) for pin, net in body.outputs.items()]
    for output in outputs:
        if output.share == RANDOM:
            raise InputError(f"{output.name} is an output, and cannot be a random port")
    return Gadget(
        (outputs or inputs)[0].name,
        instance.path or circuit.name,
        body,
        shares=[pin for pin in inputs if pin.share != RANDOM],
        randoms=[pin for pin in inputs if pin.share == RANDOM],
        outputs=[pin for pin in outputs if pin.share != PUBLIC],
        public_outputs=tuple(pin for pin in outputs if pin.share == PUBLIC),
    )


def check_boundaries(parts: Partition) -> None:
    """Nothing may leave a leaf except through the outputs that its check covers."""
    circuit, glue = parts.circuit, parts.glue
    driven = {0, 1, *glue.gates, *glue.flops}
    for gadget in parts.gadgets:
        driven.update(output.net for output in (*gadget.outputs, *gadget.public_outputs))
    driven.update(*(nets.tolist() for nets in circuit.inputs.values()))
    driven.update(*(ram.read_data.tolist() for ram in glue.rams))
    for net in sorted(parts.read_nets - driven)[:1]:
        cell = Step(circuit.cell_name(int(circuit.driver_cell[net])), "its driver")
        what = "a net leaves a leaf gadget, but is no share that it computes from its inputs"
        raise Violation(Rule.LEAF, glue.name(net), what, [cell])
