"""An LRU cache of compiled routines, one for each key."""

from typing import Protocol

from engine import native

MAX_ROUTINES = 512


class Key(Protocol):
    """A frozen value whose `repr` says all that the code depends on."""

    def write(self, module: native.Module) -> None:
        """Export the routine as `main`."""


class Routines:
    def __init__(self) -> None:
        self._loaded: dict[Key, tuple[native.MachineCode, int]] = {}

    def __len__(self) -> int:
        return len(self._loaded)

    @property
    def is_full(self) -> bool:
        return len(self._loaded) >= MAX_ROUTINES

    def address(self, key: Key) -> int:
        """Valid until the next `trim`."""
        entry = self._loaded.pop(key, None)
        if entry is None:
            code = native.load(key.write, key=key)
            entry = code, code.address("main")
        self._loaded[key] = entry
        return entry[1]

    def trim(self) -> None:
        """Free the older half. No work may be queued."""
        self._free(len(self._loaded) // 2)

    def release(self) -> None:
        self._free(len(self._loaded))

    def _free(self, count: int) -> None:
        for key in list(self._loaded)[:count]:
            self._loaded.pop(key)[0].release()
