"""The primitives of AMD's 7 series."""

from collections.abc import Callable, Sequence
from functools import partial

from msntrup.netlists.cells import xc7_block_ram, xc7_dsp
from msntrup.netlists.cells.logic import Logic
from msntrup.netlists.cells.site import (
    MUX,
    NOT,
    OR,
    XOR,
    CellModel,
    Control,
    Site,
    async_register,
    fixed_gate,
    register,
    select,
    small_memory,
)
from msntrup.netlists.cells.yosys_gates import LATCH


def _lut(size: int, site: Site) -> None:
    site.builder.gate(site.number("INIT"), site.word("I", size), site.bit("O"))


def _dual_lut(site: Site) -> None:
    """Both outputs come from one LUT, so each has all six inputs in its fan-in."""
    table, inputs = site.number("INIT"), site.word("I", 6)
    site.builder.gate(table, inputs, site.bit("O6"))
    site.builder.gate((table & 0xFFFFFFFF) * 0x100000001, inputs, site.bit("O5"))


def _carry(site: Site) -> None:
    builder = site.builder
    carry = Logic(builder).gate(OR, site.bit("CI", 0), site.bit("CYINIT", 0))
    columns = (site.word(pin, 4) for pin in ("S", "DI", "O", "CO"))
    for propagate, generate, total, carry_out in zip(*columns, strict=True):
        builder.gate(XOR, [propagate, carry], total)
        carry = builder.gate(MUX, [generate, carry, propagate], carry_out)


def _flop(add: Callable[..., None], reset_pin: str, value: int) -> CellModel:
    def lower(site: Site) -> None:
        site.require("IS_C_INVERTED", 0)
        d = site.bit("D")
        if site.number("IS_D_INVERTED"):
            d = site.builder.gate(NOT, [d])
        reset = Control(site.bit(reset_pin), 1 - site.number(f"IS_{reset_pin}_INVERTED"), value)
        init = site.initial("INIT") if "INIT" in site.parameters else value
        add(site.builder, d, site.bit("Q"), site.bit("C"), Control(site.bit("CE")), reset, init)

    return CellModel({"Q"}, lower)


def _shift_register(address_bits: int, site: Site) -> None:
    site.require("IS_CLK_INVERTED", 0)
    length = 1 << address_bits
    stages = [*site.builder.new_nets(length - 1), site.bit(f"Q{length - 1}")]
    enable = Control(site.bit("CE"))
    for index, (d, q) in enumerate(zip([site.bit("D"), *stages], stages, strict=False)):
        register(site.builder, d, q, site.bit("CLK"), enable, init=site.initial("INIT", index))
    select(site.builder, stages, site.word("A", address_bits), site.bit("Q"))


def _storage(site: Site, address: Sequence[int], data: Sequence[int], init: str) -> list[list[int]]:
    site.require("IS_WCLK_INVERTED", 0)

    def initial(bit: int, word: int) -> int:
        return site.initial(init, word * len(data) + bit)

    return small_memory(site.builder, site.bit("WCLK"), site.bit("WE"), address, data, initial)


def _one_bit_ram(address_bits: int, reads: dict[str, str]) -> CellModel:
    def lower(site: Site) -> None:
        [column] = _storage(site, site.word("A", address_bits), [site.bit("D")], "INIT")
        for output, address in reads.items():
            select(site.builder, column, site.word(address, address_bits), site.bit(output))

    return CellModel(set(reads), lower)


def _quad_ram(address_bits: int, width: int) -> CellModel:
    def lower(site: Site) -> None:
        write_address = site.word("ADDRD", address_bits)
        for port in "ABCD":
            if not {f"DI{port}", f"DO{port}"} & site.pins.keys():
                continue
            columns = _storage(site, write_address, site.word(f"DI{port}", width), f"INIT_{port}")
            address = site.word(f"ADDR{port}", address_bits)
            for column, output in zip(columns, site.word(f"DO{port}", width), strict=True):
                select(site.builder, column, address, output)
            # The two bits of a port share one LUT.
            Logic(site.builder).join(site.word(f"DI{port}", width))

    return CellModel({f"DO{port}" for port in "ABCD"}, lower)


MODELS = {
    **{f"LUT{size}": CellModel({"O"}, partial(_lut, size)) for size in range(1, 7)},
    "LUT6_2": CellModel({"O5", "O6"}, _dual_lut),
    "INV": fixed_gate("O", "I", lambda a: ~a),
    **dict.fromkeys(
        ("BUF", "BUFG", "BUFH", "IBUF", "IBUFG", "OBUF"), fixed_gate("O", "I", lambda a: a)
    ),
    "GND": CellModel({"G"}, lambda site: site.builder.connect(site.bit("G"), 0)),
    "VCC": CellModel({"P"}, lambda site: site.builder.connect(site.bit("P"), 1)),
    **dict.fromkeys(
        ("MUXF7", "MUXF8"), fixed_gate("O", ("I0", "I1", "S"), lambda a, b, s: b if s else a)
    ),
    "MUXCY": fixed_gate("O", ("DI", "CI", "S"), lambda a, b, s: b if s else a),
    "XORCY": fixed_gate("O", ("LI", "CI"), lambda a, b: a ^ b),
    "CARRY4": CellModel({"O", "CO"}, _carry),
    "FDRE": _flop(register, "R", 0),
    "FDSE": _flop(register, "S", 1),
    "FDCE": _flop(async_register, "CLR", 0),
    "FDPE": _flop(async_register, "PRE", 1),
    "LDCE": LATCH,
    "LDPE": LATCH,
    **dict.fromkeys(("SRL16E", "SRLC16E"), CellModel({"Q", "Q15"}, partial(_shift_register, 4))),
    "SRLC32E": CellModel({"Q", "Q31"}, partial(_shift_register, 5)),
    **{f"RAM{1 << bits}X1S": _one_bit_ram(bits, {"O": "A"}) for bits in range(4, 9)},
    **{f"RAM{1 << n}X1D": _one_bit_ram(n, {"SPO": "A", "DPO": "DPRA"}) for n in range(4, 8)},
    "RAM32M": _quad_ram(5, 2),
    "RAM64M": _quad_ram(6, 1),
    "RAMB18E1": xc7_block_ram.MODEL,
    "RAMB36E1": xc7_block_ram.MODEL,
    "DSP48E1": xc7_dsp.MODEL,
}
