"""The primitives of Lattice's ECP5, in the modes that Yosys uses."""

import numpy as np

from msntrup.netlists.cells.block_ram import (
    BYTE_BITS,
    Port,
    add_block_ram,
    bits_of,
    unused_address_bits,
)
from msntrup.netlists.cells.logic import Logic
from msntrup.netlists.cells.site import (
    AND,
    CellModel,
    Control,
    Site,
    UnsupportedCellError,
    async_register,
    fixed_gate,
    register,
    select,
    small_memory,
)
from msntrup.netlists.circuit import ZERO

_PORT_BITS = 18


def _lut(site: Site) -> None:
    site.builder.gate(site.number("INIT"), site.bits("ABCD"), site.bit("Z"))


def _carry(site: Site) -> None:
    carry = site.bit("CIN", ZERO)
    for half, carry_out in enumerate((site.builder.new_net(), site.bit("COUT"))):
        table = site.number(f"INIT{half}") & 0xFFFF
        # A carry in of 0 selects the low half of these tables, and one of 1 the high half.
        chained = site.text(f"INJECT1_{half}", "YES") == "NO"
        generated = (table & 0xF) * 0x1111 & ~table if chained else 0
        total = table | (table ^ 0xFFFF * chained) << 16
        inputs = [*(site.bit(f"{pin}{half}") for pin in "ABCD"), carry]
        site.builder.gate(total, inputs, site.bit(f"S{half}"))
        carry = site.builder.gate(generated | (generated | table) << 16, inputs, carry_out)


def _flop(site: Site) -> None:
    site.require("CLKMUX", "CLK")
    site.require("LSRMODE", "LSR")
    site.require("CEMUX", "1", "CE", "INV")
    site.require("SRMODE", "LSR_OVER_CE", "ASYNC")
    enable_mode = site.text("CEMUX", "1")
    enable = None if enable_mode == "1" else Control(site.bit("CE"), enable_mode == "CE")
    value = int(site.text("REGSET", "RESET") == "SET")
    reset = Control(site.bit("LSR", ZERO), site.text("LSRMUX", "LSR") == "LSR", value)
    add = async_register if site.text("SRMODE", "") == "ASYNC" else register
    add(site.builder, site.bit("DI"), site.bit("Q"), site.bit("CLK"), enable, reset, value)


def _lut_ram(site: Site) -> None:
    site.require("WCKMUX", "WCK")
    site.require("WREMUX", "WRE")
    columns = small_memory(
        site.builder,
        site.bit("WCK"),
        site.bit("WRE"),
        site.word("WAD", 4),
        site.word("DI", 4),
        lambda bit, word: site.initial("INITVAL", 4 * word + bit),
    )
    for column, output in zip(columns, site.word("DO", 4), strict=True):
        select(site.builder, column, site.word("RAD", 4), output)


def _multiplier(site: Site) -> None:
    for stage in ("INPUTA", "INPUTB", "PIPELINE", "OUTPUT"):
        site.require(f"REG_{stage}_CLK", "NONE")
    site.require("MULT_BYPASS", "DISABLED")
    if {site.bit("SOURCEA", ZERO), site.bit("SOURCEB", ZERO)} != {ZERO}:
        raise UnsupportedCellError("its shift inputs are not modelled")
    logic = Logic(site.builder)
    a, b = (site.word(name, _PORT_BITS) for name in "AB")
    a.append(logic.gate(AND, a[-1], site.bit("SIGNEDA")))
    b.append(logic.gate(AND, b[-1], site.bit("SIGNEDB")))
    logic.drive(site.word("P", 2 * _PORT_BITS), logic.signed_product(a, b)[: 2 * _PORT_BITS])
    logic.join([*a, *b])


def _ram_port(site: Site, side: str, direction: str) -> Port:
    site.require(f"REGMODE_{side}", "NOREG")
    site.require(f"CSDECODE_{side}", "0b000")
    for pin in ("CLK", "CE", "WE", "RST"):
        site.require(f"{pin}{side}MUX", f"{pin}{side}")
    if {*site.word(f"CS{side}", 3), site.bit(f"RST{side}")} != {ZERO}:
        raise UnsupportedCellError("its chip selects and resets are not modelled")
    site.require(f"DATA_WIDTH_{side}", 18, 1, 2, 4, 9, 36)
    width = site.number(f"DATA_WIDTH_{side}", _PORT_BITS)
    halves = "AB" if width > _PORT_BITS else side
    data = [net for half in halves for net in site.word(f"{direction}{half}", _PORT_BITS)]
    address = site.word(f"AD{side}", 14)[unused_address_bits(width) :]
    return Port(site.bit(f"CLK{side}"), site.bit(f"CE{side}"), address, data[:width])


def _block_ram(site: Site) -> None:
    writers = [side for side in "AB" if ZERO not in site.bits([f"WE{side}", f"CE{side}"])]
    readers = [side for side in "AB" if side not in writers and site.bit(f"CE{side}") != ZERO]
    if len(readers) != 1:
        raise UnsupportedCellError("only one writing and one other, reading port are modelled")
    write, enables = None, []
    if writers:
        [side] = writers
        write = _ram_port(site, side, "DI")
        enable = Logic(site.builder).gate(AND, write.enable, site.bit(f"WE{side}"))
        write = write._replace(enable=enable)
        if len(write.data) >= _PORT_BITS:
            enables = site.word(f"AD{side}", len(write.data) // BYTE_BITS)
    rows = [bits_of(site.number(f"INITVAL_{row:02X}"), 320) for row in range(64)]
    contents = np.concatenate(rows).reshape(-1, 20)[:, :_PORT_BITS].reshape(-1, BYTE_BITS)
    add_block_ram(site, write, enables, _ram_port(site, readers[0], "DO"), contents)


MODELS = {
    "LUT4": CellModel({"Z"}, _lut),
    "INV": fixed_gate("Z", "A", lambda a: ~a),
    "PFUMX": fixed_gate("Z", ("BLUT", "ALUT", "C0"), lambda a, b, s: b if s else a),
    "L6MUX21": fixed_gate("Z", ("D0", "D1", "SD"), lambda a, b, s: b if s else a),
    "CCU2C": CellModel({"S0", "S1", "COUT"}, _carry),
    "TRELLIS_FF": CellModel({"Q"}, _flop),
    "TRELLIS_DPR16X4": CellModel({"DO"}, _lut_ram),
    "MULT18X18D": CellModel({f"P{bit}" for bit in range(2 * _PORT_BITS)}, _multiplier),
    "DP16KD": CellModel(
        {f"DO{side}{bit}" for side in "AB" for bit in range(_PORT_BITS)}, _block_ram
    ),
}
