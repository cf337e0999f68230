# SPDX-License-Identifier: Apache-2.0
"""The command line itself, and `list`."""

import subprocess
import sys
from pathlib import Path

import pytest

from msntrup import cli, doctor

THESIS_GADGETS = "hpc2 add13 csubq mod3 mul3 mux2 mux3 sha_ch sha_ma add64"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no command given"),
        ("decap", "unknown command 'decap'"),
        ("tvla", "tvla analyze"),
        ("list --colour", "unrecognized arguments: --colour"),
        ("list --seed -1", "whole number of 0 or more"),
        ("decaps --order 0", "whole number of 1 or more"),
        ("decaps --order 2 --plain", "not allowed with"),
        ("decaps --order 1000", "between 1 and"),
        ("decaps --params kyber", "unknown parameter set 'kyber'"),
        ("decaps --config huge", "choose from: default, small, fast"),
        ("decaps --set Lanes", "NAME=VALUE"),
        ("decaps --set Order=2", "chosen by --order"),
        ("decaps --stall 1", "from 0 to"),
        ("decaps --sk key", "--sk and --ct go together"),
        ("decaps --kat missing.rsp", "missing.rsp: No such file"),
        ("decaps hpc2", "does not decapsulate"),
        ("decaps hpc2 --plain", "does not apply to hpc2"),
        ("decaps nothing", "neither a description file nor one of"),
        ("synth add13 --set Width=100000", "Width = 100,000 is above the limit"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(msntrup, words, cause):
    ran = msntrup(*words.split())
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.count("\n") == 1
    assert cause in ran.err


def test_help_names_every_command(msntrup):
    ran = msntrup("--help")
    assert ran.status == 0
    assert all(name in ran.out for name in cli.COMMANDS)


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit) as ended:
        cli.main([*name.split(), "--help"])
    assert ended.value.code == 0
    assert "--json" in capsys.readouterr().out


def test_the_installed_command_works_from_any_folder(tmp_path):
    command = [Path(sys.executable).with_name("msntrup"), "list"]
    ran = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True, check=True)
    assert "sntrup761" in ran.stdout


def test_list_shows_the_modules_and_sets(msntrup):
    listed = msntrup("list", "--json").json
    modules = {module["name"]: module for module in listed["modules"]}
    assert {"core", "plain_core", "sha512", *THESIS_GADGETS.split()} <= modules.keys()
    assert list(modules["core"]["configs"]) == ["default", "small", "fast", "balanced", "fastest"]
    sizes = {s["name"]: (s["secret_key_bytes"], s["ciphertext_bytes"]) for s in listed["params"]}
    assert sizes["sntrup761"] == (1763, 1039)


@pytest.mark.parametrize(
    ("error", "status"),
    [(KeyError("x"), 2), (RecursionError(), 2), (SystemExit(1), 2), (MemoryError(), 3)],
)
def test_a_crash_never_has_the_status_of_a_finding(error, status, monkeypatch, capsys):
    def crash(args):
        raise error

    monkeypatch.setattr(doctor, "run", crash)
    assert cli.main(["doctor"]) == status
    assert capsys.readouterr().err.count("\n") == 1
