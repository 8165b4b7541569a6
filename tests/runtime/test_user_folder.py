import shutil
import sys
from pathlib import Path

import pytest

from engine import Game, cResourceMgr

RELEASED = Path(__file__).parents[1] / "formats/released"


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Starts the engine as the script of that name would."""
    monkeypatch.delenv("EMBERFRAME_USER_DIR")
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, **options: tmp_path / "data" / name)

    def start(name, **settings):
        monkeypatch.setattr(sys.modules["__main__"], "__file__", str(tmp_path / name), raising=False)
        return cResourceMgr.instance(headless=True, driver="null", **settings)

    return start


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "scripts" not in path.parts}


def test_two_scripts_do_not_share_their_saves(script):
    names = ["chess.py", "racing.py", "other/chess.py"]
    for name in names:
        with script(name) as owner:
            assert owner.data.saves(str).read("quick") is None
            owner.data.saves(str).write("quick", name)
    for name in names:
        with script(name) as owner:
            assert owner.data.saves(str).read("quick") == name


def test_a_game_keeps_its_folder_whichever_script_starts_it(script, tmp_path):
    with script("chess.py", game=Game("Chess: 2")) as owner:
        assert owner.data.saves(int).folder == tmp_path / "data/Chess_ 2/saves"
    assert not (tmp_path / "data").exists()


def test_each_script_finds_what_was_in_the_shared_folder_and_never_changes_it(script, tmp_path):
    shared = shutil.copytree(RELEASED, tmp_path / "data/Emberframe")
    before = files(shared)
    for name in "chess.py", "racing.py":
        with script(name) as owner:
            slots = owner.data.saves(int)
            assert (slots.read("best"), owner.option["audio.music"]) == (12, 0.25)
            assert slots.saved_at("best").timestamp() == pytest.approx(
                (shared / "saves/best.json").stat().st_mtime, abs=1e-3
            )
            slots.write("best", 13)
            slots.delete("hero")
            owner.option["audio.music"] = 1.0
    with script("chess.py") as owner:
        assert (owner.data.saves(int).read("best"), owner.data.saves(int).names()) == (13, ["best", "Plain 1"])
    assert files(shared) == before
