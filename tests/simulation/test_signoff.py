# SPDX-License-Identifier: Apache-2.0
"""The long leakage campaigns. Run them with -s to see each one's figures.

MSNTRUP_TRACES sets the traces of the campaigns that must be clean. MSNTRUP_PLOTS names a folder,
such as docs/img, for the plots that the docs show.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from msntrup.tvla.stimuli.choice import TESTS
from msntrup.verify.survey import GADGETS

pytestmark = pytest.mark.signoff

GADGET_TRACES, CORE_TRACES, CONTROL_TRACES = 10_000_000, 20_000, 2000
FIXED_KEY_TRACES, GLITCH_TRACES = 100_000, 2048


def chosen(default):
    return int(os.environ.get("MSNTRUP_TRACES", default))


@pytest.fixture
def campaign(tmp_path):
    """Run the command in a process of its own. `plots` maps the report's names to the docs'."""

    def run(*words, traces, plots=None):
        words = [*map(str, words), "--traces", str(traces), "--seed", "1"]
        program = Path(sys.executable).with_name("msntrup")
        start = time.monotonic()
        child = subprocess.Popen([program, "tvla", "simulate", *words, "--out", tmp_path])
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        print(
            f"=> {' '.join(words)}: {time.monotonic() - start:.1f} s, "
            f"{usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss >> 10} MiB",
            flush=True,
        )
        result = json.loads((tmp_path / "result.json").read_text())
        assert child.returncode == (result["verdict"] != "no leak")
        if folder := os.environ.get("MSNTRUP_PLOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            for source, target in (plots or {}).items():
                image = Image.open(tmp_path / f"{source}.png").convert("RGB")
                small = image.quantize(32, Image.Quantize.FASTOCTREE)
                small.save(Path(folder) / f"{target}.png", optimize=True)
        return result

    return run


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("gadget", GADGETS)
def test_gadget(campaign, gadget, order):
    plots = {"growth": "tvla-hpc2-growth"} if (gadget, order) == ("hpc2", 1) else None
    result = campaign(gadget, "--order", order, traces=chosen(GADGET_TRACES), plots=plots)
    assert result["verdict"] == "no leak"
    assert result["orders"][order]["leaking_samples"]


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("gadget", GADGETS)
def test_gadget_without_masks(simulate, gadget, order):
    control = simulate(gadget, "--order", order, "--no-masks", "--traces", CONTROL_TRACES)
    assert control.json["orders"][0]["leaking_samples"]


def test_glitches(campaign):
    design = Path(__file__).parent / "designs/glitchy.toml", "--target", "generic"
    assert campaign(*design, "--model", "toggles", traces=GADGET_TRACES)["verdict"] == "no leak"
    result = campaign(*design, traces=20_000, plots={"modules_order1": "tvla-glitch"})
    assert result["leaks"][0]["module"] == "u_quick"


@pytest.mark.parametrize("order", [1, 2])
def test_sha512(campaign, order):
    assert campaign("sha512", "--order", order, traces=chosen(CORE_TRACES))["verdict"] == "no leak"
    control = campaign("sha512", "--order", order, "--no-masks", traces=CONTROL_TRACES)
    assert control["orders"][0]["leaking_samples"]


@pytest.mark.parametrize("test", TESTS)
def test_full_core(campaign, test):
    plots = {"t_order1": f"tvla-core-{test}"}
    if test == TESTS[0]:
        plots |= {"t_order2": "tvla-core-order2", "means": "tvla-core-means"}
    traces = FIXED_KEY_TRACES if test == TESTS[0] else CORE_TRACES
    result = campaign("--test", test, traces=chosen(traces), plots=plots)
    assert result["verdict"] == "no leak"
    assert result["orders"][1]["leaking_samples"]


def test_full_core_with_glitches(campaign):
    result = campaign("--model", "glitches", traces=GLITCH_TRACES)
    assert result["verdict"] == "no leak"
    assert result["orders"][1]["leaking_samples"]


@pytest.mark.parametrize("control", ["no-masks", "plain"])
def test_full_control(campaign, control):
    plots = {"t_order1": f"tvla-core-{control}"}
    assert campaign(f"--{control}", traces=CONTROL_TRACES, plots=plots)["verdict"] == "leak"
