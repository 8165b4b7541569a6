"""A model in memory, in the engine's space: left-handed, y up, facing +z, with clockwise front faces.

Things refer to each other by index into the model's tuples. Quaternions are x, y, z, w. Matrices are indexed
[row, column] and multiply column vectors. Colours are linear.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from engine.base.arguments import check_type
from engine.base.arrays import Floats
from engine.base.errors import EngineError, suggest
from engine.base.internal import Internal, internal
from engine.content.image import Image

Address = Literal["wrap", "clamp", "mirror"]
Topology = Literal["triangles", "lines", "points"]
AlphaMode = Literal["opaque", "mask", "blend"]
Animated = Literal["translation", "rotation", "scale", "weights"]
Interpolation = Literal["step", "linear", "cubic"]


@dataclass(frozen=True, slots=True)
class TextureUse:
    """How a material samples one of the model's images."""

    image: int
    uv_set: int = 0
    address_u: Address = "wrap"
    address_v: Address = "wrap"
    smooth: bool = True  # False asks for the nearest texel
    mipmaps: bool = True
    # The rows of a 2x3 matrix that takes (u, v, 1) to the place to sample.
    transform: tuple[tuple[float, float, float], tuple[float, float, float]] = ((1, 0, 0), (0, 1, 0))


@dataclass(frozen=True, slots=True)
class MaterialExtras:
    """glTF's KHR_materials extensions for glass, lacquer and cloth. Each texture multiplies its factor."""

    ior: float = 1.5
    specular: float = 1.0
    specular_color: tuple[float, float, float] = (1, 1, 1)
    transmission: float = 0.0
    thickness: float = 0.0  # in the mesh's space; 0 is a thin wall
    absorption: tuple[float, float, float] = (0, 0, 0)  # a metre
    clearcoat: float = 0.0
    clearcoat_roughness: float = 0.0
    sheen_color: tuple[float, float, float] = (0, 0, 0)
    sheen_roughness: float = 0.0
    transmission_texture: TextureUse | None = None  # in red
    clearcoat_texture: TextureUse | None = None  # in red
    sheen_color_texture: TextureUse | None = None  # sRGB
    specular_texture: TextureUse | None = None  # in alpha
    specular_color_texture: TextureUse | None = None  # sRGB
    thickness_texture: TextureUse | None = None  # in green
    clearcoat_roughness_texture: TextureUse | None = None  # in green
    sheen_roughness_texture: TextureUse | None = None  # in alpha

    @property
    def textures(self) -> dict[str, TextureUse | None]:
        """By the name of their factor, those that show most first."""
        names = (each.name for each in fields(self) if each.name.endswith("_texture"))
        return {name.removesuffix("_texture"): getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class ModelMaterial:
    """glTF's metallic-roughness material. Each texture multiplies its factor."""

    name: str = ""
    base_color: tuple[float, float, float, float] = (1, 1, 1, 1)
    metallic: float = 0.0
    roughness: float = 1.0
    emissive: tuple[float, float, float] = (0, 0, 0)  # may be above 1
    base_color_texture: TextureUse | None = None  # sRGB
    metallic_roughness_texture: TextureUse | None = None  # roughness in green, metalness in blue
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None  # in red
    emissive_texture: TextureUse | None = None  # sRGB
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    alpha_mode: AlphaMode = "opaque"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    extras: Internal[MaterialExtras | None] = None

    @property
    def textures(self) -> tuple[TextureUse, ...]:
        slots = (
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
            *(self.extras.textures.values() if self.extras else ()),
        )
        return tuple(texture for texture in slots if texture is not None)


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """Offsets [n, 3] that are added to the vertices, times the target's weight."""

    positions: Floats
    normals: Floats | None = None
    tangents: Floats | None = None


@dataclass(frozen=True, eq=False)
class Primitive:
    """Vertices that are drawn with one material. Strips, fans and loops have become plain lists."""

    positions: Floats  # [n, 3]
    normals: Floats  # [n, 3], unit
    indices: NDArray[np.uint32]  # flat
    material: int = 0
    topology: Topology = "triangles"
    uvs: tuple[Floats, ...] = ()  # sets of [n, 2], origin top left; holds each set that the material uses
    tangents: Floats | None = None  # [n, 4], there with a normal texture; bitangent = cross(normal, xyz) * w
    colors: Floats | None = None  # [n, 4]
    joints: NDArray[np.uint16] | None = None  # [n, 4], into the skin's joints
    weights: Floats | None = None  # [n, 4], each row sums to 1
    targets: tuple[MorphTarget, ...] = ()
    variant_materials: dict[int, int] = field(default_factory=dict)  # by the index of a variant

    @property
    def triangle_count(self) -> int:
        return len(self.indices) // 3 if self.topology == "triangles" else 0


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str
    primitives: tuple[Primitive, ...]

    @property
    def target_count(self) -> int:
        """Every primitive has this many morph targets."""
        return len(self.primitives[0].targets) if self.primitives else 0


@dataclass(frozen=True, slots=True)
class ModelLight:
    """A punctual light, which shines along its node's -z."""

    kind: Literal["directional", "point", "spot"]
    color: tuple[float, float, float]
    intensity: float  # lux if it is directional, and else candela
    range: float | None  # None for no limit
    inner_cone: float  # whole angles
    outer_cone: float


@dataclass(frozen=True, slots=True)
class ModelCamera:
    """A camera, which looks along its node's -z."""

    fov_y: float | None  # None if it is orthographic
    height: float | None  # of an orthographic view
    near: float
    far: float | None


@dataclass(frozen=True, slots=True)
class Node:
    """A place in the hierarchy, at rest. A node that mirrors its mesh turns the mesh's front faces round."""

    name: str = ""
    parent: int = -1  # always before this node; -1 for a root
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: tuple[float, float, float] = (1, 1, 1)
    mesh: int | None = None
    skin: int | None = None  # a skinned mesh follows its joints alone, and not this node
    weights: tuple[float, ...] = ()  # one for each morph target of the mesh
    extras: dict[str, Any] = field(default_factory=dict, compare=False)  # custom properties: its mesh's, then its own
    light: ModelLight | None = None
    camera: ModelCamera | None = None


@dataclass(frozen=True, eq=False)
class Skin:
    name: str
    joints: NDArray[np.intp]  # nodes
    inverse_binds: Floats  # [joints, 4, 4]


@dataclass(frozen=True, eq=False)
class Channel:
    """The keys of one property of one node."""

    node: int
    path: Animated
    interpolation: Interpolation
    times: Floats  # [keys], seconds, strictly rising
    values: Floats  # [keys, width]; if cubic, [keys, 3, width]: in-tangent, value, out-tangent, tangents per second


@dataclass(frozen=True, eq=False)
class Clip:
    name: str  # unique within the model
    duration: float
    channels: tuple[Channel, ...]
    may_mirror: Internal[bool] = field(default=True, kw_only=True)  # False if no key is a negative scale


@dataclass(frozen=True, eq=False)
class Model:
    nodes: tuple[Node, ...] = field(repr=False)
    meshes: tuple[Mesh, ...] = field(repr=False)
    materials: tuple[ModelMaterial, ...] = field(default=(ModelMaterial(),), repr=False)
    images: tuple[Image, ...] = field(default=(), repr=False)
    skins: tuple[Skin, ...] = field(default=(), repr=False)
    clips: tuple[Clip, ...] = field(default=(), repr=False)
    is_placeholder: bool = field(default=False, repr=False)
    """Whether it stands in for a missing or broken file. Its one clip and its one node then answer to any name."""
    variants: tuple[str, ...] = field(default=(), repr=False, kw_only=True)
    """The names of its material variants, for `data.model(name, variant=...)`."""
    extras: dict[str, Any] = field(default_factory=dict, repr=False, kw_only=True)
    """The custom properties of its scene."""

    def __post_init__(self) -> None:
        for primitive in (primitive for mesh in self.meshes for primitive in mesh.primitives):
            for array in (*vars(primitive).values(), *primitive.uvs):
                if isinstance(array, np.ndarray):
                    array.flags.writeable = False  # an edit would not reach the GPU's copy

    @staticmethod
    def from_triangles(
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        image: Image | None = None,
    ) -> Model:
        """Take vertices [n, 3], and their numbers [m, 3] clockwise from the front, or else each three in turn."""
        from engine.content.procedural_mesh import make_primitive  # which needs this module's types

        if image is not None:
            check_type("image", image, Image, 'owner.data.image("road.png").value')
            if uvs is None:
                raise ValueError("an image needs uvs, which say where on it each vertex lies")
        mesh = Mesh("", (make_primitive(positions, triangles, normals, uvs, colors),))
        material = ModelMaterial(base_color_texture=None if image is None else TextureUse(0))
        return Model((Node(mesh=0),), (mesh,), (material,), () if image is None else (image,))

    @property
    def bounds(self) -> tuple[glm.vec3, glm.vec3]:
        """The least and the greatest corner of the box around the model at rest."""
        from engine.content.rest_pose import rest_geometry  # which needs this module's types

        low, high = rest_geometry(self).bounds.tolist()
        return glm.vec3(low), glm.vec3(high)

    @internal
    def with_variant(self, name: str) -> Model:
        """The same geometry with another variant's materials."""
        if name not in self.variants:
            raise EngineError(f"the model has no variant {name!r}; {suggest(name, self.variants)}")
        variant = self.variants.index(name)

        def switched(primitive: Primitive) -> Primitive:
            return replace(primitive, material=primitive.variant_materials.get(variant, primitive.material))

        return replace(self, meshes=tuple(Mesh(mesh.name, (*map(switched, mesh.primitives),)) for mesh in self.meshes))

    def clip(self, name: str) -> Clip:
        for clip in self.clips:
            if clip.name == name or self.is_placeholder:
                return clip
        raise EngineError(f"the model has no clip {name!r}; {suggest(name, self.clip_names)}")

    @property
    def clip_names(self) -> tuple[str, ...]:
        return tuple(clip.name for clip in self.clips)

    @property
    def triangle_count(self) -> int:
        """As drawn: a mesh counts once for each node that shows it."""
        shown = (self.meshes[node.mesh] for node in self.nodes if node.mesh is not None)
        return sum(primitive.triangle_count for mesh in shown for primitive in mesh.primitives)

    @property
    def joint_count(self) -> int:
        """A joint that several skins share counts once."""
        return len({joint for skin in self.skins for joint in skin.joints.tolist()})
