"""Seeded random GLSL. Its floats are small multiples of a quarter, so all arithmetic is exact on any driver."""

import random

VECTORS = {"float": 1, "vec2": 2, "vec3": 3, "vec4": 4}
MATRICES = {f"mat{columns}x{rows}": (columns, rows) for columns in (2, 3, 4) for rows in (2, 3)}
TYPES = [*VECTORS, *MATRICES, "int", "uint", "bool"]
HEAD = """#version 430
out vec4 color;
struct Pair { vec2 a; int b[2]; };
int ticks = 0;
bool tick() { return (++ticks & 1) == 1; }
#define WRAP(x) (mod(floor((x) * 4.0) / 4.0, 8.0) - 4.0)
"""


def vec(size):
    return f"vec{size}" if size > 1 else "float"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.names = 0

    def text(self):
        start = dict.fromkeys(VECTORS, "float(x * y - 9) / 4.0") | {"int": "x - y", "uint": "x", "bool": "x > y"}
        globals = "".join(f"{type} v_{type};\n" for type in TYPES) + "Pair pair; float list[3];\n"
        values = "".join(f"v_{type} = {type}({start.get(type, 'float(x - 2 * y)')});\n" for type in TYPES)
        values += "pair = Pair(vec2(x, y), int[](y, 2)); list = float[](x, 1.5, -y);\n"
        sums = " + ".join(f"{name}[{columns - 1}][0] * 2.0 + {name}[0][1]" for name, columns in self.matrices())
        result = "v_vec4 * 16.0 + vec4(v_vec3, v_float) + vec4(v_vec2 + pair.a, v_int + pair.b[1], v_uint) * 256.0"
        return f"""{HEAD}{globals}
            float change(inout vec2 a, out float b, float c) {{ b = WRAP(a.x + c); a = a.yx; return c += 1.0; }}
            void main() {{
                int x = int(gl_FragCoord.x), y = int(gl_FragCoord.y);
                {values}{self.block(3, 12, False)}
                color = {result} + vec4({sums}, ticks, v_bool, list[0] + list[1] * 2.0 + list[2] * 4.0);
            }}"""

    def matrices(self):
        return [(f"v_{name}", columns) for name, (columns, _) in MATRICES.items()]

    def block(self, depth, count, in_loop):
        return "{\n" + "\n".join(self.statement(depth, in_loop) for _ in range(count)) + "\n}"

    def statement(self, depth, in_loop):
        e, name = self.expression, f"i{self.names}"
        self.names += 1
        match self.random.randrange(12 if depth else 7):
            case 0:
                picks = "".join(self.random.sample(self.pick(["xyzw", "rgba", "stpq"]), size := self.pick([1, 2, 3])))
                return f"v_vec4.{picks} {self.pick(['=', '+=', '-='])} WRAP({e(vec(size))}); v_vec4 = WRAP(v_vec4);"
            case 1:
                return f"v_vec2 *= {e('mat2x2', 1)}; v_vec2 = WRAP(v_vec2);"
            case 2:
                return f"v_float = WRAP(change(pair.a, list[v_uint % 3u], {e('float', 1)}));"
            case 3 if in_loop:
                return f"if ({e('bool')}) {self.pick(['break', 'continue'])};"
            case 3 | 4 | 5 | 6:
                type = self.pick(TYPES)
                value = e(type)
                if type in MATRICES:
                    columns = ", ".join(f"WRAP({name}[{at}])" for at in range(MATRICES[type][0]))
                    return f"{{ {type} {name} = {value}; v_{type} = {type}({columns}); }}"
                bounded = f"WRAP({value})" if type in VECTORS else f"({value}) & {type}(15)"
                return f"v_{type} = {value if type == 'bool' else bounded};"
            case 7 | 8:
                return f"if ({e('bool')}) {self.block(depth - 1, 2, in_loop)} else {self.block(depth - 1, 1, in_loop)}"
            case 9:
                return f"for (int {name} = 0; {name} < (x & 3); ++{name}) {self.block(depth - 1, 3, True)}"
            case 10:
                return f"{{ int {name} = y & 1; while ({name}++ < 2) {self.block(depth - 1, 2, True)} }}"
        cases = (
            f"{label}: {self.block(depth - 1, 1, False)} {self.pick(['break;', ''])}" for label in ("case 0", "case 2")
        )
        return f"switch ({e('int')} & 3) {{ {' '.join(cases)} default: pair.b[x & 1]++; }}"

    def expression(self, type, depth=2):
        if not depth:
            literal = self.pick(["1", "2", "3"] if type in ("int", "uint") else ["0.5", "-1.25", "2.", "3", "true"])
            return self.pick([f"v_{type}", f"v_{type}", *[f"{type}({literal})"] * (type != "mat4x2")])
        text = self.pick([f"(<bool> ? <{type}> : <{type}>)", *self.forms(type)])
        while "<" in (plain := text.replace(" < ", "   ").replace(" << ", "    ").replace(" <= ", "    ")):
            start = plain.index("<")
            end = text.index(">", start)
            text = text[:start] + self.expression(text[start + 1 : end], depth - 1) + text[end + 1 :]
        return text

    def forms(self, type):
        t, n = f"<{type}>", self.pick([2, 3])
        if type == "bool":
            return [
                *(f"(<bool> {op} {self.pick(['tick()', '<bool>'])})" for op in ("&&", "||", "^^")),
                *("(<float> < <int>)", "(<vec2> == <vec2>)", "(<mat2x2> != <mat2x2>)", "!<bool>", "bool(<vec3>)"),
                *("any(lessThan(<vec3>, <vec3>))", "(<bool> ? tick() : false)", "(pair == Pair(<vec2>, int[2](1, 2)))"),
            ]
        if type in ("int", "uint"):
            return [
                *(f"({t} {op} {t})" for op in "+-*&|^"),
                *(f"({t} << 2)", f"({t} >> 1u)", f"(({t} & {type}(63)) % {type}(3))", f"({t} / {type}(2))"),
                *(f"max({t}, {t})", f"{type}(abs(<vec2>))", f"{type}(v_mat4x2.length())", f"{type}(bitCount({t}))"),
            ]
        if type in MATRICES:
            columns, rows = MATRICES[type]
            return [
                *(f"(<mat{n}x{rows}> * <mat{columns}x{n}>)", f"({t} + <float>)", f"(<int> * {t})", f"({t} - {t})"),
                *(f"outerProduct(<vec{rows}>, <vec{columns}>)", f"matrixCompMult({t}, {t})"),
                # Mesa 22 folds the diagonal of a constant mat4x2 wrongly.
                *([f"{type}(<float>)", f"{type}(<{self.pick([*MATRICES])}>)"] if type != "mat4x2" else []),
                f"{type}({', '.join(['<vec3>'] * -(-columns * rows // 3))})",
            ]
        size = VECTORS[type]
        either = self.pick([t, "<float>"])
        forms = [
            *(f"({t} {op} {either})" for op in "+-*"),
            *(f"(<int> - {t})", f"(-{t})", f"mod({t}, -2.0)", f"mod({t}, 4)", f"fract({t})", f"sign({t})"),
            *(f"min({t}, {either})", f"step({either}, {t})", f"clamp({t}, -1, 2)", f"mix({t}, {t}, 0.5)"),
            *(f"roundEven({t})", f"{type}(<vec4>)", f"<vec4>.{''.join(self.random.choices('stpq', k=size))}"),
        ]
        if size == 1:
            return [*forms, "dot(<vec3>, <vec3>)", "determinant(<mat2x2>)", "<mat3x2>[y % 3][x & 1]", "list[x % 3]"]
        forms += [f"(<vec{n}> * <mat{size}x{n}>)", f"mix({t}, {t}, greaterThan({t}, {t}))", f"{type}(<bool>, <vec3>)"]
        return forms + [f"(<mat{n}x{size}> * <vec{n}>)"] * 2 * (size < 4) + ["cross(<vec3>, <vec3>)"] * (size == 3)
