"""The camera manager."""

from engine.managers.camera.camera import Camera, Ray
from engine.managers.camera.manager import CameraMgr

__all__ = ["Camera", "CameraMgr", "Ray"]
