"""The parts of glTF's JSON that the engine reads, with the specification's defaults. Other keys are ignored."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
MOST_UV_SETS = 8

Index = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Number = Annotated[float, Meta(ge=-3.4e38, le=3.4e38)]  # what a float32 holds
Vec2 = tuple[Number, Number]
Vec3 = tuple[Number, Number, Number]
Vec4 = tuple[Number, Number, Number, Number]


class _Object(Struct, rename="camel", gc=False):
    pass


class Buffer(_Object):
    byte_length: Index
    uri: str | None = None


class BufferView(_Object):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=0xFFFF)] = 0


class SparseIndices(_Object):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Index = 0


class SparseValues(_Object):
    buffer_view: Index
    byte_offset: Index = 0


class Sparse(_Object):
    count: Index
    indices: SparseIndices
    values: SparseValues


class Accessor(_Object):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(_Object):
    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(_Object):
    mag_filter: int = 9729
    min_filter: int = 9987
    wrap_s: Literal[33071, 33648, 10497] = 10497
    wrap_t: Literal[33071, 33648, 10497] = 10497


class OtherSource(_Object):
    source: Index | None = None


class TextureExtensions(_Object):
    webp: OtherSource = field(default_factory=OtherSource, name="EXT_texture_webp")


class Texture(_Object):
    source: Index | None = None
    sampler: Index | None = None
    extensions: TextureExtensions = field(default_factory=TextureExtensions)

    @property
    def image(self) -> int | None:
        """With none, only an optional extension knows the image."""
        return self.extensions.webp.source if self.source is None else self.source


class TextureTransform(_Object):
    offset: Vec2 = (0, 0)
    rotation: Number = 0
    scale: Vec2 = (1, 1)
    tex_coord: Index | None = None


class TextureInfoExtensions(_Object):
    transform: TextureTransform = field(default_factory=TextureTransform, name="KHR_texture_transform")


class TextureInfo(_Object):
    index: Index
    tex_coord: Index = 0
    scale: Number = 1  # of a normal texture
    strength: Number = 1  # of an occlusion texture
    extensions: TextureInfoExtensions = field(default_factory=TextureInfoExtensions)

    @property
    def uv_set(self) -> int:
        return self.tex_coord if self.extensions.transform.tex_coord is None else self.extensions.transform.tex_coord


class MetallicRoughness(_Object):
    base_color_factor: Vec4 = (1, 1, 1, 1)
    base_color_texture: TextureInfo | None = None
    metallic_factor: Number = 1
    roughness_factor: Number = 1
    metallic_roughness_texture: TextureInfo | None = None


class EmissiveStrength(_Object):
    emissive_strength: Number = 1


class MaterialExtensions(_Object):
    unlit: _Object | None = field(default=None, name="KHR_materials_unlit")
    emissive: EmissiveStrength = field(default_factory=EmissiveStrength, name="KHR_materials_emissive_strength")


class Material(_Object):
    name: str = ""
    pbr_metallic_roughness: MetallicRoughness = field(default_factory=MetallicRoughness)
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Vec3 = (0, 0, 0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = field(default_factory=MaterialExtensions)

    @property
    def textures(self) -> list[TextureInfo]:
        pbr = self.pbr_metallic_roughness
        own = self.normal_texture, self.occlusion_texture, self.emissive_texture
        return [info for info in (pbr.base_color_texture, pbr.metallic_roughness_texture, *own) if info is not None]


class Primitive(_Object):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[dict[str, Index], ...] = ()


class Mesh(_Object):
    primitives: tuple[Primitive, ...]
    name: str = ""
    weights: tuple[Number, ...] = ()


class Node(_Object):
    name: str = ""
    children: tuple[Index, ...] = ()
    matrix: Annotated[tuple[Number, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    mesh: Index | None = None
    skin: Index | None = None
    weights: tuple[Number, ...] = ()


class Scene(_Object):
    nodes: tuple[Index, ...] = ()


class Skin(_Object):
    joints: Annotated[tuple[Index, ...], Meta(min_length=1)]
    name: str = ""
    inverse_bind_matrices: Index | None = None


class ChannelTarget(_Object):
    path: str
    node: Index | None = None


class Channel(_Object):
    sampler: Index
    target: ChannelTarget


class AnimationSampler(_Object):
    input: Index
    output: Index
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class Animation(_Object):
    name: str = ""
    channels: tuple[Channel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()


class About(_Object):
    version: str | float


class Preamble(_Object):
    """What decides whether the rest can be understood."""

    asset: About
    extensions_required: tuple[str, ...] = ()


class Gltf(_Object):
    accessors: tuple[Accessor, ...] = ()
    animations: tuple[Animation, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    images: tuple[Image, ...] = ()
    materials: tuple[Material, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    skins: tuple[Skin, ...] = ()
    textures: tuple[Texture, ...] = ()
