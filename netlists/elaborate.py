# SPDX-License-Identifier: Apache-2.0
"""From a design's sources to word-level modules, with one module for each distinct body."""

import json
import os
import re
from collections import Counter
from itertools import count
from pathlib import Path

from msntrup import tools
from msntrup.cache import cached_build, note_reads, note_unknown_reads
from msntrup.design import Design, dialect
from msntrup.design.sources import is_shipped
from msntrup.errors import InputError
from msntrup.netlists import primitives, yosys
from msntrup.netlists.cells.yosys_gates import is_latch
from msntrup.netlists.gate_level import is_json
from msntrup.netlists.liberty import library_text
from msntrup.netlists.yosys import (
    Json,
    identifier,
    is_box,
    pin_bits,
    rtl_name,
    run_yosys,
    save_modules,
)

ELABORATED = "elaborated.json"

_SLANG_OPTIONS = (
    "--best-effort-hierarchy --ignore-assertions --ignore-timing --allow-use-before-declare "
    "--single-unit --timescale 1ns/1ps --unroll-limit 1000000 -j 1 --show-parsed-files"
)
_CELL_FUNCTIONS = "-ignore_miss_func -ignore_miss_data_latch"
_GATE_PRIMITIVES = ("$and", "$or", "$xor", "$xnor", "$not")
_FLOW_FILES = (Path(__file__), *(Path(str(each.__file__)) for each in (dialect, primitives, yosys)))
_PARSED_FILE = re.compile(r"^Parsing \w+ file '(.*)'\.$", re.MULTILINE)
# The frontend fails on an escaped name in a hierarchical path, so such names pass it encoded.
_FRAGILE = re.compile(
    r"""(?P<reader>`include\s*|\$readmem[hb]\s*\(\s*)"(?P<file>[^"\n]+)"|\\(?P<escaped>\S+)"""
    r'''|//[^\n]*|/\*.*?\*/|`\\`"|"(?:\\.|[^"\\\n])*"''',
    re.DOTALL,
)
_ENCODED = re.compile(r"escaped__((?:[0-9a-f]{2})+)__")


def elaborate(design: Design, keep_cells: bool = False) -> Path:
    """The elaborated design's file.

    With `keep_cells`, the Liberty cells in its sources stay cells. Without, each becomes a kept
    module, so that every net between them survives on any target.
    """
    keep_cells = keep_cells and bool(design.liberty)
    libraries = [library_text(library) for library in design.liberty]

    def build(folder: Path) -> None:
        script = []
        for index, text in enumerate(libraries):
            (folder / f"cells{index}.lib").write_text(text)
            mode = "-lib" if keep_cells else f"{_CELL_FUNCTIONS} -setattr keep_hierarchy"
            script.append(f"read_liberty -overwrite {mode} cells{index}.lib")
        read, links = _read_command(design, folder)
        script += [read, f"hierarchy -top {design.top}", "memory_collect", "write_json raw.json"]
        run_yosys(script, folder, "elaborate", links)
        _note_reads(folder)
        raw = _ENCODED.sub(_decoded, (folder / "raw.json").read_text(errors="replace"))
        modules = _merge_equal_modules(json.loads(raw)["modules"], design.top)
        for name, module in modules.items():
            _check_module(rtl_name(name), module)
            _open_undriven_bits(module)
            primitives.drop_unset_parameters(module)
            _keep_placed_cells(module, modules)
        save_modules(modules, folder / ELABORATED)
        (folder / "raw.json").unlink()

    texts = (tools.require(tools.YOSYS).banner, str(keep_cells), *libraries)
    return (
        cached_build("elaborate", [*texts, *_FLOW_FILES, *design.cache_inputs], build) / ELABORATED
    )


def _read_command(design: Design, folder: Path) -> tuple[str, dict[str, Path]]:
    top = identifier(design.top)
    if is_json(design):
        return "read_json source.link", {"source.link": design.sources[-1]}
    words = [f"read_slang {_SLANG_OPTIONS} --top {top}"]
    words += [f"-G {identifier(name)}={value:d}" for name, value in design.parameters.items()]
    search_path = design.preprocessing.search_path(design.sources)
    links = {f"folder{index}.link": path for index, path in enumerate(search_path)}
    words += [f"-I {link}" for link in links]
    (folder / "defines.svh").write_text(
        design.preprocessing.header + primitives.black_boxes(design)
    )
    words.append("defines.svh")
    for index, source in enumerate(design.sources):
        link = f"source{index}.link"
        words.append(link)
        if is_shipped(source):
            links[link] = source
        else:
            (folder / link).write_text(_for_the_frontend(source), encoding="utf-8")
    return " ".join(words), links


def _for_the_frontend(source: Path) -> str:
    """A copy of a user's file that works in another folder, and still reports under its name."""

    def rewritten(match: re.Match[str]) -> str:
        if (name := match["escaped"]) and not re.fullmatch(r"\$.*|\w+", name):
            return f"escaped__{name.encode().hex()}__"
        if (name := match["file"]) and (beside := source.parent / name).is_file():
            return f'{match["reader"]}"{beside}"'
        return match[0]

    text = _FRAGILE.sub(rewritten, dialect.adapted_source(source))
    return f"`line 1 {json.dumps(str(source), ensure_ascii=False)} 0\n{text}"


def _decoded(match: re.Match[str]) -> str:
    return json.dumps(bytes.fromhex(match[1]).decode(errors="replace"))[1:-1]


def _note_reads(folder: Path) -> None:
    log = os.fsdecode((folder / "elaborate.log").read_bytes())
    read = [folder / name for name in _PARSED_FILE.findall(log)]
    note_reads(folder, read)
    # The frontend does not list the files that fill memories.
    if any(b"$readmem" in path.read_bytes() for path in read):
        note_unknown_reads(folder)


def _keep_placed_cells(module: Json, modules: dict[str, Json]) -> None:
    """A cell or gate that the source places is there, whether or not anything reads it."""
    for name, cell in module["cells"].items():
        is_gate = cell["type"] in _GATE_PRIMITIVES and not name.startswith("$")
        if is_gate or is_box(modules.get(cell["type"], {})):
            cell["attributes"]["keep"] = 1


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
