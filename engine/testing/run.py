"""One playing of a scene, driven step by step from a test."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pytest
from pyglm import glm

from engine.managers.world import Entity
from engine.render.ui.widget import Widget

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from engine.d3d.debugger.history import History
    from engine.managers.camera import CameraMgr
    from engine.managers.character import Character, CharacterMgr
    from engine.managers.data import DataMgr
    from engine.managers.key import KeyMgr
    from engine.managers.map import MapMgr
    from engine.managers.mob import Mob, MobMgr
    from engine.managers.option import OptionMgr
    from engine.managers.scene import SceneMgr
    from engine.managers.sound import SoundMgr
    from engine.managers.text import TextMgr
    from engine.managers.time import TimeMgr
    from engine.runtime.owner import cResourceMgr

Presses = Mapping[int, str | Iterable[str]]

_CLICK_HEIGHT = 0.4  # metres above the feet of a character or a mob


class Run:
    """It has every manager, as in `run.mob`. Input takes the same road as a player's, and shows in the next step."""

    key: KeyMgr
    scene: SceneMgr
    time: TimeMgr
    camera: CameraMgr
    character: CharacterMgr
    map: MapMgr
    mob: MobMgr
    text: TextMgr
    data: DataMgr
    option: OptionMgr
    sound: SoundMgr

    def __init__(self, owner: cResourceMgr, presses: Presses) -> None:
        self.owner = owner
        self.steps = 0
        self._presses = {step: [names] if isinstance(names, str) else list(names) for step, names in presses.items()}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.owner, name)

    @property
    def current(self) -> Any:
        """The scene on top."""
        return self.owner.scene.current

    def step(self, steps: int = 1) -> None:
        for _ in range(steps):
            for name in self._presses.get(self.steps, ()):
                self.owner.key.tap(name)
            self.owner.step()
            self.steps += 1

    def press(self, *names: str, steps: int = 1) -> None:
        """Hold actions or controls down for that many steps, then let go."""
        for name in names:
            self.owner.key.press(name)
        self.step(steps)
        for name in names:
            self.owner.key.release(name)

    def click(self, target: Entity | Character | Mob | Widget | Iterable[float]) -> None:
        """Point at a widget, a thing in the world or a pixel, click the left button, and run two steps."""
        __tracebackhide__ = True
        self.owner.key.move_mouse(self._pixel_of(target))
        self.press("mouse_left")
        self.step()

    def until_scene(self, name: str, *, limit: int = 600) -> int:
        """Step until the scene of that name is on top and no change is under way."""
        __tracebackhide__ = True
        scenes = self.owner.scene
        start = self.steps
        while scenes.names[-1:] != (name,) or scenes.changing:
            if self.steps - start >= limit:
                pytest.fail(f"the scene {name!r} has not come after {limit} steps\n{self._summary()}")
            self.step()
        return self.steps - start

    def until(self, condition: Callable[[], object], *, limit: int = 600) -> int:
        """Step until `condition()` is true, and return how many steps that took. After `limit` steps, fail."""
        __tracebackhide__ = True
        start = self.steps
        while not condition():
            if self.steps - start >= limit:
                pytest.fail(f"still not true after {limit} steps: {_source(condition)}\n{self._summary()}")
            self.step()
        return self.steps - start

    def frame(self) -> NDArray[np.uint8]:
        """Draw the game as it stands, and return [height, width, RGBA] with row 0 on top."""
        __tracebackhide__ = True
        if self.owner.device.driver == "null":
            pytest.fail('the null driver draws nothing; pass driver="auto" to play(), or use the golden fixture')
        return self.owner.screenshot()

    def pixel_history(self, x: int, y: int) -> History:
        """Each draw that touches a pixel of `frame()`. Print it, or an entry's `trace()`. It needs `driver="soft"`."""
        from engine.runtime.debugger import pixel_history

        return pixel_history(self.owner, (x, y))

    def _pixel_of(self, target: Any) -> tuple[float, float]:
        __tracebackhide__ = True
        if isinstance(target, Widget):
            x, y, width, height = target.rect
            if not (target.visible and width and height):
                pytest.fail(f"{target!r:.100} cannot be clicked; it must be visible, and a step must have laid it out")
            return x + width / 2, y + height / 2
        if not hasattr(target, "position"):
            x, y = target
            return x, y
        if isinstance(target, Entity):
            low, high = target.bounds
            point = (low + high) / 2
        else:
            point = target.position + glm.vec3(0, _CLICK_HEIGHT, 0)
        pixel, (width, height) = self.owner.camera.to_screen(point), self.owner.camera.size
        if pixel is None or not (0 <= pixel.x < width and 0 <= pixel.y < height):
            pytest.fail(f"{target!r:.100} is out of the camera's view, so it cannot be clicked")
        return pixel.x, pixel.y

    def _summary(self) -> str:
        owner = self.owner
        lines = [f"step {self.steps}, at {owner.time.now:.2f} s of game time; scenes: {', '.join(owner.scene.names)}"]
        if owner.scene.current:
            lines.append(f"scene state: {owner.scene.current.hashed_state()!r:.600}")
        lines += [
            f"character at ({', '.join(f'{part:.1f}' for part in character.position)}), playing {character.state}"
            for character in owner.character
        ][:8]
        return "\n".join([*lines, f"living mobs: {len(owner.mob.living())}"])


def _source(condition: Callable[[], object]) -> str:
    try:
        return inspect.getsource(condition).strip()
    except (OSError, TypeError):
        return repr(condition)
