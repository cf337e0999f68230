# SPDX-License-Identifier: Apache-2.0
"""Verilog or SystemVerilog that comes without a description: RTL, or a netlist of cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyslang import SourceManager, syntax

from msntrup.command import progress
from msntrup.design import Design, with_library
from msntrup.design.elaborate import elaborate
from msntrup.design.protocols import PIPELINE
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.synthesis import GENERIC, synthesize
from msntrup.text import read_text
from msntrup.verify.formats.cell_library import as_liberty, library_beside

MAX_BYTES = 256 << 20


@dataclass
class _Outline:
    defined: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    given_parameters: set[str] = field(default_factory=set)

    def read(self, path: Path) -> None:
        files = SourceManager()
        tree = syntax.SyntaxTree.fromText(read_text(path, MAX_BYTES), files, path=str(path))
        tree.root.visit(self._note)

    def _note(self, node: Any) -> None:
        if node.kind == syntax.SyntaxKind.ModuleDeclaration:
            self.defined.add(node.header.name.valueText)
        elif node.kind == syntax.SyntaxKind.HierarchyInstantiation:
            self.used.add(node.type.valueText)
            if node.parameters is not None:
                self.given_parameters.add(node.type.valueText)


def read_verilog(
    path: Path,
    top: str | None,
    parameters: Mapping[str, int],
    libraries: Sequence[Path],
    target: str,
    clocks: Sequence[str] = (),
) -> Circuit:
    outline = _Outline()
    outline.read(path)
    tops = sorted(outline.defined - outline.used)
    sources = with_library([path.resolve()])
    for source in set(sources) - {path.resolve()}:
        outline.read(source)
    cells = outline.used - outline.defined
    if cells and not libraries and (library := library_beside(path, cells)):
        progress(f"taking the cells from {library}")
        libraries = [as_liberty(library)]
    is_netlist = cells and len(sources) == 1 and not outline.given_parameters & outline.defined
    if is_netlist and not parameters and target == GENERIC:
        return read_netlist(path, top, libraries, clocks=clocks)

    if top is None and len(tops) != 1:
        found = f"several modules could be the top: {', '.join(tops[:8])}; choose one with --top"
        raise InputError(f"{path}: {found if tops else 'it has no top module'}")
    top = top or tops[0]
    try:
        interface = elaborate(sources, top, parameters, unknown_cells=True)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    design = Design(
        name=str(path),
        top=top,
        sources=sources,
        parameters=dict(parameters),
        order=0,
        protocol=PIPELINE,
        ports=(),
        constants=interface.constants,
        headers=interface.headers,
        liberty=tuple(libraries),
    )
    return synthesize(design, target)
