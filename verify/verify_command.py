# SPDX-License-Identifier: Apache-2.0
"""`msntrup verify`: a verdict on one gadget."""

import argparse
import hashlib
import re
from dataclasses import replace
from pathlib import Path

from msntrup.command import Outcome, positive_number, progress
from msntrup.design import add_design_arguments
from msntrup.errors import InputError, Status
from msntrup.netlists.options import add_hold_argument
from msntrup.netlists.synthesis import TARGETS
from msntrup.report import Header, add_report_argument, claim_report, reported
from msntrup.verify import survey
from msntrup.verify.exact import Model, Notion, Verdict
from msntrup.verify.exact.checker import validate
from msntrup.verify.formats.subject import Subject, load_subject, naming
from msntrup.verify.judgement import AUTO, METHODS, Question, judge, with_opinion
from msntrup.verify.verica import runner
from msntrup.verify.verica.export import CONFIG, Job, export
from msntrup.verify.verify_report import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_arguments(parser, required=True)
    parser.epilog = (
        "FILE may also be Verilog or Yosys JSON (with --annotation), or SILVER's .nl. "
        f"The MODULE `{survey.NAME}` stands for the ten gadgets of the thesis, at orders 1 to 3."
    )
    _add_choice(parser, "--notion", [Notion.PINI, *Notion], "the security notion")
    _add_choice(parser, "--model", [Model.GLITCH, *Model], "transition includes glitches")
    _add_choice(parser, "--method", [AUTO, *METHODS], "auto composes what is too large")
    _add_choice(parser, "--engine", ["builtin", "verica"], "verica adds its opinion to ours")
    parser.add_argument(
        "--time-limit",
        type=positive_number,
        default=600.0,
        metavar="SECONDS",
        help="for each engine (default: 600)",
    )
    parser.add_argument(
        "--target", choices=TARGETS, help="check the synthesized netlist, not the gates as written"
    )
    files = parser.add_argument_group("Verilog and Yosys JSON")
    files.add_argument("--annotation", type=Path, metavar="FILE", help="VERICA's port roles")
    files.add_argument("--top", metavar="MODULE", help="needed if several modules could be the top")
    add_hold_argument(files)
    for option, meaning in (("--liberty", "a Liberty"), ("--cells", "a VERICA")):
        files.add_argument(
            option,
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help=f"{meaning} library of the netlist's cells; may be repeated",
        )
    verica = parser.add_argument_group("VERICA")
    verica.add_argument("--verica", metavar="PROGRAM", help="default: $VERICA, then PATH")
    verica.add_argument("--export-only", action="store_true", help="write its files, run nothing")
    add_report_argument(parser, ", and VERICA's files (their default: under msntrup-out/verica)")


def run(args: argparse.Namespace) -> Outcome:
    if args.engine != "verica" and not args.export_only and args.verica:
        raise InputError("--verica needs --engine verica")
    return survey.run(args, _verify) if args.module.lower() == survey.NAME else _verify(args)


def _verify(args: argparse.Namespace) -> Outcome:
    claim_report(args.out)
    subject = load_subject(args)
    question = Question(subject, Notion(args.notion), Model(args.model), args.time_limit)
    with naming(subject.name):
        validate(subject.gadget, question.notion, subject.order)
    if args.export_only:
        return _exported(_export(question, args))
    title = f"Probing security of {subject.name}"
    return reported(_judged(question, args), title, _header(subject, args), args.out)


def _header(subject: Subject, args: argparse.Namespace) -> Header:
    named = [Path(args.module), args.annotation, *args.liberty, *args.cells]
    if subject.described:
        return Header.of(*subject.described, files=named)
    gates = [(net.kind.name, net.inputs, net.table) for net in subject.gadget.nets]
    digest = hashlib.sha256(repr([gates, [out.net for out in subject.gadget.outputs]]).encode())
    return replace(Header.of(fixed_inputs=dict(args.hold), files=named), netlist=digest.hexdigest())


def _judged(question: Question, args: argparse.Namespace) -> Outcome:
    if args.engine != "verica":
        return report(question, judge(question, args.method))

    binary = runner.find_binary(args.verica)
    jobs = _export(question, args)
    runner.self_test(binary)
    own = judge(question, args.method)
    progress(f"running VERICA in {jobs[0].folder}")
    opinion = runner.run_jobs(binary, jobs, question.seconds)
    outcome = report(question, with_opinion(own, opinion, question))
    return replace(outcome, data=outcome.data | {"folders": [str(job.folder) for job in jobs]})


def _export(question: Question, args: argparse.Namespace) -> list[Job]:
    subject = question.subject
    stem = re.sub(r"\W", "_", Path(subject.name).stem)
    name = f"{stem}-order{subject.order}-{question.notion}-{question.model}"
    folder, seed = args.out or Path("msntrup-out", "verica", name), args.seed or 0
    return export(subject.gadget, question.notion, question.model, subject.order, folder, seed)


def _exported(jobs: list[Job]) -> Outcome:
    folders = [str(job.folder) for job in jobs]
    lines = [f"Nothing was checked. Run `verica -c {CONFIG}` in:", *(f"  {f}" for f in folders)]
    return Outcome(
        Status.OK, "\n".join(lines), {"verdict": Verdict.INCONCLUSIVE, "folders": folders}
    )


def _add_choice(parser: argparse.ArgumentParser, option: str, values: list[str], note: str) -> None:
    """The first value is the default."""
    choices = [str(value) for value in dict.fromkeys(values)]
    help_text = f"{note} (default: {choices[0]})"
    parser.add_argument(option, type=str.lower, choices=choices, default=choices[0], help=help_text)
