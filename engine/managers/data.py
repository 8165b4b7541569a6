"""Assets, tables and saved games."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from engine.base.errors import EngineError
from engine.base.lifetime import Scopes
from engine.content.assets import Asset
from engine.content.cache import AssetCache
from engine.content.search_path import Reader, SearchPath
from engine.managers.manager import Manager

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.content.model import Model

T = TypeVar("T")


class DataMgr(Manager):
    """Loads each file once, and lets go of it when the last scene that asked for it leaves.

    A string names an asset, such as "models/hero.glb". A `Path` names a loose file outside the asset folders.
    """

    def __init__(
        self,
        scopes: Scopes,
        roots: Iterable[str | Path],
        schemas: Mapping[str, type],
        user_dir: Path,
        deterministic: bool,
    ) -> None:
        super().__init__(scopes)
        self._search = SearchPath(roots)
        self._cache = AssetCache(self._search)
        self._deterministic = deterministic

    @property
    def roots(self) -> tuple[Path, ...]:
        return self._search.roots

    def find(self, name: str) -> Path:
        return self._search.find(name)

    def exists(self, name: str) -> bool:
        return any(path.is_file() for path in self._search.candidates(name))

    def load(self, name: str | Path, reader: Reader[T], *, background: bool = False) -> Asset[T]:
        """Load any kind of file. Holders share it if they pass the same `reader`, so make that a plain function."""
        held = self._cache.acquire(name, reader, background=background)
        return Asset(held.key, self._scoped(held.release).release)

    def model(self, name: str | Path, *, background: bool = False) -> Asset[Model]:
        from engine.content.gltf import read_model

        return self.load(name, read_model, background=background)

    def image(self, name: str | Path, *, background: bool = False) -> Asset[Image]:
        from engine.content.image_files import read_image

        return self.load(name, read_image, background=background)

    @property
    def pending(self) -> int:
        """How many background loads are still under way."""
        return self._cache.pending

    @property
    def progress(self) -> float:
        """The finished share, from 0 to 1, of the background loads begun since there last were none."""
        return self._cache.progress

    def clear(self) -> None:
        self._cache.clear()

    def _step(self, dt: float) -> None:
        self._cache.collect(wait=self._deterministic)

    def _reload(self, changed: Iterable[Path]) -> dict[str, EngineError | None]:
        return self._cache.reload(changed)
