"""The temple: a camp, a court with a gallery, a crypt below, and a shrine and the vault above.

The player comes in along +z, and +x is on their left.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from tools.art.kit.scene import Light, Node, Piece, Track, scene_glb
from tools.art.kit.space import Vector, array, euler
from tools.art.starters.shooter import masonry, props
from tools.art.starters.shooter.masonry import DOOR_HEIGHT, STEPS, STOREY, TREAD

UP = STOREY
ROOMS = {  # the least and greatest x, the same of z, and the floor's height
    "court": (-10, 10, -10, 10, 0),
    "gallery": (-10, 10, -10, 10, UP),
    "camp": (-6, 6, -18, -10, 0),
    "crypt": (10, 22, -6, 6, 0),
    "shrine": (-18, -10, -10, 2, UP),
    "vault": (-6, 6, 10, 18, UP),
}
DOORS = {"camp": (0, 0, -10), "crypt": (10, 0, 0), "shrine": (-10, UP, -4)}
WARD = (0, UP, 10)
CRYSTALS = {"Crypt": (19, 0, 0), "Shrine": (-15.5, UP, -4), "Under the stairs": (-7.2, 0, 7.6)}
FIRE = "#ffb870"
DECORATION = {"body": "none"}

_made = cache(lambda build: build())


def temple() -> bytes:
    nodes = [*_building(), *_doors(), *_lighting(), *_furniture(), *_loose_things(), *_goals(), *_places()]
    sinking = {
        f"open {room}": [Track(f"{room} door", "translation", {0: at, 0.55: _above(at, -DOOR_HEIGHT - 0.05)})]
        for room, at in DOORS.items()
    }
    return scene_glb(_numbered(nodes, Counter()), clips=sinking)


def _numbered(nodes: Sequence[Node], seen: Counter[str]) -> list[Node]:
    """Name the copies as Blender does."""
    renamed = []
    for node in nodes:
        name = f"{node.name}.{seen[node.name]:03}" if seen[node.name] else node.name
        seen[node.name] += 1
        renamed.append(replace(node, name=name, children=_numbered(node.children, seen)))
    return renamed


def _above(point: Vector, height: float) -> Vector:
    return point[0], point[1] + height, point[2]


def _glow(color: str, watts: float, at: Vector = (0, 0, 0)) -> Node:
    """A lamp with no shadow, which is kept short so that little of it shows through walls."""
    return Node("glow", at=at, light=Light(color=color, power=watts), extras={"shadow": False, "radius": 5})


def _building() -> Iterator[Node]:
    walls: dict[tuple[float, float, float], float] = {}
    for name, (left, right, near, far, y) in ROOMS.items():
        walls |= {(x, y, z): 0 for x in range(left + 2, right, 4) for z in (near, far)}
        walls |= {(x, y, z): 90 for z in range(near + 2, far, 4) for x in (left, right)}
        floor, middle = masonry.slab(right - left, far - near), array(((left + right) / 2, y, (near + far) / 2))
        if name != "gallery":
            yield Node(f"{name} floor", floor, middle)
        if name not in ("court", "gallery"):
            yield Node(f"{name} ceiling", floor, _above(middle, STOREY))
    for at, yaw in walls.items():
        is_open = at in (*DOORS.values(), WARD)
        build = masonry.doorway if is_open else masonry.wall
        yield Node(build.__name__, _made(build), at, (0, yaw, 0))
        if at[1] == UP and max(abs(at[0]), abs(at[2])) == 10:
            yield Node("cornice", _made(masonry.cornice), _above(at, STOREY - 0.05), (0, yaw, 0))

    side = masonry.slab(4, 16)
    yield Node("gallery floor", masonry.slab(20, 4), (0, UP, 8))
    yield Node("stairs", masonry.stairs(), (0, 0, 6 - STEPS * TREAD))
    for sign in 1, -1:
        yield Node("gallery floor", side, (8 * sign, UP, -2))
        yield Node("balustrade", _made(masonry.balustrade), (4 * sign, UP, 6))
        for z in -8, -4, 0, 4:
            yield Node("balustrade", _made(masonry.balustrade), (6 * sign, UP, z), (0, 90, 0))
            yield Node("column", _made(masonry.column), (6.2 * sign, 0, z + 2))
        for x in 14, 18:
            yield Node("column", _made(masonry.column), (x, 0, 2.6 * sign))
        yield Node("column", _made(masonry.column), (2.6 * sign, UP, 15.5))


def _doors() -> Iterator[Node]:
    for room, at in DOORS.items():
        yaw = 90 if at[0] else 0
        yield Node(f"{room} door", _made(masonry.door), at, (0, yaw, 0), extras={"collider": "box"})
        extras = {"class": "trigger", "plays": f"open {room}"}
        yield Node(f"{room} doorstep", (), _above(at, 1.5), (0, yaw, 0), (1.8, 1.4, 4), extras)


def _lighting() -> Iterator[Node]:
    def fire(at: Vector, watts: float) -> list[Node]:
        return [Node("fire", at=at, light=Light(color=FIRE, power=watts), extras={"radius": 6.5})]

    sconces = [((-2.7, 2.3, -11), 180), ((9, 2.3, -3.6), -90), ((-9, 2.3, -3.6), 90), ((4, 2.3, 9), 180)]
    sconces += [((16, 2.3, 5), 180), ((16, 2.3, -5), 0), ((-9, UP + 2.3, -7.4), 90), ((9, UP + 2.3, -4), -90)]
    sconces += [((-14, UP + 2.3, 1), 180), ((-14, UP + 2.3, -9), 0)]
    for at, yaw in sconces:
        extras = DECORATION | {"shadow": False}
        yield Node("torch", _made(props.sconce), at, (0, yaw, 0), extras=extras, children=fire((0, 0, 0), 190))
    for sign, (x, y, z) in product((1, -1), [(2.3, 0, -1.65), (3.1, UP, 8.9)]):
        flames = fire((0, 1.75, 0), 230)
        yield Node("brazier-convcol", _made(props.brazier), (sign * x, y, z), extras={"shadow": False}, children=flames)


def _furniture() -> Iterator[Node]:
    x: float
    z: float
    for x, z, yaw in (13, 4.3, 90), (13, -4.3, 90), (20, 4.2, 60), (20, -4.2, 120):
        yield Node("sarcophagus-convcol", _made(props.sarcophagus), (x, 0, z), (0, yaw, 0))
    for x, z, yaw, size in (4.3, 3.2, 20, 1), (-4.4, 1.5, 200, 1.15), (-4.6, -8.2, 100, 0.9):
        yield Node("palm", _made(props.palm), (x, 0, z), (0, yaw, 0), size)
    for x, z, yaw in (4.3, 3, 80), (-4.3, 1.5, 100), (-4.8, -8.4, 0), (8.6, 8.4, 40), (5, -8.8, 10), (-4.6, -16.6, 30):
        yield Node("sand", _made(props.drift), (x, 0, z), (0, yaw, 0), extras=DECORATION)
    banners = [((x, 7.6, 9.5), 180) for x in (-8, -4.4, 4.4, 8)] + [((x, 7.6, -9.5), 0) for x in (-4, 0, 4)]
    for at, yaw in [*banners, ((0, 7.4, 17.5), 180), ((21.5, 3.4, 0), -90), ((-17.5, 7.4, -4), 90)]:
        yield Node("banner", _made(props.banner), at, (0, yaw, 0), extras=DECORATION)
    screen = Node("screen", props.screen(), (0, 1.55, 0.155), extras=DECORATION)
    glow = _glow("#a0e0ff", 30, (0, 1.6, 0.9))
    yield Node("desk", props.desk(), (2.9, 0, -12.2), (0, 215, 0), children=[screen, glow])


def _loose_things() -> Iterator[Node]:
    def loose(name: str, mesh: Piece, at: Vector, yaw: float = 0, **extras: object) -> Node:
        return Node(f"{name}-rigid", mesh, at, (0, yaw, 0), extras=extras)

    for x, y, z, yaw, rows in (-3.6, 0, -12.6, 25, 3), (3.9, 0, -5, -20, 3), (-8.6, UP, 4, 90, 2), (16, 0, 0, 80, 2):
        for row in range(rows):
            for place in range(rows - row):
                offset = euler(yaw=yaw) @ (1.0 * (place - (rows - row - 1) / 2), 0.45 + 0.9 * row, 0)
                at = array((x, y, z)) + offset
                yield loose("crate", _made(props.crate), at, yaw + 5 * (place - row), mass=12, collider="box")
    for x, y, z in (2.6, 0, -3.9), (-3.9, 0, -2.4), (17.2, 0, 1.3), (-7.2, UP, 1.8), (4.6, UP, 7.2):
        yield loose("barrel", _made(props.barrel), (x, y + 0.5, z), mass=25, health=1, blast=4.5)
    urns = [
        (8.9, 0, -8.8),
        (8.1, 0, -9),
        (-9, 0, 1),
        (-8.9, 0, 1.8),
        (8.9, UP, 8.8),
        (-16.8, UP, 0.8),
        (-16.8, UP, -8.8),
    ]
    for x, y, z in [*urns, (4.8, UP, 16.8), (-4.8, UP, 16.8), (4.9, 0, -16.8)]:
        yield loose("urn", _made(props.urn), (x, y + 0.4, z), mass=6, health=1)
    for x, y, z in (-8.4, 0, -8.4), (11.4, 0, 2.4), (8, UP, -8), (-11.6, UP, 0.4):
        yield Node("medkit", _made(props.medkit), (x, y + 0.5, z), extras=DECORATION | {"shadow": False})


def _goals() -> Iterator[Node]:
    for at in *CRYSTALS.values(), (0, UP, 15):
        yield Node("pedestal-convcol", _made(props.pedestal), at)
    for at in CRYSTALS.values():
        extras = {"health": 6, "shadow": False}
        yield Node("crystal", _made(props.crystal), _above(at, 1.8), extras=extras, children=[_glow("#50ffe8", 70)])
    yield Node("ward", props.ward(), WARD, extras={"shadow": False}, children=[_glow("#50ffe8", 60, (0, 1.4, -0.8))])
    shine = [_glow("#ffd890", 110, (0, 1, 1.2))]
    yield Node("idol", props.idol(), (0, UP + 1, 15), (0, 180, 0), extras=DECORATION, children=shine)


def _places() -> Iterator[Node]:
    yield Node("start", at=(0, 0, -16.2))
    yield Node("title view", at=(-1.8, 1.4, -8.8), turn=(15, 204, 0), lens=58)
    views = {
        "Crypt, downstairs": ((13, 2.9, 1.4), -76),
        "Shrine, upstairs": ((-11.4, UP + 2.9, -7.5), 130),
        "Behind the stairs": ((-2.4, 2.9, 8.8), 80),
        "Vault": ((2.6, UP + 2.9, 11.4), 144),
    }
    for label, (at, yaw) in views.items():
        case = Node("camera case", _made(props.security_camera), extras=DECORATION)
        yield Node("security camera", at=at, turn=(-16, yaw, 0), extras={"label": label}, lens=50, children=[case])
    keepers: dict[str, list[Vector]] = {
        "scarab": [
            (-3, 0, -4),
            (4, 0, 0.5),
            (-8, 0, 4),
            (-4.5, 0, 8),
            (14, 0, 0),
            (19, 0, 2),
            (19, 0, -2),
            (-13, UP, -7),
        ],
        "guardian": [(0, UP, 7.5), (8, UP, 0), (20.5, 0, 1.5), (-16, UP, -1), (-2, UP, 13), (2, UP, 13)],
        "nest": [(8, 0, 8), (8, 0, -7), (-8, 0, -6), (8, UP, 6), (-8, UP, 8)],
    }
    for name, places in keepers.items():
        yield from (Node(name, at=at) for at in places)
