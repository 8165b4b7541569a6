"""Reads the file of a case that has no command of its own, and ends as a command would."""

import sys
from pathlib import Path

from engine.base.errors import EngineError
from tools.bench.limits import CASES

if __name__ == "__main__":
    try:
        CASES[sys.argv[1]].load(Path(sys.argv[2]))
    except EngineError as error:
        sys.exit(str(error))
