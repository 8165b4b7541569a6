"""How a packed file is traced to its licence. tests/test_install.py checks every file of a real pack."""

import json
import logging
import re
import shutil
import sys
import sysconfig
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import pytest

from engine import Game
from engine.cli.pack import licenses
from engine.cli.pack.layout import Layout
from engine.cli.pack.licenses import distributions
from engine.cli.pack.licenses.components import libraries
from engine.cli.pack.licenses.tracing import UNKNOWN, Tracer
from engine.cli.pack.spec import Manifest
from engine.platform.glyphs import built_in_face
from tests.packs import licensed_files

# As the wheels for Windows and macOS, and python.org's Python for them, name their libraries.
ELSEWHERE = """
SDL2.dll SDL2_image.dll SDL2_mixer.dll SDL2_ttf.dll freetype.dll libjpeg-9.dll libmodplug-1.dll libogg-0.dll
libopus-0.dll libopusfile-0.dll libpng16-16.dll libtiff-5.dll libwebp-7.dll libwebpdemux-2.dll portmidi.dll zlib1.dll
libwavpack-1.dll libxmp.dll icudt78-f639e311.dll icuin78-1b8ca781.dll icuuc78-6cd930a0.dll msvcp140-a4c2229b.dll
scipy_openblas_64-741ecb88.dll libsndfile_x64.dll VCRUNTIME140.dll VCRUNTIME140_1.dll ucrtbase.dll libcrypto-3.dll
api-ms-win-core-file-l1-1-0.dll libssl-3.dll libffi-8.dll sqlite3.dll libSDL2-2.0.0.dylib libglib-2.0.0.dylib
libintl.8.dylib libz.1.3.1.zlib-ng.dylib libicudata.78.3.dylib libsndfile_arm64.dylib libXau.6.dylib libxcb.1.1.0.dylib
liblzma.5.dylib libopenjp2.2.5.4.dylib libcrypto.3.dylib libncursesw.5.dylib libmpdec.4.dylib libzstd.1.dylib
"""
PACKED = "assimp_py DracoPy icu4py llvmlite numpy OpenEXR pillow pygame pygame-ce rapier3d soundfile uharfbuzz"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    (home := tmp_path_factory.mktemp("game")).joinpath("assets", "fonts").mkdir(parents=True)
    return home


@pytest.fixture(scope="module")
def tracer(home):
    return Tracer("My Game", home, [home / "assets"], home / "dist")


def text_of(components):
    return "".join(text.decode() for each in components for text in each.texts.values())


def install(folder, name, fields, files):
    """Write a distribution, as pip would."""
    info = f"{name}-1.0.dist-info"
    files = {path.format(info=info): text for path, text in files.items()}
    files[f"{info}/METADATA"] = f"Name: {name}\nVersion: 1.0\n{fields}\n"
    for path, text in (files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in files)}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return metadata.Distribution.at(folder / info)


def test_each_library_inside_an_installed_wheel_has_an_entry_of_its_own(tracer):
    wheels = [each for name in PACKED.split() for each in metadata.distributions(name=name)]
    inside = [file for each in wheels for file in each.files if re.search(r"\.(dy)?libs$|_data$", file.parent.name)]
    found = {file.name: tracer.trace(Path(file.locate())) for file in inside if re.search(r"\.(so|d)", file.name)}
    assert len(found) > 10
    assert [name for name, (own, *_) in found.items() if own.name not in libraries()] == []


@pytest.mark.parametrize("name", ELSEWHERE.split())
def test_so_has_each_library_of_the_other_systems(name):
    assert sum(each.is_named(name) for each in libraries().values()) == 1


def test_each_entry_has_a_text(tracer):
    only_on_linux = {"GCC runtime", "OpenBLAS"} if sys.platform != "linux" else set()
    assert [name for name in libraries().keys() - only_on_linux if not tracer._library(name).is_covered] == []


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("pygame", "GNU LESSER GENERAL PUBLIC LICENSE"),  # which pygame keeps among its documentation
        ("json", "PYTHON SOFTWARE FOUNDATION LICENSE"),
        ("engine", "Permission is hereby granted"),
        ("fontpkg_inter", "SIL OPEN FONT LICENSE"),
        ("rapier3d", "Apache License"),  # which it only names
        ("rapier3d", "nalgebra"),
        ("uharfbuzz._harfbuzz", "Behdad Esfahbod"),
    ],
)
def test_a_module_is_traced_to_its_text(tracer, module, words):
    assert words.lower() in text_of(tracer.trace(Path(find_spec(module).origin))).lower()


def test_what_is_linked_into_libsndfile_is_credited(tracer):
    (library,) = Path(find_spec("_soundfile_data").origin).parent.glob("libsndfile*")
    assert {each.name for each in tracer.trace(library)} >= {"libsndfile", "FLAC", "LAME", "mpg123", "Vorbis"}


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="needs Debian's packages")
def test_a_library_of_the_system_gets_its_package_s_text(tracer):
    library = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "libacl.so.1")
    (found,) = tracer.trace(library)
    assert found.name == "libacl1"
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text_of([found]), "the text that the package only cites"


def test_a_font_among_the_assets_states_its_own_terms(tracer, home):
    font = Path(shutil.copy(built_in_face().source, home / "assets/fonts/Title.TTF"))
    assert "Open Font License" in text_of(tracer.trace(font))

    (silent := home / "assets/fonts/Silent.ttf").write_bytes(b"")
    assert tracer.trace(silent) == [UNKNOWN]
    (home / "assets/fonts/OFL.txt").write_text("terms")
    assert tracer.trace(silent) == [tracer.game]


def test_a_package_under_the_lgpl_stays_replaceable(tmp_path, monkeypatch):
    classifier = "Classifier: License :: OSI Approved :: GNU Lesser General Public License v3 (LGPLv3)"
    install(tmp_path, "one", classifier, {"one_file.py": ""})
    install(tmp_path, "two", "License-Expression: LGPL-2.1-or-later", {"two/a/b.py": "", "../bin/two.py": ""})
    install(tmp_path, "free", "License: MIT", {"free.py": ""})
    monkeypatch.syspath_prepend(tmp_path)
    loose = set(distributions.copyleft_packages())
    assert loose >= {"one_file", "two", "pygame"}
    assert loose.isdisjoint({"free", "numpy", ".."})


def test_a_licence_file_is_told_by_its_name():
    names = ["LICENSE", "LICENSE.thirdparty", "licence_font.txt", "Lato-OFL.txt", "COPYING.LESSER", "License.md"]
    others = ["notice.glb", "license.py", "ROFL.txt", "noticeboard.txt"]
    assert list(filter(distributions.is_license_file, names + others)) == names


def test_two_texts_of_one_name_are_both_kept(tmp_path):
    files = {"{info}/licenses/LICENSE": "ours", "it/vendor/LICENSE": "theirs", "it/license.py": "code"}
    texts = distributions.from_distribution(install(tmp_path, "it", "", files)).texts
    assert sorted(texts.values()) == [b"ours", b"theirs"]


@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
def test_the_folder_lists_every_file_and_a_file_with_no_licence_is_named(tmp_path, monkeypatch, caplog, system):
    layout, home = Layout(tmp_path / "dist", "My_Game", system), tmp_path / "home"
    install(home / "venv/site-packages", "bare", "", {"bare.py": ""})
    monkeypatch.syspath_prepend(home / "venv/site-packages")
    (home / "LICENSE").write_text("the game's terms")
    files = {"game.txt": home / "game.txt", "bare.py": home / "venv/site-packages/bare.py", "x.so": tmp_path / "x.so"}
    for path in (layout.program, *(layout.contents / name for name in (*files, "emberframe-shaders.bin"))):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    manifest = Manifest({name: str(path) for name, path in files.items()}, {"json": json.__file__})
    with caplog.at_level(logging.WARNING):
        licenses.write(layout, manifest, Game("My Game"), home)
    assert re.search(r"no licence was found for .*bare\.py, .*x\.so;", caplog.text)
    assert (layout.licenses / "My-Game/LICENSE").read_text() == "the game's terms"
    assert ("codesign" in (layout.licenses / "README.txt").read_text()) == (system == "darwin")
    found = {path.name: names for path, names in licensed_files(layout.root, layout.licenses).items()}
    assert found["game.txt"] == ["My Game"]
    assert found[layout.program.name] == ["My Game", "pyinstaller", "Python"]
    assert found["bare.py"] == found["x.so"] == []
