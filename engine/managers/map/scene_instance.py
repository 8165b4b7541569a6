"""A glTF scene in use as a level: its nodes as entities with bodies, lights and clips, and its objects."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.base.arrays import Doubles, Ints
from engine.base.lifetime import Scope, Scopes, is_freed
from engine.content.model import Model, Node
from engine.content.rest_pose import node_matrices
from engine.managers.map.instance import LevelInstance
from engine.managers.map.level import Level, MapObject
from engine.managers.map.scene_clips import SceneClips
from engine.managers.map.scene_lights import SceneLight, light_color, light_settings
from engine.managers.map.scene_rules import (
    ENGINE_PROPERTIES,
    VOLUME_CLASSES,
    NodeRule,
    max_slope_of,
    read_rules,
    warn_of_mistakes,
)
from engine.managers.world.library import Look
from engine.managers.world.options import changed_body, with_solid
from engine.world.bodies import NO_BODY
from engine.world.collision import Shape
from engine.world.solids import Box

if TYPE_CHECKING:
    from pathlib import Path

    from engine.base.state import StateHash
    from engine.content.assets import Asset
    from engine.managers.data import DataMgr
    from engine.managers.world import Entity, World
    from engine.managers.world.core import WorldCore
    from engine.render.draw_list import DrawList
    from engine.render.material import Shadow

_EMPTY_CUBE = Box((1, 1, 1))  # as Blender draws an empty of size 1


def scene_level(model: Model, rules: list[NodeRule], path: str | Path) -> Level:
    """The level with no terrain that has the scene's objects and properties."""
    classed = [number for number, rule in enumerate(rules) if rule.class_name]
    matrices = node_matrices(model).astype(np.float64) if classed else np.zeros(0)
    things = [_map_object(model, model.nodes[n], rules[n].class_name, matrices[n], n + 1) for n in classed]
    return Level(None, things, max_slope=max_slope_of(model, path), properties=model.extras)


def _map_object(model: Model, node: Node, class_name: str, matrix: Doubles, id: int) -> MapObject:
    """A trigger or a scaled empty is the upright box round its cube or its mesh. Anything else is a point."""
    properties = {name: value for name, value in node.extras.items() if name not in ENGINE_PROPERTIES}
    make, yaw = partial(MapObject, name=node.name, class_name=class_name, properties=properties, id=id), 0.0
    if math.hypot(matrix[0, 2], matrix[2, 2]) > 1e-6 * np.abs(matrix[:3, 2]).max():
        yaw = math.atan2(matrix[0, 2], matrix[2, 2])
    is_area = node.mesh is None and not np.allclose(np.linalg.norm(matrix[:3, :3], axis=0), 1, atol=1e-3)
    if class_name not in VOLUME_CLASSES and not is_area:
        return make(Shape.point(matrix[:3, 3], yaw), elevation=float(matrix[1, 3]))
    meshes = [] if node.mesh is None else [each.positions for each in model.meshes[node.mesh].primitives]
    turn = np.array([(math.cos(yaw), 0, math.sin(yaw)), (0, 1, 0), (-math.sin(yaw), 0, math.cos(yaw))])
    points = (np.concatenate(meshes or [_EMPTY_CUBE.surface()[0]]) @ matrix[:3, :3].T + matrix[:3, 3]) @ turn
    low, high = points.min(axis=0), points.max(axis=0)
    shape = Shape.box(turn @ (low + high) / 2, (high - low)[::2], yaw)
    return make(shape, elevation=float(low[1]), height=float(high[1] - low[1]))


class SceneInstance(LevelInstance):
    def __init__(self, asset: Asset[Model], scopes: Scopes, data: DataMgr, asset_scope: Scope) -> None:
        self._asset, self._rules = asset, read_rules(asset.value, asset.name)
        super().__init__(scene_level(asset.value, self._rules, asset.name), scopes, data, asset_scope)
        warn_of_mistakes(asset.value, self._rules, asset.name)
        self.clips = SceneClips(asset.value)
        self._root: Entity | None = None
        self._applied: dict[int, tuple[int, NodeRule, object]] = {}  # by row: its serial, its rule and its light
        self._sun: int | None = None  # a node that the environment has yet to take
        self._sun_scope = Scope()

    def fill(self, world: World) -> None:
        super().fill(world)
        with self._scopes.using(world.scope):
            self._root = world.spawn(self._asset)
        world.core.library.alias(self._asset)
        self._apply_rules(world.core, self._root)

    def leave_world(self) -> None:
        if self._root is not None:
            self._root.release()
        self._sun_scope.close()
        self._root, self._applied = None, {}
        super().leave_world()

    def follow_edit(self) -> None:
        """Nodes keep their entities, with their listeners, and whatever the game has changed that the edit has not."""
        model, old = self._asset.value, self.level
        rules = read_rules(model, self._asset.name)
        self.level, self._rules = scene_level(model, rules, self._asset.name), rules
        self.remove(old.objects)
        self.add(self.level.objects)
        vars(self).pop("_level_digest", None)
        self.clips.use_model(model)
        if self.world is not None and self._root is not None and not is_freed(self._root):
            self.world.core.apply_reloads()
            self._apply_rules(self.world.core, self._root)

    def fixed_update(self, dt: float) -> None:
        if self.clips.playbacks and self._root is not None and not is_freed(self._root):
            world = self._root.world
            if (nodes := world.core.models.get(self._root.hierarchy_row)) and nodes.model is self.clips.model:
                self.clips.advance(dt, nodes.rows, world.hierarchy)

    def submit_draws(self, draw: DrawList) -> None:
        """The first sun becomes the environment's, once, so that the game can change it."""
        if self._sun is None:
            return
        model, number, self._sun, environment = self.clips.model, self._sun, None, draw.environment
        light = model.nodes[number].light
        assert light is not None
        sun = {"sun_direction": tuple(node_matrices(model)[number, :3, 2].tolist()), "sun_color": light_color(light)}
        self._sun_scope.close()
        for name, value in sun.items():
            self._sun_scope.adopt(partial(_restore, draw, name, value, getattr(environment, name)))
            setattr(environment, name, value)

    def hash_state(self, state: StateHash) -> None:
        super().hash_state(state)
        state.add(self.clips.playbacks)

    def _apply_rules(self, core: WorldCore, root: Entity) -> None:
        nodes, old, self._applied = core.nodes(root.hierarchy_row), self._applied, {}
        alike: dict[tuple[int | None, NodeRule], list[int]] = defaultdict(list)
        serials = core.registry.serials[nodes.rows].tolist()
        for node, rule, row, serial in zip(nodes.model.nodes, self._rules, nodes.rows.tolist(), serials, strict=True):
            if row < 0:
                continue
            applied = self._applied[row] = serial, rule, node.light
            if (before := old.get(row, (0, None, None)))[:2] != applied[:2]:
                alike[node.mesh, rule].append(row)
            if node.light is not None and node.light.kind != "directional" and before != applied:
                _make_light(core, row, node, rule)
            elif node.light is None and before[2] is not None:
                core.lights.pop(row, None)
        _assign_bodies(core, {key: np.array(rows) for key, rows in alike.items() if not key[1].is_left_out})
        core.map_rows |= dict.fromkeys([root.hierarchy_row, *self._applied])
        core.remove(np.array([row for (_, rule), rows in alike.items() if rule.is_left_out for row in rows], np.intp))
        lights = ((n, node.light) for n, node in enumerate(nodes.model.nodes) if not self._rules[n].is_left_out)
        self._sun = next((n for n, light in lights if light and light.kind == "directional"), None)


def _assign_bodies(core: WorldCore, groups: dict[tuple[int | None, NodeRule], Ints]) -> None:
    """Nodes with one mesh and one rule share a description and a solid, and are set together."""
    for (mesh, rule), rows in groups.items():
        body = changed_body(NO_BODY, {"body": rule.body, "collider": rule.collider, "mass": rule.mass})
        if mesh is None and rule.collider == "box":
            body = replace(body, collider=_EMPTY_CUBE)
        if rule.body or rule.collider or core.bodies.present[rows].any():
            core.bodies.set(rows, with_solid(body, core.appearance[int(rows[0])], core.library))
    alike: dict[tuple[bool, Shadow], list[Ints]] = defaultdict(list)
    for (_, rule), rows in groups.items():
        alike[rule.body == "static", rule.shadow].append(rows)
    for (is_static, shadow), chosen in alike.items():
        core.appearance.change_looks(np.concatenate(chosen), partial(Look._replace, is_static=is_static, shadow=shadow))
    if groups:
        hidden = np.repeat([not rule.is_visible for _, rule in groups], [len(rows) for rows in groups.values()])
        core.appearance.set_hidden(np.concatenate(list(groups.values())), hidden)


def _make_light(core: WorldCore, row: int, node: Node, rule: NodeRule) -> None:
    assert node.light is not None
    if row not in core.lights:
        if (entity := core.registry.handles[row]) is None:
            entity = object.__new__(SceneLight)
        entity.__class__ = SceneLight  # an edit may turn an empty into a light
        entity.bind_to_row(core, row)
    core.lights[row].light_settings = light_settings(node.light, rule.radius)
    core.appearance.set_tints(row, (*light_color(node.light), 1))


def _restore(draw: DrawList, name: str, ours: object, before: object) -> None:
    if getattr(draw.environment, name) == ours:
        setattr(draw.environment, name, before)
