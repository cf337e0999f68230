# SPDX-License-Identifier: Apache-2.0
"""The synthesis report, as data and as text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msntrup import tools
from msntrup.design import Design
from msntrup.design.protocols import RANDOM_PORT
from msntrup.netlists.elaborate import elaborate
from msntrup.netlists.liberty import DEFAULT_LIBRARY, has_timing, library_cells
from msntrup.netlists.resources import (
    ASIC_MEASURES,
    FPGA_COSTS,
    FPGA_MEASURES,
    library_costs,
    smallest_artix7,
)
from msntrup.netlists.synthesis import ram_shape, synthesize
from msntrup.netlists.timing import critical_path
from msntrup.netlists.usage import RamUse, usage_by_module
from msntrup.netlists.yosys import Json, load_modules

FORMAT_VERSION = 1
HEADINGS = {
    "instances": "Count",
    "ge": "GE",
    "luts": "LUTs",
    "ffs": "Flip-flops",
    "brams": "Block RAMs",
    "dsps": "DSPs",
    "ram_bits": "RAM bits",
    "random_bits": "Random bits",
    "logic_depth": "Logic depth",
}

_RANDOM_SUFFIX = f"_{RANDOM_PORT}"

Report = dict[str, Any]


def make_report(
    design: Design, target: str, liberty: Sequence[Path] = (), dont_use: Sequence[str] = ()
) -> Report:
    libraries = liberty or [DEFAULT_LIBRARY]
    costs = library_costs(libraries) if target == "asic" else FPGA_COSTS[target]
    measures = ASIC_MEASURES if target == "asic" else FPGA_MEASURES
    circuit = synthesize(design, target, liberty, dont_use)
    rams = list(_rams(load_modules(elaborate(design)), design.top, ""))
    described = (pin for port in design.ports if port.role == "random" for pin in port.pin_names)
    named = (name.rpartition(".")[2] for name in circuit.signals if name.endswith(_RANDOM_SUFFIX))
    modules = usage_by_module(circuit, costs, measures, rams, {RANDOM_PORT, *described, *named})
    modules[0]["random_bits"] = design.random_bits
    report: Report = {
        "version": FORMAT_VERSION,
        "module": design.name,
        "order": design.order,
        "parameters": design.parameters,
        "target": target,
        "tool": tools.require(tools.YOSYS).banner.partition(" (")[0],
        **{key: modules[0][key] for key in (*measures, "ram_bits", "random_bits", "logic_depth")},
    }
    if target == "xc7":
        report["smallest_artix7"] = smallest_artix7(report)
    if target == "asic" and has_timing(libraries):
        period, steps = critical_path(circuit, libraries)
        report |= {"critical_path_ns": round(period, 4), "critical_path": steps}
    cells = Counter(cell.kind for cell in circuit.cells)
    if target == "asic":
        known = library_cells(libraries)
        areas = (known[kind].number("area") * cells[kind] for kind in cells if kind in known)
        report["area"] = round(sum(areas), 3)
    return report | {
        "rams": [ram._asdict() for ram in rams],
        "cells": dict(cells.most_common()),
        "modules": modules,
    }


def _rams(modules: Mapping[str, Json], name: str, path: str) -> Iterator[RamUse]:
    if shape := ram_shape(name, modules[name]):
        yield RamUse(path, *shape)
    for instance, cell in modules[name]["cells"].items():
        if cell["type"] in modules:
            yield from _rams(modules, cell["type"], f"{path}.{instance}" if path else instance)


def report_text(report: Report, levels: int | None = None) -> str:
    """The report for people, with `levels` of the hierarchy below the top."""
    settings = ", ".join(f"{name}={value}" for name, value in report["parameters"].items())
    title = f"{report['module']} ({settings})" if settings else report["module"]
    columns = [key for key in HEADINGS if key in report["modules"][0]]
    rows = [
        [row["path"] or "(all)", row["module"], *(row[key] for key in columns)]
        for row in report["modules"]
        if levels is None or row["level"] <= levels
    ]
    parts = [
        f"{title} for {report['target']}, by {report['tool']}",
        aligned(["Instance", "Module", *(HEADINGS[key] for key in columns)], rows),
    ]
    if report["rams"]:
        rams = [[*ram.values(), ram["depth"] * ram["width"]] for ram in report["rams"]]
        parts.append(aligned(["RAM", "Words", "Width", "Bits"], rams))
    if "smallest_artix7" in report:
        parts.append(f"Smallest Artix-7 by these counts: {report['smallest_artix7'] or 'none'}")
    if "critical_path_ns" in report:
        parts.append(f"Critical path, before layout: {report['critical_path_ns']:.3f} ns")
    if "fmax_mhz" in report:
        parts.append(f"Routed on {report['device']}: {report['fmax_mhz']:.1f} MHz")
    if steps := report.get("critical_path"):
        parts.append(aligned(["Critical path", "ns"], [[s["net"], s["ns"]] for s in steps]))
    return "\n\n".join(parts)


def aligned(headings: Sequence[str], rows: Sequence[Sequence[str | float]]) -> str:
    """Text to the left and numbers to the right."""
    texts = [headings, *([v if isinstance(v, str) else f"{v:,}" for v in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    sides = ["<" if isinstance(value, str) else ">" for value in rows[0]]
    lines = (zip(line, sides, widths, strict=True) for line in texts)
    return "\n".join(
        "  ".join(f"{text:{side}{width}}" for text, side, width in line).rstrip() for line in lines
    )
