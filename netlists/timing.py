"""The critical path under a Liberty file's delay tables.

Wires have no load or delay, the clock is ideal, and ports and RAM macros take no time.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msntrup.errors import InputError
from msntrup.netlists.circuit import ONE, ZERO, Circuit
from msntrup.netlists.liberty import Group, read_library

_EDGES = ("rise", "fall")
_NANOSECONDS = {"ps": 1e-3, "ns": 1.0, "us": 1e3}
_PICOFARADS = {"ff": 1e-3, "pf": 1.0}
# A delay depends on the input's slew and the load; a setup time on the clock's and the data's slew.
_SECOND_VARIABLES = ("total_output_net_capacitance", "constrained_pin_transition")

_Event = tuple[int, int]  # a net, and an index into _EDGES


class _Arrival(NamedTuple):
    time: float = 0.0
    slew: float = 0.0
    cause: _Event | None = None


@dataclass(frozen=True)
class _Table:
    """Values over two axes, continued in straight lines past their ends."""

    first: list[float]
    second: list[float]
    values: list[list[float]]

    def at(self, first: float, second: float) -> float:
        return sum(
            self.values[row][column] * row_weight * column_weight
            for row, row_weight in _weights(self.first, first)
            for column, column_weight in _weights(self.second, second)
        )


class _Arc(NamedTuple):
    source: str
    kind: str
    sense: str
    tables: dict[str, _Table]


class _Pin(NamedTuple):
    loads: list[float]
    arcs: list[_Arc]


def critical_path(
    circuit: Circuit, libraries: Sequence[Path]
) -> tuple[float, list[dict[str, object]]]:
    """The shortest clock period in ns, and the nets of the path that sets it."""
    kinds = {cell.kind for cell in circuit.cells}
    cells = {name: pins for path in libraries for name, pins in _timed_cells(path, kinds)}
    analysis = _Analysis(circuit, cells)
    period, event = max(analysis.endpoints(), default=(0.0, None))
    steps: list[dict[str, object]] = []
    while event is not None and event in analysis.arrivals:
        arrival = analysis.arrivals[event]
        steps.append({"net": circuit.net_name(event[0]), "ns": round(arrival.time, 4)})
        event = arrival.cause
    return period, steps[::-1]


class _Analysis:
    def __init__(self, circuit: Circuit, cells: Mapping[str, Mapping[str, _Pin]]) -> None:
        self._circuit, self._cells = circuit, cells
        self._loads = [[0.0, 0.0] for _ in range(circuit.net_count)]
        for net, pin in self._sinks():
            for edge, load in enumerate(pin.loads):
                self._loads[net][edge] += load
        sources = [*circuit.inputs.values(), *(ram.read_data for ram in circuit.rams)]
        self.arrivals = {
            (net, edge): _Arrival() for nets in sources for net in nets.tolist() for edge in (0, 1)
        }
        for net in (*circuit.flops.q.tolist(), *circuit.gates.output.tolist()):
            cell = circuit.cells[circuit.driver_cell[net]]
            for name, nets in cell.outputs.items():
                if nets == (net,) and cell.kind in cells:
                    self._arrive(net, cells[cell.kind][name].arcs, cell.inputs)

    def endpoints(self) -> Iterator[tuple[float, _Event | None]]:
        circuit = self._circuit
        ends = [net for nets in circuit.outputs.values() for net in nets.tolist()]
        ends += [
            net
            for ram in circuit.rams
            for nets in circuit.cells[ram.cell].inputs.values()
            for net in nets
        ]
        for net in ends:
            yield from ((arrival.time, event) for event, arrival in self._events(net))
        for net, pin in self._sinks():
            for arc in (arc for arc in pin.arcs if arc.kind == "setup_rising"):
                for event, arrival in self._events(net):
                    setup = arc.tables.get(f"{_EDGES[event[1]]}_constraint")
                    yield arrival.time + (setup.at(0.0, arrival.slew) if setup else 0.0), event

    def _sinks(self) -> Iterator[tuple[int, _Pin]]:
        for cell in self._circuit.cells:
            for name, nets in cell.inputs.items():
                if pin := self._cells.get(cell.kind, {}).get(name):
                    yield nets[0], pin

    def _events(self, net: int) -> list[tuple[_Event, _Arrival]]:
        events = ((net, 0), (net, 1))
        return [(event, self.arrivals[event]) for event in events if event in self.arrivals]

    def _arrive(self, net: int, arcs: list[_Arc], inputs: Mapping[str, tuple[int, ...]]) -> None:
        for edge, name in enumerate(_EDGES):
            load = self._loads[net][edge]
            candidates = [
                _Arrival(
                    before.time + arc.tables[f"cell_{name}"].at(before.slew, load),
                    slew.at(before.slew, load)
                    if (slew := arc.tables.get(f"{name}_transition"))
                    else 0.0,
                    cause,
                )
                for arc in arcs
                if f"cell_{name}" in arc.tables
                for cause, before in self._causes(arc, inputs.get(arc.source, (ZERO,))[0], edge)
            ]
            if candidates:
                latest = max(candidates, key=lambda arrival: arrival.time)
                slowest = max(arrival.slew for arrival in candidates)
                self.arrivals[net, edge] = latest._replace(slew=slowest)

    def _causes(
        self, arc: _Arc, source: int, edge: int
    ) -> Sequence[tuple[_Event | None, _Arrival]]:
        if arc.kind == "rising_edge":
            return [(None, _Arrival())]
        if not arc.kind.startswith("combinational") or source in (ZERO, ONE):
            return []
        edges = {"positive_unate": (edge,), "negative_unate": (1 - edge,)}.get(arc.sense, (0, 1))
        return [(event, arrival) for event, arrival in self._events(source) if event[1] in edges]


def _weights(axis: list[float], position: float) -> tuple[tuple[int, float], ...]:
    if len(axis) == 1:
        return ((0, 1.0),)
    upper = min(max(bisect_left(axis, position), 1), len(axis) - 1)
    part = (position - axis[upper - 1]) / (axis[upper] - axis[upper - 1])
    return (upper - 1, 1 - part), (upper, part)


def _timed_cells(path: Path, kinds: set[str]) -> list[tuple[str, dict[str, _Pin]]]:
    library = read_library(path)
    try:
        tables = _TableReader(library)
        return [
            (name, {pin: tables.pin(group) for pin, group in cell.named("pin").items()})
            for name, cell in library.named("cell").items()
            if name in kinds
        ]
    except (ValueError, KeyError, IndexError) as error:
        raise InputError(f"{path}: cannot use its timing tables: {error!r}") from error


class _TableReader:
    """Converts a library's tables to ns and pF."""

    def __init__(self, library: Group) -> None:
        self._templates = library.named("lu_table_template")
        amount, unit = re.split(r"\s*(?=[a-z]s$)", library.values.get("time_unit", "1ns"))
        self._time = float(amount) * _NANOSECONDS[unit]
        amount, unit = library.lists.get("capacitive_load_unit", ["1", "pf"])
        self._load = float(amount) * _PICOFARADS[unit.lower()]

    def pin(self, pin: Group) -> _Pin:
        loads = [pin.number(f"{edge}_capacitance", pin.number("capacitance")) for edge in _EDGES]
        arcs = [
            _Arc(
                source,
                arc.values.get("timing_type", "combinational"),
                arc.values.get("timing_sense", "non_unate"),
                {
                    table.kind: self._table(table)
                    for table in arc.groups
                    if re.fullmatch(
                        r"cell_(rise|fall)|(rise|fall)_(transition|constraint)", table.kind
                    )
                },
            )
            for arc in pin.each("timing")
            for source in arc.values.get("related_pin", "").split()
        ]
        return _Pin([load * self._load for load in loads], arcs)

    def _table(self, table: Group) -> _Table:
        template = self._templates.get(table.names[0], table)
        axes, swapped = [[0.0], [0.0]], False
        for number in (1, 2):
            if variable := template.values.get(f"variable_{number}"):
                scale = self._load if variable.endswith("capacitance") else self._time
                key = f"index_{number}"
                axes[number - 1] = _numbers(table.lists.get(key) or template.lists[key], scale)
                swapped |= number == 1 and variable in _SECOND_VARIABLES
        flat, width = _numbers(table.lists["values"], self._time), len(axes[1])
        if len(flat) != len(axes[0]) * width or any(sorted(set(axis)) != axis for axis in axes):
            raise ValueError(f"a {table.kind} table does not fit its axes")
        rows = [flat[start : start + width] for start in range(0, len(flat), width)]
        if swapped:
            return _Table(axes[1], axes[0], [list(column) for column in zip(*rows, strict=True)])
        return _Table(axes[0], axes[1], rows)


def _numbers(rows: list[str], scale: float) -> list[float]:
    return [float(word) * scale for row in rows for word in row.replace(",", " ").split()]
