# SPDX-License-Identifier: Apache-2.0
"""Where the gadgets are: the cells that a random bit reaches, from its first use on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

from msntrup.netlists.tables import apply_table, truth_columns
from msntrup.verify.compose.wiring import Wiring

_BIT, _PUBLIC = 2, 3  # beside the constants 0 and 1, what a gate's pin may carry


class _Step(Enum):
    """What a cell does with a random bit."""

    PASSES = auto()
    SWITCHES = auto()  # off and on, by public signals
    USES = auto()


@dataclass(eq=False)
class Region:
    """A gadget's cells, each with the registers between it and the random `pins`.

    It ends at the registers in `outputs`. What adds those up takes one share only, and is glue.
    """

    pins: list[int]
    stages: dict[int, int]
    outputs: list[int] = field(default_factory=list)


class Flow:
    """Who reads each net, and which nets are `masked`: downstream of a share or a random bit."""

    def __init__(self, wiring: Wiring, sources: Iterable[int]) -> None:
        self.wiring = wiring
        self.readers: dict[int, list[int]] = defaultdict(list)
        self.written: dict[int, list[int]] = {}  # for a RAM's output, the data that it takes
        for net in (*wiring.gates, *wiring.flops):
            for operand in dict.fromkeys(wiring.fan_in(net)):
                self.readers[operand].append(net)
        for ram in wiring.rams:
            data, outputs = ram.write_data.tolist(), ram.read_data.tolist()
            self.written |= dict.fromkeys(outputs, data)
            for net in data:
                self.readers[net] += outputs
        queue = list(sources)
        self.masked = set(queue)
        for net in queue:
            new = set(self.readers[net]) - self.masked
            self.masked |= new
            queue += new


def find_regions(flow: Flow, random: Iterable[int]) -> list[Region]:
    paths = _RandomPaths(flow, random)
    regions = _merged([_region(flow, pin, paths.nets) for pin in paths.pins()])
    return [region for region in regions if region.outputs]


class _RandomPaths:
    """The trees of buffers, registers and switches that carry each random input bit."""

    def __init__(self, flow: Flow, random: Iterable[int]) -> None:
        self._flow = flow
        self._roots = list(random)
        self._steps: dict[int, dict[int, _Step]] = {}
        queue = list(self._roots)
        for net in queue:
            self._steps[net] = steps = {r: self._step(net, r) for r in flow.readers[net]}
            queue += [reader for reader, step in steps.items() if step is not _Step.USES]
        self.nets = set(queue)
        self._used: set[int] = set()  # by this net's readers, or further down
        self._always_used: set[int] = set()  # likewise, with no switch on the way
        for net in reversed(queue):
            for reader, step in self._steps[net].items():
                if step is _Step.USES or reader in self._used:
                    self._used.add(net)
                if step is _Step.USES or (step is _Step.PASSES and reader in self._always_used):
                    self._always_used.add(net)

    def pins(self) -> Iterator[int]:
        """For each user of a bit, the last net that all its uses come from."""
        queue = [net for net in self._roots if net in self._used]
        for net in queue:
            steps = self._steps[net]
            onward = [r for r, step in steps.items() if step is not _Step.USES and r in self._used]
            forks = len(onward) > 1 and net in self._always_used
            if forks or _Step.USES in steps.values():
                yield net
            else:
                queue += onward

    def _step(self, net: int, reader: int) -> _Step:
        wiring = self._flow.wiring
        if reader in wiring.flops:
            return _Step.PASSES
        if reader not in wiring.gates:
            return _Step.USES
        table, inputs = wiring.gates[reader]
        if any(other != net and other in self._flow.masked for other in inputs):
            return _Step.USES
        pins = (_BIT if n == net else wiring.constants.get(n, _PUBLIC) for n in inputs)
        return _gate_step(table, tuple(pins))


@cache
def _gate_step(table: int, pins: tuple[int, ...]) -> _Step:
    """An XOR is a use even with a constant: that is a gadget whose operand was tied off."""
    ones, columns = truth_columns(len(pins))
    for tied in ({}, {0: 0, 1: ones}):
        low, high = (
            apply_table(table, list(map((tied | {_BIT: bit}).get, pins, columns)), ones)
            for bit in (0, ones)
        )
        if low ^ high == ones:
            return _Step.PASSES if low in (0, ones) else _Step.USES
    return _Step.SWITCHES


def _region(flow: Flow, pin: int, random_paths: set[int]) -> Region:
    """One register deep; or two, as in HPC2 and a refresh, if the first holds random bits only."""
    wiring = flow.wiring
    region = Region([pin], {})
    region.outputs = _grow(flow, region, [pin], 0)
    if any(
        flow.masked.intersection(wiring.cone([wiring.flops[q]])) <= random_paths
        for q in region.outputs
    ):
        region.outputs = _grow(flow, region, region.outputs, 1)
    return region


def _grow(flow: Flow, region: Region, start: list[int], stage: int) -> list[int]:
    """Add all that these nets reach within a cycle. Returns the registers that end it."""
    wiring, queue = flow.wiring, list(start)
    registers: list[int] = []
    for net in queue:
        for reader in flow.readers[net]:
            if reader not in region.stages and reader not in flow.written:
                region.stages[reader] = stage + (reader in wiring.flops)
                (registers if reader in wiring.flops else queue).append(reader)
    return registers


def _merged(regions: list[Region]) -> list[Region]:
    """Regions with a cell in common are one gadget."""
    owner: dict[int, Region] = {}
    for region in regions:
        for other in dict.fromkeys(owner[net] for net in region.stages if net in owner):
            inner = {net for one in (region, other) for net in one.stages.keys() - one.outputs}
            outputs = dict.fromkeys([*other.outputs, *region.outputs])
            region.outputs = [net for net in outputs if net not in inner]
            region.pins = other.pins + region.pins
            region.stages = other.stages | region.stages
        owner |= dict.fromkeys(region.stages, region)
    return list(dict.fromkeys(owner.values()))
