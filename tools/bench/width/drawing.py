"""Models, lights, effects and views."""

import numpy as np
from pyglm import glm

import engine
from tools.bench.width.case import EachFrame, Owner, per_frame
from tools.bench.width.props import BOX, ROBOT, icon, lattice, points, spots, transforms


@per_frame(100, 1000, 10000, speedup=2)
def draw_model(owner: Owner, n: int) -> EachFrame:
    box, places = owner.data.model(BOX), transforms(n)
    return lambda draw: [draw.model(box, transform) for transform in places]


@per_frame(100, 1000)
def draw_translucent(owner: Owner, n: int) -> EachFrame:
    models = [owner.data.model(BOX), owner.data.model("builtin/cone.glb")]
    places = transforms(n)
    return lambda draw: [draw.model(models[i % 2], at, tint=(1, 1, 1, 0.5)) for i, at in enumerate(places)]


@per_frame(100, 1000)
def distinct_models(owner: Owner, n: int) -> EachFrame:
    models = [
        (engine.Asset.of(engine.Model.from_triangles(*lattice(200))), at * glm.scale((0.05,) * 3))
        for at in transforms(n)
    ]
    return lambda draw: [draw.model(*pair) for pair in models]


@per_frame(100, 1000)
def distinct_materials(owner: Owner, n: int) -> EachFrame:
    box = owner.data.model(BOX)
    looks = [(at, engine.Material(constants={"Roughness": i / n})) for i, at in enumerate(transforms(n))]
    return lambda draw: [draw.model(box, at, material=material) for at, material in looks]


@per_frame(10, 100)
def materials_made_in_draw(owner: Owner, n: int) -> EachFrame:
    box, places = owner.data.model(BOX), transforms(n)
    return lambda draw: [draw.model(box, at, material=engine.Material(lighting="toon")) for at in places]


@per_frame(1000, 10000)
def mesh_remade_triangles(owner: Owner, n: int) -> EachFrame:
    mesh = lattice(n)
    return lambda draw: draw.model(engine.Asset.of(engine.Model.from_triangles(*mesh)))


@per_frame(10, 100, 1000)
def posed_models(owner: Owner, n: int) -> EachFrame:
    robot, places = owner.data.model(ROBOT), transforms(n)
    rig = engine.Rig.of(robot.value)
    return lambda draw: [
        draw.model(robot, at, pose=rig.sample("run", draw.time + i, loop=True)) for i, at in enumerate(places)
    ]


@per_frame(100, 1000)
def point_lights(owner: Owner, n: int) -> EachFrame:
    box, lamps = owner.data.model(BOX), spots(n)
    return lambda draw: (draw.model(box), [draw.light((x, 1, z)) for x, z in lamps])


@per_frame(100, 1000)
def particle_streams(owner: Owner, n: int) -> EachFrame:
    fire, fires = engine.Emitter(), spots(n, 0.5)
    return lambda draw: [draw.stream(fire, (x, 0, z)) for x, z in fires]


@per_frame(100, 1000)
def trails(owner: Owner, n: int) -> EachFrame:
    paths = [np.linspace((x, 0, z), (x, 2, z), 8) for x, z in spots(n, 0.5)]
    return lambda draw: [draw.trail(path, path + 0.2) for path in paths]


@per_frame(100, 1000)
def debug_lines(owner: Owner, n: int) -> EachFrame:
    feet = spots(n, 0.5)
    return lambda draw: [draw.line((x, 0, z), (x, 1, z)) for x, z in feet]


@per_frame(100, 1000, speedup=None)
def spot_lights(owner: Owner, n: int) -> EachFrame:
    owner.world.spawn("plane", scale=60)
    lamps = points(n, y=2)
    return lambda draw: [draw.light(lamp, direction=(0, -1, 0), cone=0.8) for lamp in lamps]


@per_frame(4, 40, speedup=None)
def shadowed_lamps_still(owner: Owner, n: int) -> None:
    owner.world.spawn_many("box", points(400), scale=0.5)
    for lamp in points(n, 4, y=2):
        owner.world.light(lamp, radius=4, shadow=True)


@per_frame(2, 8, speedup=None)
def shadowed_lamps_moving(owner: Owner, n: int) -> EachFrame:
    owner.world.spawn_many("box", points(400), scale=0.5)
    lamps = spots(n, 4)
    return lambda draw: [draw.light((x, 2 + draw.time / 9, z), radius=4, shadow=True) for x, z in lamps]


@per_frame(100, 1000, speedup=None)
def billboards(owner: Owner, n: int) -> EachFrame:
    image, places = icon(), points(n, 0.5)
    return lambda draw: [draw.billboard(image, place) for place in places]


@per_frame(100, 1000, speedup=None)
def decals(owner: Owner, n: int) -> EachFrame:
    owner.world.spawn("plane", scale=60)
    image, places = icon(), transforms(n)
    return lambda draw: [draw.decal(image, place) for place in places]


@per_frame(1, 10, speedup=None)
def cameras(owner: Owner, n: int) -> EachFrame:
    owner.world.spawn_many("box", points(400), scale=0.5)
    feeds = [(engine.View.look_at(eye, (1, 0, 2)), engine.RenderTarget((64, 64))) for eye in points(n, 5, y=9)]
    return lambda draw: [draw.camera(view, target=target) for view, target in feeds]


@per_frame(1, 10, speedup=None)
def post_passes(owner: Owner, n: int) -> EachFrame:
    grades = [engine.Material("builtin/color_grading.fx", constants={"Contrast": 1 + i / 99}) for i in range(n)]
    return lambda draw: [draw.post(grade) for grade in grades]


@per_frame(1, 8, speedup=None)
def reflection_probes(owner: Owner, n: int) -> EachFrame:
    owner.world.spawn_many("box", points(400), scale=0.5)
    probes = [engine.ReflectionProbe(center=center, size=(5, 4, 5)) for center in points(n, 6, y=2)]
    return lambda draw: [draw.probe(probe) for probe in probes]
