"""Materials: per-draw overrides of a model's shading."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

from engine.base.arguments import check_all_finite, check_type
from engine.base.errors import EngineError, suggest
from engine.base.internal import internal
from engine.content.assets import Asset, check_handle

if TYPE_CHECKING:
    from engine.content.image import Image

Lighting = Literal["pbr", "lambert", "toon", "unlit"]
Alpha = Literal["opaque", "mask", "blend", "add"]


def check_choice(what: str, value: str, choices: object) -> None:
    """Refuse a `value` that the `Literal` type `choices` does not list."""
    if value not in get_args(choices):
        raise EngineError(f"there is no {what} {value!r}; {suggest(str(value), get_args(choices))}")


@dataclass(frozen=True, eq=False)
class Material:
    """Overrides parts of a model's own materials; what is `None` stays as the model has it.

    Make one and keep it: things that share a `Material` object are drawn together.
    """

    shader: str | None = None
    """An effect file among the game's assets, such as "shaders/ground.fx". Its first technique is used."""
    _: KW_ONLY
    constants: dict[str, Any] = field(default_factory=dict)
    """Values for the shader's own constants, by name. They may be changed between frames."""
    textures: dict[str, Asset[Image]] = field(default_factory=dict)
    """Colour images for the shader's own textures, by name."""
    data_textures: dict[str, Asset[Image]] = field(default_factory=dict)
    """The same for images that hold numbers, such as masks and normals: these are not decoded from sRGB."""
    defines: Mapping[str, str | int] = field(default_factory=dict)
    lighting: Lighting | None = None
    alpha: Alpha | None = None
    double_sided: bool | None = None
    sway: float = 0.0
    """How far the wind bends the model, in metres for each metre of its height."""
    dissolve: float = 0.0
    """Within this many metres of the camera a model dissolves, so that a tree, say, cannot hide the hero."""

    @property
    @internal
    def keeps_surface(self) -> bool:
        """Whether the model's own material still says how rough and how metallic it is."""
        return self.shader is None and self.lighting is None and not self.constants

    def __post_init__(self) -> None:
        check_all_finite(**{"sway": self.sway, "dissolve": self.dissolve} | self.constants)
        if self.lighting is not None:
            check_choice("lighting", self.lighting, Lighting)
        if self.alpha is not None:
            check_choice("alpha mode", self.alpha, Alpha)
        for image in (*self.textures.values(), *self.data_textures.values()):
            check_handle(image, "image")


DEFAULT_MATERIAL = Material()


def material_or_default(material: Material | None) -> Material:
    if material is None:
        return DEFAULT_MATERIAL
    check_type("a material", material, Material, 'Material(shader="shaders/glow.fx")')
    return material
