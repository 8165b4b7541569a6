"""The format of a recording: a line of JSON that says how the run began, and then one line for each step."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from engine.base.errors import ContentError
from engine.base.files import read_bytes
from engine.base.limits import IMAGE_SIDE, RECORDING_BYTES
from engine.base.text import decode_text
from engine.platform.events import Event

FORMAT = "emberframe-recording"
VERSION = 1

T = TypeVar("T")
_Side = Annotated[int, msgspec.Meta(ge=1, le=IMAGE_SIDE.most)]
_UserFile = Annotated[str, msgspec.Meta(pattern=r"\A(options\.toml|saves/[^./\\:\0][^/\\:\0]{0,200})\Z")]


class _Label(msgspec.Struct, frozen=True):
    format: str
    version: int


class Start(_Label, frozen=True):
    game: str
    scene: str
    seed: int
    size: tuple[_Side, _Side]
    managers: list[str]
    user_files: dict[_UserFile, bytes]
    """The options and saves as the run found them, since both can change its course."""


class Step(msgspec.Struct, frozen=True, array_like=True):
    events: list[Event]
    hashes: str
    """The first digits of each manager's hash after the step, with spaces between."""


@dataclass(frozen=True)
class Recording:
    path: Path
    start: Start
    steps: list[Step]

    def restore_user_files(self, folder: Path) -> None:
        for name, content in self.start.user_files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)


def user_files(folder: Path) -> dict[str, bytes]:
    paths = [folder / "options.toml", *sorted(folder.glob("saves/[!.]*"))]
    return {path.relative_to(folder).as_posix(): read_bytes(path, RECORDING_BYTES) for path in paths if path.is_file()}


def encode_line(line: Start | Step) -> bytes:
    return msgspec.json.encode(line) + b"\n"


def read_recording(path: Path) -> Recording:
    text = decode_text(read_bytes(path, RECORDING_BYTES))
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()] or [(1, "")]

    def decode(index: int, kind: type[T]) -> T:
        number, line = lines[index]
        try:
            return msgspec.json.decode(line, type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            raise ContentError(path, f"line {number}: not part of a recording ({error}); record it again") from None

    label = decode(0, _Label)
    if label.format != FORMAT:
        raise ContentError(path, "is not a recording; make one with `emberframe play --record`")
    if label.version > VERSION:
        raise ContentError(path, f"has format version {label.version}, newer than {VERSION}; update Emberframe")
    if len(lines) > 1 and not lines[-1][1].rstrip().endswith('"]'):
        lines.pop()  # the game was killed while it wrote this step
    return Recording(path, decode(0, Start), [decode(index, Step) for index in range(1, len(lines))])
