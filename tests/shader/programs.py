"""Random HLSL programs, each with an evaluator that shares nothing with the compiler.

A piece of program is its text and a Python function of the variables. All arithmetic is on 32-bit integers, or on
floats small enough to be exact, so there is one right answer.
"""

import operator
import random
from typing import NamedTuple

SIZE = (8, 4)
SALT = 5  # a uniform, so that the driver can neither fold the program nor unroll its loops


class Piece(NamedTuple):
    text: str
    run: object  # takes the variables; an expression gives its value, a statement None or how it was left


def wrap(value):
    return (int(value) + 2**31) % 2**32 - 2**31


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


BINARY = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} ^ {})": operator.xor,
    "({} & {})": operator.and_,
    "({} | {})": operator.or_,
    "({} / ({} | 1))": lambda a, b: quotient(a, b | 1),
    "({} % ({} | 1))": lambda a, b: a - (b | 1) * quotient(a, b | 1),
    "({} << {})": lambda a, b: a << b % 32,
    "({} >> {})": lambda a, b: a >> b % 32,
    "int(uint({}) >> {})": lambda a, b: a % 2**32 >> b % 32,
    "int(uint({}) % uint({} | 1))": lambda a, b: a % 2**32 % ((b | 1) % 2**32),
    "min({}, {})": min,
    "max({}, {})": max,
    "int(float({} % 100) * 0.25 + float({} & 63))": lambda a, b: int((a - 100 * quotient(a, 100)) / 4 + (b & 63)),
    "int(round(float({} & 31) * 0.5 - float({} & 15)))": lambda a, b: round((a & 31) / 2 - (b & 15)),
}
TESTS = {
    "({} < {})": operator.lt,
    "({} >= {})": operator.ge,
    "(({} & 3) == ({} & 3))": lambda a, b: a & 3 == b & 3,
    "((({} ^ {}) & 2) != 0)": lambda a, b: bool((a ^ b) & 2),
    "(uint({}) < uint({}))": lambda a, b: a % 2**32 < b % 2**32,
}
SCALARS = ["a", "b", "c", "v.x", "v.y", "v.z", "s.n", "s.p.x", "s.p.y", "t[0]", "t[3]", "g"]
LOCALS = "int c = 3; int3 v = int3(a, 1, b); S s; s.n = b; s.p = int2(5, a); int t[4] = {a, b, 7, 8};"


def start(a, b, g):
    values = [a, b, 3, a, 1, b, b, 5, a, a, 8, g]
    return dict(zip(SCALARS, values, strict=True)) | {"t[1]": b, "t[2]": 7}


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.counters = 0
        for index in range(3):
            self.calls_left = min(index, 2)  # the driver inlines them all, so more would take it long
            body = self.block(3, [], in_loop=False, can_break=False, count=self.random.randint(2, 5))
            mixed = " + ".join(f"{name} * {2 * at + 1}" for at, name in enumerate(SCALARS))
            text = f"int f{index}(int a, inout int b) {{\n{LOCALS}\n{body.text}\nreturn {mixed};\n}}\n"
            self.functions.append(Piece(text, body.run))
        self.text = f"""
int salt;
static int g = 1;
struct S {{ int n; int2 p; }};
{"".join(function.text for function in self.functions)}
float4 main(float4 at : SV_Position) : SV_Target {{
    int b = int(at.y) * salt;
    uint r = f2(int(at.x) - 3, b);
    uint rest = b * 31 + g;
    return uint4(r, r >> 16, rest, rest >> 16) & 0xffff;
}}
"""

    def pixel(self, x, y):
        result, b, g = self.call(2, x - 3, y * SALT, 1)
        rest = b * 31 + g
        return [result & 0xFFFF, result >> 16 & 0xFFFF, rest & 0xFFFF, rest >> 16 & 0xFFFF]

    def image(self):
        return [[self.pixel(x, y) for x in range(SIZE[0])] for y in range(SIZE[1])]

    def call(self, index, a, b, g):
        variables = start(a, b, g)
        if self.functions[index].run(variables) != "return":
            variables["result"] = wrap(sum(variables[name] * (2 * at + 1) for at, name in enumerate(SCALARS)))
        return variables["result"], variables["b"], variables["g"]

    # Expressions. `names` are the loop counters in sight.

    def number(self, names, depth=2):
        roll = self.random.random()
        if roll < 0.15:
            value = self.random.choice([0, 1, 2, 5, -1, -7, 33, 1000, 2**31 - 1])
            return Piece(f"({value})", lambda _: value)
        if roll < 0.4 or not depth:
            name = self.random.choice(SCALARS + names * 3)
            return Piece(name, lambda variables: variables[name])
        a, b = self.number(names, depth - 1), self.number(names, depth - 1)
        if roll < 0.47:
            return Piece(f"t[{a.text} & 3]", lambda variables: variables[f"t[{a.run(variables) & 3}]"])
        if roll < 0.55:
            test = self.test(names, 0)
            return Piece(f"({test.text} ? {a.text} : {b.text})", lambda each: (a if test.run(each) else b).run(each))
        form, apply = self.random.choice(list(BINARY.items()))
        return Piece(form.format(a.text, b.text), lambda each: wrap(apply(a.run(each), b.run(each))))

    def test(self, names, depth=1):
        roll = self.random.random()
        if roll < 0.08:
            value = roll < 0.04
            return Piece(str(value).lower(), lambda _: value)
        if roll < 0.25 and depth:
            a, b = self.test(names, 0), self.test(names, 0)
            sign, apply = self.random.choice([("&&", operator.and_), ("||", operator.or_)])
            return Piece(f"({a.text} {sign} {b.text})", lambda each: apply(a.run(each), b.run(each)))
        a, b = self.number(names, depth), self.number(names, depth)
        form, apply = self.random.choice(list(TESTS.items()))
        return Piece(form.format(a.text, b.text), lambda each: apply(a.run(each), b.run(each)))

    # Statements

    def block(self, depth, names, in_loop, can_break, count=None):
        statements = [
            self.statement(depth, names, in_loop, can_break) for _ in range(count or self.random.randint(1, 3))
        ]
        if count is None and self.random.random() < 0.35:
            statements.append(self.jump(names, in_loop, can_break))

        def run(variables):
            for statement in statements:
                if left := statement.run(variables):
                    return left
            return None

        return Piece("\n".join(statement.text for statement in statements), run)

    def jump(self, names, in_loop, can_break):
        how = self.random.choice(["return", *["continue"] * 3 * in_loop, *["break"] * 2 * can_break])
        if how != "return":
            return Piece(f"{how};", lambda _: how)
        value = self.number(names)
        return Piece(f"return {value.text};", lambda each: each.update(result=value.run(each)) or "return")

    def statement(self, depth, names, in_loop, can_break):
        roll = self.random.random()
        if roll < 0.4 or not depth:
            return self.assignment(names)
        if roll < 0.68:
            return self.branch(depth - 1, names, in_loop, can_break)
        return self.loop(depth - 1, names) if roll < 0.88 else self.switch(depth - 1, names, in_loop)

    def assignment(self, names):
        roll, value, target = self.random.random(), self.number(names), self.random.choice(SCALARS)
        if roll < 0.1:
            index = self.number(names, 1)
            text = f"t[{index.text} & 3] = {value.text};"
            return Piece(text, lambda each: each.update({f"t[{index.run(each) & 3}]": value.run(each)}))
        if roll < 0.3:
            return self.shuffle()
        if roll < 0.35:
            return Piece("{ int old = a; a = c; c = old; }", lambda each: each.update(a=each["c"], c=each["a"]))
        if roll < 0.5 and self.calls_left:
            self.calls_left -= 1
            index, passed = self.random.randrange(len(self.functions)), self.random.choice(["b", "v.y", "s.n", "t[3]"])

            def run(each):
                each["c"], each[passed], each["g"] = self.call(index, value.run(each), each[passed], each["g"])

            return Piece(f"c = f{index}({value.text}, {passed});", run)
        return Piece(
            f"{target} += {value.text};", lambda each: each.update({target: wrap(each[target] + value.run(each))})
        )

    def swizzle(self, count, repeats=True):
        """A vector's text, and the names of its components."""
        vector, axes = self.random.choice([("v", "xyz"), ("s.p", "xy")][: 2 if repeats or count < 3 else 1])
        picks = self.random.choices(axes, k=count) if repeats else self.random.sample(axes, count)
        return f"{vector}.{''.join(picks)}", [f"{vector}.{axis}" for axis in picks]

    def shuffle(self):
        count, scalar = self.random.randint(2, 3), self.random.choice(SCALARS)
        (target, targets), (text, sources) = self.swizzle(count, repeats=False), self.swizzle(3)
        picks = self.random.choices(range(4), k=count)
        names = [[scalar, *sources][pick] for pick in picks]
        text = f"{target} = int4({scalar}, {text}).{''.join('xyzw'[pick] for pick in picks)};"
        return Piece(text, lambda each: each.update(zip(targets, [each[name] for name in names], strict=True)))

    def branch(self, *context):
        test, then = self.test(context[1]), self.block(*context)
        otherwise = self.block(*context) if self.random.random() < 0.5 else Piece("", lambda _: None)
        text = f"if ({test.text}) {{\n{then.text}\n}} else {{\n{otherwise.text}\n}}"
        return Piece(text, lambda each: (then if test.run(each) else otherwise).run(each))

    def loop(self, depth, names):
        self.counters += 1
        i, kind, rounds = f"i{self.counters}", self.random.choice(["for", "while", "do"]), self.random.randint(1, 4)
        body, step = self.block(depth, [*names, i], in_loop=True, can_break=True), self.number([*names, i], 1)
        limit = f"salt - {SALT - rounds}"
        text = {
            "for": f"for (int {i} = 0; {i} < {limit}; {i}++, s.n ^= {step.text}) {{\n{body.text}\n}}",
            "while": f"int {i} = 0;\nwhile ({i} < {limit}) {{\n{i}++;\n{body.text}\n}}",
            "do": f"int {i} = 0;\ndo {{\n{body.text}\n}} while (++{i} < {limit});",
        }[kind]

        def run(variables):
            for counter in range(rounds):
                variables[i] = counter + (kind == "while")
                if (left := body.run(variables)) in ("break", "return"):
                    return "return" if left == "return" else None
                if kind == "for":
                    variables[i] += 1
                    variables["s.n"] ^= step.run(variables)
            return None

        return Piece(f"{{\n{text}\n}}", run)

    def switch(self, depth, names, in_loop):
        selector, labels = self.number(names, 1), self.random.sample([0, 1, 2, 3, None], self.random.randint(1, 4))
        cases = [(self.block(depth, names, in_loop, can_break=True), self.random.random() < 0.7) for _ in labels]
        lines = [
            f"{'default' if label is None else f'case {label}'}: {{\n{body.text}\n}} {'break;' * breaks}"
            for label, (body, breaks) in zip(labels, cases, strict=True)
        ]

        def run(variables):
            value = selector.run(variables) & 3
            first = labels.index(value) if value in labels else labels.index(None) if None in labels else len(labels)
            for body, breaks in cases[first:]:
                if (left := body.run(variables)) or breaks:
                    return None if left == "break" else left
            return None

        return Piece(f"switch ({selector.text} & 3) {{\n{chr(10).join(lines)}\n}}", run)
