"""Reads an ordinary file of each kind, and one ten times as large, and compares their time and memory."""

import json
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from engine import shader
from tools.bench.limits import CASES
from tools.bench.limits.case import Case, Make, repeated
from tools.fuzz.framing import glb

_RUNS = 5


def _hlsl(functions: int) -> str:
    step = """float3 f{n}(float3 c) {{
        if (c.x > {n}) c = sin(c) * tint;
        for (int i = 0; i < c.y; i++) c.x /= 2;
        return c;
    }}"""
    calls = repeated("c += f{n}(c);\n", functions)
    main = f"float4 main(float3 c : COLOR) : SV_Target {{ {calls} return c.xyzz; }}"
    return f"float3 tint; {repeated(step, functions)} {main}"


def _bytecode(functions: int) -> bytes:
    return shader.compile_source(_hlsl(functions), optimize=False, cache=False)


def _model(triangles: int) -> bytes:
    positions = np.random.default_rng(0).random((3 * triangles, 3), np.float32).tobytes()
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(positions)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(positions)}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3 * triangles, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }
    return glb(json.dumps(tree).encode(), positions)


def _save(items: int) -> str:
    return json.dumps({"format": 1, "version": 1, "data": [{"id": n, "at": [n / 3, 0.5]} for n in range(items)]})


def _to_glsl(path: Path) -> str:
    if path.suffix == ".hlsl":
        return shader.to_glsl(shader.compile_file(path, cache=False))
    return shader.to_glsl(path.read_bytes() if path.suffix == ".spv" else shader.assemble(path.read_text()))


def _like(name: str, make: Make | None = None, read: Callable[[Path], object] | None = None) -> Case:
    return replace(CASES[name], make=make or CASES[name].make, read=read or CASES[name].read)


# Each kind's file, and an ordinary amount of what it holds.
_KINDS = {
    "hlsl": (_like("long_source", _hlsl, _to_glsl), 20),
    "effect": (_like("many_passes", read=lambda path: shader.compile_effect(path, cache=False)), 20),
    "spirv": (_like("long_bytecode", _bytecode, _to_glsl), 20),
    "spirv-text": (_like("long_assembly", lambda count: shader.disassemble(_bytecode(count)), _to_glsl), 20),
    "gltf": (_like("large_model_file", _model), 20_000),
    "gltf-nodes": (CASES["many_nodes"], 1000),
    "image": (CASES["compressed_pixels"], 4 << 20),
    "map-tiles": (CASES["many_csv_tiles"], 400 * 400),
    "map-different-tiles": (CASES["many_different_tiles"], 500),
    "map-objects": (CASES["many_json_objects"], 500),
    "table-csv": (CASES["many_csv_rows"], 2000),
    "table-json": (CASES["many_json_rows"], 2000),
    "strings": (CASES["many_strings"], 4000),
    "options": (CASES["large_options"], 20_000),
    "save": (_like("large_save", _save), 10_000),
    "recording": (CASES["many_steps"], 20_000),
    "sound": (CASES["many_ogg_pages"], 2000),
}


def _seconds(case: Case, path: Path) -> float:
    began = time.process_time()
    case.load(path)
    return time.process_time() - began


def _peak_bytes(case: Case, path: Path) -> int:
    """The most that Python and NumPy held."""
    tracemalloc.start()
    case.load(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def _measure(case: Case, amount: int) -> tuple[float, float, float]:
    """The ordinary file's CPU time, and the larger one's time and memory as multiples of the ordinary one's."""
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = case.write(Path(first), amount), case.write(Path(second), 10 * amount)
        turns = [(_seconds(case, small), _seconds(case, large)) for _ in range(_RUNS)]  # a machine's speed drifts
        memory = _peak_bytes(case, large) / _peak_bytes(case, small)
    return min(short for short, _ in turns), statistics.median(long / short for short, long in turns), memory


@click.command(help=__doc__)
@click.argument("kinds", metavar="[KIND]...", nargs=-1, type=click.Choice(list(_KINDS)))
def main(kinds: tuple[str, ...]) -> None:
    times, memories = [], []
    print(f"{'kind':20} {'ms':>6} {'time':>6} {'memory':>7}")
    for kind in kinds or _KINDS:
        seconds, more_time, more_memory = _measure(*_KINDS[kind])
        times.append(more_time)
        memories.append(more_memory)
        print(f"{kind:20} {1000 * seconds:6.0f} {times[-1]:5.1f}x {memories[-1]:6.1f}x", flush=True)
    print(json.dumps({"most_time": round(max(times), 1), "most_memory": round(max(memories), 1)}))


if __name__ == "__main__":
    main()
