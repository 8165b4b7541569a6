"""One playing of a scene, driven step by step from a test."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from engine.d3d.debugger.history import History
    from engine.managers.camera import CameraMgr
    from engine.managers.character import CharacterMgr
    from engine.managers.data import DataMgr
    from engine.managers.key import KeyMgr
    from engine.managers.map import MapMgr
    from engine.managers.mob import MobMgr
    from engine.managers.option import OptionMgr
    from engine.managers.scene import SceneMgr
    from engine.managers.sound import SoundMgr
    from engine.managers.text import TextMgr
    from engine.managers.time import TimeMgr
    from engine.runtime.owner import cResourceMgr

Presses = Mapping[int, str | Iterable[str]]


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
