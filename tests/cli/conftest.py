import pytest

from engine.d3d import Device, DriverError
from tests.outside import missing


@pytest.fixture(scope="session")
def opengl():
    """For tests that look at real pixels."""
    try:
        Device("gl").release()
    except DriverError as error:
        missing(str(error))
