"""`msntrup tvla vcd`: power traces from the waveforms of any simulator."""

import argparse
from pathlib import Path

import numpy as np

from msntrup.command import Outcome
from msntrup.errors import InputError, Status
from msntrup.tvla.files import replacing
from msntrup.tvla.simulation.program import PowerModel
from msntrup.tvla.simulation.vcd import MODELS, read_vcd
from msntrup.tvla.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="VCD", help="one trace each; may be gzipped")
    add("--clock", default="clk_i", metavar="NET", help="starts each sample (default: clk_i)")
    add("--scope", default="", metavar="PATH", help="count only the nets in this instance")
    add(
        "--model",
        choices=[model.value for model in MODELS],
        default=PowerModel.TOGGLES.value,
        help="settled toggles (default), every change, or Hamming weight",
    )
    add("--out", type=Path, default=Path("msntrup-out/vcd/traces.npy"), metavar="FILE")


def run(args: argparse.Namespace) -> Outcome:
    if args.out.suffix.lower() != ".npy":
        raise InputError(f"--out must name a .npy file, not {args.out}")
    traces = []
    for path in args.files:
        traces.append(read_vcd(path, args.clock, PowerModel(args.model), args.scope))
        if len(traces[-1]) != len(traces[0]):
            raise InputError(
                f"{path} has {len(traces[-1])} cycles, but {args.files[0]} has {len(traces[0])}"
            )
    matrix = np.array(traces, np.int32)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(args.out) as stream:
        np.save(stream, matrix)
    count, cycles = matrix.shape
    text = f"{counted(count, 'trace')} of {counted(cycles, 'cycle')} in {args.out}"
    return Outcome(Status.OK, text, {"file": str(args.out), "count": count, "samples": cycles})
