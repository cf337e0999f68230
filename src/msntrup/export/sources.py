"""A design's sources with its parameters built in, as SystemVerilog and as plain Verilog."""

import re
from collections.abc import Sequence
from pathlib import Path

from msntrup.cache import cached_build
from msntrup.command import progress
from msntrup.design import Design
from msntrup.netlists.elaborate import elaborate
from msntrup.netlists.yosys import run_yosys

# Nothing here moves or merges a register, or flattens a module.
_TO_VERILOG = (
    "read_json design.link",
    "opt_expr -keepdc",
    "opt_clean",
    "setundef -zero",
    "write_verilog plain.v",
)


def systemverilog(designs: Sequence[Design]) -> dict[str, str]:
    """Each file's text by its name, in the order of compilation."""
    paths = dict.fromkeys(path for design in designs for path in design.sources)
    packages_first = sorted(paths, key=lambda path: not path.stem.endswith("_pkg"))
    texts = {path.name: path.read_text() for path in packages_first}
    for design in designs:
        name = f"{design.top}.sv"
        for parameter, value in design.parameters.items():
            texts[name] = _with_default(texts[name], parameter, value)
    return texts


def plain_verilog(design: Design) -> str:
    """Verilog-2005 without parameters. The leaves stay modules, with their attributes."""
    elaborated = elaborate(design)

    def build(folder: Path) -> None:
        progress(f"writing {design.top} as plain Verilog")
        run_yosys(_TO_VERILOG, folder, "write", {"design.link": elaborated})

    folder = cached_build("plain-verilog", [elaborated, *_TO_VERILOG], build)
    return (folder / "plain.v").read_text()


def _with_default(text: str, parameter: str, value: int) -> str:
    pattern = rf"(\bparameter\s+\w+\s+{re.escape(parameter)}\s*=\s*)[\w']+"
    changed, count = re.subn(pattern, rf"\g<1>{value}", text)
    if count != 1:
        raise ValueError(f"parameter {parameter} has no single default to replace")
    return changed
