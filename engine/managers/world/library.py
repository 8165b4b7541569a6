"""The models and images that a world's entities use, and the models and colliders that are derived from them."""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, cast
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.errors import EngineError, suggest
from engine.base.lifetime import Scope, Scopes
from engine.content.assets import Asset, AssetKey
from engine.content.image import Image
from engine.content.model import Mesh, Model, Node
from engine.content.rest_pose import rest_geometry
from engine.managers.world.primitives import PRIMITIVE_SOLIDS, primitive_model
from engine.render.material import Material, Shadow, material_or_default
from engine.world.solids import Box, Capsule, Hull, Solid, Sphere, TriangleMesh

if TYPE_CHECKING:
    from engine.managers.data import DataMgr

ModelLike: TypeAlias = str | Path | Asset[Model] | Model
"""A primitive's name, an asset's name, a loose file, or a model that is loaded or made in code."""
ImageLike: TypeAlias = str | Path | Asset[Image] | Image
ColliderKind = Literal["auto", "box", "sphere", "capsule", "hull", "mesh"]

_NO_TILING = (1.0, 1.0)
_PRIMITIVE_ALIASES = {"cube": "box", "quad": "plane", "ball": "sphere"}


class Look(NamedTuple):
    """How an entity is drawn, but for its colour."""

    model: Asset[Model] | None = None
    texture: Asset[Image] | None = None
    texture_repeat: tuple[float, float] = _NO_TILING
    material: Material | None = None
    shadow: Shadow = True
    is_static: bool = False
    mesh: int | None = None
    """For a node: the one mesh of the model that it shows."""
    nodes: frozenset[int] | None = None
    """The only nodes whose meshes are shown."""


class Library:
    def __init__(self, scopes: Scopes, scope: Scope, data: DataMgr) -> None:
        self._scopes, self._scope, self._data = scopes, scope, data
        self._assets: dict[Hashable, Asset[Any]] = {}
        self._names: dict[Asset[Any], str | Path] = {}
        self._versions: dict[Asset[Any], int] = {}
        self._changes_seen = 0
        self._made: set[Asset[Any]] = set()  # those to release here
        self._textured: dict[tuple[Material, Asset[Image]], Material] = {}
        self._spheres: dict[Look, tuple[float, ...]] = {}
        self._solids: WeakKeyDictionary[Model, dict[str, Solid]] = WeakKeyDictionary()

    def model(self, given: ModelLike) -> Asset[Model]:
        if isinstance(given, str) and "." not in given and given not in self._assets:
            if given not in PRIMITIVE_SOLIDS:
                remedy = suggest(_PRIMITIVE_ALIASES.get(given, given), PRIMITIVE_SOLIDS)
                raise EngineError(f"there is no primitive {given!r}, and a model's name ends in .glb; {remedy}")
            self._names[self._make(given, lambda: primitive_model(given), given)] = given
        return self._resolve(given, Model, self._data.model)

    def image(self, given: ImageLike) -> Asset[Image]:
        return self._resolve(given, Image, self._data.image)

    def alias(self, asset: Asset[Any]) -> None:
        """Have its name mean this very handle, so that a snapshot restores its entities in place."""
        self._assets[asset.name] = asset

    def name_of(self, asset: Asset[Any]) -> str | Path | None:
        """What loads this asset again, or `None` if it was made in code."""
        return self._names.get(asset, asset.name if asset.files else None)

    def made_in_code(self) -> list[Asset[Any]]:
        return [asset for asset in self._versions if asset.alive and not self.name_of(asset)]

    def adopt(self, value: Model | Image, name: str = "generated") -> Asset[Any]:
        """Wrap what was made in code. The asset is released once no look has it."""
        asset = self._make(value, lambda: value, name)
        self._versions[asset] = asset.version
        return asset

    def shown(self, look: Look) -> Asset[Model]:
        """The model that draws a look."""
        source = look.model
        assert source is not None
        if look.texture_repeat == _NO_TILING and look.mesh is None and look.nodes is None:
            return source
        key = source, source.version, look.texture_repeat, look.mesh, look.nodes
        return self._make(key, lambda: _derive(look), source.name)

    def material(self, look: Look) -> Material:
        """The material that draws a look. It shares its dicts with the game's, so it follows changes to them."""
        own = material_or_default(look.material)
        if look.texture is None:
            return own
        if (key := (own, look.texture)) not in self._textured:
            textures: Any = ChainMap({"BaseMap": look.texture}, own.textures)
            self._textured[key] = replace(own, textures=textures)
        return self._textured[key]

    def geometry(self, look: Look) -> Model:
        return self.shown(look._replace(texture_repeat=_NO_TILING)).value

    def bounding_sphere(self, look: Look) -> tuple[float, ...]:
        """A centre and a radius."""
        if look not in self._spheres:
            low, high = rest_geometry(self.geometry(look)).bounds
            self._spheres[look] = (*((low + high) / 2).tolist(), math.dist(low, high) / 2)
        return self._spheres[look]

    def solid(self, look: Look, collider: str, *, is_hollow: bool) -> Solid | None:
        """With no model, the collider is that of a primitive. `is_hollow` makes "auto" a mesh, and not a hull."""
        if look.model is None:
            return PRIMITIVE_SOLIDS.get(collider, PRIMITIVE_SOLIDS["box"])
        primitive = self._names.get(look.model)
        if primitive in PRIMITIVE_SOLIDS and collider in ("auto", primitive):
            return PRIMITIVE_SOLIDS[str(primitive)]
        model, kind = self.geometry(look), collider if collider != "auto" else "mesh" if is_hollow else "hull"
        if not len(rest_geometry(model).points):
            return None
        solids = self._solids.setdefault(model, {})
        return solids.get(kind) or solids.setdefault(kind, _fit_collider(model, kind))

    def take_reloaded(self) -> set[Asset[Any]]:
        seen, self._changes_seen = self._changes_seen, AssetKey.changes
        if seen == self._changes_seen:
            return set()
        reloaded = {asset for asset, version in self._versions.items() if asset.key.version != version}
        self._versions |= {asset: asset.version for asset in reloaded}
        return reloaded

    def keep_only(self, looks: Iterable[Look]) -> None:
        """Release what was made for other looks, and forget the game's handles that are dead."""
        kept: set[Asset[Any] | None] = set()
        self._spheres = {}
        materials = set()
        for look in looks:
            own = material_or_default(look.material)
            materials.add((own, look.texture))
            kept |= {look.texture, *own.textures.values(), *own.data_textures.values()}
            if look.model is not None and look.model.alive:
                kept |= {look.model, self.shown(look), self.shown(look._replace(texture_repeat=_NO_TILING))}
        self._textured = {key: material for key, material in self._textured.items() if key in materials}
        for asset in self._made - kept:
            asset.release()
        self._made &= kept
        self._assets = {key: asset for key, asset in self._assets.items() if asset.alive}
        self._names = {asset: name for asset, name in self._names.items() if asset.alive}
        self._versions = {asset: version for asset, version in self._versions.items() if asset.alive}

    def _resolve(self, given: Any, kind: type, load: Callable[[str | Path], Asset[Any]]) -> Asset[Any]:
        if not isinstance(given, str | Path | Asset | kind):
            what = kind.__name__.lower()
            raise TypeError(f"expected a name, a path or an Asset of the {what}, not this {type(given).__name__}")
        key = given.key if isinstance(given, Asset) else given
        if (asset := self._assets.get(key)) is not None and asset.alive:
            return asset
        if isinstance(given, str | Path):
            with self._scopes.using(self._scope):
                asset = load(given)
            self._names[asset] = given
        else:
            asset = given if isinstance(given, Asset) else self.adopt(cast(Any, given))
        if not isinstance(
            asset.key.value if asset.ready else asset.value, kind
        ):  # a render target's value is a readback
            raise TypeError(f"the asset {asset.name!r} is no {kind.__name__.lower()}")
        self._assets[key], self._versions[asset] = asset, asset.version
        return asset

    def _make(self, key: Hashable, make: Callable[[], Any], name: str) -> Asset[Any]:
        if key not in self._assets:
            asset = self._assets[key] = Asset.of(make(), name)
            self._made.add(asset)
        return self._assets[key]


def _derive(look: Look) -> Model:
    assert look.model is not None
    model = look.model.value
    if look.mesh is not None:
        mesh = model.meshes[look.mesh]
        used = sorted({primitive.material for primitive in mesh.primitives})
        primitives = tuple(replace(each, material=used.index(each.material)) for each in mesh.primitives)
        materials = tuple(model.materials[number] for number in used)
        model = Model((Node(mesh=0),), (Mesh(mesh.name, primitives),), materials, model.images)
    if look.nodes is not None:
        nodes = (node if n in look.nodes else replace(node, mesh=None) for n, node in enumerate(model.nodes))
        model = replace(model, nodes=tuple(nodes))
    if look.texture_repeat != _NO_TILING:
        model = replace(model, meshes=tuple(_tiled(mesh, look.texture_repeat) for mesh in model.meshes))
    return model


def _tiled(mesh: Mesh, times: tuple[float, float]) -> Mesh:
    scale = np.array(times, np.float32)
    return Mesh(mesh.name, tuple(replace(each, uvs=tuple(uv * scale for uv in each.uvs)) for each in mesh.primitives))


def _fit_collider(model: Model, kind: str) -> Solid:
    points, triangles, (low, high) = rest_geometry(model)
    (x, y, z), (a, b, c) = ((high - low) / 2).tolist(), ((high + low) / 2).tolist()
    match kind:
        case "box":
            return Box((x, y, z), (a, b, c))
        case "sphere":
            return Sphere(max(x, y, z), (a, b, c))
        case "capsule":
            radius = min(max(x, z), y)
            return Capsule(radius, y - radius, (a, b, c))
        case "mesh" if len(triangles):
            return TriangleMesh(points, triangles)
    return Hull(points)
