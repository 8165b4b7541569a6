"""The interface of `cResourceMgr` that scenes see."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from engine.d3d import Device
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
    from engine.managers.world import World


class Owner(Protocol):
    """The managers and the device, without the means to step or free them."""

    @property
    def key(self) -> KeyMgr: ...
    @property
    def scene(self) -> SceneMgr: ...
    @property
    def time(self) -> TimeMgr: ...
    @property
    def camera(self) -> CameraMgr: ...
    @property
    def character(self) -> CharacterMgr: ...
    @property
    def map(self) -> MapMgr: ...
    @property
    def mob(self) -> MobMgr: ...
    @property
    def text(self) -> TextMgr: ...
    @property
    def data(self) -> DataMgr: ...
    @property
    def option(self) -> OptionMgr: ...
    @property
    def sound(self) -> SoundMgr: ...
    @property
    def world(self) -> World: ...
    @property
    def device(self) -> Device: ...

    def is_alive(self, name: str) -> bool: ...
