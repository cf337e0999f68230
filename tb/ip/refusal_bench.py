# SPDX-License-Identifier: Apache-2.0
"""What the block refuses sets an error, and harms nothing."""

import random

import cocotb
from block import (
    COMMON_REGISTERS,
    REGISTERS,
    SEED_WORDS,
    Block,
    accepted_case,
    as_words,
    join,
    pack,
    split_key,
)
from cocotbext.axi import AxiResp

test = cocotb.test(timeout_time=400_000)

OPCODES = {
    "EMPTY": ("LOAD_KEY", "LOAD_SIDELOAD_KEY"),
    "READY": ("DECAPSULATE", "DECAPSULATE_TO_SIDELOAD", "DISCARD"),
    "SECRET": ("DISCARD",),
}
INPUTS = {"EMPTY": ("SECRET_KEY", "PUBLIC_KEY"), "READY": ("CIPHERTEXT",)}


async def refuses_all_but(block, state, error="ORDER"):
    """Try every command and data access that does not belong in `state`."""
    for opcode in sorted(set().union(*OPCODES.values()) - set(OPCODES.get(state, ()))):
        await block.command(opcode)
        assert await block.take_error() == error, opcode
    for register in sorted(set().union(*INPUTS.values()) - set(INPUTS.get(state, ()))):
        await block.write(register, random.getrandbits(32))
        assert await block.take_error() == error, register
    if state != "SECRET":
        assert (await block.read("SHARED_SECRET"), await block.take_error()) == (0, error)


@test
async def nothing_starts_before_a_whole_seed(dut):
    block = await Block.start(dut, seeded=False)
    await block.write("SEED", *range(SEED_WORDS - 1))
    await block.send("entropy", range(SEED_WORDS - 1))
    await refuses_all_but(block, None, "UNSEEDED")
    assert not await block.get("STATUS", "seeded")
    await block.write("SEED", 0)
    await block.zeroize()
    assert await block.get("STATUS", "seeded")
    await block.pulse("rst_ni", 0)
    await block.reach("EMPTY")
    assert not await block.get("STATUS", "seeded")


@test
async def accesses_out_of_order(dut):
    block, case = await Block.start(dut), accepted_case()
    await block.write_key(*split_key(case.sk))
    await refuses_all_but(block, "EMPTY")
    for opcode in (0, 7, 0x81, 0xFF):
        await block.command(opcode)
        assert await block.take_error() == "OPCODE"
    await block.command("LOAD_KEY")
    await refuses_all_but(block, "BUSY")
    await block.reach("READY")
    await refuses_all_but(block, "READY")
    await block.submit(case.ct)
    await refuses_all_but(block, "BUSY")
    await block.reach("SECRET")
    await refuses_all_but(block, "SECRET")
    assert join(await block.read_shares()) == case.ss


@test
async def inputs_one_word_short_or_long(dut):
    block, case = await Block.start(dut), accepted_case()

    async def fill(register, words, opcode):
        await block.write(register, *words[:-1])
        await block.command(opcode)
        assert await block.take_error() == "SHORT"
        await block.write(register, words[-1])
        assert await block.take_error() == "NONE"
        await block.write(register, random.getrandbits(32))
        assert await block.take_error() == "LONG"

    shares, public = split_key(case.sk)
    parts = [
        ("SECRET_KEY", [word for share in shares for word in as_words(share)]),
        ("PUBLIC_KEY", as_words(public)),
    ]
    for first, last in (parts, parts[::-1]):
        await block.zeroize()
        await block.write(first[0], *first[1])
        await fill(*last, "LOAD_KEY")
    await block.command("LOAD_KEY")
    await block.reach("READY")

    await block.write("CIPHERTEXT", 1, 2, 3)
    await block.command("DISCARD")
    await block.reach("READY")
    await fill("CIPHERTEXT", as_words(case.ct), "DECAPSULATE")
    await block.command("DECAPSULATE")
    assert join(await block.read_shares()) == case.ss
    assert (await block.read("SHARED_SECRET"), await block.take_error()) == (0, "ORDER")


@test
async def addresses_outside_the_map(dut):
    """With a key in the buffers, so that reading it back or overwriting it would show."""
    block, case = await Block.start(dut), accepted_case()
    await block.write_key(*split_key(case.sk))
    mapped = {register.address_offset: register for register in COMMON_REGISTERS.values()}
    key, end = REGISTERS["SECRET_KEY"].address_offset, max(mapped) + 4
    aliases = [random.choice([*mapped]) | 1 << bit for bit in range(end.bit_length(), 12)]

    for offset in [*mapped, end, end + 4, *aliases, 0xFFC, key + 1, key + 2, key + 3]:
        register, size = mapped.get(offset), 4 - offset % 4
        error = "ACCESS" if register else "ADDRESS"
        if not (register and register.has_sw_readable):
            answer = await block.bus.read(offset, size)
            assert (answer.resp, answer.data) == (AxiResp.SLVERR, bytes(size))
            assert await block.take_error() == error
        # Where a whole word is allowed, part of one is not.
        size -= bool(register and register.has_sw_writable)
        assert (await block.bus.write(offset, b"\xfe" * size)).resp == AxiResp.SLVERR
        assert await block.take_error() == error

    await block.command("DISCARD")
    await block.write("COMMAND", pack("COMMAND", opcode=0))
    assert await block.take_error() == "ORDER", "the first error is the one that stays"
    await block.command("LOAD_KEY")
    await block.reach("READY")
    assert await block.decapsulate(case.ct) == case.ss
