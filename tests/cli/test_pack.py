"""What stops a pack early. tests/test_install.py packs a game and launches it."""

import sys

import pytest

from engine.cli import main


@pytest.fixture
def refusal(project, monkeypatch, capsys):
    def pack(*arguments):
        monkeypatch.chdir(project)
        assert main(["pack", *arguments]) == 1
        return capsys.readouterr().err

    return pack


def test_every_bad_asset_is_named_and_nothing_is_packed(project, refusal):
    (project / "assets/models/gem.glb").write_bytes(b"glTF")
    (project / "assets/shaders/gem.fx").write_text("float x = ;")
    said = refusal()
    assert all(part in said for part in ("gem.glb", "gem.fx:1:11", "mend 2 assets"))
    assert not (project / "dist").exists()


def test_an_asset_that_only_the_code_names_must_be_there(project, refusal):
    (project / "assets/models/gem.glb").unlink()
    assert "models/gem.glb" in refusal()


def test_a_shader_is_compiled_as_the_game_draws_it(project, refusal):
    shader = project / "assets/shaders/gem.fx"
    shader.write_text(shader.read_text() + "\n#if HDR\n#error only on better presets\n#endif\n")
    assert "only on better presets" in refusal()


def test_a_folder_of_the_user_s_is_not_replaced(project, refusal):
    (project / "dist/My_Game").mkdir(parents=True)
    assert "is in the way" in refusal()


def test_the_output_cannot_lie_among_the_assets(refusal):
    assert "lies in the asset folder" in refusal("-o", "assets/out")


def test_pyinstaller_is_asked_for(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "PyInstaller", None)
    assert "pip install pyinstaller" in refusal()
