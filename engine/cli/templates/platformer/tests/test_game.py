"""Run these with `pytest`. `play` starts a scene with no window and no clock, so a seed decides all that happens."""

from bot import play_to_the_star

from game import LIVES, Progress


def start(play, seed=0):
    """Take the title's first button: Continue if there is a save, and else New game."""
    run = play("sky", seed=seed, steps=1)
    run.press("enter")
    run.step(60)
    return run, run.current


def test_a_bot_wins_and_its_time_is_kept(play):
    run, sky = start(play, seed=3)
    play_to_the_star(run)
    run.until_scene("TitleScreen")
    progress = sky.progress
    assert progress.lives == LIVES
    assert progress.checkpoint != "start"
    assert len(progress.coins) > 10

    _, again = start(play)
    assert (again.save.best_seconds, again.progress.checkpoint) == (progress.seconds, "start")


def test_a_fall_costs_a_life_and_the_last_ends_the_game(play):
    run, sky = start(play)
    run.key.press("move_down")
    run.until(lambda: sky.progress.lives == LIVES - 1)
    run.until(lambda: sky.playing)
    assert sky.hero.fox.y > -1
    run.until_scene("TitleScreen", limit=2000)
    assert sky.progress.lives == 0


def test_a_game_continues_from_its_checkpoint(play):
    run, sky = start(play)
    run.press("move_up", steps=35)
    place = run.owner.world.find("checkpoint").world_position
    sky.hero.fox.teleport(place)
    run.step(5)
    coins = sky.progress.coins

    _, again = start(play)
    assert round(again.hero.fox.z) == round(place.z)
    assert {coin.name for coin in again.coins if not coin.visible} == coins != set()


def test_a_checkpoint_that_the_level_has_lost_leads_to_the_start(play):
    _, sky = start(play)
    place = sky.hero.fox.position
    sky.store(Progress(checkpoint="removed"))
    _, again = start(play)
    assert (again.progress.checkpoint, again.hero.fox.position) == ("removed", place)


def test_a_slab_falls_and_comes_back(play):
    run, sky = start(play)
    slab = sky.slabs[0]
    home = slab.world_position
    sky.hero.fox.teleport(home + (0, 1, 0))
    run.until(lambda: slab.y < home.y - 5)
    run.until(lambda: slab.world_position == home)
