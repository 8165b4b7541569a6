"""The reference-counted cache of loaded assets, with background loads and reloading."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from engine.base.errors import EngineError
from engine.content.assets import Asset, AssetKey
from engine.content.search_path import Reader, SearchPath, Source, is_file

T = TypeVar("T")


class _Entry(AssetKey[T]):
    """One file, as one reader understands it."""

    def __init__(self, name: str, reader: Reader[T], search: SearchPath, loose: Path | None) -> None:
        super().__init__(name)
        self.reader = reader
        self.holders = 0
        self.loading: Future[T] | None = None
        self.watched: frozenset[Path] = frozenset()  # `files`, and those that a failed read looked for
        self._search = search
        self._loose = loose

    def read(self) -> T:
        """Read the file afresh, and note each file whose change, or arrival, would alter the result."""
        places = [self._loose] if self._loose else self._search.candidates(self.name)
        self.watched |= frozenset(places)
        source = Source(self._loose) if self._loose else Source(self._search.find(self.name), self._search)
        try:
            value = self.reader(source)
        finally:
            self.watched = self.files.union(places, source.files)
        self.files = frozenset(filter(is_file, source.files))
        return value

    def wait(self) -> None:
        loading, self.loading = self.loading, None
        # A load that has not begun is done here, rather than after all those ahead of it.
        self.set(self.read() if loading is None or loading.cancel() else loading.result())


class AssetCache:
    """Reads a file once however many hold it, and forgets it when the last one lets go."""

    def __init__(self, search: SearchPath) -> None:
        self.search = search
        self._entries: dict[tuple[str, Reader[Any]], _Entry[Any]] = {}
        self._batch: list[_Entry[Any]] = []  # the background loads since there last were none
        self._worker: ThreadPoolExecutor | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def acquire(self, name: str | Path, reader: Reader[T], *, background: bool = False) -> Asset[T]:
        """A string names an asset on the search path. A `Path` names a loose file, anywhere."""
        entry = self._entry(name, reader)
        entry.holders += 1
        asset = Asset(entry, partial(self._release, entry))
        if entry.version:
            return asset
        if background:
            self._start(entry)
            return asset
        try:
            entry.wait()
        except BaseException:
            asset.release()
            raise
        return asset

    @property
    def pending(self) -> int:
        return sum(entry.loading is not None for entry in self._batch)

    @property
    def progress(self) -> float:
        return 1 - self.pending / len(self._batch) if self._batch else 1.0

    def collect(self, *, wait: bool) -> None:
        """Publish the background loads that have finished, or with `wait` all of them. A failed one raises here."""
        try:
            for entry in self._batch:
                if entry.loading is not None and (wait or entry.loading.done()):
                    entry.wait()
        finally:
            if not self.pending:
                self._batch.clear()

    def reload(self, changed: Iterable[Path]) -> dict[str, EngineError | None]:
        """Read again what depends on these files. An asset that fails keeps its last good value.

        Returns each such asset's name, with its error or else None.
        """
        real = {path.resolve() for path in changed}
        outcomes: dict[str, EngineError | None] = {}
        for entry in list(self._entries.values()):
            if real.isdisjoint(path.resolve() for path in entry.watched):
                continue
            try:
                if entry.loading is not None:  # it may have read the file as it was before
                    _abandon(entry)
                entry.set(entry.read())
            except EngineError as error:
                outcomes[entry.name] = error
            else:
                outcomes.setdefault(entry.name, None)
        return outcomes

    def watched(self) -> set[Path]:
        return {path for entry in self._entries.values() for path in entry.watched}

    def clear(self) -> None:
        """Drop every asset, whoever holds it, and end the loading thread."""
        for entry in list(self._entries.values()):
            self._forget(entry)
        self._batch.clear()
        if self._worker is not None:
            self._worker.shutdown()
            self._worker = None

    def _entry(self, name: str | Path, reader: Reader[T]) -> _Entry[T]:
        loose = name.absolute() if isinstance(name, Path) else None
        name = str(loose) if loose else self.search.normalize(str(name))
        if (name, reader) not in self._entries:
            self._entries[name, reader] = _Entry(name, reader, self.search, loose)
        return self._entries[name, reader]

    def _start(self, entry: _Entry[Any]) -> None:
        if entry.loading is None:
            # One thread is enough: more would only take the interpreter's lock away from the frame.
            self._worker = self._worker or ThreadPoolExecutor(1, "emberframe-assets")
            entry.loading = self._worker.submit(entry.read)
            self._batch.append(entry)

    def _release(self, entry: _Entry[Any]) -> None:
        entry.holders -= 1
        if entry.alive and not entry.holders:
            self._forget(entry)

    def _forget(self, entry: _Entry[Any]) -> None:
        if entry.loading is not None:
            entry.loading.cancel()
            entry.loading = None
        del self._entries[entry.name, entry.reader]
        entry.drop()


def _abandon(entry: _Entry[Any]) -> None:
    loading, entry.loading = entry.loading, None
    if loading is not None and not loading.cancel():
        loading.exception()  # waits for it to end
