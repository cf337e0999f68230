# SPDX-License-Identifier: Apache-2.0
"""One run of a recipe: what Yosys is given, and what is checked and tidied afterwards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from msntrup.command import progress
from msntrup.errors import ToolError
from msntrup.netlists import ownership, recipes
from msntrup.netlists.cells.macros import RAM_MODULE, own_macro_name
from msntrup.netlists.ram_module import is_plain_ram, memories
from msntrup.netlists.yosys import (
    Json,
    is_box,
    is_set,
    load_modules,
    rtl_name,
    run_yosys,
    save_modules,
)

GENERIC = "generic"
MIN_RAM_BITS = 1024
NETLIST = "netlist.json"
LOG = "synthesis.log"

_REGISTER_LEAVES = ("msntrup_flop", "msntrup_gated_flop")
# Each keeps its boundary in a larger design, so that it can be proved there.
_CORES = "msntrup_core", "msntrup_kem"
_KEPT_ATTRIBUTES = ("init", "keep", "module")


def map_design(
    source: Path,
    top: str,
    target: str,
    recipe: Sequence[str],
    files: Mapping[str, str],
    attributes: Mapping[str, int],
    folder: Path,
) -> None:
    """Write NETLIST and LOG. The recipe reads `files`, and the top gets `attributes`."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    modules = load_modules(source)
    expected = _leaf_register_bits(modules, top)
    save_modules(_prepared(modules, top, target), folder / "input.json")
    _run(
        ["read_json input.json", f"hierarchy -top {top}", *recipe, f"write_json {NETLIST}"], folder
    )
    modules = _tidied(load_modules(folder / NETLIST))
    if (found := _leaf_register_bits(modules, top)) != expected:
        raise ToolError(
            f"synthesis left {found} of the {expected} kept registers (log: {folder / LOG})"
        )
    modules[top]["attributes"] |= attributes
    save_modules(modules, folder / NETLIST)
    for name in ("input.json", *files):
        (folder / name).unlink()


def ram_shape(name: str, module: Json, min_bits: int = MIN_RAM_BITS) -> tuple[int, int] | None:
    """The depth and width of an msntrup_ram that behaves as ours, and is too large for logic."""
    if rtl_name(name, module) != RAM_MODULE or not is_plain_ram(module):
        return None
    [memory] = memories(module)
    depth, width = (int(memory["parameters"][key], 2) for key in ("SIZE", "WIDTH"))
    return (depth, width) if depth * width >= min_bits else None


def instance_counts(modules: Mapping[str, Json], top: str) -> Counter[str]:
    """How often each module occurs in the whole design."""
    counts = Counter({top: 1})
    children = Counter(cell["type"] for cell in modules[top].get("cells", {}).values())
    for child in children.keys() & modules.keys():
        for name, count in instance_counts(modules, child).items():
            counts[name] += count * children[child]
    return counts


def _run(script: Sequence[str], folder: Path) -> None:
    try:
        run_yosys(script, folder, Path(LOG).stem)
    except ToolError as error:
        # On some logic, the plain core's among it, ABC's choices trip an assertion of its own.
        if "ABC failed" not in str(error):
            raise
        progress("ABC failed; mapping again without structural choices")
        run_yosys(recipes.without_choices(script), folder, Path(LOG).stem)


def _prepared(modules: dict[str, Json], top: str, target: str) -> dict[str, Json]:
    """Mark what must survive, and turn the large RAMs into black boxes or block RAMs."""
    macros = {}
    for name, module in list(modules.items()):
        ownership.mark_registers(module)
        if name != top and rtl_name(name, module) in _CORES:
            module["attributes"]["keep_hierarchy"] = 1
        shape = ram_shape(name, module, 0 if target == GENERIC else MIN_RAM_BITS)
        if shape is None:
            if target == GENERIC:
                _fill_up_memories(module)
            elif rtl_name(name, module) == RAM_MODULE and not is_plain_ram(module):
                module["attributes"]["keep_hierarchy"] = 1
        elif target in ("asic", GENERIC):
            macros[name] = own_macro_name(*shape)
            modules[macros[name]] = {"attributes": {"blackbox": 1}, "ports": module["ports"]}
            del modules[name]
        else:
            module["attributes"]["keep_hierarchy"] = 1
            memories(module)[0]["attributes"]["ram_style"] = "block"
    for module in modules.values():
        for cell in module.get("cells", {}).values():
            cell["type"] = macros.get(cell["type"], cell["type"])
            if is_set(modules.get(cell["type"], {}), "keep_hierarchy"):
                cell["attributes"]["keep"] = 1
    return modules


def _fill_up_memories(module: Json) -> None:
    """Words past the end would be undriven inputs of the read multiplexer."""
    for cell in memories(module):
        parameters = cell["parameters"]
        size = 1 << (int(parameters["SIZE"], 2) - 1).bit_length()
        parameters["SIZE"] = f"{size:032b}"
        parameters["INIT"] = parameters["INIT"].rjust(size * int(parameters["WIDTH"], 2), "x")


def _tidied(modules: dict[str, Json]) -> dict[str, Json]:
    """Name the cells, and drop what only takes room: anonymous wires and source positions."""
    for module in modules.values():
        module["attributes"].pop("src", None)
        if is_box(module):
            module.update(attributes={"blackbox": 1}, cells={}, netnames={})
            continue
        ownership.name_cells_by_owner(module)
        wires = module["netnames"].items()
        module["netnames"] = {
            name: wire for name, wire in wires if name[0] != "$" or "init" in wire["attributes"]
        }
        for item in (*module["cells"].values(), *module["netnames"].values()):
            attributes = item["attributes"].items()
            item["attributes"] = {
                key: value for key, value in attributes if key in _KEPT_ATTRIBUTES
            }
    return modules


def _leaf_register_bits(modules: Mapping[str, Json], top: str) -> int:
    """The flip-flops inside all instances of the kept register cells."""
    return sum(
        count * _stored_bits(cell)
        for name, count in instance_counts(modules, top).items()
        if rtl_name(name, modules[name]) in _REGISTER_LEAVES
        for cell in modules[name]["cells"].values()
        if _is_clocked(cell, modules[name])
    )


def _is_clocked(cell: Json, leaf: Json) -> bool:
    # A library's flip-flop can have any name, but nothing else in a leaf takes the clock.
    return leaf["ports"].get("clk_i", {}).get("bits") in cell["connections"].values()


def _stored_bits(cell: Json) -> int:
    return max(map(len, cell["connections"].values()))
