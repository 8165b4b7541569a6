"""Object labels and debug groups, for capture tools such as RenderDoc."""

from engine.d3d.gl import constants as c
from engine.d3d.gl.context import GlContext

_MAX_CHARACTERS = 63  # every driver takes 255 bytes


class Labels:
    """Does nothing without KHR_debug, which macOS lacks."""

    def __init__(self, gl: GlContext) -> None:
        self._raw = gl.raw
        self._is_supported = gl.supports(430, "KHR_debug")
        self._is_in_group = False

    def name(self, kind: int, glo: int, label: str) -> None:
        if self._is_supported:
            self._raw.ObjectLabel(kind, glo, -1, _encoded(label))

    def set_group(self, label: str) -> None:
        if self._is_in_group:
            self._raw.PopDebugGroup()
        self._is_in_group = self._is_supported and bool(label)
        if self._is_in_group:
            self._raw.PushDebugGroup(c.DEBUG_SOURCE_APPLICATION, 0, -1, _encoded(label))


def _encoded(label: str) -> bytes:
    return label[:_MAX_CHARACTERS].encode(errors="replace")
