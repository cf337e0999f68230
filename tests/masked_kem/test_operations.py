# SPDX-License-Identifier: Apache-2.0
"""The masked KEM under Verilator: the toy set, and at full size known answers and pqcrypto."""

import importlib
import os
import random
from contextlib import contextmanager

import pytest

from msntrup import model
from msntrup.design import load_design
from msntrup.explore.cycles import cycles
from msntrup.explore.space import Setting, core_of
from msntrup.model import nist
from msntrup.params import PARAM_SETS
from msntrup.sim import Simulation
from msntrup.sim.masked_kem import MaskedKem

from ..kem.test_full_kem import REAL_SETS, published, record

TOY = PARAM_SETS["toy"]


@contextmanager
def running(name, order=1, replay=False, **options):
    design = load_design("kem", order, name)
    with Simulation(design, seed=1, **options) as core:
        core.reset()
        yield MaskedKem(design, core, replay), core


def test_keys_ciphertexts_and_secrets_are_the_models_under_stalls():
    source = random.Random(1).randbytes
    with running("toy", stall=0.3) as (kem, core):
        for key in kem.keys([source] * 6):
            fields, _ = record(kem, core, key, source)
            spoilt = bytes([fields["ct"][0] ^ 1]) + fields["ct"][1:]
            assert core.decaps(spoilt).ss == model.decaps(TOY, fields["sk"], spoilt)


def test_only_a_retry_changes_the_time():
    source = random.Random(2).randbytes
    zero = [(2**31).to_bytes(4, "little") * TOY.p]

    def failing_first(count):
        return zero.pop() if zero else source(count)

    with running("toy") as (kem, core):
        retried, *others = (
            record(kem, core, key, source)[1] for key in kem.keys([failing_first, *[source] * 5])
        )
    assert retried[0] > min(others)[0] and {each[1:] for each in others} == {retried[1:]}
    assert others.count(min(others)) > 2


def test_hard_cases_decapsulate():
    cases = list(model.edge_cases(TOY))
    with running("toy") as (_, core):
        assert [run.ss for run in core.decaps_cases(cases)] == [case.ss for case in cases]


def test_it_recovers_from_a_zeroize_without_an_alert():
    rng = random.Random(3)
    with running("toy") as (kem, core):
        for key in kem.keys([rng.randbytes] * 10):
            fields, (*_, whole) = record(kem, core, key, rng.randbytes)
            core.decaps(fields["ct"], limit=rng.randrange(whole))


@pytest.mark.signoff
@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("name", REAL_SETS)
def test_a_known_answer_and_pqcrypto(shared, name, order):
    peer = importlib.import_module(f"pqcrypto.kem.sntrup_{PARAM_SETS[name].p}")
    (expected,), (source,) = published(shared, name, 1), nist.generators(PARAM_SETS[name], 1)
    with running(name, order, replay=True) as (kem, core):
        assert record(kem, core, kem.key(source), source)[0] == expected
        core.zeroize()
        kem = MaskedKem(load_design("kem", order, name), core)
        ciphertext, secret = peer.encaps(kem.key(os.urandom).values["pk"])
        assert core.decaps(ciphertext).ss == secret
        public, private = peer.keygen()
        sent = kem.encaps(public, os.urandom).values
        assert peer.decaps(private, sent["ct"]) == sent["ss"]


@pytest.mark.signoff
def test_record_70_of_sntrup653_draws_g_twice():
    *_, usual, retried = nist.generators(PARAM_SETS["sntrup653"], 71)
    with running("sntrup653", replay=True) as (kem, _):
        first, second = kem.keys([usual, retried])
    assert second.matches and second.phases["sample_small"] == 2 * first.phases["sample_small"]


@pytest.mark.signoff
def test_the_cycles_of_sntrup761():
    """Its checks for faults add under 5 % to a decapsulation by the core with the same units."""
    source = random.Random(4).randbytes
    with running("sntrup761") as (kem, core):
        _, counts = record(kem, core, kem.key(source), source)
    print(counts)
    alone = cycles(core_of(761, Setting(3, 20, 64, 32, 1, 1, overlap=1)))
    assert counts[0] <= 550_000 and counts[1] <= 45_000 and counts[2] <= 1.05 * alone
