"""The keep under the mountain, as a glTF level: three floors round a ward, in a lake of lava.

       door                 The way in is along +z. The stairs from the ward lead only to the near gallery, so the
terrace       tower         way to the key on the far tower is over the bridge, and the way to the door is back
stairs  ward  stairs        again.
====== bridge ======
stairs  ward
      causeway
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box
from tools.art.kit.part import Part
from tools.art.kit.scene import Light, Node, Track, scene_glb
from tools.art.kit.shapes import lathe, loft, polygon
from tools.art.kit.space import Vector, array
from tools.art.kit.surface import Material, Surface, textured
from tools.art.maps import ground
from tools.art.palette import DEPTHS, INK, VAULT
from tools.art.props import camp, dungeon, volcano

STOREY = 5.0
LAVA_LEVEL = -2.5
WARD, OUTER = 12.0, 20.0
"""Half the width of the ward, and of the keep with its galleries."""
GALLERY, BRIDGE, UPPER_STAIRS, DONJON, FACADE = 14.0, (18.0, 23.0), 25.0, 36.0, 44.0
"""The z at which each begins."""
DOOR = (0, 2 * STOREY, FACADE + 0.6)

Build = Callable[[], Model]
Span = tuple[float, float]
_NOT_SOLID, _BOX = {"body": "none"}, {"collider": "box"}
_FIRELIGHT = "#ffc070"


def level() -> bytes:
    nodes = [*_structure(), *_trim(), *_fires(), *_loose_things(), *_places(), *_cavern()]
    raising = Track("door", "translation", {0: DOOR, 2: array(DOOR) + array((0, 4, 0))})
    extras = {"storey": STOREY, "bounds": [-24, -18, 24, 52]}
    return scene_glb(_numbered(nodes), extras, {"open": [raising]})


def _numbered(nodes: Sequence[Node], seen: Counter[str] | None = None) -> list[Node]:
    """Copies are named as Blender names them."""
    seen, named = Counter() if seen is None else seen, []
    for node in nodes:
        name = f"{node.name}.{seen[node.name]:03}" if seen[node.name] else node.name
        seen[node.name] += 1
        named.append(replace(node, name=name, children=_numbered(node.children, seen)))
    return named


@cache
def _model(build: Build) -> Model:
    """One object for each, so that copies are linked."""
    return build()


@cache
def _materials() -> tuple[Material, Material]:
    return Material("masonry", ground.masonry()), Material("flagstones", ground.dungeon_floor())


def _stonework(*parts: Part) -> list[Surface]:
    """Flagstones on what faces up, and masonry on the rest."""
    walls = [part.without(lambda _, normal: normal[1] > 0.95) for part in parts]
    floors = [part.without(lambda _, normal: normal[1] <= 0.95) for part in parts]
    sets = ([part for part in each if part.faces] for each in (walls, floors))
    return [textured(each, material, ground.METRES) for each, material in zip(sets, _materials(), strict=True) if each]


def _cuboid(x: Span, y: Span, z: Span) -> Part:
    size = [abs(high - low) for low, high in (x, y, z)]
    return box(size, (sum(x) / 2, y[0], sum(z) / 2), VAULT)


def _block(name: str, x: Span, y: Span, z: Span) -> Node:
    return Node(name, _stonework(_cuboid(x, y, z)), extras=_BOX)


def _prism(outline: Sequence[tuple[float, float]], x: Span) -> Part:
    """A convex outline of (z, y), anticlockwise with z to the right, drawn out along x."""
    return loft([array([(end, y, z) for z, y in outline]) for end in sorted(x, reverse=True)], VAULT).faceted()


def _structure() -> Iterator[Node]:
    top, end = 2 * STOREY, FACADE + 6
    yield _block("ward", (-OUTER, OUTER), (-4, 0), (0, end))
    yield _block("causeway", (-4, 4), (-4, 0), (-17, 0))
    for side in (-1, 1):
        yield _block("gallery", (side * 16, side * OUTER), (0, STOREY), (GALLERY, DONJON))
        yield _block("arcade roof", (side * WARD, side * 16), (STOREY - 0.6, STOREY), (GALLERY, DONJON))
        yield from _stairs((side * 16, side * OUTER), STOREY, (UPPER_STAIRS, DONJON))
        yield _block("facade", (side * 2, side * 9), (top, top + 9), (FACADE, end))
        yield _block("turret", (side * 7, side * 10), (top, top + 12), (FACADE - 1, FACADE + 2))
    yield from _stairs((-OUTER, -14), 0, (3, GALLERY))
    yield _block("donjon", (-OUTER, -3), (0, top), (DONJON, end))
    yield _block("donjon", (3, 10), (0, top), (DONJON, end))
    yield _block("donjon", (-3, 3), (STOREY, top), (DONJON, end))
    yield _block("donjon", (-3, 3), (0, STOREY), (DONJON + 5, end))
    yield _block("tower", (13, OUTER), (0, top), (DONJON, FACADE))
    yield _block("weir", (10, 13), (0, 1.2), (DONJON, DONJON + 0.6))
    yield _block("lintel", (-2, 2), (top + 4.5, top + 9), (FACADE, end))
    yield _block("passage end", (-2, 2), (top, top + 4.5), (end - 1, end))
    yield Node("door", _model(dungeon.portcullis), DOOR, extras={"collider": "box"})
    yield from _bridge()


def _stairs(x: Span, bottom: float, z: Span) -> Iterator[Node]:
    """They rise one storey along +z. Feet and the camera follow a hidden ramp, which is smoother than the steps."""
    (near, far), top = z, bottom + STOREY
    edges, heights = np.linspace(near, far, 21), np.linspace(bottom, top, 21)
    steps = [_cuboid(x, rise, (edge, far)) for edge, rise in zip(edges, pairwise(heights), strict=False)]
    treads = [
        box((abs(x[1] - x[0]) - 0.1, 0.07, 0.3), (sum(x) / 2, height - 0.05, edge + 0.1), VAULT).shaded(0.7, 1)
        for edge, height in zip(edges, heights[1:], strict=False)
    ]
    yield Node("steps", [*_stonework(*steps), Model(treads)], extras=_NOT_SOLID)
    yield Node(
        "ramp-convcolonly", Model([_prism([(near - 0.4, bottom), (far, bottom), (far, top), (far - 0.4, top)], x)])
    )
    outline = [(near, bottom), (far, bottom), (far, top + 1), (near, bottom + 1)]
    for edge in x:
        inner = edge + np.sign(sum(x) / 2 - edge) * 0.25
        wall = _prism(outline, (inner - 0.3, inner + 0.3))
        coping = beam((inner, bottom + 1, near - 0.1), (inner, top + 1, far), 0.75, VAULT, 0.16)
        yield Node("balustrade-convcol", [*_stonework(wall), Model([coping])])


def _bridge() -> Iterator[Node]:
    """Three arches. Each half of one is a row of convex slices, which the mesh's collider follows."""
    yield _block("bridge", (-WARD, WARD), (STOREY - 0.5, STOREY), BRIDGE)
    turns = np.linspace(0, np.pi, 13)
    curve = list(zip(-3.3 * np.cos(turns), 2.2 + 2.1 * np.sin(turns), strict=True))
    slices = [[a, b, (b[0], STOREY - 0.5), (a[0], STOREY - 0.5)] for a, b in pairwise(curve)]
    depth = (BRIDGE[1] - BRIDGE[0]) / 2
    vault = _stonework(*(_prism(each, (-depth, depth)).turned(yaw=90) for each in slices))
    ring = [beam((*a, z), (*b, z), 0.45, VAULT, 0.3) for a, b in pairwise(curve) for z in (-depth, depth)]
    voussoirs, middle = (
        Model([stone.shaded(0.7 + 0.2 * (n // 2 % 2), 1) for n, stone in enumerate(ring)]),
        sum(BRIDGE) / 2,
    )
    for x in (-8, 0, 8):
        yield Node("arch", vault, (x, 0, middle))
        yield Node("voussoirs", voussoirs, (x, 0, middle), extras=_NOT_SOLID)
    for span in ((-WARD, -11.3), (-4.7, -3.3), (3.3, 4.7), (11.3, WARD)):
        yield _block("pier", span, (0, STOREY - 0.5), BRIDGE)


def _parapet(y: float, *corners: tuple[float, float], build: Build = dungeon.battlement) -> Iterator[Node]:
    for start, end in pairwise(map(array, corners)):
        length = float(np.linalg.norm(end - start))
        count, yaw = max(round(length / 4), 1), 90 * (start[0] == end[0])
        for x, z in np.linspace(start, end, 2 * count + 1)[1::2]:
            yield Node(build.__name__, _model(build), (x, y, z), (0, yaw, 0), (length / count / 4, 1, 1), _BOX)


def _trim() -> Iterator[Node]:
    rim, inner, top, (south, north) = OUTER - 0.3, WARD + 0.3, 2 * STOREY, BRIDGE
    for side in (-1, 1):
        yield from _parapet(
            0, (side * 3.7, -16), (side * 3.7, 0.3), (side * rim, 0.3), (side * rim, 14 if side > 0 else 3)
        )
        yield from _parapet(STOREY, (side * rim, GALLERY), (side * rim, UPPER_STAIRS))
        yield from _parapet(STOREY, (side * inner, GALLERY), (side * inner, south + 0.3), build=dungeon.railing)
        yield from _parapet(STOREY, (side * inner, north - 0.3), (side * inner, DONJON), build=dungeon.railing)
        for z in (GALLERY + 0.5, 27, 31.5, DONJON - 0.5):
            yield Node("buttress", _model(dungeon.buttress), (side * (WARD + 0.4), 0, z), extras=_BOX)
        for y in (0, STOREY):
            for x in (3.6, 9.4):
                yield Node("buttress", _model(dungeon.buttress), (side * x, y, DONJON), extras=_BOX)
        yield Node("buttress", _model(dungeon.buttress), (side * 2.6, top, FACADE - 0.1), extras=_BOX)
        for x, y, z in ((6.5, 9, DONJON), (4, 4.9, south - 0.1), (5.1, top + 7, FACADE), (18, 4.4, GALLERY)):
            if (side, x) != (-1, 18):
                scale = 0.7 if x == 4 else 1.1
                yield Node("banner", _model(dungeon.banner), (side * x, y, z), (0, 180, 0), scale, _NOT_SOLID)
    for z in (south + 0.3, north - 0.3):
        yield from _parapet(STOREY, (-inner, z), (inner, z), build=dungeon.railing)
    yield from _parapet(STOREY, (-14, GALLERY + 0.3), (-WARD, GALLERY + 0.3))
    yield from _parapet(STOREY, (WARD, GALLERY + 0.3), (OUTER, GALLERY + 0.3))
    yield from _parapet(top, (-16, DONJON + 0.3), (9.7, DONJON + 0.3), (9.7, FACADE - 1))
    yield from _parapet(top, (-rim, DONJON), (-rim, FACADE + 5.7), (-9, FACADE + 5.7))
    yield from _parapet(
        top, (16, DONJON + 0.3), (13.3, DONJON + 0.3), (13.3, FACADE - 0.3), (rim, FACADE - 0.3), (rim, DONJON)
    )
    yield from _parapet(top + 9, (-7, FACADE + 0.3), (7, FACADE + 0.3))
    for y, z, width in ((0, DONJON + 4.95, 3), (top, FACADE + 4.95, 2)):
        rows = [array([(width, y + rise, z), (-width, y + rise, z)]) for rise in (0, 3, 5)]
        yield Node("glow", Model([loft(rows, [DEPTHS, INK], closed=False).shaded(1.2, -0.6)]), extras=_NOT_SOLID)
    for x, y, z, yaw in ((8, 0, 5, 40), (-14, 0, 29, 200), (-7, 0, 25, 120), (15, top, 42, 0), (-14, top, 47, 80)):
        yield Node("bones", _model(dungeon.bones), (x, y, z), (0, yaw, 0), 1.2, _NOT_SOLID)
    yield Node("seal", _model(volcano.seal), (0, 0, 9), scale=0.8, extras=_NOT_SOLID)


def _fires() -> Iterator[Node]:
    """The game finds them by their names, and adds the flames. Only the braziers' lights cast shadows."""
    top, prop = 2 * STOREY, {"class": "prop", "shadow": False, **_NOT_SOLID}
    # Only the stand is solid, and so low that the camera's arm passes over it.
    stand = Node("stand-convcolonly", Model([lathe([(0, 0.45), (1.1, 0.45)], VAULT)]))
    for place in (
        (-5.5, 0, 12),
        (5.5, 0, 12),
        (0, 0, 30),
        (14, STOREY, 16),
        (-14, STOREY, 25),
        (-5, top, 38),
        (14.6, top, 37.6),
    ):
        light = Node("firelight", at=(0, 1.9, 0), light=Light(color=_FIRELIGHT, power=220))
        yield Node("brazier", _model(camp.brazier), place, scale=1.25, extras=prop, children=[light, stand])
    on_the_ground = [(-3, 0, 1.4), (3, 0, 1.4), (-13, 0, 2), (12, 0, 4.5), (15.4, 0, 25), (-15.4, 0, 25)]
    above = [
        (-19.75, 3.5, 8.5),
        (-4, STOREY, 22),
        (4, STOREY, 22),
        (14, STOREY, 34.5),
        (-17.5, top, 42),
        (4, top, 42.8),
    ]
    for place in (*on_the_ground, *above):
        light = Node("firelight", at=(0, 2.3, 0), light=Light(color=_FIRELIGHT, power=90), extras={"shadow": False})
        yield Node(
            "torch", _model(dungeon.torch), place, extras=prop, children=[light, replace(stand, scale=(0.4, 1, 0.4))]
        )
    for place in ((0, 2, DONJON + 3), (0, top + 2, FACADE + 3), (11.5, 3, DONJON)):
        yield Node("lava light", at=place, light=Light(color="#ff5020", power=110), extras={"shadow": False})


def _loose_things() -> Iterator[Node]:
    random, top = np.random.default_rng(75), 2 * STOREY

    def loose(build: Build, place: Vector, mass: float, yaw: float | None = None) -> Node:
        extras = {"mass": mass, "class": "loose"}
        turn = (0, random.uniform(0, 90) if yaw is None else yaw, 0)
        return Node(f"{build.__name__}-rigid", _model(build), place, turn, extras=extras)

    for build, (width, height), mass, rows, (x, y, z) in (
        (dungeon.crate, (1.1, 0.94), 14, 3, (8.5, 0, 9)),
        (dungeon.crate, (1.1, 0.94), 14, 2, (-8, 0, 15.5)),
        (dungeon.barrel, (0.95, 1.16), 12, 2, (-17.5, STOREY, 21)),
        (dungeon.crate, (1.1, 0.94), 14, 2, (-7, STOREY, 19.3)),
        (dungeon.ashlar, (0.95, 0.55), 30, 4, (16, 0, 6)),
        (dungeon.ashlar, (0.95, 0.55), 30, 3, (-10, top, 40)),
    ):
        for row in range(rows):
            for n in range(rows - row):
                place = x + (n - (rows - row - 1) / 2) * width, y + row * height, z
                yield loose(build, place, mass, random.uniform(-6, 6))
    for place in ((-9, 0, 6), (-9.9, 0, 6.6), (10.6, 0, 11), (14, 0, 17), (14.9, 0, 16.4), (18.5, STOREY, 16)):
        yield loose(dungeon.barrel, place, 12)
    for place in (
        (-6, 0, 2),
        (-7, 0, 1.6),
        (6.5, 0, 1.8),
        (-14.8, 0, 17),
        (14, 0, 30),
        (18.6, STOREY, 22),
        (7, top, 38),
        (8, top, 39),
    ):
        yield loose(dungeon.urn, place, 5)
    chests = [
        (18, 0, 12.6, 180),
        (-14.4, 0, 34.6, 180),
        (0, 0, 39.5, 180),
        (-14.2, STOREY, 34.8, 180),
        (-12, top, 48.5, 180),
    ]
    for number, (x, y, z, yaw) in enumerate(chests):
        lid = Node("lid", _model(dungeon.chest_lid), (0, 0.5, -0.4), extras=_NOT_SOLID)
        extras = {"class": "chest", "number": number, **_BOX}
        yield Node("chest", _model(dungeon.chest), (x, y, z), (0, yaw, 0), extras=extras, children=[lid])


def _places() -> Iterator[Node]:
    top = 2 * STOREY
    spawns: dict[str, list[Vector]] = {
        "hero": [(0, 0, 2)],
        "key": [(17, top, 41)],
        "lock": [(0, top, FACADE - 0.8)],
        "gate": [(0, 0, 33), (-7, 0, 30), (7, 0, 30)],
        "far_gallery": [(15, STOREY, 21), (14.3, STOREY, 28), (8, STOREY, 20.5), (2, STOREY, 20.5)],
        "terrace": [(-6, top, 40), (-14, top, 41)],
    }
    for name, places in spawns.items():
        yield from (Node(name, at=place, extras={"class": "spawn"}) for place in places)
    for to, spawn, place in (("field", "from_dungeon", (0, 1, -14.5)), ("boss", "hero", (0, top + 1, FACADE + 4))):
        width = 4 if to == "field" else 2
        yield Node(f"to_{to}", at=place, scale=(width, 1, 1), extras={"class": "portal", "map": to, "spawn": spawn})
    yield Node("overview", at=(0, 26, -16), turn=(-30, 180, 0), lens=50)


def _cavern() -> Iterator[Node]:
    """The game gives what is named lava its own shader."""
    random, molten = np.random.default_rng(76), Material("lava", color="#ff5008", glow=1.2)
    lake = polygon([(x, LAVA_LEVEL, z) for x, z in ((-70, -50), (-70, 90), (70, 90), (70, -50))], VAULT)
    course = [(1, DONJON + 0.5), (1, DONJON + 3), (8, DONJON + 4), (8.5, FACADE), (24, FACADE + 3)]
    fall = loft([array([(13, y, z), (10, y, z)]) for y, z in course], VAULT, closed=False).faceted()
    yield Node("lava", textured([lake, fall], molten), extras={**_NOT_SOLID, "shadow": False})
    yield Node("weir-colonly", Model([_cuboid((10, 13), (0, 8), (DONJON + 0.6, FACADE + 6))]))
    yield Node("cave", _model(volcano.cave), (0, 0, -16.5), scale=1.2)
    for turn in np.linspace(0, 2 * np.pi, 30, endpoint=False):
        place = np.sin(turn) * random.uniform(44, 50), -1, 17 + np.cos(turn) * random.uniform(54, 60)
        scale = array((4, random.uniform(5, 8), 4))
        yield Node(
            "cliff",
            _model(volcano.basalt),
            place,
            (0, random.uniform(0, 360), 0),
            scale,
            {**_NOT_SOLID, "shadow": False},
        )
    for x, z in ((-9, -5), (12, -4), (-18, -8), (24, 4), (-25, 12), (25, 24), (-24, 33), (19, -12), (26, 41)):
        yaw, size = random.uniform(0, 360), random.uniform(0.7, 1.3)
        yield Node("basalt-convcol", _model(volcano.basalt), (x, -1.5, z), (0, yaw, 0), size)
