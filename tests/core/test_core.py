# SPDX-License-Identifier: Apache-2.0
"""The masked core under Verilator, from a random power-up state."""

import importlib
import random
from itertools import product

import pytest

from msntrup import model
from msntrup.design import load_design
from msntrup.params import PARAM_SETS
from msntrup.sim import Simulation

TOY = PARAM_SETS["toy"]
OTHER_SETS = [name for name in PARAM_SETS if name not in ("toy", "sntrup761")]
CYCLES = {
    "default": 44_986,
    "small": 161_782,
    "fast": 23_782,
    "balanced": 26_661,
    "fastest": 17_569,
}

# Several sweeps of both products, the last partly filled, and a reducer that shares random bits.
NARROW = {"RqTaps": 2, "RqRows": 4, "R3Lanes": 8, "HashWidth": 16, "ReducerSharing": 2}
OVERLAPPED = {"RqRows": 4, "R3Lanes": 8, "HashRound": 10, "Overlap": 1, "Blinded": 1}


def all_outside_vectors(msntrup, shared, name, *options):
    files = [shared / "vectors" / f"{name}{kind}.rsp" for kind in ("", "-edge")]
    (cycles,) = {msntrup("decaps", "--kat", file, "--json", *options).cycles for file in files}
    return cycles


def test_known_answer_takes_the_documented_cycles(msntrup):
    assert msntrup("decaps", "--json").cycles == CYCLES["default"]


@pytest.mark.parametrize(("file", "count"), [("sntrup761.rsp", 3), ("sntrup761-edge.rsp", 100)])
def test_outside_vectors(msntrup, shared, file, count):
    ran = msntrup("decaps", "--kat", shared / "vectors" / file, "--count", count, "--json")
    assert ran.cycles == CYCLES["default"]


def test_one_key_serves_fresh_ciphertexts_of_pqcrypto():
    peer = importlib.import_module("pqcrypto.kem.sntrup_761")
    public_key, secret_key = peer.keygen()
    with Simulation(load_design("core"), seed=1, stall=0.3) as core:
        core.reset()
        core.load_key(secret_key)
        for flip in (0, 1, 0):
            ciphertext = bytearray(peer.encaps(public_key)[0])
            ciphertext[500] ^= flip
            expected = peer.decaps(secret_key, bytes(ciphertext))
            assert core.decaps(bytes(ciphertext)).ss == expected, (secret_key, ciphertext)


@pytest.mark.parametrize(
    ("order", "overrides"),
    [(1, {}), (2, NARROW), (1, OVERLAPPED)],
    ids=["default", "narrow", "overlapped"],
)
class TestToy:
    @pytest.fixture
    def design(self, order, overrides):
        return load_design("core", order=order, params="toy", overrides=overrides)

    def test_hard_and_random_cases_take_one_time(self, design):
        cases = [*model.edge_cases(TOY), *model.random_cases(TOY, 20, random.Random(1).randbytes)]
        with Simulation(design, seed=1) as core:
            runs = list(core.decaps_cases(cases))
        assert [run.ss for run in runs] == [case.ss for case in cases]
        assert len({tuple(run.phases.items()) for run in runs}) == 1

    def test_the_secret_leaves_in_new_shares_each_time(self, design):
        (case,) = model.random_cases(TOY, 1, random.Random(2).randbytes)
        with Simulation(design, seed=2, stall=0.5) as core:
            runs = list(core.decaps_cases([case] * 3))
        assert {run.ss for run in runs} == {case.ss}
        shares = {share for run in runs for share in run.shares}
        assert len(shares - {case.ss}) == 3 * (design.order + 1)

    def test_recovers_from_a_wipe_in_any_cycle(self, design):
        rng = random.Random(3)
        with Simulation(design, seed=3, stall=0.1) as core:
            core.reset()
            for index, case in enumerate(model.random_cases(TOY, 40, rng.randbytes)):
                core.load_key(case.sk)
                run = core.decaps(case.ct)
                assert run.ss == case.ss
                # The products come first and are short, so half of the wipes aim there.
                core.decaps(case.ct, limit=rng.randrange(run.cycles // rng.choice((1, 8))))
                if index % 5 == 0:
                    core.zeroize()
                    core.load_key(case.sk, limit=rng.randrange(1000))
                wipe = core.reset if index % 2 else core.zeroize
                assert wipe().cycles == design.constants["WipeCycles"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("RqTaps=5", "RqTaps must be 2, 3 or 4"),
        ("RqRows=0", "RqRows must be 1 or more"),
        ("R3Lanes=1", "R3Lanes 2 or more"),
        ("HashWidth=24", "must be 8, 16, 32 or 64"),
        ("ReducerSharing=3", "ReducerSharing must be 1, 2, 4 or 8"),
        ("R3Group=0", "R3Group must be 1 or more"),
        ("Hardened=2", "Hardened must be 0 or 1"),
        ("R3Split=2", "R3Split must be 0 or 1"),
        ("HashRound=9", "HashRound must be 0, or 10 or 11 at HashWidth 32"),
        ("Overlap=2", "Overlap must be 0 or 1"),
        ("Blinded=2", "Blinded must be 0 or 1"),
    ],
)
def test_illegal_widths_are_refused(msntrup, setting, message):
    ran = msntrup("decaps", "--params", "toy", "--set", setting)
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.signoff
@pytest.mark.parametrize(
    ("config", "order"), [*product(CYCLES, [1]), *product(("default", "balanced"), (2, 3))]
)
def test_all_vectors_of_sntrup761(msntrup, shared, config, order):
    options = ("--config", config, "--order", order)
    assert all_outside_vectors(msntrup, shared, "sntrup761", *options) == CYCLES[config]


@pytest.mark.signoff
@pytest.mark.parametrize("config", ["default", "balanced"])
@pytest.mark.parametrize("name", OTHER_SETS)
def test_all_vectors_of_the_other_sets(msntrup, shared, name, config):
    assert all_outside_vectors(msntrup, shared, name, "--config", config) < 3 * CYCLES[config]


@pytest.mark.signoff
def test_all_vectors_with_blinded_reencryption(msntrup, shared):
    options = ("--config", "balanced", "--set", "Blinded=1")
    assert all_outside_vectors(msntrup, shared, "sntrup761", *options) == 36_863


@pytest.mark.signoff
def test_all_vectors_of_the_control_without_hardening(msntrup, shared):
    assert all_outside_vectors(msntrup, shared, "sntrup761", "--set", "Hardened=0") == 43_828


@pytest.mark.signoff
def test_order_seven(msntrup):
    assert msntrup("decaps", "--order", 7, "--json").cycles == CYCLES["default"]


@pytest.mark.signoff
@pytest.mark.parametrize(
    "settings",
    [
        ("RqTaps=4", "RqRows=3", "R3Lanes=2", "HashWidth=8", "ReducerSharing=8"),
        ("RqTaps=2", "RqRows=1", "R3Lanes=500", "HashWidth=64"),
        ("RqTaps=2", "RqRows=1", "R3Lanes=2", "HashWidth=8", "ReducerSharing=8", "R3Group=1"),
        ("RqTaps=2", "RqRows=3", "R3Lanes=10", "HashWidth=8", "R3Group=3"),
    ],
)
def test_extreme_widths(msntrup, settings):
    options = [word for setting in settings for word in ("--set", setting)]
    assert msntrup("decaps", "--params", "toy", "--edge-cases", "--json", *options).cycles
