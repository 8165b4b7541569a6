"""Each area's lighting, fog, ground shader and ambient particles."""

from dataclasses import dataclass

from engine import Emitter, Environment


@dataclass(frozen=True)
class AreaStyle:
    environment: Environment
    ground_shader: str | None
    ambient_particles: Emitter
    firelight: float
    """Scales the light of fires: they would glare at noon and vanish at night if it were one strength."""
    flowers: tuple[tuple[float, float, float], ...] = ()
    """Grass grows where there are flowers."""


_FLOWERS = ((1.0, 0.97, 0.88), (1.0, 0.82, 0.25), (0.72, 0.58, 0.95))

_POLLEN = Emitter(
    count=10,
    life=7,
    velocity=(0.35, -0.1, 0.15),
    spread=0.3,
    area=(12, 4, 12),
    sizes=(0.08, 0.08),
    colors=((1, 0.85, 0.5, 0), (1, 0.85, 0.5), (1, 0.85, 0.5, 0)),
    glow=1,
)
_CINDERS = Emitter(
    count=22,
    life=5,
    velocity=(0.3, 0.9, 0.1),
    spread=0.5,
    area=(12, 4, 12),
    sizes=(0.12, 0.06),
    colors=((1, 0.7, 0.2, 0), (1, 0.5, 0.1), (1, 0.2, 0.05, 0)),
    glow=2.5,
)

STYLES = {
    "village": AreaStyle(
        Environment(
            time_of_day=16.1,
            sun_direction=(-0.6, 0.55, -0.58),
            sun_intensity=1.15,
            ambient_color=(0.64, 0.64, 0.69),
            fog_start=30,
            fog_end=340,
            fog_color=(0.95, 0.84, 0.74),
            shadow_distance=36,
        ),
        None,
        _POLLEN,
        firelight=1,
        flowers=_FLOWERS,
    ),
    "field": AreaStyle(
        Environment(
            time_of_day=16.1,
            sun_intensity=1.25,
            fog_start=35,
            fog_end=260,
            fog_color=(0.93, 0.8, 0.7),
            shadow_distance=40,
        ),
        "shaders/ground.fx",
        _POLLEN,
        firelight=1,
        flowers=_FLOWERS,
    ),
    "dungeon": AreaStyle(
        Environment(
            sun_direction=(-0.35, 1, -0.45),
            sun_color=(0.27, 0.37, 0.56),
            ambient_color=(0.27, 0.29, 0.38),
            shadow_distance=40,
            sky=False,
            background=(0.16, 0.05, 0.07),
            fog_start=22,
            fog_end=125,
        ),
        None,
        _CINDERS,
        firelight=4.8,
    ),
    "boss": AreaStyle(
        Environment(
            sun_direction=(-0.5, 0.8, -0.55),
            sun_color=(0.98, 0.8, 0.66),
            ambient_color=(0.52, 0.42, 0.5),
            shadow_distance=36,
            sky=False,
            background=(0.5, 0.14, 0.08),
            fog_start=20,
            fog_end=85,
        ),
        "shaders/lava.fx",
        _CINDERS,
        firelight=1.6,
    ),
}
