"""The steps of a pack, each without the cost of freezing. tests/test_install.py runs them together."""

import platform
import shutil
import subprocess
import sys
import tarfile
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import Mock

import msgspec
import pytest

from engine.base.errors import EngineError
from engine.cli.pack import spec, steps, stripping
from engine.cli.pack.archive import write_archive
from engine.cli.pack.layout import Layout
from tests.outside import link
from tests.processes import python

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux packs are stripped")


@on_linux
def test_stripped_libraries_are_smaller_and_work_and_a_game_s_own_are_untouched(tmp_path):
    packages = Path(find_spec("PIL").origin).parents[1]
    for name in ("PIL", "pillow.libs"):  # patchelf has edited these
        shutil.copytree(packages / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", "libavif*"))
    library = Path(find_spec("PIL._imaging").origin)
    own = Path(shutil.copy(library, tmp_path / "libsteam_api.so"))
    (text := tmp_path / "PIL/notes.so.txt").write_text("no library")

    stripping.strip_libraries(tmp_path)
    assert (tmp_path / "PIL" / library.name).stat().st_size < library.stat().st_size
    assert (own.read_bytes(), text.read_text()) == (library.read_bytes(), "no library")
    script = """
import io, PIL.Image
PIL.Image.new("RGB", (8, 8), "white").save(file := io.BytesIO(), "JPEG")
print(PIL.Image.open(file).getpixel((4, 4)), PIL.Image.core.__file__)"""
    assert python("-c", script, cwd=tmp_path) == f"(255, 255, 255) {tmp_path / 'PIL' / library.name}\n"


def test_checking_finds_the_decoder_of_a_model_that_is_in_the_cache(project, tmp_path):
    (project / "assets/models/flat.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    script = """
from engine.cli.checker import Checker
from engine.cli.pack.steps import check_assets
from engine.content.decoders import unused_decoders
from engine.runtime.game import load_game
from pathlib import Path
{}
print("assimp_py" in unused_decoders(), "OpenEXR" in unused_decoders())"""
    options = {"cwd": project, "EMBERFRAME_CACHE": str(tmp_path / "cache")}
    python("-c", script.format("Checker('.').check(Path('assets/models/flat.obj'))"), **options)
    assert python("-c", script.format("check_assets('.', load_game('.'))"), **options).endswith("False True\n")


@pytest.mark.parametrize(("system", "console"), [("linux", True), ("win32", False), ("darwin", False)])
def test_only_macos_gets_a_bundle_and_only_linux_a_console(tmp_path, monkeypatch, system, console):
    api, osx = Mock(), Mock()
    monkeypatch.setitem(sys.modules, "PyInstaller.building.api", api)
    monkeypatch.setitem(sys.modules, "PyInstaller.building.osx", osx)
    binaries = [("libmvec.so.1", "/lib/a", "BINARY"), ("libffi.so.8", "/lib/b", "BINARY")]
    datas = [("x-1.dist-info/direct_url.json", "/c", "DATA")]
    monkeypatch.setattr(spec, "_analyse", lambda *_: Mock(binaries=binaries, datas=datas, pure=[], scripts=[]))
    plan = spec.Plan("용의 Tale!", "용의_Tale", system, "launcher.py", [], [], [], [], {}, [])
    (tmp_path / spec.PLAN_FILE).write_bytes(msgspec.json.encode(plan))

    spec.build(tmp_path)
    assert api.EXE.call_args.kwargs["console"] == console
    assert api.COLLECT.call_args.args[1] == binaries[1:]
    assert osx.BUNDLE.called == (system == "darwin")
    if system == "darwin":
        options = osx.BUNDLE.call_args.kwargs
        assert (options["name"], options["info_plist"]["CFBundleDisplayName"]) == ("용의_Tale.app", "용의 Tale!")
        assert options["bundle_identifier"].replace(".", "").replace("-", "").encode().isalnum()


def test_a_bundle_is_signed_again_and_a_bad_signature_stops_the_pack(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "run", run := Mock(return_value=Mock(returncode=0)))
    steps.sign(Layout(tmp_path, "Game", "linux"))
    steps.sign(Layout(tmp_path, "Game", "darwin"))
    assert [call.args[0][1] for call in run.call_args_list] == ["--force", "--verify"]

    run.return_value = Mock(returncode=1, stderr="resource fork not allowed\n")
    with pytest.raises(EngineError, match="resource fork"):
        steps.sign(Layout(tmp_path, "Game", "darwin"))


@pytest.mark.skipif(platform.system() == "Windows", reason="Windows gets a zip file")
def test_a_bundle_s_archive_keeps_its_links(tmp_path):
    (layout := Layout(tmp_path, "Game", "darwin")).contents.mkdir(parents=True)
    link(layout.root / "Contents/Frameworks", "Resources")
    with tarfile.open(archive := write_archive(layout.root)) as tar:
        assert tar.getmember("Game.app/Contents/Frameworks").linkname == "Resources"
    assert archive.name.startswith("Game-")
