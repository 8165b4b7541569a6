import numpy as np
import pytest

from game.rules.dungeon_level import centre
from game.rules.maze import make_maze
from tests.game.staging import stand_by, tap, texts, visit


def flood(walls, start):
    reached, before = np.zeros_like(walls), 0
    reached[start] = True
    while (count := reached.sum()) > before:
        reached |= ~walls & sum(np.roll(reached, shift, axis) for shift in (1, -1) for axis in (0, 1)).astype(bool)
        before = count
    return reached


def test_in_every_maze_the_door_bars_the_stairs_and_nothing_else():
    for seed in range(100):
        maze = make_maze(seed)
        locked = maze.walls.copy()
        locked[maze.door] = True
        assert np.argwhere(~locked & ~flood(locked, maze.start)).tolist() == [list(maze.stairs)]
        assert flood(maze.walls, maze.start)[maze.stairs]
        assert not locked[maze.key]
        assert len(maze.passages) > 5 + 2 * 4, "too few rooms for each kind of lair"


def test_the_seed_decides_the_maze(play):
    first, again, other = (play("dungeon", seed=seed).current.maze.walls for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize("keys", [0, 1])
def test_the_door_opens_only_to_the_key(play, keys):
    run = visit(play, "dungeon", "door", items={"sword": 1, "key": keys})
    area = run.current
    start = area.hero.place
    stand_by(run, area.goal())
    tap(run, "interact")
    assert (run.map.path(start, centre(area.maze.stairs)) is not None) == bool(keys)
    assert any("locked" in text for text in texts(run)) == (not keys)
    assert area.journal.owns("key") == 0


def test_a_chest_pays_once(play):
    run = visit(play, "dungeon")
    area = run.current
    chests = len(area.interactables)
    stand_by(run, area.interactables[0].place)
    tap(run, "interact", "interact")
    run.step(60)
    assert area.journal.owns("coin") == 40
    assert len(visit(play, "dungeon", chests=area.progress.chests).current.interactables) == chests - 1


def test_foes_behind_walls_sleep_on(play):
    run = play("dungeon", seed=1)
    run.mob.spawn("imp", centre(run.current.maze.passages[:12]))
    run.step(12)
    mobs, hero = run.mob.columns, run.current.hero.place
    hidden = ~run.map.can_see(mobs["position"], hero, eye_height=1.2) & (
        np.linalg.norm(mobs["position"] - hero, axis=1) < 12
    )
    assert hidden.any()
    assert not mobs["alert"][hidden].any()
