"""Reading VCD files. A real simulator's file is in test_other_simulators.py."""

import gzip
import random

import numpy as np
import pytest

from msntrup.errors import InputError
from msntrup.tvla.simulation.program import PowerModel
from msntrup.tvla.simulation.vcd import read_vcd

# Cycle 0: bus 0001 -> 0110 -> 0111, flag rises. Cycle 1: the bus goes unknown, flag falls.
# Cycle 2: the bus comes back as 1111.
DUMP = """$date today $end
$timescale 1ns $end
$scope module tb $end
$var wire 1 ! clk_i $end
$var reg 1 b flag $end
$var parameter 8 p Width $end
$var real 64 r level $end
$scope module dut $end
$var wire 1 ! clk_i $end
$var wire 4 # bus [3:0] $end
$var wire 4 # alias [3:0] $end
$upscope $end
$upscope $end
$enddefinitions $end
#0
$dumpvars 0! 0b b1 # b11111111 p r0.5 r $end
#10
b110 #
1!
#12
b111 #
1b
#15
0!
#20
1!
$comment 1b $end
bx #
0b
#25
0!
#30
1!
b1111 #
"""


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "run.vcd").write_text(DUMP)
    return tmp_path / "run.vcd"


@pytest.mark.parametrize(
    ("model", "scope", "expected"),
    [
        (PowerModel.TOGGLES, "", [3, 1, 1]),
        (PowerModel.GLITCHES, "", [5, 1, 1]),
        (PowerModel.WEIGHT, "", [4, 3, 4]),
        (PowerModel.TOGGLES, "tb.dut", [2, 0, 1]),
    ],
)
def test_samples(dump, model, scope, expected):
    assert read_vcd(dump, "clk_i", model, scope).tolist() == expected


@pytest.mark.parametrize(
    "saved",
    [
        DUMP.replace("\n", "\r\n").encode("utf-8-sig"),
        DUMP.encode("utf-16"),
        gzip.compress(DUMP.encode()),
        b"My run\n\n" + DUMP.strip().replace("\n", "\t").encode(),
    ],
)
def test_other_ways_to_save_it(dump, saved):
    dump.write_bytes(saved)
    assert read_vcd(dump, "clk_i").tolist() == [3, 1, 1]


def test_the_command_stacks_traces(msntrup, dump, tmp_path):
    assert msntrup("tvla", "vcd", dump, dump, "--out", tmp_path / "traces.npy").status == 0
    assert np.load(tmp_path / "traces.npy").tolist() == [[3, 1, 1]] * 2
    (tmp_path / "short.vcd").write_text(DUMP.partition("#30")[0])
    ran = msntrup("tvla", "vcd", dump, tmp_path / "short.vcd", "--out", tmp_path / "traces.npy")
    assert ran.status == 2
    assert "short.vcd has 2 cycles" in ran.err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("clk_i", "clock", "no one-bit net clk_i"),
        ("1!", "0!", "never rises"),
        ("b110 #", "b110 ?", "no declared variable"),
        ("b110 #", "b11011 #", "not a value of 4 bits"),
        ("wire 4", "wire 99999999999", "cannot read the declaration"),
        ("$enddefinitions", "", "not a VCD file"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(dump, old, new, cause):
    dump.write_text(DUMP.replace(old, new))
    with pytest.raises(InputError, match=rf"run\.vcd: .*{cause}"):
        read_vcd(dump, "clk_i")


def test_damage_gives_a_trace_or_an_input_error(dump):
    rng, refused = random.Random(0), 0
    for _ in range(400):
        data = bytearray(DUMP.encode())
        data[rng.randrange(len(data))] = rng.randrange(256)
        dump.write_bytes(data[: rng.choice([len(data), rng.randrange(len(data))])])
        try:
            assert len(read_vcd(dump, "clk_i")) <= 4
        except InputError:
            refused += 1
    assert 50 < refused < 400
