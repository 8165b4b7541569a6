"""Kills two copies of a game, again and again, while they write saves and options into one folder. Needs `fork`."""

import mmap
import os
import random
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np

from engine import ContentError
from engine.base.lifetime import Scopes
from engine.managers.data import DataMgr, SaveSlots, saves
from engine.managers.data.save_file import DamagedError, decode_save
from engine.managers.option import OptionMgr
from engine.managers.option import file as option_file

_OWN_SLOT, _SHARED_SLOT, _OPTION = range(3)  # what a copy writes, in turn
_NOWHERE, IN_A_SAVE, _IN_THE_OPTIONS = PLACES = ("between writes", "inside a save", "inside the options")
_LONGEST_LIFE = 0.03  # seconds


class LostSaveError(Exception):
    """After a kill, a file held neither its old value nor its new one."""


@dataclass
class Hoard:
    number: int
    coins: str

    @staticmethod
    def numbered(number: int) -> "Hoard":
        """Up to 100 kB, so that one write is often longer than the next, and takes many of the disk's blocks."""
        return Hoard(number, f"{number:09} " * random.Random(number).randrange(10_000))


class _Copy:
    """A child that writes rising numbers, and notes how far it has got in memory that it shares with its parent."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._folder = name, folder
        notes = np.frombuffer(mmap.mmap(-1, 64), np.int64)
        self._begun, self._finished, self._place = notes[0:3], notes[3:6], notes[6:7]
        self._pid = 0

    def start(self) -> None:
        self._place[0] = PLACES.index(_NOWHERE)
        self._pid = os.fork()
        if not self._pid:
            self._live()

    def kill(self) -> str:
        """Return where the kill landed."""
        os.kill(self._pid, signal.SIGKILL)
        _, status = os.waitpid(self._pid, 0)
        if not os.WIFSIGNALED(status):
            raise LostSaveError(f"the copy {self.name!r} failed to write, as it says above")
        return PLACES[int(self._place[0])]

    def old_and_new(self, what: int) -> set[int]:
        return {int(self._finished[what]), int(self._begun[what])}

    def settle(self, what: int, number: int) -> None:
        """What was found on the disk is the old value from now on."""
        self._begun[what] = self._finished[what] = number

    def _live(self) -> NoReturn:
        try:
            for module, place in ((saves, IN_A_SAVE), (option_file, _IN_THE_OPTIONS)):
                vars(module)["write_atomically"] = self._noted(module.write_atomically, place)
            slots, option = _open(self._folder)
            for number in range(int(self._begun.max()) + 1, 10**9):
                self._begun[what := number % 3] = number
                if what == _OPTION:
                    option[f"soak.{self.name}"] = number
                    if not option.save():
                        raise LostSaveError("the options were not saved")
                else:
                    slots.write(self.name if what == _OWN_SLOT else "shared", Hoard.numbered(number))
                self._finished[what] = number
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _noted(self, write: Callable[[Path, bytes], None], place: str) -> Callable[[Path, bytes], None]:
        """Only the time in which a file is really being replaced counts: not encoding, nor waiting for the lock."""

        def write_and_note(path: Path, data: bytes) -> None:
            self._place[0] = PLACES.index(place)
            write(path, data)
            self._place[0] = PLACES.index(_NOWHERE)

        return write_and_note


def kill_writers(folder: Path, wanted: int, seed: int = 0) -> Iterator[Counter[str]]:
    """Go on until `wanted` kills have landed inside a save. Yields the kills so far by place, or raises."""
    chance, landed = random.Random(seed), Counter[str]()
    copies = [_Copy("first", folder), _Copy("second", folder)]
    option = _open(folder)[1]
    option["language"] = "ko"  # which must outlast it all; and the children inherit the TOML writer, ready loaded
    option.save()
    while landed[IN_A_SAVE] < wanted:
        living: list[_Copy] = []
        try:
            for copy in chance.sample(copies, 2):
                copy.start()
                living.append(copy)
            while living:
                time.sleep(chance.uniform(0, _LONGEST_LIFE))
                landed[living.pop().kill()] += 1
        finally:
            for copy in living:
                copy.kill()
        _inspect(folder, copies)
        yield landed


def _open(folder: Path) -> tuple[SaveSlots[Hoard], OptionMgr]:
    option = OptionMgr(Scopes(), folder)
    for name in ("first", "second"):
        option.define(f"soak.{name}", 0)
    return DataMgr(Scopes(), [], {}, folder, deterministic=True).saves(Hoard), option


def _inspect(folder: Path, copies: list[_Copy]) -> None:
    """Falling back on a backup would hide a torn file, so each file is first read by itself."""
    try:
        for path in folder.glob("saves/[!.]*"):
            decode_save(path.read_bytes(), path, 1)
        languages = {option_file.read_options(path).get("language") for path in folder.glob("options.toml*")}
    except (DamagedError, ContentError) as error:
        raise LostSaveError(f"a file is torn: {error}") from None
    if languages != {"ko"}:
        raise LostSaveError("an option that nobody changed is lost")

    slots, option = _open(folder)
    for copy in copies:
        _expect(f"the slot {copy.name!r}", _number_in(slots, copy.name), _OWN_SLOT, [copy])
        _expect(f"the option soak.{copy.name}", option[f"soak.{copy.name}"], _OPTION, [copy])
    _expect("the shared slot", _number_in(slots, "shared"), _SHARED_SLOT, copies)


def _number_in(slots: SaveSlots[Hoard], name: str) -> int:
    if (hoard := slots.read(name)) is None:
        return 0
    if hoard != Hoard.numbered(hoard.number):
        raise LostSaveError(f"the slot {name!r} holds parts of two saves")
    return hoard.number


def _expect(holder: str, number: int, what: int, writers: list[_Copy]) -> None:
    allowed = {each for writer in writers for each in writer.old_and_new(what)}
    if number not in allowed:
        raise LostSaveError(f"{holder} holds {number}, and not one of {sorted(allowed)}")
    for writer in writers:
        writer.settle(what, number)
