# SPDX-License-Identifier: Apache-2.0
"""Reading a description file. docs/descriptions.md defines the format."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msntrup.design.handshake_reader import Outline
from msntrup.design.protocols import OPERATIONS, PIPELINE, PRESETS, PROTOCOL_PORTS
from msntrup.design.sources import Preprocessing, read_preprocessing, shipped_files
from msntrup.design.tables import IDENTIFIER as IDENTIFIER
from msntrup.design.tables import NUMBER, Keys
from msntrup.design.tables import check_keys as check_keys
from msntrup.errors import InputError
from msntrup.text import read_text

FORMAT_VERSION = 1
DEFAULT_CONFIG = "default"

_MAX_BYTES = 1 << 20
_KEYS: Keys = {
    "version": int,
    "name": str,
    "summary": str,
    "top": str,
    "sources": list,
    "include_dirs": list,
    "defines": dict,
    "liberty": list,
    "order": int,
    "order_parameter": str,
    "shares_parameter": str,
    "shares": NUMBER,
    "layout": str,
    "set_parameter": str,
    "protocol": str,
    "reference": str,
    "parameters": dict,
    "configs": dict,
    "ports": dict,
    "constants": dict,
    "handshake": dict,
    "streams": dict,
    "operations": dict,
    "reveals": dict,
    "unmasked": dict,
}
_ORDER_KEYS = ("order", "order_parameter", "shares_parameter")


@dataclass(frozen=True)
class Description:
    """A description file, checked for form but not yet against its sources."""

    path: Path
    name: str
    summary: str
    top: str
    sources: tuple[Path, ...]
    liberty: tuple[Path, ...]
    order: int | None
    order_parameter: str | None
    shares_parameter: str | None
    set_parameter: str | None
    protocol: str
    reference: str | None
    parameters: dict[str, int]
    configs: dict[str, dict[str, int]]
    ports: dict[str, dict[str, Any]]
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    outline: Outline = field(default_factory=Outline)
    shares: int | str | None = None
    layout: str | None = None
    reveals: dict[str, str] = field(default_factory=dict)
    unmasked: dict[str, int] = field(default_factory=dict)


def shipped_descriptions() -> dict[str, Path]:
    """The description of each of our modules, by name: msntrup_NAME.toml describes NAME."""
    return {_default_name(path): path for path in shipped_files("*.toml")}


def read_description(path: Path) -> Description:
    text = read_text(path, _MAX_BYTES)
    try:
        return _build(path.resolve(), tomllib.loads(text))
    except (tomllib.TOMLDecodeError, InputError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def _default_name(path: Path) -> str:
    return path.stem.removeprefix("msntrup_")


def _build(path: Path, table: dict[str, Any]) -> Description:
    if table.get("version") != FORMAT_VERSION:
        raise InputError(f"this release reads descriptions that say `version = {FORMAT_VERSION}`")
    check_keys(table, _KEYS)
    if "top" not in table:
        raise InputError("`top` must name the top module")
    if sum(key in table for key in _ORDER_KEYS) != 1:
        raise InputError(f"give exactly one of: {', '.join(_ORDER_KEYS)}")
    for key in ("top", "order_parameter", "shares_parameter", "set_parameter"):
        if key in table and not IDENTIFIER.fullmatch(table[key]):
            raise InputError(f"{key} must be a plain identifier, not {table[key]!r}")
    # The name becomes part of output paths.
    if "name" in table and not re.fullmatch(r"\w[\w.+-]*", table["name"]):
        raise InputError(f"name must be made of letters, digits and _.+-, not {table['name']!r}")
    protocol = table.get("protocol", OPERATIONS if "operations" in table else PIPELINE).lower()
    if protocol not in PROTOCOL_PORTS:
        raise InputError(f"unknown protocol {protocol!r}; choose from: {', '.join(PROTOCOL_PORTS)}")
    ports = PROTOCOL_PORTS[protocol] | table.get("ports", {})
    outline = _outline(path.parent, table, protocol)
    ports |= {name: "control" for name in outline.controls() if name not in ports}
    configs = {DEFAULT_CONFIG: {}} | table.get("configs", {})
    return Description(
        path=path,
        name=table.get("name", _default_name(path)),
        summary=table.get("summary", ""),
        top=table["top"],
        sources=_files(path.parent, table.get("sources", [])),
        liberty=_files(path.parent, table.get("liberty", [])),
        order=table.get("order"),
        order_parameter=table.get("order_parameter"),
        shares_parameter=table.get("shares_parameter"),
        set_parameter=table.get("set_parameter"),
        protocol=protocol,
        reference=table.get("reference"),
        parameters=_parameters("parameters", table.get("parameters", {})),
        configs={name: _parameters(f"configs.{name}", entry) for name, entry in configs.items()},
        ports={
            name: entry if isinstance(entry, dict) else {"role": entry}
            for name, entry in ports.items()
        },
        preprocessing=read_preprocessing(
            path.parent, table.get("include_dirs", []), table.get("defines", {})
        ),
        outline=outline,
        shares=table.get("shares"),
        layout=table.get("layout"),
        reveals=_reveals(table.get("reveals", {})),
        unmasked=_parameters("unmasked", table.get("unmasked", {})),
    )


def _reveals(table: dict[str, Any]) -> dict[str, str]:
    for path, text in table.items():
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"reveals: {path} must be an instance in quotes, with what it reveals")
    return table


def _outline(folder: Path, table: dict[str, Any], protocol: str) -> Outline:
    outline = Outline.merged(PRESETS[protocol], table, folder=folder)
    if protocol == PIPELINE and outline.operations:
        raise InputError("a pipeline has no [operations]; leave `protocol` out")
    if not outline.operations and (protocol == OPERATIONS or outline != Outline(folder=folder)):
        raise InputError("[operations] must say how the design is worked")
    if protocol == OPERATIONS and "reference" in table:
        raise InputError("give each operation a `reference` of its own")
    return outline


def _files(folder: Path, names: list[Any]) -> tuple[Path, ...]:
    paths = [(folder / str(name).replace("\\", "/")).resolve() for name in names]
    for path in paths:
        if not path.is_file():
            raise InputError(f"there is no file {path}")
    return tuple(dict.fromkeys(paths))


def _parameters(place: str, table: Any) -> dict[str, int]:
    if not isinstance(table, dict):
        raise InputError(f"{place} must be a table of parameters")
    for name, value in table.items():
        if not IDENTIFIER.fullmatch(name) or not isinstance(value, int):
            raise InputError(f"{place}: {name} = {value!r} is not a parameter and a whole number")
    return {name: int(value) for name, value in table.items()}
