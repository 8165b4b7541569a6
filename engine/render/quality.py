"""Quality presets. They change the picture and never the simulation."""

from msgspec import Struct
from msgspec.structs import replace

from engine.base.errors import EngineError, suggest
from engine.d3d import Device


class Preset(Struct, frozen=True, kw_only=True):
    name: str
    cascades: tuple[float, ...]
    """The range of each shadow cascade, as a fraction of the shadow distance."""
    shadow_size: int
    shadow_taps: int
    """PCF taps along each axis."""
    caches_shadows: bool
    """Whether the shadows of static scenery are cached between frames. That needs a single cascade."""
    smallest_caster: float
    """A model whose radius is under this fraction of its distance casts no shadow."""
    vertex_lighting: bool
    """Whether matt surfaces lose their highlights, and are lit per vertex where their triangles are small."""
    detailed_terrain: bool
    """Whether terrain casts shadows, and takes a sample for each layer rather than one for all."""
    model_error: float
    """The screen-space error of model LODs: the widest cell, in pixels, within which vertices may be merged."""
    terrain_error: float
    """The screen-space error of terrain LODs, in pixels."""
    grass_distance: float
    grass_density: float
    """Tufts on a square metre."""
    anisotropy: int
    """1 means bilinear filtering, with no blending between mips."""
    hdr: bool
    """Whether the scene goes to a float target, for bloom, tone mapping and anti-aliasing in later passes."""
    samples: int
    """MSAA samples. With 1, an HDR preset uses FXAA."""


LOW = Preset(
    name="low",
    cascades=(1.0,),
    shadow_size=1024,
    shadow_taps=1,
    caches_shadows=True,
    smallest_caster=0.03,
    vertex_lighting=True,
    detailed_terrain=False,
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
    caches_shadows=False,
    smallest_caster=0.012,
    vertex_lighting=False,
    detailed_terrain=True,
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
    caches_shadows=False,
    smallest_caster=0.0,
    vertex_lighting=False,
    detailed_terrain=True,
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
        shadow_size=min(preset.shadow_size, features.max_texture_size // max(len(preset.cascades), 2)),
    )
