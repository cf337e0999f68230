# SPDX-License-Identifier: Apache-2.0
"""Running Yosys, and the shape of its JSON netlists."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msntrup import tools
from msntrup.errors import InputError, ToolError

Json = dict[str, Any]
Bit = int | str  # a net's number, or "0", "1", "x" or "z"

SCOPE_CELL = "$scopeinfo"
PARAMETER_PREFIX = "msntrup_parameter_"  # of the attributes that record how a top was built
_FATAL_WARNINGS = "is used but has no driver|multiple conflicting drivers|Drivers conflicting"
_SOURCE_ERROR = re.compile(r"^(.+?)(:\d+:\d+: error: .*)", re.MULTILINE)
_DECORATION = re.compile(r"(__parameterized\d+|(_[A-Z]+[a-z]*\d+)+)?(_+\d+)*$")


def run_yosys(
    script: Iterable[str],
    folder: Path,
    name: str,
    links: Mapping[str, Path] | None = None,
    options: Iterable[str] = (),
) -> None:
    """Run a script in `folder`. It reaches users' files by `links`, so their names stay out."""
    links = links or {}
    for link, target in links.items():
        (folder / link).unlink(missing_ok=True)
        (folder / link).symlink_to(target.resolve())
    (folder / f"{name}.ys").write_text("".join(f"{line}\n" for line in script))
    program = tools.require(tools.YOSYS).path
    command: list[str | Path] = [program, *options, "-e", _FATAL_WARNINGS, "-s", f"{name}.ys"]
    log = folder / f"{name}.log"
    try:
        tools.run_logged(tools.YOSYS.name, command, log, cwd=folder)
    except ToolError as error:
        message = str(error)
        # The SystemVerilog frontend gives its reason after Yosys's own, empty one.
        if reason := _SOURCE_ERROR.search(log.read_text(errors="replace")):
            message = f"{(folder / reason[1]).resolve()}{reason[2]} (log: {log})"
        for link, target in links.items():
            message = message.replace(link, str(target))
        raise ToolError(message) from None


def identifier(name: str) -> str:
    """A module's or parameter's name, if it is safe in a script."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", name):
        raise InputError(f"{name!r} is not a simple Verilog identifier")
    return name


def load_modules(path: Path) -> dict[str, Json]:
    modules: dict[str, Json] = json.loads(path.read_bytes())["modules"]
    return modules


def save_modules(modules: Mapping[str, Json], path: Path) -> None:
    path.write_text(json.dumps({"creator": "msntrup", "modules": modules}, separators=(",", ":")))


def is_set(item: Json, attribute: str) -> bool:
    """Whether a module, cell or wire has an attribute that is not off."""
    value = str(item.get("attributes", {}).get(attribute, "0"))
    return value.strip().lower() not in ("no", "false") and bool(value.strip("0"))


def parameter_attributes(parameters: Mapping[str, int]) -> Json:
    """The attributes of a top that `recorded_parameters` reads."""
    return {PARAMETER_PREFIX + name: value for name, value in parameters.items()}


def recorded_parameters(module: Json) -> dict[str, int]:
    return {
        key.removeprefix(PARAMETER_PREFIX): value if isinstance(value, int) else int(value, 2)
        for key, value in module.get("attributes", {}).items()
        if key.startswith(PARAMETER_PREFIX)
    }


def is_box(module: Json) -> bool:
    return is_set(module, "blackbox") or is_set(module, "whitebox")


def pin_bits(cell: Json, direction: str) -> Iterator[Bit]:
    for pin, bits in cell["connections"].items():
        if cell.get("port_directions", {}).get(pin) == direction:
            yield from bits


def rtl_name(definition: str, module: Json | None = None) -> str:
    """A module's name without what tools add for its parameters or to make it unique."""
    attributes = (module or {}).get("attributes", {})
    name: str = attributes.get("ORIG_REF_NAME") or attributes.get("hdlname") or definition
    if name.startswith("$paramod"):
        name = name.split("\\")[1]
    name = name.strip("\\ ").partition("$")[0] or name
    return _DECORATION.sub("", name) if name.startswith("msntrup_") else name
