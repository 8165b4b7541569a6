"""Outside judges read every shader that we ship, since Mesa accepts GLSL that other drivers refuse."""

import re
import subprocess
from itertools import combinations, product
from pathlib import Path

import pytest

from engine import cResourceMgr, shader
from engine.render import STOCK_SHADERS
from engine.render.quality import PRESETS
from tests.outside import program
from tests.support import slow

GAME_SHADERS = Path(__file__).parents[2] / "assets" / "shaders"


def flag(name):
    return [{}, {name: 1}]


# The macros that the renderer sets. Each list holds alternatives.
FILM = [flag("HDR"), flag("TONE_MAPPING"), flag("NO_SRGB")]
SHADOWS = [{}, *({"SHADOW_CASCADES": len(each.cascades), "SHADOW_TAPS": each.shadow_taps} for each in PRESETS.values())]
AIR = [*FILM, flag("DISTANCE_FOG"), flag("POINT_LIGHTS"), SHADOWS]
LIGHTING = [{}, {"VERTEX_LIGHT": 1}, {"LIGHTING_PBR": 1}, {"LIGHTING_TOON": 1}, {"LIGHTING_UNLIT": 1}]
SKINS = [{}, {"INFLUENCES": 1}, {"INFLUENCES": 4}, {"INFLUENCES": 1, "MORPHS": 1}]
ALPHAS = [{}, {"ALPHA_MASK": 1}, {"ALPHA_BLEND": 1}, {"ALPHA_ADD": 1}, {"ALPHA_FADE": 1}]
MAPS = [flag(f"{name}_MAP") for name in ("BASE", "METAL", "NORMAL", "OCCLUSION", "EMISSIVE")]
SWAYS = [{}, {"SWAY": 1}, {"SWAY": 1, "STATIC_SHADOW": 1}]
PRELIT = [*AIR, SKINS, SWAYS, flag("VERTEX_EMISSIVE"), flag("DISSOLVE")]
MODEL = [*PRELIT, LIGHTING, ALPHAS, flag("DOUBLE_SIDED"), *MAPS]
LAYERS = [{}, {"DETAIL_MAP": 1}, *({"LAYER_IMAGES": count} for count in (1, 2, 3, 4))]
TERRAIN = [[{"TERRAIN": 1}], *AIR, LIGHTING, LAYERS, flag("SPLAT_MAP"), flag("PICTURE")]

CHOICES = [
    (STOCK_SHADERS / "standard.fx", MODEL),
    (STOCK_SHADERS / "standard.fx", TERRAIN),
    (STOCK_SHADERS / "shadow.fx", [SKINS, flag("SWAY"), [{}, {"ALPHA_MASK": 1}, {"ALPHA_MASK": 1, "BASE_MAP": 1}]]),
    (STOCK_SHADERS / "vertex_lit.fx", PRELIT),
    (STOCK_SHADERS / "shadow.fx", [[{"TERRAIN": 1}]]),
    (STOCK_SHADERS / "vertex_lit_terrain.fx", [*AIR, LAYERS, flag("SPLAT_MAP"), flag("PICTURE")]),
    (STOCK_SHADERS / "sky.fx", FILM),
    (STOCK_SHADERS / "grass.fx", AIR),
    (STOCK_SHADERS / "water.fx", [[{"ALPHA_BLEND": 1}], *AIR]),
    (STOCK_SHADERS / "particles.fx", [*FILM, [{}, {"DISTANCE_FOG": 1}, {"LIGHTING_UNLIT": 1}]]),
    (STOCK_SHADERS / "post.fx", [*FILM, flag("BLOOM")]),
    (GAME_SHADERS / "ground.fx", TERRAIN),
]
SHIPPED = sorted([*STOCK_SHADERS.glob("*.fx"), *GAME_SHADERS.glob("*.fx")])


def pairwise_variants(choices):
    """Macro sets in which any two alternatives of different lists meet at least once. All of them would be millions."""
    choices = [*choices, [{}]]
    alternatives = [[(axis, index) for index in range(len(each))] for axis, each in enumerate(choices)]
    unmet = {pair for first, second in combinations(alternatives, 2) for pair in product(first, second)}
    while unmet:
        chosen = list(min(unmet))
        for options in alternatives:
            if not set(options) & set(chosen):
                chosen.append(max(options, key=lambda new: sum(tuple(sorted((new, old))) in unmet for old in chosen)))
        unmet -= set(combinations(sorted(chosen), 2))
        yield {name: str(value) for axis, index in chosen for name, value in choices[axis][index].items()}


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
        assert "#extension" not in sources[-1].read_text()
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


def test_the_lists_above_name_every_macro_that_the_shaders_test():
    files = [*STOCK_SHADERS.glob("emberframe/*"), *(path for path, _ in CHOICES)]
    conditions = (line for path in files for line in re.findall(r"^#(?:if|elif) (.*)", path.read_text(), re.MULTILINE))
    tested = {name for condition in conditions for name in re.findall(r"[A-Z_]{3,}", condition)}
    listed = {name for _, choices in CHOICES for each in choices for macros in each for name in macros}
    assert tested == listed
