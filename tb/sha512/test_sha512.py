# SPDX-License-Identifier: Apache-2.0
"""The masked SHA-512 and its adder."""

import subprocess
import sys

import pytest

from msntrup.design import load_design
from msntrup.errors import InputError
from msntrup.paths import MASKED_RTL_DIR

BYTES = {"Order": 2, "DigitWidth": 8, "DigestBytes": 1}
SMALL = {"DigitWidth": 16, "DigestBytes": 32, "LengthBits": 8}
FAST = {"DigitWidth": 64, "DigestBytes": 33}


@pytest.fixture
def hash_bench(run_bench):
    def run(only=None, thorough=False, **parameters):
        env = {"THOROUGH": "1" if thorough else ""}
        run_bench("hash_bench", "hash_bench", ["hash_bench.sv"], parameters, only, env)

    return run


def test_default(hash_bench):
    hash_bench("^(?!.*long_message)")


def test_order_2_on_bytes(hash_bench):
    hash_bench("two_blocks|cycle_count", **BYTES)


def test_small(hash_bench):
    hash_bench("two_blocks|cycle_count|wipe|long", **SMALL)


def test_fast(hash_bench):
    hash_bench("two_blocks|cycle_count|wipe", **FAST)


def rounds(*quick, signoff):
    marked = (pytest.param(*each, marks=pytest.mark.signoff) for each in signoff)
    return pytest.mark.parametrize(("width", "cycles"), [*quick, *marked])


@rounds((32, 10), signoff=[(32, 11), (64, 9), (64, 10)])
def test_short_round(hash_bench, width, cycles):
    hash_bench("two_blocks|cycle_count|wipe", DigitWidth=width, RoundCycles=cycles)


@rounds((32, 0), (32, 10), signoff=[(8, 0), (16, 0), (64, 0), (32, 11), (64, 9), (64, 10)])
def test_adder(run_bench, width, cycles):
    run_bench("adder_bench", "adder_bench", ["adder_bench.sv"], {"Width": width, "Round": cycles})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("DigitWidth", 24), ("DigestBytes", 0), ("DigestBytes", 65)),
        *(("LengthBits", 126), ("RoundCycles", 9)),
    ],
)
def test_illegal_parameter(name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        load_design("sha512", overrides={name: value})


@pytest.mark.signoff
def test_every_length_and_many_moments(hash_bench):
    hash_bench(thorough=True)


@pytest.mark.signoff
@pytest.mark.parametrize("parameters", [BYTES, FAST, {"DigitWidth": 16}], ids=["8", "64", "16"])
def test_other_widths_at_the_boundaries(hash_bench, parameters):
    hash_bench("padding", **parameters)


@pytest.mark.signoff
@pytest.mark.parametrize(("order", "width"), [(2, 64), (3, 32)])
def test_higher_orders_with_the_longest_length_field(hash_bench, order, width):
    hash_bench("padding", Order=order, DigitWidth=width, LengthBits=125)


@pytest.mark.signoff
def test_the_planner_gives_the_shipped_networks():
    folder = MASKED_RTL_DIR / "sha512"
    printed = subprocess.check_output([sys.executable, folder / "plan_carries.py"], text=True)
    assert printed == (folder / "msntrup_sha512_carry_pkg.sv").read_text()
