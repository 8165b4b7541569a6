import sys

import pytest

from engine import EngineError
from engine.runtime.game import load_game

SOURCE = "from engine import Game\n{imports}\nGAME = Game(NAME)\n"


def test_ashvale_is_the_default():
    assert load_game() is load_game("Ashvale")
    assert load_game().name == "Ashvale"


@pytest.mark.parametrize(
    ("main", "imports"),
    [
        ("game.py", "from racer_rules import NAME"),
        ("__init__.py", "from .racer_rules import NAME"),
        ("game/__init__.py", "from .racer_rules import NAME"),
    ],
)
def test_a_folder_s_game_can_import_its_neighbours(tmp_path, main, imports):
    path = tmp_path / "racer" / main
    path.parent.mkdir(parents=True)
    path.write_text(SOURCE.format(imports=imports))
    path.with_name("racer_rules.py").write_text("NAME = 'Racer'")
    load_game()  # Ashvale's package is called `game` too
    assert load_game(tmp_path / "racer").name == "Racer"
    assert load_game().name == "Ashvale"


def test_an_installed_game_is_found_by_its_entry_point(tmp_path):
    (tmp_path / "racer-1.0.dist-info").mkdir()
    listing = "[scripts]\nrace = racing:main\n\n[emberframe.games]\nRacer = racing:GAME [fast]\n\n[other]\nx = y\n"
    (tmp_path / "racer-1.0.dist-info/entry_points.txt").write_text(listing)
    (tmp_path / "racing.py").write_text(SOURCE.format(imports="NAME = 'Racer'"))
    sys.path += [str(tmp_path), str(tmp_path / "gone"), str(tmp_path / "racing.py")]
    assert load_game("racer").name == "Racer"
    for other in ("race", "x"):
        with pytest.raises(EngineError, match="no folder or installed game"):
            load_game(other)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(EngineError, match="did you mean 'ashvale'"):
        load_game("ashvail")
    with pytest.raises(EngineError, match=r"holds no game; add a game\.py"):
        load_game(tmp_path)
    (tmp_path / "game.py").write_text("GAME = 3")
    with pytest.raises(EngineError, match="defines no game"):
        load_game(tmp_path)
