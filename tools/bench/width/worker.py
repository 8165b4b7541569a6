"""Times the one case that is named, in this process, and prints its milliseconds as JSON."""

import json
import resource
import sys
import tempfile
import wave
from importlib import import_module
from pathlib import Path

import engine
from tools.bench.width.case import CASES, Case

_TOPICS = "figures", "entities", "drawing", "interface", "time_and_sound", "maps", "loading", "storage", "starting"
_MOST_BYTES = 4 << 30


def all_cases() -> dict[str, Case]:
    for topic in _TOPICS:
        import_module(f"{__package__}.{topic}")
    return CASES


def measure(case: Case, driver: str = "gl") -> list[float]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        _write_silence(folder / "sounds" / "hit.wav")
        with engine.cResourceMgr.instance(
            headless=True, assets=folder, user_dir=folder / "user", driver=driver, quality="high", debug=False
        ) as owner:
            return case.time(owner, case.sizes, folder)


def _write_silence(path: Path) -> None:
    path.parent.mkdir()
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes(bytes(22050))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    print(json.dumps(measure(all_cases()[sys.argv[1]])))
