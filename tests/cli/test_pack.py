"""What stops a pack early. tests/test_install.py packs a game and launches it."""

import subprocess
import sys


def refusal(project, *arguments, before=""):
    script = f"import sys; {before}from engine.cli import main; sys.exit(main(sys.argv[1:]))"
    command = [sys.executable, "-c", script, "pack", *arguments]
    result = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_every_bad_asset_is_named_and_nothing_is_packed(project):
    (project / "assets/models/gem.glb").write_bytes(b"glTF")
    (project / "assets/shaders/gem.fx").write_text("float x = ;")
    said = refusal(project)
    assert all(part in said for part in ("gem.glb", "gem.fx:1:11", "mend 2 assets"))
    assert not (project / "dist").exists()


def test_an_asset_that_only_the_code_names_must_be_there(project):
    (project / "assets/models/gem.glb").unlink()
    assert "models/gem.glb" in refusal(project)


def test_a_shader_is_compiled_as_the_game_draws_it(project):
    shader = project / "assets/shaders/gem.fx"
    shader.write_text(shader.read_text() + "\n#if HDR\n#error only on better presets\n#endif\n")
    assert "only on better presets" in refusal(project)


def test_a_folder_of_the_user_s_is_not_replaced(project):
    (project / "dist/My_Game").mkdir(parents=True)
    assert "is in the way" in refusal(project)


def test_the_output_cannot_lie_among_the_assets(project):
    assert "lies in the asset folder" in refusal(project, "-o", "assets/out")


def test_pyinstaller_is_asked_for(project):
    assert "pip install pyinstaller" in refusal(project, before="sys.modules['PyInstaller'] = None; ")
