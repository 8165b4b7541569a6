"""Every version of every stored format still opens. A fixture is what that version wrote, and is never edited."""

import json
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from numpy.typing import NDArray
from pyglm import glm

from engine import Game, ReplayError, Scene
from engine.base.lifetime import Scopes
from engine.base.storage import StoredFormat
from engine.base.version import __version__
from engine.managers.data import DataMgr, save_file
from engine.managers.option import OptionMgr
from engine.managers.option import file as option_file
from engine.platform.events import Event
from engine.runtime import recording_file
from game.rules.progress import SAVE_VERSION, Progress
from tests.formats import released_saves

FIXTURES = Path(__file__).with_name("fixtures")
FORMATS = [save_file.SAVE_FORMAT, option_file.OPTIONS_FORMAT, recording_file.RECORDING_FORMAT]
VERSIONS = {each.name: each.version for each in FORMATS} | {"ashvale": SAVE_VERSION}


def fixtures(name):
    return sorted(FIXTURES.glob(f"{name}-*"))


def each_fixture(name):
    return pytest.mark.parametrize("fixture", fixtures(name), ids=lambda path: path.name)


def install(fixture, path):
    path.parent.mkdir(exist_ok=True)
    shutil.copy(fixture, path)


def version_in(name, text):
    if name == "options":
        return tomllib.loads(text)["version"]
    return json.JSONDecoder().raw_decode(text)[0]["format" if name == "save" else "version"]


@pytest.mark.parametrize(("name", "latest"), VERSIONS.items())
def test_each_version_has_its_fixture(name, latest):
    found = {path.stem: version_in(name, path.read_text("utf-8")) for path in fixtures(name)}
    assert found == {f"{name}-{version}": version for version in range(1, latest + 1)}, "see docs/formats.md"


@dataclass
class Sample:
    name: str
    best: float
    place: glm.vec3
    bag: dict[int, tuple[str, int]]
    flags: set[str]
    seen: NDArray[np.uint8]
    nothing: int | None


def sample():
    return Sample(
        "늑대 Größe", float("inf"), glm.vec3(1, -2.5, 0.1), {10: ("potion", 2)}, {"met"}, np.eye(2, dtype="u1"), None
    )


@each_fixture("save")
def test_a_save_opens(fixture, user_dir):
    install(fixture, user_dir / "saves/old.json")
    assert repr(DataMgr(Scopes(), [], {}, user_dir, True).saves(Sample).read("old")) == repr(sample())


def test_a_save_is_still_written_as_its_latest_fixture_was(user_dir):
    DataMgr(Scopes(), [], {}, user_dir, True).saves(Sample).write("new", sample())
    latest = FIXTURES / f"save-{VERSIONS['save']}.json"
    assert (user_dir / "saves/new.json").read_text() == latest.read_text()


def test_what_the_release_wrote_opens_whole_and_survives_saving_again(user_dir, play, caplog):
    shutil.copytree(FIXTURES.with_name("released"), user_dir, dirs_exist_ok=True)
    run = play(Scene())
    for name, (kind, value) in released_saves.SAVES.items():
        slots = run.data.saves(kind)
        assert repr(slots.read(name)) == repr(value)
        slots.write(name, slots.read(name))
        assert repr(slots.read(name)) == repr(value)
    released_saves.define_options(run.owner)
    assert ({key: run.option[key] for key in released_saves.OPTIONS}, caplog.messages) == (released_saves.OPTIONS, [])


@each_fixture("options")
def test_options_open(fixture, user_dir, play, caplog):
    install(fixture, user_dir / "options.toml")
    run = play(Scene())
    expected = {
        "language": "ko",
        "video.fullscreen": True,
        "video.vsync": False,
        "video.max_fps": 144,
        "audio.master": 0.9,
        "audio.music": 0.25,
        "audio.effects": 0.5,
        "input.dead_zone": 0.1,
        "keys.attack": ("semicolon", "mouse_right", "pad_y"),
    }
    assert {key: run.option[key] for key in expected} == expected
    unforced = OptionMgr(Scopes(), user_dir)
    assert (unforced["video.size"], unforced["video.quality"], caplog.messages) == ((1600, 900), "medium", [])


@each_fixture("ashvale")
def test_a_journey_goes_on(fixture, user_dir, play):
    install(fixture, user_dir / "saves/journey-3.json")
    run = play("title", presses={0: "enter"})
    run.until(lambda: run.scene.names == ("dungeon",))
    items = {"sword": 1, "hammer": 1, "potion": 2, "coin": 57}
    assert run.current.progress == Progress(
        "dungeon", "key", "hero", 0, 410, 12.5, items, "hammer", {1}, {"move"}, 96, 1, 431.5, 3
    )


class Tally(Scene):
    def enter(self):
        self.owner.option.define("game.bonus", 1)
        self.owner.key.bind("add", "space")
        self.gold = self.owner.data.saves(int).read(self.owner.data.saves(int).names()[0])

    def step(self, dt):
        self.gold += self.owner.key.presses("add") * self.owner.option["game.bonus"]


TALLY = Game("Tally", scenes={"tally": Tally})


@each_fixture("recording")
def test_a_recording_plays(fixture, replay):
    run = replay(fixture, game=TALLY)
    assert (run.current.gold, run.owner._settings.seed, run.camera.size) == (120, 5, (300, 200))
    assert (tuple(run.key.mouse_position), run.key.pads) == ((12.5, 40), ("Blue",))


def test_a_walk_recorded_by_the_first_release_plays_to_its_end(replay, caplog):
    run = replay(FIXTURES / "journey-0.1.0.jsonl")
    assert (run.steps, len(caplog.messages)) == (30, 1)
    assert tuple(run.current.hero.figure.position.xz) == pytest.approx((31.38, 24.13), abs=0.2)


def test_the_latest_recording_holds_every_kind_of_event():
    recording = recording_file.read_recording(FIXTURES / f"recording-{VERSIONS['recording']}.jsonl")
    kinds = {type(event).__name__ for step in recording.steps for event in step.events}
    assert kinds == {kind.__name__ for kind in get_args(Event)} - {"Quit"}


def with_another_seed(folder, engine, system=""):
    """The fixture, changed so that every step differs from its hashes."""
    start, _, steps = (FIXTURES / "recording-1.jsonl").read_text("utf-8").partition("\n")
    start = json.loads(start) | {"engine": engine, "system": system, "seed": 6}
    (folder / "r").write_text(f"{json.dumps(start)}\n{steps}", "utf-8")
    return folder / "r"


@pytest.mark.parametrize(("engine", "system"), [("0.0.9", ""), (__version__, "sunos5 sparc")])
def test_a_recording_from_elsewhere_plays_whole_with_one_notice(replay, tmp_path, caplog, engine, system):
    assert replay(with_another_seed(tmp_path, engine, system), game=TALLY).current.gold == 120
    (notice,) = caplog.messages
    assert f"recorded with Emberframe {engine} on {system}" in notice
    assert "may differ" in notice


def test_on_the_same_version_and_system_a_difference_is_an_error(replay, tmp_path):
    with pytest.raises(ReplayError, match="step 1"):
        replay(with_another_seed(tmp_path, __version__), game=TALLY)


# Options and recordings have no second version yet, so these give them one.


def test_migrations_run_from_the_files_version_on():
    stored = StoredFormat("text", [lambda text: text + "2", lambda text: text + "3"])
    assert (stored.version, [stored.upgrade("", version) for version in (1, 2, 3)]) == (3, ["23", "3", ""])


@pytest.mark.parametrize("head", ["version = 1\n", ""])
def test_options_are_migrated_and_keep_their_comments(user_dir, monkeypatch, head):
    def percent_to_share(values):
        return {"audio.music": values.pop("audio.percent") / 100} | values

    monkeypatch.setattr(option_file, "OPTIONS_FORMAT", StoredFormat("options", [percent_to_share]))
    (path := user_dir / "options.toml").write_text(f"{head}[audio]  # mine\npercent = 30\n")
    option = OptionMgr(Scopes(), user_dir)
    option["language"] = "ko"
    assert (option["audio.music"], option.save()) == (0.3, True)
    assert tomllib.loads(path.read_text()) == {"version": 2, "language": "ko", "audio": {"music": 0.3}}
    assert "# mine" in path.read_text()


def test_a_recording_is_migrated(monkeypatch):
    def keep_one_step(lines):
        return [lines[0] | {"seed": 9}, lines[1]]

    monkeypatch.setattr(recording_file, "RECORDING_FORMAT", StoredFormat("recording", [keep_one_step]))
    recording = recording_file.read_recording(FIXTURES / "recording-1.jsonl")
    assert (recording.start.seed, len(recording.steps)) == (9, 1)
