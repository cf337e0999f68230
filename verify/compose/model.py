# SPDX-License-Identifier: Apache-2.0
"""The program that stands for a netlist: its glue as it is, and each gadget as a few cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msntrup.design import Port
from msntrup.netlists.builder import truth_table
from msntrup.netlists.circuit import BUFFER_TABLE, Ram
from msntrup.verify.compose.colours import Colours
from msntrup.verify.compose.machine import Machine
from msntrup.verify.compose.partition import Gadget, Partition
from msntrup.verify.compose.program import Op, Program
from msntrup.verify.compose.reconvergence import merge_reconvergent
from msntrup.verify.compose.values import ONE, UNKNOWN, ZERO
from msntrup.verify.compose.violation import LimitReached

_SELECT = truth_table(3, lambda select, chosen, other: chosen if select else other)
_BUFFER = 1, BUFFER_TABLE


@dataclass(frozen=True)
class Execution:
    """The cells that describe a gadget's execution in the cycle after its last input."""

    gadget: Gadget
    run: int  # its run, or ZERO for a bubble
    sensitive: int  # whether a settled input depends on a share
    result: int = UNKNOWN  # the value of its outputs

    def age(self, stage: int) -> int:
        """The cycles from one of its stages until these cells describe the execution."""
        return self.gadget.body.last_input_stage + 1 - stage


class Model:
    """`cell_of` maps the netlist's nets to the program's. Only gadgets need the colours."""

    def __init__(self, parts: Partition, colours: Colours | None = None) -> None:
        self.parts = parts
        if colours is not None:
            self.colours = colours
        self.program = Program()
        self.cell_of: dict[int, int] = {0: ZERO, 1: ONE}
        self._glitches: dict[int, int] = {}  # where a source may glitch with more than its value
        self._add_sources()
        self.executions = [self._add_gadget(gadget) for gadget in parts.gadgets]
        self._add_logic()
        for execution in self.executions:
            self._feed(execution)

    def port_cells(self, name: str) -> list[int]:
        shares = range(self.parts.design.port(name).shares)
        return [self.cell_of[net] for share in shares for net in self.parts.port_nets(name, share)]

    def register_of(self, port: Port) -> int | None:
        """The cell of the flip-flop that drives a flag through buffers. None for a constant 0."""
        glue, (net,) = self.parts.glue, self.parts.port_nets(port.name)
        while net in glue.gates and (len(glue.gates[net].inputs), glue.gates[net].table) == _BUFFER:
            (net,) = glue.gates[net].inputs
        if net == ZERO or glue.constants.get(net) == 0:
            return None
        if net not in glue.flops:
            raise LimitReached(f"{port.name} must come straight from a flip-flop")
        return self.cell_of[net]

    def silence_alert(self) -> Port | None:
        """Keep the design's alert low, if it has one: only a fault gives the data that raise it."""
        handshake = self.parts.design.handshake
        if not (handshake and handshake.alert) or not (cell := self.register_of(handshake.alert)):
            return None
        self.program.operands[cell] = (ZERO,)
        return handshake.alert

    @cached_property
    def stored(self) -> np.ndarray:
        """Every net that holds state. Ask only once the program is complete."""
        program = self.program
        ops = np.array(program.ops)
        registers = np.flatnonzero((ops == Op.FLOP) | (ops == Op.RUN))
        ports = [np.arange(ram.cell, ram.cell + 1 + ram.width) for ram in program.rams]
        return np.concatenate(
            [registers, *ports, np.arange(len(program), program.first_bits()[-1])]
        )

    def power_up(self) -> Machine:
        """Nothing is known, except what a ROM holds, and nothing is secret."""
        machine = Machine.power_up(self.program)
        for ram, first in zip(self.parts.glue.rams, self.program.first_bits(), strict=False):
            if ram.contents is not None and ram.write_enable == 0:
                machine.force(first + np.arange(ram.contents.size), ram.contents.ravel())
        return machine

    def _add_sources(self) -> None:
        program, glue = self.program, self.parts.glue
        for nets in self.parts.circuit.inputs.values():
            self.cell_of |= {net: program.add(Op.SOURCE, detail=UNKNOWN) for net in nets.tolist()}
        self.cell_of |= {net: program.add(Op.FLOP, detail=UNKNOWN) for net in glue.flops}
        for ram in glue.rams:
            array = program.add_ram(_address_bits(ram), ram.width, ram.depth)
            for cell, net in enumerate(ram.read_data.tolist(), array + 1):
                self.cell_of[net], self._glitches[net] = cell, array

    def _add_gadget(self, gadget: Gadget) -> Execution:
        program = self.program
        run, sensitive = program.add(Op.RUN), program.add(Op.FLOP)
        execution = Execution(
            gadget, run, sensitive, program.gate(_SELECT, sensitive, run, UNKNOWN)
        )
        for output in gadget.outputs:
            later = -execution.age(output.stage)
            self.cell_of[output.net] = self._output_after(execution.result, later)
            self._glitches[output.net] = program.delay(execution.run, later)
        for output in gadget.public_outputs:
            self.cell_of[output.net] = program.add(Op.SOURCE, detail=UNKNOWN)
        return execution

    def _output_after(self, cell: int, cycles: int) -> int:
        for _ in range(cycles):
            cell = self.program.add(Op.FLOP, (cell,), UNKNOWN)
        return cell

    def _add_logic(self) -> None:
        program, glue, cell_of = self.program, self.parts.glue, self.cell_of
        for net, gate in merge_reconvergent(glue.gates).items():
            cell_of[net] = program.gate(gate.table, *[cell_of[n] for n in gate.inputs])
        for q, d in glue.flops.items():
            program.operands[cell_of[q]] = (cell_of[d],)
        for ram, shape in zip(glue.rams, program.rams, strict=True):
            pins = [ram.write_enable, ram.read_enable]
            for address in (ram.write_address, ram.read_address):
                pins += address.tolist() + [0] * (shape.address_bits - len(address))
            program.operands[shape.cell] = [cell_of[n] for n in (*pins, *ram.write_data.tolist())]

    def _feed(self, execution: Execution) -> None:
        """Follow an execution through its input stages, collecting what it may see."""
        program, gadget = self.program, execution.gadget
        seen = sensitive = ZERO
        for stage in range(gadget.body.last_input_stage + 1):
            nets = [p.net for p in gadget.shares if p.stage == stage and p.net in self.colours.of]
            sources = list(filter(self.colours.is_share, self.parts.glue.cone(nets)))
            cells = [self.cell_of[net] for net in sources]
            cells += [self._glitches[net] for net in sources if net in self._glitches]
            seen = program.reduce(Op.GATHER, [program.delay(seen), *cells])
            now = program.reduce(Op.ANY_SECRET, [self.cell_of[net] for net in nets])
            sensitive = program.any_of([program.delay(sensitive), now])
        program.operands[execution.run] = (seen,)
        program.operands[execution.sensitive] = (sensitive,)


def _address_bits(ram: Ram) -> int:
    return max(len(ram.write_address), len(ram.read_address))
