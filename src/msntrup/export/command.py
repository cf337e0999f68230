# SPDX-License-Identifier: Apache-2.0
"""`msntrup export`: everything that an integrator needs, for one order and parameter set."""

import argparse
import json
from importlib.metadata import distribution
from pathlib import Path

from msntrup.command import Outcome
from msntrup.design import (
    MASKED_CORE,
    Design,
    add_design_arguments,
    default_folder,
    design_from_args,
    load_design,
)
from msntrup.design.protocols import BUS
from msntrup.design.sources import is_shipped
from msntrup.errors import InputError, Status
from msntrup.export import fusesoc, sources, testbench
from msntrup.files import claim
from msntrup.netlists.elaborate import elaborate
from msntrup.netlists.gate_level import is_json
from msntrup.netlists.outputs import constraints
from msntrup.netlists.place import DEFAULT_MHZ
from msntrup.paths import MASKED_RTL_DIR

FORMAT_VERSION = 1
IP_BLOCK = "ip"

_COMPANIONS = {name: f"msntrup_{name}" for name in (MASKED_CORE, IP_BLOCK)}
_DRIVER_DIR = MASKED_RTL_DIR / IP_BLOCK


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: under ./msntrup-out")
    parser.add_argument("--force", action="store_true", help="overwrite the files in DIR")


def run(args: argparse.Namespace) -> Outcome:
    designs = _with_companion(design_from_args(args))
    main = designs[0]
    out: Path = args.out or default_folder("export", main)
    # An earlier export may have been edited, its RAM module above all.
    if not args.force and out.is_dir() and any(out.iterdir()):
        raise InputError(f"{out} is not empty; choose another --out, or overwrite it with --force")

    files = _files(designs)
    inputs = (*main.sources, *main.headers, *main.liberty)
    claim(*(out / name for name in files), inputs=inputs)
    for name, text in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text, encoding="utf-8")
    tops = " and ".join(design.top for design in designs)
    text = f"Exported {tops} to {out} ({len(files)} files)"
    return Outcome(Status.OK, text, {"folder": str(out.resolve()), "files": list(files)})


def _with_companion(design: Design) -> list[Design]:
    """The masked core and the bus block around it always go together, the core first."""
    if is_json(design):
        raise InputError(f"{design.name} is a Yosys netlist, and has no sources to export")
    is_ours = all(map(is_shipped, design.sources))
    if not is_ours or (design.name, design.top) not in _COMPANIONS.items():
        return [design]
    other = load_design(IP_BLOCK if design.name == MASKED_CORE else MASKED_CORE, params="toy")
    widths = {
        name: value
        for name, value in design.parameters.items()
        if name in other.constants and name not in other.parameters
    }
    other = load_design(other.name, design.order, design.params, overrides=widths)
    return [design, other] if design.name == MASKED_CORE else [other, design]


def _files(designs: list[Design]) -> dict[str, str]:
    main, package = designs[0], distribution("msntrup")
    tree = sources.source_tree(designs)
    files = {**tree.texts, "files.f": tree.file_list}
    for design in designs:
        files[f"verilog/{design.top}.v"] = sources.plain_verilog(design)
        files[f"constraints/{design.top}.sdc"] = constraints(design, elaborate(design), DEFAULT_MHZ)
    if testbench.has_bench(main):
        files[testbench.FILE] = testbench.known_answer_bench(main)
    if designs[-1].protocol == BUS and all(map(is_shipped, main.sources)):
        driver = (path for path in _DRIVER_DIR.iterdir() if path.suffix in (".c", ".h", ".rdl"))
        files |= {f"driver/{path.name}": path.read_text() for path in sorted(driver)}
    files["msntrup.core"] = fusesoc.core_file(designs, tree, package.version)
    if any(shipped := [*map(is_shipped, main.sources)]):
        name = "LICENSE" if all(shipped) else "LICENSE.msntrup"
        files[name] = package.read_text("licenses/LICENSE") or ""
    manifest = {
        "version": FORMAT_VERSION,
        "msntrup": package.version,
        "tops": {design.top: design.constants for design in designs},
    }
    return files | {"export.json": json.dumps(manifest, indent=2) + "\n"}
