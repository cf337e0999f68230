# SPDX-License-Identifier: Apache-2.0
"""The VERICA adapter. Tests that need the real program skip without it."""

import json
import random
import sys
from itertools import product

import pytest

from msntrup.verify.exact import Gadget, Model, Notion, Result, Verdict, check
from msntrup.verify.formats.cell_library import read_cells
from msntrup.verify.formats.nl import GATES
from msntrup.verify.formats.subject import Subject
from msntrup.verify.judgement import Judgement, Question, with_opinion
from msntrup.verify.verica import runner
from msntrup.verify.verica.export import MAX_JOBS, export
from msntrup.verify.verica.log import Opinion, read_log
from msntrup.verify.verica.lowering import ONE, ZERO, Lowered

from .circuits import random_circuit, textbook

SECURE, INSECURE, INCONCLUSIVE = Verdict

# The lines that the adapter reads, for the first-order DOM AND.
PASS_LOG = """\
 0.1 PARSER VERILOG \tgate(s)   : 14
 0.1 PARSER VERILOG \t - seq.   : 4
 0.1 PARSER VERILOG SUCCESS
 0.1 PREPROCESSOR ANNOTATION 1 input wire was tagged as clock input.
 0.1 PREPROCESSOR ANNOTATION 1 input wire was tagged as refresh inputs.
 0.1 PREPROCESSOR ANNOTATION 6 wires were tagged with a share domain.
 0.1 PREPROCESSOR ANNOTATION 6 wires were tagged with a share index.
 0.1 PREPROCESSOR SCA Determined 2 shared inputs.
 0.1 PREPROCESSOR SCA \tMinimum number of shares: 2
 0.2 ANALYZER PNI \tglitches    : yes
 0.2 ANALYZER PNI \tassuming : d ≤ 1
 0.2 ANALYZER PNI \tverified : d ≤ 1
 0.2 ANALYZER PNI \ttotal : 0
50 %\r 0.2 ANALYZER PNI \x1b[32mSUCCESS\x1b[0m
 0.2 VERICA SCA DONE!
"""


@pytest.fixture
def job(tmp_path):
    return export(textbook("dom", 1), Notion.NI, Model.GLITCH, 1, tmp_path)[0]


def test_a_whole_log_is_believed(job):
    assert read_log(PASS_LOG.encode(), 0, job).verdict is SECURE
    failure = PASS_LOG.replace("32mSUCCESS", "31mFAILURE") + 'first : { "name": "i0[0]" }'
    assert read_log(failure.encode(), 0, job) == (INSECURE, "its first failing probes are on a0")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (": 14", ": 13"),
        (": 4", ": 3"),
        ("1 input wire was tagged as refresh", "0 input wires were tagged as refresh"),
        ("shares: 2", "shares: 1"),
        ("yes", "no"),
        ("assuming : d ≤ 1", "assuming : d ≤ 2"),
        ("verified : d ≤ 1", "verified : d ≤ 0"),
        ("total : 0", "total : 2"),
        ("ANALYZER PNI \x1b", "ANALYZER PINI \x1b"),
        ("DONE!", ""),
        ("DONE!", "DONE!\n 0.3 ANALYZER PNI FAILURE"),
        ("DONE!", "DONE!\nWARNING: detected 1 unconnected wire!"),
        ("DONE!", "DONE!\ncurrently not supported"),
    ],
)
def test_a_log_that_does_not_fit_is_no_pass(job, old, new):
    assert old in PASS_LOG
    assert read_log(PASS_LOG.replace(old, new).encode(), 0, job).verdict is INCONCLUSIVE


def test_a_crash_is_no_pass(job):
    opinion = read_log(PASS_LOG.encode() + b"what(): \xff\xfe\x01", -6, job)
    assert opinion == (INCONCLUSIVE, "it ended with signal 6")


def stand_in(path, code):
    path.write_text(f"#!{sys.executable}\n{code}\n")
    path.chmod(0o755)
    return path


def test_the_time_limit_stops_the_program(job, tmp_path):
    sleeper = stand_in(tmp_path / "sleeper", "import time; time.sleep(600)")
    assert runner.run_jobs(sleeper, [job], 0.2) == (INCONCLUSIVE, "it gave no answer in 0.2 s")


def test_a_missing_or_false_verica_is_an_error(msntrup, tmp_path, monkeypatch):
    words = ("verify", "hpc2", "--engine", "verica", "--out", tmp_path)
    monkeypatch.setenv("VERICA", str(tmp_path / "absent"))
    ran = msntrup(*words)
    assert (ran.status, "absent is not a program" in ran.err) == (2, True)
    flatterer = stand_in(tmp_path / "flatterer", "print(' 0.1 ANALYZER PROBING SUCCESS\\nDONE!')")
    ran = msntrup(*words, "--verica", flatterer)
    assert (ran.status, "not a working VERICA" in ran.err) == (2, True)


def test_an_export_needs_no_verica_and_reads_back(msntrup, tmp_path, monkeypatch):
    monkeypatch.setenv("VERICA", str(tmp_path / "absent"))
    ran = msntrup("verify", "hpc2", "--export-only", "--out", tmp_path, "--json")
    assert (ran.status, ran.json["verdict"]) == (0, "inconclusive")
    config = json.loads((tmp_path / "config.json").read_text())
    assert config["side-channel"]["analysis"]["pini"]
    assert len(read_cells(tmp_path / "cells.txt")) == len(GATES) + 1
    words = ("verify", tmp_path / "netlist.v", "--annotation", tmp_path / "annotation.json")
    assert (msntrup(*words).status, msntrup(*words, "--notion", "sni").status) == (0, 1)
    ran = msntrup("verify", "hpc2", "--export-only", "--model", "transition")
    assert (ran.status, "does not model transitions" in ran.err) == (2, True)


def test_an_export_spares_the_users_files(msntrup, tmp_path):
    (tmp_path / "annotation.json").write_text("mine")
    ran = msntrup("verify", "hpc2", "--export-only", "--out", tmp_path)
    assert (ran.status, "annotation.json: exists" in ran.err) == (2, True)
    assert (tmp_path / "annotation.json").read_text() == "mine"


@pytest.mark.parametrize(("bits", "jobs"), [(0, 1), (2, 4), (13, MAX_JOBS)])
def test_each_public_value_gets_a_job(tmp_path, bits, jobs):
    gadget = textbook("dom", 1)
    for bit in range(bits):
        gadget.public(f"p{bit}")
    folders = [job.folder for job in export(gadget, Notion.NI, Model.GLITCH, 1, tmp_path)]
    assert len({(folder / "names.json").read_text() for folder in folders}) == jobs


def test_lowering_keeps_a_gates_function_and_its_glitches():
    rng = random.Random(1)
    for _ in range(300):
        gadget = Gadget()
        pool = [gadget.random(name) for name in "abcd"] + [gadget.constant(bit) for bit in (0, 1)]
        inputs = rng.choices(pool, k=rng.randint(1, 4))
        table = rng.getrandbits(1 << len(inputs))
        gadget.output(gadget.gate("z", table, inputs), "z", 0)
        circuit = Lowered(gadget, {})
        for values in product((0, 1), repeat=4):
            wires = [*circuit.wires[:4], ZERO, ONE]
            value = dict(zip(wires, (*values, 0, 1), strict=True))
            sees = {wire: {wire} - {ZERO, ONE} for wire in wires}
            for function, output, sources in circuit.cells:
                row = sum(value[source] << j for j, source in enumerate(sources))
                value[output] = row if function == "reg" else GATES[function][1] >> row & 1
                sees[output] = set().union(*(sees[s] for s in sources if function != "reg"))
            row = sum(value[wires[net]] << j for j, net in enumerate(inputs))
            assert value[circuit.outputs[0]] == table >> row & 1
            assert sees[circuit.outputs[0]] == {wires[net] for net in inputs} - {ZERO, ONE}


@pytest.mark.parametrize(
    ("notion", "ours", "theirs", "verdict", "disputed"),
    [
        (Notion.PINI, SECURE, SECURE, SECURE, False),
        (Notion.PINI, SECURE, INSECURE, INCONCLUSIVE, True),
        (Notion.PINI, SECURE, INCONCLUSIVE, INCONCLUSIVE, False),
        (Notion.PINI, INSECURE, SECURE, INSECURE, True),
        (Notion.PINI, INSECURE, INCONCLUSIVE, INSECURE, False),
        (Notion.PINI, INCONCLUSIVE, INSECURE, INSECURE, False),
        (Notion.PINI, INCONCLUSIVE, SECURE, INCONCLUSIVE, False),
        (Notion.PROBING, INCONCLUSIVE, SECURE, SECURE, False),
    ],
)
def test_two_opinions_make_one_verdict(notion, ours, theirs, verdict, disputed):
    question = Question(Subject("dom", textbook("dom", 1), 1), notion, Model.GLITCH, 1)
    both = with_opinion(Judgement(ours, "exact", Result(ours)), Opinion(theirs), question)
    assert (both.verdict, both.disputed) == (verdict, disputed)


@pytest.mark.parametrize(("notion", "verdict"), [("pini", "secure"), ("sni", "insecure")])
def test_verica_agrees_on_hpc2(msntrup, verica, tmp_path, notion, verdict):
    words = ("--engine", "verica", "--notion", notion, "--out", tmp_path, "--json")
    ran = msntrup("verify", "hpc2", *words)
    assert ran.json["engines"] == {"builtin": verdict, "verica": verdict}


@pytest.mark.parametrize("notion", ["ni", "pini"])
def test_a_false_pass_is_a_disagreement(msntrup, verica, shared, tmp_path, notion):
    path = shared / "verica" / "example" / f"false_pass_{notion}.nl"
    ran = msntrup("verify", path, "--engine", "verica", "--notion", notion, "--out", tmp_path)
    assert (ran.status, "DISAGREE" in ran.out) == (1, True)


@pytest.mark.signoff
def test_verica_agrees_on_random_circuits(verica, tmp_path):
    rng, seen = random.Random(1), set()
    for number in range(160):
        gadget = random_circuit(rng, 2)
        question = rng.choice(list(Notion)), rng.choice([Model.STANDARD, Model.GLITCH]), 1
        jobs = export(gadget, *question, tmp_path / str(number))
        seen.add((runner.run_jobs(verica, jobs, 600).verdict, check(gadget, *question).verdict))
    assert seen == {(SECURE, SECURE), (INSECURE, INSECURE)}


def test_verica_alone_cannot_pass_a_design_that_mixes_stages():
    gadget = Gadget()
    for index in (0, 1):
        share = gadget.share(f"a{index}", "a", index, cycle=0)
        both = gadget.gate(f"z{index}", 0b0110, [share, gadget.register(f"q{index}", share)])
        gadget.output(both, "z", index, cycle=1)
    question = Question(Subject("mixed", gadget, 1), Notion.PROBING, Model.GLITCH, 1)
    ours = Judgement(INCONCLUSIVE, "exact", Result(INCONCLUSIVE))
    assert with_opinion(ours, Opinion(SECURE), question).verdict is INCONCLUSIVE
