import pytest

from tests.managers.playground import start


@pytest.fixture
def owner(tmp_path):
    """For the tests of the map, the camera and characters. The other files make their own."""
    with start(tmp_path) as owner:
        yield owner
