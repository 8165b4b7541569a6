"""What a launch with warm caches may import. Importing is most of its time, so a feature loads on first use."""

import ast
import os

import pytest

from tests.processes import ROOT, python

_LIST_MODULES = "\nimport sys; print('\\n', *sys.modules)"
_BOX = """
from engine import cResourceMgr
owner = cResourceMgr.instance(headless=True, driver="gl")
owner.world.spawn("box")
owner.frame()
"""
_MENU = """
from engine import cResourceMgr
cResourceMgr.instance(game="ashvale", headless=True, driver="gl").run(frames=1)
"""
_COMMAND = "import engine.cli; engine.cli.main({!r})"

COMPILERS = (
    *(f"engine.shader.{part}" for part in ("hlsl", "glsl_frontend", "ir", "spirv", "passes", "cpu", "glsl.writer")),
    "engine.d3d.soft",
)
UNUSED_BY_THE_MENU = (
    *COMPILERS,
    *("pygame", "rapier3d", "soundfile", "icu4py", "PIL", "numpy.fft", "numpy.random"),
    *(f"engine.content.{part}" for part in ("gltf", "tiled", "image_files", "sound", "tables.catalog")),
    *("engine.managers.mob.manager", "engine.managers.character.manager", "engine.world.navigation.navigator"),
    *("engine.runtime.dev", "engine.runtime.recording_file"),
)
UNUSED_BY_A_BOX = (
    *UNUSED_BY_THE_MENU,
    *("uharfbuzz", "click"),
    *("engine.managers.data.saves", "engine.render.ui.widget", "engine.runtime.screens.menu"),
)
MOST_MODULES_FOR_A_BOX = 340


def imported_by(script):
    return python("-c", script + _LIST_MODULES).splitlines()[-1].split()


def among(modules, packages):
    return [package for package in packages if package in modules]


@pytest.fixture
def warm(opengl):
    """Run a script until the caches hold all that it needs, and return what it then imports."""
    return lambda script: imported_by(script) and imported_by(script)


def test_a_box_loads_no_compiler_and_no_feature_that_it_does_not_use(warm):
    modules = warm(_BOX)
    assert among(modules, UNUSED_BY_A_BOX) == []
    assert 200 < sum(name.startswith("engine.") for name in modules) <= MOST_MODULES_FOR_A_BOX


def test_the_title_s_menu_loads_nothing_for_the_village(warm):
    assert among(warm(_MENU), (*UNUSED_BY_THE_MENU, "llvmlite", "game.scenes.area")) == []


def test_those_lists_name_modules_that_exist():
    paths = [ROOT / name.replace(".", os.sep) for name in UNUSED_BY_A_BOX if name.startswith("engine.")]
    assert [path for path in paths if not (path.is_dir() or path.with_suffix(".py").is_file())] == []


@pytest.mark.parametrize("script", ["from engine import ContentError", _COMMAND.format(["--help"])])
def test_help_and_errors_need_no_library_of_the_engine_s(script):
    assert among(imported_by(script), ("numpy", "pyglm", "moderngl", "pygame", "engine.managers")) == []


@pytest.mark.parametrize("stub", sorted(ROOT.glob("engine/**/__init__.pyi")), ids=lambda stub: stub.parent.name)
def test_a_lazy_package_gives_what_type_checkers_see(stub):
    package = __import__(".".join(stub.parent.relative_to(ROOT).parts), fromlist=["__all__"])
    (listed,) = (line.value for line in ast.parse(stub.read_bytes()).body if isinstance(line, ast.Assign))
    assert package.__all__ == sorted(ast.literal_eval(listed))
    assert [name for name in package.__all__ if not hasattr(package, name) or name not in dir(package)] == []
    with pytest.raises(AttributeError, match="no attribute 'Absent'"):
        package.Absent  # noqa: B018
