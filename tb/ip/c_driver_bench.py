# SPDX-License-Identifier: Apache-2.0
"""The compiled C driver. It runs in a thread, and its bus accesses go to the simulated block."""

import ctypes
import os
import random
import re
from ctypes import CFUNCTYPE, POINTER, c_int, c_size_t, c_uint8, c_uint32, c_void_p

import cocotb
from block import (
    EVALUATION,
    PARAMS,
    REGISTERS,
    SHARES,
    Block,
    accepted_case,
    field,
    flipped,
    join,
    split_key,
)
from cocotb.task import bridge, resume

from msntrup import model
from msntrup.params import HASH_BYTES
from msntrup.rtl_masked.ip.generate import FOLDER

test = cocotb.test(timeout_time=2_000_000)

NAMES = {register.address_offset: name for name, register in REGISTERS.items()}
RESULTS = {code.value: code.name for code in field("ERROR", "code").get_property("encode")}
for name, number in re.findall(
    r"MSNTRUP_(\w+) = (-\d+)", (FOLDER / "msntrup_driver.h").read_text()
):
    RESULTS[int(number)] = name

Read = CFUNCTYPE(c_uint32, c_void_p, c_uint32)
Write = CFUNCTYPE(None, c_void_p, c_uint32, c_uint32)
Random = CFUNCTYPE(c_int, c_void_p, POINTER(c_uint8), c_size_t)


class Device(ctypes.Structure):
    _fields_ = (
        ("read", Read),
        ("write", Write),
        ("random", Random),
        ("context", c_void_p),
        ("max_polls", c_uint32),
        ("allow_evaluation", c_int),
        ("sizes", c_size_t * 4),
        ("is_kem", c_int),
        ("wait", c_void_p),
    )


class CDriver:
    """`before_read` maps a register to a coroutine function that may disturb the block.

    `flips` maps a register to the bits that the bus inverts in every word written to it.
    """

    def __init__(self, block):
        self.block, self.library = block, ctypes.CDLL(os.environ["DRIVER"])
        self.key_words, self.before_read, self.draws_left = [], {}, float("inf")
        self.flips, self.poll_cycles = {}, 150
        hooks = Read(resume(self._read)), Write(resume(self._write)), Random(self._random)
        self.device = Device(*hooks, max_polls=1000, allow_evaluation=EVALUATION)

    @classmethod
    async def start(cls, dut):
        driver = cls(await Block.start(dut, seeded=False))
        assert await driver.call("init") == "NONE"
        return driver

    async def _read(self, _, offset):
        if disturb := self.before_read.get(NAMES[offset]):
            await disturb()
        if NAMES[offset] == "STATUS" and self.poll_cycles:
            await self.block.idle(self.poll_cycles)
        return await self.block.read(NAMES[offset])

    async def _write(self, _, offset, word):
        if NAMES[offset] == "SECRET_KEY":
            self.key_words.append(word.to_bytes(4, "little"))
        await self.block.write(NAMES[offset], word ^ self.flips.get(NAMES[offset], 0))

    def _random(self, _, target, count):
        self.draws_left -= 1
        if self.draws_left >= 0:
            ctypes.memmove(target, random.randbytes(count), count)
        return self.draws_left < 0

    async def call(self, name, *buffers, secret=None):
        """Each of `buffers` goes with its length."""
        arguments = [item for buffer in buffers for item in (buffer, c_size_t(len(buffer)))]
        return RESULTS[await self.invoke(name, *arguments, *[secret] * bool(secret))]

    async def invoke(self, name, *arguments):
        """The number that the driver's function returns."""
        function = self.library[f"msntrup_{name}"]

        def blocking():
            return function(ctypes.byref(self.device), *arguments)

        return await bridge(blocking)()

    async def decapsulate(self, ciphertext):
        secret = ctypes.create_string_buffer(b"?" * HASH_BYTES, HASH_BYTES)
        return await self.call("decapsulate", ciphertext, secret=secret), secret.raw


def pieces(data, count):
    size = len(data) // count
    return [data[at : at + size] for at in range(0, len(data), size)]


@test
async def vectors_through_the_c_driver(dut):
    driver, case = await CDriver.start(dut), next(model.known_answers(PARAMS, 1))
    assert await driver.call("load_key", case.sk) == "NONE"
    secret, _ = model.split_secret_key(PARAMS, case.sk)
    shares = [share[: len(secret)] for share in pieces(b"".join(driver.key_words), SHARES)]
    assert join(shares) == secret and len({secret, bytes(len(secret)), *shares}) == SHARES + 2

    assert await driver.decapsulate(case.ct) == ("NONE", case.ss)
    spoilt = flipped(case.ct, random.randrange(8 * len(case.ct)))
    output = ctypes.create_string_buffer(SHARES * HASH_BYTES)
    assert await driver.call("decapsulate_shares", spoilt, output) == "NONE"
    assert join(pieces(output.raw, SHARES)) == model.decaps(PARAMS, case.sk, spoilt) != case.ss


@test
async def driver_takes_shares_and_sideloads(dut):
    driver, case = await CDriver.start(dut), accepted_case()
    shares, public = split_key(case.sk)
    assert await driver.call("load_key_shares", b"".join(shares), public) == "NONE"
    receiver = cocotb.start_soon(driver.block.receive_sideload_secret())
    assert await driver.call("decapsulate_to_sideload", case.ct) == "NONE"
    assert await receiver == case.ss

    case = accepted_case()
    shares, public = split_key(case.sk)
    cocotb.start_soon(driver.block.send_sideload_key(shares))
    assert await driver.call("load_sideload_key", public) == "NONE"
    await driver.block.write("CIPHERTEXT", 1, 2)  # left by a call that was abandoned
    assert await driver.decapsulate(case.ct) == ("NONE", case.ss)


@test
async def driver_reports_failures(dut):
    driver, case, zeros = await CDriver.start(dut), accepted_case(), bytes(HASH_BYTES)
    assert await driver.decapsulate(case.ct) == ("ORDER", zeros)
    driver.draws_left = 0
    assert await driver.call("reseed") == "NO_RANDOMNESS"
    assert await driver.call("load_key", case.sk) == "NO_RANDOMNESS"
    assert not driver.key_words
    driver.draws_left = float("inf")

    assert await driver.call("load_key", case.sk) == "NONE"
    assert await driver.call("load_key", case.sk[:-1]) == "WRONG_LENGTH"
    assert await driver.call("load_key", b"\x30" + case.sk[1:]) == "INVALID_KEY"
    assert await driver.decapsulate(case.ct + b"\0") == ("WRONG_LENGTH", zeros)
    driver.device.max_polls = 3
    assert await driver.decapsulate(case.ct) == ("TIMEOUT", zeros)
    driver.device.max_polls = 0

    async def zeroize_once_all_is_read():
        driver.before_read["STATUS"] = strike

    async def strike():
        driver.before_read.clear()
        await driver.block.pulse("zeroize_i")

    driver.before_read["SHARED_SECRET"] = zeroize_once_all_is_read
    assert await driver.decapsulate(case.ct) == ("INTERRUPTED", zeros)


@test
async def driver_knows_its_device(dut):
    driver = await CDriver.start(dut)
    driver.device.allow_evaluation = 0
    assert await driver.call("init") == ("EVALUATION_DEVICE" if EVALUATION else "NONE")
    driver.device.read = Read(lambda *_: 0xFFFF_FFFF)
    assert await driver.call("init") == "WRONG_DEVICE"
