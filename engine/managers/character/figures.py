"""Character rendering. Those that play the same clip are posed and drawn in one batch."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct, field

from engine.base.arrays import Floats
from engine.base.lifetime import is_freed
from engine.managers.world.library import Look
from engine.render.arrays import finite_floats
from engine.render.draw_list import ModelBatch, ModelItem

if TYPE_CHECKING:
    from engine.managers.character.body import Body
    from engine.managers.world.animator import Animator
    from engine.managers.world.core import WorldCore
    from engine.managers.world.entity import Entity
    from engine.render.draw_list import DrawList
    from engine.world.animation import Pose

_MIN_BATCH = 4  # fewer are quicker one by one


class Figure(Struct, eq=False):
    core: WorldCore
    row: int
    animator: Animator
    body: Body
    held: list[Entity] = field(default_factory=list)
    """What `attach` has made. It is drawn with the character's tint, flash and material."""
    flash: float = 0.0
    flash_rate: float = 0.0
    _shown: tuple[int, Look | None] = (-1, None)  # with the version of the world's appearance

    def look(self) -> Look | None:
        """Without the nodes that are hidden. `None` if there is nothing to see."""
        appearance = self.core.appearance
        if self._shown[0] != appearance.version:
            look, nodes = appearance[self.row], self.core.models.get(self.row)
            look = look._replace(nodes=nodes.shown_nodes()) if nodes else look
            self._shown = appearance.version, look if look.model and appearance.is_shown(self.row) else None
        return self._shown[1]


def pose_nodes(figures: Iterable[Figure]) -> None:
    """Move the joints that have become entities, so that their children follow the animation."""
    jointed = [(each, each.core.models[each.row]) for each in figures if each.row in each.core.models]
    if not (jointed := [(figure, nodes) for figure, nodes in jointed if nodes.model is nodes.asset.value]):
        return
    keys = [(figure.core, nodes.model) for figure, nodes in jointed]
    for members, pose in _poses([figure for figure, _ in jointed], keys, 1.0):
        hierarchy, rows = jointed[members[0]][0].core.hierarchy, np.concatenate([jointed[n][1].rows for n in members])
        parts = pose.translations.reshape(-1, 3), pose.rotations.reshape(-1, 4), pose.scales.reshape(-1, 3)
        hierarchy.set_transforms(rows, *parts)


def draw_figures(core: WorldCore, figures: Sequence[Figure], draw: DrawList, alpha: float) -> None:
    """A camera that is inside one, as in first person, sees only its shadow and what it holds."""
    if not (shown := [(figure, look) for figure in figures if (look := figure.look())]):
        return
    figures, looks = [figure for figure, _ in shown], [look for _, look in shown]
    rows, holders = [figure.row for figure in figures], list(range(len(figures)))
    held: dict[Look, list[int]] = defaultdict(list)
    for number, (figure, look) in enumerate(shown):
        for entity in figure.held:
            if not is_freed(entity) and core.appearance.is_shown(row := entity.hierarchy_row):
                held[Look(entity.model, material=look.material, shadow=look.shadow)].append(len(rows))
                rows.append(row)
                holders.append(number)
    matrices = core.hierarchy.interpolated_rows(np.array(rows), alpha)
    tints = core.appearance.entities.tints.take([rows[number] for number in holders], axis=0)
    flashes = [(figures[number].flash,) for number in holders]
    table = np.concatenate([matrices.swapaxes(1, 2).reshape(-1, 16), tints, flashes], axis=1, dtype=np.float32)
    finite_floats(table, "a character's transform, tint and flash")

    hidden_from = [0] * len(figures)
    for part, view in enumerate([view for view, _ in draw.split_views] or [draw.view]):
        for number in _containing(view.position.to_list(), figures, matrices):
            hidden_from[number] |= 1 << part
    for members, pose in _poses(figures, list(zip(looks, hidden_from, strict=True)), alpha):
        _submit(core, draw, looks[members[0]], table, members, pose, hidden_from[members[0]])
    for look, members in held.items():
        _submit(core, draw, look, table, members, None)


def _containing(point: list[float], figures: Sequence[Figure], matrices: Floats) -> Iterator[int]:
    """The indices of the figures whose capsules, extended to their models' heights, contain a point."""
    for number, (figure, (x, y, z)) in enumerate(zip(figures, matrices[:, :3, 3].tolist(), strict=False)):
        body, above = figure.body, point[1] - y
        if math.hypot(point[0] - x, point[2] - z) < body.radius:
            _, middle, _, reach = figure.core.library.bounding_sphere(look) if (look := figure.look()) else (0, 0, 0, 0)
            if 0 < above < max(body.height + body.radius / 2, (middle + reach) * matrices[number, 1, 1]):
                yield number


def _poses(figures: Sequence[Figure], keys: Sequence[Hashable], alpha: float) -> Iterator[tuple[list[int], Pose]]:
    """Yield the numbers of figures that have equal keys, with their poses stacked; or one number with its pose."""
    if len(figures) < _MIN_BATCH:
        yield from (([number], figure.animator.pose(alpha)) for number, figure in enumerate(figures))
        return
    alike: dict[tuple[Hashable, str, bool], tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))
    alone = []
    for number, (figure, key) in enumerate(zip(figures, keys, strict=True)):
        if playing := figure.animator.only_clip(alpha):
            members, times = alike[key, playing[0], playing[1]]
            members.append(number)
            times.append(playing[2])
        else:
            alone.append(number)
    for (_, clip, loop), (members, times) in alike.items():
        rig = figures[members[0]].animator.rig
        if len(members) >= _MIN_BATCH and clip in rig.clip_names:
            yield members, rig.sample(clip, times, loop=loop)
        else:
            alone += members
    others: dict[Hashable, list[int]] = defaultdict(list)
    for number in sorted(alone):
        others[keys[number]].append(number)
    for members in others.values():
        if len(members) >= _MIN_BATCH:
            rows = np.stack([figures[number].animator.finished_rows(alpha) for number in members])
            yield members, figures[members[0]].animator.rig.pose_of(rows)
        else:
            yield from (([number], figures[number].animator.pose(alpha)) for number in members)


def _submit(
    core: WorldCore,
    draw: DrawList,
    look: Look,
    table: Floats,
    members: list[int],
    pose: Pose | None,
    hidden_from: int = 0,
) -> None:
    if look.model is None:
        return
    model, material, shadow = core.library.shown(look), core.library.material(look), look.shadow
    if len(members) == 1:
        draw.models.append(ModelItem(model, table[members[0]].tobytes(), pose, material, shadow, hidden_from))
    else:
        draw.model_batches.append(ModelBatch(model, table.take(members, axis=0), pose, material, shadow, hidden_from))
