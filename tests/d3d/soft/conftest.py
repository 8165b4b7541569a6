import pytest


@pytest.fixture(scope="module")
def driver():
    return "soft"
