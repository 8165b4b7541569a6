import itertools
import json
import subprocess
import sys

import pytest

from engine import EngineError
from game.autopilot import play_to_the_end, route


@pytest.mark.slow
def test_it_plays_from_the_title_to_the_ending(tmp_path):
    flags = ["--headless", "--driver", "null", "--autopilot", "--seed", "1", "--report", tmp_path / "report.json"]
    subprocess.run([sys.executable, "-m", "game", *flags, "--user-dir", tmp_path], check=True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["scene"] == "ending"
    assert report["frames"] > 5 * 60 * 60


def test_when_it_is_stuck_it_says_where(play, monkeypatch):
    monkeypatch.setattr(route, "_STUCK_STEPS", 120)
    run = play("village")
    run.key.rebind("move_up", "w")

    def watch():
        for _ in play_to_the_end(run.owner):
            run.step()

    with pytest.raises(EngineError, match=r"stuck in village at \(.*\), 0 into the quest 'elder'"):
        watch()


def test_it_tries_again_after_a_death(play):
    run = play("boss")
    first, pilot = run.current, play_to_the_end(run.owner)
    first.hero.has_acted = True
    first.hero.hurt(1000, (0, 0))
    for _ in itertools.islice(pilot, 400):
        run.step()
    assert run.current.progress.deaths == 1
    assert run.current.king.health < run.current.king.most_health
