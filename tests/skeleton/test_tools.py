# SPDX-License-Identifier: Apache-2.0
"""Outside programs: finding them, `doctor`, and what a user sees when one is missing or fails."""

import sys

import pytest

from msntrup import doctor, tools
from msntrup.errors import ToolError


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
