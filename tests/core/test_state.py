# SPDX-License-Identifier: Apache-2.0
"""What the toy core's netlist stores: nothing after a wipe, and a new sharing after each run."""

import numpy as np
import pytest

from msntrup.params import HASH_BYTES, PHASES
from msntrup.tvla.simulation.lanes import to_values
from msntrup.tvla.stimuli.host import wait_for


@pytest.mark.parametrize("phase", PHASES[PHASES.index("decode") :])
def test_a_wipe_leaves_no_trace(bench, phase):
    bench.host.reset()
    clean = bench.registers()
    bench.load_key()
    bench.send(ct=bench.case.ct)
    while PHASES[to_values(bench.simulator.read("phase_o"))[0]] != phase:
        bench.simulator.step(16)
    bench.simulator.step(int(bench.rng.integers(16)))
    assert (bench.registers() != clean).any()
    dirty = bench.zeroize()
    assert dirty and not any(dirty)
    assert (bench.registers() == clean).all()


def test_every_decapsulation_shares_the_key_anew(bench):
    bench.host.reset()
    bench.load_key()

    def stored_key():
        bench.send(ct=bench.case.ct)
        shares = bench.key_written_in_decode()
        assert bench.host.receive("ss", HASH_BYTES)[0].tobytes() == bench.case.ss
        return shares

    before = stored_key()
    for _ in range(2):
        after = stored_key()
        assert (after[0] ^ after[1] == before[0] ^ before[1]).all()
        flips = np.unpackbits((after ^ before)[0].astype(np.uint8)[..., None], axis=-1).mean(axis=1)
        assert ((flips > 0.35) & (flips < 0.65)).all()
        before = after


def test_the_hash_keeps_no_share_of_a_secret_that_was_taken(bench):
    named = [nets for name, nets in bench.circuit.signals.items() if name.startswith("u_sha512.")]
    registers = np.intersect1d(np.concatenate(named), bench.circuit.flops.q).astype(np.int32)

    def depends_on_masks():
        lanes = bench.simulator.read(registers)
        return (lanes.any(axis=-1) & (~lanes).any(axis=-1)).any()

    bench.host.reset()
    bench.load_key()
    bench.send(ct=bench.case.ct)
    wait_for(bench.simulator, "ss_valid_o")
    assert depends_on_masks()
    bench.host.receive("ss", HASH_BYTES)
    wait_for(bench.simulator, "ct_ready_o")
    assert not depends_on_masks()


def test_no_assertion_reaches_the_netlist(bench):
    """They recombine shares. Each is an instance of a module that exists only for them."""
    modules = {instance.module for instance in bench.circuit.instances}
    assert "msntrup_hpc2_leaf" in modules
    assert not [name for name in (*modules, *bench.circuit.signals) if "assert" in name]
    assert not [name for name in bench.circuit.signals if name.endswith(".expected")]
