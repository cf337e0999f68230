# SPDX-License-Identifier: Apache-2.0
"""Turning a stopped machine into a violation that names nets, cycles and the way to the cause."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from msntrup.netlists.tables import essential
from msntrup.verify.compose import values
from msntrup.verify.compose.machine import Machine
from msntrup.verify.compose.model import Execution, Model
from msntrup.verify.compose.program import Op
from msntrup.verify.compose.random_use import FreshnessCheck, RandomMonitors, Reader
from msntrup.verify.compose.values import FRESH, SECRET, UNKNOWN, ZERO
from msntrup.verify.compose.violation import Rule, Step, Violation

Rewind = Callable[[int], Machine | None]

_MAX_REWINDS = 6  # each one simulates the scenario again
_LISTED_LEFTOVERS = 8
_INDICES = re.compile(r"(\[\d+\])+$")


class Explainer:
    def __init__(self, model: Model, monitors: RandomMonitors) -> None:
        self._model = model
        self._program = model.program
        self._monitors = monitors
        firsts = model.program.first_bits()[:-1]
        self._rams = list(zip(model.parts.glue.rams, model.program.rams, firsts, strict=True))

    def name(self, cell: int) -> str:
        model = self._model
        if cell in self._net_of:
            return model.parts.glue.name(self._net_of[cell])
        if cell in self._execution_of:
            return self._execution_of[cell].gadget.name
        for ram, shape, first in self._rams:
            word, bit = divmod(cell - first, shape.width)
            if cell == shape.cell or 0 <= word < shape.depth:
                place = "" if cell == shape.cell else f"[{word}][{bit}]"
                return model.parts.circuit.cell_name(ram.cell) + place
        return "an early stage of a gadget"

    def by_signal(self, cells: list[int]) -> dict[str, int]:
        """How many of these stored bits each register or RAM has."""
        arrays = {shape.cell for _, shape, _ in self._rams}
        return dict(Counter(_INDICES.sub("", self.name(c)) for c in cells if c not in arrays))

    def failed_check(self, machine: Machine, rewind: Rewind) -> Violation:
        check = machine.failed_check
        if check in self._monitors.freshness:
            return self._stale(machine, self._monitors.freshness[check], rewind)
        return self._reused(machine, self._monitors.single_use[check])

    def feedback(self, machine: Machine) -> Violation:
        loop = machine.loop
        runs = [index for index, hop in enumerate(loop) if hop.place in self._execution_of]
        # Start at the run whose input closed the loop.
        start = max(runs, key=lambda index: loop[(index + 1) % len(loop)].cycle)
        loop = [*loop[start:], *loop[: start + 1]]
        path = []
        for hop in loop:
            if hop.place in self._execution_of:
                path.append(Step(self.name(hop.place), "from this gadget's run since", hop.cycle))
            elif self._program.ops[hop.place] == Op.GATHER:
                if hop.via in self._net_of or self._program.ops[hop.via] == Op.SOURCE:
                    path.append(Step(self.name(hop.via), "reaches that gadget in", hop.cycle))
            else:
                path.append(Step(self.name(hop.place), "on the way in", hop.cycle))
        what = "a gadget's input depends on its own run: a bubble is missing"
        return Violation(Rule.FEEDBACK, path[0].net, what, path, path[1].cycle)

    def unknown_control(self, machine: Machine, cell: int, rewind: Rewind) -> Violation:
        what = "a signal that steers the schedule is not determined by it"
        path = self._history(machine, cell, UNKNOWN, rewind)
        return Violation(Rule.CONTROL, self.name(cell), what, path, machine.cycle)

    def leftover(self, machine: Machine, cells: list[int], when: str) -> Violation:
        unnamed = [cell for cell in cells if cell < len(self._program) and cell not in self._net_of]
        cells = sorted(set(cells) - set(unnamed), key=lambda c: machine.changed_at[c]) or unnamed
        path = [Step(self.name(cells[0]), "secret since", int(machine.changed_at[cells[0]]))]
        if (net := self._net_feeding(cells[0])) is not None:
            path += self._model.colours.path(net)
        listed = ", ".join(list(self.by_signal(cells))[:_LISTED_LEFTOVERS])
        what = f"{len(cells)} stored bit(s) may still hold a share {when}, in: {listed}"
        return Violation(Rule.LEFTOVER, path[0].net, what, path, machine.cycle)

    @cached_property
    def _net_of(self) -> dict[int, int]:
        return {cell: net for net, cell in reversed(self._model.cell_of.items())}

    @cached_property
    def _execution_of(self) -> dict[int, Execution]:
        return {execution.run: execution for execution in self._model.executions}

    def _net_feeding(self, cell: int) -> int | None:
        if cell in self._execution_of:
            pins = self._execution_of[cell].gadget.shares
            return next((pin.net for pin in pins if pin.net in self._model.colours.of), None)
        for ram, shape, first in self._rams:
            if 0 <= cell - first < shape.width * shape.depth:
                return int(ram.read_data[0])
        return self._net_of.get(cell)

    def _stale(self, machine: Machine, check: FreshnessCheck, rewind: Rewind) -> Violation:
        execution = check.execution
        pins = zip(execution.gadget.randoms, check.seen, strict=True)
        pin, value = next(
            (p, int(machine.values[c])) for p, c in pins if machine.values[c] != FRESH
        )
        cycle = machine.cycle - execution.age(pin.stage)
        then = rewind(cycle) or machine
        found = values.describe(value) if cycle >= 0 else "from before power-up"
        path = self._trace(then, self._model.cell_of[pin.net], lambda value: value != FRESH)
        steps = self._steps(then, path)
        steps += self._share_source(machine, execution, rewind)
        what = f"a gadget works on shares, but its random input is {found}"
        return Violation(Rule.FRESHNESS, pin.name, what, steps, max(cycle, 0))

    def _share_source(self, machine: Machine, execution: Execution, rewind: Rewind) -> list[Step]:
        cell_of, shares = self._model.cell_of, execution.gadget.shares
        for stage in sorted({pin.stage for pin in shares}):
            then = rewind(machine.cycle - execution.age(stage)) or machine
            for pin in shares:
                if pin.stage == stage and then.values[cell_of[pin.net]] >= SECRET:
                    first = Step(pin.name, "the input with a share in", then.cycle)
                    return [first, *self._history(then, cell_of[pin.net], SECRET, rewind)]
        return []

    def _reused(self, machine: Machine, readers: list[Reader]) -> Violation:
        user, rival, reason = next(
            (user, rival, reason)
            for user in readers
            for rival in user.rivals
            if rival is not user
            for reason, cell in rival.claims.items()
            if machine.values[cell] != ZERO
        )
        colours = self._model.colours
        path = [Step(rival.pin.name, reason), *colours.path(rival.pin.net)]
        what = f"a gadget masks shares with a random bit, but {rival.pin.name} {reason}"
        return Violation(Rule.SINGLE_USE, user.pin.name, what, path, machine.cycle - user.age)

    def _history(self, machine: Machine, cell: int, least: int, rewind: Rewind) -> list[Step]:
        """How the cell came to have a value of at least `least`, back through a few registers."""
        steps: list[Step] = []
        for rewinds in range(_MAX_REWINDS + 1):
            cells = self._trace(machine, cell, lambda value: value >= least)
            steps += self._steps(machine, cells)
            if self._program.ops[cells[-1]] != Op.FLOP or rewinds == _MAX_REWINDS:
                break
            if (earlier := rewind(int(machine.changed_at[cells[-1]]) - 1)) is None:
                break
            machine, cell = earlier, self._program.operands[cells[-1]][0]
            if machine.values[cell] < least:
                steps.append(
                    Step(steps[-1].net, "changes while the host waits in", machine.cycle + 1)
                )
                break
        return steps

    def _trace(self, machine: Machine, cell: int, guilty: Callable[[int], bool]) -> list[int]:
        """Back through gates to a register or port, always by the operand that changed last."""
        cells = [cell]
        while self._program.ops[cell] == Op.TABLE and cell in self._net_of:
            operands = self._deciding_operands(machine, cell)
            if not (suspects := [c for c in operands if guilty(int(machine.values[c]))]):
                break
            cell = max(suspects, key=lambda each: int(machine.changed_at[each]))
            cells.append(cell)
        return cells

    def _deciding_operands(self, machine: Machine, cell: int) -> list[int]:
        """The unknown operands that matter. If the gate is constant, all of them."""
        operands, table = self._program.operands[cell], self._program.details[cell]
        now = [int(machine.values[operand]) for operand in operands]
        _, needed = essential(table, [value if value < UNKNOWN else None for value in now])
        return [operands[position] for position in needed] or list(operands)

    def _steps(self, machine: Machine, cells: list[int]) -> list[Step]:
        """The last cell, and those before it that have a name from the RTL."""
        glue = self._model.parts.glue
        named = [c for c in cells[:-1] if c in self._net_of and glue.has_name(self._net_of[c])]
        return [
            Step(
                self.name(cell),
                f"{values.describe(int(machine.values[cell]))} since",
                int(machine.changed_at[cell]),
            )
            for cell in (*named, cells[-1])
        ]
