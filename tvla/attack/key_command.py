# SPDX-License-Identifier: Apache-2.0
"""`msntrup attack key`: recover the secret key from simulated power."""

import argparse
from typing import Any

from msntrup.command import Outcome, progress
from msntrup.errors import Status
from msntrup.tvla.attack.ciphertexts import Family
from msntrup.tvla.attack.key import KeyPlan, Recovery, attack_key
from msntrup.tvla.attack.key_search import MAX_ESTIMATE
from msntrup.tvla.attack.options import (
    NOT_SECURE,
    Bench,
    add_bench_arguments,
    add_profile_arguments,
)
from msntrup.tvla.attack.plots import wrong_plot
from msntrup.tvla.attack.profile import Secret
from msntrup.tvla.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bench_arguments(parser, "of the victim", Family.CONSTANT)
    parser.add_argument(
        "--secret",
        dest="secrets",
        choices=[*map(str, Secret)],
        action="append",
        help="the polynomial to recover; may be repeated (default: f)",
    )
    add_profile_arguments(parser)


def run(args: argparse.Namespace) -> Outcome:
    bench = Bench.from_args("key", args)
    secrets = [Secret(each) for each in dict.fromkeys(args.secrets or [Secret.F])]
    plan = KeyPlan(
        args.traces,
        bench.seed,
        bench.views,
        secrets,
        bench.family,
        args.profile,
        args.shuffled,
        args.learn_from,
    )
    recoveries = attack_key(bench.device, plan, progress)
    best = min(recoveries, key=lambda each: (each.finally_wrong, each.traces_to_break or 0))
    score = (
        f"{best.finally_wrong} of the {len(best.guess)} coefficients of {best.secret} are wrong "
        f"after {counted(args.traces, 'trace')}."
    )
    broken = best.traces_to_break is not None
    lines = [f"BROKEN: {score}" if broken else f"NOT BROKEN: {score} {NOT_SECURE}"]
    lines += [line for each in recoveries for line in _lines(each)]
    data = _data(best) | {
        "verdict": "broken" if broken else "not broken",
        "traces": args.traces,
        "profile_traces": plan.whole_profile,
        "learn_from": plan.learn_from,
        "shuffled": args.shuffled,
        "attacks": [_data(each) for each in recoveries],
    }
    figures = [("Wrong coefficients", wrong_plot(recoveries, bench.unit))]
    return bench.report(Status.FOUND if broken else Status.OK, lines, data, figures)


def _lines(recovery: Recovery) -> list[str]:
    curve = ", ".join(f"{at:,}: {wrong}" for at, wrong in recovery.wrong.items())
    lines = [f"wrong by traces: {curve}"]
    if recovery.phase:
        parts = (f"{phase} {each:.3g}" for phase, each in recovery.information.items())
        lines.append(f"leaks most in {recovery.phase}, from {recovery.module}")
        lines.append(f"a trace's signal-to-noise ratio, by phase: {', '.join(parts)}")
    else:
        lines.append("the profile showed no leak, so this is a blind guess")
        lines.append("try a larger --profile, or --learn-from a module that leaks")
    if recovery.traces_to_break:
        lines.append(f"95 % right from {counted(recovery.traces_to_break, 'trace')} on")
    elif recovery.phase:
        needed = f"about {recovery.estimate:,}" if recovery.estimate else f"over {MAX_ESTIMATE:,}"
        lines.append(f"estimate, not measured: 95 % right from {needed} traces")
        if recovery.estimate and recovery.estimate <= max(recovery.wrong):
            lines.append("more were used, so the templates are inexact; try a larger --profile")
        lines.append("a leak that these templates do not model may take fewer")
    return [f"{recovery.secret} from {recovery.view}:", *(f"    {line}" for line in lines)]


def _data(recovery: Recovery) -> dict[str, Any]:
    return {
        "wrong": recovery.finally_wrong,
        "coefficients": len(recovery.guess),
        "secret": recovery.secret.value,
        "channel": recovery.view.module,
        "noise": recovery.view.noise,
        "curve": [{"traces": at, "wrong": wrong} for at, wrong in recovery.wrong.items()],
        "traces_to_break": recovery.traces_to_break,
        "estimated_traces": recovery.estimate,
        "phase": recovery.phase,
        "module": recovery.module,
        "information": recovery.information,
    }
