# SPDX-License-Identifier: Apache-2.0
"""Writes the RTL's register package, the C header and the register page from msntrup_ip.rdl.

It also writes the known answers of the driver's self-test.
Run it from the repository root: python -m msntrup.rtl_masked.ip.generate
"""

from collections.abc import Iterator
from pathlib import Path

from systemrdl.compiler import RDLCompiler
from systemrdl.node import FieldNode, RegNode

from msntrup.rtl_masked.ip.self_test import known_answers

FOLDER = Path(__file__).resolve().parent
DESCRIPTION = FOLDER / "msntrup_ip.rdl"
LICENCE = "SPDX-License-Identifier: Apache-2.0"
NOTICE = f"Generated from {DESCRIPTION.name} by generate.py. Do not edit."

Registers = list[RegNode]


def read_registers() -> Registers:
    compiler = RDLCompiler()
    compiler.compile_file(str(DESCRIPTION))
    return list(compiler.elaborate().top.registers())


def generated_files() -> dict[Path, str]:
    registers = read_registers()
    files = {
        FOLDER / "msntrup_ip_regs_pkg.sv": _package(registers),
        FOLDER / "msntrup_regs.h": _header(registers),
        FOLDER / "msntrup_known_answers.h": known_answers(f"/* {LICENCE} */"),
        FOLDER.parents[1] / "docs" / "registers.md": _page(registers),
    }
    return {path: "\n".join(lines) + "\n" for path, lines in files.items()}


def _camel(name: str) -> str:
    return name.title().replace("_", "")


def _constant(field: FieldNode) -> int | None:
    """The value of a field that nothing can change."""
    value = field.get_property("reset")
    fixed = not field.is_sw_writable and not field.is_hw_writable
    return value if fixed and isinstance(value, int) else None


def _fields(registers: Registers) -> Iterator[tuple[str, FieldNode]]:
    """The fields that are less than a word, each with its full name."""
    for register in registers:
        for field in register.fields():
            if field.width < 32:
                yield f"{register.inst_name}_{field.inst_name}".upper(), field


def _members(field: FieldNode) -> tuple[str, list[tuple[str, int, str]]]:
    """The name of the field's enumeration, and each member's name, value and meaning."""
    if (kind := field.get_property("encode")) is None:
        return "", []
    return kind.type_name, [(item.name, item.value, item.rdl_desc or "") for item in kind]


def _package(registers: Registers) -> Iterator[str]:
    yield f"// {LICENCE}\n// {NOTICE}"
    yield "package msntrup_ip_regs_pkg;\n"
    yield "  // verilator lint_off UNUSEDPARAM"
    yield "  typedef logic [11:0] address_t;\n"
    for register in registers:
        name = _camel(register.inst_name)
        yield f"  localparam address_t Reg{name} = 12'h{register.address_offset:03x};"
    yield ""
    for name, field in _fields(registers):
        parts = [f"{_camel(name)}Lsb = {field.low}", f"{_camel(name)}Bits = {field.width}"]
        yield f"  localparam int {', '.join(parts)};"
        if (value := _constant(field)) is not None:
            yield f"  localparam int {_camel(name)} = {value};"
    yield "  // verilator lint_on UNUSEDPARAM"
    for _, field in _fields(registers):
        kind, members = _members(field)
        if members:
            yield f"\n  typedef enum logic [{field.width - 1}:0] {{"
            yield ",\n".join(f"    {_camel(kind)}{_camel(name)} = {n}" for name, n, _ in members)
            yield f"  }} {kind}_e;"
    for ability, able in (
        ("readable", [register for register in registers if register.has_sw_readable]),
        ("writable", [register for register in registers if register.has_sw_writable]),
    ):
        yield f"\n  function automatic logic is_{ability}(address_t address);"
        yield "    return address inside {"
        yield ",\n".join(f"      Reg{_camel(register.inst_name)}" for register in able)
        yield "    };\n  endfunction"
    yield "\nendpackage"


def _header(registers: Registers) -> Iterator[str]:
    yield f"/* {LICENCE} */\n/* {NOTICE} */"
    yield "#ifndef MSNTRUP_REGS_H\n#define MSNTRUP_REGS_H\n"
    for register in registers:
        yield f"#define MSNTRUP_REG_{register.inst_name} 0x{register.address_offset:02x}u"
    for name, field in _fields(registers):
        yield f"\n#define MSNTRUP_{name}_LSB {field.low}"
        yield f"#define MSNTRUP_{name}_MASK 0x{(1 << field.width) - 1 << field.low:08x}u"
        if (value := _constant(field)) is not None:
            yield f"#define MSNTRUP_{name} 0x{value:x}u"
        kind, members = _members(field)
        for member, number, _ in members:
            yield f"#define MSNTRUP_{kind.upper()}_{member} {number}"
    yield "\n#endif"


def _page(registers: Registers) -> Iterator[str]:
    yield f"<!-- {NOTICE} -->\n"
    yield "# Registers of the IP block\n"
    yield "All registers are 32 bits wide. Bits that are not listed read as zero, and are ignored"
    yield "when written. [ip-block.md](ip-block.md) shows how to use them.\n"
    yield "| Offset | Register | Access |\n|---|---|---|"
    for register in registers:
        name = register.inst_name
        abilities = {"read": register.has_sw_readable, "write": register.has_sw_writable}
        access = ", ".join(word for word, able in abilities.items() if able)
        yield f"| 0x{register.address_offset:02x} | [{name}](#{name.lower()}) | {access} |"
    for register in registers:
        yield from _section(register)


def _section(register: RegNode) -> Iterator[str]:
    yield f"\n## {register.inst_name}\n\n{register.get_property('desc')}\n"
    yield "| Bits | Field | After reset | Meaning |\n|---|---|---|---|"
    for field in register.fields():
        bits = f"{field.high}:{field.low}" if field.width > 1 else field.low
        reset = field.get_property("reset")
        shown = f"{reset:#x}" if isinstance(reset, int) else ""
        yield f"| {bits} | `{field.inst_name}` | {shown} | {field.get_property('desc')} |"
    for field in register.fields():
        if members := _members(field)[1]:
            yield f"\n| `{field.inst_name}` | Name | Meaning |\n|---|---|---|"
            yield from (f"| {value} | {name} | {meaning} |" for name, value, meaning in members)


if __name__ == "__main__":
    for target, text in generated_files().items():
        target.write_text(text)
