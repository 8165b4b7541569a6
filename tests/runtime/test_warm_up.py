import json
from unittest.mock import Mock

import pytest

from engine.base.lifetime import Scope
from engine.runtime import compile_process
from engine.runtime.warm_up import MANIFEST, warm_up
from tests.processes import python


@pytest.fixture
def started(monkeypatch, tmp_path):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(compile_process, "CompileProcess", process := Mock())
    return process


def test_it_runs_once_for_each_cache_and_preset_and_ends_with_the_game(started):
    device, lifetime = Mock(renderer="some GPU"), Scope()
    for preset in ("low", "low", "high"):
        warm_up(device, preset, lifetime)
    assert started.call_count == 2
    lifetime.close()
    assert started.return_value.close.call_count == 2


def test_it_does_not_run_where_its_work_would_be_lost(started, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    warm_up(Mock(renderer="some GPU"), "low", Scope())
    assert not started.called


@pytest.mark.slow
def test_the_list_has_most_of_what_the_title_needs_and_fills_the_cache_with_it(monkeypatch, tmp_path):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path))
    listed = json.loads(MANIFEST.read_bytes())
    count = next(n for n, entry in enumerate(listed) if entry.get("preset") == "medium")
    python("-c", f"from engine.runtime.warm_up import jobs; [job() for job in list(jobs('low', None))[:{count}]]")
    cached = {path for path in tmp_path.rglob("*") if path.parent.name == "machine-code"}
    script = "import json, tools.warm_up as w; print(json.dumps(list(w.needs('title', 'low', 0))))"
    needs = json.loads(python("-c", script))
    missing = [need for need in needs if need not in listed]
    assert len(missing) <= len(needs) / 4 > 0, "run python -m tools.warm_up"
    added = {path for path in tmp_path.rglob("*") if path.parent.name == "machine-code"} - cached
    assert len(added) < len(cached) / 2
