# SPDX-License-Identifier: Apache-2.0
"""The core that `decaps --netlist` names, checked against the other options."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Self

from msntrup.design import PLAIN_CORE, Design, Port, load_design
from msntrup.design.protocols import RANDOM_PORT
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.options import refuse_netlist_options
from msntrup.netlists.reader import netlist_from_args
from msntrup.params import ParamSet, param_set
from msntrup.sim.netlist import build_netlist_simulator


class NetlistCore:
    """`params` is None unless the netlist records its parameter set, as ours do."""

    def __init__(self, path: Path, circuit: Circuit) -> None:
        self._path, self._circuit = path, circuit
        # Every core has the plain one's ports, in more shares.
        self._ports = load_design(PLAIN_CORE, params="toy").ports
        secret = next(port for port in self._ports if port.role == "share")
        self.order = max(len(circuit.inputs.get(secret.name, ())) // secret.width - 1, 0)
        recorded = circuit.instances[0].parameters.get("P")
        self.params = param_set(recorded) if recorded else None
        self._ports = tuple(
            replace(port, shares=self.order + 1) if port.role == "share" else port
            for port in self._ports
        )
        if random_bits := len(circuit.inputs.get(RANDOM_PORT, ())):
            self._ports += (Port(RANDOM_PORT, "input", "random", random_bits, None),)
        self._check_ports()

    @classmethod
    def from_args(cls, args: argparse.Namespace) -> Self | None:
        if args.netlist is None:
            if args.liberty or args.ram_macros:
                raise InputError("--liberty and --ram-macros need --netlist")
            refuse_netlist_options(args)
            return None
        if args.overrides or args.config:
            raise InputError("--config and --set cannot change a netlist")
        core = cls(args.netlist, netlist_from_args(args))
        asked = 0 if args.plain else args.order
        if asked not in (None, core.order):
            found = f"of order {core.order}" if core.order else "not masked"
            raise InputError(f"{args.netlist}: this core is {found}")
        return core

    def design(self, params: ParamSet) -> Design:
        """What a `Simulation` needs to know."""
        if self.params and params != self.params:
            raise InputError(
                f"{self._path}: this core is for {self.params.name}, not {params.name}"
            )
        name = self._circuit.name
        return Design(
            name, name, (self._path,), {}, self.order, "kem", self._ports, {}, params=params
        )

    def simulator(self) -> Path:
        return build_netlist_simulator(self._circuit)

    def _check_ports(self) -> None:
        circuit = self._circuit
        for port in self._ports:
            pins = circuit.inputs if port.direction == "input" else circuit.outputs
            if len(pins.get(port.name, ())) != port.pin_width:
                raise InputError(
                    f"{self._path}: {circuit.name} is not a decapsulation core: "
                    f"it has no {port.pin_width}-bit port {port.name}"
                )
        if unknown := circuit.inputs.keys() - {port.name for port in self._ports}:
            raise InputError(f"{self._path}: a core has no input {min(unknown)}")
