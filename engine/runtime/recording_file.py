"""The format of a recording: a line of JSON that says how the run began, and then one line for each step."""

import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Struct

from engine.base.errors import ContentError
from engine.base.files import file_stamp, read_bytes
from engine.base.limits import IMAGE_SIDE, NESTING, RECORDING_BYTES, RECORDING_FILES, RECORDING_STEPS
from engine.base.paths import is_file
from engine.base.storage import StoredFormat
from engine.base.text import decode_lossy
from engine.content.json_text import check_json
from engine.managers.data.save_file import is_portable
from engine.platform.events import Event, Resized

SIGNATURE = "emberframe-recording"
RECORDING_FORMAT: StoredFormat[list[Any]] = StoredFormat("recording", migrations=[list])
"""A migration takes and returns the lines, as dicts and lists. Version 2 only adds events."""

T = TypeVar("T")
_Side = Annotated[int, msgspec.Meta(ge=1, le=IMAGE_SIDE.most)]
_OPTION_FILES = ("options.toml", "options.toml.bak")
_LONGEST_FILE_NAME = 200  # bytes


class _FormatHeader(msgspec.Struct, frozen=True):
    format: str
    version: Annotated[int, msgspec.Meta(ge=1)]


class Start(_FormatHeader, frozen=True):
    engine: str
    """The version of the engine, which defines the hashes."""
    game: str
    scene: str
    seed: int
    size: tuple[_Side, _Side]
    managers: list[str]
    user_files: dict[str, bytes]
    """The options and saves at the start of the run, oldest first, since they can affect the simulation."""
    system: str = ""
    """The OS and CPU architecture, since the maths library's rounding affects the hashes."""

    def __post_init__(self) -> None:
        if unexpected := [name for name in self.user_files if not _is_user_file(name)]:
            raise ValueError(f"{unexpected[0]!r:.80} is neither the options nor a save")


class Step(msgspec.Struct, frozen=True, array_like=True):
    events: list[Event]
    hashes: str
    """The first digits of each manager's hash after the step, with spaces between."""


class Recording(Struct, frozen=True):
    path: Path
    start: Start
    steps: list[Step]

    def restore_user_files(self, folder: Path) -> None:
        try:
            for order, (name, content) in enumerate(self.start.user_files.items()):
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(content)
                os.utime(folder / name, (10**9 + 60 * order,) * 2)  # a game can ask which save is the latest
        except OSError as error:
            raise ContentError(self.path, f"its saves cannot be put in {folder}: {error.strerror}") from None


def user_file_names(folder: Path) -> list[str]:
    names = [*_OPTION_FILES, *sorted(f"saves/{path.name}" for path in folder.glob("saves/*"))]
    return [name for name in names if _is_user_file(name) and is_file(folder / name)]


def user_files(folder: Path) -> dict[str, bytes]:
    names = user_file_names(folder)
    names.sort(key=lambda name: stamp.modified_ns if (stamp := file_stamp(folder / name)) else 0)
    return {name: read_bytes(folder / name, RECORDING_BYTES) for name in names}


def _is_user_file(name: str) -> bool:
    folder, _, file = name.partition("/")
    return name in _OPTION_FILES or (folder == "saves" and is_portable(file, _LONGEST_FILE_NAME))


def encode_line(line: Start | Step) -> bytes:
    return msgspec.json.encode(line) + b"\n"


def read_recording(path: Path) -> Recording:
    text = decode_lossy(read_bytes(path, RECORDING_BYTES))
    RECORDING_STEPS.check(text.count("\n") - 1, path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()] or [(1, "")]

    def decode(index: int, kind: type[T]) -> T:
        number, line = lines[index]
        if len(line) > 2 * NESTING.most:  # a shorter line cannot exceed a limit, and most steps are short
            check_json(line, path)
        try:
            return msgspec.json.decode(line, type=kind)
        except msgspec.DecodeError as error:
            raise ContentError(path, f"line {number}: not part of a recording ({error}); record it again") from None

    header = decode(0, _FormatHeader)
    if header.format != SIGNATURE:
        raise ContentError(path, "is not a recording; make one with `emberframe play --record`")
    if header.version > (latest := RECORDING_FORMAT.version):
        raise ContentError(path, f"has format version {header.version}, newer than {latest}; update Emberframe")
    if len(lines) > 1:
        try:
            decode(-1, object)
        except ContentError:
            lines.pop()  # the game was killed while it wrote this step
    if header.version < latest:
        upgraded = RECORDING_FORMAT.upgrade([decode(index, object) for index in range(len(lines))], header.version)
        lines = [(number, msgspec.json.encode(line).decode()) for number, line in enumerate(upgraded, 1)]
    start = decode(0, Start)
    RECORDING_FILES.check(len(start.user_files), path)
    steps = [decode(index, Step) for index in range(1, len(lines))]
    for step in steps:
        for event in step.events:
            if isinstance(event, Resized):
                IMAGE_SIDE.check(max(event.size), path)
    return Recording(path, start, steps)
