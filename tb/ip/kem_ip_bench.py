# SPDX-License-Identifier: Apache-2.0
"""The KEM block, through the compiled C driver."""

import ctypes
import importlib
import random
from ctypes import CFUNCTYPE, c_int, c_size_t, c_uint32, c_void_p

import cocotb
from block import PARAMS, PERIOD, SHARES, accepted_case, flipped, join, pack, split_key
from c_driver_bench import RESULTS, CDriver, pieces
from cocotb.simtime import get_sim_time
from cocotb.task import resume
from cocotb.triggers import RisingEdge

from msntrup import model
from msntrup.model.keys import hash_public_key
from msntrup.params import HASH_BYTES

test = cocotb.test(timeout_time=8_000_000)

Wait = CFUNCTYPE(c_int, c_void_p)
KEY_BYTES = PARAMS.pk_stream_bytes - HASH_BYTES
LOCK_KEY, LOCK_SECRETS = pack("LOCK", key=1), pack("LOCK", secrets=1)
NO_SECRET = bytes(HASH_BYTES)


def buffer(size):
    return ctypes.create_string_buffer(b"?" * size, size)


class KemDriver(CDriver):
    """It sleeps until the interrupt, unless told to poll."""

    @classmethod
    async def start(cls, dut):
        dut.lock_i.value, dut.upset_i.value = 0, 0
        driver = await super().start(dut)
        driver.sleeps, driver.wait = 0, Wait(resume(driver._wait))
        driver.device.max_polls = 0
        await driver.invoke("use_interrupt", driver.wait)
        return driver

    async def _wait(self, _):
        self.sleeps += 1
        self.block.stall(False)
        if not self.block.dut.irq_o.value:
            await RisingEdge(self.block.dut.irq_o)
        return 0

    async def generate(self, locks=0):
        key = buffer(KEY_BYTES)
        result = await self.invoke("generate_key", c_uint32(locks), key, c_size_t(KEY_BYTES))
        return RESULTS[result], key.raw

    async def encapsulate(self, key):
        ciphertext, secret = buffer(PARAMS.ciphertext_bytes), buffer(HASH_BYTES)
        result = await self.call("encapsulate", key, ciphertext, secret=secret)
        return result, ciphertext.raw, secret.raw

    async def export(self):
        shares = buffer(SHARES * PARAMS.sk_stream_bytes)
        return await self.call("export_key_shares", shares), shares.raw


def cycles():
    return get_sim_time() // PERIOD


@test
async def a_generated_key_works_inside_and_outside(dut):
    driver = await KemDriver.start(dut)
    result, key = await driver.generate()
    assert result == "NONE" and driver.sleeps and dut.words_drawn.value
    ciphertext, secret = model.encaps(PARAMS, key, random.randbytes)
    assert await driver.decapsulate(ciphertext) == ("NONE", secret)

    result, shares = await driver.export()
    parts = pieces(shares, SHARES)
    assert result == "NONE" and join(parts) not in parts
    public = key + hash_public_key(key)
    whole = model.join_secret_key(PARAMS, join(parts), public)
    spoilt = flipped(ciphertext, 9)
    assert await driver.decapsulate(spoilt) == ("NONE", model.decaps(PARAMS, whole, spoilt))

    assert await driver.call("load_key_shares", shares, public) == "NONE"
    assert await driver.decapsulate(ciphertext) == ("NONE", secret)
    assert await driver.export() == ("LOCKED", bytes(len(shares)))


@test
async def encapsulation_leaves_the_key_alone(dut):
    driver, case = await KemDriver.start(dut), accepted_case()
    public, private = model.keygen(PARAMS, random.randbytes)
    for _ in range(2):
        result, ciphertext, secret = await driver.encapsulate(public)
        assert (result, secret) == ("NONE", model.decaps(PARAMS, private, ciphertext))
        assert await driver.call("load_key", case.sk) == "NONE"
    receiver = cocotb.start_soon(driver.block.receive_sideload_secret())
    ciphertext = buffer(PARAMS.ciphertext_bytes)
    assert await driver.call("encapsulate_to_sideload", public, ciphertext) == "NONE"
    assert await receiver == model.decaps(PARAMS, private, ciphertext.raw)
    assert await driver.decapsulate(case.ct) == ("NONE", case.ss)
    assert (await driver.encapsulate(public[1:]))[::2] == ("WRONG_LENGTH", NO_SECRET)


@test
async def locks_keep_secrets_off_the_bus(dut):
    driver = await KemDriver.start(dut)
    _, key = await driver.generate(LOCK_KEY)
    ciphertext, secret = model.encaps(PARAMS, key, random.randbytes)
    await driver.block.write("LOCK", 0)
    assert (await driver.export())[0] == "LOCKED"
    assert await driver.decapsulate(ciphertext) == ("NONE", secret)
    assert RESULTS[await driver.invoke("lock", c_uint32(LOCK_SECRETS))] == "NONE"
    assert await driver.decapsulate(ciphertext) == ("LOCKED", NO_SECRET)
    receiver = cocotb.start_soon(driver.block.receive_sideload_secret())
    assert await driver.call("decapsulate_to_sideload", ciphertext) == "NONE"
    assert await receiver == secret
    for register in ("SHARED_SECRET", "EXPORTED_KEY"):
        assert (await driver.block.read(register), await driver.block.take_error()) == (0, "ORDER")

    case = accepted_case()
    shares, public = split_key(case.sk)
    dut.lock_i.value = LOCK_SECRETS
    cocotb.start_soon(driver.block.send_sideload_key(shares))
    assert await driver.call("load_sideload_key", public) == "NONE"
    assert await driver.decapsulate(case.ct) == ("LOCKED", NO_SECRET)
    dut.lock_i.value = 0
    assert await driver.decapsulate(case.ct) == ("NONE", case.ss)


@test
async def the_self_test_passes_and_can_fail(dut):
    driver = await KemDriver.start(dut)
    dut.lock_i.value = LOCK_SECRETS
    drawn = int(dut.words_drawn.value)
    assert await driver.call("self_test") == "NONE"
    assert (await driver.block.get("STATUS", "state"), dut.words_drawn.value) == ("EMPTY", drawn)
    driver.flips["TEST_ENTROPY"] = 1 << 29
    assert await driver.call("self_test") == "SELF_TEST_FAILED"


@test
async def a_stopped_generator_raises_an_alert_that_stays(dut):
    driver, case = await KemDriver.start(dut), accepted_case()
    assert await driver.call("load_key", case.sk) == "NONE"
    dut.upset_i.value = 1
    assert await driver.decapsulate(case.ct) == ("ALERT", NO_SECRET)
    dut.upset_i.value = 0
    assert dut.alert_o.value and dut.irq_o.value
    assert await driver.call("zeroize") == "ALERT"
    assert await driver.block.read("SHARED_SECRET") == 0

    await driver.block.pulse("rst_ni", 0)
    assert await driver.call("init") == "NONE"
    assert await driver.decapsulate(case.ct) == ("ORDER", NO_SECRET)
    assert await driver.call("load_key", case.sk) == "NONE"
    assert await driver.decapsulate(case.ct) == ("NONE", case.ss)


@test
async def a_connection_with_pqcrypto(dut):
    """Prints its cycles, with a bus and entropy that never stall."""
    peer = importlib.import_module(f"pqcrypto.kem.sntrup_{PARAMS.p}")
    driver = await KemDriver.start(dut)
    driver.block.stall(False)
    driver.block.stall, driver.poll_cycles, dut.steady_i.value = lambda _: None, 0, 1

    began = cycles()
    result, key = await driver.generate()
    ciphertext, secret = peer.encaps(key)
    assert (result, await driver.decapsulate(ciphertext)) == ("NONE", ("NONE", secret))
    print(f"client: {cycles() - began:,} cycles")

    public, private = peer.keygen()
    began = cycles()
    result, ciphertext, secret = await driver.encapsulate(public)
    assert (result, secret) == ("NONE", peer.decaps(private, ciphertext))
    print(f"server: {cycles() - began:,} cycles")
