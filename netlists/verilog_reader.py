# SPDX-License-Identifier: Apache-2.0
"""Structural Verilog, or word-level JSON, as modules of single-bit cells."""

import json
import os
import re
from collections import Counter
from pathlib import Path

from msntrup import tools
from msntrup.cache import cached_build, note_reads
from msntrup.design import dialect
from msntrup.errors import InputError, ToolError
from msntrup.netlists import yosys
from msntrup.netlists.yosys import Json, run_yosys
from msntrup.text import read_text

_COPY = "netlist.link"
# Nothing here optimises. Buffers stand for assignments, so that two drivers of a net stay visible.
_TO_GATES = (
    "hierarchy",
    "insbuf",
    "proc -noopt",
    "memory_collect",
    "memory_map",
    "techmap",
    "write_json gates.json",
)
# Vivado appends a simulation-only module unless GLBL is defined.
_READ_VERILOG = f"read_verilog {{}} -noopt -icells -DGLBL -I folder.link {_COPY}"
_DEPENDENCIES = "read.d"
_NAMED = re.compile(rf"\.\s*({dialect.NAME})\s*\(")
_INSTANCE = re.compile(r"\bendmodule\b|;\s*\w+\s+(?P<name>[\w$]+)\s*\(\s*\.")
_LIST_PART = re.compile(rf"\.\s*({dialect.NAME})\s*(?=\()|\\\S+|`els\w+|[()]")


def gates_of_json(path: Path, text: str) -> dict[str, Json]:
    def build(folder: Path) -> None:
        _run(path, text, f"read_json {_COPY}", folder)

    return _load(cached_build("netlist", [*_flow(), "json", text], build))


def gates_of_verilog(path: Path, text: str) -> dict[str, Json]:
    def build(folder: Path) -> None:
        plain = dialect.with_plain_ports(text)
        try:
            _read_verilog(path, plain, folder)
        except ToolError as error:
            # VERICA takes cells that have one name. A defparam could mean either.
            if "cell with the same name" not in str(error) or "defparam" in plain:
                raise
            _read_verilog(path, _with_unique_instances(plain), folder)
        _refuse_repeats(text)
        for included in _included_files(folder):
            note_reads(folder, [included])
            if included.suffix.lower() not in (".hex", ".mem"):
                _refuse_repeats(read_text(included, dialect.MAX_BYTES), f"{included.name}: ")

    # Runs on equal texts with other includes must not build in one folder.
    place = str(path.resolve().parent) if "`include" in text else ""
    return _load(cached_build("netlist", [*_flow(), "verilog", place, text], build))


def _read_verilog(path: Path, text: str, folder: Path) -> None:
    try:
        _run(path, text, _READ_VERILOG.format("-sv"), folder)
    except ToolError as first:
        if "syntax error" not in str(first):
            raise
        # Words such as `rand` and `bit` are ordinary names in Verilog-2001.
        try:
            _run(path, text, _READ_VERILOG.format(""), folder)
        except ToolError as second:
            raise max(first, second, key=_line_reached) from None


def _with_unique_instances(text: str) -> str:
    """The second instance `u` of a module becomes `u$2`."""
    seen: Counter[str] = Counter()
    parts, done = [], 0
    for match in _INSTANCE.finditer(dialect.code_of(text)):
        if match["name"] is None:
            seen.clear()
            continue
        seen[name := match["name"]] += 1
        if seen[name] > 1:
            parts += [text[done : match.end("name")], f"${seen[name]}"]
            done = match.end("name")
    return "".join([*parts, text[done:]])


def _flow() -> list[Path | str]:
    files = __file__, dialect.__file__, yosys.__file__
    return [tools.require(tools.YOSYS).banner, *map(Path, files)]


def _load(folder: Path) -> dict[str, Json]:
    # Yosys passes on the bytes of users' strings as they are.
    text = (folder / "gates.json").read_text(encoding="utf-8", errors="replace")
    modules: dict[str, Json] = json.loads(text)["modules"]
    return modules


def _run(path: Path, text: str, read: str, folder: Path) -> None:
    (folder / _COPY).write_text(text, encoding="utf-8")
    links = {"folder.link": path.parent}
    try:
        run_yosys([read, *_TO_GATES], folder, "read", links, ("-E", _DEPENDENCIES))
    except ToolError as error:
        raise ToolError(f"{path}: {error}".replace(_COPY, path.name)) from None
    (folder / _COPY).unlink()


def _line_reached(error: ToolError) -> float:
    found = re.search(r":(\d+): ERROR: syntax error", str(error))
    return int(found[1]) if found else float("inf")


def _included_files(folder: Path) -> list[Path]:
    listing = os.fsdecode((folder / _DEPENDENCIES).read_bytes()).partition(":")[2]
    names = [name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |\S)+", listing)]
    own = tools.require(tools.YOSYS).path.resolve().parent.parent / "share" / "yosys"
    paths = [folder / name for name in names if name not in (_COPY, "read.ys")]
    return [path for path in paths if not path.resolve().is_relative_to(own)]


def _refuse_repeats(text: str, place: str = "") -> None:
    """Yosys keeps only the last of two connections to one pin, or of two values of a parameter."""
    line = 1
    for statement in dialect.code_of(text).split(";"):
        names = [*map(dialect.plain_name, _NAMED.findall(statement))]
        if len(set(names)) < len(names) and (name := _repeated(statement)):
            line += statement.count("\n", 0, len(statement) - len(statement.lstrip()))
            start = " ".join(statement.partition("(")[0].split())[:80]
            raise InputError(f"{place}line {line}: `{start}` is given {name} twice")
        line += statement.count("\n")


def _repeated(statement: str) -> str | None:
    lists: list[set[str]] = [set()]
    for part in _LIST_PART.finditer(statement):
        if part[0] == "(":
            lists.append(set())
        elif part[0] == ")" and len(lists) > 1:
            lists.pop()
        elif part[0].startswith("`"):
            lists[-1].clear()
        elif part[1]:
            if (name := dialect.plain_name(part[1])) in lists[-1]:
                return name
            lists[-1].add(name)
    return None
