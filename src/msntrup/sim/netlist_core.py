"""The core that `decaps --netlist` names, checked against the other options."""

import argparse
from pathlib import Path
from typing import Self

from msntrup.design import Design, Port
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.reader import read_netlist
from msntrup.params import ParamSet, param_set
from msntrup.sim.netlist import INPUTS, OUTPUTS, build_netlist_simulator


class NetlistCore:
    """`params` is None unless the netlist records its parameter set, as ours do."""

    def __init__(self, path: Path, circuit: Circuit) -> None:
        self._path, self._circuit = path, circuit
        self.order = max(len(circuit.inputs.get("sk_data_i", ())) // 8 - 1, 0)
        recorded = circuit.instances[0].parameters.get("P")
        self.params = param_set(recorded) if recorded else None
        self._check_ports()

    @classmethod
    def from_args(cls, args: argparse.Namespace) -> Self | None:
        if args.netlist is None:
            if args.liberty or args.ram_macros:
                raise InputError("--liberty and --ram-macros need --netlist")
            return None
        if args.overrides or args.config:
            raise InputError("--config and --set cannot change a netlist")
        core = cls(args.netlist, read_netlist(args.netlist, None, args.liberty, args.ram_macros))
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
        random = Port("rnd_i", "input", "random", len(self._circuit.inputs.get("rnd_i", ())), None)
        name = self._circuit.name
        return Design(
            name, name, (self._path,), {}, self.order, "kem", (random,), {}, params=params
        )

    def simulator(self) -> Path:
        return build_netlist_simulator(self._circuit)

    def _check_ports(self) -> None:
        circuit = self._circuit
        for ports, wanted in ((circuit.inputs, INPUTS), (circuit.outputs, OUTPUTS)):
            for name, fixed_width in wanted.items():
                width = fixed_width or 8 * (self.order + 1)
                if len(ports.get(name, ())) != width:
                    raise InputError(
                        f"{self._path}: {circuit.name} is not a decapsulation core: "
                        f"it has no {width}-bit port {name}"
                    )
        if unknown := circuit.inputs.keys() - {*INPUTS, "clk_i", "rnd_i"}:
            raise InputError(f"{self._path}: a core has no input {min(unknown)}")
