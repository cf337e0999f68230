# SPDX-License-Identifier: Apache-2.0
"""The `msntrup` command: picks the subcommand, prints its outcome and maps errors to a status."""

import argparse
import importlib
import json
import os
import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from msntrup import files
from msntrup.command import Outcome, at_least, running
from msntrup.errors import InputError, Status

# Each module has add_arguments(parser) and run(args) -> Outcome. Only the chosen one is imported.
COMMANDS = {
    "keygen": ("msntrup.sim.keygen_command", "generate keys on the simulated KEM"),
    "encaps": ("msntrup.sim.encaps_command", "encapsulate on the simulated KEM"),
    "decaps": ("msntrup.sim.command", "decapsulate on the simulated core"),
    "list": ("msntrup.listing", "show the modules, parameter sets and configurations"),
    "synth": ("msntrup.netlists.command", "synthesize a module for an ASIC or FPGA"),
    "verify": ("msntrup.verify.verify_command", "check a gadget in the probing model"),
    "prove": ("msntrup.verify.prove_command", "prove a netlist secure by composition"),
    "probe": ("msntrup.tvla.probing.command", "test every probe of a netlist by simulation"),
    "tvla analyze": ("msntrup.tvla.analyze_command", "t-test captured traces"),
    "tvla info": ("msntrup.tvla.info_command", "show what a trace file holds"),
    "tvla simulate": ("msntrup.tvla.simulate_command", "t-test a netlist's simulated power"),
    "tvla snr": ("msntrup.tvla.leakage.snr_command", "measure the signal-to-noise ratio"),
    "tvla cpa": ("msntrup.tvla.leakage.cpa_command", "attack traces by correlation"),
    "tvla template": ("msntrup.tvla.leakage.template_command", "attack traces with templates"),
    "tvla vcd": ("msntrup.tvla.vcd_command", "turn VCD files into power traces"),
    "attack key": ("msntrup.tvla.attack.key_command", "recover the key from simulated power"),
    "attack ephemeral": ("msntrup.tvla.attack.ephemeral_command", "attack f or r in one trace"),
    "attack oracle": ("msntrup.tvla.attack.oracle_command", "spot a failed decryption in a trace"),
    "attack distance": ("msntrup.tvla.attack.distance_command", "measure second-order leakage"),
    "faults": ("msntrup.faults.command", "inject faults into a netlist"),
    "export": ("msntrup.export.command", "write a self-contained folder of sources"),
    "tvla harness": ("msntrup.tvla.harness.harness_command", "write an FPGA capture harness"),
    "tvla stimuli": ("msntrup.tvla.harness.stimuli_command", "write a capture's inputs and labels"),
    "tvla capture": ("msntrup.tvla.harness.capture_command", "send stimuli to a harness"),
    "explore": ("msntrup.explore.command", "find the fastest masked core within a budget"),
    "mask": ("msntrup.mask.command", "turn plain feed-forward RTL into a proved masked pipeline"),
    "results": ("msntrup.results.command", "measure the cores for the table of results"),
    "doctor": ("msntrup.doctor", "show which tools were found, or install them"),
}
UNEXPECTED = "unexpected error"
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        return _dispatch(words)
    except InputError as error:
        print(f"msntrup: {error}", file=sys.stderr)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"msntrup: {place}{error.strerror or error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("msntrup: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except MemoryError:
        print("msntrup: inconclusive: out of memory", file=sys.stderr)
        return Status.INCONCLUSIVE
    except BaseException as error:  # Python's own status for it would be 1, that of a finding
        if isinstance(error, SystemExit) and not error.code:
            raise
        _report_unexpected(error)
    return Status.BAD_INPUT


def _report_unexpected(error: BaseException) -> None:
    if os.environ.get("MSNTRUP_TRACEBACK"):
        traceback.print_exception(error)
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    print(
        f"msntrup: {UNEXPECTED}, so there is no result: {cause} (MSNTRUP_TRACEBACK=1 shows where)",
        file=sys.stderr,
    )


def _dispatch(words: list[str]) -> int:
    for name, (module_name, summary) in COMMANDS.items():
        length = len(name.split())
        if words[:length] != name.split():
            continue
        module = importlib.import_module(module_name)
        parser = _Parser(prog=f"msntrup {name}", description=summary, allow_abbrev=False)
        module.add_arguments(parser)
        parser.add_argument("--seed", type=at_least(0), help="repeat a run")
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        if parser.get_default("force") is None:
            parser.add_argument(
                "--force", action="store_true", help="replace files that msntrup did not write"
            )
        args = parser.parse_intermixed_args(words[length:])
        with running(words), files.forced(args.force):
            outcome: Outcome = module.run(args)
        print(json.dumps(outcome.data, indent=2, allow_nan=False) if args.json else outcome.text)
        return outcome.status
    if words == ["--version"]:
        print(f"msntrup {version('msntrup')}")
    elif words[-1:] in (["-h"], ["--help"]):
        print("usage: msntrup COMMAND [options]\n")
        print("\n".join(f"  {name:17}{summary}" for name, (_, summary) in COMMANDS.items()))
    else:
        given = f"unknown command {' '.join(words[:2])!r}" if words else "no command given"
        raise InputError(f"{given}; choose from: {', '.join(COMMANDS)}")
    return Status.OK
