# SPDX-License-Identifier: Apache-2.0
"""The command line itself, `list`, and `doctor`."""

import subprocess
import sys
from pathlib import Path

import pytest

from msntrup import cli, doctor, tools
from msntrup.errors import ToolError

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


@pytest.fixture
def fake_tool(tmp_path, monkeypatch):
    """Hides the real tools. The function that it gives makes a program that prints a banner."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("MSNTRUP_CACHE", str(tmp_path / "cache"))

    def make(name, banner, folder=tmp_path / "bin"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\necho '{banner}'\n")
        (folder / name).chmod(0o755)
        return folder / name

    tools.locate.cache_clear()
    yield make
    tools.locate.cache_clear()


def test_doctor_refuses_an_old_tool_and_says_what_to_do(msntrup, fake_tool):
    fake_tool("verilator", "Verilator 5.006 2023-01-22")
    yosys = fake_tool("yosys", "Yosys 0.70 (git sha1 0)")
    ran = msntrup("doctor", "--json")
    assert ran.status == 2
    assert ran.json["tools"]["Verilator"] is None
    assert ran.json["tools"]["Yosys"]["path"] == str(yosys)
    assert "doctor --install" in msntrup("doctor").out


def test_an_installed_tool_takes_the_place_of_an_old_one(fake_tool):
    fake_tool("yosys", "Yosys 0.23")
    installed = fake_tool("yosys", "Yosys 0.69", tools.install_prefix() / "bin")
    assert tools.require(tools.YOSYS).path == installed


def test_install_asks_only_for_what_is_not_on_the_path(msntrup, fake_tool, monkeypatch):
    asked = []

    async def offline(packages):
        asked.extend(packages)
        raise RuntimeError("no route")

    monkeypatch.setattr(doctor, "_install", offline)
    fake_tool("yosys", "Yosys 0.70")
    ran = msntrup("doctor", "--install")
    assert ran.status == 2
    assert "cannot install from conda-forge: no route" in ran.err
    assert asked == [tool.package for tool in tools.TOOLS if tool is not tools.YOSYS]


@pytest.mark.usefixtures("fake_tool")
def test_a_missing_tool_is_an_error_with_the_remedy(msntrup):
    ran = msntrup("decaps", "--plain", "--params", "toy")
    assert ran.status == 2
    assert "was not found; run `msntrup doctor --install`" in ran.err


def test_a_failed_tool_is_quoted_with_its_log(tmp_path):
    script = "print('-Werror is on'); print('x.v:3: error: no such net'); raise SystemExit(1)"
    with pytest.raises(ToolError, match=r"Tool failed: x\.v:3: error: no such net \(log: "):
        tools.run_logged("Tool", [sys.executable, "-c", script], tmp_path / "log")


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
