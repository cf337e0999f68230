# SPDX-License-Identifier: Apache-2.0
"""Fixed against random secrets, for any described operations."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from msntrup.design import Values
from msntrup.design.cases import Rows, draw_inputs, expected_outputs
from msntrup.design.handshake import Operation
from msntrup.design.operands import Operand
from msntrup.tvla.simulation.lanes import GROUP_LANES, LANES
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.base import CHECKED, VARIED, DesignError, Observed, Stimulus
from msntrup.tvla.stimuli.chosen import RANDOM, shown
from msntrup.tvla.stimuli.host import LaneHost

_INPUT_SHOWN = 70


@dataclass(frozen=True)
class OperationStimulus(Stimulus):
    """A trace is a reset, the operations that lead to `operations`, those, and a wipe.

    operations: "a,b,c"; by default the description's last.
    """

    operations: str | None = None

    @property
    def sequence(self) -> tuple[Operation, ...]:
        return self.design.require_handshake().sequence(self.operations)

    @property
    def test(self) -> str:
        sequence = self.sequence
        secrets = [item for each in sequence for item in each.inputs if item.is_secret]
        if len(sequence) == 1 and secrets == list(sequence[0].stretchable):
            size = self._fixed_inputs()[0][secrets[0].name].shape[1]
            return f"fixed against random messages of {size} {secrets[0].unit}"
        names = ", ".join(dict.fromkeys(item.name for item in secrets))
        return f"fixed against random {names}, in {', '.join(each.name for each in sequence)}"

    @property
    def settings(self) -> dict[str, Any]:
        """A preset's steps are part of the release, and others may have been edited."""
        if self.design.follows_preset:
            return super().settings
        handshake = self.design.require_handshake()
        around = replace(handshake, operations={}, constants={})
        steps = [repr((each.steps, each.until)) for each in self.sequence]
        return super().settings | {"steps": [repr(around), *steps]}

    def fixed_values(self) -> dict[str, str]:
        values: dict[str, str] = {}
        for turn, given in enumerate(self._fixed_inputs()):
            for operand in self.sequence[turn].inputs:
                again = f" in operation {turn + 1}" * (operand.name in values)
                if operand.port.role != "seed" and operand.name not in dict(self.chosen):
                    values[operand.name + again] = _as_input(operand, given[operand.name][0])
        return values | super().fixed_values()

    def run(self, simulator: Simulator, rng: np.random.Generator, batches: int) -> Observed:
        sequence = self.sequence
        inputs = self.draw(rng, np.arange(LANES) >= GROUP_LANES)
        host = LaneHost(self.design, simulator, rng, self.masks)
        host.reset()
        outputs = host.run(sequence, inputs)
        host.finish()

        tallies: Counter[str] = Counter()
        # Group 1 goes on from the words that group 0 reveals, so no model has its outputs.
        lanes = GROUP_LANES if self.design.reveals else LANES
        inputs = [{name: rows[:lanes] for name, rows in each.items()} for each in inputs]
        expected = self.expected(inputs)
        for turn, (operation, given) in enumerate(zip(sequence, outputs, strict=True)):
            for operand in operation.outputs:
                rows = given[operand.name]
                if not operation.reference:
                    tallies[VARIED] += self._check_alone(operand, rows)
                elif (wrong := _differing(rows[:lanes], expected[turn][operand.name])).size:
                    at = wrong[0]
                    raise DesignError(
                        f"{_case(sequence[: turn + 1], inputs, at)}{operand.name} is "
                        f"{operand.shown(rows[at])}, but the model gives "
                        f"{operand.shown(expected[turn][operand.name][at])}"
                    )
                else:
                    tallies[CHECKED] += lanes
        return Observed(tallies, host.phases)

    def draw(self, rng: np.random.Generator, groups: Values) -> list[Rows]:
        """Each operation's inputs, with a row for each trace. `groups` has each trace's, 0 or 1."""
        handshake, chosen = self.design.require_handshake(), dict(self.chosen)
        count = len(groups) if RANDOM in chosen.values() else np.count_nonzero(groups)
        inputs = []
        for operation, fixed in zip(self.sequence, self._fixed_inputs(), strict=True):
            drawn = draw_inputs(handshake, operation, rng, max(1, int(count)))
            given = {name: np.repeat(row, len(groups), axis=0) for name, row in fixed.items()}
            for operand in operation.inputs:
                rows, others = given[operand.name], drawn[operand.name]
                if operand.port.role == "seed":
                    rows[:] = operand.draw(rng, len(rows)) if self.masks else 0
                elif operand.is_secret:
                    if others.shape[1:] != rows.shape[1:]:  # a chosen message's length
                        others = operand.with_length(rows.shape[1]).draw(rng, len(rows))
                    rows[groups != 0] = others[: np.count_nonzero(groups)]
                elif chosen.get(operand.name) == RANDOM:
                    rows[:] = others
            inputs.append(given)
        return inputs

    def expected(self, inputs: list[Rows]) -> list[Rows]:
        """The reference functions see the first trace's inputs once, however many share them."""
        columns = [rows for given in inputs for rows in given.values()]
        places = np.zeros(max(map(len, columns), default=LANES), int)
        others = sorted({int(at) for rows in columns for at in _differing(rows, rows[:1])})
        places[others] = 1 + np.arange(len(others))
        distinct = [{name: rows[[0, *others]] for name, rows in each.items()} for each in inputs]
        results = expected_outputs(self.design.require_handshake(), self.sequence, distinct)
        return [{name: rows[places] for name, rows in each.items()} for each in results]

    def _fixed_inputs(self) -> list[Rows]:
        handshake, chosen = self.design.require_handshake(), dict(self.chosen)
        rng = np.random.default_rng(self.fixed)
        inputs = [draw_inputs(handshake, operation, rng, 1) for operation in self.sequence]
        for operation, given in zip(self.sequence, inputs, strict=True):
            for operand in operation.inputs:
                if not isinstance(choice := chosen.get(operand.name, RANDOM), str):
                    given[operand.name] = operand.rows([choice if operand.listed else choice[0]])
        return inputs

    def _check_alone(self, operand: Operand, rows: Values) -> int:
        """With no reference, group 0 shows what the masks do, and group 1 what the inputs do."""
        lanes = _differing(rows, rows[:1])
        if (lanes < GROUP_LANES).any() and RANDOM not in dict(self.chosen).values():
            raise DesignError(
                f"with its inputs fixed, the unmasked value of {operand.name} varies with the "
                "masks; check the design, and the steps and layouts in its description"
            )
        return len(lanes)


def _as_input(operand: Operand, row: Values) -> str:
    value = operand.plain(row)
    return shown(value if isinstance(value, bytes) else tuple(np.array(value, object).flat))


def _differing(rows: Values, others: Values) -> Values:
    return np.flatnonzero((rows != others).reshape(len(rows), -1).any(axis=1))


def _case(sequence: tuple[Operation, ...], inputs: list[Rows], lane: int) -> str:
    shown = [
        f"{operand.name} = {operand.shown(given[operand.name][lane])}"
        for operation, given in zip(sequence, inputs, strict=False)
        for operand in operation.inputs
    ]
    cut = (text if len(text) <= _INPUT_SHOWN else f"{text[:_INPUT_SHOWN]}…" for text in shown)
    return f"in {sequence[-1].name}, " + "".join(
        f"for {text}, " for text in [", ".join(cut)] if text
    )
