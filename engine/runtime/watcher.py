"""A polling file watcher.

It compares what `stat` says and does not listen for events. That costs microseconds a file, needs no thread, and treats
every way of saving alike: in place, by rename, through a link, on a network drive, or into a folder not yet made.
"""

import time
from collections.abc import Iterable
from pathlib import Path

from engine.base.files import FileStamp, file_stamp

_DEBOUNCE_NS = 20_000_000  # a file that changed more recently may be half written
_CLOCK_SLACK_NS = 20_000_000  # file times come from a coarser clock than ours
_UNKNOWN = FileStamp(0, 0, -1, 0)


class FileWatcher:
    def __init__(self) -> None:
        self._reported: dict[Path, FileStamp | None] = {}
        self._seen: dict[Path, FileStamp | None] = {}
        self._paths_complete_ns = time.time_ns()

    def poll(self, paths: Iterable[Path], *, reading: bool = False) -> set[Path]:
        """Return those of `paths` that have changed, appeared or vanished, once they have stopped changing.

        Pass `reading` while a compile is in progress, since the files that it reads join `paths` only when it ends.
        """
        now, changed = time.time_ns(), set()
        seen = {path: file_stamp(path) for path in paths}
        reported = {}
        for path, stamp in seen.items():
            # A newly watched file may have been saved again between being read and being listed here.
            recent = stamp is not None and stamp.touched_ns > self._paths_complete_ns - _CLOCK_SLACK_NS
            reported[path] = self._reported.get(path, _UNKNOWN if recent else stamp)
            settled = stamp is not None and stamp.size > 0 and now - stamp.touched_ns > _DEBOUNCE_NS
            if stamp != reported[path] and (settled or stamp == self._seen.get(path, _UNKNOWN)):
                reported[path] = stamp
                changed.add(path)
        self._reported, self._seen = reported, seen
        if not reading:
            self._paths_complete_ns = now
        return changed
