"""Score the shader compiler on lists of outside test inputs (docs/hlsl.md says how to get them).

A case passes when it compiles, spirv-val accepts its bytecode, and the OpenGL driver compiles its GLSL.
"""

import argparse
import csv
import ctypes
import logging
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import moderngl

from engine import shader
from engine.base.errors import log

GL_COMPILE_STATUS = 0x8B81
GL_SHADER_TYPES = {"vs": 0x8B31, "ps": 0x8B30, "cs": 0x91B9}


class RejectedError(Exception):
    """An outside judge refused the compiler's output."""


class Driver:
    """Compiles one GLSL stage without linking it, which moderngl cannot do."""

    def __init__(self) -> None:
        self._context = moderngl.create_context(standalone=True, backend="egl", require=430)  # type: ignore[arg-type]

    def _function(self, name: str, arguments: int) -> Callable[..., int]:
        address = self._context.mglo._context.load_opengl_function(name)
        return ctypes.CFUNCTYPE(ctypes.c_uint, *[ctypes.c_void_p] * arguments)(address)

    def compile(self, source: str, stage: str) -> None:
        name = self._function("glCreateShader", 1)(GL_SHADER_TYPES[stage])
        status, message = ctypes.c_int(), ctypes.create_string_buffer(2000)
        self._function("glShaderSource", 4)(name, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
        self._function("glCompileShader", 1)(name)
        self._function("glGetShaderiv", 3)(name, GL_COMPILE_STATUS, ctypes.byref(status))
        self._function("glGetShaderInfoLog", 4)(name, len(message), None, message)
        self._function("glDeleteShader", 1)(name)
        if not status.value:
            raise RejectedError(f"OpenGL: {message.value.decode(errors='replace')}")


def compile_case(path: Path, case: dict[str, str]) -> list[bytes]:
    pairs = (item.partition("=") for item in case["defines"].split() if item != "-")
    defines = {name: value or "1" for name, _, value in pairs}
    match case["stage"]:
        case "spv":
            return [shader.optimize(path.read_bytes())]
        case "spvasm":
            return [shader.optimize(shader.assemble(path.read_text()))]
        case "fx":
            return list(shader.compile_effect(path, defines=defines).bytecodes)
        case stage:
            return [shader.compile_file(path, entry=case["entry"], stage=stage, defines=defines)]


def judge(bytecodes: list[bytes], driver: Driver) -> None:
    if not bytecodes:
        raise RejectedError("no shader came out")
    for bytecode in bytecodes:
        run = subprocess.run(["spirv-val", "--scalar-block-layout", "-"], input=bytecode, capture_output=True)
        if run.returncode:
            raise RejectedError(f"spirv-val: {(run.stderr + run.stdout).decode(errors='replace')}")
        driver.compile(shader.to_glsl(bytecode, version=430), shader.reflect(bytecode).stage)


def score(listing: Path, sources: Path, driver: Driver, verbose: bool) -> tuple[int, int, int]:
    """Return how many cases passed, how many crashed, and how many there are."""
    header, *lines = listing.read_text().splitlines()
    repository = header.split()[1]
    root = sources / repository.replace("/", "+")
    if not root.is_dir():
        sys.exit(f"{root} is missing: put {header[2:]} there")
    cases = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    passed, crashed, start = 0, 0, time.perf_counter()
    for case in cases:
        try:
            judge(compile_case(root / case["path"], case), driver)
            passed += 1
        except Exception as error:
            crashed += not isinstance(error, shader.ShaderError | RejectedError)
            if verbose:
                first_line = str(error).strip().partition("\n")[0]
                print(f"  {case['path']} {case['entry']}: {type(error).__name__}: {first_line}")
    reference, seconds = sum(case["reference"] == "pass" for case in cases), time.perf_counter() - start
    print(f"{listing.stem}: {passed}/{len(cases)} (reference {reference}), {crashed} crashed, {seconds:.0f} s")
    return passed, crashed, len(cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="+", type=Path, metavar="LIST.tsv")
    parser.add_argument("--sources", type=Path, required=True, help="holds one OWNER+NAME folder per repository")
    parser.add_argument("--at-least", type=float, default=100, metavar="PERCENT")
    parser.add_argument("-v", "--verbose", action="store_true", help="name each failure")
    log.setLevel(logging.ERROR)  # these are not our shaders, so their warnings are only noise
    args, driver = parser.parse_args(), Driver()
    scores = [score(listing, args.sources, driver, args.verbose) for listing in args.lists]
    passed, crashed, total = map(sum, zip(*scores, strict=True))
    print(f"{passed}/{total} pass ({100 * passed / total:.1f}%, wanted {args.at_least:g}%), {crashed} crashed")
    return int(crashed > 0 or 100 * passed < args.at_least * total)


if __name__ == "__main__":
    sys.exit(main())
