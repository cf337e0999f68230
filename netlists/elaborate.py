"""From a design's sources to word-level modules, with one module for each distinct body."""

import json
import re
from collections import Counter
from itertools import count
from pathlib import Path

from msntrup import tools
from msntrup.cache import cached_build
from msntrup.design import Design
from msntrup.errors import InputError
from msntrup.netlists.cells.yosys_gates import is_latch
from msntrup.netlists.liberty import library_text
from msntrup.netlists.yosys import (
    Json,
    identifier,
    is_box,
    load_modules,
    pin_bits,
    rtl_name,
    run_yosys,
    save_modules,
)

ELABORATED = "elaborated.json"

_SLANG_OPTIONS = (
    "--best-effort-hierarchy --ignore-assertions --ignore-timing --allow-use-before-declare "
    "--single-unit --timescale 1ns/1ps --unroll-limit 1000000 -j 1"
)


def elaborate(design: Design, keep_cells: bool = False) -> Path:
    """The elaborated design's file. With `keep_cells`, library cells in its sources stay cells."""
    keep_cells = keep_cells and bool(design.liberty)

    def build(folder: Path) -> None:
        script = []
        for index, library in enumerate(design.liberty):
            (folder / f"cells{index}.lib").write_text(library_text(library))
            mode = "-lib" if keep_cells else "-ignore_miss_func -ignore_miss_data_latch"
            script.append(f"read_liberty -overwrite {mode} cells{index}.lib")
        read, links = _read_command(design)
        script += [read, f"hierarchy -top {design.top}", "memory_collect", "write_json raw.json"]
        run_yosys(script, folder, "elaborate", links)
        modules = _merge_equal_modules(load_modules(folder / "raw.json"), design.top)
        for name, module in modules.items():
            _check_module(rtl_name(name), module)
            _open_undriven_bits(module)
        save_modules(modules, folder / ELABORATED)
        (folder / "raw.json").unlink()

    texts = (tools.require(tools.YOSYS).banner, str(keep_cells))
    return (
        cached_build("elaborate", [*texts, Path(__file__), *design.cache_inputs], build)
        / ELABORATED
    )


def _read_command(design: Design) -> tuple[str, dict[str, Path]]:
    top = identifier(design.top)
    if design.sources[-1].suffix.lower() == ".json":
        return "read_json source.link", {"source.link": design.sources[-1]}
    links: dict[str, Path] = {}
    words = [f"read_slang {_SLANG_OPTIONS} --top {top}"]
    words += [f"-G {identifier(name)}={value:d}" for name, value in design.parameters.items()]
    for index, source in enumerate(design.sources):
        links |= {f"source{index}.link": source, f"folder{index}.link": source.parent}
        words.append(f"source{index}.link -I folder{index}.link")
    return " ".join(words), links


def _merge_equal_modules(modules: dict[str, Json], top: str) -> dict[str, Json]:
    """The frontend makes a module for each instance; mapping each would take many minutes."""
    merged: dict[str, Json] = {}
    renamed: dict[str, str] = {}
    by_body: dict[tuple[str, str], str] = {}
    variants: Counter[str] = Counter()

    def visit(name: str) -> str:
        module = modules[name]
        for item in (module, *module["cells"].values(), *module["netnames"].values()):
            item["attributes"].pop("src", None)
        for cell in module["cells"].values():
            if (kind := cell["type"]) in modules:
                cell["type"] = renamed.get(kind) or visit(kind)
        base = re.sub(r"\W", "_", rtl_name(name, module))
        key = (base, json.dumps(module))
        if key not in by_body:
            keeps_name = name == top or is_box(module)
            by_body[key] = name if keeps_name else f"{base}_{variants[base]}"
            while by_body[key] in merged or (not keeps_name and by_body[key] in modules):
                by_body[key] += "_"
            variants[base] += 1
            if not keeps_name:
                module["attributes"]["hdlname"] = base
            merged[by_body[key]] = module
        renamed[name] = by_body[key]
        return by_body[key]

    visit(top)
    return merged


def _check_module(name: str, module: Json) -> None:
    """Refuse what optimisation would hide."""
    ports = module["ports"].values()
    drivers = Counter(bit for port in ports if port["direction"] == "input" for bit in port["bits"])
    for cell in module["cells"].values():
        outputs = list(pin_bits(cell, "output"))
        if is_latch(cell["type"]):
            raise InputError(f"{name}: {_wire_name(module, outputs[0])} is a latch")
        drivers.update(outputs)
    for bit, found in drivers.items():
        if found > 1 and not isinstance(bit, str):
            raise InputError(f"{name}: net {_wire_name(module, bit)} has more than one driver")


def _wire_name(module: Json, bit: int | str) -> str:
    names = [name for name, wire in module["netnames"].items() if bit in wire["bits"]]
    return min(names, key=lambda name: name.startswith("$"), default="a net")


def _open_undriven_bits(module: Json) -> None:
    """The frontend ties undriven variables to x, which a later pass would settle in silence."""
    wires = [bit for wire in module["netnames"].values() for bit in wire["bits"]]
    unused = count(1 + max((bit for bit in wires if isinstance(bit, int)), default=1))
    for cell in module["cells"].values():
        pins = cell["connections"]
        if cell["type"] == "$buf":
            pins["Y"] = [
                next(unused) if source in ("x", "z") else bit
                for source, bit in zip(pins["A"], pins["Y"], strict=True)
            ]
