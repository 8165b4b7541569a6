"""The title shows its menu first, and brings the village in behind it."""

from tests.game.staging import tap, texts


def test_the_first_frame_has_the_menu_and_has_read_only_its_words(play):
    run = play("title", steps=1)
    run.owner.screenshot()
    assert {name.rpartition(".")[2] for name in run.data.loaded} == {"toml"}
    assert "New game" in texts(run)


def test_the_village_and_the_music_come_on_a_fixed_step(play):
    run, seen = play("title"), []
    for _ in range(4):
        run.step()
        seen.append((run.map.name, bool(run.sound.played)))
    assert seen == [(None, False), (None, True), *[("maps/village.tmj", True)] * 2]


def test_a_game_can_begin_before_the_village_is_there(play):
    tap(run := play("title"), "enter")
    assert (run.scene.changing, run.map.name) == (True, None)
    run.until(lambda: run.scene.names == ("village",))
    assert run.map.name == "maps/village.tmj"
