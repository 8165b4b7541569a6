import ast
import re
from importlib import import_module

import pytest

from engine import shader
from tests.processes import ROOT, python

PUBLIC_MODULES = ["engine", "engine.d3d", "engine.shader", "engine.testing"]
KEPT_HLSL = """
#include "emberframe.hlsli"
float4 Read(float2 uv) { return mul(ViewProjection, float4(ReadPosition(uv) + ReadNormal(uv), ReadDepth(uv))); }
float4 Earlier(float2 uv) { return ReadOriginal(uv) + ReadPrevious(uv); }
#if !TERRAIN
float3x4 World(Vertex vertex) { return WorldMatrix(vertex); }
#endif

Pixel MovedVS(Vertex vertex)
{
    Pixel pixel = Place(vertex);
    pixel.position.xz += Gust(pixel.position.xz) * Wave(Time) + Wind + pixel.normal.xz;
    return Project(pixel);
}

float4 SurfacePS(Pixel pixel) : SV_Target
{
    Surface surface = ReadSurface(pixel);
#if TERRAIN
    surface.color *= SplatMap.Sample(WrapSampler, pixel.uv.xy).rgb + SplatMap.Sample(SplatSampler, pixel.uv.xy).rgb;
#endif
    surface.alpha = surface.metallic + surface.roughness + surface.occlusion + Luminance(FromSrgb(SunColor));
    surface.emissive = surface.normal + CameraPosition + SunDirection + Noise(Resolution).xyz;
    return Finish(Shade(surface) + Shade(surface, Sunlight(surface)), surface);
}

Texture2D Own;

float4 PostPS(ScreenPixel pixel) : SV_Target { return ReadScene(pixel.uv) + Own.Sample(ClampSampler, pixel.uv); }

technique Kept
{
    pass { VertexShader = compile vs_5_0 MovedVS(); PixelShader = compile ps_5_0 SurfacePS(); }
    pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 PostPS(); }
    pass { VertexShader = compile vs_5_0 StandardVS(); }
}
"""


@pytest.mark.parametrize("module", [import_module(name) for name in PUBLIC_MODULES], ids=PUBLIC_MODULES)
def test_every_exported_name_exists(module):
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


def private_names_in(source):
    public = {f"{module}.{name}" for module in PUBLIC_MODULES for name in import_module(module).__all__}
    public |= {*PUBLIC_MODULES, "engine.cli.main"}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            within = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported = {within + alias.name for alias in node.names}
            yield from (name for name in imported - public if name.startswith("engine."))
        elif (
            isinstance(node, ast.Attribute)
            and node.attr[0] == "_" != node.attr[1]
            and ast.unparse(node.value) != "self"
        ):
            yield ast.unparse(node)


@pytest.mark.parametrize(
    "source", ["import engine.base", "from engine import base", "from engine.d3d import gl", "a._b"]
)
def test_a_private_name_is_noticed(source):
    assert list(private_names_in(source))


@pytest.mark.parametrize("folder", ["game", "engine/cli/templates", "docs/examples"])
def test_what_users_learn_from_uses_only_public_names(folder):
    found = {path: list(private_names_in(path.read_text(encoding="utf-8"))) for path in ROOT.glob(f"{folder}/**/*.py")}
    assert found == {path: [] for path in found} != {}


def test_the_shader_include_keeps_the_names_that_the_manual_lists(tmp_path):
    (path := tmp_path / "kept.fx").write_text(KEPT_HLSL)
    include_dirs = [ROOT / "engine" / "render" / "shaders"]
    assert len(shader.compile_effect(path, {"TERRAIN": 1}, include_dirs).bytecodes) == 5
    manual = (ROOT / "docs" / "shaders.md").read_text(encoding="utf-8")
    table = manual.partition("| From the include |")[2].partition("\n\n")[0]
    listed = set(re.findall(r"\b[A-Z]\w+", " ".join(re.findall(r"`(.*?)`", table))))
    assert len(listed) > 20
    assert listed - set(re.findall(r"\w+", KEPT_HLSL)) == set()


def test_the_compiler_loads_without_the_rest():
    script = "import sys; from engine import shader; shader.ShaderError; print(*sys.modules)"
    loaded = python("-c", script).split()
    assert "engine.shader" in loaded
    assert {"pygame", "moderngl", "pyglm", "engine.runtime", "engine.d3d"}.isdisjoint(loaded)
