# SPDX-License-Identifier: Apache-2.0
"""The KEM's checks for faults: aimed flips, and the campaigns of the results page."""

from collections import Counter

import numpy as np
import pytest

from msntrup.design import load_design
from msntrup.faults.campaign import Campaign
from msntrup.faults.effects import DANGEROUS, Effect
from msntrup.faults.golden import choose_sequence
from msntrup.faults.replay import FAULTY_LANES, Fault
from msntrup.netlists.synthesis import synthesize
from msntrup.tvla.simulation.program import compile_circuit
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.host import LaneHost

from ..editor import Editor
from ..faults.test_effects import flop

DESIGN = load_design("kem", params="toy", config="small")
CONTROL = "gen_control[0].u_control.u_schedule"
OPERAND = "u_rq.u_multiplier.u_operand.gen_stream[0]"
SPOTS = {
    "accept": ("u_tally.equal_o", 0, "session_key", 0),
    "owner": (f"{CONTROL}.owners_o", 2, "multiply_f", 20),
    "count": (f"{CONTROL}.count_o", 3, "encode", 2),
    "step": (f"{CONTROL}.step_o", 0, "compare", 9),
    "digest's place": ("u_bytes.u_sequencer.message_q", 5, "multiply_h", 20),
    "stored h": (f"{OPERAND}.gen_polynomial[1].u_ram.gen_share[0].u_ram.mem[16]", 10, "decode", 0),
    "idle sweep": ("u_rq.u_multiplier.positions", 7, "decode", 0),
    "idle decoder": ("u_store.u_decoder.start", 4, "load_secret", 2),
    "idle hash": ("u_bytes.u_sequencer.offer_q", 0, "load_ciphertext", 2),
    "wipe": (f"{CONTROL}.u_wipe.wipe_o", 6, "wipe", 10),
}
SIGNOFF = {
    "toy decaps": ("--params", "toy", "--injections", 120_000),
    "toy keygen": ("--params", "toy", "--operation", "keygen,export", "--injections", 40_000),
    "toy encaps": ("--params", "toy", "--operation", "encaps", "--injections", 40_000),
    "sntrup761 decaps": ("--injections", 50_000),
}


@pytest.fixture(scope="module")
def campaign():
    sequence = choose_sequence(DESIGN, None)
    return Campaign(synthesize(DESIGN, "asic"), DESIGN, sequence, seed=1)


@pytest.mark.parametrize("spot", SPOTS)
def test_a_flip_that_harms_the_core_is_detected(campaign, spot):
    name, bit, phase, cycle = SPOTS[spot]
    fault = Fault(flop(campaign, name, bit), campaign.golden.phases[phase][cycle])
    assert set(campaign.replay.run([fault] * 12)) == {Effect.DETECTED}


def test_a_flip_in_any_decoded_coefficient_is_detected(campaign):
    spot = flop(campaign, "u_store.u_decoder.value_o")
    effects = campaign.replay.run([Fault(spot, at) for at in campaign.golden.phases["decode"]])
    assert Counter(effects).keys() == {Effect.DETECTED, Effect.HARMLESS}
    assert effects.count(Effect.DETECTED) >= DESIGN.params.p


def test_a_faulty_inversion_is_detected_but_a_faulty_product_may_cost_a_retry():
    sequence = choose_sequence(DESIGN, "keygen")
    campaign = Campaign(synthesize(DESIGN, "asic"), DESIGN, sequence, seed=1)
    cycles = campaign.golden.phases["invert_g"]

    def effects(name, bit):
        spot = flop(campaign, name, bit)
        return set(campaign.replay.run([Fault(spot, at) for at in cycles[:FAULTY_LANES]]))

    verdict = effects("u_public.u_r3_inverter.u_steps.gen_stage[7].u_step.delta_o", 2)
    assert Effect.DETECTED in verdict and verdict <= {
        Effect.DETECTED,
        Effect.WRONG,
        Effect.HARMLESS,
    }
    product = effects("u_r3.u_operand.term_o", 0)
    assert Effect.RETRIED in product and product.isdisjoint(DANGEROUS)


def alerts(circuit, random_bits=True):
    """Whether the alert comes while a key of zeros is loaded."""
    rng, simulator = np.random.default_rng(1), Simulator(compile_circuit(circuit))
    simulator.seed(rng)
    simulator.randomize(["rnd_i"] if random_bits else [])
    LaneHost(DESIGN, simulator, rng).reset()
    for stream in ("cmd", "sk", "pk"):
        simulator.drive(f"{stream}_valid_i", 1)
    simulator.step(4000)
    return bool(simulator.read("alert_o").all())


def test_a_stopped_generator_and_a_damaged_key_raise_the_alert():
    circuit = synthesize(DESIGN, "asic")
    assert not alerts(circuit)
    assert alerts(circuit, random_bits=False)
    ram = next(
        ram for ram in circuit.rams if circuit.cell_name(ram.cell).startswith("u_bytes.u_ram")
    )
    edit = Editor(circuit)
    damaged = ram.write_data.copy()
    damaged[3] = edit.gate(0b01, int(damaged[3]))
    edit.replace_ram(ram, write_data=damaged)
    assert alerts(edit.finish())


def dangerous(msntrup, tmp_path, *words):
    report = msntrup("faults", "kem", *words, "--seed", 1, "--out", tmp_path, "--json").json
    print(words, report["effects"], {key: report[key] for key in ("harmless", "detected")})
    return report["dangerous"]


@pytest.mark.signoff
@pytest.mark.parametrize("name", SIGNOFF)
def test_no_fault_is_dangerous_and_silent(msntrup, tmp_path, name):
    assert dangerous(msntrup, tmp_path, *SIGNOFF[name]) == 0


@pytest.mark.signoff
def test_some_are_without_the_checks(msntrup, tmp_path):
    words = "--params", "toy", "--set", "Protected=0", "--injections", 20_000
    assert dangerous(msntrup, tmp_path, *words) > 0
