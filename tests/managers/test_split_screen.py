import numpy as np
import pytest

from engine import Environment, FreedError, Material, Scene
from tests.managers.playground import near
from tests.support import enter, leave, shown


def two_views(owner):
    cameras = owner.camera.split(2)
    for camera, x in zip(cameras, (0, 200), strict=True):
        camera.fixed((x, 1, -5), (x, 1, 0))
    return cameras


@pytest.mark.parametrize("side_by_side", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_the_viewports_tile_a_picture_of_an_odd_size(owner, count, side_by_side):
    cameras = owner.camera.split(count, side_by_side=side_by_side)
    owner.camera.resize((101, 57))
    covered = np.zeros((57, 101), int)
    for x, y, width, height in (camera.viewport for camera in cameras):
        covered[y : y + height, x : x + width] += 1
    assert (len(cameras), cameras[0], owner.camera.size) == (count, owner.camera, (101, 57))
    assert (covered == 1).all()


@pytest.mark.parametrize("count", [0, 5, 1.5, "2"])
def test_a_count_that_does_not_fit_is_refused(owner, count):
    with pytest.raises(ValueError, match="1 to 4 parts"):
        owner.camera.split(count)


def test_each_camera_follows_and_projects_for_itself(owner):
    top, bottom = two_views(owner)
    car = owner.world.spawn("box", (200, 1, 0))
    bottom.follow(car, 5, height=0, pitch=0, smoothing=0)
    car.z = 3
    owner.step()
    assert (*top.position, *bottom.position) == near(0, 1, -5, 200, 1, -2)
    assert (*top.to_screen((0, 1, 0)), *bottom.to_screen(car.position)) == near(320, 90, 320, 270)
    assert owner.camera.pick((320, 270)).entity is car


def test_a_split_belongs_to_its_scene(owner):
    _, bottom = enter(owner, lambda: two_views(owner))
    enter(owner, lambda: None, overlay=True)
    assert owner.camera.viewport.height == 180
    enter(owner, lambda: None)
    assert owner.camera.viewport.height == 360
    leave(owner)
    leave(owner)
    assert (owner.camera.viewport.height, bottom.position.x) == (180, 200)
    leave(owner)
    assert owner.camera.viewport.height == 360
    with pytest.raises(FreedError, match="camera 2 of a split screen"):
        bottom.snap()


def test_splitting_again_frees_the_other_cameras(owner):
    _, bottom = two_views(owner)
    assert owner.camera.split(1) == [owner.camera]
    with pytest.raises(FreedError):
        bottom.snap()


def test_a_label_shows_in_each_part_that_sees_it(owner):
    _, bottom = two_views(owner)
    owner.text.label("Here", (0, 1, 0))
    assert shown(owner) == ["Here"]
    bottom.fixed((0, 1, 5), (0, 1, 0))
    assert shown(owner) == ["Here", "Here"]


def test_a_sound_is_heard_from_the_nearest_camera(play):
    owner = play(Scene()).owner
    two_views(owner)
    owner.step()
    owner.sound.play("hit", at=(195, 1, -5))
    assert owner.sound.played[-1].pan < -0.5


def test_each_part_shows_its_own_view_on_the_main_layers(play):
    class Boxes(Scene):
        def enter(self):
            two_views(self.owner)
            for x, color in ((0, "red"), (200, "blue")):
                self.owner.world.spawn("box", (x, 1, 0), color=color, material=Material(lighting="unlit", layer=3))

        def draw(self, draw, alpha):
            draw.layers = (0, 3)

    picture = play(Boxes(), steps=1, size=(64, 64), driver="auto").frame()
    assert picture[(16, 48), 32, :3].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_in_first_person_each_player_sees_the_other_and_not_the_inside_of_their_own_model(play):
    class Duel(Scene):
        def enter(self):
            self.owner.draw.environment = Environment.plain()
            for camera, z, color in zip(self.owner.camera.split(2), (-3, 3), ("red", "blue"), strict=True):
                player = self.owner.character.spawn("builtin/box.glb", (0, z), scale=2)
                player.color, player.material = color, Material(lighting="unlit", double_sided=True)
                camera.first_person(player, height=0.5, yaw=0 if z < 0 else np.pi)

    picture = play(Duel(), steps=1, size=(64, 64), driver="auto").frame()
    assert picture[(16, 48), 32, :3].tolist() == [[0, 0, 255], [255, 0, 0]]
