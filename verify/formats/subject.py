# SPDX-License-Identifier: Apache-2.0
"""What the command line names, whatever its format."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msntrup.design import Design, design_from_args
from msntrup.design.description import read_description
from msntrup.design.loader import DEFAULT_ORDER
from msntrup.design.protocols import PIPELINE
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.options import held_ports
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.synthesis import GENERIC, synthesize
from msntrup.verify.exact import Gadget
from msntrup.verify.formats.annotation import Annotation
from msntrup.verify.formats.cell_library import as_liberty
from msntrup.verify.formats.circuit import described_roles, to_gadget
from msntrup.verify.formats.nl import read_nl
from msntrup.verify.formats.verilog import read_verilog

_VERILOG_SUFFIXES = (".v", ".sv", ".vg")
_NETLIST_OPTIONS = {
    "annotation": "--annotation",
    "top": "--top",
    "hold": "--hold",
    "cells": "--cells",
    "liberty": "--liberty",
}
_RTL_OPTIONS = {"overrides": "--set", "target": "--target"}
_DESIGN_OPTIONS = {"plain": "--plain", "params": "--params", "config": "--config"}


@dataclass(frozen=True)
class Subject:
    """A gadget. One that has a description also has what a proof by composition needs."""

    name: str
    gadget: Gadget
    order: int
    described: tuple[Circuit, Design] | None = None
    circuit: Circuit | None = None
    notes: tuple[str, ...] = ()


def load_subject(args: argparse.Namespace) -> Subject:
    path = Path(args.module)
    suffix, order = path.suffix.lower(), args.order or DEFAULT_ORDER
    if suffix == ".nl":
        _refuse(args, _NETLIST_OPTIONS | _RTL_OPTIONS | _DESIGN_OPTIONS, "a .nl file")
        return Subject(args.module, read_nl(path), order)
    if suffix not in (*_VERILOG_SUFFIXES, ".json"):
        _refuse(args, _NETLIST_OPTIONS, "a module or description")
        return _described(args)
    _refuse(args, _DESIGN_OPTIONS, "a design without a description")
    if args.annotation is None:
        path.stat()
        raise InputError(
            f"{path}: its ports have no roles; add --annotation FILE, or give a description (.toml)"
        )
    annotation, hold = Annotation(args.annotation), held_ports(args)
    circuit = _read_circuit(path, args, annotation.clocks)
    roles = annotation.roles(circuit, hold)
    notes = (*annotation.notes, *(f"{name} is held at {value}." for name, value in hold.items()))
    with naming(args.module):
        return Subject(args.module, to_gadget(circuit, roles), order, None, circuit, notes)


@contextmanager
def naming(subject: str) -> Iterator[None]:
    """Put the subject's name before an error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error


def _described(args: argparse.Namespace) -> Subject:
    design = design_from_args(_at_built_order(args))
    with naming(design.name):
        if design.order == 0:
            raise InputError("this design is not masked")
        if design.protocol != PIPELINE:
            raise InputError("this design has feedback, which `msntrup prove` handles")
    circuit = synthesize(design, args.target or GENERIC)
    with naming(design.name):
        gadget = to_gadget(circuit, described_roles(design))
    return Subject(design.name, gadget, args.order or design.order, (circuit, design), circuit)


def _at_built_order(args: argparse.Namespace) -> argparse.Namespace:
    """A design that is written for one order has its shares, and may face fewer probes."""
    path = Path(args.module)
    fixed = read_description(path).order if path.suffix.lower() == ".toml" and path.is_file() else 0
    if fixed and args.order and args.order < fixed:
        return argparse.Namespace(**vars(args) | {"order": fixed})
    return args


def _read_circuit(path: Path, args: argparse.Namespace, clocks: list[str]) -> Circuit:
    libraries = [*args.liberty, *map(as_liberty, args.cells)]
    if path.suffix.lower() == ".json":
        _refuse(args, _RTL_OPTIONS, "a Yosys netlist")
        return read_netlist(path, args.top, libraries, clocks=clocks)
    parameters = dict(args.overrides or ())
    return read_verilog(path, args.top, parameters, libraries, args.target or GENERIC, clocks)


def _refuse(args: argparse.Namespace, options: dict[str, str], subject: str) -> None:
    for attribute, option in options.items():
        if getattr(args, attribute, None):
            raise InputError(f"{option} does not apply to {subject}")
