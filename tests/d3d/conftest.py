import pytest

from engine.d3d import Device
from tests.d3d.rig import Rig, open_gl


@pytest.fixture(scope="module")
def shared_rig():
    """One device for a file of tests, as a new one would have to compile every shader again."""
    with open_gl() as device:
        yield Rig(device)


@pytest.fixture
def rig(shared_rig):
    shared_rig.reset()
    yield shared_rig
    assert shared_rig.device._driver._host.enter().GetError() == 0


@pytest.fixture
def null():
    with Device("null") as device:
        yield Rig(device)
