# SPDX-License-Identifier: Apache-2.0
"""The host of the IP block, on cocotbext-axi. It knows the registers from the SystemRDL file."""

import os
import random
from functools import reduce
from itertools import count
from operator import xor

from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, RisingEdge, Timer
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp

from msntrup import model
from msntrup.params import HASH_BYTES, param_set
from msntrup.rtl_masked.ip.generate import read_registers

ORDER, EVALUATION = int(os.environ["Order"]), int(os.environ["Evaluation"])  # noqa: SIM112
PARAMS = param_set(os.environ["P"])
SHARES = ORDER + 1
PERIOD = 2

REGISTERS = {register.inst_name: register for register in read_registers()}
KEM_BLOCK_FROM = REGISTERS["PEER_KEY"].address_offset
COMMON_REGISTERS = {k: v for k, v in REGISTERS.items() if v.address_offset < KEM_BLOCK_FROM}


def field(register, name):
    return REGISTERS[register].get_child_by_name(name)


def pack(register, **values):
    """A word from its fields, which may be given by their codes' names."""
    word = 0
    for name, value in values.items():
        codes = field(register, name).get_property("encode")
        word |= (codes[value].value if isinstance(value, str) else value) << field(
            register, name
        ).low
    return word


SEED_WORDS = field("PARAMETERS", "seed_words").get_property("reset")


def as_words(data):
    return [int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4)]


def join(shares):
    return bytes(reduce(xor, column) for column in zip(*shares, strict=True))


def split_key(secret_key):
    """Fresh shares of the key's secret part, and its public part."""
    secret, public = model.split_secret_key(PARAMS, secret_key)
    masks = [random.randbytes(len(secret)) for _ in range(ORDER)]
    return [join([secret, *masks]), *masks], public


def accepted_case():
    key_pair = model.keygen(PARAMS, random.randbytes)
    ciphertext, secret = model.encaps(PARAMS, key_pair[0], random.randbytes)
    return model.Case("accepted", key_pair[1], ciphertext, secret)


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


class Block:
    """All five channels stall at random."""

    def __init__(self, dut):
        self.dut = dut
        dut.rst_ni.value = 0
        for name in ("zeroize", "entropy_valid", "sideload_key_valid", "sideload_secret_ready"):
            dut[f"{name}_i"].value = 0
        Clock(dut.clk_i, PERIOD, impl="gpi").start(start_high=False)
        self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), dut.clk_i, dut.rst_ni, False)
        writes, reads = self.bus.write_if, self.bus.read_if
        writes.log.setLevel("WARNING")
        self.channels = [writes.aw_channel, writes.w_channel, writes.b_channel]
        self.channels += [reads.ar_channel, reads.r_channel]

    @classmethod
    async def start(cls, dut, seeded=True):
        block = cls(dut)
        await block.pulse("rst_ni", 0)
        block.stall(True)
        if seeded:
            await block.seed()
        await block.reach("EMPTY")
        return block

    def stall(self, on):
        for channel in self.channels:
            channel.set_pause_generator((random.random() < 0.4 for _ in count()) if on else None)
            channel.pause = False

    async def idle(self, cycles):
        """Python sleeps through these, unlike through stalls."""
        self.stall(False)
        await Timer(cycles * PERIOD)
        self.stall(True)

    async def pulse(self, pin, level=1):
        await FallingEdge(self.dut.clk_i)
        self.dut[pin].value = level
        await FallingEdge(self.dut.clk_i)
        self.dut[pin].value = 1 - level

    async def write(self, register, *words):
        for word in words:
            offset = REGISTERS[register].address_offset
            assert (await self.bus.write(offset, word.to_bytes(4, "little"))).resp == AxiResp.OKAY

    async def read(self, register):
        answer = await self.bus.read(REGISTERS[register].address_offset, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def get(self, register, name):
        """A field's value, or its code's name."""
        part = field(register, name)
        value = await self.read(register) >> part.low & (1 << part.width) - 1
        codes = part.get_property("encode")
        return {code.value: code.name for code in codes}[value] if codes else value

    async def take_error(self):
        code = await self.get("ERROR", "code")
        if code != "NONE":
            await self.write("ERROR", 0)
        return code

    async def seed(self):
        await self.write("SEED", *as_words(random.randbytes(4 * SEED_WORDS)))

    async def command(self, opcode):
        await self.write("COMMAND", pack("COMMAND", opcode=opcode))

    async def zeroize(self):
        await self.write("COMMAND", pack("COMMAND", zeroize=1))
        await self.reach("EMPTY")

    async def reach(self, expected):
        """Wait until the block is at rest, which must be in this state and without an error."""
        while (state := await self.get("STATUS", "state")) in ("WIPING", "BUSY"):
            await self.idle(200)
        assert (state, await self.take_error()) == (expected, "NONE")

    async def write_key(self, shares, public):
        for share in shares:
            await self.write("SECRET_KEY", *as_words(share))
        await self.write("PUBLIC_KEY", *as_words(public))

    async def load_key(self, secret_key):
        await self.write_key(*split_key(secret_key))
        await self.command("LOAD_KEY")
        await self.reach("READY")

    async def submit(self, ciphertext, opcode="DECAPSULATE"):
        await self.write("CIPHERTEXT", *as_words(ciphertext))
        await self.command(opcode)

    async def read_shares(self):
        await self.reach("SECRET")
        words = [await self.read("SHARED_SECRET") for _ in range(SHARES * HASH_BYTES // 4)]
        await self.reach("READY")
        data = b"".join(word.to_bytes(4, "little") for word in words)
        return [data[at : at + HASH_BYTES] for at in range(0, len(data), HASH_BYTES)]

    async def decapsulate(self, ciphertext):
        await self.submit(ciphertext)
        return join(await self.read_shares())

    async def send(self, stream, beats):
        """Drive a stream port, with pauses in which it shows other data."""
        valid, data = self.dut[f"{stream}_valid_i"], self.dut[f"{stream}_data_i"]
        for beat in beats:
            while True:
                await FallingEdge(self.dut.clk_i)
                valid.value = offered = random.random() < 0.6
                data.value = beat if offered else random.getrandbits(len(data))
                if offered and self.dut[f"{stream}_ready_o"].value:
                    break
        await FallingEdge(self.dut.clk_i)
        valid.value, data.value = 0, 0

    async def send_sideload_key(self, shares):
        beats = [int.from_bytes(bytes(column), "little") for column in zip(*shares, strict=True)]
        await self.send("sideload_key", beats)

    async def receive_sideload_secret(self):
        dut, beats = self.dut, []
        if not dut.sideload_secret_valid_o.value:
            await RisingEdge(dut.sideload_secret_valid_o)
        while len(beats) < HASH_BYTES:
            await FallingEdge(dut.clk_i)
            dut.sideload_secret_ready_i.value = ready = random.random() < 0.6
            if ready and dut.sideload_secret_valid_o.value:
                beats.append(int(dut.sideload_secret_data_o.value).to_bytes(SHARES, "little"))
        await FallingEdge(dut.clk_i)
        dut.sideload_secret_ready_i.value = 0
        return join(zip(*beats, strict=True))
