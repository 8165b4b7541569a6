"""Turns the materials of FBX and OBJ, which name a file for each property, into metallic-roughness ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, Budget
from engine.content.assimp.fbx_file import image_key
from engine.content.image import Image
from engine.content.image_files import decode_image, decoded_size
from engine.content.model import AlphaMode, ModelMaterial, TextureUse
from engine.content.search_path import Source
from engine.content.textures import common_size, find_texture, resized

Slot = Literal["color", "opacity", "normal", "bump", "emissive", "occlusion", "roughness", "metallic"]
Color = tuple[float, float, float]

_WHITE = np.full((1, 1, 4), 255, np.uint8)


@dataclass(frozen=True)
class Map:
    """A texture. Its scale and offset are in the file's UVs, whose origin is the bottom left."""

    source: Source  # the file that names it
    reference: str
    scale: tuple[float, float] = (1, 1)
    offset: tuple[float, float] = (0, 0)
    clamp: bool = False
    strength: float = 1


@dataclass
class Surface:
    """As in Blender, colours are linear, and a map replaces its factor."""

    name: str = ""
    color: Color = (0.8, 0.8, 0.8)
    opacity: float = 1
    emissive: Color = (0, 0, 0)
    roughness: float = 1
    metallic: float = 0
    maps: dict[Slot, Map] = field(default_factory=dict)


class SurfaceConverter:
    def __init__(self, source: Source, embedded: Mapping[str, bytes]) -> None:
        self.images: list[Image] = []
        self._source, self._embedded, self._budget = source, embedded, Budget(source.path)
        self._decoded: dict[object, Image | None] = {}
        self._made: dict[object, Image] = {}

    def convert(self, surface: Surface) -> ModelMaterial:
        found = {slot: image for slot, each in surface.maps.items() if (image := self._image(each)) is not None}
        uses = dict(surface.maps)
        if "bump" in found and "normal" not in found:  # Blender writes a normal map there
            if _is_normal_map(found["bump"]):
                found["normal"], uses["normal"] = found["bump"], uses["bump"]
            else:
                self._source.warn(f"the bump map {uses['bump'].reference!r} is left out; bake it to a normal map")
        opacity, has_color_map = _share(surface.opacity), "color" in found
        alpha_mode: AlphaMode = "blend" if opacity < 1 else "opaque"
        if "opacity" in found:
            found["color"] = self._with_opacity(found.get("color"), found["opacity"])
            uses.setdefault("color", uses["opacity"])
            alpha_mode, opacity = _alpha_mode(found["color"]), 1
        packed = self._packed(found.get("roughness"), found.get("metallic"))

        def use(slot: Slot, image: Image | None = None) -> TextureUse | None:
            return self._use(image or found[slot], uses[slot]) if slot in found else None

        red, green, blue = (1, 1, 1) if has_color_map else map(_share, surface.color)
        glow = (1, 1, 1) if "emissive" in found else np.nan_to_num(surface.emissive).clip(0, 1e6).tolist()
        return ModelMaterial(
            name=surface.name,
            base_color=(red, green, blue, opacity),
            metallic=1 if "metallic" in found else _share(surface.metallic),
            roughness=1 if "roughness" in found else _share(surface.roughness),
            emissive=(glow[0], glow[1], glow[2]),
            base_color_texture=use("color"),
            metallic_roughness_texture=use("roughness", packed) or use("metallic", packed),
            normal_texture=use("normal"),
            occlusion_texture=use("occlusion"),
            emissive_texture=use("emissive"),
            normal_scale=uses["normal"].strength if "normal" in found else 1,
            alpha_mode=alpha_mode,
            double_sided=alpha_mode == "mask",  # neither format says; leaves and fences are mostly single sheets
        )

    def _image(self, texture: Map) -> Image | None:
        """Packs often name textures that they do not ship, so one that is missing or unreadable only warns."""
        key: object = image_key(texture.reference)
        try:
            file = None if key in self._embedded else find_texture(texture.source, texture.reference)
            if (key := file.path if file else key) not in self._decoded:
                self._decoded[key] = None
                data = file.read(IMAGE_BYTES) if file else self._embedded[str(key)]
                size = decoded_size(data, str(key))
            else:
                return self._decoded[key]
        except ContentError as error:
            return self._leave_out(texture, error)
        self._budget.spend(size, IMAGE_BYTES)
        try:
            self._decoded[key] = decode_image(data, str(key))
        except ContentError as error:
            return self._leave_out(texture, error)
        return self._decoded[key]

    def _leave_out(self, texture: Map, error: ContentError) -> Image | None:
        is_own = error.path == str(texture.source.path)
        cause = "is not beside the model or in a folder `textures`; put it there" if is_own else error.problems[0]
        self._source.warn(f"the texture {texture.reference!r:.300} is left out: it {cause}")
        return None

    def _with_opacity(self, color: Image | None, opacity: Image) -> Image:
        """An opacity map is its alpha channel if it has one, and else its grey."""
        if color is opacity:
            return opacity
        return self._combined(
            color, opacity, [(0, 0), (0, 1), (0, 2), (1, 0 if opacity.pixels[..., 3].min() == 255 else 3)]
        )

    def _packed(self, roughness: Image | None, metallic: Image | None) -> Image | None:
        """Green and blue, as in glTF, which suits grey maps and one that is packed already."""
        return (roughness or metallic) and self._combined(roughness, metallic, [(0, 0), (0, 1), (1, 2), (0, 3)])

    def _combined(self, first: Image | None, second: Image | None, channels: list[tuple[int, int]]) -> Image:
        """Each of `channels` is which of the two images, and which of its channels. An absent image is white."""
        if (key := (first, second, *channels)) not in self._made:
            pixels: list[NDArray[np.uint8]] = [_WHITE if each is None else each.pixels for each in (first, second)]
            width, height = common_size(*pixels)
            self._budget.spend(width * height * 4, IMAGE_BYTES)
            pixels = [resized(each, (width, height)) for each in pixels]
            self._made[key] = Image.from_pixels(np.dstack([pixels[which][..., band] for which, band in channels]))
        return self._made[key]

    def _use(self, image: Image, texture: Map) -> TextureUse:
        if image not in self.images:
            self.images.append(image)
        (scale_u, scale_v), (offset_u, offset_v) = texture.scale, texture.offset
        use = TextureUse(
            self.images.index(image), transform=((scale_u, 0, offset_u), (0, scale_v, 1 - scale_v - offset_v))
        )
        return replace(use, address_u="clamp", address_v="clamp") if texture.clamp else use


def _share(value: float) -> float:
    return min(max(0.0, value), 1.0)


def _is_normal_map(image: Image) -> bool:
    """Its mean is near (0.5, 0.5, 1), where a height map is grey."""
    red, green, blue = image.pixels[::4, ::4, :3].mean(axis=(0, 1))
    return bool(blue > max(red, green) + 32)


def _alpha_mode(image: Image) -> AlphaMode:
    """A cut-out, such as leaves, has few texels that are neither clear nor solid."""
    alpha = image.pixels[..., 3]
    if alpha.min() == 255:
        return "opaque"
    return "mask" if alpha.min() <= 25 and ((alpha > 25) & (alpha < 230)).mean() < 0.15 else "blend"
