# SPDX-License-Identifier: Apache-2.0
"""Where a netlist's declared reveals make their words public.

Those words differ with the secret by design, and so does all the work that follows from them. A
t-test therefore gives every trace the words of the first, and does not measure where they form.
"""

from dataclasses import dataclass, field

from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit, is_variant

_MODULE = "msntrup_reveal"


@dataclass(frozen=True)
class Revealed:
    """`registers` maps each output register to its input. `joining` are the gates before those."""

    registers: dict[int, int] = field(default_factory=dict)
    joining: frozenset[int] = frozenset()


def find_revealed(circuit: Circuit, design: Design) -> Revealed:
    """A reveal that has lost its name is not found, and shows as a leak."""
    reveals = [each for each in circuit.instances if each.path in design.reveals]
    if not reveals:
        return Revealed()
    for each in reveals:
        if not is_variant(each.module, _MODULE):
            raise InputError(f"[reveals] names {each.path}, a {each.module} and not a {_MODULE}")
    flops = dict(zip(circuit.flops.q.tolist(), circuit.flops.d.tolist(), strict=True))
    gates = circuit.gates
    rows = zip(gates.output.tolist(), gates.inputs.tolist(), gates.arity.tolist(), strict=True)
    fan_in = {net: inputs[:arity] for net, inputs, arity in rows}

    def behind(nets: list[int]) -> set[int]:
        found = set(nets)
        for net in nets:
            new = set(fan_in.get(net, ())) - found
            found |= new
            nets += new
        return found

    outputs = [net for each in reveals for nets in each.outputs.values() for net in nets.tolist()]
    registers = {net: flops[net] for net in sorted(behind(outputs) & flops.keys())}
    return Revealed(registers, frozenset(behind(list(registers.values())) & fan_in.keys()))
