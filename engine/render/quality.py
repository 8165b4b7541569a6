"""The presets. They change the picture and nothing else."""

from dataclasses import dataclass

from engine.base.errors import EngineError, suggest


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    cascades: int
    shadow_size: int
    shadow_taps: int
    lights: int
    """The most point lights in a frame; the nearest are kept."""
    rich: bool
    """Normal maps, a sample for each terrain layer, trilinear filtering, highlights on the ground."""
    hdr: bool
    """Draws to a float target, and adds bloom, tone mapping and anti-aliasing in later passes."""
    samples: int
    """Multisampling. With 1, an HDR preset smooths edges in a post pass."""
    anisotropy: int
    grass_distance: float
    grass_density: float
    """Tufts on a square metre."""
    terrain_error: float
    """By how many pixels a coarser level of detail may move the ground."""


PRESETS = {
    preset.name: preset
    for preset in (
        Preset("low", 1, 1024, 1, 8, False, False, 1, 1, 24.0, 4.0, 2.0),
        Preset("medium", 2, 2048, 4, 16, True, True, 1, 4, 36.0, 9.0, 1.5),
        Preset("high", 3, 2048, 9, 32, True, True, 4, 16, 52.0, 16.0, 1.0),
    )
}


def choose_preset(quality: str, *, is_software: bool) -> Preset:
    if quality == "auto":
        return PRESETS["low" if is_software else "high"]
    if quality not in PRESETS:
        raise EngineError(f"there is no quality {quality!r}; {suggest(quality, ['auto', *PRESETS])}")
    return PRESETS[quality]
