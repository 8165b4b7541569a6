"""The presets. They change the picture and nothing else."""

from dataclasses import dataclass, replace

from engine.base.errors import EngineError, suggest
from engine.d3d import Device


@dataclass(frozen=True, slots=True, kw_only=True)
class Preset:
    name: str
    cascades: tuple[float, ...]
    """How far each of the sun's shadow maps reaches, as a part of the shadow distance."""
    shadow_size: int
    shadow_taps: int
    """Lookups along each side of the square that softens a shadow's edge."""
    keeps_shadows: bool
    """Whether the shadows of scenery are drawn once and kept. That needs a single cascade."""
    smallest_caster: float
    """A model whose radius is less than this part of its distance casts no shadow."""
    lights: int
    """The most point lights in a frame; the nearest are kept."""
    thrifty: bool
    """Whether matt surfaces lose their faint highlights, and work moves from pixels to vertices where it can."""
    rich_terrain: bool
    """Whether terrain casts shadows, and takes a sample for each layer rather than one for all."""
    model_error: float
    """The widest cell, in pixels, within which a model's level of detail may join vertices."""
    terrain_error: float
    """By how many pixels a coarser level of detail may move the ground."""
    grass_distance: float
    grass_density: float
    """Tufts on a square metre."""
    anisotropy: int
    """1 also leaves out the blending between mips."""
    hdr: bool
    """Whether the scene goes to a float target, for bloom, tone mapping and anti-aliasing in later passes."""
    samples: int
    """Multisampling. With 1, an HDR preset smooths edges in a post pass."""


LOW = Preset(
    name="low",
    cascades=(1.0,),
    shadow_size=1024,
    shadow_taps=1,
    keeps_shadows=True,
    smallest_caster=0.03,
    lights=8,
    thrifty=True,
    rich_terrain=False,
    model_error=1.5,
    terrain_error=2.0,
    grass_distance=25.0,
    grass_density=4.0,
    anisotropy=1,
    hdr=False,
    samples=1,
)
MEDIUM = Preset(
    name="medium",
    cascades=(0.45, 1.3),
    shadow_size=1536,
    shadow_taps=2,
    keeps_shadows=False,
    smallest_caster=0.012,
    lights=16,
    thrifty=False,
    rich_terrain=True,
    model_error=1.0,
    terrain_error=1.5,
    grass_distance=40.0,
    grass_density=7.0,
    anisotropy=4,
    hdr=True,
    samples=1,
)
HIGH = Preset(
    name="high",
    cascades=(0.35, 0.8, 2.0),
    shadow_size=2048,
    shadow_taps=3,
    keeps_shadows=False,
    smallest_caster=0.0,
    lights=32,
    thrifty=False,
    rich_terrain=True,
    model_error=0.5,
    terrain_error=1.0,
    grass_distance=56.0,
    grass_density=12.0,
    anisotropy=16,
    hdr=True,
    samples=4,
)
PRESETS = {preset.name: preset for preset in (LOW, MEDIUM, HIGH)}


def choose_preset(quality: str, device: Device) -> Preset:
    """The named preset, clamped to what the device supports."""
    if quality == "auto":
        quality = "high" if device.driver == "gl" and not device.is_software else "low"
    if quality not in PRESETS:
        raise EngineError(f"there is no quality {quality!r}; {suggest(quality, ['auto', *PRESETS])}")
    preset, features = PRESETS[quality], device.features
    return replace(
        preset,
        samples=min(preset.samples, features.max_sample_count),
        shadow_size=min(preset.shadow_size, features.max_texture_size // len(preset.cascades)),
    )
