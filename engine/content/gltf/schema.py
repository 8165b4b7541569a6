"""The parts of glTF's JSON that the engine reads, with the specification's defaults. Other keys are ignored."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal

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


class _Frozen(Struct, rename="camel", gc=False, frozen=True):
    """Its instances may be defaults."""


class Buffer(_Object):
    byte_length: Index
    uri: str | None = None


class BufferRange(_Object):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=0xFFFF)] = 0


class Meshopt(BufferRange, kw_only=True):
    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferViewExtensions(_Frozen, frozen=True):
    ext_meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")
    khr_meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")


class BufferView(BufferRange):
    extensions: BufferViewExtensions = BufferViewExtensions()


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
    basisu: OtherSource = field(default_factory=OtherSource, name="KHR_texture_basisu")


class Texture(_Object):
    source: Index | None = None
    sampler: Index | None = None
    extensions: TextureExtensions = field(default_factory=TextureExtensions)

    @property
    def image(self) -> int | None:
        """With none, only an optional extension knows the image."""
        sources = self.source, self.extensions.webp.source, self.extensions.basisu.source
        return next((source for source in sources if source is not None), None)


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


class SpecularGlossiness(_Object):
    diffuse_factor: Vec4 = (1, 1, 1, 1)
    diffuse_texture: TextureInfo | None = None
    specular_factor: Vec3 = (1, 1, 1)
    glossiness_factor: Number = 1
    specular_glossiness_texture: TextureInfo | None = None


class Ior(_Object):
    ior: Number = 1.5


class Specular(_Object):
    specular_factor: Number = 1
    specular_texture: TextureInfo | None = None
    specular_color_factor: Vec3 = (1, 1, 1)
    specular_color_texture: TextureInfo | None = None


class Transmission(_Object):
    transmission_factor: Number = 0
    transmission_texture: TextureInfo | None = None


class Volume(_Object):
    thickness_factor: Number = 0
    thickness_texture: TextureInfo | None = None
    attenuation_distance: float = math.inf
    attenuation_color: Vec3 = (1, 1, 1)


class Clearcoat(_Object):
    clearcoat_factor: Number = 0
    clearcoat_texture: TextureInfo | None = None
    clearcoat_roughness_factor: Number = 0
    clearcoat_roughness_texture: TextureInfo | None = None


class Sheen(_Object):
    sheen_color_factor: Vec3 = (0, 0, 0)
    sheen_color_texture: TextureInfo | None = None
    sheen_roughness_factor: Number = 0
    sheen_roughness_texture: TextureInfo | None = None


class MaterialExtensions(_Object):
    specular_glossiness: SpecularGlossiness | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")
    unlit: _Object | None = field(default=None, name="KHR_materials_unlit")
    emissive: EmissiveStrength = field(default_factory=EmissiveStrength, name="KHR_materials_emissive_strength")
    ior: Ior = field(default_factory=Ior, name="KHR_materials_ior")
    specular: Specular = field(default_factory=Specular, name="KHR_materials_specular")
    transmission: Transmission = field(default_factory=Transmission, name="KHR_materials_transmission")
    volume: Volume = field(default_factory=Volume, name="KHR_materials_volume")
    clearcoat: Clearcoat = field(default_factory=Clearcoat, name="KHR_materials_clearcoat")
    sheen: Sheen = field(default_factory=Sheen, name="KHR_materials_sheen")

    @property
    def textures(self) -> dict[str, TextureInfo | None]:
        """Those of the last five, by the names of `MaterialExtras`."""
        parts = self.specular, self.transmission, self.volume, self.clearcoat, self.sheen
        return {name: getattr(part, name) for part in parts for name in part.__struct_fields__ if "texture" in name}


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
        main = pbr.base_color_texture, pbr.metallic_roughness_texture
        if (older := self.extensions.specular_glossiness) is not None:
            main = older.diffuse_texture, older.specular_glossiness_texture
        return [info for info in (*main, *own, *self.extensions.textures.values()) if info is not None]


class Draco(_Object):
    buffer_view: Index
    attributes: dict[str, Index]


class VariantMapping(_Object):
    material: Index
    variants: tuple[Index, ...]


class VariantMappings(_Frozen, frozen=True):
    mappings: tuple[VariantMapping, ...] = ()


class PrimitiveExtensions(_Frozen, frozen=True):
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")
    variants: VariantMappings = field(default=VariantMappings(), name="KHR_materials_variants")


class Primitive(_Object):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(_Object):
    primitives: tuple[Primitive, ...]
    name: str = ""
    weights: tuple[Number, ...] = ()
    extras: Any = None


class Lens(_Object):
    znear: Number = 0.1
    zfar: Number | None = None
    yfov: Number | None = None
    ymag: Number | None = None


class Camera(_Object):
    perspective: Lens | None = None
    orthographic: Lens | None = None


class Spot(_Frozen, frozen=True):
    inner_cone_angle: Number = 0
    outer_cone_angle: Number = math.pi / 4


class Light(_Object):
    type: Literal["directional", "point", "spot"]
    color: Vec3 = (1, 1, 1)
    intensity: Number = 1
    range: Number | None = None
    spot: Spot = Spot()


class LightUse(_Object):
    light: Index


class Instancing(_Object):
    attributes: dict[str, Index] = {}


class Visibility(_Frozen, frozen=True):
    visible: bool = True


class NodeExtensions(_Object):
    light: LightUse | None = field(default=None, name="KHR_lights_punctual")
    instancing: Instancing = field(default_factory=Instancing, name="EXT_mesh_gpu_instancing")
    visibility: Visibility = field(default=Visibility(), name="KHR_node_visibility")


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
    camera: Index | None = None
    extras: Any = None
    extensions: NodeExtensions = field(default_factory=NodeExtensions)


class Scene(_Object):
    nodes: tuple[Index, ...] = ()
    extras: Any = None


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
    extensions_used: tuple[str, ...] = ()


class Lights(_Frozen, frozen=True):
    lights: tuple[Light, ...] = ()


class Variant(_Object):
    name: str


class Variants(_Frozen, frozen=True):
    variants: tuple[Variant, ...] = ()


class GltfExtensions(_Frozen, frozen=True):
    punctual: Lights = field(default=Lights(), name="KHR_lights_punctual")
    variants: Variants = field(default=Variants(), name="KHR_materials_variants")


class Gltf(Preamble):
    extensions: GltfExtensions = GltfExtensions()
    cameras: tuple[Camera, ...] = ()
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
