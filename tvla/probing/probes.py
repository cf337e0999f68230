# SPDX-License-Identifier: Apache-2.0
"""What a probe on each net sees. Nets that see the same make one probe."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from msntrup.errors import InputError
from msntrup.netlists.circuit import ONE, ZERO, Circuit
from msntrup.netlists.probing_model import Model
from msntrup.tvla.simulation.modules import instances_within, net_instances
from msntrup.tvla.simulation.program import Table

MAX_TERMS = 5_000_000

_Terms = frozenset[int]


class Lists(NamedTuple):
    """List k is `items[edges[k] : edges[k + 1]]`."""

    edges: Table
    items: Table

    def at(self, index: int) -> list[int]:
        return [int(item) for item in self.items[self.edges[index] : self.edges[index + 1]]]


@dataclass(frozen=True, eq=False)
class Probes:
    """A signal is one of `nets` or, after those, a bit of the word that a RAM overwrites.

    A term is twice a signal, plus 1 for its value in the cycle before. Each probe has its `terms`,
    the earlier probes that `covers` says see them all, and the `places` where it can be put: nets,
    or past the last net, a RAM's bits. `readers` has the probes of each term.
    """

    circuit: Circuit
    nets: list[int]
    terms: Lists
    covers: Lists
    readers: Lists
    places: list[list[int]]

    def __len__(self) -> int:
        return len(self.places)

    @property
    def signals(self) -> int:
        return (len(self.readers.edges) - 1) // 2

    def names(self, probe: int) -> list[str]:
        """Of its places, those with a name from the source first."""
        return sorted(map(self._name, self.places[probe]), key=lambda name: "/" in name)

    def seen(self, probe: int) -> list[str]:
        def name(term: int) -> str:
            signal, before = divmod(term, 2)
            if signal >= len(self.nets):
                return f"old {self._name(self.circuit.net_count + signal - len(self.nets))}"
            return self._name(self.nets[signal]) + " (cycle before)" * before

        return [name(term) for term in self.terms.at(probe)]

    def _name(self, place: int) -> str:
        if (bit := place - self.circuit.net_count) < 0:
            return self.circuit.net_name(place)
        for ram in self.circuit.rams:
            if bit < ram.width:
                break
            bit -= ram.width
        return f"bit {bit} of the word written in {self.circuit.cell_name(ram.cell)}"


def place_probes(circuit: Circuit, model: Model, within: Sequence[str] = ()) -> Probes:
    """On every net, or on those inside the instances `within`.

    A probe with transitions is listed without them too: where it is wide, that is a sharper test.
    """
    inside, reach = instances_within(circuit, within), _reach(circuit, model)
    wanted = inside[net_instances(circuit)]
    places: dict[_Terms, list[int]] = defaultdict(list)
    covers: dict[_Terms, set[_Terms]] = defaultdict(set)
    for net, terms in reach.items():
        if terms and wanted[net]:
            places[terms].append(net)
    for inputs, net in zip(
        circuit.gates.inputs.tolist(), circuit.gates.output.tolist(), strict=True
    ):
        for source in inputs if reach[net] in places else ():
            if reach[source] < reach[net]:
                covers[reach[source]].add(reach[net])
    written = []
    if model is Model.TRANSITION:
        doubled = {terms: terms | {term + 1 for term in terms} for terms in places}
        for terms, both in doubled.items():
            places[both] = places[terms]
            covers[both] = {doubled[cover] for cover in covers[terms]}
            covers[terms].add(both)
        written = [(ram.cell, net) for ram in circuit.rams for net in ram.write_data.tolist()]
        for place, (cell, net) in enumerate(written, circuit.net_count):
            if inside[circuit.cell_instance[cell]]:
                places[frozenset((2 * net, 2 * place))].append(place)
    if not places:
        raise InputError(f"there is no net to probe in {', '.join(within) or circuit.name}")
    return _numbered(circuit, places, covers, len(written))


def _reach(circuit: Circuit, model: Model) -> dict[int, _Terms]:
    """For each net, the terms that its probe sees in one cycle. Signals are still net numbers."""
    gates = circuit.gates
    words = [*circuit.inputs.values(), circuit.flops.q, *(ram.read_data for ram in circuit.rams)]
    words += [gates.output] * (model is Model.STANDARD)
    reach: dict[int, _Terms] = {ZERO: frozenset(), ONE: frozenset()}
    reach |= {net: frozenset([2 * net]) for nets in words for net in nets.tolist()}
    known: dict[_Terms, _Terms] = {}
    total = 0
    for inputs, net in zip(gates.inputs.tolist(), gates.output.tolist(), strict=True):
        if net not in reach:
            terms = frozenset().union(*(reach[source] for source in inputs))
            reach[net] = known.setdefault(terms, terms)
            if (total := total + len(terms) * (reach[net] is terms)) > MAX_TERMS:
                raise InputError(
                    f"the probes of {circuit.name} see over {MAX_TERMS:,} signals in all; "
                    "test its parts one by one"
                )
    return reach


def _numbered(
    circuit: Circuit, places: dict[_Terms, list[int]], covers: dict[_Terms, set[_Terms]], bits: int
) -> Probes:
    order = sorted(places, key=len, reverse=True)
    number = {terms: index for index, terms in enumerate(order)}
    edges, items = _lists(order)
    used = np.unique(items // 2)
    nets = used[used < circuit.net_count]
    signals = np.concatenate([nets, circuit.net_count + np.arange(bits)])
    items = (2 * np.searchsorted(signals, items // 2) + items % 2).astype(np.uint32)
    owners = np.repeat(np.arange(len(order), dtype=np.uint32), np.diff(edges))
    by_term = np.argsort(items, kind="stable")
    starts = np.searchsorted(items[by_term], np.arange(2 * len(signals) + 1)).astype(np.uint32)
    return Probes(
        circuit,
        nets.tolist(),
        Lists(edges, items),
        _lists([[number[cover] for cover in covers[terms]] for terms in order]),
        Lists(starts, owners[by_term]),
        [places[terms] for terms in order],
    )


def _lists(lists: Sequence[Collection[int]]) -> Lists:
    items = np.fromiter(chain.from_iterable(map(sorted, lists)), np.uint32)
    return Lists(np.cumsum([0, *map(len, lists)], dtype=np.uint32), items)
