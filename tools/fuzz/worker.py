"""The process that fuzzes one target, or measures what its corpus covers.

An input is one byte that picks a seed file, and then the bytes that take that file's place.
"""

import json
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from tools.fuzz.framing import repaired
from tools.fuzz.mutation import Mutator
from tools.fuzz.targets import ROOT, TARGETS, Seedbed, Target

_LONGEST_INPUT = 16_384
_MOST_MEMORY = 2 << 30
_MOST_SECONDS = 20  # of CPU time for one input, in code that the instruments slow down several times
_BLIND_SHARE = 0.25  # of the mutations are libFuzzer's own, which know no format but follow comparisons


class _TooSlowError(BaseException):
    """No `except Exception` in a reader can swallow this."""


class _Campaign:
    """Goes on past a fault, so that one run finds every kind."""

    def __init__(self, seedbed: Seedbed, faults: Path, seconds: float) -> None:
        self._seedbed = seedbed
        self._faults = faults
        self._seconds = seconds
        self._began = time.process_time()
        self._inputs = self._accepted = 0
        self._recently_accepted = deque(seedbed.seeds.items(), maxlen=200)

    def parent(self, data: bytes, dice: random.Random) -> tuple[str, bytes]:
        """What to mutate. libFuzzer's corpus is mostly refusals, whose offspring seldom reach the later phases."""
        seed = dice.choice(list(self._seedbed.seeds.items()))
        return dice.choice([_unpack(data, self._seedbed), seed, dice.choice(self._recently_accepted)])

    def run(self, data: bytes) -> None:
        name, content = _unpack(data, self._seedbed)
        self._inputs += 1
        signal.setitimer(signal.ITIMER_PROF, _MOST_SECONDS)
        try:
            if self._seedbed.accepts(name, content):
                self._accepted += 1
                if 0.5 < len(content) / len(self._seedbed.seeds[name]) < 2:
                    self._recently_accepted.append((name, content))
        except (Exception, _TooSlowError) as error:
            self._keep(error, name, content)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if (spent := time.process_time() - self._began) >= self._seconds:
            print(json.dumps({"seconds": spent, "inputs": self._inputs, "accepted": self._accepted}), flush=True)
            shutil.rmtree(self._seedbed.folder)
            os._exit(0)  # libFuzzer can stop itself only by the wall clock

    def _keep(self, error: BaseException, name: str, content: bytes) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        place = next(
            (frame for frame in reversed(frames) if frame.filename.startswith(str(ROOT / "engine"))), frames[-1]
        )
        kind = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
        if not (report := self._faults / f"{kind}.traceback").exists():
            report.write_text("".join(traceback.format_exception(error, limit=-12)), errors="backslashreplace")
            (self._faults / f"{kind}-{name}").write_bytes(content)


def _unpack(data: bytes, seedbed: Seedbed) -> tuple[str, bytes]:
    return seedbed.names[int.from_bytes(data[:1]) % len(seedbed.names)], data[1:]


def _too_slow(*_: object) -> NoReturn:
    raise _TooSlowError(f"one input took over {_MOST_SECONDS} s")


def fuzz(target: Target, folder: Path, seconds: float) -> None:
    import atheris

    corpus = folder / "corpus"
    corpus.mkdir(exist_ok=True)
    with atheris.instrument_imports(include=["engine"]):
        seedbed = Seedbed(target, Path(tempfile.mkdtemp()))
        for index, (name, content) in enumerate(seedbed.seeds.items()):
            seedbed.accepts(name, content)  # readers import what they need when they need it
            (corpus / f"seed-{name}").write_bytes(bytes([index]) + content)
    mutator, campaign = Mutator(target, seedbed.seeds), _Campaign(seedbed, folder / "faults", seconds)

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        name, content = campaign.parent(data, dice := random.Random(seed))
        if dice.random() < _BLIND_SHARE:
            content = repaired(atheris.Mutate(content or b" ", most - 1))
        else:
            content = mutator.mutate(name, content, dice)
        return (bytes([seedbed.names.index(name)]) + content)[:most]

    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    signal.signal(signal.SIGPROF, _too_slow)
    options = [f"-max_len={_LONGEST_INPUT}", "-len_control=0", "-rss_limit_mb=0", f"-artifact_prefix={folder}/faults/"]
    options += ["-entropic_scale_per_exec_time=1"]  # favours the inputs that are quick to read
    atheris.Setup([sys.argv[0], *options, str(corpus)], campaign.run, custom_mutator=mutate)
    atheris.Fuzz()


def cover(target: Target, folder: Path) -> None:
    """Print the share of the parser's statements that its corpus reaches."""
    from coverage import Coverage

    coverage = Coverage(data_file=None, include=list(map(str, target.files)))
    with tempfile.TemporaryDirectory() as scratch, coverage.collect():
        seedbed = Seedbed(target, Path(scratch))
        for path in (folder / "corpus").iterdir():
            with suppress(Exception):  # a fault, which is reported already
                seedbed.accepts(*_unpack(path.read_bytes(), seedbed))
    with (folder / "coverage.txt").open("w") as file:
        print(coverage.report(list(map(str, target.files)), show_missing=True, file=file))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fuzz", name, folder, seconds]:
            fuzz(TARGETS[name], Path(folder), float(seconds))
        case ["cover", name, folder]:
            cover(TARGETS[name], Path(folder))
