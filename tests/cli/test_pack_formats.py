"""A game that needs every optional part is packed with all of them, and draws what it drew before."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from PIL import Image

from engine.platform.system_fonts import system_face
from tests import packs
from tests.content.gltf_files import GltfFile
from tests.content.test_gltf_extensions import KTX2, add_draco, add_meshopt
from tests.content.test_hdr_images import exr
from tests.outside import missing
from tests.processes import run
from tools.fuzz.fbx_files import FbxBuilder
from tools.fuzz.workbooks import workbook, worksheet

GAME = """
from dataclasses import dataclass
from pathlib import Path

import engine

VIGNETTE = engine.Material(shader="shaders/vignette.frag")


@dataclass
class Sign:
    id: str
    words: str


class Gallery(engine.Scene):
    def step(self, dt):
        if self.owner.time.steps == 150:  # later than `pack` looks, so that only the assets tell what is needed
            self.fill()

    def fill(self):
        import pygame
        from PIL import ImageFont

        pygame.font.init()
        assert pygame.font.Font(None, 20).size("x")[0] and ImageFont.load_default(20).getlength("x")
        owner = self.owner
        owner.camera.fixed((0, 2, -6), (0, 1, 0))
        for x, name in enumerate(["draco.glb", "meshopt.glb", "crate.fbx"]):
            owner.world.spawn(f"models/{name}", (x * 2 - 3, 0, 0), yaw=x * 2)
        owner.world.spawn("box", (2, 3, 0), body="dynamic")
        self.images = [owner.data.image(f"images/{name}") for name in ("basis.ktx2", "sky.exr", "photo.webp")]
        self.signs = owner.data.table("signs")
        owner.text.font("fonts/arabic.ttf", default=True)
        owner.sound.play("beep")

    def draw(self, draw, alpha):
        draw.post(VIGNETTE)
        if hasattr(self, "images"):
            for x, image in enumerate(self.images):
                draw.sprites.image(image, (x * 50, 0, 48, 48))
            draw.sprites.text(self.signs.value["hello"].words, (10, 60), size=40, wrap=600)


ASSETS = Path(__file__).parent / "assets"
GAME = engine.Game("Every Format", scenes={"gallery": Gallery}, assets=[ASSETS], schemas={"signs": Sign})
"""
VIGNETTE = """#version 330
uniform sampler2D Scene;
in vec2 uv;
out vec4 color;
void main() { color = texture(Scene, uv) * vec4(vec3(1.2 - distance(uv, vec2(0.5))), 1.0); }
"""


def write_assets(assets):
    for name in ("models", "images", "data", "fonts", "sounds", "shaders", ".git"):
        (assets / name).mkdir(parents=True)
    add_draco(draco := GltfFile(assets / "models"))
    draco.write("draco.glb")
    add_meshopt(meshopt := GltfFile(assets / "models"), "EXT_meshopt_compression")
    meshopt.write("meshopt.glb")
    crate = FbxBuilder(UnitScaleFactor=100)
    crate.triangle(crate.node("crate", "Mesh"), np.eye(3).tolist())
    (assets / "models/crate.fbx").write_bytes(crate.binary())
    shutil.copy(KTX2 / "uastc.ktx2", assets / "images/basis.ktx2")
    (assets / "images/sky.exr").write_bytes(exr({"RGB": np.full((4, 8, 3), (0.1, 0.4, 2), np.float32)}))
    Image.new("RGB", (8, 8), "orange").save(assets / "images/photo.webp")
    rows = [["id", "words"], ["hello", "مرحبا بالعالم 123 hello"]]
    (assets / "data/signs.xlsx").write_bytes(workbook({"signs": worksheet(rows)}))
    shutil.copy((system_face("م", "ar") or missing("no font has Arabic")).source, assets / "fonts/arabic.ttf")
    soundfile.write(assets / "sounds/beep.mp3", np.sin(np.arange(9000) / 9) / 2, 44_100)
    (assets / "shaders/vignette.frag").write_text(VIGNETTE)
    (assets / ".git/config").write_text("the author's")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the paths are those of a Linux pack")
def test_nothing_that_the_game_needs_is_left_out(tmp_path, opengl):
    write_assets((home := tmp_path / "home") / "assets")
    (home / "game.py").write_text(GAME, "utf-8")
    emberframe = [sys.executable, "-P", "-c", "import sys, engine.cli; sys.exit(engine.cli.main())"]
    flags = ["--headless", "--driver", "gl", "--size", "320x180", "--frames", "170", "--screenshot"]
    run(*emberframe, "play", ".", *flags, tmp_path / "before.png", cwd=home)  # which also fills the cache of models
    run(*emberframe, "pack", "-o", tmp_path / "dist", cwd=home)
    shutil.rmtree(home)

    root = tmp_path / "dist/Every_Format"
    bare = {"HOME": str(tmp_path), "PATH": "", "EMBERFRAME_FONTS": os.devnull}
    done = subprocess.run([root / root.name, *flags, tmp_path / "after.png"], env=bare, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    before, after = (np.asarray(Image.open(tmp_path / f"{name}.png")) for name in ("before", "after"))
    assert np.array_equal(before, after)
    assert not list(root.rglob(".git"))
    packs.check_licenses(root)
