"""cocotb tests of the plain core on the toy set, against the model."""

import random

import cocotb
from driver import Driver

from msntrup import model
from msntrup.params import HASH_BYTES, PHASES, param_set

TOY = param_set("toy")
# The lanes that the cores of core_bench.sv build.
LANES = (1, 3, 8, TOY.p)
# The cycles of a decapsulation outside the multiplier's sweeps.
OTHER_CYCLES = 1182


class Core(Driver):
    def __init__(self, dut, lanes):
        super().__init__(dut.gen_core[LANES.index(lanes)])
        self.phases = []

    async def tick(self, count=1):
        for _ in range(count):
            await super().tick()
            assert self.get("ss_valid_o") or self.get("ss_data_o") == 0
            if self.phases[-1:] != [phase := PHASES[self.get("phase_o")]]:
                self.phases.append(phase)

    async def wipe(self, port="zeroize_i"):
        """One cycle of reset or zeroize, in which the host drops its streams."""
        self.set(rst_ni=1, zeroize_i=0, sk_valid_i=0, pk_valid_i=0, ct_valid_i=0, ss_ready_i=0)
        self.set(sk_data_i=0, pk_data_i=0, ct_data_i=0)
        await self.pulse(port, level=int(port == "zeroize_i"))
        outputs = ("zeroize_done_o", "sk_ready_o", "pk_ready_o", "ct_ready_o", "ss_valid_o")
        for _ in range(int(self.io.u_dut.WipeCycles.value)):
            assert not any(map(self.get, outputs))
            await self.tick()
        assert self.get("zeroize_done_o") and self.get("sk_ready_o")

    async def load_key(self, secret_key, stall=0.0):
        secret, public = model.split_secret_key(TOY, secret_key)
        await self.send("sk", secret[:1], stall)
        assert not self.get("zeroize_done_o")
        await self.send("sk", secret[1:], stall)
        await self.send("pk", public, stall)
        await self.wait_for("ct_ready_o")

    async def decapsulate(self, ciphertext, stall=0.0):
        await self.send("ct", ciphertext, stall)
        secret = await self.receive("ss", HASH_BYTES, stall)
        await self.wait_for("ct_ready_o")
        return secret

    async def check(self, case):
        """Run a case on a wiped core, and return its cycles."""
        await self.load_key(case.sk)
        start = self.cycles
        assert await self.decapsulate(case.ct) == case.ss, case.label
        return self.cycles - start


async def powered_up(dut, lanes=8):
    core = Core(dut, lanes)
    await core.wipe("rst_ni")
    return core


def random_case():
    return model.random_cases(TOY, 1, random.randbytes)[0]


@cocotb.test
@cocotb.parametrize(lanes=LANES)
async def edge_cases_in_constant_time(dut, lanes):
    core = await powered_up(dut, lanes)
    cases = model.edge_cases(TOY)
    if lanes != 8:
        cases = [cases[0], *cases[-3:]]
    sweeps = -(-TOY.p // lanes)
    for case in cases:
        assert await core.check(case) - 3 * sweeps * (TOY.p + lanes) == OTHER_CYCLES
        await core.wipe()


@cocotb.test
async def one_key_serves_many_stalled_ciphertexts(dut):
    core = await powered_up(dut)
    public_key, secret_key = model.keygen(TOY, random.randbytes)
    await core.load_key(secret_key, stall=0.5)
    for valid in (True, False, True, True):
        ciphertext, _ = model.encaps(TOY, public_key, random.randbytes)
        if not valid:
            ciphertext = random.randbytes(len(ciphertext))
        secret = await core.decapsulate(ciphertext, stall=0.5)
        assert secret == model.decaps(TOY, secret_key, ciphertext)


@cocotb.test
async def ignores_streams_that_are_not_ready(dut):
    core, case = await powered_up(dut), random_case()
    core.set(ct_valid_i=1, ct_data_i=case.ct[0])
    await core.load_key(case.sk)
    core.set(sk_valid_i=1, sk_data_i=0xFF, pk_valid_i=1, pk_data_i=0xFF, ss_ready_i=1)
    assert await core.decapsulate(case.ct) == case.ss


@cocotb.test
async def names_its_phases(dut):
    core = await powered_up(dut)
    await core.check(random_case())
    merged = ("reduce", "encode", "compare")
    assert core.phases == [*(name for name in PHASES if name not in merged), "load_ciphertext"]


@cocotb.test
async def waits_without_moving(dut):
    core, case = await powered_up(dut), random_case()
    secret, public = model.split_secret_key(TOY, case.sk)
    for stream, data in (("sk", secret), ("pk", public), ("ct", case.ct)):
        for part in (data[:5], data[5:]):
            await core.wait_for(f"{stream}_ready_o")
            await core.check_quiescent()
            await core.send(stream, part)
    await core.wait_for("ss_valid_o")
    await core.check_quiescent()
    assert await core.receive("ss", HASH_BYTES) == case.ss
    await core.wait_for("ct_ready_o")
    await core.check_quiescent()


@cocotb.test
@cocotb.parametrize(lanes=(8, TOY.p))
async def wipe_in_any_phase_leaves_no_trace(dut, lanes):
    core = await powered_up(dut, lanes)
    clean = core.state()
    await core.check(random_case())
    for index, phase in enumerate(core.phases[1:]):
        await core.wipe()
        work = cocotb.start_soon(core.check(random_case()))
        while core.phases[-1] != phase:
            await core.io.clk_i.falling_edge
        for _ in range(random.randrange(1, 20)):
            await core.io.clk_i.falling_edge
        work.cancel()
        assert core.changes_since(clean)
        await core.wipe("rst_ni" if index % 2 else "zeroize_i")
        assert not core.changes_since(clean), phase
    await core.check(random_case())
