import shutil
import time

import numpy as np
import pytest
from PIL import Image

from engine import Material, Scene
from engine.platform.events import ButtonChanged
from game import ASSETS
from tests.outside import link
from tests.processes import wait_for
from tests.support import slow

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def effect(color, head=""):
    body = color if isinstance(color, str) else f"float3{color} / 255.0"
    return f"""{head}
        float4 VS(uint id : SV_VertexID) : SV_Position {{ return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0, 1); }}
        float4 PS() : SV_Target {{ return float4({body}, 1); }}
        technique Fill {{ pass {{ VertexShader = compile vs_5_0 VS(); PixelShader = compile ps_5_0 PS(); }} }}
    """


class Filled(Scene):
    def __init__(self, **constants):
        self._material = Material(shader="fill.fx", constants=constants)

    def draw(self, draw, alpha):
        draw.environment.sky = False
        draw.post(self._material)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "fill.fx").write_text(effect(RED))
    return tmp_path / "fill.fx"


@pytest.fixture
def start(play, tmp_path):
    def start(scene=None, driver="auto"):
        run = play(scene or Filled(), dev=True, assets=tmp_path, driver=driver, size=(200, 200))
        run.owner.frame()
        return run

    return start


def color(run):
    return tuple(run.frame()[0, 0, :3])


def errors(run):
    return run.owner._dev.reloader.errors


def soon(run, condition):
    """The compile process takes wall-clock time, so this waits by the clock and not by steps."""

    def holds():
        run.owner.frame()
        return condition()

    wait_for(holds, lambda: errors(run))


def truncate_then_write(run, path, text):
    path.write_text("")
    soon(run, lambda: errors(run))
    path.write_text(text)


def write_then_rename(run, path, text):
    path.with_suffix(".tmp").write_text(text)
    path.with_suffix(".tmp").replace(path)


def delete_then_create(run, path, text):
    path.write_text(effect(BLUE))
    soon(run, lambda: color(run) == BLUE)
    path.unlink()
    soon(run, lambda: errors(run))
    path.write_text(text)


def burst(run, path, text):
    for level in range(20):
        path.write_text(effect((level, 0, 255)) if level % 3 else "half a sa")
        run.owner.frame()
        time.sleep(0.004 * level % 0.03)
    path.write_text(text)


def replace_by_a_link(run, path, text):
    (real := path.with_name("real.fx")).write_text(effect(BLUE))
    path.unlink()
    link(path, real)
    soon(run, lambda: color(run) == BLUE)
    write_then_rename(run, real, text)


def include_that_comes_later(run, path, text):
    path.write_text('#include "later/part.hlsli"')
    soon(run, lambda: errors(run))
    path.with_name("later").mkdir()
    path.with_name("later").joinpath("part.hlsli").write_text(effect(BLUE))
    soon(run, lambda: color(run) == BLUE)
    path.with_name("later").joinpath("part.hlsli").write_text(text)


def in_place(run, path, text):
    path.write_text(text)


def with_bom_and_crlf(run, path, text):
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")


@pytest.mark.parametrize(
    "save",
    [
        truncate_then_write,
        write_then_rename,
        *map(slow, [in_place, delete_then_create, burst, with_bom_and_crlf, replace_by_a_link]),
        slow(include_that_comes_later),
    ],
)
def test_every_way_of_saving_works(start, path, save):
    run = start()
    assert color(run) == RED
    save(run, path, effect(GREEN))
    soon(run, lambda: color(run) == GREEN and not run.owner._dev.reloader.busy)
    assert errors(run) == []


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (effect("float3(0, 1, oops)"), "fill.fx:3:"),
        (effect(GREEN).replace("PS()", "PS(float2 uv : TEXCOORD7)", 1).replace("/ 255.0", "* uv.x"), "TEXCOORD7"),
        slow(effect(GREEN).replace("uint id : SV_VertexID", "uint id : BLENDINDICES5"), "BLENDINDICES5"),
        slow("float x;", "no technique"),
    ],
    ids=["a typo", "stages that do not link", "an input that the mesh lacks", "no technique"],
)
def test_an_error_shows_until_it_is_fixed_and_the_last_good_shader_stays(start, path, caplog, broken, message):
    run = start()
    path.write_text(broken)
    soon(run, lambda: errors(run))
    assert color(run) == RED
    assert message in caplog.text
    assert message in " ".join(run.owner.draw.sprites.texts())
    path.write_text(effect(GREEN))
    soon(run, lambda: color(run) == GREEN)
    assert run.owner.draw.sprites.texts() == []


def test_a_shader_that_is_broken_from_the_start_can_be_fixed(start, path):
    path.write_text(effect("oops"))
    run = start()
    soon(run, lambda: errors(run))
    path.write_text(effect(GREEN))
    soon(run, lambda: color(run) == GREEN)


def test_constants_keep_their_values_when_the_layout_changes(start, path):
    path.write_text(effect("float3(level, 0, 0)", "float level;"))
    run = start(Filled(level=1.0))
    path.write_text(effect("float3(0, level, added.z)", "float4 added = 0.2; float level;"))
    soon(run, lambda: color(run) == (0, 255, 51))


def test_a_killed_compile_process_is_replaced(start, path):
    run = start()
    process = run.owner._dev.reloader._compiler._process
    process.kill()
    process.wait()
    path.write_text(effect(GREEN))
    soon(run, lambda: color(run) == GREEN)


def test_a_texture_reloads_and_keeps_its_last_good_pixels(start, tmp_path):
    class Poster(Scene):
        def enter(self):
            self._image = self.owner.data.image("poster.png")

        def draw(self, draw, alpha):
            draw.sprites.image(self._image, (-5, -5, 50, 50))

    Image.new("RGB", (2, 2), RED).save(poster := tmp_path / "poster.png")
    run = start(Poster())
    poster.write_bytes(poster.read_bytes()[:40])
    soon(run, lambda: errors(run))
    assert color(run) == RED
    Image.new("RGB", (4, 4), GREEN).save(poster)
    soon(run, lambda: color(run) == GREEN and not errors(run))


def test_the_field_s_other_assets_and_the_options_reload(start, tmp_path, user_dir):
    def edit(name, old, new):
        (tmp_path / name).write_text((tmp_path / name).read_text("utf-8").replace(old, new), "utf-8")

    shutil.copytree(ASSETS, tmp_path, dirs_exist_ok=True)
    run = start("field", "null")
    imp, sound, model = run.mob.get(run.mob.living("imp")[0]), run.sound.load("hit"), run.data.model("models/imp.glb")
    seconds, triangles = sound.seconds, model.value.triangle_count
    edit("data/mobs.csv", "imp.glb,24,3,", "imp.glb,24,9,")
    edit("text/en.toml", "{count} kills", "{count} slain")
    edit("maps/field.tmj", '"mobs"', '"meadow"')
    shutil.copy(tmp_path / "sounds/hero_death.wav", tmp_path / "sounds/hit.wav")
    shutil.copy(tmp_path / "models/brute.glb", tmp_path / "models/imp.glb")
    (user_dir / "options.toml").write_text("[audio]\nmusic = 0.25\n")
    soon(run, lambda: imp.kind.speed == 9 and "0 slain" in run.owner.draw.sprites.texts())
    soon(run, lambda: sound.seconds != seconds and model.value.triangle_count != triangles)
    soon(run, lambda: "meadow" in [thing.name for thing in run.map.objects()] and run.option["audio.music"] == 0.25)

    edit("data/mobs.csv", "imp.glb,24,9,", "imp.glb,24,fast,")
    soon(run, lambda: errors(run))
    assert ("speed" in errors(run)[0], imp.kind.speed) == (True, 9)


def test_the_developer_s_keys(start, path, tmp_path, monkeypatch):
    def press(key):
        run.owner._graphics._synthetic_events += [ButtonChanged(key, True), ButtonChanged(key, False)]
        run.owner.frame()
        run.owner.frame()

    monkeypatch.chdir(tmp_path)
    run = start()
    press("f5")
    press("f6")
    assert run.time.steps == 2
    press("f3")
    assert {"draw calls", "live objects", "mob", "pass: post", "paused"} <= set(run.owner.draw.sprites.texts())
    press("f12")
    with Image.open("screenshots/0001.png") as picture:
        assert (np.asarray(picture) == RED).all()
    press("f5")
    assert run.time.steps == 4
