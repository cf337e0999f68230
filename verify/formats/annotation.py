"""Port roles from VERICA's annotation file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.text import read_text
from msntrup.verify.formats.circuit import PortBit, Role

MAX_BYTES = 16 << 20

# VERICA has no `public`. It deletes control pins; here a control input takes every value.
_TYPES = {
    "clock": "clock",
    "refresh": "random",
    "control": "public",
    "public": "public",
    "error_flag": "public",
}


def annotated_roles(path: Path, circuit: Circuit) -> dict[PortBit, Role]:
    text = read_text(path, MAX_BYTES)
    try:
        return _roles(json.loads(text, object_pairs_hook=_object), circuit)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = {key.strip().lower(): value for key, value in pairs}
    if len(members) < len(pairs):
        raise InputError(f"a key occurs twice among: {', '.join(key for key, _ in pairs[:20])}")
    return members


def _roles(document: Any, circuit: Circuit) -> dict[PortBit, Role]:
    ports = _bits_by_name(circuit)
    roles: dict[PortBit, Role] = {}
    for place, kind in _tags(document, ("type",), ports).items():
        if kind not in _TYPES:
            raise InputError(f"unknown type {kind!r}; choose from: {', '.join(_TYPES)}")
        roles[place] = Role(_TYPES[kind])
    for side, own_ports in (("input", circuit.inputs), ("output", circuit.outputs)):
        domains = _tags(document, ("share_domain", side), ports)
        secrets = _tags(document, ("share_index", side), ports)
        for place in sorted(domains.keys() | secrets.keys()):
            name = circuit.bit_name(*place)
            if place[0] not in own_ports:
                raise InputError(f"{name} is not an {side}")
            if place in roles:
                raise InputError(f"port {name} has more than one role")
            if place not in domains or place not in secrets:
                raise InputError(f"port {name} needs both a share_domain and a share_index")
            roles[place] = Role("share", None, f"secret {secrets[place]}", _index(domains[place]))
    return roles


def _index(key: str) -> int:
    if not key.isdecimal() or len(key) > 9:
        raise InputError(f"the share domain {key!r} is not a number")
    return int(key)


def _bits_by_name(circuit: Circuit) -> dict[str, list[PortBit]]:
    ports = {**circuit.inputs, **circuit.outputs}
    places = {port: [(port, bit) for bit in range(len(nets))] for port, nets in ports.items()}
    scalars = {f"{port}[0]": bits for port, bits in places.items() if len(bits) == 1}
    selects = {circuit.bit_name(*place): [place] for bits in places.values() for place in bits}
    return scalars | selects | places


def _tags(
    document: Any, keys: tuple[str, ...], ports: dict[str, list[PortBit]]
) -> dict[PortBit, str]:
    """For each port bit that a section lists, the key that it is listed under."""
    tags: dict[PortBit, str] = {}
    for key, name in _entries(document, keys):
        if (bits := ports.get(name.strip().removeprefix("\\"))) is None:
            raise InputError(f"{'.'.join(keys)}: the top module has no port {name}")
        if any(tags.setdefault(place, key) != key for place in bits):
            raise InputError(f"{'.'.join(keys)}: port {name} has more than one role")
    return tags


def _entries(section: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for key in keys:
        section = section.get(key) or {} if isinstance(section, dict) else None
    if not isinstance(section, dict):
        raise InputError(f"not a VERICA annotation: {'.'.join(keys)} must be an object")
    for key, names in section.items():
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{'.'.join(keys)}.{key} must be a list of port names")
        yield from ((key, name) for name in names)
