"""Values that the inspector gives to the constants of a game's shaders."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from engine.base.errors import EngineError, log
from engine.d3d import Device, Effect
from engine.platform.events import EditedValue

_ENGINE = Path(__file__).parent.parent


def game_effects(device: Device) -> list[Effect]:
    """Each variant of each of the game's own shader files. Its label is the file's name."""
    effects = (child for child in device.children if isinstance(child, Effect) and child.compiled.files)
    return [effect for effect in effects if _ENGINE not in Path(effect.compiled.files[0]).parents]


def override_constants(device: Device, by_file: Mapping[str, dict[str, EditedValue]]) -> None:
    """Call on every frame, since variants come and go. The values win over a material's."""
    for effect in game_effects(device):
        values = by_file.get(effect.label, {})
        for name in [name for name in values if name in effect and effect.overrides.get(name) != values[name]]:
            try:
                effect[name] = effect.overrides[name] = values[name]
            except EngineError as error:  # the constant has another type now
                log.warning("%s", error)
                del values[name]
