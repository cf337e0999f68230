# SPDX-License-Identifier: Apache-2.0
"""Which modules are leaf gadgets, and what their ports claim to be. Every claim is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from msntrup.design import Design, Port
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit, Instance, is_variant

RANDOM, PUBLIC = -1, -2


class Pin(NamedTuple):
    """One bit of a module's port. `share` is its share index, RANDOM, or for an output PUBLIC."""

    port: str
    offset: int
    share: int
    sharing: str


@dataclass(frozen=True)
class LeafKind:
    """A module of any width whose sharings are share-major ports, or have a port for each share.

    `delayed` names the ports that must carry another port's value one cycle later. The outputs in
    `public` are no shares: a leaf that has both them and share inputs is a reveal.
    """

    module: str
    sharings: tuple[tuple[str, ...], ...]
    random: tuple[str, ...]
    delayed: Mapping[str, str] = field(default_factory=dict)
    public: tuple[str, ...] = ()

    def matches(self, module: str) -> bool:
        return is_variant(module, self.module)

    def fits(self, instance: Instance, order: int) -> bool:
        """Whether it has these ports and a clock, and no more. Layout adds clock and test pins."""
        widths = {name: len(nets) for name, nets in {**instance.inputs, **instance.outputs}.items()}
        words = [ports[0] for ports in self.sharings if len(ports) == 1]
        others = widths.keys() - {*self.random, *self.public, *chain(*self.sharings)}
        return (
            sum(widths[name] for name in others) <= 1
            and others.isdisjoint(instance.outputs)
            and not any(widths.get(name, 0) % (order + 1) for name in words)
        )

    def pins(self, body: Circuit, order: int) -> list[Pin]:
        widths = {name: len(nets) for name, nets in {**body.inputs, **body.outputs}.items()}
        pins = [
            Pin(port, offset, role, "")
            for role, ports in ((RANDOM, self.random), (PUBLIC, self.public))
            for port in ports
            for offset in range(widths.get(port, 0))
        ]
        for ports in self.sharings:
            lanes = order + 1 if len(ports) == 1 else 1
            for position, port in enumerate(ports):
                width, left_over = divmod(widths.get(port, 0), lanes)
                if left_over:
                    raise InputError(f"port {port} of {body.name} does not hold {lanes} shares")
                pins += [
                    Pin(port, lane * width + bit, position + lane, f"{ports[0]}[{bit}]")
                    for lane in range(lanes)
                    for bit in range(width)
                ]
        return pins


LIBRARY_LEAVES = (
    LeafKind(
        "msntrup_hpc2_leaf",
        sharings=(("b_i",), ("b_q_i",), ("a_i",), ("c_i",), ("z_o",)),
        random=("rnd_i",),
        delayed={"b_q_i": "b_i"},
    ),
    LeafKind("msntrup_refresh", sharings=(("a_i",), ("z_o",)), random=("rnd_i",)),
    LeafKind(
        "msntrup_hpc3_leaf",
        sharings=(("a_i",), ("b_i",), ("c_i",), ("u_o",), ("v_o",)),
        random=("rnd_i",),
    ),
    LeafKind("msntrup_coin", sharings=(), random=("rnd_i",), public=("coin_o",)),
    LeafKind("msntrup_reveal", sharings=(("a_i",),), random=("rnd_i",), public=("value_o",)),
)


def described_leaf(design: Design) -> LeafKind:
    """The top module of a description, as a leaf."""

    def with_role(role: str) -> Sequence[Port]:
        return [port for port in design.ports if port.role == role]

    return LeafKind(
        design.top,
        sharings=tuple(port.pin_names for port in with_role("share")),
        random=tuple(port.name for port in with_role("random")),
    )
