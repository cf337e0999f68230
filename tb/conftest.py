"""Building a design with Verilator and running cocotb tests on it."""

import cocotb_tools.config
import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from msntrup import tools
from msntrup.cache import cached_build
from msntrup.design.sources import with_library

# Registers and RAMs power up random. Python sets the pace, so the C++ is not optimised.
BUILD_ARGS = ["--x-initial", "unique", "--x-assign", "unique", "--output-split", "0"]
MAKE_FLAGS = "OPT_FAST=-O0 OPT_GLOBAL=-O0"
RUN_ARGS = ["+verilator+rand+reset+2", "+verilator+seed+1"]


@pytest.fixture
def run_bench(request, tmp_path, monkeypatch):
    """Run the cocotb tests of `module`, a file beside the calling test, on the design `top`.

    `sources` are the bench's own HDL files; ours are found by name. `only` is a regular expression
    that picks tests, and `env` reaches them through os.environ.
    """
    banner = tools.require(tools.VERILATOR).banner
    monkeypatch.setenv("PATH", tools.environment()["PATH"])
    monkeypatch.setenv("MAKEFLAGS", MAKE_FLAGS)
    monkeypatch.setattr("cocotb_tools.runner.MAX_PARALLEL_BUILD_JOBS", 1)
    monkeypatch.syspath_prepend(request.path.parent)

    def run(top, module, sources=(), parameters=None, only=None, env=None):
        files = with_library([request.path.parent / name for name in sources], top)
        settings = {"hdl_toplevel": top, "parameters": parameters or {}, "build_args": BUILD_ARGS}
        runner = get_runner("verilator")
        folder = cached_build(
            "cocotb",
            # The program links to cocotb's library by its path.
            [*files, repr(settings), banner, str(cocotb_tools.config.libs_dir)],
            lambda folder: runner.build(sources=files, build_dir=folder, **settings),
        )
        results = runner.test(
            test_module=module,
            hdl_toplevel=top,
            hdl_toplevel_lang="verilog",
            build_dir=folder,
            test_dir=tmp_path,
            test_filter=only,
            extra_env={name: str(value) for name, value in (env or {}).items()},
            plusargs=RUN_ARGS,
            seed=1,
        )
        ran, failed = get_results(results)
        assert ran > 0 and failed == 0

    return run
