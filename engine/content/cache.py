"""The reference-counted cache of loaded assets, with background loads and reloading."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from engine.base.errors import ContentError, EngineError, log
from engine.base.lifetime import Scope
from engine.base.paths import is_file, real_path
from engine.content.assets import Asset, AssetKey, Claim
from engine.content.decoders import DECODERS
from engine.content.search_path import Reader, SearchPath, Source

T = TypeVar("T")
_Warn = Callable[[Path, ContentError], None]


class _Entry(AssetKey[T]):
    """The cache's entry for one file and one reader."""

    def __init__(self, name: str | Path, reader: Reader[T], search: SearchPath, warn: _Warn | None) -> None:
        super().__init__(str(name))
        self.address = name, reader
        self.claims: dict[Scope, Claim] = {}
        self.loading: Future[T] | None = None
        self.failed = False  # whether its load in the background has raised from a step
        self.watched: frozenset[Path] = frozenset()  # each file whose change, or arrival, would alter the value
        self.other_names: Sequence[str] = ()  # by which the file may yet arrive
        self.placeholder: Callable[[], T] | None = None
        self._search, self._warn = search, warn
        self._has_placeholder = False  # whether the value is, or holds, a placeholder

    def read(self) -> T:
        try:
            return self._read(allow_placeholders=self._warn is not None)
        except ContentError as error:
            if self._warn is None or self.placeholder is None:
                raise
            self._warn(self._places()[0], error)
            self._has_placeholder = True
            return self.placeholder()

    def wait(self) -> None:
        loading, self.loading = self.loading, None
        # A load that has not begun is done here, rather than after all those ahead of it.
        self.set(self.read() if loading is None or loading.cancel() else loading.result())

    def reload(self) -> None:
        """A placeholder never replaces a good value, so a file that is half saved does not flash magenta."""
        loading, self.loading = self.loading, None
        if loading is not None and not loading.cancel():
            loading.exception()  # let it end; it may have seen the file as it was before
        self.set(self._read(allow_placeholders=self._has_placeholder) if self.version else self.read())

    def _places(self) -> list[Path]:
        name = self.address[0]
        if isinstance(name, Path):
            return [name]
        return [place for each in (name, *self.other_names) for place in self._search.candidates(each)] or [Path(name)]

    def _read(self, *, allow_placeholders: bool) -> T:
        (name, reader), places = self.address, self._places()
        self.watched = self.watched.union(places)
        if isinstance(name, Path):
            source = Source(name, encoding=self._search.encoding)
        else:
            source = Source(next(filter(is_file, places), None) or self._search.find(name), self._search)
        source.placeholder_errors = {} if allow_placeholders else None
        try:
            value = reader(source)
            self.files = frozenset(filter(is_file, source.files))
        except ModuleNotFoundError as missing:
            if missing.name not in DECODERS:
                raise
            remedy = "install it, or before packing, import it in the game's code"
            raise ContentError(source.path, f"needs {missing.name}, which is not here; {remedy}") from None
        finally:
            self.watched = self.files.union(places, source.files)
        self._has_placeholder = bool(source.placeholder_errors)
        if self._warn and source.placeholder_errors:
            for file, error in source.placeholder_errors.items():
                self._warn(file, error)
        return value


class AssetCache:
    """Reads a file once however many hold it, and forgets it when the last one lets go.

    With `placeholders`, a file for which the caller or the reader has a stand-in is no error, but one warning.
    """

    def __init__(self, search: SearchPath, *, placeholders: bool = False) -> None:
        self._search = search
        self._placeholders = placeholders
        self._warned_of: set[Path] = set()
        self._entries: dict[tuple[str | Path, Reader[Any]], _Entry[Any]] = {}
        self._batch: list[_Entry[Any]] = []  # the background loads since there last were none
        self._worker: ThreadPoolExecutor | None = None

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self._entries.values()]

    @property
    def watched(self) -> set[Path]:
        return {path for entry in self._entries.values() for path in entry.watched}

    @property
    def pending(self) -> int:
        return sum(entry.loading is not None for entry in self._batch)

    @property
    def progress(self) -> float:
        return 1 - self.pending / len(self._batch) if self._batch else 1.0

    def has_failed(self, owner: Scope) -> bool:
        """Whether `collect` has raised for something that `owner` waits for."""
        return any(entry.failed and owner in entry.claims for entry in self._entries.values())

    def acquire(
        self,
        name: str | Path,
        reader: Reader[T],
        owner: Scope,
        *,
        background: bool = False,
        placeholder: Callable[[], T] | None = None,
        other_names: Sequence[str] = (),
    ) -> Asset[T]:
        """A string names an asset on the search path. A `Path` names a loose file, anywhere."""
        name = name.absolute() if isinstance(name, Path) else self._search.normalize(name)
        if (name, reader) not in self._entries:
            self._entries[name, reader] = _Entry(name, reader, self._search, self._warn if self._placeholders else None)
        entry = self._entries[name, reader]
        entry.placeholder, entry.other_names, entry.failed = placeholder, other_names, False
        if owner not in entry.claims:
            entry.claims[owner] = Claim(owner.adopt(lambda: self._release(entry, owner)))
        asset = Asset(entry, entry.claims[owner])
        if asset.ready:
            return asset
        try:
            if background:
                self._start(entry)
            else:
                entry.wait()
        except BaseException:
            asset.release()
            raise
        return asset

    def collect(self, *, wait: bool) -> None:
        """Publish the background loads that have finished, or with `wait` all of them. A failed one raises here."""
        for entry in self._batch:
            if entry.loading is not None and (wait or entry.loading.done()):
                try:
                    entry.wait()
                except BaseException:
                    entry.failed = True
                    raise
        if not self.pending:
            self._batch.clear()

    def reload(self, changed: Iterable[Path]) -> dict[str, EngineError | None]:
        """Read again what depends on these files. An asset that fails keeps its last good value.

        Returns each such asset's name, with its error or else None.
        """
        real = set(map(real_path, changed))
        outcomes: dict[str, EngineError | None] = {}
        for entry in list(self._entries.values()):
            if not real.isdisjoint(map(real_path, entry.watched)):
                try:
                    entry.reload()
                    outcomes.setdefault(entry.name, None)
                except EngineError as error:
                    outcomes[entry.name] = error
        return outcomes

    def clear(self) -> None:
        """Drop every asset, whoever holds it, and end the loading thread."""
        for entry in list(self._entries.values()):
            for claim in list(entry.claims.values()):
                claim.subscription.release()
        self._batch.clear()
        if self._worker is not None:
            self._worker.shutdown()
            self._worker = None

    def _warn(self, file: Path, error: ContentError) -> None:
        """Once for each file, however many assets and scenes use it."""
        if file not in self._warned_of:
            self._warned_of.add(file)
            log.warning("%s (a placeholder stands in)", error)

    def _start(self, entry: _Entry[Any]) -> None:
        if entry.loading is not None:
            return
        if not self.pending:
            self._batch.clear()
        # One thread is enough: more would only take the interpreter's lock away from the frame.
        self._worker = self._worker or ThreadPoolExecutor(1, "emberframe-assets")
        entry.loading = self._worker.submit(entry.read)
        self._batch.append(entry)

    def _release(self, entry: _Entry[Any], owner: Scope) -> None:
        del entry.claims[owner]
        if entry.claims:
            return
        if entry.loading is not None:
            entry.loading.cancel()
            entry.loading = None
        del self._entries[entry.address]
        entry.drop()
