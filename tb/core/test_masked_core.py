"""The masked toy core's streams. tests/core looks at its state, in the netlist."""


def test_streams(run_bench):
    only = "stalled|not_ready"
    run_bench("masked_bench", "core_streams", ["masked_bench.sv"], only=only, ports_only=True)
