"""Short runs of the benchmarks. They check that the work is really done, and never how long it takes."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tools.bench.horde.likeness import MOST_PERCENT, differing_percent
from tools.bench.row import Program
from tools.bench.width.worker import all_cases, measure

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks need Linux")]


def test_our_horde_looks_like_bare_moderngl_s():
    assert differing_percent(mobs=10_000, frames=10) <= MOST_PERCENT


def test_the_horde_draws_our_own_model_by_default(tmp_path):
    flags = "--peer=emberframe", "--mobs=50", "--frames=1", "--model", f"--screenshot={tmp_path / 'last.png'}"
    assert Program("horde", flags).run()["model"] == "wolf.glb"
    colours = set(map(tuple, np.asarray(Image.open(tmp_path / "last.png")).reshape(-1, 3).tolist()))
    assert len(colours) > 200, "the sky and the ground are flat, so nearly all of these are wolves"


def test_the_mobs_of_the_step_benchmark_chase_and_strike():
    printed = Program("step", ("--mobs=1000", "--steps=60")).run()
    assert printed["chasing"] > 900
    assert printed["blows"] > 10


@pytest.mark.parametrize("name", [name for name in all_cases() if not name.startswith(("start_", "load_"))])
def test_a_case_of_the_width_runs(name):
    case = all_cases()[name]
    (ms,) = measure(replace(case, sizes=case.sizes[:1]), driver="null")
    assert ms > 0
