"""Outside judges read every shader that we ship, since Mesa accepts GLSL that other drivers refuse."""

import re
import subprocess
from itertools import combinations, product
from pathlib import Path

import pytest

from engine import cResourceMgr, shader
from engine.render import STOCK_SHADERS
from engine.render.gpu.macros import VARIANTS
from tests.outside import program
from tests.render.studio import CONTENT
from tests.support import slow

GAME_SHADERS = Path(__file__).parents[2] / "assets" / "shaders"

CHOICES = [
    *((STOCK_SHADERS / name, groups) for name, kinds in VARIANTS.items() for groups in kinds if groups),
    (GAME_SHADERS / "ground.fx", VARIANTS["standard.fx"][1]),
]
SHIPPED = sorted([*STOCK_SHADERS.glob("*.fx"), *GAME_SHADERS.glob("*.fx"), *CONTENT.glob("builtin/*.fx")])


def pairwise_variants(choices):
    """Macro sets in which any two alternatives of different lists meet at least once. All of them would be millions."""
    choices = [*choices, [()]]
    alternatives = [[(axis, index) for index in range(len(each))] for axis, each in enumerate(choices)]
    unmet = {pair for first, second in combinations(alternatives, 2) for pair in product(first, second)}
    while unmet:
        chosen = list(min(unmet))
        for options in alternatives:
            if not set(options) & set(chosen):
                chosen.append(max(options, key=lambda new: sum(tuple(sorted((new, old))) in unmet for old in chosen)))
        unmet -= set(combinations(sorted(chosen), 2))
        yield {name: str(value) for axis, index in chosen for name, value in choices[axis][index]}


def judge(effects, folder):
    spirv_val, glslang = program("spirv-val"), program("glslangValidator")
    passes = [each for effect in effects for technique in effect.techniques for each in technique.passes]
    shaders = {bytecode: stage for each in passes for stage, bytecode in each.shaders.items()}
    assert shaders
    sources = []
    for number, (bytecode, stage) in enumerate(shaders.items()):
        verdict = subprocess.run([spirv_val, "-"], input=bytecode, capture_output=True)
        assert (verdict.returncode, verdict.stdout + verdict.stderr) == (0, b"")
        sources.append(folder / f"{number}.{'vert' if stage == 'vs' else 'frag'}")
        sources[-1].write_text(shader.to_glsl(bytecode, version=330))
        assert sources[-1].read_text().startswith("#version 330")
        assert ": require" not in sources[-1].read_text()
    verdict = subprocess.run([glslang, *sources], capture_output=True, text=True)
    assert [line for line in verdict.stdout.splitlines() if line and line not in map(str, sources)] == []
    assert verdict.returncode == 0
    assert [warning for effect in effects for warning in effect.warnings] == []


@pytest.mark.slow
@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_each_file_passes_with_no_macros(path, tmp_path):
    judge([shader.compile_effect(path, include_dirs=[STOCK_SHADERS])], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("path", "choices"), CHOICES, ids=lambda value: getattr(value, "name", ""))
def test_every_pair_of_macros_passes(path, choices, tmp_path):
    judge([shader.compile_effect(path, macros, [STOCK_SHADERS]) for macros in pairwise_variants(choices)], tmp_path)


@pytest.mark.parametrize("quality", ["low", *(slow(name) for name in ("medium", "high"))])
def test_all_that_the_field_draws_with_passes(quality, tmp_path):
    with cResourceMgr.instance(game="ashvale", headless=True, driver="null", quality=quality) as owner:
        owner.start("field")
        owner.frame()
        shaders = owner._graphics.renderer.shaders
        keys = shaders.stale(shaders.files())
    assert GAME_SHADERS / "ground.fx" in {key.path for key in keys}
    judge([key.compile() for key in keys], tmp_path)


def test_the_renderer_s_table_names_every_macro_that_the_shaders_test():
    files = [*STOCK_SHADERS.glob("emberframe/*"), *(path for path, _ in CHOICES)]
    conditions = (line for path in files for line in re.findall(r"^#(?:if|elif) (.*)", path.read_text(), re.MULTILINE))
    tested = {name for condition in conditions for name in re.findall(r"[A-Z_]{3,}", condition)}
    listed = {name for _, choices in CHOICES for each in choices for macros in each for name, _ in macros}
    assert tested == listed
