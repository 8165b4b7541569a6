"""Materials: per-draw overrides of a model's shading."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

from engine.base.arguments import check_all_finite, check_several, check_type
from engine.base.color import rgba
from engine.base.errors import EngineError, suggest
from engine.base.internal import internal
from engine.content.assets import Asset, check_handle

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.render.arrays import Color

Lighting = Literal["pbr", "lambert", "toon", "unlit"]
Alpha = Literal["opaque", "mask", "blend", "add"]
Billboard = Literal["facing", "upright"]
Shadow = bool | Literal["only"]
"""Whether a model casts a shadow. With "only" it does, but is not seen."""


def check_choice(what: str, value: str, choices: object) -> None:
    """Refuse a `value` that the `Literal` type `choices` does not list."""
    if value not in get_args(choices):
        raise EngineError(f"there is no {what} {value!r}; {suggest(str(value), get_args(choices))}")


def check_shadow(shadow: Shadow) -> Shadow:
    if type(shadow) is str and shadow != "only":
        raise ValueError(f'shadow must be True, False or "only", not {shadow!r}')
    return shadow


def layer_mask(layers: Iterable[int]) -> int:
    check_several("layers", layers)
    chosen = set(layers)
    if unknown := chosen.difference(range(32)):
        raise ValueError(f"a layer is a whole number from 0 to 31, not {unknown.pop()!r}")
    return sum(1 << int(layer) for layer in chosen)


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
    """Colour images, by name: for the shader's own textures, or "BaseMap" and "EmissiveMap" to replace the model's."""
    data_textures: dict[str, Asset[Image]] = field(default_factory=dict)
    """The same for images that hold numbers, such as masks and normals: these are not decoded from sRGB."""
    defines: Mapping[str, str | int] = field(default_factory=dict)
    lighting: Lighting | None = None
    alpha: Alpha | None = None
    double_sided: bool | None = None
    sway: float = 0.0
    """How far the wind bends the model, in metres for each metre of its height."""
    dissolve: float = 0.0
    """Within this many metres of the camera a model fades away, so that a tree, say, cannot hide the hero."""
    silhouette: Color | None = None
    """Where other opaque models hide it, as a crowd does a hero, it shows through them in this flat colour."""
    layer: int = 0
    """From 0 to 31. A camera draws only the layers that it lists."""
    screen_space: bool = False
    """Maps the base colour's texture by the pixel's place on the screen, as a mirror or a portal needs."""
    crisp: bool = False
    """Shows the base colour's texels as squares, for pixel art."""
    billboard: Billboard | None = None
    """Turns the model's -z side to the camera: "facing" it squarely, or staying "upright"."""

    @property
    @internal
    def keeps_surface(self) -> bool:
        """Whether the model's own material still says how rough and how metallic it is."""
        return self.shader is None and self.lighting is None and not self.constants

    @property
    @internal
    def maps(self) -> frozenset[str]:
        """The names of its images. "BaseMap" and its like replace the model's own."""
        return frozenset((*self.textures, *self.data_textures))

    @property
    @internal
    def names(self) -> tuple[str, ...]:
        """All that it sets by name. A game may add to those at any time, which changes the shader variant."""
        return *self.constants, *self.textures, *self.data_textures

    def __post_init__(self) -> None:
        check_all_finite(**{"sway": self.sway, "dissolve": self.dissolve} | self.constants)
        layer_mask([self.layer])
        if self.silhouette is not None:
            object.__setattr__(self, "silhouette", rgba(self.silhouette)[:3])
        if self.lighting is not None:
            check_choice("lighting", self.lighting, Lighting)
        if self.billboard is not None:
            check_choice("billboard", self.billboard, Billboard)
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
