import sys

import numpy as np
import pytest
from PIL import Image

from engine import cResourceMgr
from engine.cli import main
from engine.runtime.preview import PixelShaderKey, Preview
from engine.shader import compile_source
from tests.processes import running, wait_for
from tests.support import pixels

WATCH = ["shader", "watch", "--headless", "--size", "40x20", "--screenshot", "s.png"]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "look.hlsl"


def test_it_feeds_what_is_declared_and_shows_what_is_returned(path):
    path.write_text("""
        cbuffer Inputs { float iTime; float2 Resolution; float4 mouse; }
        float gain = 2;
        float4 shade(float4 at : SV_Position) : SV_Target { return float4(at.y / Resolution.y, iTime * gain, HALF, 1); }
    """)
    assert main([*WATCH, "look.hlsl", "-E", "shade", "-D", "HALF=0.2", "--frames", "6"]) == 0
    assert pixels("s.png")[[0, 19], 7].tolist() == [[6, 51, 51], [249, 51, 51]]


def test_a_file_that_is_missing_or_never_compiles_fails(path, capsys):
    assert main([*WATCH, "look.hlsl"]) == 1
    path.write_text("float4 main() : SV_Target { return oops; }")
    assert main([*WATCH, "look.hlsl", "--frames", "1"]) == 1
    assert "look.hlsl:1:36: error" in capsys.readouterr().err


def test_each_good_edit_replaces_the_picture(path):
    def shader(color):
        path.write_text(f"float4 main() : SV_Target {{ return float4({color}, 1); }}")

    def shows(color):
        return path.with_name("s.png").exists() and (pixels("s.png") == color).all()

    shader("1, 0, 0")
    with running([sys.executable, "-c", "import engine.cli as c; exit(c.main())", *WATCH, "look.hlsl"]) as watch:
        wait_for(lambda: shows((255, 0, 0)))
        shader("0, 1, 0")
        wait_for(lambda: shows((0, 255, 0)))
        shader("oops")
        wait_for(lambda: watch.stderr.readline().startswith("look.hlsl:1:"))
        watch.terminate()
        assert "Traceback" not in watch.communicate()[1]
    assert shows((0, 255, 0))


def test_a_shadertoy_runs_unedited_and_the_right_way_up(path):
    Image.fromarray(np.array([[(255, 0, 0)], [(0, 0, 255)]], np.uint8).repeat(10, axis=0)).save("photo.png")
    path.with_name("toy.glsl").write_text("""
        uniform float gain;
        void mainImage(out vec4 fragColor, in vec2 fragCoord) {
            fragColor = texture(iChannel0, fragCoord / iResolution.xy);
            fragColor.g = (fragCoord.y * gain + iChannelResolution[0].y + float(iFrame)) / 255.0 + iMouse.z;
        }""")
    assert main([*WATCH, "toy.glsl", "--texture", "iChannel0=photo.png", "--set", "gain=2", "--frames", "1"]) == 0
    (top, bottom) = pixels("s.png")[[0, 19], 7].tolist()
    assert (top[::2], bottom[::2], top[1] - bottom[1]) == ([255, 0], [0, 255], 38)
    assert 21 <= bottom[1] <= 22


def test_it_takes_bytecode_and_refuses_an_unknown_constant(path, capsys):
    path.with_name("a.spv").write_bytes(compile_source("float4 tint; float4 main() : SV_Target { return tint; }"))
    assert main([*WATCH, "a.spv", "--set", "tint=0,1,0,1", "--frames", "1"]) == 0
    assert pixels("s.png")[0, 0].tolist() == [0, 255, 0]
    assert main([*WATCH, "a.spv", "--set", "tnit=1", "--frames", "1"]) == 1
    assert "tint" in capsys.readouterr().err


def test_a_shader_that_cannot_be_drawn_is_reported_once_and_an_edit_mends_it(path, caplog):
    path.write_text("StructuredBuffer<float4> unbound; float4 main() : SV_Target { return unbound[0]; }")
    preview = Preview(PixelShaderKey(path, "main", (), ()), {}, {})
    with cResourceMgr.instance(headless=True, size=(40, 20), dev=True) as owner:
        owner.run(preview, frames=3)
        assert not preview.has_drawn
        assert caplog.text.count("nothing is bound to unbound") == 1
        path.write_text("float4 main() : SV_Target { return float4(0, 1, 0, 1); }")
        wait_for(lambda: owner.frame() or preview.has_drawn)
