"""What is particular to OpenGL: its oldest version, a real window, and the words of its compilers."""

import pickle
import re
from unittest.mock import Mock

import pytest
from msgspec.structs import replace

from engine import shader
from engine.d3d import Bind, Device, Format, SwapChain, Texture2DDesc
from engine.d3d.gl.programs import Translator, explain
from engine.shader.errors import Position
from engine.shader.glsl.translation import Translation
from tests import outside
from tests.d3d.rig import Rig, compiled_rig
from tests.processes import python

LESSER = ("clip_control", "texture_view", "copy_image", "polygon_offset_clamp", "base_instance", "buffer_storage")
OLDEST = {
    "MESA_GL_VERSION_OVERRIDE": "3.3",
    "MESA_GLSL_VERSION_OVERRIDE": "330",
    "MESA_EXTENSION_OVERRIDE": " ".join(f"-GL_ARB_{name}" for name in LESSER),
}
WINDOW = """
import ctypes
import numpy as np
from engine.d3d import Device, Format, SwapChain
from engine.d3d.gl.context import detach_current
from engine.platform.window import Window
from tests.d3d.rig import Rig

headless = Device("gl")
detach_current()
window = Window("test", (64, 32), opengl=True, fullscreen=False, vsync=False)
shown, swap = np.zeros((32, 64, 4), np.uint8), window.swap

def read_and_swap():
    function = lambda name, *types: ctypes.CFUNCTYPE(None, *types)(window.gl_function(name))
    function("glBindFramebuffer", ctypes.c_uint, ctypes.c_uint)(0x8CA8, 0)
    function("glReadPixels", *[ctypes.c_int] * 6, ctypes.c_void_p)(0, 0, 64, 32, 0x1908, 0x1401, shown.ctypes.data)
    swap()

window.swap = read_and_swap
with Device("gl", surface=window) as device:
    rig, other = Rig(device), Rig(headless)
    for format, grey in ((Format.R8G8B8A8_UNORM, 51), (Format.R8G8B8A8_UNORM_SRGB, 124)):
        chain = SwapChain(device, (32, 16), format)
        rig.context.om_set_render_targets([chain.back_buffer])
        rig.fill((0.2, 0.2, 0.2, 1), rect=(0, 0, 1, 2))
        other.fill()
        chain.present()
        top_left, rest = shown[::-1][:14, :14, 0], shown[::-1][18:, :, 0]
        assert abs(top_left.astype(int) - grey).max() <= 1 and not rest.any(), shown[::-4, ::8, 0]
        assert other.covered().all()
device = Device("gl", surface=window)
Rig(device).fill()
window.close()  # too early, which must not send the device's deletions to another context
other.fill((0.5, 0, 0, 1))
device.release()
assert other.read()[0, 0, 0] == 0.5
"""


@pytest.mark.slow
def test_every_pixel_test_passes_on_opengl_3_3_without_clip_control(gl_rig):
    if "llvmpipe" not in gl_rig.device.renderer:
        outside.missing("only Mesa can play an older driver")
    script = "from engine.d3d import Device; d = Device(); print(d.translator, d.features.compute)"
    assert python("-c", script, **OLDEST).strip() == "Translator(version=330, clip_control=False) False"
    files = ["rasterizer", "output_merger", "input_assembler", "textures", "effect", "state_tracking", "constant_ring"]
    files += ["typed_buffers", "textures_1d"]
    paths = [*(f"tests/d3d/test_{name}.py" for name in files), "tests/render/test_basic_effect.py"]
    python("-m", "pytest", "-q", "-p", "no:cacheprovider", "--slow", "-k", "not soft", *paths, **OLDEST)


@pytest.mark.slow
def test_a_window_shows_the_back_buffer_upright_beside_a_headless_device(opengl):
    with outside.virtual_display() as display:
        python("-c", WINDOW, DISPLAY=display, SDL_VIDEODRIVER="x11")


def test_a_draw_for_depth_alone_still_has_a_fragment_shader():
    vertex = shader.compile_source("float4 main(float4 p : POSITION) : SV_Position { return p; }", stage="vs")
    assert Translator(410, clip_control=False)({"vs": vertex}).keys() == {"vs", "ps"}


@pytest.mark.parametrize(
    "log",
    [
        "0:1(9): warning: unused\n0:2(5): error: too many things",
        "0(1) : warning C7022: unused\n0(2) : error too many things",
        "WARNING: 0:1: unused\nERROR: 0:2: too many things",
    ],
    ids=["Mesa", "NVIDIA", "AMD, Intel and Apple"],
)
def test_a_compiler_log_is_traced_to_the_hlsl(log):
    error = explain(log, Translation("", 330, positions=(None, Position("a.fx", 7, 4))), "it")
    assert str(error) == "a.fx:7:4: error: the OpenGL driver refused it: too many things"


def test_a_real_compile_error_points_at_the_hlsl_line(gl_rig, monkeypatch, tmp_path):
    """Our GLSL always compiles, so a function's name is spoilt on its way to the driver."""

    def spoilt(*arguments, **options):
        done = translate(*arguments, **options)
        return replace(done, source=done.source.replace("sin(", "sine("))

    translate = shader.translate
    monkeypatch.setattr(shader, "translate", spoilt)
    path = tmp_path / "wave.hlsl"
    path.write_text(
        "float4 main(float4 color : COLOR) : SV_Target\n{\n    float4 s = sin(color);\n    return s * s;\n}\n"
    )
    gl_rig.load(gl_rig.corners())
    gl_rig.context.ps_set_shader(gl_rig.device.create_pixel_shader(shader.compile_file(path), "wave"))
    with pytest.raises(shader.ShaderError, match=r"wave\.hlsl:3:.*refused .*'wave'.*sine"):
        gl_rig.context.draw(6)
    gl_rig.fill()
    assert gl_rig.covered().all()


def test_the_translator_writes_glsl_with_no_device(gl_rig):
    translate = pickle.loads(pickle.dumps(gl_rig.device.translator))
    translated = translate(compiled_rig().techniques[0].passes[0].shaders)
    assert {stage: each.source.split()[0] for stage, each in translated.items()} == {"vs": "#version", "ps": "#version"}


def test_an_image_is_declared_with_the_format_that_is_bound(gl_rig, monkeypatch):
    """Mesa's software drivers ignore the declared format, but OpenGL leaves a read with a wrong one undefined."""
    if not gl_rig.device.features.compute:
        pytest.skip("needs compute")
    ctx = gl_rig.device.backend._gl.ctx
    monkeypatch.setattr(ctx, "compute_shader", links := Mock(wraps=ctx.compute_shader))
    source = "RWTexture2D<float4> image; [numthreads(1, 1, 1)] void main() { image[uint2(0, 0)] += 1; }"
    effect = gl_rig.use({"cs": shader.compile_source(source, stage="cs")}, {})
    for format in (Format.R8G8_SNORM, Format.R11G11B10_FLOAT, Format.R8G8_SNORM, Format.R32G32B32A32_FLOAT):
        effect["image"] = gl_rig.device.create_texture2d(Texture2DDesc(1, 1, format, Bind.UNORDERED_ACCESS))
        effect.apply()
        gl_rig.context.dispatch(1)
    declared = [re.search(r"binding = 0, (\w+)", call.args[0])[1] for call in links.call_args_list]
    assert declared == ["rg8_snorm", "r11f_g11f_b10f", "rgba32f"]


@pytest.mark.parametrize("debug", [True, False])
def test_the_debug_layer_names_objects_and_groups_draws_for_capture_tools(opengl, debug):
    with Device("gl", debug=debug) as device:
        gl, rig = device.backend._gl, Rig(device)
        if not gl.supports(430, "KHR_debug"):
            pytest.skip("needs KHR_debug")
        gl.raw.PushDebugGroup = push = Mock(wraps=gl.raw.PushDebugGroup)
        gl.raw.PopDebugGroup = pop = Mock(wraps=gl.raw.PopDebugGroup)
        for label in ("sky", "sky", "", "물" * 300):
            rig.context.label = label
            rig.fill()
        SwapChain(device, (1, 1)).present()
        objects = rig.color.handle.texture, rig.buffer.handle.buffer, device.backend._program.linked
        assert [each.label for each in objects] == (["color", "vertices", "rig: Paint/0"] if debug else [None] * 3)
        assert [call.args[3].decode() for call in push.call_args_list] == ["sky", "물" * 63] * debug
        assert (pop.call_count, gl.ctx.error) == (push.call_count, "GL_NO_ERROR")


def test_a_newer_context_gets_the_glsl_that_a_packed_game_ships(opengl):
    script = "from engine.d3d import Device; print(Device('gl').translator.version)"
    assert int(python("-c", script, MESA_GL_VERSION_OVERRIDE="4.6")) <= 450
