# SPDX-License-Identifier: Apache-2.0
"""The IP block on the toy set, with its generator and its C driver."""

import subprocess

import pytest

from msntrup import tools
from msntrup.design import load_design
from msntrup.rtl_masked.ip.generate import FOLDER

FIRST_ORDER = {"Order": 1, "P": 29, "Evaluation": 0}
SECOND_ORDER = {"Order": 2, "P": 29, "Evaluation": 1}
BENCHES = ["use_bench", "refusal_bench", "fault_bench", "c_driver_bench"]
KEM_TESTS = "^kem_ip_bench.(?!.*pqcrypto)"
C_FLAGS = ["-x", "c", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-O2"]


@pytest.fixture(scope="module")
def c_driver(tmp_path_factory):
    library = tmp_path_factory.mktemp("driver") / "driver.so"
    command = [tools.require(tools.CXX).path, *C_FLAGS, "-shared", "-fPIC", "-o", library]
    subprocess.run([*command, FOLDER / "msntrup_driver.c"], env=tools.environment(), check=True)
    return library


@pytest.fixture
def run_block(run_bench, c_driver):
    def run(benches, parameters, only=None):
        sources, env = ["ip_bench.vlt", "ip_bench.sv"], parameters | {"DRIVER": c_driver}
        run_bench("ip_bench", benches, sources, parameters, only, env, ports_only=True)

    return run


@pytest.mark.parametrize("vector", ["set1", "set2", "set6"])
def test_trivium_gives_the_published_stream(run_bench, vector):
    run_bench("trivium_bench", "trivium_bench", ["trivium_bench.sv"], only=vector)


@pytest.mark.parametrize("bench", BENCHES)
def test_first_order(run_block, bench):
    run_block(bench, FIRST_ORDER)


def test_a_withdrawn_answer_trips_its_assertion(run_block, broken_rules):
    printed = broken_rules(run_block, "withdrawal_bench", FIRST_ORDER)
    assert "u_assert_b.u_valid" in printed and "u_assert_r.u_valid" in printed


def test_second_order_vectors_and_evaluation(run_block):
    run_block(BENCHES, SECOND_ORDER, only="vectors|evaluation|identity|its_device|own_lane")


@pytest.mark.signoff
def test_second_order(run_block):
    run_block(BENCHES, SECOND_ORDER)


@pytest.mark.signoff
def test_sntrup761_through_the_c_driver(run_block):
    constants = load_design("ip").constants
    names = ("Order", "P", "Evaluation", "RqTaps", "RqRows", "R3Lanes")
    run_block("c_driver_bench", {name: constants[name] for name in names}, only="vectors")


def test_the_kem_block(run_bench, c_driver):
    sources, env = ["kem_ip_bench.sv"], FIRST_ORDER | {"DRIVER": c_driver}
    run_bench("kem_ip_bench", "kem_ip_bench", sources, FIRST_ORDER, KEM_TESTS, env, ports_only=True)


@pytest.mark.signoff
def test_the_kem_block_talks_to_pqcrypto(run_bench, c_driver):
    constants = load_design("kem_ip").constants
    names = ("Order", "P", "Evaluation", "Stages", "RqTaps", "RqRows", "R3Lanes")
    parameters = {name: constants[name] for name in names}
    env = parameters | {"DRIVER": c_driver}
    sources = ["kem_ip_bench.sv"]
    run_bench("kem_ip_bench", "kem_ip_bench", sources, parameters, "pqcrypto", env, ports_only=True)
