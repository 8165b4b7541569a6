"""`thing.release` is often handed to a timer or to `Scene.own`, and may be called after the thing has gone."""

import pytest

from engine import BasicEffect, Scene
from engine.d3d import Format, Texture2DDesc
from tests.managers.world.test_physics import make_car

TEXTURE = Texture2DDesc(4, 4, Format.R8G8B8A8_UNORM)
MAKERS = {
    "entity": lambda owner: owner.world.spawn("box"),
    "group": lambda owner: owner.world.spawn_many("box", [(0, 0, 0)]),
    "joint": lambda owner: owner.world.joint("hinge", owner.world.spawn("box", body="dynamic")),
    "vehicle": lambda owner: make_car(owner.world)[0],
    "character": lambda owner: owner.character.spawn("box"),
    "label": lambda owner: owner.text.label("Hello", (0, 0, 0)),
    "buffer": lambda owner: owner.device.create_vertex_buffer(bytes(16)),
    "texture": lambda owner: owner.device.create_texture2d(TEXTURE),
    "view": lambda owner: owner.device.create_shader_resource_view(owner.device.create_texture2d(TEXTURE)),
    "effect": lambda owner: BasicEffect(owner.device),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_release_that_was_put_off_does_nothing_once_the_thing_has_gone(owner, make):
    owner.start(first := Scene())
    thing = first.own(make(owner))
    timer = owner.time.after(0, thing.release)
    thing.release()
    owner.step()
    assert not timer.active
    owner.start(second := Scene())
    assert owner.scene.current is second
