# SPDX-License-Identifier: Apache-2.0
"""Each fault's effect, against a model of the example and on known spots of the toy core."""

from itertools import product
from pathlib import Path

import pytest

from msntrup.design import load_design
from msntrup.faults.campaign import Campaign
from msntrup.faults.effects import Effect
from msntrup.faults.golden import choose_sequence
from msntrup.faults.instrument import Kind
from msntrup.faults.replay import Fault
from msntrup.netlists.synthesis import synthesize
from msntrup.tvla.simulation.lanes import to_values

GUARDED = str(Path(__file__).parents[2] / "verify/examples/guarded.toml")
KEY_WORD = "u_rq.u_multiplier.u_taps.u_ram.gen_share[1].u_ram.mem[8]"


def campaign_of(design, kind=Kind.FLIP, alerts=None):
    circuit = synthesize(design, "asic")
    return Campaign(circuit, design, choose_sequence(design, None), kind, alerts, seed=1)


def flop(campaign, signal, bit=0):
    return campaign.circuit.flops.q.tolist().index(campaign.circuit.signals[signal][bit])


def modelled(x, kind, bit, when):
    """guarded.sv without its guard. The state is {left, sum}, and start_i is high in cycle 0."""
    state = 0
    for cycle in range(200):
        if cycle == when or (cycle > when and kind is not Kind.FLIP):
            mask = 1 << bit
            state = {"flip": state ^ mask, "stuck-0": state & ~mask, "stuck-1": state | mask}[kind]
        left, total = divmod(state, 16)
        if cycle == 0:
            state = 6 * 16 + x
        elif left == 1:
            if cycle < 6:
                return Effect.SKIPPED
            if total != (x + 5) % 16:
                return Effect.WRONG
            return Effect.LATE if cycle > 6 else Effect.HARMLESS
        elif left:
            state = (left - 1) * 16 + (total + 1) % 16
    return Effect.HANG


@pytest.mark.parametrize("kind", Kind)
def test_every_fault_of_the_example_does_what_a_model_says(kind):
    campaign = campaign_of(load_design(GUARDED, overrides={"Guarded": 0}), kind)
    flops = [flop(campaign, "sum_q", bit) for bit in range(4)]
    flops += [flop(campaign, "left_q", bit) for bit in range(3)]
    drives = (move.drives for move in campaign.golden.tape.moves)
    x = next(to_values(each[port]) for each in drives for port in each if port.name == "x_i")
    cases = list(product(range(7), range(9))) * 7
    faults = [Fault(flops[bit], campaign.golden.first_cycle + when) for bit, when in cases]
    expected = [modelled(int(x[lane]), kind, *case) for lane, case in enumerate(cases)]
    assert campaign.replay.run(faults) == expected
    assert len(set(expected)) >= 3


def edited(folder, old, new, operations=None):
    """The example with one change to its source, and perhaps with other operations."""
    source = Path(GUARDED).with_suffix(".sv").read_text()
    assert old in source
    (folder / "guarded.sv").write_text(source.replace(old, new))
    text = Path(GUARDED).read_text()
    text = text.partition("[operations")[0] + operations if operations else text
    (folder / "edited.toml").write_text(text)
    return load_design(str(folder / "edited.toml"))


def test_data_outside_a_transfer_is_stray_unless_the_alert_is_up(tmp_path):
    operations = """
        [handshake]
        strict = true
        [streams]
        x = { valid = "start_i", data = "x_i" }
        y = { valid = "done_o", data = "y_o" }
        [operations.add]
        steps = [{ send = "x" }, { receive = "y" }]
    """
    design = edited(tmp_path, "y_o = done_o ?", "y_o = done_o || &left_q ?", operations)
    for alerts, effect in (({}, Effect.STRAY), ({"alert_o": 0}, Effect.DETECTED)):
        campaign = campaign_of(design, alerts=alerts)
        fault = Fault(flop(campaign, "left_q"), campaign.golden.first_cycle + 1)
        assert effect in campaign.replay.run([fault] * 16)


def test_an_alert_after_the_wrong_output_is_too_late(tmp_path):
    design = edited(tmp_path, "assign alert_o =", "always_ff @(posedge clk_i) alert_o <= rst_ni &&")
    campaign = campaign_of(design, alerts={"alert_o": 0})
    done = campaign.golden.first_cycle + 6
    faults = [Fault(flop(campaign, "sum_q"), cycle) for cycle in (done - 1, done, done + 1)]
    assert campaign.replay.run(faults) == [Effect.DETECTED, Effect.WRONG, Effect.DETECTED]


def test_a_stuck_random_bit_switches_a_gadgets_mask_off():
    campaign = campaign_of(load_design("hpc2"), Kind.STUCK_0)
    assert set(campaign.replay.run([Fault(flop(campaign, "u_leaf.rnd_q"), 0)] * 64)) == {
        Effect.UNMASKED
    }


@pytest.fixture(scope="module")
def core_effects():
    """The effects of each flip in twelve lanes, which hold every kind of ciphertext."""
    campaign = campaign_of(load_design("core", params="toy", config="small"))
    phases = campaign.golden.phases
    spots = {
        "accept": ("u_tally.equal_o", 0, phases["session_key"][0]),
        "owner": ("u_schedule.owners_o", 2, phases["multiply_f"][20]),
        "wipe": ("u_schedule.u_wipe.wipe_o", 6, phases["wipe"][10]),
        "count": ("u_schedule.count_o", 5, phases["decode"][2]),
        "key": (KEY_WORD, 0, phases["multiply_f"][0]),
        "spent key": (KEY_WORD, 0, phases["output"][0]),
        "output": ("u_schedule.count_o", 4, phases["output"][20]),
    }
    faults = [
        Fault(flop(campaign, name, bit), cycle)
        for name, bit, cycle in spots.values()
        for _ in range(12)
    ]
    effects = campaign.replay.run(faults)
    return {name: effects[12 * at : 12 * at + 12] for at, name in enumerate(spots)}


def test_one_flip_accepts_a_bad_ciphertext_and_rejects_a_good_one(core_effects):
    assert core_effects["accept"] == [Effect.WRONG, Effect.ACCEPTED, Effect.ACCEPTED] * 4


def test_a_flipped_key_bit_shows_with_valid_ciphertexts_only(core_effects):
    assert core_effects["key"] == [Effect.WRONG, Effect.HARMLESS, Effect.HARMLESS] * 4


@pytest.mark.parametrize(
    ("spot", "effect"),
    [
        ("owner", Effect.UNMASKED),
        ("wipe", Effect.SHORT_WIPE),
        ("count", Effect.SKIPPED),
        ("spent key", Effect.HARMLESS),
        ("output", Effect.STRAY),
    ],
)
def test_known_spots_of_the_core(core_effects, spot, effect):
    assert set(core_effects[spot]) == {effect}


def test_the_words_of_a_serial_port_are_unmasked_before_they_are_compared(tmp_path):
    (tmp_path / "serial.sv").write_text(
        """module serial(input logic clk_i, input logic [7:0] a_i, input logic [3:0] rnd_i,
                        input logic load_i, ready_i, output logic [3:0] z_o);
          logic [7:0] shares_q;
          logic [3:0] mask_q;
          always_ff @(posedge clk_i) begin
            mask_q <= rnd_i;
            shares_q <= load_i ? a_i ^ {2{mask_q}} : shares_q >> 4;
          end
          assign z_o = shares_q[3:0];
        endmodule"""
    )
    (tmp_path / "serial.toml").write_text(
        """version = 1
        sources = ["serial.sv"]
        top = "serial"
        order = 1
        [ports]
        clk_i = "clock"
        a_i = "share"
        rnd_i = "random"
        load_i = "control"
        ready_i = "control"
        z_o = { role = "share", layout = "serial" }
        [streams]
        z = { ready = "ready_i", data = "z_o" }
        [operations.copy]
        steps = [
          { hold = 1 },
          { set = { load_i = 1 }, put = "a_i", hold = 1 },
          { set = { load_i = 0 }, receive = "z" },
        ]"""
    )
    campaign = campaign_of(load_design(str(tmp_path / "serial.toml")))
    load = campaign.golden.first_cycle + 1
    faults = [Fault(flop(campaign, "mask_q"), load), Fault(flop(campaign, "shares_q", 4), load + 1)]
    assert campaign.replay.run(faults) == [Effect.HARMLESS, Effect.WRONG]
