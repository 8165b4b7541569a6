"""What is fixed for the life of one `cResourceMgr`."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from msgspec import Struct

from engine.base.errors import ContentError, EngineError, suggest
from engine.base.lifetime import Scope
from engine.runtime.game import Game, load_game
from engine.runtime.user_folder import SCRIPT_NAME, game_folder, script_folder

if TYPE_CHECKING:
    from engine.runtime.recording_file import Recording

_RESUME_VARIABLE = "EMBERFRAME_RESUME"


class SettingsArguments(TypedDict, total=False):
    """The arguments of `cResourceMgr.instance`."""

    game: Game | str | Path | None
    headless: bool
    driver: str
    debug: bool
    size: tuple[int, int] | None
    quality: str | None
    seed: int | None
    assets: str | Path | None
    user_dir: str | Path | None
    dev: bool
    autopilot: bool
    record: str | Path | None
    replay: str | Path | None
    placeholders: bool
    warm_up: bool


class Resume(NamedTuple):
    """What development mode passes to the process that it restarts as."""

    recording: str | None
    """A temporary file. With `None`, the program has a replay of its own."""
    steps: int
    paused: bool

    def environment(self) -> dict[str, str]:
        return {_RESUME_VARIABLE: json.dumps(self)}

    @classmethod
    def take(cls) -> Resume | None:
        text = os.environ.pop(_RESUME_VARIABLE, None)
        return cls(*json.loads(text)) if text else None


class Settings(Struct, frozen=True):
    game: Game
    headless: bool
    driver: str
    debug: bool
    """Whether the debug layer checks every draw. Players should not pay for that, so by default they do not."""
    samples_debug_checks: bool
    """Whether it checks only some frames, as development mode does in a window unless `debug` was asked for."""
    seed: int
    asset_roots: tuple[Path, ...]
    user_dir: Path
    user_dir_is_scratch: bool
    """Whether that folder goes when the run ends, as a replay's and the autopilot's do."""
    overrides: dict[str, Any]
    """Options that hold for this run alone."""
    dev: bool
    autopilot: bool
    record: Path | None
    replay: Recording | None
    resume: Resume | None
    resumed_input: Recording | None
    players_folder: Path | None
    """After a restart `user_dir` is a copy, and this is where the player's saves and options are."""
    placeholders: bool
    """Whether a missing or broken texture, model or sound gets a stand-in, and is no error."""
    warm_up: bool

    @property
    def deterministic(self) -> bool:
        """Whether background loads must complete on a fixed step."""
        return self.headless or self.dev or self.record is not None or self.replay is not None

    @property
    def first_scene(self) -> str:
        return self.replay.start.scene if self.replay else next(iter(self.game.scenes), "")

    @classmethod
    def resolve(cls, given: SettingsArguments, lifetime: Scope) -> Settings:
        """A replay brings its own seed, size and user folder. That folder lasts as long as `lifetime`."""
        if unknown := given.keys() - SettingsArguments.__annotations__.keys():
            name = min(unknown)
            raise TypeError(f"there is no setting {name!r}; {suggest(name, SettingsArguments.__annotations__)}")
        game = given.get("game") or Game(SCRIPT_NAME)
        game = game if isinstance(game, Game) else load_game(game)
        if given.get("autopilot") and game.autopilot is None:
            raise EngineError(f"{game.name} has no autopilot; give its Game one, or play without")
        assets = given.get("assets")
        if assets is not None and not Path(assets).is_dir():
            raise ContentError(assets, "is not a folder; name the folder that holds the assets")
        record, replay = given.get("record"), given.get("replay")
        replayed = _read_recording(Path(replay)) if replay else None
        resume, resumed_input = Resume.take() if given.get("dev") else None, None
        if resume and resume.recording:
            resumed_input = _read_recording(Path(resume.recording))
            resumed_input.path.unlink()
        if recording := replayed or resumed_input:
            given = given | {"seed": recording.start.seed}
        if replayed:
            given["size"] = replayed.start.size
        chosen = given.get("user_dir") or os.environ.get("EMBERFRAME_USER_DIR")
        if chosen and not replayed:
            user_dir = _create_user_folder(Path(chosen))
        else:
            user_dir = game_folder(game.name) if given.get("game") else script_folder()
        keeps_saves = not (replayed or (given.get("autopilot") and not chosen))
        players_folder = user_dir if keeps_saves and resumed_input else None
        if is_scratch := bool(recording or not keeps_saves):
            user_dir = _scratch_folder(user_dir, recording, lifetime)
        overrides = {"video.size": given.get("size"), "video.quality": given.get("quality")}
        return cls(
            game=game,
            headless=given.get("headless", False),
            driver=given.get("driver", "auto"),
            debug=given.get("debug", given.get("headless", False) or given.get("dev", False)),
            samples_debug_checks="debug" not in given and not given.get("headless"),
            seed=_seed(given),
            asset_roots=tuple(map(Path, game.assets if assets is None else [assets])),
            user_dir=user_dir,
            user_dir_is_scratch=is_scratch,
            overrides={key: value for key, value in overrides.items() if value is not None},
            dev=given.get("dev", False),
            autopilot=given.get("autopilot", False),
            record=Path(record) if record else None,
            replay=replayed,
            resume=resume,
            resumed_input=resumed_input,
            players_folder=players_folder,
            warm_up=given.get("warm_up", not given.get("headless")),
            placeholders=given.get("placeholders", not given.get("headless")),
        )


def _seed(given: SettingsArguments) -> int:
    """Random by default, but fixed when headless so that tests repeat."""
    if (seed := given.get("seed")) is not None:
        return seed
    return 0 if given.get("headless") else int.from_bytes(os.urandom(4))


def _create_user_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EngineError(f"{folder}: cannot be the user folder: {error.strerror}; choose another") from None
    return folder.absolute()


def _read_recording(path: Path) -> Recording:
    from engine.runtime.recording_file import read_recording

    return read_recording(path)


def _scratch_folder(own: Path, recording: Recording | None, lifetime: Scope) -> Path:
    """What a replay or the autopilot saves is of no use to the player. The autopilot keeps the player's options."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix="emberframe-")
    except OSError as error:
        raise EngineError(f"cannot make a temporary folder: {error.strerror}; make room, or set TMPDIR") from None
    lifetime.adopt(scratch.cleanup)
    if recording:
        recording.restore_user_files(Path(scratch.name))
    else:
        with suppress(OSError):
            shutil.copy(own / "options.toml", scratch.name)
    return Path(scratch.name)
