"""The second half of a step: collide and slide, with steps, slopes, ledges, ceilings and platforms."""

from __future__ import annotations

from engine.native import (
    BOOL,
    F64,
    I32,
    I64,
    Array,
    Bundle,
    Operand,
    Pointer,
    Record,
    Value,
    Variable,
    break_if,
    clamp,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    select,
    sqrt,
    when,
)
from engine.world.controller.state import KNOCK_BACK_SECONDS, MAX_STRIDES, STATE
from engine.world.controller.triangles import (
    LEDGE_INSET,
    SKIN,
    TRIANGLE,
    Cylinder,
    Floor,
    Nearby,
    Wall,
    choose,
    find_floor,
    find_wall,
    is_beyond,
    is_inside,
    record_at,
)
from engine.world.heightfield import NativeGround
from engine.world.plane import XZ, VariableXZ

_PUSHES = 6
_SHORTEST_STRIDE = 1e-3
_NO_STEP = 0.01


class Colliders(Bundle):
    """What the characters of one world collide with."""

    ground: NativeGround
    edges: Array
    """The least x and z that a character may reach, then the greatest."""
    triangles: Array
    indices: Array
    """Scratch space: one row, with a place for each triangle."""
    moving: Array
    """Where the triangles of kinematic bodies begin, then those of dynamic ones, and where those end."""

    def ground_at(self, point: XZ) -> Floor:
        slope = self.ground.gradient(point)
        return Floor(self.ground.height(point), slope.x, slope.z, 1 / sqrt(slope.dot(slope) + 1), I64(-1))

    def within_edges(self, point: XZ, radius: Value) -> XZ:
        x0, z0, x1, z1 = (self.edges[n] for n in range(4))
        return XZ(clamp(point.x, x0 + radius, x1 - radius), clamp(point.z, z0 + radius, z1 - radius))

    def gather(self, body: Record, point: XZ, reach: Value) -> tuple[Nearby, Nearby, Nearby]:
        """Return the static triangles near a point, then those with the kinematic, then those with the dynamic too."""
        table, indices = record_at(self.triangles, 0, TRIANGLE), Pointer(self.indices.row(0, 1).address, I32)
        count, lists = Variable(I64(0)), []
        kinematic, dynamic, end = (self.moving[n] for n in range(3))
        for first, stop in ((body.tile_first, body.tile_end), (kinematic, dynamic), (dynamic, end)):
            for index in each(first, stop):
                continue_if(is_beyond(table[index], point, reach) | (table[index].layer.to(I64) & body.layers == 0))
                self.indices[0, count.value] = index.to(I32)
                count.value += 1
            lists.append(Nearby(table, indices, count.value))
        return lists[0], lists[1], lists[2]


class _Mover:
    """Writes the code that moves one character. It only ever goes from a place where it fits to another."""

    def __init__(self, colliders: Colliders, body: Record) -> None:
        self._colliders, self._body = colliders, body
        self._shape = _shape_of(body)
        self._static, self._solid, self._all = colliders.gather(body, XZ(body.x, body.z), body.reach)
        self._last_wall = Variable(I64(-1))
        self._stride = minimum(body.radius, body.height - self._shape.step) / 2

    def ride(self) -> None:
        """Follow a platform. That is already at its new place with whatever it holds, so only static things block."""
        body = self._body
        carry, climb, was_grounded = XZ(body.carry_x, body.carry_z), body.carry_y, body.is_grounded
        with when(carry.is_nonzero() | (climb != 0)):
            count = self._strides(sqrt(carry.dot(carry) + climb * climb))
            for _ in each(count.to(I64)):
                break_if(~self._try(self._static, carry * (1 / count), climb / count, self._shape, 0.0, body.radius))
            body.is_grounded = was_grounded
            body.carry_x = body.carry_y = body.carry_z = 0

    def settle(self) -> None:
        """Leave whatever has come to overlap the character, and find the floor again."""
        body = self._body
        place = self._colliders.within_edges(XZ(body.x, body.z), body.radius)
        body.x, body.y, body.z = place.x, maximum(body.y, self._colliders.ground.height(place)), place.z
        fits = self._walk(self._solid, XZ(F64(0), F64(0)), rests_on=self._all)
        body.is_stuck = (~fits | is_inside(self._solid, body.x, body.y + self._shape.step, body.z)).to(F64)

    def walk(self) -> None:
        offset = XZ(self._body.offset_x, self._body.offset_z)
        self._body.offset_x = self._body.offset_z = 0
        with when(offset.is_nonzero()):
            count = self._strides(offset.length())
            for _ in each(count.to(I64)):
                break_if(~self._walk(self._all, offset * (1 / count)))

    def fall(self, dt: Value) -> None:
        """Rise or fall. A stride that is blocked is halved, until the character touches what blocks it."""
        body = self._body
        with when(body.is_grounded == 0):
            climb = maximum(body.rise - body.gravity * dt / 2, -body.max_fall_speed) * dt
            body.rise = maximum(body.rise - body.gravity * dt, -body.max_fall_speed)
            # Only what is too steep to stand on turns a fall aside, and only an overhang turns a jump aside.
            aside = abs(climb) * select(climb > 0, 1, minimum(1.25 / body.steepest, 3)) + 2 * LEDGE_INSET
            start, left, stride = XZ(body.x, body.z), Variable(abs(climb)), Variable(self._stride)
            for _ in each(MAX_STRIDES):
                break_if((left.value <= 0) | (body.is_grounded != 0))
                size, limit = minimum(stride.value, left.value), aside - (XZ(body.x, body.z) - start).length()
                moved = self._try(
                    self._all, XZ(F64(0), F64(0)), select(climb > 0, size, -size), self._shape, 0.0, limit
                )
                left.value -= select(moved, size, 0)
                stride.value = select(moved, stride.value, size / 2)
                with when(~moved & (size < _SHORTEST_STRIDE)):
                    left.value, body.ceiling_row = 0, select(climb > 0, self._last_wall.value, -1)
                    body.rise = select(climb > 0, minimum(body.rise, 0), 0)
                    body.is_grounded = (climb < 0).to(F64)  # wedged between walls, which it can jump from

    def _walk(self, near: Nearby, offset: XZ, rests_on: Nearby | None = None) -> Value:
        """Take one stride, keeping to the floor if possible; or else off its edge; or else without stepping up."""
        body, moved = self._body, Variable(BOOL(False))
        snap = select(body.is_grounded != 0, maximum(self._shape.step, offset.length() * body.steepest), 0) + SKIN
        for attempt in each(3):
            shape = self._shape._replace(step=select(attempt == 2, _NO_STEP, self._shape.step))
            moved.value = self._try(
                near, offset, F64(0), shape, select(attempt == 0, snap, SKIN), body.radius, rests_on
            )
            break_if(moved.value)
        return moved.value

    def _try(
        self,
        near: Nearby,
        offset: XZ,
        climb: Value,
        shape: Cylinder,
        snap: Operand,
        limit: Value,
        rests_on: Nearby | None = None,
    ) -> Value:
        """Move, onto a floor up to `snap` lower, and out of walls. Return whether that fits within `limit` sideways."""
        body, colliders = self._body, self._colliders
        start, wanted_y = XZ(body.x, body.z), body.y + climb
        reach = clamp(offset.length() * body.steepest, shape.step, shape.height * 0.75)
        place, last_normal = VariableXZ(start + offset), VariableXZ(XZ(F64(0), F64(0)))
        moved = Variable(BOOL(False))
        for _ in each(_PUSHES):
            here = colliders.within_edges(place.value, shape.radius)
            under, support = find_floor(
                rests_on or near, shape, here.x, here.z, body.y, reach, colliders.ground_at(here)
            )
            is_on_floor = support.y >= wanted_y - snap
            y = select(is_on_floor, support.y, wanted_y)
            wall = find_wall(near, shape, here.x, here.z, y, under, offset.x, offset.z)

            # A floor that is too steep takes the uphill part out of a stride, as a wall would.
            is_cliff, downhill = (support.up < shape.least_up) & (support.y > body.y), (-support.slope).unit()
            cliff = Wall((start - here).dot(downhill), downhill.x, downhill.z, support.row, BOOL(False))
            wall = choose(is_cliff & (cliff.depth > SKIN), cliff, wall)
            with when(wall.depth <= SKIN):
                distance = (here - start).length()
                highest = body.y + select(is_cliff, distance * body.steepest, reach) + 2e-3
                moved.value = (distance <= minimum(limit, shape.radius)) & (under.y <= highest)
                with when(moved.value):
                    self._arrive(here, y, is_on_floor & (body.rise <= 0), support)
            break_if(wall.depth <= SKIN)
            self._last_wall.value = wall.row
            break_if(~wall.normal.is_nonzero())

            with when((wall.normal.dot(offset) < 0) & (body.is_pushing == 0)):
                body.wall_row, body.wall_x, body.wall_z = wall.row, wall.normal_x, wall.normal_z
                body.is_pushing = wall.is_dynamic.to(F64)
            place.value = here + _way_out(wall, last_normal.value)
            last_normal.value = wall.normal
        return moved.value

    def _arrive(self, place: XZ, y: Value, is_grounded: Value, support: Floor) -> None:
        body = self._body
        downhill = (-support.slope).where(is_grounded & (support.up < self._shape.least_up))
        body.x, body.y, body.z, body.downhill_x, body.downhill_z = place.x, y, place.z, downhill.x, downhill.z
        body.is_grounded, body.rise = is_grounded.to(F64), select(is_grounded, 0, body.rise)
        body.floor_row = select(is_grounded, support.row, -1)

    def _strides(self, distance: Value) -> Value:
        return minimum(distance / self._stride, 16 * MAX_STRIDES).to(I64).to(F64) + 1


def _shape_of(body: Record) -> Cylinder:
    return Cylinder(body.radius, body.height, clamp(body.step_height, _NO_STEP, body.height * 0.75), body.least_up)


def _way_out(wall: Wall, last_normal: XZ) -> XZ:
    """The shortest way; or in an acute corner, the way along the last wall, so as not to enter that again."""
    along = XZ(-last_normal.z, last_normal.x)
    rate = along.dot(wall.normal)
    is_acute = (last_normal.dot(wall.normal) < 0) & (abs(rate) > 1e-3)
    return (along * (wall.depth / rate)).where(is_acute, wall.normal * wall.depth)


@kernel
def move(states: Array, chosen: Array, colliders: Colliders, dt: Value) -> Value:
    """Move each character by its carry and its offset, and let it fall. With no `dt`, only follow the colliders.

    Return how many are stuck or push a body.
    """
    notable = Variable(I64(0))
    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        mover = _Mover(colliders, body)
        mover.ride()
        mover.settle()
        x, y, z, slope = body.x, body.y, body.z, XZ(body.downhill_x, body.downhill_z).length()
        body.is_pushing = 0
        with when(dt > 0):
            body.wall_row, body.ceiling_row, body.wall_x, body.wall_z = -1, -1, 0, 0
            mover.walk()
            mover.fall(dt)
            body.velocity_x, body.velocity_y, body.velocity_z = (body.x - x) / dt, (body.y - y) / dt, (body.z - z) / dt
            # Where a slide is stopped, as at the bottom of a ditch, a jump is the way out.
            is_wedged = (slope > 0) & (y - body.y <= slope * body.gravity * KNOCK_BACK_SECONDS * dt / 4)
            body.has_footing = is_wedged.to(F64)
        is_sliding = XZ(body.downhill_x, body.downhill_z).is_nonzero()
        body.has_footing = ((body.is_grounded != 0) & (~is_sliding | (body.has_footing != 0))).to(F64)
        body.jumps_used = select(body.has_footing != 0, 0, body.jumps_used)
        body.air_time = select(body.has_footing != 0, 0, body.air_time + dt)
        body.jump_wait = maximum(body.jump_wait - dt, 0)
        notable.value += ((body.is_stuck != 0) | (body.is_pushing != 0)).to(I64)
    return notable.value


@kernel
def try_places(states: Array, index: Value, colliders: Colliders, places: Array, fits: Array) -> None:
    """Tell for each place [n, 3] whether a small probe is clear of static colliders, and whether the body fits."""
    body = record_at(states, index, STATE)
    whole = _shape_of(body)
    probe = whole._replace(radius=body.radius / 2, height=minimum(whole.step + body.radius * 0.6, body.height))
    for row in each(places.shape[0]):
        place, y = XZ(places[row, 0], places[row, 2]), places[row, 1]
        ground = colliders.ground_at(place)
        is_on_map = ~colliders.within_edges(place, body.radius).differs(place)
        y = maximum(y, ground.y)
        static, solid, _ = colliders.gather(body, place, body.radius)
        for column, (near, shape) in enumerate([(static, probe), (solid, whole)]):
            wall = find_wall(near, shape, place.x, place.z, y, ground, F64(0), F64(0))
            fits[row, column] = is_on_map & (wall.depth <= SKIN) & ~is_inside(near, place.x, y + shape.step, place.z)


@kernel
def find_floors(probes: Array, colliders: Colliders, heights: Array) -> None:
    """For each probe, the highest surface within its radius and no higher than its y, or else the ground."""
    for index in each(probes.shape[0]):
        probe = record_at(probes, index, STATE)
        place, shape = XZ(probe.x, probe.z), Cylinder(probe.radius, F64(0), F64(0), probe.least_up)
        near = colliders.gather(probe, place, probe.reach + SKIN)[2]
        heights[index] = find_floor(near, shape, place.x, place.z, probe.y, F64(0), colliders.ground_at(place))[1].y
