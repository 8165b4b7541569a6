"""A model's nodes as entities. They are made when a game first asks for one, or plays a clip.

Until then the model is drawn whole. From then on each rigid mesh is an instance of its own, and the meshes that skins
or morph targets deform are drawn together, in the pose that the nodes have.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from engine.base.arrays import Ints
from engine.content.model import Model
from engine.managers.world.animator import Animator
from engine.managers.world.library import Look
from engine.managers.world.playback import State
from engine.world.animation import Pose, Rig
from engine.world.rows import NO_ROWS

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore
    from engine.render.draw_list import DrawList


class ModelNodes:
    def __init__(self, core: WorldCore, root: int) -> None:
        asset = core.appearance[root].model
        assert asset is not None
        self.root, self.asset, self.model = root, asset, asset.value
        self.rows: Ints = np.full(len(self.model.nodes), -1)
        """For each node, its row, or -1 once it is released."""
        self.animator = Animator(asset)
        self.is_self_drawn = bool(core.appearance.is_uninstanced[root])
        """Whether a manager draws the whole model, as it does a character's."""
        self._core = core
        self._animated = NO_ROWS  # the nodes that the clips being played or faded out move
        self._clips: set[str] = set()
        self._weights = Rig.of(self.model).rest.weights
        self._groups: tuple[int, dict[tuple[Look, tuple[float, ...]], frozenset[int]]] = (-1, {})
        core.appearance.is_uninstanced[root] = True
        core.appearance.publish(root)
        self.make(list(range(len(self.rows))))

    def living(self) -> Ints:
        return self.rows[self.rows >= 0]

    def make(self, numbers: list[int]) -> None:
        """Give these nodes new rows, at rest."""
        core, nodes = self._core, self.model.nodes
        rows = self.rows[numbers] = core.hierarchy.add_many(len(numbers))
        core.registry.add(rows, has_key=False)
        core.registry.is_listed[rows] = core.registry.is_listed[self.root]
        for number, row in zip(numbers, rows.tolist(), strict=True):
            core.registry.rename(row, nodes[number].name)
            core.node_of[row] = self, number
        core.appearance.set_tints(rows, core.appearance.entities.tints[self.root])
        core.appearance.look_of[rows] = core.appearance.look_of[self.root]
        self.attach(numbers)
        self._write(np.array(numbers, np.intp), Rig.of(self.model).rest)

    def reset(self) -> None:
        """Make the nodes as they were when they were first made, and keep their handles."""
        core, rows, numbers = self._core, self.living(), np.flatnonzero(self.rows >= 0)
        core.hierarchy.attach(rows, self.root)
        self.make(np.flatnonzero(self.rows < 0).tolist())
        core.appearance.is_hidden[rows], core.appearance.look_of[rows] = False, core.appearance.look_of[self.root]
        core.appearance.set_tints(rows, core.appearance.entities.tints[self.root])
        self.attach(numbers.tolist())
        self.write_pose(Rig.of(self.model).rest)

    def apply_reload(self) -> None:
        """Nodes keep their entities by name. One that the file has moved goes to its new place."""
        old, old_rows = self.model, dict(zip(_identities(self.model), enumerate(self.rows.tolist()), strict=True))
        self.model, self._clips, self._animated = self.asset.value, set(), NO_ROWS
        self._weights = Rig.of(self.model).rest.weights
        matches = [old_rows.pop(identity, None) for identity in _identities(self.model)]
        self.rows = np.array([match[1] if match else -1 for match in matches], np.intp)
        kept = {number: match for number, match in enumerate(matches) if match and match[1] >= 0}
        gone = np.array([row for _, row in old_rows.values() if row >= 0], np.intp)
        for row in gone.tolist():
            del self._core.node_of[row]
        self._core.node_of |= {row: (self, number) for number, (_, row) in kept.items()}
        self._core.hierarchy.attach(self.living(), self.root)  # or new parents could close a loop with old ones
        self.make([number for number, match in enumerate(matches) if match is None])
        self.attach(list(kept))
        moved = [number for number, (was, _) in kept.items() if _place(old, was) != _place(self.model, number)]
        self._write(np.array(moved, np.intp), Rig.of(self.model).rest)
        self._core.remove(gone)

    def solid_nodes(self) -> frozenset[int] | None:
        """Those that the whole model's collider covers: not a door that has its own. `None` if that is all of them."""
        covered: set[int] = set()
        for number, (node, row) in enumerate(zip(self.model.nodes, self.rows.tolist(), strict=True)):
            if row >= 0 and not self._core.bodies.present[row] and (node.parent < 0 or node.parent in covered):
                covered.add(number)
        return None if len(covered) == len(self.rows) else frozenset(covered)

    def shown_nodes(self) -> frozenset[int] | None:
        """Those that are visible. `None` if that is all of them."""
        is_shown = self._core.appearance.is_shown
        shown = frozenset(number for number, row in enumerate(self.rows.tolist()) if row >= 0 and is_shown(row))
        return None if len(shown) == len(self.rows) else shown

    # Animation

    @property
    def is_playing(self) -> bool:
        tracks = self.animator.tracks
        return bool(tracks) and not (len(tracks) == 1 and self.animator.finished and not tracks[0].advanced)

    def play(self, clip: str, *, loop: bool, speed: float, fade: float, restart: bool) -> None:
        Rig.of(self.model).clip(clip)
        state = self.animator.library.states[clip] = State(clip, loop, speed, fade)
        self.animator.play(clip, restart=restart or self.animator.finished)
        self.animator.tracks[-1].state = state

    def advance(self, dt: float) -> None:
        self.animator.advance(dt)
        self.show_pose()

    def show_pose(self) -> None:
        """Move the nodes that the clips animate, and leave the others to the game."""
        if (clips := {track.state.clip for track in self.animator.tracks}) != self._clips:
            moved = {channel.node for clip in self.model.clips if clip.name in clips for channel in clip.channels}
            self._clips, self._animated = clips, np.array(sorted(moved), np.intp)
        self.write_pose(self.animator.pose(), self._animated)

    def write_pose(self, pose: Pose, numbers: Ints | None = None) -> None:
        self._write(np.arange(len(self.rows)) if numbers is None else numbers, pose)
        self._weights = pose.weights

    def draw(self, draw: DrawList, alpha: float) -> None:
        if self.is_self_drawn or self.model is not self.asset.value or not (groups := self._deformed_groups()):
            return
        pose, matrix = self._pose(alpha), self._core.hierarchy.interpolated(self.root, alpha)
        for (look, tint), nodes in groups.items():
            asset = self._core.library.shown(look._replace(nodes=nodes))
            draw.model(
                asset, matrix, pose=pose, tint=tint, material=self._core.library.material(look), shadow=look.shadow
            )

    def _pose(self, alpha: float) -> Pose:
        hierarchy, rest = self._core.hierarchy, Rig.of(self.model).rest
        parts = [own.take(self.rows, axis=0) for own in (hierarchy.positions, hierarchy.rotations, hierarchy.scales)]
        if len(released := (self.rows < 0).nonzero()[0]):
            for part, still in zip(parts, _parts(rest), strict=True):
                part[released] = still[released]
        if alpha == 1 or not self.is_playing:
            return Pose(parts[0], parts[1], parts[2], self._weights)
        between = self.animator.pose(alpha)
        for part, animated in zip(parts, _parts(between), strict=True):
            part[self._animated] = animated[self._animated]
        return Pose(parts[0], parts[1], parts[2], between.weights)

    def _deformed_groups(self) -> dict[tuple[Look, tuple[float, ...]], frozenset[int]]:
        appearance = self._core.appearance
        if self._groups[0] != appearance.version:
            groups, living = defaultdict(list), self.living()
            for row in living[appearance.is_uninstanced[living]].tolist():
                if appearance.is_shown(row):
                    key = appearance[row]._replace(mesh=None), tuple(appearance.entities.tints[row].tolist())
                    groups[key].append(self._core.node_of[row][1])
            self._groups = appearance.version, {key: frozenset(nodes) for key, nodes in groups.items()}
        return self._groups[1]

    def attach(self, numbers: list[int]) -> None:
        """Give nodes the parents and the meshes that the model says."""
        core, nodes, rows = self._core, [self.model.nodes[number] for number in numbers], self.rows[numbers]
        parents = np.array([self.rows[node.parent] if node.parent >= 0 else -1 for node in nodes], np.intp)
        core.hierarchy.attach(rows, np.where(parents < 0, self.root, parents))
        appearance = core.appearance

        @cache
        def with_mesh(look: int, mesh: int | None) -> int:
            changed = appearance.looks[look]._replace(model=None if mesh is None else self.asset, mesh=mesh)
            return appearance.number_of(changed)

        looks = appearance.look_of[rows].tolist()
        appearance.look_of[rows] = [with_mesh(look, node.mesh) for look, node in zip(looks, nodes, strict=True)]
        are_deformed = (node.mesh is not None and (node.skin is not None or bool(node.weights)) for node in nodes)
        appearance.is_uninstanced[rows] = [is_deformed or self.is_self_drawn for is_deformed in are_deformed]
        core.appearance.inherit(rows)

    def _write(self, numbers: Ints, pose: Pose) -> None:
        rows = np.empty_like(self.rows)
        rows[:], rows[numbers] = -1, self.rows[numbers]
        self._core.hierarchy.set_transforms(rows, *_parts(pose))


def _parts(pose: Pose) -> tuple[np.ndarray, ...]:
    return pose.translations, pose.rotations, pose.scales


def _place(model: Model, number: int) -> object:
    node = model.nodes[number]
    return node.translation, node.rotation, node.scale


def _identities(model: Model) -> list[tuple[str, int]]:
    """Each node's name, and how many before it have that name."""
    seen: Counter[str] = Counter()
    identities = []
    for node in model.nodes:
        identities.append((node.name, seen[node.name]))
        seen[node.name] += 1
    return identities
