# SPDX-License-Identifier: Apache-2.0
"""`msntrup attack ephemeral`: attack the masked KEM's f or r with the one trace that it gives."""

import argparse
from functools import partial
from statistics import fmean

from msntrup.command import Outcome, at_least, progress
from msntrup.design import design_from_args
from msntrup.design.loader import KEM
from msntrup.errors import Status
from msntrup.tvla.attack.ephemeral import (
    SECRETS,
    SamplingDevice,
    attack_each_alone,
    require_masked_kem,
)
from msntrup.tvla.attack.key import KeyPlan
from msntrup.tvla.attack.key_search import BROKEN
from msntrup.tvla.attack.options import (
    NOT_SECURE,
    Bench,
    add_bench_arguments,
    add_profile_arguments,
)
from msntrup.tvla.simulation.lanes import LANES
from msntrup.tvla.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bench_arguments(parser, "victims, each with a secret of its own", None, KEM)
    parser.add_argument(
        "--operation",
        choices=SECRETS,
        default="keygen",
        help="keygen for f, or encaps for r (default: %(default)s)",
    )
    parser.add_argument(
        "--repeats",
        type=at_least(1, LANES),
        default=1,
        metavar="N",
        help="a control that should do better: each secret is used so many times",
    )
    add_profile_arguments(parser)
    # The profile runs once without masks, so the design lacks the checks that would notice.
    parser.set_defaults(no_masks=True)


def run(args: argparse.Namespace) -> Outcome:
    require_masked_kem(design_from_args(args))
    bench = Bench.from_args("ephemeral", args, partial(SamplingDevice, operation=args.operation))
    assert isinstance(bench.device, SamplingDevice)
    plan = KeyPlan(
        args.repeats,
        bench.seed,
        bench.views,
        profile_traces=args.profile,
        shuffled=args.shuffled,
        learn_from=args.learn_from,
    )
    yields = attack_each_alone(bench.device, plan, args.traces, progress)
    params, secret = bench.device.params, SECRETS[args.operation]
    mean, fewest = min(fmean(e.wrong) for e in yields), min(min(e.wrong) for e in yields)
    score = (
        f"from {counted(args.repeats, 'trace')}, {mean:.1f} of the {params.p} coefficients of "
        f"{secret} are wrong on average; a blind guess has {params.w}."
    )
    broken = fewest < BROKEN * params.p
    lines = [f"BROKEN: {score}" if broken else f"NOT BROKEN: {score} {NOT_SECURE}"]
    for each in yields:
        phases = ", ".join(f"{phase} {snr:.3g}" for phase, snr in each.information.items())
        lines += [
            f"{each.view}: {fmean(each.wrong):.1f} wrong on average, and {min(each.wrong)} at best",
            f"    a trace's signal-to-noise ratio, by phase: {phases}"
            if phases
            else "    the profile showed no leak, so these are blind guesses",
        ]
    attacks = [
        {
            "channel": each.view.module,
            "noise": each.view.noise,
            "wrong": each.wrong,
            "information": each.information,
        }
        for each in yields
    ]
    data = {
        "verdict": "broken" if broken else "not broken",
        "secret": secret,
        "mean_wrong": mean,
        "blind_wrong": params.w,
        "repeats": args.repeats,
        "attacks": attacks,
    }
    return bench.report(Status.FOUND if broken else Status.OK, lines, data, [])
