import pytest

from engine.d3d import Device
from tests.d3d.rig import Rig


@pytest.fixture(scope="module")
def shared_rig(driver):
    """One device for a file of tests, as a new one would have to compile every shader again."""
    with Device(driver) as device:
        yield Rig(device)


@pytest.fixture
def rig(shared_rig):
    shared_rig.reset()
    yield shared_rig
    if shared_rig.device.driver == "gl":
        gl = shared_rig.device.backend._gl
        gl.make_current()
        assert gl.ctx.error == "GL_NO_ERROR"


@pytest.fixture
def compute(rig):
    """The rig, for a test that needs `features.compute`."""
    if not rig.device.features.compute:
        pytest.skip(f"{rig.device.renderer} has no compute shaders")
    return rig


@pytest.fixture
def gl_rig():
    with Device("gl") as device:
        yield Rig(device)


@pytest.fixture
def null():
    with Device("null") as device:
        yield Rig(device)
