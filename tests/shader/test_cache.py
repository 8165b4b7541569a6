import os
import subprocess
import sys

import pytest

from engine import shader
from engine.shader import cache
from engine.shader.hlsl import driver

SOURCE = '#include "shade.hlsli"\nfloat4 main() : SV_Target { float3 cut = float4(SHADE, 0, 0, 0); return cut.x; }'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path / "cache"))
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "shade.hlsli").write_text("#ifndef SHADE\n#define SHADE 0.25\n#endif")
    (tmp_path / "main.hlsl").write_text(SOURCE)
    return tmp_path


@pytest.fixture
def compilations(monkeypatch):
    started, original = [], driver.Compilation
    monkeypatch.setattr(driver, "Compilation", lambda *arguments: started.append(arguments) or original(*arguments))
    return started


def glsl(folder, **options):
    return shader.to_glsl(shader.compile_file(folder / "main.hlsl", include_dirs=[folder / "lib"], **options))


def test_the_second_time_nothing_is_compiled_but_warnings_still_show(folder, compilations, caplog):
    assert glsl(folder) == glsl(folder)
    assert len(compilations) == 1
    assert ["truncation" in message for message in caplog.messages] == [True, True]


def test_an_edit_counts_even_with_the_same_size_and_time(folder):
    header = folder / "lib" / "shade.hlsli"
    assert "0.25" in glsl(folder)
    before = header.stat()
    header.write_text(header.read_text().replace("0.25", "0.75"))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "0.75" in glsl(folder)


def test_a_new_file_that_hides_an_include_counts(folder):
    assert "0.25" in glsl(folder)
    (folder / "Shade.hlsli").write_text("#define SHADE 0.5")
    assert "0.5" in glsl(folder)


def test_defines_options_and_the_compiler_are_part_of_the_key(folder, compilations, monkeypatch):
    assert "0.25" in glsl(folder)
    assert "0.125" in glsl(folder, defines={"SHADE": 0.125})
    glsl(folder, optimize=False)
    monkeypatch.setattr(cache, "source_stamp", lambda place: "newer")
    glsl(folder)
    assert len(compilations) == 4


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + b"?" + data[100:]]
)
def test_a_damaged_entry_is_made_again(folder, compilations, damage):
    expected = glsl(folder)
    (entry,) = (folder / "cache" / "shaders").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert glsl(folder) == glsl(folder) == expected
    assert len(compilations) == 2


def test_a_cache_that_cannot_be_written_is_only_slower(folder):
    (folder / "cache").write_text("a file is in the way")
    assert "0.25" in glsl(folder)


def test_reflection_and_translation_come_back_equal(folder):
    bytecode = shader.compile_source(
        "struct S { float a[2]; } s; float4 main(float2 uv : UV) : SV_Target { return s.a[1] + uv.x; }"
    )
    assert shader.reflect(bytecode) == shader.reflect(bytecode)
    assert shader.translate(bytecode) == shader.translate(bytecode)
    assert len([*(folder / "cache" / "shaders").iterdir()]) == 3


@pytest.mark.slow
def test_a_hit_loads_no_compiler(folder):
    script = """import sys; from engine import shader
code = shader.compile_file("main.hlsl", include_dirs=["lib"]); shader.reflect(code); shader.translate(code)
print(any(name.startswith(("engine.shader.hlsl", "engine.shader.ir", "numpy")) for name in sys.modules))"""
    runs = [subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True) for _ in "12"]
    assert [run.stdout.strip() for run in runs] == ["True", "False"]
