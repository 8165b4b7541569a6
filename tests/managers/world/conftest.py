import pytest

from tests.content.gltf_files import GltfFile
from tests.support import headless


def write_house(folder, door_at=(2, 0, 0), extra=None):
    """A wall that fills x from -1 to 1 at z = 0, and a door beside it, whose clip "slide" lifts it 3 m in a second."""
    file = GltfFile(folder)
    quad = [[-1, 0, 0], [1, 0, 0], [1, 2, 0], [-1, 0, 0], [1, 2, 0], [-1, 2, 0]]
    file.mesh(node={"name": "wall"}, POSITION=quad)
    x, y, z = door_at  # glTF's x is ours mirrored
    door = file.mesh(node={"name": "door", "translation": [-x, y, z], "children": [2]}, POSITION=quad)
    file.add("nodes", name="knob", translation=[0, 1, 0])
    if extra:
        file.add("nodes", name=extra)
    file.clip(door, "translation", [0, 1], [[-x, y, z], [-x, y + 3, z]], name="slide")
    file.write("house.glb")


@pytest.fixture
def owner(tmp_path):
    write_house(tmp_path)
    with headless(assets=tmp_path, size=(320, 180), user_dir=tmp_path / "user") as owner:
        yield owner


@pytest.fixture
def world(owner):
    return owner.world


@pytest.fixture
def space(world):
    """A world with no ground and no gravity."""
    world.set_ground(None)
    world.gravity = (0, 0, 0)
    return world
