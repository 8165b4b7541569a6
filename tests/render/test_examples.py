"""The manual's examples of views and passes."""

from runpy import run_path

import numpy as np
import pytest

from engine import Asset, Image, Material, Scene
from tests.processes import ROOT
from tests.test_docs import run_blocks

EXAMPLES = ROOT / "docs" / "examples"


@pytest.mark.parametrize(
    ("name", "scene"),
    [("outline", "Outlined"), ("mirror", "Mirror"), ("split_screen", "SplitScreen"), ("minimap", "Minimap")],
)
@pytest.mark.slow
def test_each_example_is_short_and_looks_as_it_did(play, golden, name, scene):
    assert sum(len(file.read_text().splitlines()) for file in EXAMPLES.glob(f"{name}.*")) < 40
    run = play(run_path(EXAMPLES / f"{name}.py")[scene](), steps=2, size=(320, 180), assets=EXAMPLES, quality="low")
    golden.check(name, run.frame(), strays=60)


@pytest.mark.parametrize("shape", ["box", "cylinder", "sphere", "cone"])
def test_a_texture_lies_upright_on_each_built_in_shape(play, shape):
    rows = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], "u1")
    painted = Material(textures={"BaseMap": Asset.of(Image.from_pixels(rows))}, lighting="unlit", crisp=True)

    class Shown(Scene):
        def draw(self, draw, alpha):
            draw.environment.sky = draw.environment.shadows = False
            draw.model(self.owner.data.model(f"builtin/{shape}.glb"), material=painted)

    run = play(Shown(), size=(64, 64), driver="auto")
    run.owner.camera.fixed((0, 0.5, 2), (0, 0.5, 0))
    run.step()
    assert run.frame()[26:39:12, 29:35:5, :3].tolist() == rows.tolist()


@pytest.mark.parametrize("page", ["managers/camera", "passes", "lighting", "rendering"])
def test_the_manual_s_scenes_draw(play, page):
    names = run_blocks(ROOT / "docs" / f"{page}.md", owner=play(Scene()).owner)
    scenes = [each for each in names.values() if isinstance(each, type) and Scene in each.__bases__]
    assert scenes
    for scene in scenes:
        owner = play(scene(), size=(64, 36)).owner
        owner.frame()
        assert owner.device.context.draw_calls
