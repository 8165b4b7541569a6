"""Materials, and the images that they use."""

import math
from contextlib import suppress
from pathlib import Path
from typing import cast

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES
from engine.content.gltf import schema, specular_glossiness
from engine.content.gltf.document import Document
from engine.content.image import Image
from engine.content.image_files import decode_image, decoded_size
from engine.content.model import Address, AlphaMode, MaterialExtras, ModelMaterial, TextureUse
from engine.content.placeholders import checkerboard

_ADDRESSES: dict[int, Address] = {10497: "wrap", 33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729
_KTX1 = b"\xabKTX 11"


def read_materials(document: Document) -> tuple[tuple[ModelMaterial, ...], tuple[Image, ...]]:
    """If a primitive names no material, a plain white one for it comes last."""
    _reserve_images(document)
    textures = _Textures(document)
    gltf = document.gltf
    materials = [_material(material, textures, f"materials[{i}]") for i, material in enumerate(gltf.materials)]
    if any(primitive.material is None for mesh in gltf.meshes for primitive in mesh.primitives):
        materials.append(ModelMaterial())
    used = {texture.image for material in materials for texture in material.textures}
    blank = Image.from_pixels([[0]])  # in place of an image that was only converted from
    return tuple(materials), tuple(image if i in used else blank for i, image in enumerate(textures.images))


def _reserve_images(document: Document) -> None:
    """Count the images by their headers, so that too many are refused before any is decoded."""
    gltf = document.gltf
    used = {info.index for material in gltf.materials for info in material.textures}
    shown = {texture.image for index, texture in enumerate(gltf.textures) if index in used}
    for index in filter(shown.__contains__, range(len(gltf.images))):
        size = 0
        with suppress(ContentError):  # decoding reports it
            data, name = _encoded(document, gltf.images[index], f"images[{index}]")
            size = len(data)
            size = max(size, decoded_size(data, name))
        document.budget.spend(size, IMAGE_BYTES)


def _encoded(document: Document, image: schema.Image, place: str) -> tuple[bytes, str | Path]:
    """An image's bytes, and its name for messages."""
    if image.buffer_view is not None:
        return bytes(document.view(image.buffer_view, f"{place}.bufferView")), place
    if image.uri is None:
        document.fail(place, "has neither a uri nor a buffer view")
    data, path = document.fetch(image.uri, f"{place}.uri", IMAGE_BYTES)
    return data, path or place


class _Textures:
    """Decodes an image when a material first uses it."""

    def __init__(self, document: Document) -> None:
        self.images: list[Image] = []
        self._document = document
        self._slots: dict[int, int | None] = {}

    def use(self, info: schema.TextureInfo | None, place: str) -> TextureUse | None:
        if info is None:
            return None
        document, gltf = self._document, self._document.gltf
        texture = document.pick(gltf.textures, info.index, f"{place}.index")
        image = None if texture.image is None else self._slot(texture.image, f"textures[{info.index}].source")
        if image is None:
            return None
        sampler = schema.Sampler()
        if texture.sampler is not None:
            sampler = document.pick(gltf.samplers, texture.sampler, f"textures[{info.index}].sampler")
        transform, uv_set = info.extensions.transform, info.uv_set
        if uv_set >= schema.MOST_UV_SETS:
            document.fail(f"{place}.texCoord", f"is {uv_set}", f"use one of the first {schema.MOST_UV_SETS} UV sets")
        cos, sin = math.cos(transform.rotation), math.sin(transform.rotation)
        (scale_u, scale_v), (offset_u, offset_v) = transform.scale, transform.offset
        return TextureUse(
            image=image,
            uv_set=uv_set,
            address_u=_ADDRESSES[sampler.wrap_s],
            address_v=_ADDRESSES[sampler.wrap_t],
            smooth=sampler.mag_filter != _NEAREST,
            mipmaps=sampler.min_filter not in (_NEAREST, _LINEAR),
            transform=((cos * scale_u, sin * scale_v, offset_u), (-sin * scale_u, cos * scale_v, offset_v)),
        )

    def add(self, image: Image) -> int:
        """Keep an image that was made from the file's."""
        self._document.budget.spend(image.pixels.nbytes, IMAGE_BYTES)
        self.images.append(image)
        return len(self.images) - 1

    def _slot(self, index: int, referrer: str) -> int | None:
        described = self._document.pick(self._document.gltf.images, index, referrer)
        if index not in self._slots:
            try:
                image = self._decode(described, f"images[{index}]")
            except ContentError as error:
                self._document.source.use_placeholder(described.uri or self._document.source.path.name, error)
                image = checkerboard()
            if image is None:
                return self._slots.setdefault(index, None)
            self._slots[index] = len(self.images)
            self.images.append(image)
        return self._slots[index]

    def _decode(self, image: schema.Image, place: str) -> Image | None:
        document = self._document
        data, name = _encoded(document, image, place)
        if data.startswith(_KTX1):  # some engines' samples put it where glTF allows only PNG and JPEG
            document.source.warn(f"{place}: a KTX 1 image cannot be read, and is left out; use PNG or KTX2")
            return None
        try:
            return decode_image(data, name)
        except ContentError as error:
            raise ContentError(document.source.path, str(error)) from None


def _material(material: schema.Material, textures: _Textures, place: str) -> ModelMaterial:
    older = material.extensions.specular_glossiness
    pbr = material.pbr_metallic_roughness if older is None else schema.MetallicRoughness()
    red, green, blue = (part * material.extensions.emissive.emissive_strength for part in material.emissive_factor)
    result = ModelMaterial(
        name=material.name,
        base_color=pbr.base_color_factor,
        metallic=pbr.metallic_factor,
        roughness=pbr.roughness_factor,
        emissive=(red, green, blue),
        base_color_texture=textures.use(pbr.base_color_texture, f"{place}.baseColorTexture"),
        metallic_roughness_texture=textures.use(pbr.metallic_roughness_texture, f"{place}.metallicRoughnessTexture"),
        normal_texture=textures.use(material.normal_texture, f"{place}.normalTexture"),
        occlusion_texture=textures.use(material.occlusion_texture, f"{place}.occlusionTexture"),
        emissive_texture=textures.use(material.emissive_texture, f"{place}.emissiveTexture"),
        normal_scale=material.normal_texture.scale if material.normal_texture else 1.0,
        occlusion_strength=material.occlusion_texture.strength if material.occlusion_texture else 1.0,
        alpha_mode=cast(AlphaMode, material.alpha_mode.lower()),
        alpha_cutoff=material.alpha_cutoff,
        double_sided=material.double_sided,
        unlit=material.extensions.unlit is not None,
        extras=_extras(material.extensions, textures, f"{place}.extensions"),
    )
    if older is None:
        return result
    diffuse = textures.use(older.diffuse_texture, f"{place}.diffuseTexture")
    specular = textures.use(older.specular_glossiness_texture, f"{place}.specularGlossinessTexture")
    return specular_glossiness.convert(result, older, (diffuse, specular), textures.images, textures.add)


def _extras(given: schema.MaterialExtensions, textures: _Textures, place: str) -> MaterialExtras | None:
    distance = max(given.volume.attenuation_distance, 1e-6)
    red, green, blue = (-math.log(min(max(part, 1e-4), 1)) / distance for part in given.volume.attenuation_color)
    extras = MaterialExtras(
        ior=max(given.ior.ior, 1) if given.ior.ior else 1000,  # 0 stands for infinity
        specular=given.specular.specular_factor,
        specular_color=given.specular.specular_color_factor,
        transmission=given.transmission.transmission_factor,
        thickness=given.volume.thickness_factor,
        absorption=(red, green, blue),
        clearcoat=given.clearcoat.clearcoat_factor,
        clearcoat_roughness=given.clearcoat.clearcoat_roughness_factor,
        sheen_color=given.sheen.sheen_color_factor,
        sheen_roughness=given.sheen.sheen_roughness_factor,
        **{name: textures.use(info, f"{place}: {name}") for name, info in given.textures.items()},
    )
    return None if extras == MaterialExtras() else extras
