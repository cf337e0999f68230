# SPDX-License-Identifier: Apache-2.0
"""From a module's name, or a description file, to a design."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from msntrup.design.description import (
    DEFAULT_CONFIG,
    Description,
    read_description,
    shipped_descriptions,
)
from msntrup.design.elaborate import elaborate
from msntrup.design.protocols import OPERATIONS
from msntrup.design.reference import Reference, locate_reference
from msntrup.design.resolved import Design
from msntrup.design.roles import count_shares, resolve_ports
from msntrup.design.sources import with_library
from msntrup.errors import InputError
from msntrup.params import DEFAULT_SET, ParamSet, param_set

MASKED_CORE = "core"
PLAIN_CORE = "plain_core"
KEM, PLAIN_KEM = "kem", "plain_kem"
DEFAULT_ORDER = 1
MAX_ORDER = 31
MAX_PARAMETER = 8192  # of our own modules, whose parameters are all sizes

_KEMS = ("kem", "axi")


def load_design(
    name_or_path: str | Path,
    order: int | None = None,
    params: ParamSet | str | int | None = None,
    config: str | None = None,
    overrides: Mapping[str, int] | None = None,
    masks: bool = True,
) -> Design:
    """Load one of our modules by name, or a user's by its description file.

    The order is 1 unless given or fixed by the description. `overrides` sets RTL parameters.
    Without `masks`, it has those that its description gives for a run without random bits.
    """
    description = read_description(_find(name_or_path))
    overrides = {**({} if masks else description.unmasked), **(overrides or {})}
    try:
        return _resolve(description, order, params, config or DEFAULT_CONFIG, overrides)
    except InputError as error:
        raise InputError(f"{name_or_path}: {error}") from error


def _find(name_or_path: str | Path) -> Path:
    shipped = shipped_descriptions()
    if isinstance(name_or_path, str):
        name = name_or_path.lower().removeprefix("msntrup_").replace("-", "_")
        if name in shipped:
            return shipped[name]
    path = Path(name_or_path)
    if not path.is_file():
        raise InputError(
            f"{name_or_path} is neither a description file nor one of: {', '.join(sorted(shipped))}"
        )
    if path.suffix.lower() in (".v", ".sv"):
        raise InputError(f"{path}: give the design's description (.toml), which names its sources")
    return path


def _resolve(
    description: Description,
    order: int | None,
    params: ParamSet | str | int | None,
    config: str,
    overrides: Mapping[str, int],
) -> Design:
    if config not in description.configs:
        choices = ", ".join(description.configs)
        raise InputError(f"unknown configuration {config!r}; choose from: {choices}")
    order = _choose_order(description, order)
    chosen_set = param_set(params or DEFAULT_SET)
    selected = _selected_parameters(description, order, chosen_set)
    if clashes := sorted(selected.keys() & overrides.keys()):
        raise InputError(f"{clashes[0]} is chosen by --order or --params, and cannot be set")
    parameters = {**description.parameters, **description.configs[config], **overrides, **selected}

    for name, value in () if description.sources else parameters.items():
        if value > MAX_PARAMETER and name not in selected:
            raise InputError(f"{name} = {value:,} is above the limit of {MAX_PARAMETER:,}")

    sources = with_library(description.sources, description.top)
    if not sources:
        raise InputError("`sources` must list the design's files")
    interface = elaborate(
        sources, description.top, parameters, bool(description.sources), description.preprocessing
    )
    shares = count_shares(description, interface, order)
    design = Design(
        name=description.name,
        top=description.top,
        sources=sources,
        parameters=parameters,
        order=order,
        protocol=description.protocol,
        ports=resolve_ports(description, interface, order),
        constants=interface.constants,
        params=chosen_set if description.set_parameter or description.protocol in _KEMS else None,
        config=config,
        headers=interface.headers,
        liberty=description.liberty,
        preprocessing=description.preprocessing,
        outline=description.outline,
        spare_shares=shares - order - 1,
        reveals=description.reveals,
    )
    if design.protocol == OPERATIONS:
        design.require_secrets_given()
    if description.reference is None:
        return design
    origin, function = locate_reference(description.reference, description.path.parent)
    return replace(design, reference=Reference(origin, function, design.outputs, design.constants))


def _choose_order(description: Description, asked: int | None) -> int:
    fixed = description.order
    if fixed is not None and asked not in (None, fixed):
        raise InputError(f"this design is {f'of order {fixed} only' if fixed else 'not masked'}")
    order = next(choice for choice in (fixed, asked, DEFAULT_ORDER) if choice is not None)
    lowest = 1 if fixed is None else 0
    if not lowest <= order <= MAX_ORDER:
        raise InputError(f"the order must be between {lowest} and {MAX_ORDER}, not {order}")
    return order


def _selected_parameters(description: Description, order: int, params: ParamSet) -> dict[str, int]:
    choices = (
        (description.order_parameter, order),
        (description.shares_parameter, order + 1),
        (description.set_parameter, params.p),
    )
    return {name: value for name, value in choices if name}
