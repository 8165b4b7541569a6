"""`Entity`: the handle of one row of a world."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from pyglm import glm

from engine.base.errors import log
from engine.base.internal import internal
from engine.base.lifetime import Subscription, check_callback, unless_freed
from engine.content.rest_pose import rest_geometry
from engine.managers.world import values
from engine.managers.world.library import ImageLike, ModelLike
from engine.managers.world.options import SpawnOptions, given_options, text
from engine.managers.world.rigid import Rigid
from engine.world.bodies import world_boxes
from engine.world.hierarchy import xyzw

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.image import Image
    from engine.content.model import Model, Node
    from engine.managers.world.core import WorldCore
    from engine.managers.world.world import World
    from engine.render.material import Material, Shadow


class Entity(Rigid):
    """Anything with a place in a world. Subclass it, or assign attributes of your own to one.

    Each entity has one handle, so `is` and `==` agree. Any use after its release raises `FreedError`.
    """

    def __init__(
        self,
        world: World,
        model: ModelLike | None = None,
        position: Iterable[float] = (0.0, 0.0, 0.0),
        **options: Unpack[SpawnOptions],
    ) -> None:
        """The same as `world.spawn`, for subclasses to call."""
        if not hasattr(world, "core"):
            raise TypeError(f"an Entity's first argument is its world, as in Entity(owner.world, 'box'), not {world!r}")
        core, given = world.core, given_options(options)
        place = values.vector("position", position)
        turn = given.get("rotation", (0, values.number("yaw", given["yaw"]), 0) if "yaw" in given else None)
        rotation = None if turn is None else xyzw(values.rotation(turn))
        scale = values.size("scale", given["scale"]) if "scale" in given else None
        tint = values.color(given["color"]) if "color" in given else None
        speeds = {name: values.vector(name, given[name]) for name in ("velocity", "angular_velocity") if name in given}
        parent = core.row_of(given["parent"], "a parent") if "parent" in given else -1

        row = core.add(None, *core.describe(model, given), parent)
        self.bind_to_row(core, row)
        hierarchy = core.hierarchy
        hierarchy.positions[row] = place
        if rotation:
            hierarchy.rotations[row] = rotation
        if scale:
            hierarchy.scales[row] = scale
        if tint:
            core.appearance.set_tints(row, tint)
        if "name" in given:
            core.registry.rename(row, given["name"])
        if not given.get("visible", True):
            core.appearance.set_hidden(np.array([row]), True)
        if speeds:
            self._set_twist(*speeds.get("velocity", (0, 0, 0)), *speeds.get("angular_velocity", (0, 0, 0)))

    def __init_subclass__(cls) -> None:
        if callable(vars(cls).get("update")) and cls.step is Entity.step:
            log.warning("%s has update() but no step(), which is what the engine calls", cls.__name__)

    def __repr__(self) -> str:
        if not hasattr(self, "_row"):
            return object.__repr__(self)
        label = self.name or (self.model.name if self.model else "")
        return f"<{type(self).__name__} {label!r} at ({self.x:g}, {self.y:g}, {self.z:g})>"

    def step(self, dt: float) -> None:
        """Override it to act on each step of game time, after the scene and before the physics."""

    @unless_freed
    def release(self) -> None:
        """Remove it and all its descendants from the world. Releasing it again, or the ground, does nothing."""
        if self._row != self._core.ground:
            self._core.remove(self._row)

    @property
    def world(self) -> World:
        return self._core.world

    @property
    def name(self) -> str:
        return self._core.registry.name_of(self._row)

    @name.setter
    def name(self, name: str) -> None:
        self._core.registry.rename(self._row, text("name", name))

    def find(self, name: str) -> Entity:
        """Return the first descendant with this name. The nodes of models count, and joints are nodes."""
        core, own = self._core, self._row
        return core.handle(core.find(text("name", name), self._hierarchy.subtrees(own), core.label(own), own))

    # How it looks

    @property
    def model(self) -> Asset[Model] | None:
        """Assigning a model fits the collider to it, and releases the old one's nodes."""
        return self._core.appearance[self._row].model

    @model.setter
    def model(self, model: ModelLike | None) -> None:
        self._core.set_model(self._row, model)

    @property
    def visible(self) -> bool:
        """Hiding it hides its descendants too. It still collides."""
        return not self._core.appearance.is_hidden[self._row]

    @visible.setter
    def visible(self, value: bool) -> None:
        if bool(value) != self.visible:
            self._core.appearance.set_hidden(np.array([self._row]), not value)

    @property
    def color(self) -> glm.vec4:
        """It multiplies the model's own colours. An alpha under 1 makes it translucent."""
        return glm.vec4(*self._core.appearance.entities.tints[self._row].tolist())

    @color.setter
    def color(self, value: values.ColorLike) -> None:
        core, row = self._core, self._row
        core.appearance.set_tints(core.with_nodes(row) if row in core.models else row, values.color(value))

    @property
    def texture(self) -> Asset[Image] | None:
        """It takes the place of the model's base colour textures."""
        return self._core.appearance[self._row].texture

    @texture.setter
    def texture(self, image: ImageLike | None) -> None:
        self._core.change_look(self._row, texture=image)

    @property
    def texture_repeat(self) -> tuple[float, float]:
        """How many times its textures are tiled, across and down."""
        return self._core.appearance[self._row].texture_repeat

    @texture_repeat.setter
    def texture_repeat(self, times: float | tuple[float, float]) -> None:
        self._core.change_look(self._row, texture_repeat=times)

    @property
    def material(self) -> Material | None:
        return self._core.appearance[self._row].material

    @material.setter
    def material(self, material: Material | None) -> None:
        self._core.change_look(self._row, material=material)

    @property
    def shadow(self) -> Shadow:
        """Whether it casts one. With "only" it does, but is not seen."""
        return self._core.appearance[self._row].shadow

    @shadow.setter
    def shadow(self, value: Shadow) -> None:
        self._core.change_look(self._row, shadow=value)

    @property
    def bounds(self) -> tuple[glm.vec3, glm.vec3]:
        """The least and greatest corners, in the world, of a box around its model at rest, without its children."""
        look = self._core.appearance[self._row]
        local = rest_geometry(self._core.library.geometry(look)).bounds if look.model else np.zeros((2, 3), np.float32)
        low, high = world_boxes(local[None], self._hierarchy.matrices[[self._row]])[0].tolist()
        return glm.vec3(low), glm.vec3(high)

    # Its model's nodes and clips

    @property
    def nodes(self) -> tuple[Entity, ...]:
        """An entity for each of the model's nodes that is not released, in the model's order."""
        core = self._core
        return (
            tuple(map(core.handle, core.nodes(self._row).living().tolist())) if core.has_whole_model(self._row) else ()
        )

    @property
    def extras(self) -> Mapping[str, Any]:
        """For a model's node, its custom properties from the file. For any other entity it is empty."""
        return MappingProxyType(node.extras if (node := self.model_node) else {})

    @property
    @internal
    def model_node(self) -> Node | None:
        nodes, number = self._core.node_of.get(self._row, (None, 0))
        return nodes.model.nodes[number] if nodes else None

    def play(
        self, clip: str, *, loop: bool = True, speed: float = 1.0, fade: float = 0.15, restart: bool = False
    ) -> None:
        """Play one of the model's clips, fading from the last over `fade` seconds. One that is playing goes on."""
        speed, fade = values.number("speed", speed, 0), values.number("fade", fade, 0)
        nodes = self._core.nodes(self._row)
        nodes.play(text("clip", clip), loop=bool(loop), speed=speed, fade=fade, restart=restart)
        nodes.show_pose()

    def stop(self) -> None:
        """Stop the clip, and leave the nodes where it has put them."""
        if self._row in self._core.models:
            self._core.models[self._row].animator.tracks = []

    @property
    def playing(self) -> str | None:
        """The name of the clip, until it has ended or is stopped."""
        nodes = self._core.models.get(self._row)
        return (
            nodes.animator.tracks[-1].name if nodes and nodes.animator.tracks and not nodes.animator.finished else None
        )

    # The mouse

    def on_click(self, callback: Callable[[], object]) -> Subscription:
        """Call back when the left button goes down on it, or on a descendant that has no such callback."""
        return self._core.listen("click", self._row, callback)

    def on_hover(self, enter: Callable[[], object], leave: Callable[[], object] = lambda: None) -> Subscription:
        """Call `enter` when the pointer comes over it, and `leave` when it goes."""
        check_callback(enter)
        check_callback(leave)
        return self._core.listen("hover", self._row, lambda is_over: enter() if is_over else leave())

    # Internal. Games keep their own attributes here too, so these names are long.

    @property
    @internal
    def hierarchy_row(self) -> int:
        return self._row

    @internal
    def bind_to_row(self, core: WorldCore, row: int) -> None:
        self._core, self._hierarchy, self._row, self._at = core, core.hierarchy, row, 3 * row
        core.registry.handles[row] = self
        if type(self).step is not Entity.step:
            core.stepping[row] = core.scopes.bind_running(self.step)
