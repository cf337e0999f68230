# SPDX-License-Identifier: Apache-2.0
"""`msntrup keygen` and `msntrup encaps` on the toy set."""

from io import BytesIO

import numpy as np
import pytest

from msntrup import model
from msntrup.params import param_set
from msntrup.sim import CoreError, Simulation

TOY = param_set("toy")
PLAIN = ("--plain", "--params", "toy")
RANDOM = np.random.default_rng(1).bytes(3000)


def values(ran, *names):
    assert ran.status == 0, ran.out + ran.err
    return [tuple(bytes.fromhex(record[name]) for name in names) for record in ran.json["records"]]


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def test_saved_files_pass_through_all_three_commands(msntrup, tmp_path):
    assert msntrup("keygen", *PLAIN, "--out", tmp_path).status == 0
    ran = msntrup("encaps", "--plain", "--pk", tmp_path / "pk0.bin", "--out", tmp_path)
    assert ran.status == 0
    files = ("--sk", tmp_path / "sk0.bin", "--ct", tmp_path / "ct0.bin")
    [(secret,)] = values(msntrup("decaps", "kem", "--plain", *files, "--json"), "ss")
    assert secret == (tmp_path / "ss0.bin").read_bytes()
    assert f"ss = {secret.hex()}" in ran.out


@pytest.mark.parametrize(
    "form",
    [RANDOM, RANDOM.hex().encode(), f"# mine\r\n{RANDOM.hex(' ').upper()}\r\n".encode("utf-16")],
    ids=["raw", "hex", "utf-16"],
)
def test_random_bytes_are_taken_in_the_references_order(msntrup, saved, form):
    options = (*PLAIN, "--random", saved("random", form), "--count", 3, "--json")
    read = BytesIO(RANDOM).read
    pairs = [model.keygen(TOY, read) for _ in range(3)]
    assert values(msntrup("keygen", *options), "pk", "sk") == pairs
    key, read = pairs[0][0], BytesIO(RANDOM).read
    ran = msntrup("encaps", "--pk", saved("pk", f"pk = {key.hex()}\n".encode()), *options)
    assert values(ran, "ct", "ss") == [model.encaps(TOY, key, read) for _ in range(3)]


def test_only_a_seed_repeats_a_key(msntrup):
    def key(*options):
        return values(msntrup("keygen", *PLAIN, "--json", *options), "sk")

    assert key("--seed", 1) == key("--seed", 1, "--stall", 0.5) != key("--seed", 2)
    assert key() != key()


def test_known_answers_of_both_conventions(msntrup):
    options = (*PLAIN, "--count", 2, "--json", "--known-answers")
    cases = list(model.known_answers(TOY, 2))
    assert values(msntrup("keygen", *options, "pqclean"), "sk") == [(c.sk,) for c in cases]
    assert values(msntrup("encaps", *options, "pqclean"), "ss") == [(c.ss,) for c in cases]
    assert values(msntrup("keygen", *options, "nist"), "sk")[0] != (cases[0].sk,)


def test_a_wrong_result_is_a_finding_and_is_not_saved(msntrup, monkeypatch, tmp_path):
    keygen = model.keygen
    monkeypatch.setattr(model, "keygen", lambda *given: (b"other", keygen(*given)[1]))
    ran = msntrup("keygen", *PLAIN, "--out", tmp_path)
    assert ran.status == 1 and "MISMATCH: the model has another pk" in ran.out
    assert not list(tmp_path.iterdir())


def test_a_breakdown_is_a_finding(msntrup, monkeypatch):
    def hang(*_, **__):
        raise CoreError("the core hangs")

    monkeypatch.setattr(Simulation, "perform", hang)
    ran = msntrup("keygen", *PLAIN, "--count", 2)
    assert ran.status == 1 and "FAULT: the core hangs" in ran.out and "1 not run" in ran.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("keygen", "core", "--params", "toy"), "has no key generation"),
        (("keygen", "plain_core", "--params", "toy"), "has no key generation"),
        (("keygen", *PLAIN, "--random", RANDOM[:100]), "100 random bytes, but it takes 116"),
        (("keygen", *PLAIN, "--random", b"my secret words"), "bad hex"),
        (("keygen", *PLAIN, "--count", 10_001), "above the limit"),
        (("keygen", *PLAIN, "--set", "Ways=3"), "Ways must be 1 or 2"),
        (("encaps", *PLAIN), "give either --pk"),
        (("encaps", "--plain", "--pk", RANDOM[:1763]), "the length of a secret key"),
        (("encaps", *PLAIN, "--pk", RANDOM[:1158]), "a key of sntrup761, but --params says toy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(msntrup, saved, words, message):
    ran = msntrup(*(saved("file", word) if isinstance(word, bytes) else word for word in words))
    assert ran.status == 2 and message in ran.err


def test_a_users_file_is_kept(msntrup, saved):
    mine = saved("sk0.bin", b"mine")
    ran = msntrup("keygen", *PLAIN, "--out", mine.parent)
    assert (ran.status, mine.read_bytes()) == (2, b"mine")
