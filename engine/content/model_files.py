"""Loads a model from a file of any format that the engine reads."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.base.errors import ContentError, EngineError
from engine.content.memo import memoizable
from engine.content.model import Clip, Model
from engine.content.model_cache import read_cached
from engine.content.retarget import Retargeting
from engine.content.search_path import SearchPath, Source

_OTHER_FORMATS = (".blend", ".dae", ".3ds", ".max", ".ma", ".mb", ".stl", ".ply", ".usd", ".usda", ".usdc", ".usdz")


@memoizable
def load_model(source: Source) -> Model:
    return read_cached(decode_model, source)


def decode_model(source: Source) -> Model:
    """Each format's reader is imported only when the cache cannot answer."""
    suffix = source.path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise ContentError(source.path, f"{suffix} files are not read; export the model as .glb, .gltf, .fbx or .obj")
    if suffix == ".obj":
        from engine.content.assimp.obj import read_obj

        return read_obj(source)
    if suffix == ".fbx":
        from engine.content.assimp.fbx import read_fbx

        return read_fbx(source)
    from engine.content.gltf import read_model

    return read_model(source)


@dataclass(frozen=True)
class ModelReader:
    """A `Reader` of a model with a variant, or with other files' clips. Equal ones share the cache's entries."""

    variant: str | None
    clips: tuple[tuple[str | None, str | Path], ...]
    """Each file, after the name for its one clip or None."""
    search: SearchPath

    def __call__(self, source: Source) -> Model:
        model = load_model(source)
        clips = {clip.name: clip for clip in model.clips}
        for name, file in self.clips:
            clips |= {clip.name: clip for clip in self._clips_of(file, name, model, source)}
        try:
            model = model if self.variant is None else model.with_variant(self.variant)
        except EngineError as error:
            raise ContentError(source.path, str(error)) from None
        return replace(model, clips=tuple(clips.values()))

    def _clips_of(self, file: str | Path, name: str | None, model: Model, source: Source) -> list[Clip]:
        if isinstance(file, Path):
            other = Source(file, encoding=source.encoding)
        else:
            source.files.update(self.search.candidates(file))
            other = Source(self.search.find(file), self.search)
        source.files.update(other.files)
        other.placeholder_errors = {}  # its textures are of no interest
        donor = load_model(other)
        source.files.update(other.files)
        if not donor.clips or (name is not None and len(donor.clips) > 1):
            remedy = "list the file without a name, to take all" if donor.clips else "export it with its animation"
            raise ContentError(other.path, f"has {len(donor.clips)} clips; {remedy}")
        try:
            retargeting = Retargeting(donor, model)
        except EngineError as error:
            raise ContentError(other.path, f"does not fit {source.path.name}: {error}") from None
        if lacking := retargeting.unmatched:
            other.warn(f"{source.path.name} lacks {len(lacking)} of the joints that it moves, such as {lacking[0]!r}")
        return [retargeting.clip(clip, name or clip.name) for clip in donor.clips]
