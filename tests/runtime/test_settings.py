from engine.base.lifetime import Scope
from engine.cli import main
from engine.runtime.settings import Settings


def test_a_window_gets_a_new_seed_and_a_headless_run_the_same(monkeypatch):
    seeds = []
    monkeypatch.setattr("engine.platform.window.has_display", lambda: True)

    def note_seed(session, scene, **given):
        seeds.append(Settings.resolve(given | {"headless": session.headless}, Scope()).seed)

    monkeypatch.setattr("engine.cli.session.Session.run", note_seed)
    for flags in ("", "", "--headless", "--seed 0", "--seed 5 --headless"):
        assert main(["play", *flags.split()]) == 0
    assert seeds[0] != seeds[1]
    assert seeds[2:] == [0, 0, 5]
