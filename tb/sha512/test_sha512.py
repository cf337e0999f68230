"""The masked SHA-512 under cocotb."""

from pathlib import Path

import pytest

WIDTHS = (8, 16, 32, 64)


@pytest.fixture
def bench(run_bench, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "plain")

    def run(only=None, thorough="", **parameters):
        sources, env = ["sha512_bench.sv"], {"THOROUGH": thorough}
        run_bench("sha512_bench", "sha512_cases", sources, parameters, only, env)

    return run


def test_default(bench):
    bench(only="^(?!.*long_message)")
