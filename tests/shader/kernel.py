"""Compute shaders that are built by hand, to try single operations."""

from engine.shader import ir
from engine.shader.ir import Decorations, Storage, ops


def type_of(types, letter, count):
    if letter.isdigit():
        return types.vector(types.f32, int(letter))
    scalar = {"f": types.f32, "b": types.boolean, "u": types.u32}.get(letter.lower(), types.i32)
    return types.numeric(scalar, count if letter.isupper() else 1)


class Kernel:
    """A compute shader that reads operands from a buffer of words, and writes results to another."""

    def __init__(self, row=4):
        module = self.module = ir.Module()
        types = module.types
        block = types.struct("Words", [ir.Member("at", types.array(types.u32, None, 4), Decorations(offset=0))], True)
        self.given = module.add_variable(block, Storage.BUFFER, "given", Decorations(binding=0, read_only=True))
        self.got = module.add_variable(block, Storage.BUFFER, "got", Decorations(binding=0))
        thread = module.add_variable(
            types.vector(types.u32, 3), Storage.INPUT, "row", Decorations(builtin=ir.BuiltIn.GLOBAL_INVOCATION_ID)
        )
        self.b = b = ir.Builder(module, module.add_function("main", types.void))
        module.add_entry_point(b.function, "cs", (1, 1, 1))
        self.start = b.op(ops.IMul, b.extract(b.load(thread), 0), b.constants.u32(row))

    def word(self, buffer, index):
        return self.b.access(buffer, 0, self.b.op(ops.IAdd, self.start, self.b.constants.u32(index)))

    def apply(self, op, count, first=0):
        """The operands begin at the word `first` of the row, which is where the result goes too."""
        b, args = self.b, []
        for index, letter in enumerate(op.signature.partition(">")[0]):
            type, word = type_of(b.types, letter, count), b.load(self.word(self.given, first + index))
            args.append(b.splat((b.convert if letter in "Bb" else b.bitcast)(word, type.scalar), type.count))
        result = b.op(op, *args)
        last = b.swizzle(result, [result.type.count - 1])
        word = (b.convert if last.type.kind == "bool" else b.bitcast)(last, b.types.u32)
        b.store(self.word(self.got, first), word)
