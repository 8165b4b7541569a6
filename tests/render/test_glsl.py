"""Materials and post passes in GLSL."""

import re

import numpy as np
import pytest

from engine import Asset, Material
from engine.shader import ShaderError
from tests.processes import ROOT
from tests.render.studio import BLUE, GREEN, RED, WHITE, at, model, picture

HALVES = Asset.of(picture(*[[RED] * 4] * 4, *[[BLUE] * 4] * 4))


def material(studio, text, name="own.frag", **fields):
    (studio.folder / name).write_text(text)
    return Material(shader=name, **fields)


@pytest.mark.parametrize("location", ["", "layout(location = 3)"])
def test_a_fragment_shader_alone_gets_the_mesh_the_right_way_up(studio, location):
    text = f"""#version 410
        uniform sampler2D skin; {location} in vec2 v_uv; in vec3 worldPos; out vec4 color;
        void main() {{ color = texture(skin, v_uv) + vec4(0, worldPos.x > 2.0, 0, 0); }}"""
    studio.draw.model(model(), at(2), material=material(studio, text, textures={"skin": HALVES}))
    photo = studio.shoot()
    photo.expect(RED, 1.5, 0.5)
    photo.expect((0, 1, 1), 2.5, -0.5)


@pytest.mark.parametrize("quality", ["low", "high"])
def test_the_manuals_material_is_lit_as_the_stock_one(studio, quality):
    studio.renderer.quality = quality
    text = re.search(r"```glsl\n(.*?)```", (ROOT / "docs" / "glsl.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    studio.draw.model(model(), at(-2), tint=(0, 0.5, 0))
    studio.draw.model(model(), at(2), tint=(0, 0.5, 0), material=material(studio, text, textures={"Runes": HALVES}))
    photo = studio.shoot()
    assert photo.at(2, 0.5)[1] == pytest.approx(photo.at(-2, 0.5)[1], abs=0.02)
    assert (np.argmax(photo.at(2, 0.5)), np.argmax(photo.at(2, -0.5))) == (0, 2)


def test_both_stages_in_one_file_with_the_engines_matrix(studio):
    text = """#include "emberframe.hlsli"
        uniform vec3 shift;
        #ifdef VERTEX_SHADER
        in Vertex vertex; out float height;
        void main() {
            vec3 at = Place(vertex).position + shift;
            height = at.y; gl_Position = ViewProjection * vec4(at, 1);
        }
        #else
        in float height; out vec4 color;
        void main() { color = vec4(0, height > shift.y, 0, 1); }
        #endif"""
    studio.draw.model(model(), material=material(studio, text, "own.glsl", constants={"shift": (2, 1, 0)}))
    assert studio.shoot().covered() == (1, 1, 3, 2)


def test_a_post_pass_reads_the_scene_the_right_way_up(studio):
    text = """#version 330
        uniform sampler2D Scene; in vec2 uv; out vec4 color;
        void main() { color = vec4(uv.y > 0.5 ? 1 - texture(Scene, uv).rgb : vec3(0, 1, 0), 1); }"""
    studio.draw.model(model(), at(2, 2), tint=RED)
    studio.draw.post(material(studio, text))
    photo = studio.shoot()
    for color, x, y in (((0, 1, 1), 2, 2), (WHITE, -2, 2), (GREEN, 2, -2)):
        photo.expect(color, x, y)


def test_a_shadertoy_is_a_post_pass(studio):
    text = "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, at / iResolution.xy).bgra; }"
    studio.draw.model(model(), at(2, 2), tint=RED)
    studio.draw.post(material(studio, text, "toy.glsl"))
    studio.shoot().expect(BLUE, 2, 2)


def test_an_input_that_a_mesh_lacks_is_named(studio):
    studio.draw.model(
        model(), material=material(studio, "in float heat; void main() { gl_FragColor = vec4(heat); }", "a.glsl")
    )
    with pytest.raises(ShaderError, match="nothing for the input 'heat'"):
        studio.shoot()
