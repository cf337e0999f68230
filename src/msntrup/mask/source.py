# SPDX-License-Identifier: Apache-2.0
"""The user's plain RTL, as gates and as a graph."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msntrup.cache import cached_build
from msntrup.design import Design
from msntrup.design.elaborate import elaborate as read_interface
from msntrup.design.protocols import PIPELINE
from msntrup.design.sources import Preprocessing, with_library
from msntrup.errors import InputError
from msntrup.mask.decompose import build
from msntrup.mask.graph import Graph
from msntrup.mask.logic import Logic, Words, unclocked
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.elaborate import elaborate
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.yosys import Json, identifier, load_modules, run_yosys

MAX_GATES = 20_000

_RIPPLE_CARRY = Path(__file__).with_name("ripple_carry.v")
_GATES = "gates.json"
_QUADRATIC_CELLS = ("$mul", "$div", "$mod", "$divfloor", "$modfloor", "$pow")
_ESTIMATE_MARGIN = 4  # constants may yet remove much of a word-level cell


@dataclass(frozen=True)
class Source:
    """A plain module. `clock` names its clock port, if it has registers."""

    top: str
    logic: Logic
    secrets: frozenset[str]
    clock: str | None

    def graph(self) -> Graph:
        """Its inputs and outputs are the ports' bits, in their order."""
        graph = Graph()
        literals = {
            net: graph.input(name in self.secrets)
            for name, nets in self.logic.inputs.items()
            for net in nets
        }
        for net, (table, operands) in self.logic.gates.items():
            literals[net] = build(graph, table, [literals[operand] for operand in operands])
        graph.outputs = [literals[net] for nets in self.logic.outputs.values() for net in nets]
        return graph.swept()


def read_source(
    files: Sequence[Path],
    top: str,
    secrets: Collection[str],
    held: Mapping[str, int] | None = None,
    parameters: Mapping[str, int] | None = None,
    preprocessing: Preprocessing | None = None,
) -> Source:
    """`held` ties inputs to constants; `parameters` sets those of the top module."""
    held, parameters = held or {}, dict(parameters or {})
    preprocessing = preprocessing or Preprocessing()
    sources = with_library(files)
    interface = read_interface(sources, identifier(top), parameters, False, preprocessing)
    _check_ports(top, interface.pins, secrets, held)
    design = Design(
        top, top, sources, parameters, order=0, protocol=PIPELINE, ports=(), constants={},
        headers=interface.headers, preprocessing=preprocessing,
    )  # fmt: skip
    circuit = _gates(design)
    inputs: Words = {name: nets.tolist() for name, nets in circuit.inputs.items()}
    clock = next((name for name, nets in inputs.items() if circuit.clock in nets), None)
    if clock and (clock in secrets or clock in held or len(inputs[clock]) > 1):
        raise InputError(f"{clock} is the clock, so it must be a port of one bit, and only that")
    levels = {net: held[name] >> bit & 1 for name in held for bit, net in enumerate(inputs[name])}
    data = {name: nets for name, nets in inputs.items() if name != clock and name not in held}
    outputs = {name: nets.tolist() for name, nets in circuit.outputs.items()}
    return Source(top, unclocked(circuit, data, outputs, levels), frozenset(secrets), clock)


def _check_ports(
    top: str, pins: Mapping[str, tuple[str, int]], secrets: Collection[str], held: Mapping[str, int]
) -> None:
    inputs = {name: width for name, (direction, width) in pins.items() if direction == "input"}
    for name in (*secrets, *held):
        if name not in inputs:
            raise InputError(f"{top} has no input {name}; it has: {', '.join(inputs) or 'none'}")
    for name, value in held.items():
        if name in secrets:
            raise InputError(f"{name} cannot be both secret and held")
        if value >> inputs[name]:
            raise InputError(f"{value} does not fit the {inputs[name]} bits of {name}")
    if len(inputs) == len(pins):
        raise InputError(f"{top} has no output")
    if (bits := sum(width for _, width in pins.values())) > MAX_GATES:
        raise InputError(f"the ports of {top} have {bits:,} bits; the limit is {MAX_GATES:,}")


def _gates(design: Design) -> Circuit:
    words = elaborate(design)
    too_large = InputError(f"{design.top} has more than {MAX_GATES:,} gates, which is the limit")
    if _estimate(load_modules(words), design.top) > _ESTIMATE_MARGIN * MAX_GATES:
        raise too_large
    # Without `alumacc`, a product and the sum after it stay apart, so the product may be public.
    script = (
        "read_json words.link",
        f"hierarchy -top {design.top}",
        "setattr -mod -unset keep_hierarchy; setattr -unset keep_hierarchy",
        "flatten; opt_clean; check",
        "opt -nodffe -nosdff; wreduce; opt_share; memory_map",
        "techmap -map +/techmap.v -map carry.link",
        "opt -fast -nodffe -nosdff; setundef -zero; opt_clean",
        f"write_json {_GATES}",
    )
    links = {"words.link": words, "carry.link": _RIPPLE_CARRY}
    folder = cached_build(
        "mask", [*script, *links.values()], lambda into: run_yosys(script, into, "gates", links)
    )
    try:
        circuit = read_netlist(folder / _GATES, design.top)
    except InputError as error:
        raise InputError(str(error).replace(str(folder / _GATES), design.top)) from None
    if len(circuit.gates) > MAX_GATES:
        raise too_large
    return circuit


def _estimate(modules: Mapping[str, Json], top: str) -> int:
    """Roughly the gates of a word-level design, so that a huge one is refused before mapping."""
    sizes: dict[str, int] = {}

    def size(cell: Json) -> int:
        kind, widths = cell["type"], {pin: len(bits) for pin, bits in cell["connections"].items()}
        if kind in modules:
            if kind not in sizes:
                sizes[kind] = sum(map(size, modules[kind]["cells"].values()))
            return sizes[kind]
        if kind.startswith("$mem"):
            return int(cell["parameters"]["SIZE"], 2) * widths["RD_DATA"]
        if kind in _QUADRATIC_CELLS:
            a, b = (len(set(cell["connections"][pin])) for pin in "AB")
            return 3 * a * b
        return 0 if kind == "$buf" else widths.get("Y", widths.get("Q", 0))

    return size({"type": top, "connections": {}})
