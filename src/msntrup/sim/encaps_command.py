# SPDX-License-Identifier: Apache-2.0
"""`msntrup encaps`: encapsulate on the simulated KEM, and compare with the model."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from msntrup import model
from msntrup.command import Outcome
from msntrup.design import design_from_args
from msntrup.errors import InputError
from msntrup.params import param_set
from msntrup.sim.inputs import read_public_key
from msntrup.sim.kem import Kem, Result, require_kem
from msntrup.sim.kem_records import add_kem_arguments, random_sources, run_records
from msntrup.sim.masked_kem import MaskedKem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_kem_arguments(parser, "ciphertexts")
    parser.add_argument("--pk", type=Path, metavar="FILE", help="a public key, raw or in hex")


def run(args: argparse.Namespace) -> Outcome:
    if bool(args.pk) == bool(args.known_answers):
        raise InputError("give either --pk FILE, or --known-answers, which have their own keys")
    found, public_key = read_public_key(args.pk) if args.pk else (None, None)
    if found and args.params and found != (asked := param_set(args.params)):
        raise InputError(f"{args.pk}: a key of {found.name}, but --params says {asked.name}")
    design = design_from_args(args, found)
    params = require_kem(design)
    sources = random_sources(args, params)

    def work(kem: Kem | MaskedKem) -> Iterator[Result]:
        for random in sources:
            yield kem.encaps(public_key or model.keygen(params, random)[0], random)

    return run_records(args, design, ("ct", "ss"), work, [args.pk])
