"""The shadows of point and spot lights: square tiles of one depth texture, kept while nothing near a light moves.

A narrow spot light takes one tile. Any other takes six, the faces of a cube.
"""

from __future__ import annotations

import math
from weakref import ref

from msgspec import Struct, field
from pyglm import glm

from engine.base.arrays import Floats
from engine.d3d import Bind, Comparison, DepthStencilDesc, Format, Texture2D, Texture2DDesc, Viewport
from engine.render.passes.context import PassContext
from engine.render.passes.culling import as_rows
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import DYNAMIC_SHADOW, STATIC_SHADOW
from engine.render.passes.instances import CullParams
from engine.render.passes.light_kernels import COSINE, DIRECTION, RADIUS, RIGHT, TILE
from engine.render.passes.models import ModelPass
from engine.render.passes.terrain import draw_terrain_geometry
from engine.render.view import frustum_planes

_DIVISIONS = 4, 6, 8, 12, 16, 24, 32  # tiles along the atlas's side; more lights get smaller tiles
_MIN_SINGLE_TILE_COSINE = math.cos(math.radians(60))  # of half its cone
# These two are as shadow.hlsli has them.
_NEAR = 0.004  # the near plane, as a fraction of the radius
_BORDER = 2  # texels that each face reaches past its edges, for filtering

_BIAS_MARGIN = 0.1  # of the radius: the normal offset lets a pixel read a face that it lies just outside
_CASTERS = DYNAMIC_SHADOW | STATIC_SHADOW
_AXES = glm.vec3(1, 0, 0), glm.vec3(0, 1, 0), glm.vec3(0, 0, 1)
_CUBE = [(_AXES[axis - 2], _AXES[axis - 1] * sign, _AXES[axis] * sign) for axis in range(3) for sign in (1, -1)]
"""Right, up and forward of each face."""
_OVERWRITE = DepthStencilDesc(depth_func=Comparison.ALWAYS)

_Key = tuple[float, ...]  # a light's position and radius; for a narrow spot, also its direction and its cone's cosine


class _Entry(Struct):
    tile: int
    last_frame: int = -1
    casters: object = None
    """A signature of all that casts within its reach."""
    unchecked: list[int] = field(default_factory=list)
    """The faces that have not been compared since that changed."""
    drawn: dict[int, object] = field(default_factory=dict)
    """A signature of what each face shows."""


class ShadowAtlas:
    def __init__(self, gpu: PassContext, models: ModelPass) -> None:
        self._gpu = gpu
        self._models = models
        self._texture: Texture2D | None = None
        self._divisions = _DIVISIONS[0]
        self._entries: dict[_Key, _Entry] = {}
        self._frame_number = 0
        self._is_used = False

    def update(self, frame: Frame, lights: Floats, casters: list[int]) -> None:
        """Draw what is stale of the shadows of these rows of `lights`, nearest first, and note their tiles there."""
        self._is_used = True
        texture = self._fit(2 * frame.preset.shadow_size)
        keys, room = {}, _DIVISIONS[-1] ** 2
        for number, row in zip(casters, lights[casters].tolist(), strict=True):
            spot = (*row[DIRECTION], row[COSINE]) if row[COSINE] >= _MIN_SINGLE_TILE_COSINE else ()
            key = (*row[:3], row[RADIUS], *spot)
            if (room := room - _faces(key)) >= 0:
                keys[number] = key
        self._allocate(list(dict.fromkeys(keys.values())))

        size = texture.width // self._divisions
        for number, key in keys.items():
            entry = self._entries[key]
            self._refresh(frame, key, entry, texture, size)
            lights[number, TILE] = entry.tile
            if _faces(key) == 1:
                lights[number, RIGHT] = (_spot_axes(key)[0] * _spot_focal_length(key)).to_list()
        layout = self._divisions, size / texture.width, 1 / size, 1 - 2 * _BORDER / size
        self._gpu.shaders.set_constants("_Lights", {"_AtlasLayout": layout})

    def end_frame(self) -> None:
        """Forget the lights that have moved or left the view. When few are left, they get larger tiles."""
        if not self._is_used:
            self.release()
            return
        self._entries = {key: each for key, each in self._entries.items() if each.last_frame == self._frame_number}
        if (divisions := _divisions_for(2 * sum(map(_faces, self._entries)))) < self._divisions:
            self._divisions, self._entries = divisions, {}
        self._frame_number, self._is_used = self._frame_number + 1, False

    def release(self) -> None:
        if self._texture is not None:
            self._texture.release()
            self._texture, self._entries = None, {}

    def _allocate(self, keys: list[_Key]) -> None:
        """Use the free tiles; failing that, those of lights not yet seen in this frame; failing that, start afresh."""
        if all(key in self._entries for key in keys) or self._place(keys):
            return
        wanted = {*keys, *(key for key, each in self._entries.items() if each.last_frame == self._frame_number)}
        self._entries = {key: each for key, each in self._entries.items() if key in wanted}
        if not self._place(keys):
            self._divisions, self._entries = max(_divisions_for(sum(map(_faces, wanted))), self._divisions), {}
            self._place(keys)

    def _place(self, keys: list[_Key]) -> bool:
        """Give tiles to those that have none, and return whether all fit."""
        used = bytearray(self._divisions**2)
        for key, entry in self._entries.items():
            used[entry.tile : entry.tile + _faces(key)] = b"1" * _faces(key)
        for key in (key for key in keys if key not in self._entries):
            if (tile := used.find(bytes(_faces(key)))) < 0:
                return False
            used[tile : tile + _faces(key)] = b"1" * _faces(key)
            self._entries[key] = _Entry(tile)
        return True

    def _refresh(self, frame: Frame, key: _Key, entry: _Entry, texture: Texture2D, size: int) -> None:
        """Draw a light's new tiles, and of the others those that are in view and whose own casters have changed."""
        if entry.last_frame != self._frame_number:
            entry.last_frame = self._frame_number
            if (casters := self._signature(frame, _cull_params(key, _bounds(key, size), size))) != entry.casters:
                entry.casters, entry.unchecked = casters, list(range(_faces(key)))
        for face in tuple(entry.unchecked):
            axes, zoom = (_spot_axes(key), _spot_focal_length(key)) if _faces(key) == 1 else (_CUBE[face], 1.0)
            is_new = face not in entry.drawn
            if is_new or _reaches_view(frame, key, axes, zoom):
                entry.unchecked.remove(face)
                matrix = _face_matrix(key, axes, zoom, size)
                params = _cull_params(key, frustum_planes(matrix), size)
                casters = None if is_new else self._signature(frame, params)  # a light that moves is always new
                if is_new or casters != entry.drawn[face]:
                    self._draw(frame, matrix, params, entry.tile + face, texture)
                    entry.drawn[face] = casters

    def _signature(self, frame: Frame, params: CullParams) -> object:
        terrains = [(ref(terrain), material.layer) for terrain, material in frame.draw.terrains]
        return self._models.instances.signature(frame, params), terrains, self._gpu.shaders.version

    def _draw(self, frame: Frame, matrix: glm.mat4, params: CullParams, tile: int, texture: Texture2D) -> None:
        gpu, context, states = self._gpu, self._gpu.context, self._gpu.device.states
        gpu.set_view(frame)  # billboards turn to it
        gpu.flips_winding = False
        context.om_set_render_targets([], texture)
        (row, column), size = divmod(tile, self._divisions), texture.width // self._divisions
        context.rs_set_viewports([Viewport(column * size, row * size, size, size)])
        context.label = "shadow atlas"
        overwrite = states.opaque, states.get(_OVERWRITE), states.cull_none  # a clear would wipe the whole atlas
        gpu.draw_full_screen(gpu.shaders.stock("copy.fx"), "ClearDepth", states=overwrite)

        gpu.shaders.set_constants("_View", {"ViewProjection": matrix})
        self._models.draw_shadows(frame, params)
        for terrain, material in frame.draw.terrains:
            if frame.caster_layers >> material.layer & 1:
                draw_terrain_geometry(gpu, frame, terrain, params.planes, "shadow.fx")

    def _fit(self, side: int) -> Texture2D:
        if self._texture is None or self._texture.width != side:
            self.release()
            desc = Texture2DDesc(
                side, side, Format.D32_FLOAT, Bind.DEPTH_STENCIL | Bind.SHADER_RESOURCE, label="shadow atlas"
            )
            self._texture = self._gpu.device.create_texture2d(desc)
            self._gpu.shaders.share("_ShadowAtlas", self._texture)
        return self._texture


def _faces(key: _Key) -> int:
    return 6 if len(key) == 4 else 1


def _divisions_for(tiles: int) -> int:
    return next((divisions for divisions in _DIVISIONS if divisions**2 >= tiles), _DIVISIONS[-1])


def _spot_axes(key: _Key) -> tuple[glm.vec3, glm.vec3, glm.vec3]:
    forward = glm.vec3(*key[4:7])
    right = glm.normalize(glm.cross(_AXES[1] if abs(forward.y) < 0.99 else _AXES[2], forward))
    return right, glm.cross(forward, right), forward


def _spot_focal_length(key: _Key) -> float:
    """One over the tangent of half the cone."""
    return key[7] / math.sqrt(max(1 - key[7] ** 2, 1e-6))


def _face_matrix(key: _Key, axes: tuple[glm.vec3, glm.vec3, glm.vec3], zoom: float, size: int) -> glm.mat4:
    view = glm.translate(glm.lookAtLH(glm.vec3(), axes[2], axes[1]), -glm.vec3(*key[:3]))
    angle = 2 * math.atan(1 / (zoom * (1 - 2 * _BORDER / size)))
    return glm.perspectiveLH_ZO(angle, 1, _NEAR * key[3], key[3]) * view


def _bounds(key: _Key, size: int) -> list[glm.vec4]:
    """The planes round all that a light reaches."""
    if _faces(key) == 1:
        return frustum_planes(_face_matrix(key, _spot_axes(key), _spot_focal_length(key), size))
    return [glm.vec4(way, key[3] - glm.dot(way, glm.vec3(*key[:3]))) for *_, way in _CUBE]


def _reaches_view(frame: Frame, key: _Key, axes: tuple[glm.vec3, glm.vec3, glm.vec3], zoom: float) -> bool:
    """Whether no plane of the view has all of a face's pyramid outside it."""
    apex, radius = glm.vec4(glm.vec3(*key[:3]), 1), key[3]
    for plane in frame.frustum:
        right, up, forward = (glm.dot(plane.xyz, axis) for axis in axes)
        if glm.dot(plane, apex) + radius * (max(forward + (abs(right) + abs(up)) / zoom, 0) + _BIAS_MARGIN) < 0:
            return False
    return True


def _cull_params(key: _Key, planes: list[glm.vec4], size: int) -> CullParams:
    """The LOD follows the light alone, so that a moving camera leaves the tiles valid."""
    return CullParams(as_rows(planes), (0.0, key[3] / size / 4), _CASTERS)
