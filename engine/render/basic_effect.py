"""`BasicEffect`: the fixed-function pipeline, for drawing on the device with no shader of one's own."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from pyglm import glm

from engine import shader
from engine.base.arguments import check_finite
from engine.base.errors import suggest
from engine.base.lifetime import mark_freed, unless_freed
from engine.d3d import Device, Effect, SamplerState, ShaderResourceView, Texture, ValidationError
from engine.render import STOCK_SHADERS

Vector = Sequence[float] | glm.vec3

MAX_LIGHTS = 8
MAX_CLIP_PLANES = 6

_SOURCE = STOCK_SHADERS / "basic_effect.fx"
_FOG_MODES = {"linear": "1", "exp": "2", "exp2": "3"}
_WHITE = (1.0, 1.0, 1.0)
_BLACK = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class DirectionalLight:
    direction: Vector
    """The way that its light travels."""
    diffuse: Vector = _WHITE
    specular: Vector = _BLACK


@dataclass(frozen=True)
class PointLight:
    position: Vector
    diffuse: Vector = _WHITE
    specular: Vector = _BLACK
    _: KW_ONLY
    range: float = 1e30
    attenuation: Vector = (1.0, 0.0, 0.0)
    """At distance d, the light is divided by `a + b d + c d²`."""


@dataclass(frozen=True)
class SpotLight:
    position: Vector
    direction: Vector
    diffuse: Vector = _WHITE
    specular: Vector = _BLACK
    _: KW_ONLY
    range: float = 1e30
    attenuation: Vector = (1.0, 0.0, 0.0)
    inner_angle: float = 0.5
    """The whole width of the bright cone, in radians. The light fades out from there to `outer_angle`."""
    outer_angle: float = 1.0
    falloff: float = 1.0


@dataclass(frozen=True)
class Fog:
    """By distance from the eye. "linear" uses `start` and `end`; "exp" and "exp2" use `density`."""

    mode: Literal["linear", "exp", "exp2"] = "linear"
    color: Vector = _BLACK
    _: KW_ONLY
    start: float = 0.0
    end: float = 1.0
    density: float = 1.0


Light = DirectionalLight | PointLight | SpotLight


class BasicEffect:
    """Set attributes, call `apply`, and draw. The variant that they call for is compiled when it is first applied.

    Vertices need POSITION; NORMAL with lighting, COLOR with vertex colours, TEXCOORD0 with `texture` and TEXCOORD1 with
    `texture2`. Colours are used as they are given, and are not premultiplied. To change a value, assign it anew.
    """

    world: Any = glm.mat4()
    view: Any = glm.mat4()
    projection: Any = glm.mat4()

    diffuse_color: Vector = _WHITE
    emissive_color: Vector = _BLACK
    specular_color: Vector = _WHITE
    specular_power: float = 16.0
    alpha: float = 1.0
    vertex_color_enabled: bool = False

    lighting_enabled: bool = False
    ambient_light_color: Vector = _BLACK
    lights: Sequence[Light] = ()

    texture: Texture | ShaderResourceView | None = None
    texture2: Texture | ShaderResourceView | None = None
    """Multiplies the first, as a light map does."""
    sampler: SamplerState | None = None
    """None is linear, and wraps."""
    sampler2: SamplerState | None = None

    fog: Fog | None = None
    alpha_cutoff: float | None = None
    """Pixels with less alpha are discarded."""
    clip_planes: Sequence[Sequence[float] | glm.vec4] = ()
    """Each is `(a, b, c, d)`, and keeps the world's points where `ax + by + cz + d >= 0`."""

    _device: Device
    _label: str
    _variants: dict[frozenset[tuple[str, str]], Effect]
    _current: Effect | None  # None when anything but `world` has changed

    def __init__(self, device: Device, label: str = "BasicEffect") -> None:
        vars(self).update(_device=device, _label=label, _variants={}, _current=None)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in BasicEffect.__annotations__ and not name.startswith("__"):
            known = (each for each in BasicEffect.__annotations__ if not each.startswith("_"))
            raise AttributeError(f"BasicEffect has no {name!r}; {suggest(name, known)}")
        if name != "world":
            vars(self)["_current"] = None
        super().__setattr__(name, value if name == "world" else check_finite(name, value))

    def enable_default_lighting(self) -> None:
        """A warm key light, a cool fill and a rim light, which suit a camera that looks along +z."""
        self.lighting_enabled = True
        self.ambient_light_color = (0.08, 0.09, 0.12)
        self.lights = (
            DirectionalLight((0.45, -0.7, 0.55), (1.0, 0.94, 0.84), (1.0, 0.94, 0.84)),
            DirectionalLight((-0.75, -0.1, 0.45), (0.22, 0.28, 0.4)),
            DirectionalLight((-0.2, -0.35, -0.9), (0.3, 0.3, 0.34), (0.3, 0.3, 0.34)),
        )

    def apply(self) -> None:
        """Bind shaders, constants and textures. Blend, depth and rasteriser states stay as the context has them."""
        if self._current is None:
            self._current = self._configure()
        self._current["world"] = self.world
        if self.lighting_enabled:
            self._current["world_inverse"] = glm.inverse(_matrix(self.world))
        self._current.apply()

    @unless_freed
    def release(self) -> None:
        for variant in self._variants.values():
            variant.release()
        mark_freed(self, f"BasicEffect {self._label!r}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def _configure(self) -> Effect:
        self._check()
        effect, view, fog = self._variant(), _matrix(self.view), self.fog or Fog()
        planes = np.zeros((MAX_CLIP_PLANES, 4))
        planes[: len(self.clip_planes)] = np.array(self.clip_planes).reshape(-1, 4)
        for name in ("diffuse_color", "emissive_color", "specular_color", "specular_power", "alpha"):
            effect[name] = getattr(self, name)
        effect.update(
            {
                "view_projection": _matrix(self.projection) * view,
                "eye": glm.vec3(glm.inverse(view)[3]),
                "ambient_light_color": self.ambient_light_color,
                "light_count": len(self.lights),
                "lights": [_light_constants(light) for light in self.lights],
                "fog_color": fog.color,
                "fog": (fog.start, fog.end, fog.density),
                "alpha_cutoff": self.alpha_cutoff or 0.0,
                "clip_planes": planes,
                "texture1": self.texture,
                "texture2": self.texture2,
                "sampler1": self.sampler or self._device.states.linear_wrap,
                "sampler2": self.sampler2 or self._device.states.linear_wrap,
            }
        )
        return effect

    def _check(self) -> None:
        for name, most in (("lights", MAX_LIGHTS), ("clip_planes", MAX_CLIP_PLANES)):
            if (count := len(getattr(self, name))) > most:
                raise ValidationError("basic-effect", f"{self._label!r} has {count} {name}; use up to {most}")
        if self.fog and self.fog.mode not in _FOG_MODES:
            raise ValidationError(
                "basic-effect", f"{self._label!r}: no fog is {self.fog.mode!r}; {suggest(self.fog.mode, _FOG_MODES)}"
            )

    def _variant(self) -> Effect:
        switches = {
            "LIGHTING": self.lighting_enabled,
            "VERTEX_COLOR": self.vertex_color_enabled,
            "TEXTURE": self.texture is not None,
            "TEXTURE2": self.texture2 is not None,
            "ALPHA_TEST": self.alpha_cutoff is not None,
        }
        defines = {name: "1" for name, on in switches.items() if on}
        if self.fog:
            defines["FOG"] = _FOG_MODES[self.fog.mode]
        if len(self.clip_planes):
            defines["CLIP_PLANES"] = "4" if len(self.clip_planes) <= 4 else "6"  # a plane of zeros keeps everything
        key = frozenset(defines.items())
        if key not in self._variants:
            self._variants[key] = Effect(self._device, shader.compile_effect(_SOURCE, defines), self._label)
        return self._variants[key]


def _matrix(value: Any) -> glm.mat4:
    if isinstance(value, glm.mat4):
        return value
    return glm.mat4(*np.asarray(value, float).T.reshape(16))  # pyglm takes columns, and all else here is rows


def _light_constants(light: Light) -> dict[str, Any]:
    constants: dict[str, Any] = {"diffuse": light.diffuse, "specular": light.specular}
    if isinstance(light, DirectionalLight):
        return constants | {"position": glm.vec4(-glm.vec3(*light.direction), 0)}
    constants |= {"position": (*light.position, 1.0), "attenuation": (*light.attenuation, light.range)}
    if isinstance(light, PointLight):  # a spot so wide that every direction is in its bright cone
        return constants | {"direction": _BLACK, "cos_inner": -1.0, "cos_outer": -2.0, "falloff": 1.0}
    return constants | {
        "direction": glm.normalize(glm.vec3(*light.direction)),
        "cos_inner": math.cos(light.inner_angle / 2),
        "cos_outer": math.cos(light.outer_angle / 2),
        "falloff": light.falloff,
    }
