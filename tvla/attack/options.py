# SPDX-License-Identifier: Apache-2.0
"""What the attack commands share: their options, the device that those name, and the report."""

import argparse
import json
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from matplotlib.figure import Figure

from msntrup import files
from msntrup.command import Outcome, at_least
from msntrup.design import Design, add_design_arguments, default_folder, design_from_args
from msntrup.design.decapsulation import require_decapsulation
from msntrup.errors import InputError, Status
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.options import netlist_files
from msntrup.report import PAGE, RESULT, Header, Page, add_report_argument, claim_report
from msntrup.tvla.attack.ciphertexts import Family
from msntrup.tvla.attack.device import Device, View
from msntrup.tvla.attack.key import DEFAULT_PROFILE
from msntrup.tvla.simulation.options import (
    MODELS,
    add_netlist_arguments,
    circuit_from_args,
    deviation,
)
from msntrup.tvla.simulation.program import PowerModel
from msntrup.tvla.simulation.simulator import TOTAL

FORMAT_VERSION = 1
MAX_TRACES = 10**9
MAX_VIEWS = 64
NOT_SECURE = "That does not show that the core is secure: a better attack may succeed."

DeviceMaker = Callable[[Design, Circuit, PowerModel], Device]


def add_bench_arguments(
    parser: argparse.ArgumentParser, traces: str, family: Family | None, design: str | None = None
) -> None:
    """Without a `family`, the attacker sends no ciphertext."""
    add_design_arguments(parser, default=design)
    add = parser.add_argument
    add("--traces", type=at_least(1, MAX_TRACES), required=True, metavar="N", help=traces)
    add(
        "--noise",
        type=deviation,
        action="append",
        metavar="SIGMA",
        help="Gaussian, in toggles; may be repeated (default: 0)",
    )
    add(
        "--module",
        dest="modules",
        action="append",
        metavar="PATH",
        help=f"measure only this instance, such as u_r3; may be repeated (default: {TOTAL})",
    )
    add("--model", choices=[*map(str, PowerModel)], help="the power model (default: toggles)")
    parser.set_defaults(ciphertext=family)
    if family:
        add(
            "--ciphertext",
            choices=[*map(str, Family)],
            default=family,
            help=f"the kind that the attacker sends (default: {family})",
        )
    add_netlist_arguments(parser)
    add_report_argument(parser, " (default: under ./msntrup-out)")


def add_control_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shuffled", action="store_true", help="a control that must fail: mix the labels"
    )


def add_profile_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile",
        type=at_least(1, MAX_TRACES),
        default=DEFAULT_PROFILE,
        metavar="N",
        help=f"traces of the attacker's own keys, in whole batches (default: {DEFAULT_PROFILE})",
    )
    parser.add_argument(
        "--learn-from",
        default=TOTAL,
        metavar="PATH",
        help="fit the templates to this instance alone, to find a leak that the total hides",
    )
    add_control_argument(parser)


@dataclass(frozen=True)
class Bench:
    """A device, the views of it, and what a report says of them."""

    name: str
    device: Device
    views: list[View]
    family: Family
    model: PowerModel
    seed: int
    origin: str
    header: Header
    folder: Path

    @classmethod
    def from_args(cls, name: str, args: argparse.Namespace, make: DeviceMaker = Device) -> Self:
        design = design_from_args(args)
        require_decapsulation(design)
        modules, noises = args.modules or [TOTAL], args.noise or [0.0]
        views = list(dict.fromkeys(View(module, noise) for module in modules for noise in noises))
        if len(views) > MAX_VIEWS:
            raise InputError(f"--module and --noise make more than {MAX_VIEWS} combinations")
        folder = args.out or default_folder(f"attack-{name}", design)
        claim_report(folder)
        origin, circuit = circuit_from_args(args, design)
        model = PowerModel(args.model or PowerModel.TOGGLES)
        family = Family(args.ciphertext or Family.CONSTANT)
        device = make(design, circuit, model)
        for module in modules:
            device.parts_of(module)
        sent = {"ciphertext": family} if args.ciphertext else {}
        header = Header.of(circuit, design, sent, netlist_files(args))
        seed = secrets.randbits(32) if args.seed is None else args.seed
        return cls(name, device, views, family, model, seed, origin, header, folder)

    @property
    def unit(self) -> str:
        return self.model.unit

    def report(
        self,
        status: Status,
        lines: list[str],
        data: dict[str, Any],
        figures: Iterable[tuple[str, Figure]],
    ) -> Outcome:
        """Writes the page and the JSON. The first line is the verdict."""
        design = self.device.design
        masking = f"order {design.order}" if design.order else "unmasked"
        facts = [
            f"design: {design.name} ({masking}, {self.device.params.name}), {self.origin}",
            f"power: {MODELS[self.model]}",
            *([f"ciphertexts: {self.family}"] if self.header.fixed_inputs else []),
            f"seed: {self.seed}",
        ]
        page = Page(f"Attack on {design.name}: {self.name}", lines[0], status, self.header)
        page.verbatim("\n".join(lines[1:]), "Result")
        for heading, figure in figures:
            page.figure(figure, heading)
        page.items(facts, "What was attacked")
        report = str(page.write(self.folder / PAGE))
        data = data | {
            "version": FORMAT_VERSION,
            "design": design.name,
            "masking_order": design.order,
            "model": self.model.value,
            "ciphertext": self.family.value,
            "seed": self.seed,
            "header": self.header.to_json(),
            "report": report,
        }
        files.write(self.folder / RESULT, json.dumps(data, indent=2))
        return Outcome(status, "\n".join([*lines, *facts, f"report: {report}"]), data)
