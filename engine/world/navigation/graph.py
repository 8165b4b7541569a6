"""The surface as a graph for bodies of one radius: a node with four links in each span where one fits.

A node sits where its cell has most room, and a link bends through the roomiest point of the edge that it crosses, so
a door need not line up with the grid. Connected nodes of one block of cells form a region, for the coarse search.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles
from engine.base.errors import EngineError
from engine.native import (
    BOOL,
    F64,
    I64,
    Array,
    Bundle,
    Operand,
    Packed,
    Value,
    Variable,
    break_if,
    ceil,
    continue_if,
    each,
    kernel,
    lane_numbers,
    maximum,
    minimum,
    otherwise,
    repeat,
    select,
    when,
)
from engine.world.navigation.bake import CELL, CELL_VOXELS, CELLS, WALL_RANGE
from engine.world.navigation.collision import GRAZE, floor_of
from engine.world.navigation.geometry import Tile
from engine.world.navigation.surface import (
    LANES,
    NO_SPAN,
    SAME_FLOOR,
    TILE_STRIDE,
    UNLOADED,
    Floor,
    NativeSurface,
    Surface,
    cell_of,
    clearance,
    load_point,
    store_point,
    tile_of,
)
from engine.world.navigation.tables import Indices, Row, Table, as_bytes, layout, ring_of_cells
from engine.world.navigation.voxels import DIRECTIONS, VOXEL
from engine.world.navigation.walls import Wall
from engine.world.plane import XZ, VariableXZ

NODE = layout(links=("i4", 4), region="i4", x="f4", z="f4", portals=("u1", 2), fits="?", is_roomy="?")
"""`x` and `z` are from the cell's corner. `portals` are the samples at which its links along +x and +z leave it."""
REGION = layout(x="f4", y="f4", z="f4", tile_x="i4", tile_z="i4", first_edge="i4", borders="u1", is_alive="?")
"""`borders` has a bit for each direction in which it reaches its tile's edge."""
EDGE = layout(region="i4", following="i4")
JUMP = layout(start="i4", end="i4", cost="f8", points=("f8", 6))
"""An off-mesh link, one way, between two nodes."""

MOST_TILES = 8192
_BLOCK = 8  # cells on a side of a region's block
_ENOUGH = 0.15  # spare room beyond which no place is preferred
_ROOMY = 0.3
_INSET = 0.01  # of the outermost samples of a cell
_TO_CORNER = CELL * math.sqrt(0.5)


class Graph:
    def __init__(self, surface: Surface, radius: float) -> None:
        self.surface, self.radius = surface, radius
        self.version = 0
        """Changes when what was found on the graph no longer holds. Loading more tiles does not change it."""
        self._seen = 0, 0
        self._links: Doubles | None = None
        self._empty()

    def _empty(self) -> None:
        self.tiles: dict[Tile, tuple[int, slice]] = {}
        """The slot and the regions of each."""
        self.nodes, self.regions, self.edges = Table(NODE, 2), Table(REGION, 1), Table(EDGE, 1)
        self.jumps = np.zeros(0, JUMP)
        self._ready = Table(np.dtype(bool), 1)
        self._native: tuple[Packed, Packed] | None = None

    @property
    def native(self) -> Packed:
        surface = self.surface.native
        if self._native is None or self._native[0] is not surface:
            self.nodes.reserve(self.surface.spans.count - self.nodes.count)
            self._ready.reserve(self.surface.slot_count)
            tables = {"nodes": self.nodes, "regions": self.regions, "edges": self.edges}
            records = {name: as_bytes(table.rows) for name, table in tables.items()} | {"jumps": as_bytes(self.jumps)}
            self._native = (
                surface,
                NativeGraph.pack(surface=surface, ready=self._ready.rows, radius=self.radius, **records),
            )
        return self._native[1]

    def refresh(self, links: Doubles) -> None:
        """Rebuild the tiles that the surface has outdated. `links` are `[n, 7]`: a start, an end and a cost."""
        surface = self.surface
        if self._seen == (surface.generation, surface.version) and links is self._links:
            return
        if self._seen[0] != surface.generation:
            self._empty()
        stale = [tile for tile, (slot, _) in self.tiles.items() if surface.slots.get(tile) != slot]
        renewed = dict.fromkeys(near for tile in stale for near in self._tiles_seen_from(tile) if near in self.tiles)
        for tile in renewed:
            slot, regions = self.tiles.pop(tile)
            self._ready.rows[slot] = self.regions.rows["is_alive"][regions] = False
        for tile in renewed:
            self.load(tile)
        self._attach(links)
        self._seen, self._links, self.version = (surface.generation, surface.version), links, self.version + 1

    def run(self, kernel: Callable[..., int], *arguments: object) -> int:
        """Like `Surface.run`."""
        while True:
            result = kernel(self.native, *arguments)
            if not (tiles := self.surface.take_requests()):
                return result
            for tile in tiles:
                self.load(tile)

    def load(self, tile: Tile) -> None:
        if tile in self.tiles:
            return
        if len(self.tiles) >= MOST_TILES:
            raise EngineError(f"pathfinding has spread over {MOST_TILES:,} tiles; give it a nearer goal or a `reach`")
        surface = self.surface
        for near in self._tiles_seen_from(tile):
            surface.load(near)
        slot, first = surface.slots[tile], self.regions.count
        around = np.array([self.tiles.get((tile[0] + x, tile[1] + z), (0,))[0] for x, z in DIRECTIONS])
        walls = np.empty(surface.wall_count, np.int32)
        count = _place_nodes(self.native, slot, walls)
        _link_nodes(self.native, slot, around)
        surface.take_requests()  # the walls of these two tiles are all that a link can touch
        queue = np.empty(count, np.int32)
        if self.regions.reserve(count):
            self._native = None
        self.regions.count = _find_regions(self.native, slot, *tile, first, queue)
        if self.edges.reserve(2 * 4 * _BLOCK * (self.regions.count - first)):
            self._native = None
        self.edges.count = _join_regions(self.native, slot, self.edges.count)
        self._ready.rows[slot], self.tiles[tile] = True, (slot, slice(first, self.regions.count))

    def locate(
        self, points: Doubles, reach: float, *, through_walls: bool = False
    ) -> tuple[Indices, Doubles, NDArray[np.bool_]]:
        """Return each point's node, its height, and whether it is in that node's own span.

        A point that is on no floor takes the nearest node within `reach`. The node is `NO_SPAN` if there is none.
        """
        nodes, heights, is_own = np.empty(len(points), np.int32), np.empty(len(points)), np.empty(len(points), bool)
        self.run(_locate, points, float(reach), through_walls, nodes, heights, is_own)
        return nodes, heights, is_own

    def positions(self, nodes: Indices) -> Doubles:
        points = np.empty((len(nodes), 3))
        _positions(self.native, nodes, points)
        return points

    def _tiles_seen_from(self, tile: Tile) -> list[Tile]:
        """Those whose walls can matter to a tile's nodes."""
        span = (0,) if self.radius + _ENOUGH <= WALL_RANGE else (0, -1, 1)
        return [(tile[0] + x, tile[1] + z) for x, z in product(span, span)]

    def _attach(self, links: Doubles) -> None:
        self.jumps, self._native = np.zeros(0, JUMP), None
        if len(links):
            ends = links[:, :6].reshape(-1, 3)
            nodes = self.locate(ends[:, [0, 1, 2, 1]], 1 + self.radius)[0].reshape(-1, 2)
            jumps = np.zeros(len(links), JUMP)
            jumps["start"], jumps["end"], jumps["cost"] = *nodes.T, links[:, 6]
            jumps["points"] = self.positions(nodes.ravel()).reshape(-1, 6)
            self.jumps, self._native = jumps[(nodes != NO_SPAN).all(axis=1)], None


class NativeGraph(Bundle):
    surface: NativeSurface
    ready: Array
    """Whether each slot has its nodes."""
    radius: Value
    nodes: Array
    regions: Array
    edges: Array
    jumps: Array

    def node(self, index: Operand) -> Row:
        return Row(self.nodes, index, NODE)

    def region(self, index: Operand) -> Row:
        return Row(self.regions, index, REGION)

    def position(self, index: Value) -> XZ:
        node = self.node(index)
        return self.surface.span(index).corner + XZ(node.x, node.z)

    def height(self, index: Value, point: XZ) -> Value:
        return self.surface.span(index).height_at(point)

    def portal(self, index: Value, direction: Value) -> XZ:
        """Where a node's link crosses into the next cell."""
        owner, axis = select(direction & 1 == 1, index, self.node(index).links[direction]), direction >> 1
        return _on_edge(self.surface.span(owner).corner, axis, _sample(self.node(owner).portals[axis]))

    def is_ready(self, x: Value, z: Value) -> Value:
        return self.ready[maximum(self.surface.slot_of(x, z), 0)]

    def neighbours_of(self, region: Value) -> Iterator[Value]:
        upcoming = Variable(self.region(region).first_edge)
        with repeat():
            break_if(upcoming.value == 0)
            edge = Row(self.edges, upcoming.value, EDGE)
            upcoming.value = edge.following
            continue_if(~self.region(edge.region).is_alive)
            yield edge.region

    def each_jump(self) -> Iterator[tuple[Value, Row]]:
        for index in each(self.jumps.shape[0]):
            yield index, Row(self.jumps, index, JUMP)

    def spans_of(self, slot: Value) -> Iterator[Value]:
        for cell in each(slot * TILE_STRIDE, slot * TILE_STRIDE + CELLS * CELLS):
            yield from self.surface.spans_in(cell)

    def room_in_cell(self, points: XZ, index: Value) -> Value:
        return clearance(self.walls_of(index), points, self.radius)

    def walls_of(self, index: Value) -> Iterator[Wall]:
        """Loop over all that can matter to a body in a span's cell, along with others, and over some more than once."""
        span, reach = self.surface.span(index), self.radius + _ENOUGH
        return self.surface.walls_near(span.center, span.height, select(reach <= WALL_RANGE, reach, reach + CELL))


def _sample(index: Value) -> Value:
    """One of `LANES` offsets across a cell, two in each voxel."""
    return index.to(F64) * ((CELL - 2 * _INSET) / (LANES - 1)) + _INSET


def _on_edge(corner: XZ, axis: Value, offset: Value) -> XZ:
    return corner + XZ(select(axis == 0, CELL, offset), select(axis == 0, offset, CELL))


def _best_lane(room: Value, is_floor: Value, detour: Value) -> tuple[Value, Value]:
    """The lane with most room, up to enough, and then with the least detour; and its score, or minus infinity."""
    scores = select(is_floor & (room >= -GRAZE), minimum(room, _ENOUGH) - 0.05 * detour, -math.inf)
    best, score = I64(0), scores.lane(0)
    for lane in range(1, LANES):
        best, score = select(scores.lane(lane) > score, lane, best), maximum(scores.lane(lane), score)
    return best, score


@kernel
def _place_nodes(graph: NativeGraph, slot: Value, walls: Array) -> Value:
    """Return how many spans have one. `walls` is scratch space."""
    count, lanes = Variable(I64(0)), lane_numbers(LANES, I64)
    for index in graph.spans_of(slot):
        span, node, middle = graph.surface.span(index), graph.node(index), I64(CELL_VOXELS // 2)
        room = select(span.covers(middle, middle), graph.room_in_cell(span.center, index), -1)
        node.set(x=CELL / 2, z=CELL / 2, fits=room >= _ENOUGH, is_roomy=room >= _ROOMY, region=0)
        with when(room < _ENOUGH):
            best, (listed, is_hopeless) = Variable(F64(-math.inf)), _list_close_walls(graph, index, walls)
            for row in each(select(is_hopeless, I64(0), LANES)):
                points = span.corner + XZ(_sample(lanes), F64[LANES](_sample(row)))
                rooms = clearance((Wall(graph.surface.walls, walls[n]) for n in each(listed)), points, graph.radius)
                lane, score = _best_lane(rooms, span.covers(lanes >> 1, row >> 1), (points - span.center).length())
                with when(score > best.value):
                    best.value = score
                    node.set(x=_sample(lane), z=_sample(row), fits=True)
        count.value += node.fits.to(I64)
    return count.value


def _list_close_walls(graph: NativeGraph, index: Value, walls: Array) -> tuple[Value, Value]:
    """List each that leaves less than enough room in some part of a cell. Also tell whether one leaves none in any."""
    center, count, is_hopeless = graph.surface.span(index).center, Variable(I64(0)), Variable(BOOL(False))
    for wall in graph.walls_of(index):
        spare, is_new = wall.offset(center).length() - wall.margin(graph.radius), Variable(BOOL(True))
        continue_if(spare >= _ENOUGH + _TO_CORNER)
        faces_all = ~wall.along.is_nonzero() | (wall.normal.dot(center - wall.start) >= _TO_CORNER - VOXEL)
        is_hopeless.value |= faces_all & (spare < -GRAZE - _TO_CORNER)
        for n in each(count.value):
            is_new.value &= walls[n] != wall.index
        with when(is_new.value):
            walls[count.value] = wall.index
            count.value += 1
    return count.value, is_hopeless.value


@kernel
def _link_nodes(graph: NativeGraph, slot: Value, around: Array) -> None:
    """Link across every edge of a tile's cells. `around` has the slots of the four tiles beside it, or 0."""
    surface = graph.surface
    for axis in each(I64(2)):
        ahead, aside = select(axis == 0, I64(1), CELLS), select(axis == 0, I64(CELLS), 1)
        back, forth = 2 * axis, 2 * axis + 1
        for line in each(I64(CELLS + 1)):
            slots = select(line == 0, around[back], slot), select(line == CELLS, around[forth], slot)
            unlinked = select((slots[0] == 0) | (slots[1] == 0), I64(UNLOADED), NO_SPAN)
            for along in each(I64(CELLS)):
                before = slots[0] * TILE_STRIDE + (line - 1 & CELLS - 1) * ahead + along * aside
                after = slots[1] * TILE_STRIDE + (line & CELLS - 1) * ahead + along * aside
                for cell, direction in (before, forth), (after, back):
                    for index in surface.spans_in(cell):
                        graph.node(index).links[direction] = unlinked
                for one in surface.spans_in(before):
                    for other in surface.spans_in(after):
                        first, second = graph.node(one), graph.node(other)
                        continue_if(~first.fits | ~second.fits | (first.links[forth] + second.links[back] != NO_SPAN))
                        with when(_find_portal(graph, one, other, axis)):
                            first.links[forth], second.links[back] = other, one


def _find_portal(graph: NativeGraph, one: Value, other: Value, axis: Value) -> Value:
    """Whether a body can go from one node to that of the next cell along an axis."""
    surface, lanes, node = graph.surface, lane_numbers(LANES, I64), graph.node(one)
    first, second = surface.span(one), surface.span(other)
    middle = (first.center + second.center) * 0.5
    is_open = Variable(abs(first.height_at(middle) - second.height_at(middle)) < surface.most_rise)
    with when(is_open.value & node.is_roomy & graph.node(other).is_roomy):
        node.portals[axis] = LANES // 2
    with otherwise(), when(is_open.value):
        points, voxels, last = _on_edge(first.corner, axis, _sample(lanes)), lanes >> 1, CELL_VOXELS - 1
        is_floor = first.covers(select(axis == 0, last, voxels), select(axis == 0, voxels, last))
        is_floor &= second.covers(select(axis == 0, 0, voxels), select(axis == 0, voxels, 0))
        detour = (points - (graph.position(one) + graph.position(other)) * 0.5).length()
        lane, score = _best_lane(graph.room_in_cell(points, one), is_floor, detour)
        portal, is_open.value = _on_edge(first.corner, axis, _sample(lane)), score > -math.inf
        for side in each(I64(2)):
            break_if(~is_open.value)
            index = select(side == 0, one, other)
            line = portal + (graph.position(index) - portal) * (lanes.to(F64) / (LANES - 1))
            is_open.value = _least(graph.room_in_cell(line, index)) >= -2 * GRAZE
        with when(is_open.value):
            node.portals[axis] = lane
    return is_open.value


def _least(values: Value) -> Value:
    least = values.lane(0)
    for lane in range(1, LANES):
        least = minimum(values.lane(lane), least)
    return least


@kernel
def _find_regions(graph: NativeGraph, slot: Value, tile_x: Value, tile_z: Value, first: Value, queue: Array) -> Value:
    """Return the new number of regions."""
    count = Variable(first)
    for seed in graph.spans_of(slot):
        continue_if(~graph.node(seed).fits | (graph.node(seed).region != 0))
        done, queued, borders = Variable(I64(0)), Variable(I64(1)), Variable(I64(0))
        total, height = VariableXZ(XZ(F64(0), F64(0))), Variable(F64(0))
        queue[0], graph.node(seed).region = seed.to(queue.element), count.value
        with repeat():
            break_if(done.value == queued.value)
            index = queue[done.value].to(I64)
            span = graph.surface.span(index)
            done.value, total.value, height.value = (
                done.value + 1,
                total.value + span.center,
                height.value + span.height,
            )
            for direction in range(4):
                along, link = span.row if direction >> 1 else span.column, graph.node(index).links[direction]
                borders.value |= (along & CELLS - 1 == (CELLS - 1) * (direction & 1)).to(I64) << direction
                stays_in_block = along & _BLOCK - 1 != (_BLOCK - 1) * (direction & 1)
                with when(stays_in_block & (link > UNLOADED) & (graph.node(link).region == 0)):
                    queue[queued.value], graph.node(link).region = link.to(queue.element), count.value
                    queued.value += 1
        share, region = 1 / done.value.to(F64), graph.region(count.value)
        region.set(x=total.value.x * share, y=height.value * share, z=total.value.z * share)
        region.set(tile_x=tile_x, tile_z=tile_z, borders=borders.value, is_alive=True)
        count.value += 1
    return count.value


@kernel
def _join_regions(graph: NativeGraph, slot: Value, first: Value) -> Value:
    """Return the new number of edges."""
    count = Variable(first)
    for index in graph.spans_of(slot):
        for direction in each(I64(4)):
            own, other = graph.node(index).region, graph.node(graph.node(index).links[direction]).region
            continue_if((other == 0) | (other == own))
            is_known = Variable(BOOL(False))
            for neighbour in graph.neighbours_of(own):
                is_known.value |= neighbour == other
            continue_if(is_known.value)
            for start, end in (own, other), (other, own):
                Row(graph.edges, count.value, EDGE).set(region=end, following=graph.region(start).first_edge)
                graph.region(start).first_edge = count.value
                count.value += 1
    return count.value


@kernel
def _locate(
    graph: NativeGraph, points: Array, reach: Value, through_walls: Value, nodes: Array, heights: Array, is_own: Array
) -> None:
    for first in each(0, points.shape[0], LANES):
        rows = minimum(first + lane_numbers(LANES, I64), points.shape[0] - 1)
        point, y = load_point(points, rows)
        spans = graph.surface.whole_spans(point, y)
        nodes[rows], heights[rows] = spans.to(nodes.element), graph.height(spans, point)
        is_own[rows] = graph.node(spans).region != 0
    for row in each(points.shape[0]):
        continue_if(is_own[row])
        point, floor = floor_of(graph.surface, points, row)
        node, fits = Variable(floor.span), graph.node(floor.span).fits
        with when(~fits):
            is_tight = (floor.span != NO_SPAN) & ~through_walls
            within = select(is_tight, graph.radius + 1, reach)
            node.value = _nearest_node(graph, point, points[row, 1].to(F64), floor, within, through_walls)
        nodes[row], heights[row], is_own[row] = node.value.to(nodes.element), floor.height, fits


def _nearest_node(graph: NativeGraph, point: XZ, y: Value, floor: Floor, reach: Value, through_walls: Value) -> Value:
    """A floor over y is the last resort, or a point in a tall obstacle would go to the storey above it."""
    surface, (column, row) = graph.surface, cell_of(point)
    found, least = Variable(I64(NO_SPAN)), Variable(F64(math.inf))
    for ring in each(ceil(reach / CELL).to(I64) + 1):
        break_if((ring - 1).to(F64) * CELL > least.value)
        is_complete = Variable(BOOL(True))
        for across, along in ring_of_cells(ring):
            x, z = column + across, row + along
            with when(~graph.is_ready(tile_of(x), tile_of(z))):
                surface.request(tile_of(x), tile_of(z))
                is_complete.value = False
            for index in surface.spans_in(surface.cell(x, z)):
                continue_if(~graph.node(index).fits)
                span, place = surface.span(index), graph.position(index)
                distance, rise = (place - point).length(), abs(span.height - floor.height)
                is_other_floor = (floor.span != NO_SPAN) & ~through_walls & (rise > SAME_FLOOR + distance)
                cost = distance + 2 * maximum(rise - SAME_FLOOR, 0) + 20 * maximum(span.height - y - SAME_FLOOR, 0)
                continue_if(~(cost < least.value) | is_other_floor | (span.is_roof & (rise > SAME_FLOOR / 2)))
                with when(through_walls | ~_crosses_wall(surface, point, floor.height, place)):
                    found.value, least.value = index, cost
        break_if(~is_complete.value)
    return found.value


def _crosses_wall(surface: NativeSurface, start: XZ, y: Value, end: XZ) -> Value:
    """Whether a line enters the front of a wall."""
    crosses, line = Variable(BOOL(False)), end - start
    for wall in surface.walls_near(start, y, minimum(line.length(), 2)):
        continue_if(~wall.faces(start) | wall.faces(end))
        share = wall.normal.dot(wall.start - start) / wall.normal.dot(line)
        crosses.value |= wall.offset(start + line * share).length() < 0.1
    return crosses.value


@kernel
def _positions(graph: NativeGraph, nodes: Array, points: Array) -> None:
    for row in each(nodes.shape[0]):
        index = nodes[row].to(I64)
        point = graph.position(index)
        store_point(points, row, point, graph.height(index, point))
