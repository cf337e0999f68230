# SPDX-License-Identifier: Apache-2.0
"""Whether a netlist has the ports that its description gives."""

from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit


def check_ports(circuit: Circuit, design: Design) -> None:
    """An input that nothing drives would stay zero unnoticed, so each needs a role."""
    actual = {name: ("input", len(nets)) for name, nets in circuit.inputs.items()}
    actual |= {name: ("output", len(nets)) for name, nets in circuit.outputs.items()}
    for port in design.ports:
        bits = port.pin_width
        for pin in port.pin_names:
            if actual.pop(pin, None) != (port.direction, bits):
                raise InputError(
                    f"the netlist of {circuit.name} has no {bits}-bit {port.direction} {pin}; "
                    f"is it {design.name}, at this order and size?"
                )
            if port.role == "clock" and circuit.clock not in (None, circuit.inputs[pin][0]):
                raise InputError(f"{pin} is described as the clock, but clocks nothing")
    for pin, (direction, _) in actual.items():
        if direction == "input":
            raise InputError(f"the netlist of {circuit.name} has an input {pin} with no role")
