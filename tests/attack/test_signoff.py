# SPDX-License-Identifier: Apache-2.0
"""The attacks at full size. Run them with -s to see the figures of the results page."""

import pytest

pytestmark = pytest.mark.signoff

CONTROL = "--set", "Hardened=0"
BOTH_NOISES = "--noise", 0, "--noise", 100


@pytest.fixture
def attack(msntrup, tmp_path):
    def run(*words):
        result = msntrup("attack", *words, "--seed", 1, "--out", tmp_path, "--json").json
        print(words, result, flush=True)
        return result

    return run


@pytest.mark.parametrize(
    ("core", "traces"), [(["--plain"], 8), (CONTROL, 32), ([*CONTROL, "--order", 2], 512)]
)
def test_a_core_without_hardening_gives_its_key(attack, core, traces):
    assert attack("key", *core, "--traces", traces)["wrong"] == 0


def test_the_control_has_an_oracle(attack):
    assert attack("oracle", *CONTROL, "--traces", 2048, "--noise", 100)["accuracy"] >= 0.98


@pytest.mark.parametrize(("order", "traces"), [(1, 24_576), (2, 51_200)])
@pytest.mark.parametrize("config", ["default", "balanced"])
def test_total_power_does_not_give_the_key(attack, order, traces, config):
    words = "--order", order, "--traces", traces, "--learn-from", "u_bytes", "--profile", 4096
    result = attack("key", "--config", config, *words, "--secret=f", "--secret=ginv", *BOTH_NOISES)
    assert result["verdict"] == "not broken"
    learnt = {each["secret"] for each in result["attacks"] if each["phase"]}
    assert "f" in learnt, "without a template, the attack shows nothing"
    # At order 2 the attack misses the key store's leak in `decode`, as the results page says.
    if order == 1:
        on_f = [each for each in result["attacks"] if each["secret"] == "f"]
        assert all("decode" in each["information"] for each in on_f)


def test_the_key_store_alone_gives_the_key(attack):
    words = "--module", "u_bytes", "--traces", 2048, "--profile", 8192
    assert attack("key", *words)["verdict"] == "broken"


@pytest.mark.parametrize("ciphertext", ["structured", "valid"])
def test_total_power_has_no_oracle(attack, ciphertext):
    words = "--traces", 2048, "--noise", 100, "--ciphertext", ciphertext
    assert attack("oracle", *words)["accuracy"] <= 0.55


def test_the_hash_alone_has_an_oracle(attack):
    assert attack("oracle", "--module", "u_sha512", "--traces", 2048)["verdict"] == "broken"


@pytest.mark.parametrize(("ciphertext", "traces"), [("valid", 10_240), ("constant", 4096)])
def test_the_distance(attack, ciphertext, traces):
    result = attack("distance", "--traces", traces, *BOTH_NOISES, "--ciphertext", ciphertext)
    assert result["distance"] < 2
