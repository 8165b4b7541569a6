"""Small GLSL functions that give HLSL's value where GLSL has none, or has no operator for vectors.

Each is written for scalars a, b and c, with T for the type of a. The overloads for vectors are derived.
"""

BODIES = {
    "ef_to_int": "return isnan(a) ? 0 : a >= 2147483648.0 ? 0x7fffffff : int(max(a, T(-2147483648.0)));",
    "ef_to_uint": "return a >= 4294967296.0 ? 0xffffffffu : a > 0.0 ? uint(a) : 0u;",
    "ef_udiv": "return b == 0u ? 0xffffffffu : a / b;",
    "ef_umod": "return b == 0u ? 0xffffffffu : a % b;",
    "ef_sdiv": "int q = b == 0 ? -1 : int(uint(abs(a)) / uint(abs(b))); return (a ^ b) < 0 ? -q : q;",
    "ef_srem": "int r = b == 0 ? -1 : int(uint(abs(a)) % uint(abs(b))); return a < 0 ? -r : r;",
    "ef_smod": "int r = b == 0 ? 0 : a - b * (a / b); return r != 0 && (r ^ b) < 0 ? r + b : r;",
    "ef_frem": "return a - b * trunc(a / b);",
    "ef_atan2": "return a == 0.0 && b == 0.0 ? 0.0 : atan(a, b);",
    "ef_smoothstep": "T t = clamp((c - a) / (b - a), T(0), T(1)); return t * t * (3.0 - 2.0 * t);",
    "ef_quantize": "return abs(a) < 6.103515625e-5 ? a * 0.0 : unpackHalf2x16(packHalf2x16(vec2(a, 0.0))).x;",
    "ef_differ": "return a < b || a > b;",
    "ef_and": "return a && b;",
    "ef_or": "return a || b;",
    "ef_select": "return a ? b : c;",
}


def for_scalars(name: str, result: str, params: list[str]) -> str:
    body = BODIES[name].replace("T(", f"{params[0]}(").replace("T ", f"{params[0]} ")
    return f"{_head(name, result, params)} {{ {body} }}"


def for_vectors(name: str, result: str, params: list[str], count: int) -> str:
    calls = [f"{name}({', '.join(f'{param}.{axis}' for param in 'abc'[: len(params)])})" for axis in "xyzw"[:count]]
    return f"{_head(name, result, params)} {{ return {result}({', '.join(calls)}); }}"


def _head(name: str, result: str, params: list[str]) -> str:
    return f"{result} {name}({', '.join(f'{type} {param}' for type, param in zip(params, 'abc', strict=False))})"
