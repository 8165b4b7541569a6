"""The CPU time of a 120-step scene test in pytest, fixtures included: `python -m tools.bench.scene_test`."""

import json
import statistics
import tempfile
import time
from pathlib import Path

import pytest

_TEST = """
import pytest

@pytest.mark.parametrize("seed", range(11))
def test_field(play, seed):
    assert play("field", seed=seed, steps=120).time.steps == 120
"""


class Plugin:
    """Notes the CPU time of each test."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.seconds[nodeid] = -time.process_time()

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.seconds[nodeid] += time.process_time()


def main() -> None:
    plugin = Plugin()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_field.py").write_text(_TEST)
        if status := pytest.main([folder, "-q", "--rootdir", folder], [plugin]):
            raise SystemExit(status)
    first, *rest = plugin.seconds.values()
    figures = {"first_s": first, "median_s": statistics.median(rest), "worst_s": max(rest)}
    print(json.dumps({name: round(seconds, 3) for name, seconds in figures.items()}))


if __name__ == "__main__":
    main()
