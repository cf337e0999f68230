# SPDX-License-Identifier: Apache-2.0
"""The hardening: what it costs in rows and lanes, and what it does to the toy core's netlist."""

import numpy as np
import pytest

from msntrup.design import load_design
from msntrup.params import PHASES
from msntrup.tvla.simulation.lanes import to_values

CHOICE = "u_rq.u_multiplier.u_filter.gen_row[{}].u_row.choice_q"
TAPS = "u_r3.u_filter.tap_nonzero_q"
COPY = "u_r3.u_filter.gen_groups.u_chain.gen_link[{}].u_refresh.z_o"


@pytest.mark.parametrize(
    ("options", "bits"),
    [
        ({}, 305),
        ({"config": "small"}, 94),
        ({"config": "fast"}, 918),
        ({"order": 3}, 6 * 305),
        ({"params": "sntrup1277"}, 305),
        ({"overrides": {"Hardened": 0}}, 305),
        ({"overrides": {"R3Group": 1}}, 305),
        ({"overrides": {"R3Lanes": 128}}, 397),
        ({"overrides": {"RqTaps": 4, "RqRows": 33}}, 522),
    ],
)
def test_the_random_input_keeps_its_width(options, bits):
    assert load_design("core", **options).random_bits == bits


@pytest.mark.parametrize(
    ("config", "hardened", "rows", "lanes", "group"),
    [("default", 1, 20, 64, 2), ("default", 0, 20, 85, 85), ("small", 1, 6, 14, 2)],
)
def test_rows_and_lanes_pay(config, hardened, rows, lanes, group):
    constants = load_design("core", config=config, overrides={"Hardened": hardened}).constants
    assert (constants["Rows"], constants["Lanes"], constants["Group"]) == (rows, lanes, group)


def watch(bench, phase, start, names, cycles=8):
    """Sharings from `start` cycles into a phase, as [name, cycle, share, bit, lane]."""
    bench.host.reset()
    bench.load_key()
    bench.send(ct=bench.case.ct)
    while PHASES[to_values(bench.simulator.read("phase_o"))[0]] != phase:
        bench.simulator.step()
    bench.simulator.step(start)
    nets = np.concatenate([bench.circuit.signals[name] for name in names])
    words = []
    for _ in range(cycles):
        words.append(bench.simulator.read(nets))
        bench.simulator.step()
    bits = np.unpackbits(np.array(words), axis=-1)
    return bits.reshape(cycles, len(names), 2, -1, bits.shape[-1]).swapaxes(0, 1)


def values(sharings):
    return sharings[:, :, 0] ^ sharings[:, :, 1]


def are_fair(bits):
    """Every bit is set in about half of the lanes."""
    return (abs(bits.mean(axis=-1) - 0.5) < 0.12).all()


def is_remasked(sharings):
    assert (values(sharings) == values(sharings)[:, :1]).all(), "the value must rest"
    return are_fair(sharings[:, 1:] ^ sharings[:, :-1])


def choices(bench):
    return [CHOICE.format(row) for row in range(bench.design.constants["Rows"])]


@pytest.mark.parametrize("phase", ["multiply_f", "multiply_h"])
def test_a_resting_choice_is_remasked_in_every_cycle(bench, phase):
    sharings = watch(bench, phase, 16, choices(bench))
    assert values(sharings).any()
    assert is_remasked(sharings)


def test_a_resting_tap_is_remasked_in_every_cycle(bench):
    sharings = watch(bench, "multiply_ginv", 36, [TAPS])
    held = values(sharings)
    assert held.any() and (held[:, 1:] == held[:, :-1]).mean() > 0.8, "the lanes load in turn"
    assert are_fair(sharings[:, 1:] ^ sharings[:, :-1])


@pytest.mark.parametrize("phase", ["decode", "reduce", "multiply_ginv"])
def test_idle_rows_switch_on_a_sharing_of_zero(bench, phase):
    sharings = watch(bench, phase, 8, choices(bench))
    assert not values(sharings).any()
    assert is_remasked(sharings)


def test_each_group_has_its_own_sharing_a_cycle_later(bench):
    groups = -(-bench.design.constants["Lanes"] // bench.design.constants["Group"])
    copies = watch(bench, "multiply_ginv", 20, [COPY.format(g) for g in range(1, groups)])
    assert values(copies).any()
    assert (values(copies)[1:, 1:] == values(copies)[:-1, :-1]).all()
    assert are_fair(copies[1:, 1:] ^ copies[:-1, :-1])


def test_without_random_bits_nothing_is_remasked(bench, request):
    request.addfinalizer(lambda: bench.simulator.randomize(["rnd_i"]))
    bench.simulator.randomize([])
    bench.simulator.drive("rnd_i", 0)
    assert not is_remasked(watch(bench, "multiply_f", 16, choices(bench)))


def test_nothing_switches_while_the_core_waits_for_a_ciphertext(bench):
    bench.host.reset()
    bench.load_key()
    bench.simulator.step(100_000, until="ct_ready_o")
    bench.simulator.step(bench.design.constants["R3Span"] + 8)
    before = bench.registers()
    bench.simulator.step()
    assert (bench.registers() == before).all()
