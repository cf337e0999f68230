"""The masked core on the toy set: its streams, and from inside, its waits and its wipe."""

import pytest

BENCH = ("masked_bench", "core_streams", ["masked_bench.sv"])


def test_streams(run_bench):
    run_bench(*BENCH, only="stalled|not_ready", ports_only=True)


@pytest.mark.signoff
def test_state(run_bench):
    run_bench(*BENCH, only="without_moving|no_trace")
