# SPDX-License-Identifier: Apache-2.0
"""A design at one order and one choice of parameters."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from msntrup.design.handshake import Handshake, Operation
from msntrup.design.handshake_reader import Outline, read_handshake
from msntrup.design.ports import Port, Values
from msntrup.design.protocols import OPERATIONS, PIPELINE, PRESETS
from msntrup.design.reference import Reference
from msntrup.design.sources import Preprocessing
from msntrup.errors import InputError
from msntrup.params import ParamSet


@dataclass(frozen=True)
class Design:
    """Everything that a tool needs to build and drive a module.

    sources:    the files to compile, in order; `headers` are the files that they include.
    parameters: the values to set on `top`, the order among them.
    constants:  every integer parameter and localparam of `top`, as elaborated.
    order:      0 for an unmasked design.
    params:     the parameter set, if the design depends on one.
    outline:    its operations as described; without it, those of the preset `protocol`.
    spare_shares: how many more than order + 1 shares each sharing has.
    reveals:    the instances in which shares may join, each with what it makes public.
    """

    name: str
    top: str
    sources: tuple[Path, ...]
    parameters: dict[str, int]
    order: int
    protocol: str
    ports: tuple[Port, ...]
    constants: dict[str, int]
    reference: Reference | None = None
    params: ParamSet | None = None
    config: str | None = None
    headers: tuple[Path, ...] = ()
    liberty: tuple[Path, ...] = ()
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    outline: Outline | None = None
    spare_shares: int = 0
    reveals: dict[str, str] = field(default_factory=dict)

    @property
    def shares(self) -> int:
        return self.order + 1 + self.spare_shares

    @cached_property
    def handshake(self) -> Handshake | None:
        """Its streams and operations. None for a pipeline, and for the IP block's bus."""
        return self._handshake(self._outline) if self._outline.operations else None

    @property
    def follows_preset(self) -> bool:
        """Whether its streams and operations are a preset's, with nothing added or changed."""
        preset = Outline.merged(PRESETS[self.protocol], folder=self._outline.folder)
        return self._outline == preset

    @property
    def is_long(self) -> bool:
        """Whether it is a core, or worked like one of ours: a trace has thousands of cycles."""
        return self.protocol != PIPELINE and bool(self.params or self.protocol != OPERATIONS)

    def require_handshake(self) -> Handshake:
        if self.handshake is None:
            raise InputError(f"{self.name} has no operations: its protocol is {self.protocol}")
        return self.handshake

    def require_secrets_given(self) -> None:
        """A secret that no step gives would be tested as zero, and proved as public."""
        if not self.handshake:
            return
        given = {item.port for each in self.handshake.operations.values() for item in each.inputs}
        for port in self.ports:
            if port.direction == "input" and port.role in ("share", "seed") and port not in given:
                raise InputError(f"port {port.name}: no operation gives it a value")

    @property
    def held_controls(self) -> list[Port]:
        """The control inputs that stay at their `value`: all of a pipeline's, or those of no step.

        One that is added to a preset is free, unless it is given a value.
        """
        controls = [p for p in self.ports if (p.direction, p.role) == ("input", "control")]
        if not (handshake := self.handshake):
            return controls if self.protocol == PIPELINE else []
        used = {port for stream in handshake.streams for port in (stream.offer, *stream.data)}
        used.update([handshake.wipe], *(each.held for each in handshake.operations.values()))
        return [p for p in controls if p not in used and (p.value or self.protocol == OPERATIONS)]

    def operation(self, **table: Any) -> Operation:
        """A further operation, from the keys that a description would give it."""
        outline = replace(self._outline, operations={"operation": table})
        return self._handshake(outline).operation()

    @property
    def _outline(self) -> Outline:
        return self.outline or Outline.merged(PRESETS[self.protocol])

    def _handshake(self, outline: Outline) -> Handshake:
        sizes = self.params.numbers if self.params else {}
        return read_handshake(outline, self.ports, sizes | self.constants)

    @property
    def random_bits(self) -> int:
        """Fresh bits a cycle."""
        return sum(port.width for port in self.ports if port.role == "random")

    @property
    def inputs(self) -> tuple[Port, ...]:
        """The inputs that carry data, shared or public."""
        return tuple(port for port in self.ports if port.is_data and port.direction == "input")

    @property
    def outputs(self) -> tuple[Port, ...]:
        """The outputs that carry data, shared or public."""
        return tuple(port for port in self.ports if port.is_data and port.direction == "output")

    @property
    def latency(self) -> int:
        """The cycle of a pipeline's last port."""
        return max((port.cycle or 0 for port in self.ports), default=0)

    @property
    def cache_inputs(self) -> list[Path | str]:
        """What a build of this design depends on, for `cached_build`."""
        settings = [f"{name}={value}" for name, value in sorted(self.parameters.items())]
        files = (*self.sources, *self.headers, *self.liberty)
        return [self.top, *settings, *self.preprocessing.flags, *files]

    def port(self, name: str) -> Port:
        return {port.name: port for port in self.ports}[name]

    def draw_inputs(self, rng: np.random.Generator, count: int) -> dict[str, Values]:
        """Uniformly random legal values for every data input."""
        return {port.name: port.draw(rng, count) for port in self.inputs}
