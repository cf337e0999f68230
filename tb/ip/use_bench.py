# SPDX-License-Identifier: Apache-2.0
"""The block as its manual describes it."""

import random

import cocotb
from block import (
    COMMON_REGISTERS,
    EVALUATION,
    ORDER,
    PARAMS,
    REGISTERS,
    SEED_WORDS,
    Block,
    accepted_case,
    as_words,
    flipped,
    pack,
    split_key,
)
from cocotb.triggers import RisingEdge

from msntrup import model
from msntrup.params import HASH_BYTES

test = cocotb.test(timeout_time=400_000)


@test
async def vectors_accepted_and_rejected(dut):
    block, case = await Block.start(dut), accepted_case()
    await block.load_key(case.sk)
    spoilt = flipped(case.ct, random.randrange(8 * len(case.ct)))
    assert await block.decapsulate(spoilt) == model.decaps(PARAMS, case.sk, spoilt) != case.ss
    assert await block.decapsulate(case.ct) == case.ss


@test
async def identity_and_reset_values(dut):
    block = await Block.start(dut)
    await block.write("INTERRUPT_STATE", pack("INTERRUPT_STATE", done=1))
    sizes = {"secret_bytes": PARAMS.sk_stream_bytes, "public_bytes": PARAMS.pk_stream_bytes}
    from_hardware = {
        "IDENTITY": {"evaluation": EVALUATION, "kem": 0},
        "PARAMETERS": {"p": PARAMS.p, "order": ORDER},
        "KEY_SIZE": sizes,
        "DATA_SIZE": {"ciphertext_bytes": PARAMS.ciphertext_bytes, "secret_bytes": HASH_BYTES},
        "STATUS": {"state": "EMPTY", "seeded": 1, "reseeding": 1, "wants_entropy": 0},
        "SHARED_SECRET": {"data": 0},
    }
    for name, register in COMMON_REGISTERS.items():
        if register.has_sw_readable:
            resets = {part.inst_name: part.get_property("reset") for part in register.fields()}
            assert await block.read(name) == pack(name, **resets | from_hardware.get(name, {}))


@test
async def interrupts_follow_their_enables(dut):
    block = await Block.start(dut)
    done, error = (pack("INTERRUPT_STATE", **{name: 1}) for name in ("done", "error"))

    async def expect(events, level):
        assert (await block.read("INTERRUPT_STATE"), dut.irq_o.value) == (events, level)

    await expect(done, 0)
    await block.write("INTERRUPT_ENABLE", pack("INTERRUPT_ENABLE", error=1))
    await expect(done, 0)
    await block.command("DECAPSULATE")
    await expect(done | error, 1)
    await block.write("INTERRUPT_STATE", error)
    await expect(done, 0)
    await block.write("INTERRUPT_ENABLE", pack("INTERRUPT_ENABLE", done=1))
    assert await block.get("INTERRUPT_ENABLE", "done")
    await expect(done, 1)
    await block.write("INTERRUPT_STATE", done)
    await block.write_key(*split_key(accepted_case().sk))
    await block.command("LOAD_KEY")
    await expect(0, 0)
    await RisingEdge(dut.irq_o)
    assert await block.get("STATUS", "state") == "READY"


@test
async def sideload_ports_bypass_software(dut):
    block, case = await Block.start(dut, seeded=False), accepted_case()
    await block.send("entropy", as_words(random.randbytes(4 * SEED_WORDS)))
    await block.idle(20)
    shares, public = split_key(case.sk)
    sender = cocotb.start_soon(block.send_sideload_key(shares))
    await block.write("PUBLIC_KEY", *as_words(public))
    assert not sender.done()
    await block.command("LOAD_SIDELOAD_KEY")
    await block.reach("READY")

    await block.submit(case.ct, "DECAPSULATE_TO_SIDELOAD")
    await RisingEdge(dut.sideload_secret_valid_o)
    assert (await block.read("SHARED_SECRET"), await block.take_error()) == (0, "ORDER")
    assert await block.receive_sideload_secret() == case.ss
    await block.reach("READY")
    assert (await block.read("SHARED_SECRET"), await block.take_error()) == (0, "ORDER")


@test
async def only_evaluation_blocks_switch_masks_off(dut):
    block = await Block.start(dut)
    await block.bus.write(REGISTERS["EVALUATION"].address_offset, b"\xff" * 4)
    assert await block.take_error() == ("NONE" if EVALUATION else "ACCESS")
    assert await block.get("EVALUATION", "masks_off") == EVALUATION
    assert (dut.core_rnd.value == 0) == EVALUATION
    await block.pulse("rst_ni", 0)
    assert dut.core_rnd.value != 0
