import pytest

from engine.d3d import Device
from tests.render.studio import Studio


@pytest.fixture(scope="module")
def device(any_driver):
    with Device(any_driver) as device:
        yield device


@pytest.fixture
def studio(device, tmp_path, caplog):
    """A test that leaks an object or makes the debug layer warn fails."""
    studio = Studio(device, tmp_path)
    yield studio
    studio.release()
    assert device.live_objects() == []
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "WARNING"] == []
