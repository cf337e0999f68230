"""A Verilog-2005 bench that runs one known answer on an exported core."""

from pathlib import Path

from msntrup import model
from msntrup.design import Design

TOP = "msntrup_tb"
FILE = f"sim/{TOP}.v"

_TEMPLATE = Path(__file__).with_name(f"{TOP}.v")
_MARK = "  // SETTINGS\n"


def known_answer_bench(core: Design) -> str:
    assert core.params
    [case] = model.known_answers(core.params, 1)
    assert case.ss
    secret, public = model.split_secret_key(core.params, case.sk)
    lines = [
        f"`define MSNTRUP_CORE {core.top}",
        *(["`define MSNTRUP_MASKED"] if core.order else []),
        f"localparam Shares = {core.order + 1};",
        f"localparam RandomBits = {max(core.random_bits, 1)};",
    ]
    for name, data in {"Sk": secret, "Pk": public, "Ct": case.ct, "Ss": case.ss}.items():
        bits = 8 * len(data)
        lines.append(f"localparam {name}Bytes = {len(data)};")
        lines.append(f"localparam [{bits - 1}:0] {name} = {bits}'h{data[::-1].hex()};")
    return _TEMPLATE.read_text().replace(_MARK, "".join(f"  {line}\n" for line in lines))
