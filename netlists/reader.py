# SPDX-License-Identifier: Apache-2.0
"""Reading a netlist file: Yosys JSON, or structural Verilog from any tool."""

import argparse
import gc
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from msntrup.errors import InputError, ToolError
from msntrup.netlists.cells.catalog import Catalog
from msntrup.netlists.cells.macros import read_macros
from msntrup.netlists.cells.yosys_gates import find_model
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.flatten import flatten
from msntrup.netlists.liberty import library_paths
from msntrup.netlists.options import add_cell_arguments as add_cell_arguments
from msntrup.netlists.options import add_liberty_argument as add_liberty_argument
from msntrup.netlists.options import held_ports
from msntrup.netlists.verilog_reader import gates_of_json, gates_of_verilog
from msntrup.netlists.yosys import SCOPE_CELL, Json, is_box, is_set, rtl_name
from msntrup.text import read_text

MAX_BYTES = 1 << 30

_OUR_JSON = '{"creator":"msntrup"'


def netlist_from_args(
    args: argparse.Namespace, top: str | None = None, liberty: Sequence[Path] = ()
) -> Circuit:
    """Read `--netlist` by the options of `add_cell_arguments`. `top` is the default of `--top`."""
    libraries = [*liberty, *args.liberty]
    return read_netlist(args.netlist, args.top or top, libraries, args.ram_macros, held_ports(args))


def read_netlist(
    path: Path,
    top: str | None = None,
    liberty: Path | Sequence[Path] | None = None,
    ram_macros: Path | None = None,
    hold: Mapping[str, int] | None = None,
    clocks: Collection[str] = (),
) -> Circuit:
    """The circuit in a file. `top` is needed only if several modules could be the top.

    `hold` ties input ports, such as test pins, to values. They are then no ports of the circuit.
    The inputs among `clocks` all carry one clock.
    """
    macros = read_macros(ram_macros) if ram_macros else None
    catalog = Catalog(library_paths(liberty), macros)
    text = read_text(path, MAX_BYTES)
    try:
        with _no_garbage_collection():
            modules = _read_modules(path, text)
            name = _find_top(modules, top)
            circuit = flatten(modules, name, catalog, hold, clocks)
            return replace(circuit, enclosing=_enclosing(modules, name))
    except ToolError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, TypeError, AttributeError, ValueError, IndexError, RecursionError) as error:
        raise InputError(f"{path}: not a well-formed Yosys netlist: {error!r}") from error


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Millions of small objects that all survive make the collector take most of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read_modules(path: Path, text: str) -> dict[str, Json]:
    if not text.lstrip().startswith("{") and path.suffix.lower() != ".json":
        return gates_of_verilog(path, text)
    try:
        hook = None if text.startswith(_OUR_JSON) else _unique_keys
        modules: dict[str, Json] = json.loads(text, object_pairs_hook=hook)["modules"]
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error}") from None
    kinds = {
        cell["type"]
        for module in modules.values()
        if not is_box(module)
        for cell in module.get("cells", {}).values()
    }
    words = (kind for kind in kinds - {SCOPE_CELL, *modules} if kind.startswith("$"))
    if any(find_model(kind) is None for kind in words):
        return gates_of_json(path, text)
    return modules


def _unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    if len(members := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key} occurs twice in one object")
    return members


def _enclosing(modules: Mapping[str, Json], inner: str) -> tuple[str, ...]:
    """The modules that contain `inner`, and that no other contains."""
    parents = defaultdict(set)
    for name, module in modules.items():
        for cell in module.get("cells", {}).values():
            parents[cell["type"]].add(name)
    around = [inner]
    for name in around:
        around += parents[name] - set(around)
    return tuple(sorted(name for name in around[1:] if not parents[name]))


def _find_top(modules: Mapping[str, Json], top: str | None) -> str:
    bodies = {name: module for name, module in modules.items() if not is_box(module)}
    if top in bodies:
        return top
    used = {cell["type"] for module in bodies.values() for cell in module.get("cells", {}).values()}
    used |= {rtl_name(name) for name in used if name.startswith("$paramod")}
    if top is not None:
        found = [name for name, module in bodies.items() if rtl_name(name, module) == top]
    else:
        found = [name for name, module in bodies.items() if is_set(module, "top")]
        found = found or [name for name in bodies if name not in used]
    if len(found) > 1:
        raise InputError(f"several modules could be the top: {', '.join(found[:8])}")
    if not found:
        raise InputError(f"it has no module {top}" if top else "it has no top module")
    return found[0]
