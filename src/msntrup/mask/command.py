# SPDX-License-Identifier: Apache-2.0
"""`msntrup mask`: write a masked pipeline of plain RTL, once it is checked and proved."""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msntrup import files
from msntrup.command import Outcome, at_least, one_value_each, progress
from msntrup.design import Design, load_design
from msntrup.design.arguments import assignment
from msntrup.design.loader import DEFAULT_ORDER, MAX_ORDER
from msntrup.design.sources import read_preprocessing
from msntrup.errors import InputError, Status
from msntrup.mask.equivalence import is_equivalent
from msntrup.mask.gadgets import CHOICES, Costs
from msntrup.mask.graph import Graph
from msntrup.mask.pipeline import Pipeline
from msntrup.mask.reference import reference_text
from msntrup.mask.search import MAX_LATENCY, Latency, cheapest_pipeline
from msntrup.mask.source import Source, read_source
from msntrup.mask.writer import Writer, module_name
from msntrup.netlists.options import port_value
from msntrup.netlists.report import make_report
from msntrup.netlists.synthesis import synthesize
from msntrup.verify.compose.claims import MODEL, OUTSIDE
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.proof import prove
from msntrup.verify.exact import Verdict
from msntrup.verify.verify_report import STATUSES

_SUFFIXES = (".sv", ".toml", ".py")
_TARGET = "asic"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="FILE", help="Verilog or SystemVerilog, in order")
    add("--top", required=True, metavar="NAME", help="the module to mask")
    add("--secret", required=True, action="append", metavar="PORT,...", help="its secret inputs")
    add(
        "--order",
        type=at_least(1, MAX_ORDER),
        default=DEFAULT_ORDER,
        metavar="D",
        help="the order to optimise and prove for (default: %(default)s)",
    )
    add("--out", type=Path, metavar="DIR", help="default: under ./msntrup-out")
    add(
        "--latency",
        type=_latency,
        metavar="N|least",
        help="cycles from the inputs to the outputs (default: that of the smallest pipeline)",
    )
    add(
        "--gadget",
        type=str.lower,
        choices=CHOICES,
        default="hpc2",
        help="HPC3 takes one cycle less, and twice the random bits (default: %(default)s)",
    )
    for option, metavar, kind, text in (
        ("--hold", "PORT=VALUE", port_value, "tie an input, such as a reset or an enable"),
        ("--set", "NAME=VALUE", assignment, "set a parameter of the module"),
        ("--include", "DIR", str, "a folder for `include"),
        ("--define", "NAME[=TEXT]", str, "a macro"),
    ):
        add(option, metavar=metavar, type=kind, action="append", default=[], help=text)
    add(
        "--solver-time",
        type=at_least(0),
        default=45,
        metavar="SECONDS",
        help="take the best schedule so far after this long (default: %(default)s)",
    )
    add(
        "--timeout",
        type=at_least(1, 1_000_000),
        default=Options.leaf_seconds,
        metavar="SECONDS",
        help="give up on the equivalence, or on a leaf's check, after this long",
    )


def run(args: argparse.Namespace) -> Outcome:
    source = _source(args)
    out: Path = args.out or Path("msntrup-out") / f"mask-{source.top}"
    paths = [out / f"{module_name(source)}{suffix}" for suffix in _SUFFIXES]
    files.claim(*paths, inputs=args.sources)
    graph = source.graph()
    _require_secret_output(graph, source.top)

    progress(f"scheduling {len(graph.gates()):,} gates")
    costs = Costs(args.order, CHOICES[args.gadget])
    pipeline = cheapest_pipeline(graph, costs, args.latency, args.solver_time)
    _require_secret_output(pipeline.graph, source.top)  # The secrets may have cancelled.
    writer = Writer(source, pipeline)
    for port in writer.idle_secrets:
        progress(f"warning: no output of {source.top} depends on the secret {port}")
    texts = writer.systemverilog(), writer.description(), reference_text(source)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in zip(paths, texts, strict=True):
            (folder / path.name).write_text(text, encoding="utf-8")
        design = load_design(folder / paths[1].name, args.order)
        verdict, reason = _check(source, design, folder, args.timeout)
        report = make_report(design, _TARGET)
    if verdict is not Verdict.SECURE:
        text = f"{design.name}: {verdict}, so nothing was written: {reason}"
        return Outcome(STATUSES[verdict], text, {"verdict": str(verdict), "reason": reason})
    for path, text in zip(paths, texts, strict=True):
        files.write(path, text)
    return _outcome(design, pipeline, report, paths)


def _require_secret_output(graph: Graph, top: str) -> None:
    if not any(graph.secret[literal >> 1] for literal in graph.outputs):
        raise InputError(f"no output of {top} depends on a secret; there is nothing to mask")


def _source(args: argparse.Namespace) -> Source:
    secrets = [name for names in args.secret for name in re.findall(r"[^,;\s]+", names)]
    if not secrets:
        raise InputError("--secret must name an input")
    for path in args.sources:
        if path.suffix.lower() in (".toml", ".json"):
            raise InputError(f"{path}: give the module's Verilog or SystemVerilog files")
    macros = {
        name: text if equals else True
        for name, equals, text in (macro.partition("=") for macro in args.define)
    }
    preprocessing = read_preprocessing(Path.cwd(), args.include, macros)
    sources = [path.resolve() for path in args.sources]
    held, parameters = one_value_each(args.hold, "--hold"), one_value_each(args.set, "--set")
    return read_source(sources, args.top, secrets, held, parameters, preprocessing)


def _check(source: Source, design: Design, folder: Path, seconds: int) -> tuple[Verdict, str]:
    """Both checks read the netlist of the written text, so they trust no step before it."""
    circuit = synthesize(design, _TARGET)
    progress(f"comparing the netlist with {source.top}")
    equivalent = is_equivalent(source.logic, circuit, design, folder, seconds)
    if equivalent is None:
        return Verdict.INCONCLUSIVE, "the comparison with the source gave up; raise --timeout"
    if not equivalent:
        return Verdict.INSECURE, "it differs from the source, which is a fault of msntrup"
    proof = prove(circuit, design, Options(leaf_seconds=seconds), progress)
    return proof.verdict, proof.explanation


def _outcome(
    design: Design, pipeline: Pipeline, report: Mapping[str, Any], paths: list[Path]
) -> Outcome:
    gadgets = Counter(each.product.gadget.name for each in pipeline.executions)
    data = {
        "description": str(paths[1].resolve()),
        "source": str(paths[0].resolve()),
        "top": design.top,
        "order": design.order,
        "latency": design.latency,
        "random_bits": design.random_bits,
        "gadgets": dict(gadgets),
        "ffs": report["ffs"],
        "ge": report["ge"],
        "verdict": str(Verdict.SECURE),
        "model": MODEL,
        "outside": OUTSIDE,
    }
    ands = " and ".join(f"{count:,} {name.upper()}" for name, count in sorted(gadgets.items()))
    lines = (
        f"{design.top}: latency {design.latency}, masked ANDs: {ands or 'none'}",
        f"At order {design.order}: {design.random_bits:,} random bits a cycle, "
        f"{report['ffs']:,} flip-flops, {report['ge']:,} GE",
        f"Its netlist equals the source, and is secure at that order under {MODEL}.",
        f"Outside the model: {OUTSIDE}.",
        f"The module is {paths[0]}, and its description {paths[1]}",
    )
    return Outcome(Status.OK, "\n".join(lines), data)


def _latency(text: str) -> Latency:
    return "least" if text.lower() == "least" else at_least(0, MAX_LATENCY)(text)
