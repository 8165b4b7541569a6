"""Loads a model from a file of any format that the engine reads."""

from dataclasses import dataclass

from engine.base.errors import ContentError, EngineError
from engine.content.memo import memoizable
from engine.content.model import Model
from engine.content.model_cache import read_cached
from engine.content.search_path import Source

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
class VariantReader:
    """A `Reader` of one material variant. Two for one name are equal, so they share the cache's entries."""

    variant: str

    def __call__(self, source: Source) -> Model:
        model = load_model(source)
        try:
            return model.with_variant(self.variant)
        except EngineError as error:
            raise ContentError(source.path, str(error)) from None
