"""Assets, tables and saved games."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload
from weakref import WeakSet

from engine import content
from engine.base.arguments import check_several
from engine.base.errors import EngineError
from engine.base.internal import Internal, internal
from engine.base.lifetime import Scope, Scopes, Signal, mark_freed
from engine.base.paths import is_file
from engine.content import tables
from engine.content.assets import Asset
from engine.content.cache import AssetCache
from engine.content.search_path import Reader, SearchPath
from engine.managers.data.save_queue import SaveQueue, SaveTrouble
from engine.managers.manager import Manager

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.content.model import Model
    from engine.content.tables import Table
    from engine.managers.data.saves import Migration, SaveSlots

T = TypeVar("T")


class DataMgr(Manager):
    """Loads each file once, and releases it when the last scene that asked for it leaves.

    A string names an asset, such as "models/hero.glb". A `Path` names a loose file outside the asset folders.
    With `background`, a load returns at once and completes in a later step: headless, the next one.
    """

    uses_placeholders: Internal[bool]
    save_trouble: Internal[Signal[[SaveTrouble]]]

    def __init__(
        self,
        scopes: Scopes,
        roots: Iterable[str | Path],
        schemas: Mapping[str, type],
        user_dir: Path,
        deterministic: bool,
        placeholders: bool = False,
        text_encoding: str = "utf-8",
    ) -> None:
        super().__init__(scopes)
        self._search = SearchPath(roots, text_encoding)
        self._cache = AssetCache(self._search, placeholders=placeholders)
        self.uses_placeholders = placeholders
        self._schemas = schemas
        self._save_folder = user_dir / "saves"
        self._save_slots: WeakSet[SaveSlots[Any]] = WeakSet()
        self._save_queue = SaveQueue()
        self.save_trouble = self._save_queue.trouble
        self._deterministic = deterministic

    @property
    def roots(self) -> tuple[Path, ...]:
        """The asset folders, in the order in which they are searched."""
        return self._search.roots

    def find(self, name: str) -> Path:
        return self._search.find(name)

    def exists(self, name: str) -> bool:
        return any(map(is_file, self._search.candidates(name)))

    def load(
        self,
        name: str | Path,
        reader: Reader[T],
        *,
        background: bool = False,
        placeholder: Callable[[], T] | None = None,
    ) -> Asset[T]:
        """Load any kind of file. Holders share it if they pass the same `reader`, so make that a plain function.

        In play, `placeholder` makes what stands in for a file that is missing or broken.
        """
        if not isinstance(name, str | Path):
            raise TypeError(f"expected an asset's name, as in 'models/hero.glb', not this {type(name).__name__}")
        return self._cache.acquire(name, reader, self._scopes.current, background=background, placeholder=placeholder)

    def model(
        self,
        name: str | Path | Asset[Model],
        *,
        background: bool = False,
        variant: str | None = None,
        clips: Sequence[str | Path] | Mapping[str, str | Path] = (),
    ) -> Asset[Model]:
        """Load glTF, FBX or OBJ, perhaps with the materials of one of its `variants`.

        `clips` are other files, whose clips it gains by its joints' names. A mapping names each file's one clip.
        A handle is returned as it is, so that a function can take a model by its name or loaded.
        """
        check_several("clips", clips)
        reader: Reader[Model] = content.load_model
        if variant is not None or clips:
            files = tuple(clips.items()) if isinstance(clips, Mapping) else tuple((None, file) for file in clips)
            reader = content.ModelReader(variant, files, self._search)
        elif isinstance(name, Asset):
            return name
        return self.load(name, reader, background=background, placeholder=content.checkerboard_box)  # type: ignore[arg-type]

    def image(self, name: str | Path, *, background: bool = False) -> Asset[Image]:
        return self.load(name, content.read_image, background=background, placeholder=content.checkerboard)

    @overload
    def table(self, name: str, *, background: bool = False) -> Asset[Table[Any]]: ...
    @overload
    def table(self, name: str, schema: type[T], *, background: bool = False) -> Asset[Table[T]]: ...
    def table(self, name: str, schema: type | None = None, *, background: bool = False) -> Asset[Table[Any]]:
        """Load data/`name`.csv, .tsv, .xlsx, .json or .toml, with `schema` or else the game's for that name."""
        file = self._tables.asset_name(name)
        return self.load(file, self._tables.reader(file, schema), background=background)

    @property
    def loaded(self) -> list[str]:
        """The names of the assets that are held now."""
        return self._cache.names

    @property
    def pending(self) -> int:
        """How many background loads are still under way."""
        return self._cache.pending

    @property
    def progress(self) -> float:
        """The completed fraction, from 0 to 1, of the background loads started since the queue was last empty."""
        return self._cache.progress

    def saves(
        self, kind: type[T], *, version: int = 1, migrations: Mapping[int, Migration] | None = None
    ) -> SaveSlots[T]:
        """Open the save slots, for values of type `kind`. `migrations[n]` turns version n's data into n + 1's."""
        from engine.managers.data.saves import SaveSlots

        slots: SaveSlots[T] = SaveSlots(self._save_folder, kind, version, migrations or {}, self._save_queue)
        self._save_slots.add(slots)
        return slots

    def clear(self) -> None:
        """Drop every asset, whoever holds it. Saves stay."""
        self._cache.clear()

    def fixed_update(self, dt: float) -> None:
        self._cache.collect(wait=self._deterministic)
        self._save_queue.collect()

    @internal
    def finish_loads(self) -> None:
        self._cache.collect(wait=True)

    @internal
    def has_failed(self, scope: Scope) -> bool:
        return self._cache.has_failed(scope)

    @internal
    def load_first(self, names: Sequence[str], reader: Reader[T], placeholder: Callable[[], T]) -> Asset[T]:
        """Load the first of these files that exists. If none does, use a placeholder until one appears."""
        found = next(filter(self.exists, names), None)
        name, *others = [found] if found else names
        return self._cache.acquire(name, reader, self._scopes.current, placeholder=placeholder, other_names=others)

    @internal
    def watched_files(self) -> set[Path]:
        """Every file whose change, or arrival, `reload_files` would act on."""
        return self._cache.watched

    @internal
    def reload_files(self, changed: Iterable[Path]) -> dict[str, EngineError | None]:
        """Read again what depends on these files. Returns each such asset's name, with its error if it has one."""
        return self._cache.reload(changed)

    def shut_down(self) -> None:
        self._save_queue.close()
        for slots in list(self._save_slots):
            mark_freed(slots, "the set of save slots")
        self.clear()

    @cached_property
    def _tables(self) -> tables.Catalog:
        return tables.Catalog(self._search, self._schemas)
