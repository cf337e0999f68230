# SPDX-License-Identifier: Apache-2.0
"""A design's sources with its parameters built in, as SystemVerilog and as plain Verilog."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msntrup.cache import cached_build
from msntrup.command import progress
from msntrup.design import Design
from msntrup.design.dialect import MAX_BYTES
from msntrup.design.sources import is_shipped
from msntrup.errors import InputError
from msntrup.export.defaults import with_defaults
from msntrup.netlists.elaborate import elaborate
from msntrup.netlists.yosys import run_yosys
from msntrup.text import read_text

_FOLDER = "rtl"
_DEFINES = f"{_FOLDER}/msntrup_defines.svh"
# Nothing here moves or merges a register, or flattens a module.
_TO_VERILOG = (
    "read_json design.link",
    "bwmuxmap",
    "opt_expr -keepdc",
    "opt_clean",
    "hierarchy",  # drops a module whose only instance was empty
    "setundef -zero",
    "write_verilog plain.v",
)
_WAIVED = {
    "WIDTH": "Yosys leaves it to Verilog's rules to cut and extend operands.",
    "CASEOVERLAP": "Each select of a parallel case is one-hot.",
    "UNOPTFLAT": "Some bits of a word feed others. That is no loop.",
}


@dataclass(frozen=True)
class Tree:
    """The texts by their paths in the export; `sources` are in the order of compilation."""

    texts: dict[str, str]
    sources: list[str]
    include_dirs: list[str]

    @property
    def file_list(self) -> str:
        words = [*(f"+incdir+{name}" for name in self.include_dirs), *self.sources]
        return "".join(f'"{word}"\n' if " " in word else f"{word}\n" for word in words)


def source_tree(designs: Sequence[Design]) -> Tree:
    """Our files lie side by side. A user's keep their places relative to each other."""
    main = designs[0]
    listed = dict.fromkeys(path for design in designs for path in design.sources)
    sources = sorted(listed, key=lambda path: not path.stem.endswith("_pkg"))
    texts = {path: read_text(path, MAX_BYTES) for path in (*sources, *main.headers)}
    for design in designs:
        texts = with_defaults(texts, design)

    own = [path for path in texts if not is_shipped(path)]
    folders = [
        folder
        for folder in main.preprocessing.search_path(path for path in sources if path in own)
        if any(header.is_relative_to(folder) for header in main.headers)
    ]
    root = os.path.commonpath([*folders, *(path.parent for path in own)]) if own else ""

    def name(path: Path) -> str:
        return f"{_FOLDER}/{path.name}" if is_shipped(path) else _plain(path.relative_to(root))

    named = [(name(path), text) for path, text in texts.items()]
    first = [_DEFINES] if main.preprocessing.defines else []
    named += [(each, main.preprocessing.header) for each in first]
    for each, count in Counter(each for each, _ in named).items():
        if count > 1:
            raise InputError(f"{main.name}: two files would be {each}; rename yours")
    return Tree(dict(named), [*first, *map(name, sources)], [*map(name, folders)])


def systemverilog(designs: Sequence[Design]) -> dict[str, str]:
    """Each source's text by its name, in the order of compilation."""
    tree = source_tree(designs)
    return {name.removeprefix(f"{_FOLDER}/"): tree.texts[name] for name in tree.sources}


def _plain(path: Path) -> str:
    """Tools read a list of files much as a shell would."""
    name = (_FOLDER / path).as_posix()
    if not re.fullmatch(r"[\w./ -]+", name):
        raise InputError(f"{path}: a list of files cannot hold this name; rename it")
    return name


def plain_verilog(design: Design) -> str:
    """Verilog-2005 without parameters. The leaves stay modules, with their attributes."""
    elaborated = elaborate(design)

    def build(folder: Path) -> None:
        progress(f"writing {design.top} as plain Verilog")
        run_yosys(_TO_VERILOG, folder, "write", {"design.link": elaborated})

    folder = cached_build("plain-verilog", [elaborated, *_TO_VERILOG], build)
    head = "".join(f"/* verilator lint_off {name} */  // {why}\n" for name, why in _WAIVED.items())
    text = (folder / "plain.v").read_text()
    return f"/* verilator lint_save */\n{head}{text}/* verilator lint_restore */\n"
