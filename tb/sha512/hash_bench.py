# SPDX-License-Identifier: Apache-2.0
"""cocotb tests of msntrup_sha512, against hashlib."""

import hashlib
import os
import random
from functools import reduce
from operator import xor

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import Timer, ValueChange, with_timeout
from driver import Driver, lower_clock

PERIOD = 2
BLOCK = 128
# The marker and the length fit up to 111 bytes; a digit and a word end after 1 to 8.
BOUNDARIES = [0, 1, 7, 8, 110, 111, 112, 113, 119, 120, 127, 128, 129, 239, 240, 256]
ROUND_CYCLES = {8: 49, 16: 25, 32: 14, 64: 13}
THOROUGH = bool(os.environ.get("THOROUGH"))


class Host(Driver):
    """Masks and unmasks bytes. The clock runs by itself, so a long wait costs no Python."""

    @classmethod
    async def start(cls, dut):
        host = cls(dut)
        lower_clock(dut.clk_i)
        host.shares = host.get("Order") + 1
        host.digest_bytes = host.get("DigestBytes")
        host.round_cycles = host.get("RoundCycles") or ROUND_CYCLES[host.get("DigitWidth")]
        host.wipe_cycles = int(dut.u_dut.WipeCycles.value)
        host.drain_cycles = int(dut.u_dut.DrainCycles.value)
        host.set(rst_ni=0, zeroize_i=0, msg_valid_i=0, msg_end_i=0, msg_data_i=0, digest_ready_i=0)
        await Timer(PERIOD)
        Clock(dut.clk_i, PERIOD, impl="gpi").start(start_high=False)
        await host.pulse("rst_ni", 0)
        await host.wait_for("zeroize_done_o")
        return host

    @property
    def now(self):
        return get_sim_time() // PERIOD

    async def tick(self, count=1):
        await Timer(count * PERIOD)

    async def wait_for(self, name, level=1, limit=20_000):
        began = self.now
        while self.get(name) != level:
            await with_timeout(ValueChange(self.io[name]), limit * PERIOD)
            await Timer(PERIOD // 2)
        return self.now - began

    def mask(self, byte):
        masks = random.randbytes(self.shares - 1)
        return int.from_bytes(masks + bytes([reduce(xor, masks, byte)]))

    async def send_bytes(self, message, stall=0.0):
        await self.send("msg", map(self.mask, message), stall)

    async def close(self):
        self.set(msg_end_i=1)
        await self.send_bytes(random.randbytes(1))
        self.set(msg_end_i=0)

    async def take_digest(self, stall=0.0):
        """The digest's sharings."""
        sharings = []
        for _ in range(self.digest_bytes):
            await self.wait_for("digest_valid_o")
            offered = self.get("digest_data_o")
            while random.random() < stall:
                await self.tick()
                assert (self.get("digest_valid_o"), self.get("digest_data_o")) == (1, offered)
            await self.pulse("digest_ready_i")
            sharings.append(offered.to_bytes(self.shares))
        assert not self.get("digest_valid_o")
        return sharings

    async def check_digest(self, message, stall=0.0):
        sharings = await self.take_digest(stall)
        digest = bytes(reduce(xor, sharing) for sharing in sharings)
        assert digest == hashlib.sha512(message).digest()[: self.digest_bytes], len(message)
        return sharings

    async def check(self, message, stall=0.0):
        await self.send_bytes(message, stall)
        await self.close()
        return await self.check_digest(message, stall)

    async def settled_state(self):
        """All state, once the last random bits have left the gadgets. It must stay as it is."""
        await self.tick(self.drain_cycles)
        assert not self.get("busy_o")
        before = self.state()
        await self.tick(3)
        assert not self.changes_since(before)
        return before


@cocotb.test()
async def padding_boundaries(dut):
    host = await Host.start(dut)
    for length in range(2 * BLOCK + 2) if THOROUGH else BOUNDARIES:
        await host.check(random.randbytes(length))


@cocotb.test()
async def one_and_two_blocks(dut):
    host = await Host.start(dut)
    for length in (0, 112):
        await host.check(random.randbytes(length), stall=0.3)


@cocotb.test()
async def cycle_count(dut):
    host = await Host.start(dut)
    for length, blocks in ((65, 1), (192, 2)):
        began = host.now
        await host.check(random.randbytes(length))
        steps = 84 * blocks + 6
        streams = min(length + 1, BLOCK) + host.digest_bytes
        assert host.now - began == streams + steps * host.round_cycles + 7


@cocotb.test()
async def stalls(dut):
    host = await Host.start(dut)
    for stall in (0.5, 0.9) * (4 if THOROUGH else 1):
        await host.check(random.randbytes(random.randrange(BLOCK, 3 * BLOCK)), stall)


@cocotb.test()
async def late_blocks(dut):
    """The second block's last byte, or the end, comes around the time when the first is done."""
    host = await Host.start(dut)
    ends, stops = 84 * host.round_cycles, 90 * host.round_cycles
    delays = [ends + offset for offset in (-2, -1, 0, 1)] + [stops + step for step in (-1, 0, 3, 9)]
    for number, delay in enumerate(range(ends - 4, stops + 9) if THOROUGH else delays):
        message = random.randbytes(2 * BLOCK if number % 2 else BLOCK)
        await host.send_bytes(message[:BLOCK])
        began = host.now
        await host.send_bytes(message[BLOCK:-1])
        await host.tick(began + delay - host.now)
        await host.send_bytes(message[BLOCK:][-1:])
        await host.close()
        await host.check_digest(message)


@cocotb.test()
async def waits_change_nothing(dut):
    host = await Host.start(dut)
    message = random.randbytes(BLOCK + 9)
    await host.send_bytes(message[:5])
    assert not host.get("zeroize_done_o")
    await host.settled_state()
    await host.send_bytes(message[5:])
    await host.wait_for("busy_o", 0)
    await host.settled_state()
    await host.close()
    await host.wait_for("digest_valid_o")
    await host.settled_state()
    await host.check_digest(message)
    await host.settled_state()


@cocotb.test()
async def shares_are_fresh(dut):
    """Even a public message ends in shares that differ each time."""
    host = await Host.start(dut)
    first, second = [list(zip(*await host.check(b""), strict=True)) for _ in range(2)]
    assert len({*first, *second}) == 2 * host.shares


@cocotb.test()
async def wipe_at_any_cycle(dut):
    host = await Host.start(dut)
    wiped = await host.settled_state()
    assert all("1" not in value for path, value in wiped.items() if ".mem[" in path)

    began = host.now
    await host.check(bytes(BLOCK))
    whole = host.now - began
    moments = [5, BLOCK, whole - 2, *random.sample(range(1, whole), 60 if THOROUGH else 2)]
    if THOROUGH:
        moments += range(whole // 2, whole // 2 + host.round_cycles)
    for number, moment in enumerate(moments):
        hashing = cocotb.start_soon(host.check(random.randbytes(BLOCK)))
        await host.tick(moment)
        hashing.cancel()
        busy = host.get("busy_o")
        await (host.pulse("zeroize_i") if number % 2 else host.pulse("rst_ni", 0))
        host.set(msg_valid_i=0, msg_end_i=0, msg_data_i=0, digest_ready_i=0)
        assert not any(map(host.get, ("zeroize_done_o", "msg_ready_o", "digest_valid_o")))
        drained = await host.wait_for("busy_o", 0)
        assert drained == (host.drain_cycles if busy else 0)
        assert drained + await host.wait_for("zeroize_done_o") == host.wipe_cycles
        await host.tick(host.drain_cycles)
        assert not host.changes_since(wiped)
        await host.check(random.randbytes(random.randrange(20)))


@cocotb.test()
async def long_message(dut):
    """The longest that LengthBits allows, or one whose length needs three bytes."""
    host = await Host.start(dut)
    await host.check(random.randbytes(min(2 ** host.get("LengthBits") - 1, 8200)))
