# SPDX-License-Identifier: Apache-2.0
"""The functions and constants of the RTL's packages, evaluated by slang."""

from functools import cache
from typing import Any

from pyslang import ast

from msntrup.design import MASKED_CORE, load_design
from msntrup.paths import MASKED_RTL_DIR


@cache
def rtl(name: str, *arguments: int) -> int:
    """`name` is "PACKAGE.MEMBER" for msntrup_PACKAGE_pkg, or a member of msntrup_pkg."""
    package, _, member = name.rpartition(".")
    scope = "_".join(filter(None, ("msntrup", package, "pkg")))
    call = f"({', '.join(map(str, arguments))})" if arguments else ""
    return int(_session().eval(f"{scope}::{member}{call}").value)


@cache
def _session() -> Any:
    session = ast.ScriptSession()
    packages = [path for path in load_design(MASKED_CORE).sources if path.stem.endswith("_pkg")]
    packages.append(MASKED_RTL_DIR / "msntrup_cycles_pkg.sv")
    session.eval("\n".join(path.read_text() for path in packages))
    return session


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)
