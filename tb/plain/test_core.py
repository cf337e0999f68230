"""The plain core on the toy set, and its hash."""

import pytest


@pytest.mark.parametrize("module", ["sha512_bench", "core_bench"])
def test_bench(run_bench, module):
    run_bench("core_bench", module, ["core_bench.sv"])
