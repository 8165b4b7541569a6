"""The village behind the title's menu."""

from collections.abc import Iterator
from dataclasses import replace

from pyglm import glm

from engine import DrawList, Environment, Owner
from game.visuals import AreaVisuals

_MAP = "maps/village.tmj"
_NIGHT = (0.07, 0.06, 0.1)
_SWAY = glm.vec3(1.2, 0, 0)  # of the camera
_FADE = 0.8  # seconds


class TitleBackdrop:
    """It loads after the menu's first frame, and then fades in: in a test or a replay, from the third step."""

    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._empty = replace(Environment.plain(), background=_NIGHT, srgb=True)
        self._visuals: AreaVisuals | None = None
        self._shown_at = 0.0
        self._loading = self._load()

    def step(self) -> None:
        next(self._loading, None)

    def draw(self, draw: DrawList) -> None:
        if self._visuals is None:
            draw.environment = self._empty
            return
        self._visuals.draw(draw)
        if (shown := (draw.time - self._shown_at) / _FADE) < 1:
            draw.sprites.rect((0, 0, *draw.size), (*_NIGHT, 1 - max(shown, 0)))

    def _load(self) -> Iterator[None]:
        owner = self._owner
        yield
        owner.sound.play_music("title_music")
        owner.map.preload(_MAP)
        while owner.data.pending:
            yield
        owner.map.load(_MAP)
        self._visuals, self._shown_at = AreaVisuals(owner, "village"), owner.time.now
        eye, subject = self._landmark("title_camera"), self._landmark("title_target")
        owner.camera.fixed(lambda: eye + _SWAY * glm.sin((owner.time.now - self._shown_at) * 0.15), subject)

    def _landmark(self, name: str) -> glm.vec3:
        thing = self._owner.map.object(name)
        return self._owner.map.on_ground(thing.position) + glm.vec3(0, thing.properties["height"], 0)
