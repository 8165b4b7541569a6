import pytest

from engine import Level, MapObject, Shape


def watch(owner, target):
    calls = []
    owner.map.watch(target, lambda thing: calls.append(f"+{thing.name}"), lambda thing: calls.append(f"-{thing.name}"))
    return calls


@pytest.mark.parametrize(
    "gate",
    [
        lambda z: Shape.box((0, z), (40, 0.02)),
        lambda z: Shape.circle((0.01, z), 0.02),
        lambda z: Shape.polygon([(-9, z), (9, z), (9, z + 0.02)]),
    ],
)
@pytest.mark.parametrize("speed", [30, 300])
def test_a_fast_character_sets_off_every_thin_trigger_in_order(owner, gate, speed):
    gates = [MapObject(gate(20 + n * 1.3), str(n), "trigger") for n in range(20)]
    owner.map.use(Level.flat(200, gates[::-1]))
    car = owner.character.spawn(None)
    car.body.acceleration = 1e5
    calls = watch(owner, car)
    for _ in range(3000 // speed):
        car.move((0, speed))
        owner.step()
    assert calls == [f"{sign}{n}" for n in range(20) for sign in "+-"]


def test_a_teleport_sets_off_nothing_on_the_way(owner):
    owner.map.use(Level.flat(40, [MapObject(Shape.box((0, 0.7), (9, 0.1)), "gate", "trigger")]))
    hero, point = owner.character.spawn(None), [0, 0]
    calls = [watch(owner, hero), watch(owner, point)]
    owner.step()
    hero.teleport((0, 1))
    point[1] = 9
    owner.step()
    hero.position = (0, 0, -5)
    owner.step()
    assert calls == [[], []]


def test_a_trigger_has_a_top_and_a_raised_one_a_bottom(owner):
    low = MapObject(Shape.circle((0, 0), 2), "low", "trigger", height=1)
    high = MapObject(Shape.circle((0, 0), 2), "high", "trigger", height=0.01, elevation=10)
    owner.map.use(Level.flat(40, [low, high]))
    faller = owner.character.spawn(None, (0, 30, 0))
    calls = watch(owner, faller)
    owner.step(10)
    assert calls == []
    owner.step(120)
    faller.jump()
    owner.step(20)
    assert calls == ["+high", "-high", "+low", "-low"]


def test_the_mouth_of_a_concave_trigger_is_outside_it(owner):
    nook = Shape.polygon([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)])
    owner.map.use(Level.flat(40, [MapObject(nook, "nook", "trigger")]))
    place = [1.5, 3.5]
    calls = watch(owner, place)
    for place[1] in (3.5, 1.6, 3.5):
        owner.step()
    assert calls == []


def test_a_watcher_sees_what_is_added_or_loaded_round_it_and_what_it_walks_up_to(owner):
    owner.map.use(Level.flat(99, [MapObject(Shape.circle((30, 0), 1), "far", "trigger")]))
    point, pad = [0, 0], MapObject(Shape.circle((0, 0), 1), "pad", "trigger")
    calls = watch(owner, point)
    for change in owner.map.add, owner.map.remove:
        owner.step()
        change(pad)
    for point[0] in range(33):
        owner.step()
    owner.map.use(Level.flat(99, [MapObject(Shape.circle((32, 0), 1), "new", "trigger")]))
    owner.step()
    assert calls == ["+pad", "-pad", "+far", "-far", "+new"]
