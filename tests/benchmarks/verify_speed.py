# SPDX-License-Identifier: Apache-2.0
"""CPU seconds of the built-in checker and of VERICA, on the same exported netlists.

    python tests/benchmarks/verify_speed.py [--time-limit SECONDS] [--verica PROGRAM] [CASE ...]

A CASE is MODULE:ORDER:NOTION[:WIDTH], in the glitch model. `check` is the checker alone. `command`
is a whole `msntrup verify` on the file that VERICA reads, with Python's start and the reading of
the netlist (whose Yosys step is cached).
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from pathlib import Path

from msntrup.design import load_design
from msntrup.errors import ToolError
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.synthesis import GENERIC, synthesize
from msntrup.verify.exact import Model, Notion, Verdict, check
from msntrup.verify.exact.sieve import library
from msntrup.verify.formats.annotation import annotated_roles
from msntrup.verify.formats.cell_library import as_liberty
from msntrup.verify.formats.circuit import described_roles, to_gadget
from msntrup.verify.verica.export import export
from msntrup.verify.verica.runner import find_binary, run_jobs

CASES = (
    "hpc2:2:pini",
    "hpc2:3:probing",
    "hpc2:3:pini",
    "mux2:2:ni",
    "mux2:2:pini",
    "add13:1:probing",
    "hpc2:4:pini",
    "hpc2:5:pini",
)


def timed(action, *arguments, **options):
    """The result, and the CPU seconds of this process and its children."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = now()
    return action(*arguments, **options), now() - start


def measure(case, folder, verica, seconds):
    module, order, notion, *width = case.split(":")
    question = Notion(notion), Model.GLITCH, int(order)
    design = load_design(module, int(order), overrides={"Width": int(*width)} if width else {})
    gadget = to_gadget(synthesize(design, GENERIC), described_roles(design))
    [job] = export(gadget, *question, folder)

    netlist, annotation = folder / "netlist.v", folder / "annotation.json"
    circuit = read_netlist(netlist, liberty=as_liberty(folder / "cells.txt"))
    result, alone = timed(
        check, to_gadget(circuit, annotated_roles(annotation, circuit)), *question
    )
    words = [netlist, "--annotation", annotation, "--order", order, "--notion", notion, "--json"]
    command = [Path(sys.executable).with_name("msntrup"), "verify", *words]
    ran, whole = timed(subprocess.run, command, capture_output=True)
    assert json.loads(ran.stdout)["verdict"] == result.verdict
    line = f"{case:18}{result.verdict:10}{alone:9.3f}{whole:9.2f}"
    if verica is None:
        return line
    opinion, theirs = timed(run_jobs, verica, [job], seconds)
    at_least = ">" * (opinion.verdict is Verdict.INCONCLUSIVE)
    figures = (f"{theirs:.1f}", f"{theirs / alone:.0f}x", f"{theirs / whole:.0f}x")
    return line + "".join(f"{at_least + item:>11}" for item in figures) + "  " + " ".join(opinion)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--time-limit", type=float, default=120)
    parser.add_argument("--verica")
    args = parser.parse_args()
    verica = None
    with nullcontext() if args.verica else suppress(ToolError):
        verica = find_binary(args.verica)
    library()
    peer = f"{'VERICA':>11}{'/ check':>11}{'/ command':>11}" if verica else "  (VERICA not found)"
    print(f"{'case':18}{'verdict':10}{'check':>9}{'command':>9}{peer}")
    for case in args.cases:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(case, Path(folder), verica, args.time_limit), flush=True)


if __name__ == "__main__":
    main()
