"""Every limit is in the manual, and has files on both of its sides."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from msgspec.structs import force_setattr

from engine.base import limits
from engine.base.errors import EngineError
from engine.managers.data.save_queue import SaveQueue
from engine.managers.data.saves import SaveError, SaveSlots
from engine.testing import run_compute
from tools.bench.limits import CASES
from tools.bench.limits.refusal import refuse

ROOT = Path(__file__).parent.parent
LIMITS = {name: limit for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)}
# The quick tests lower each limit to this, or to 100.
LOWERED = {
    limits.WORKBOOK_BYTES: 10_000,
    limits.SHADER_SOURCE_BYTES: 1000,
    limits.SHADER_TOKENS: 5000,
    limits.SHADER_RECURSION: 2000,
    limits.SHADER_INSTRUCTIONS: 5000,
    limits.SHADER_COPIES: 5000,
    limits.SHADER_ENTRY_POINTS: 10,
    limits.SHADER_SCRATCH_BYTES: 30_000,
    limits.SPIRV_BYTES: 1000,
    limits.XML_PARTS: 1024,
    limits.MODEL_BYTES: 40_000,
    limits.MODEL_PARTS: 1000,
    limits.SHOWN_VERTICES: 2000,
    limits.SHOWN_TRIANGLES: 2000,
    limits.MORPH_OFFSETS: 2000,
    limits.IMAGE_BYTES: 40_000,
    limits.MAP_BYTES: 1000,
    limits.MAP_LAYER_CELLS: 10_000,
    limits.MAP_INHERITED: 1000,
    limits.MAP_PLACED: 10_000,
    limits.MAP_PAINT: 10_000,
    limits.TABLE_DELIMITERS: 4000,
    limits.FONT_BYTES: 200_000,
    limits.RECORDING_BYTES: 1000,
}

# These bound what the `soft` driver runs rather than what a reader takes. Each has an amount that passes, one that
# does not, and a shader for an amount.
AT_RUN_TIME = {
    limits.SHADER_LOOP_PASSES: (
        90,
        110,
        "[numthreads(1, 1, 1)] void main() {{ while (counts[0] < {0}) counts[0]++; }}",
    ),
    limits.SHADER_SCRATCH_BYTES: (
        100,
        10_000,
        "[numthreads(1, 1, 1)] void main() {{ uint a[{0}]; a[counts[0]] = {0}; counts[0] = a[counts[0] / 2]; }}",
    ),
    limits.GROUP_THREADS: (100, 101, "[numthreads({0}, 1, 1)] void main() {{ InterlockedAdd(counts[0], 1); }}"),
}


@contextmanager
def lowered(limit):
    real = limit.most
    force_setattr(limit, "most", min(real, LOWERED.get(limit, 100)))
    try:
        yield
    finally:
        force_setattr(limit, "most", real)


@pytest.fixture(params=CASES)
def case(request, tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path / "cache"))
    yield CASES[request.param]
    for path in tmp_path.glob("*.*"):  # some are hundreds of megabytes
        path.unlink()


def test_every_limit_has_a_case():
    covered = {case.limit for case in CASES.values()} | AT_RUN_TIME.keys()
    assert [name for name, limit in LIMITS.items() if limit not in covered] == []


def test_no_limit_is_made_elsewhere():
    makers = [path.name for path in ROOT.glob("engine/**/*.py") if re.search(r"\bLimit\(", path.read_text("utf-8"))]
    assert makers == ["limits.py"]


def test_the_manual_lists_every_limit_with_its_value():
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+)( MiB)? \|", (ROOT / "docs/limits.md").read_text("utf-8"), re.M)
    listed = {name: int(number.replace(",", "")) << (20 if unit else 0) for name, number, unit in rows}
    assert listed == {name: limit.most for name, limit in LIMITS.items()}


def test_both_sides_of_a_lowered_limit(case, tmp_path):
    with lowered(case.limit):
        case.load(case.write(tmp_path, int(case.limit.most * case.share)))
        with pytest.raises(EngineError) as refusal:
            case.load(case.write(tmp_path, case.limit.most + 1))
        assert case.is_named_by(str(refusal.value), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("case", {case.limit: name for name, case in reversed(CASES.items())}.values(), indirect=True)
def test_a_file_at_the_real_limit_is_read(case, tmp_path):
    assert case.load(case.write(tmp_path, int(case.limit.most * case.share))) is not None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_a_file_over_the_real_limit_is_refused_within_2_gb(case, tmp_path):
    assert refuse(case, tmp_path).fault == ""


@pytest.mark.slow
@pytest.mark.parametrize("limit", AT_RUN_TIME, ids=lambda limit: limit.what)
def test_both_sides_of_a_limit_at_run_time(limit, tmp_path, monkeypatch):
    def run(amount):
        (tmp_path / "a.hlsl").write_text("RWStructuredBuffer<uint> counts;" + source.format(amount))
        return run_compute(tmp_path / "a.hlsl", driver="soft", buffers={"counts": [0]})["counts"][0]

    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path / "cache"))
    within, over, source = AT_RUN_TIME[limit]
    with lowered(limit):
        assert run(within) == within
        with pytest.raises(EngineError, match=f" {limit.most:,}"):
            run(over)


def test_a_save_that_could_not_be_read_back_is_not_written(tmp_path):
    def nested(depth):
        return [nested(depth - 1)] if depth else 0

    slots, deepest = SaveSlots(tmp_path, list, 1, {}, SaveQueue()), limits.NESTING.most - 1
    slots.write("slot", nested(deepest))
    with pytest.raises(SaveError, match="levels of nesting"):
        slots.write("slot", nested(deepest + 1))
    assert slots.read("slot") == nested(deepest)
