"""The camera manager."""

from engine.managers.camera.manager import CameraMgr, Ray

__all__ = ["CameraMgr", "Ray"]
