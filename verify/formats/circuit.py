"""From a netlist and the roles of its ports to a `Gadget`."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.netlists.circuit import ONE, ZERO, Circuit
from msntrup.verify.exact.gadget import Gadget, Kind

PortBit = tuple[str, int]
"""A port's name, and an offset from its least significant bit."""

_USE_PROVE = "`verify` takes circuits without feedback; use `msntrup prove`"


class Role(NamedTuple):
    kind: str  # clock, constant, public, random or share
    cycle: int | None = None
    secret: str = ""
    value: int = 0  # a share's index, or a constant's level


def described_roles(design: Design) -> dict[PortBit, Role]:
    """A reset is held inactive, and a control input at the description's value."""
    roles = {}
    for port in design.ports:
        for share in range(port.shares):
            for bit, place in enumerate(port.bits(share)):
                if port.role == "share":
                    secret = f"{port.name} bit {bit}" if port.width > 1 else port.name
                    roles[place] = Role("share", port.cycle, secret, share)
                elif port.role in ("reset", "control") and port.direction == "input":
                    level = port.value >> bit & 1
                    roles[place] = Role("constant", value=level ^ (port.role == "reset"))
                else:
                    roles[place] = Role(
                        "public" if port.role == "control" else port.role, port.cycle
                    )
    return roles


def to_gadget(circuit: Circuit, roles: Mapping[PortBit, Role]) -> Gadget:
    if circuit.rams:
        raise InputError(f"{circuit.cell_name(circuit.rams[0].cell)} is a RAM. {_USE_PROVE}")
    gadget = Gadget()
    nets = {ZERO: gadget.constant(0), ONE: gadget.constant(1)}
    for name, net, role in _port_bits(circuit, roles, inputs=True):
        if (net == circuit.clock) != (role.kind == "clock") and circuit.clock is not None:
            raise InputError(
                f"the clock is {circuit.net_name(circuit.clock)}, but {name} "
                f"has the role {role.kind}"
            )
        if role.kind != "clock":
            nets[net] = _add_input(gadget, name, role)
    _add_logic(circuit, gadget, nets)
    depends_on_shares = _depends_on_shares_or_masks(gadget)
    for name, net, role in _port_bits(circuit, roles, inputs=False):
        if net not in nets:
            raise InputError(f"the output {name} is undriven, or is the clock")
        if role.kind == "share":
            gadget.output(nets[net], role.secret, role.value, role.cycle)
        elif depends_on_shares[nets[net]]:
            raise InputError(f"the output {name} is no share, yet depends on shares or random bits")
    return gadget


def _port_bits(
    circuit: Circuit, roles: Mapping[PortBit, Role], inputs: bool
) -> Iterator[tuple[str, int, Role]]:
    for port, nets in (circuit.inputs if inputs else circuit.outputs).items():
        for bit, net in enumerate(nets.tolist()):
            name = circuit.bit_name(port, bit)
            if (port, bit) not in roles:
                raise InputError(f"port {name} has no role")
            yield name, net, roles[port, bit]


def _add_input(gadget: Gadget, name: str, role: Role) -> int:
    if role.kind == "share":
        return gadget.share(name, role.secret, role.value, role.cycle)
    if role.kind == "constant":
        return gadget.constant(role.value)
    return (gadget.random if role.kind == "random" else gadget.public)(name, role.cycle)


def _add_logic(circuit: Circuit, gadget: Gadget, nets: dict[int, int]) -> None:
    gates, flops = circuit.gates, circuit.flops
    outputs = gates.output.tolist()
    tables = dict(zip(outputs, gates.table.tolist(), strict=True))
    rows = zip(outputs, gates.inputs.tolist(), gates.arity.tolist(), strict=True)
    sources = {output: inputs[:arity] for output, inputs, arity in rows}
    sources |= {q: [d] for q, d in zip(flops.q.tolist(), flops.d.tolist(), strict=True)}
    try:
        order = list(TopologicalSorter(sources).static_order())
    except CycleError as loop:
        register = next(net for net in loop.args[1] if net not in tables)
        raise InputError(
            f"there is a loop through the register {circuit.net_name(register)}. {_USE_PROVE}"
        ) from None
    names = _names(circuit, order, sources)
    shown = {net for port in circuit.outputs.values() for net in port.tolist()}
    clock_tree: set[int] = set()
    for net in order:
        if net in nets:
            continue
        name = names[net]
        if net not in sources or clock_tree.intersection(sources[net]):
            is_branch = net not in sources or (net in tables and len(sources[net]) == 1)
            if not is_branch or net in shown:
                raise InputError(f"the clock is also used as data, at {name}")
            clock_tree.add(net)
            continue
        inputs = [nets[source] for source in sources[net]]
        if net in tables:
            nets[net] = gadget.gate(name, tables[net], inputs, bool(circuit.physical[net]))
        else:
            nets[net] = gadget.register(name, *inputs)


def _names(circuit: Circuit, order: list[int], sources: dict[int, list[int]]) -> dict[int, str]:
    """A net without an RTL name also says which named net it leads to."""
    named = {net for signal in circuit.signals.values() for net in signal.tolist()}
    leads_to: dict[int, str] = {}
    names = {}
    for net in reversed(order):
        names[net] = name = circuit.net_name(net)
        if net not in named and net in leads_to:
            name = leads_to[net]
            names[net] = f"{'logic' if '$' in names[net] else names[net]} before {name}"
        leads_to |= dict.fromkeys(sources.get(net, ()), name)
    return names


def _depends_on_shares_or_masks(gadget: Gadget) -> list[bool]:
    depends: list[bool] = []
    for net in gadget.nets:
        depends.append(net.kind in (Kind.SHARE, Kind.RANDOM) or any(depends[n] for n in net.inputs))
    return depends
