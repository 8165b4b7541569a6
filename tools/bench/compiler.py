"""Time HLSL and GLSL to a driver's GLSL, in a warm process with no cache, against glslang followed by SPIRV-Cross."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from engine import shader

SOURCE = Path(__file__).with_suffix(".hlsl")
GLSL_SOURCE = SOURCE.with_suffix(".frag")
ROUNDS = 21
COPIES = 10


def repeated(text: str, copies: int) -> str:
    """The same shader with so many copies of every function, all of them used."""
    head, functions, _ = re.split(r"// The benchmark repeats .*", text)
    spaces = "".join(f"namespace Copy{index} {{{functions}}}\n" for index in range(copies))
    total = " + ".join(f"Copy{index}::shade(pixel)" for index in range(copies))
    return f"{head}{spaces}float4 main(Pixel pixel) : SV_Target {{ return {total}; }}\n"


def ours(text: str) -> None:
    shader.to_glsl(shader.compile_source(text, cache=False))


def theirs(folder: Path, source: Path) -> None:
    bytecode = folder / "shader.spv"
    language = ["-D", "-e", "main"] if source == SOURCE else []
    for command in (
        ["glslangValidator", *language, "-V", "-S", "frag", str(source), "-o", str(bytecode)],
        ["spirv-cross", "--version", "330", str(bytecode)],
    ):
        subprocess.run(command, check=True, capture_output=True)


def race(runners: dict[str, Callable[[], None]], clock: Callable[[], float]) -> list[float]:
    """Take turns, so that a busy spell slows all alike. Return the best time of each."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(ROUNDS):
        for name, run in runners.items():
            start = clock()
            run()
            times[name].append(1000 * (clock() - start))
    for name, each in times.items():
        print(f"  {name:<24}best {min(each):6.1f} ms   median {median(each):6.1f} ms")
    return [min(each) for each in times.values()]


def in_a_row(text: str) -> None:
    for _ in range(COPIES):
        ours(text)


def against_glslang(source: Path) -> list[float]:
    text = source.read_text()
    print(f"{source.name}, {len(text.splitlines())} lines, by the wall clock:")
    with tempfile.TemporaryDirectory() as folder:
        rivals = {"Emberframe": lambda: ours(text), "glslang, SPIRV-Cross": lambda: theirs(Path(folder), source)}
        return race(rivals, time.perf_counter)


def main() -> None:
    if not (shutil.which("glslangValidator") and shutil.which("spirv-cross")):
        sys.exit("glslangValidator and spirv-cross are needed: install glslang-tools and spirv-cross")
    text = SOURCE.read_text()
    large = repeated(text, COPIES)
    (own, reference), (own_glsl, reference_glsl) = against_glslang(SOURCE), against_glslang(GLSL_SOURCE)
    # Runs of a like length, since a short one finds a quiet moment more easily.
    print("Emberframe, in processor time:")
    sizes = {f"{COPIES} times in a row": lambda: in_a_row(text), f"{COPIES} times the code": lambda: ours(large)}
    many_small, one_large = race(sizes, time.process_time)
    figures = {"ours_ms": own, "glslang_ms": reference, "small_ms": many_small / COPIES, "large_ms": one_large}
    figures |= {"ours_glsl_ms": own_glsl, "glslang_glsl_ms": reference_glsl}
    print(json.dumps({name: round(ms, 1) for name, ms in figures.items()}))


if __name__ == "__main__":
    main()
