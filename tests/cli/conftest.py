import pytest

from engine.cli import main


@pytest.fixture
def project(tmp_path):
    """A folder that `emberframe new` has filled."""
    assert main(["new", str(tmp_path / "my_game")]) == 0
    return tmp_path / "my_game"
