"""The part of a character that is seen: its animation states, joint controls, attachments and tint."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import numpy as np
from pyglm import glm

from engine.base.arguments import check_all_finite, check_finite
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.base.lifetime import Scope, Signal, Subscription, is_freed
from engine.managers.character.blob_shadow import draw_blob_shadow
from engine.managers.character.body import Body
from engine.managers.character.figures import Figure
from engine.managers.character.locomotion import Locomotion
from engine.managers.targets import Target
from engine.managers.world import values
from engine.managers.world.animator import Animator
from engine.managers.world.entity import Entity
from engine.managers.world.joint_controls import JointAim, JointControl, JointReach, JointTurn, has_two_bones
from engine.managers.world.layers import AnimationLayer
from engine.managers.world.playback import RootMotionUse, State
from engine.render.arrays import Color, Matrix

if TYPE_CHECKING:
    from engine.base.arrays import Floats
    from engine.managers.character.movement import Movement
    from engine.managers.world.library import ModelLike
    from engine.managers.world.world import World
    from engine.render.draw_list import DrawList

C = TypeVar("C", bound=JointControl)


class Animation(Locomotion):
    def __init__(self, world: World, movement: Movement, body: Body, model: ModelLike | None) -> None:
        super().__init__(world, movement, body, model)
        self._lifetime = Scope()  # what goes with the character, even if its scene stays
        self._events: dict[str, Signal[[]]] = {}
        self._animator = Animator(self.model, self._matrix_at)
        self._figure = Figure(self._core, self._row, self._animator, body)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if name == "model":
                self._animator.library.model = self.model  # the states go on, as far as it has their clips

    def define(
        self,
        name: str,
        clip: str | None = None,
        *,
        loop: bool | None = None,
        speed: float = 1.0,
        fade: float = 0.15,
        then: str | None = None,
        events: Mapping[int, str] | None = None,
        blend: Mapping[str, float | Iterable[float]] | None = None,
        root_motion: RootMotionUse = "keep",
    ) -> None:
        """Name a way to play a clip. It loops unless there is a state to play `then`.

        `events` names frames of the clip, counted at 60 a second. A clip can be played by its own name without this.
        `blend` takes the place of `clip`: it puts clips at numbers or at points (x, y), for `set_blend`.
        `root_motion` is what becomes of the clip's way over the ground: "apply" moves the character by it.
        """
        check_all_finite(speed=speed, fade=fade)
        loop = then is None if loop is None else loop
        if root_motion not in get_args(RootMotionUse):
            raise ValueError(f'root_motion must be "keep", "remove" or "apply", not {root_motion!r}')
        points = {each: _blend_point(at) for each, at in (blend or {}).items()}
        if points:
            if clip is not None or len(set(points.values())) < len(points):
                raise ValueError("a blend takes no `clip`, and each of its clips needs a place of its own")
            clip = max(
                points, key=lambda each: self._animator.rig.duration(each) > 0
            )  # the first that is no still pose
        state = State(clip or name, loop, speed, fade, then, dict(events or {}), points, root_motion)
        self._animator.library.define(name, state)

    def set_blend(self, state: str, at: float | Iterable[float]) -> None:
        """Choose the place among a blend's clips, such as the speed. Their weights follow within the state's `fade`."""
        self._animator.library.set_blend(state, _blend_point(at))

    def add_layer(
        self, joints: str | Iterable[str] | Mapping[str, float] = (), *, additive: bool = False
    ) -> AnimationLayer:
        """Add a layer over the others, for these joints and all below them, or else for the whole body.

        A mapping gives each joint a share from 0 to 1. An `additive` layer adds a clip's change since its first frame.
        """
        shares = (
            joints
            if isinstance(joints, Mapping)
            else dict.fromkeys([joints] if isinstance(joints, str) else joints, 1.0)
        )
        for joint, share in shares.items():
            self._animator.rig.node(joint)
            if not 0 <= share <= 1:
                raise ValueError(f"the share of {joint!r} must be from 0 to 1, not {share}")
        self._animator.layers.append(layer := AnimationLayer(self._animator.library, shares, additive=additive))
        return layer

    def turn_joint(self, joint: str, rotation: Any = (0, 0, 0)) -> JointTurn:
        """Turn a joint after the animation, about the character's own axes, as by (pitch, yaw, roll)."""
        return self._add_control(joint, JointTurn(joint, rotation))

    def aim_joint(
        self, joint: str, target: Target | None = None, *, limit: float = 1.2, forward: Iterable[float] = (0, 0, 1)
    ) -> JointAim:
        """Make a joint look at a target, by at most `limit` radians. `forward` is where it looks in the rest pose."""
        return self._add_control(joint, JointAim(joint, target, limit, forward))

    def reach_with(self, joint: str, target: Target | None = None, *, pole: Target | None = None) -> JointReach:
        """Two-bone IK: bend the two joints above a hand or a foot, so that it comes as near to a target as it can."""
        rig = self._animator.rig
        if not (has_two_bones(rig, rig.node(joint)) or rig.is_placeholder):
            raise EngineError(f"{joint!r} has no two joints above it to bend; name the hand or the foot")
        return self._add_control(joint, JointReach(joint, target, pole))

    def play(self, state: str, *, restart: bool = False, fade: float | None = None) -> None:  # type: ignore[override]
        """Cross-fade to a state. If it is playing already, it goes on unless told to `restart`."""
        self._animator.play(state, restart=restart, fade=fade and check_finite("fade", fade))

    def stop(self) -> None:
        """Stop animating, and return to the rest pose."""
        self._animator.tracks = []

    @property
    def playing(self) -> str | None:
        return None if self.finished else self.state

    @property
    def state(self) -> str | None:
        return self._animator.tracks[-1].name if self._animator.tracks else None

    @property
    def state_time(self) -> float:
        """How many seconds of its clip the state has played."""
        return self._animator.tracks[-1].time if self._animator.tracks else 0.0

    @property
    def finished(self) -> bool:
        """Whether a state that does not loop has reached its end."""
        return self._animator.finished

    def on(self, event: str, listener: Callable[[], object]) -> Subscription:
        """Call `listener` whenever the animation passes a frame that has this event."""
        signal, scopes = self._events.setdefault(event, Signal()), self._core.scopes
        subscription = scopes.current.adopt(signal.subscribe(scopes.bind_visible(listener)).release)
        self._lifetime.adopt(subscription.release)
        return subscription

    @property
    def animation_speed(self) -> float:
        """Multiplies the speed of every state, say to match the feet to the pace."""
        return self._animator.library.speed

    @animation_speed.setter
    def animation_speed(self, speed: float) -> None:
        self._animator.library.speed = check_finite("animation_speed", speed)

    def socket(self, joint: str) -> glm.mat4:
        """Return the matrix from a joint's space to the world's."""
        return self._hierarchy.matrix(self._row) * _mat4(self._animator.rig.socket(self._animator.pose(), joint))

    def attach(self, model: ModelLike, joint: str, transform: Matrix | None = None) -> Subscription:
        """Hold a model at a joint, until the result is released. It takes the character's tint, flash and material."""
        rig = self._animator.rig
        node, offset = rig.node(joint), glm.mat4()
        if transform is not None:
            offset = _mat4(check_finite("transform", np.array(transform, np.float32)))
        to_socket = glm.inverse(_mat4(rig.matrices(rig.rest)[node])) * _mat4(rig.socket(rig.rest, joint))
        position, rotation, scale = glm.vec3(), glm.quat(), glm.vec3(0)
        glm.decompose(to_socket * offset, scale, rotation, position, glm.vec3(), glm.vec4())  # type: ignore[call-overload]

        core, nodes = self._core, self._core.nodes(self._row)
        nodes.write_pose(self._animator.pose())
        with core.scopes.using(core.scope):
            held = Entity(
                self.world, model, position, rotation=rotation, scale=scale, parent=core.handle(int(nodes.rows[node]))
            )
        self.world.configure(held, listed=False, self_drawn=True)
        self._figure.held = [*(each for each in self._figure.held if not is_freed(each)), held]
        return Subscription(held.release)

    @property
    def tint(self) -> Color:
        """Another name for `color`."""
        return self._tint if glm.vec4(*values.color(self._tint)) == self.color else self.color.to_list()

    @tint.setter
    def tint(self, value: Color) -> None:
        self.color = self._tint = value

    _tint: Color = (1.0, 1.0, 1.0)

    @property
    def blob_shadow(self) -> float:
        """The diameter of a soft shadow straight beneath it, which shows where it will land. 0 is none."""
        return self._blob_shadow

    @blob_shadow.setter
    def blob_shadow(self, diameter: float) -> None:
        self._blob_shadow = values.number("blob_shadow", diameter, 0)

    _blob_shadow = 0.0

    def flash(self, seconds: float = 0.15) -> None:
        """Turn white, and fade back."""
        self._figure.flash_rate, self._figure.flash = 1 / max(check_finite("seconds", seconds), 1e-6), 1.0

    # For the managers. Games keep their own attributes here too, so these names are long.

    @property
    @internal
    def drawn_figure(self) -> Figure:
        return self._figure

    @internal
    def apply_root_motion(self, dt: float) -> None:
        """Walk the way that the animation went in the last step, in place of the game's `move`."""
        x, z, share = self._animator.root_motion()
        if share and dt:
            way, state = glm.mat3(self._hierarchy.matrix(self._row)) * glm.vec3(x, 0, z) / dt, self._controller.state
            state["wanted_x"] = state["walk_x"] = way.x + state["wanted_x"] * (1 - share)
            state["wanted_z"] = state["walk_z"] = way.z + state["wanted_z"] * (1 - share)

    @internal
    def advance_animation(self, dt: float, due: list[Signal[[]]]) -> None:
        """Add the events that are due, whose listeners wait until all have moved."""
        for event in self._animator.advance(dt):
            if event in self._events:
                due.append(self._events[event])
        if (figure := self._figure).flash:
            figure.flash = max(figure.flash - figure.flash_rate * dt, 0.0)

    def _add_control(self, joint: str, control: C) -> C:
        self._animator.rig.node(joint)
        self._animator.controls.append(control)
        return control

    @internal
    def submit_blob_shadow(self, draw: DrawList, alpha: float) -> None:
        place = self._matrix_at(alpha)[3].xyz
        if not self.grounded:
            place.y = self._movement.floor_under(self.world, place, self._body)
        if place.y > -math.inf and self._core.appearance.is_shown(self._row):
            draw_blob_shadow(draw, place, self._blob_shadow)

    def _matrix_at(self, alpha: float) -> glm.mat4:
        return (
            self._hierarchy.matrix(self._row) if alpha == 1 else _mat4(self._hierarchy.interpolated(self._row, alpha))
        )

    def _free(self) -> None:
        super()._free()
        self._lifetime.close()


def _blend_point(at: float | Iterable[float]) -> tuple[float, float]:
    parts = [values.number("a blend's place", part) for part in (at if isinstance(at, Iterable) else (at, 0))]
    if len(parts) != 2:
        raise ValueError(f"a blend's place is a number or (x, y), not {at!r}")
    return parts[0], parts[1]


def _mat4(matrix: Floats) -> glm.mat4:
    return glm.mat4.from_bytes(matrix.T.tobytes())
