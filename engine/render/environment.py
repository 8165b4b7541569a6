"""Lighting, fog and post-processing settings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.base.attributes import FiniteAttributes
from engine.content.assets import Asset, check_handle
from engine.render.arrays import Color, Vector
from engine.render.material import Lighting

if TYPE_CHECKING:
    from engine.content.image import Image


@dataclass(slots=True, kw_only=True)
class Environment(FiniteAttributes):
    """Change any field at any time. Those left at `None` follow the time of day."""

    time_of_day: float = 15.0
    """In hours. The sun rises at 6 in the east (+x), stands in the south (-z) and sets at 18; then the moon shines."""
    sun_direction: Vector | None = None
    """Points towards the sun."""
    sun_color: Color | None = None
    sun_intensity: float = 1.0
    ambient_color: Color | None = None
    """The same light from every side, in place of the light of sky and ground."""
    ambient_intensity: float = 1.0
    lighting: Lighting = "pbr"
    """For materials that do not choose their own."""

    shadows: bool = True
    shadow_distance: float = 45.0
    """How far from the camera shadows reach, in metres. Less is sharper."""

    sky: bool = True
    sky_image: Asset[Image] | None = None
    """A panorama or a cube, in place of the engine's sky. It also gives the ambient light and the reflections."""
    sky_rotation: float = 0.0
    """Turns the image about the vertical, in radians, as a yaw does."""
    sky_intensity: float = 1.0
    """Multiplies the image."""
    clouds: float = 0.45
    """How much of the sky they cover, from 0 to 1."""
    background: Color = (0.1, 0.1, 0.15)
    """Shown where there is no sky."""
    fog: bool = True
    fog_start: float = 30.0
    fog_end: float = 250.0
    fog_color: Color | None = None
    wind: tuple[float, float] = (0.8, 0.4)
    """Along x and z. It moves grass, water, clouds and materials that sway; length 1 is a breeze."""

    exposure: float = 1.0
    tone_mapping: bool = True
    bloom: float = 0.25
    """How strongly bright things glow, on presets that have bloom."""
    antialiasing: bool = True
    """On presets that have it."""
    srgb: bool = True
    """When off, colours and textures are lit and shown as the numbers that they are, with no decoding or encoding."""

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name == "sky_image" and value is not None:
                check_handle(value, "image")
            FiniteAttributes.__setattr__(self, name, value)

    @classmethod
    def plain(cls) -> Environment:
        """A pixel is colour x (0.3 + 0.7 x the cosine to the sun), and nothing more, on every preset."""
        return cls(
            sun_color=(0.7, 0.7, 0.7),
            ambient_color=(0.3, 0.3, 0.3),
            lighting="lambert",
            shadows=False,
            sky=False,
            fog=False,
            tone_mapping=False,
            bloom=0.0,
            antialiasing=False,
            srgb=False,
        )
