# SPDX-License-Identifier: Apache-2.0
"""Running a netlist against the reference function of its description.

A description that gets the shares' layout or cycles wrong makes every check of it meaningless. The
reference function shows that, because the unmasked outputs then come out wrong.
"""

import numpy as np
from numpy.typing import NDArray

from msntrup.design import Design, Port, Values
from msntrup.design.protocols import PIPELINE
from msntrup.netlists.circuit import Circuit
from msntrup.tvla.simulation.program import compile_circuit
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.base import DesignError
from msntrup.tvla.stimuli.operations import OperationStimulus
from msntrup.verify.compose.model import Model
from msntrup.verify.compose.partition import partition
from msntrup.verify.compose.values import ONE, UNKNOWN, ZERO

_EXECUTIONS = 256

Bits = NDArray[np.uint32]


def disagreement(circuit: Circuit, design: Design) -> str | None:
    """The first wrong output among seeded executions. None without a reference."""
    if design.handshake and not design.follows_preset:
        return _disagreement_in_operations(circuit, design)
    if design.reference is None or design.protocol != PIPELINE:
        return None
    rng = np.random.default_rng(0)
    inputs = design.draw_inputs(rng, _EXECUTIONS)
    outputs = _run(circuit, design, inputs, rng)
    for name, expected in design.reference(inputs).items():
        for at, (given, wanted) in enumerate(zip(outputs[name], expected.tolist(), strict=True)):
            if given != wanted:
                shown = ", ".join(f"{key} = {int(each[at]):#x}" for key, each in inputs.items())
                found = "undefined" if given is None else f"{given:#x}"
                return (
                    f"the design disagrees with its reference function: for {shown}, {name} is "
                    f"{found} instead of {wanted:#x}; check the design, and the layout and cycles "
                    "of the ports in its description"
                )
    return None


def _disagreement_in_operations(circuit: Circuit, design: Design) -> str | None:
    operations = design.require_handshake().operations.values()
    if not (names := [operation.name for operation in operations if operation.reference]):
        return None
    simulator, rng = Simulator(compile_circuit(circuit)), np.random.default_rng(1)
    for name in names:
        stimulus = OperationStimulus(design, operations=name)
        stimulus.prepare(simulator, rng)
        try:
            stimulus.run(simulator, rng, 1)
        except DesignError as error:
            return (
                f"the design disagrees with its description: {error.message}; check the design, "
                "and the layout of the ports and the steps in its description"
            )
    return None


def _run(
    circuit: Circuit, design: Design, inputs: dict[str, Values], rng: np.random.Generator
) -> dict[str, list[int | None]]:
    model = Model(partition(circuit, design, ()))
    machine = model.power_up()
    ones = {model.cell_of[q] for q in circuit.flops.q[circuit.flops.init == 1].tolist()}
    unknown = model.stored[machine.values[model.stored] == UNKNOWN].tolist()
    machine.force(unknown, [ONE if cell in ones else ZERO for cell in unknown])

    start = int(any(port.role == "reset" for port in design.ports))
    cycles = start + _EXECUTIONS + design.latency
    driven = [port for port in design.ports if port.direction == "input"]
    cells = [cell for port in driven for cell in model.port_cells(port.name)]
    waves = np.hstack([_wave(port, inputs.get(port.name), start, cycles, rng) for port in driven])
    watched = {port.name: model.port_cells(port.name) for port in design.outputs}
    seen: dict[str, list[Bits]] = {name: [] for name in watched}
    for row in waves:
        machine.force(cells, row)
        for name, pins in watched.items():
            seen[name].append(machine.values[pins])
        machine.run(1)
    return {
        port.name: [_unshared(port, bits) for bits in seen[port.name][_window(port, start)]]
        for port in design.outputs
    }


def _window(port: Port, start: int) -> slice:
    first = start + (port.cycle or 0)
    return slice(first, first + _EXECUTIONS)


def _wave(
    port: Port, values: Values | None, start: int, cycles: int, rng: np.random.Generator
) -> Bits:
    """The port's bits in each cycle, share after share."""
    bits = np.zeros((cycles, port.shares, port.width), np.uint32)
    if port.role == "random":
        bits[:] = rng.integers(2, size=bits.shape)
    elif values is None:
        bits[:] = _bits(port.value, port.width)
        bits[start:] ^= np.uint32(port.role == "reset")
    else:
        shares = bits[_window(port, start)]
        shares[:, 1:] = rng.integers(2, size=shares[:, 1:].shape)
        plain = [_bits(value, port.width) for value in values.tolist()]
        shares[:, 0] = (shares.sum(axis=1) + np.array(plain, np.uint32)) % 2
    return bits.reshape(cycles, -1)


def _bits(value: int, width: int) -> list[int]:
    return [value >> bit & 1 for bit in range(width)]


def _unshared(port: Port, bits: Bits) -> int | None:
    if bits.max() > ONE:
        return None
    plain = bits.reshape(port.shares, port.width).sum(axis=0) % 2
    return sum(bit << position for position, bit in enumerate(plain.tolist()))
