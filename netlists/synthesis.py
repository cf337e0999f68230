# SPDX-License-Identifier: Apache-2.0
"""Synthesis of a design for a target, cached by content."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msntrup import tools
from msntrup.cache import cached_build
from msntrup.command import progress
from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.netlists import buffering, delay_tables, mapping, ownership, ram_module, recipes, yosys
from msntrup.netlists.buffering import Drive
from msntrup.netlists.cell_choice import unused_cells
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.elaborate import elaborate
from msntrup.netlists.gate_level import is_gate_level, is_json, vendor_family
from msntrup.netlists.liberty import DEFAULT_LIBRARY, has_timing, library_paths, library_text
from msntrup.netlists.mapping import GENERIC, LOG, MIN_RAM_BITS, NETLIST, instance_counts, ram_shape
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.yosys import (
    load_modules,
    parameter_attributes,
    save_modules,
)

__all__ = [
    "GENERIC",
    "LOG",
    "MIN_RAM_BITS",
    "NETLIST",
    "TARGETS",
    "build_netlist",
    "default_target",
    "instance_counts",
    "ram_shape",
    "synthesize",
]

TARGETS = ("asic", "xc7", "ecp5")

_LOADS = "loads.constr"
_FLOW_FILES = tuple(
    Path(str(module.__file__)) for module in (mapping, ownership, ram_module, yosys)
)

Liberty = Path | Sequence[Path] | None


def default_target(design: Design) -> str:
    """What to check if no target is named. Gates are checked as they are written."""
    return GENERIC if is_gate_level(design) else TARGETS[0]


def synthesize(
    design: Design, target: str, liberty: Liberty = None, dont_use: Sequence[str] = ()
) -> Circuit:
    """The design's circuit for one of TARGETS, or for GENERIC: simple gates as written."""
    if target == GENERIC and liberty:
        design, liberty = replace(design, liberty=(*design.liberty, *library_paths(liberty))), None
    libraries = design.liberty if target == GENERIC else library_paths(liberty)
    if target == GENERIC and is_json(design):
        return read_netlist(design.sources[-1], design.top, libraries)
    path = build_netlist(design, target, liberty, dont_use) / NETLIST
    try:
        return read_netlist(path, design.top, libraries)
    except InputError as error:
        raise InputError(str(error).replace(str(path), design.name)) from None


def build_netlist(
    design: Design, target: str, liberty: Liberty = None, dont_use: Sequence[str] = ()
) -> Path:
    """The folder with the design's NETLIST and LOG. `dont_use` has patterns of cells' names."""
    libraries = _libraries(target, liberty)
    if dont_use and target != "asic":
        raise InputError(f"--dont-use applies to the target asic, not to {target}")
    copies = {f"cells{index}.lib": path for index, path in enumerate(libraries)}
    unused = unused_cells(libraries, dont_use)
    drive = Drive(libraries, unused) if has_timing(libraries) else None
    recipe = _recipe(target, list(copies), unused, drive)
    if target != GENERIC and (family := vendor_family(design)) not in (None, target):
        raise InputError(f"{design.name} has cells of the {family} family; use --target {family}")
    source = elaborate(design, keep_cells=target == GENERIC)
    files = {name: library_text(path) for name, path in copies.items()}
    if drive and drive.buffer:
        files[_LOADS] = drive.constraints()
    settings = parameter_attributes(design.parameters)

    def build(folder: Path) -> None:
        if target != GENERIC:
            progress(f"synthesizing {design.name} for {target}")
        mapping.map_design(source, design.top, target, recipe, files, settings, folder)

    texts = (tools.require(tools.YOSYS).banner, str(settings), *recipe, *files.values())
    mapped = cached_build(f"synth-{target}", [*texts, source, *_FLOW_FILES], build)
    return _buffered(mapped, design.top, drive, texts) if drive else mapped


def _buffered(mapped: Path, top: str, drive: Drive, texts: Sequence[str]) -> Path:
    def build(folder: Path) -> None:
        modules = load_modules(mapped / NETLIST)
        buffering.add_buffers(modules, top, drive)
        save_modules(modules, folder / NETLIST)
        shutil.copyfile(mapped / LOG, folder / LOG)

    code = (Path(buffering.__file__), Path(delay_tables.__file__))
    return cached_build("buffered", [*texts, mapped / NETLIST, *code], build)


def _libraries(target: str, liberty: Liberty) -> tuple[Path, ...]:
    given = library_paths(liberty)
    if given and target != "asic":
        raise InputError(f"a Liberty file applies to the target asic, not to {target}")
    return given or ((DEFAULT_LIBRARY,) if target == "asic" else ())


def _recipe(
    target: str, libraries: Sequence[str], unused: Sequence[str], drive: Drive | None
) -> list[str]:
    if target == "asic":
        loads = _LOADS if drive and drive.buffer else ""
        return recipes.asic(libraries, drive is not None, unused, loads)
    choices = {GENERIC: recipes.generic, "xc7": recipes.xc7, "ecp5": recipes.ecp5}
    if target not in choices:
        raise InputError(f"unknown target {target!r}; choose from: {', '.join(TARGETS)}")
    return choices[target]()
