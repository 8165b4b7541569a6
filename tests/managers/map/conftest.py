import pytest

from tests.managers.playground import start


@pytest.fixture
def owner(tmp_path):
    with start(tmp_path) as owner:
        yield owner
