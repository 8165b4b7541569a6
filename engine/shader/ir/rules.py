"""Typing rules. Each checks an operation's operands and gives the type of its result. `ops` assigns them."""

from collections.abc import Callable, Sequence

from engine.shader.ir.enums import Dim, ImageOperand, Storage
from engine.shader.ir.types import (
    Array,
    Image,
    Matrix,
    Numeric,
    Pointer,
    SampledImage,
    Sampler,
    Struct,
    Type,
    Types,
    Vector,
)
from engine.shader.ir.values import Constant, Literal, Value

# `stated` is the result type that the code asks for, if any. A rule returns it where the operands leave a choice.
Rule = Callable[[Types, Type | None, Sequence[Value], tuple[int, ...]], Type]
Literals = tuple[int, ...]
Args = Sequence[Value]

READ_ONLY = frozenset({Storage.HANDLE, Storage.INPUT, Storage.UNIFORM, Storage.PUSH_CONSTANT})


class MismatchError(Exception):
    """An operation's operands do not suit it. The validator adds the place."""


def need(condition: object, problem: str) -> None:
    if not condition:
        raise MismatchError(problem)


def _arity(args: Args, count: int) -> None:
    if len(args) != count:
        raise MismatchError(f"it takes {count} operands, not {len(args)}")


def _same(found: Type, wanted: Type, what: str) -> None:
    if found is not wanted:
        raise MismatchError(f"{what} is {found}, but must be {wanted}")


_KINDS = {"float": ("float",), "integer": ("int", "uint"), "bool": ("bool",), "number": ("float", "int", "uint")}


def _numeric(type: Type | None, kind: str, what: str, count: int | None = None) -> Numeric:
    if isinstance(type, Numeric) and type.scalar.kind in _KINDS[kind] and count in (None, type.count):
        return type
    shape = "scalar or vector" if count is None else "scalar" if count == 1 else f"vector of {count}"
    raise MismatchError(f"{what} is {type}, but must be {'an' if kind == 'integer' else 'a'} {kind} {shape}")


# Signatures, as in "FFf>F": a letter for each operand, and one for the result.
#   F, B   float, bool                              f, b     a scalar of that kind
#   S, U   an integer read as signed, as unsigned   s, u     likewise
#   I      an integer whose sign does not matter    2, 3, 4  so many 32-bit floats
# All capitals have one number of components. All floats have one width, and so have all integers.
_LETTER_KINDS = {"f": "float", "b": "bool", "i": "integer", "s": "integer", "u": "integer"}


def signature(text: str) -> Rule:
    letters = text.replace(">", "")

    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, len(letters) - 1)
        found = [arg.type for arg in args]
        result = stated or natural_result(types, text, found)
        count: int | None = None
        widths: dict[str, int] = {}
        for at, (letter, type) in enumerate(zip(letters, [*found, result], strict=True), 1):
            what = f"operand {at}" if at < len(letters) else "the result"
            kind = _LETTER_KINDS.get(letter.lower(), "float")
            wanted = count if letter.isupper() else int(letter) if letter.isdigit() else 1
            numeric = _numeric(type, kind, what, wanted)
            count = numeric.count if letter.isupper() else count
            width = widths.setdefault(kind, numeric.scalar.width)
            need(width == numeric.scalar.width, f"{what} is {type}, but must be {width} bits wide")
        return result

    return rule


def natural_result(types: Types, text: str, operands: Sequence[Type]) -> Type:
    """The result that a signature gives when none is stated: that of the first operand of its letter, if any."""
    letter, first = text[-1], operands[0]
    at = text.index(letter)
    if at < len(operands):
        return operands[at]
    if letter.isdigit():
        return types.vector(types.f32, int(letter))
    if not isinstance(first, Numeric):
        raise MismatchError(f"operand 1 is {first}, but must be a scalar or vector")
    if letter == "f":
        return first.scalar
    scalar = {"b": types.boolean, "f": types.f32, "s": types.i32, "i": types.i32, "u": types.u32}[letter.lower()]
    return types.numeric(scalar, first.count if letter.isupper() else 1)


def structural(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    """For constructs and calls, which the validator checks against their blocks and functions."""
    return stated or types.void


def statement(operands: int) -> Rule:
    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, operands)
        _constant_integers(args)
        return types.void

    return rule


def _constant_integers(args: Args) -> None:
    for arg in args:
        _numeric(arg.type, "integer", "a scope or memory order", 1)
        need(isinstance(arg, Constant), "a scope or memory order must be a constant")


def resize(kind: str) -> Rule:
    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, 1)
        return _numeric(stated, kind, "the result", _numeric(args[0].type, kind, "the operand").count)

    return rule


def bitcast(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 1)
    source, result = _numeric(args[0].type, "number", "the operand"), _numeric(stated, "number", "the result")
    need(
        source.count * source.scalar.width == result.count * result.scalar.width,
        f"{source} and {result} differ in size",
    )
    return result


def select(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 3)
    result = args[1].type
    if not isinstance(result, Numeric):
        raise MismatchError(f"it cannot choose between values of {result}")
    _numeric(args[0].type, "bool", "the condition", result.count)
    _same(args[2].type, result, "the second choice")
    return result


def split(kind: str) -> Rule:
    """For operations that give a struct of two: a value like the operands, and a second of `kind`."""

    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, 1)
        if not isinstance(stated, Struct) or stated.parts != 2:
            raise MismatchError(f"the result is {stated}, but must be a struct of two members")
        operand = _numeric(args[0].type, "float", "the operand")
        _same(stated.part(0), operand, "the first member")
        _numeric(stated.part(1), kind, "the second member", operand.count)
        return stated

    return rule


# Composites


def _follow(type: Type, path: Literals) -> Type:
    need(path, "it needs at least one index")
    for index in path:
        if index >= type.parts:
            raise MismatchError(f"{type} has no part {index}")
        type = type.part(index)
    return type


def construct(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    if isinstance(stated, Vector):
        total = 0
        for arg in args:
            if not isinstance(arg.type, Numeric) or arg.type.scalar is not stated.scalar:
                raise MismatchError(f"{arg.type} cannot be part of {stated}")
            total += arg.type.count
        need(total == stated.count and len(args) > 1, f"{stated} cannot be made of {total} components in {len(args)}")
    elif isinstance(stated, Matrix | Struct) or (isinstance(stated, Array) and stated.count):
        _arity(args, stated.parts)
        for index, arg in enumerate(args):
            _same(arg.type, stated.part(index), f"part {index}")
    else:
        raise MismatchError(f"{stated} is not made of parts")
    return stated


def extract(types: Types, stated: Type | None, args: Args, path: Literals) -> Type:
    _arity(args, 1)
    return _follow(args[0].type, path)


def insert(types: Types, stated: Type | None, args: Args, path: Literals) -> Type:
    _arity(args, 2)
    _same(args[0].type, _follow(args[1].type, path), "the new part")
    return args[1].type


def _vector(value: Value) -> Vector:
    if not isinstance(value.type, Vector):
        raise MismatchError(f"an operand is {value.type}, but must be a vector")
    return value.type


def shuffle(types: Types, stated: Type | None, args: Args, picks: Literals) -> Type:
    _arity(args, 2)
    first, second = _vector(args[0]), _vector(args[1])
    _same(second.scalar, first.scalar, "the second vector's component")
    need(2 <= len(picks) <= 4, f"it picks {len(picks)} components, but must pick 2 to 4")
    need(max(picks) < first.count + second.count, f"the vectors have no component {max(picks)}")
    return types.vector(first.scalar, len(picks))


def extract_dynamic(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 2)
    _numeric(args[1].type, "integer", "the index", 1)
    return _vector(args[0]).scalar


def insert_dynamic(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 3)
    _same(args[1].type, _vector(args[0]).scalar, "the new component")
    _numeric(args[2].type, "integer", "the index", 1)
    return args[0].type


def linear(text: str) -> Rule:
    """For matrices, as in "ab,b>a": two letters are a matrix's vector size and count, one a vector, none a scalar."""
    operands, result = text.split(">")
    shapes = operands.split(",")

    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, len(shapes))
        sizes: dict[str, int] = {}
        scalars = set()
        for at, (shape, arg) in enumerate(zip(shapes, args, strict=True), 1):
            type = arg.type
            element = _numeric(type.column if isinstance(type, Matrix) else type, "float", f"operand {at}")
            found = [element.count] * (element.count > 1) + [type.parts] * isinstance(type, Matrix)
            wanted = [sizes.setdefault(letter, size) for letter, size in zip(shape, found, strict=False)]
            scalars.add(element.scalar)
            need(len(found) == len(shape) and found == wanted and len(scalars) == 1, f"operand {at} cannot be {type}")
        if not result:
            return element.scalar
        vector = types.vector(element.scalar, sizes[result[0]])
        return types.matrix(vector, sizes[result[1]]) if result[1:] else vector

    return rule


# Memory


def _pointer(value: Value, writing: bool = False) -> Pointer:
    if not isinstance(value.type, Pointer):
        raise MismatchError(f"operand 1 is {value.type}, but must be a pointer")
    if writing and value.type.storage in READ_ONLY:
        raise MismatchError(f"{value.type.storage.name.lower()} memory is read-only")
    return value.type


def load(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 1)
    return _pointer(args[0]).pointee


def store(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 2)
    _same(args[1].type, _pointer(args[0], writing=True).pointee, "the value")
    return types.void


def access(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    need(args, "it needs a pointer")
    pointer = _pointer(args[0])
    type = pointer.pointee
    for index in args[1:]:
        _numeric(index.type, "integer", "an index", 1)
        if isinstance(type, Vector | Matrix | Array):
            type = type.part(0)
        elif isinstance(type, Struct) and isinstance(index, Literal) and index.bits < type.parts:
            type = type.part(index.bits)
        else:
            raise MismatchError(f"{type} has no such part; a member's index must be a constant within its struct")
    return types.pointer(type, pointer.storage)


def array_length(types: Types, stated: Type | None, args: Args, path: Literals) -> Type:
    _arity(args, 1)
    need(_pointer(args[0]).storage is Storage.BUFFER and len(path) == 1, "it needs a buffer and a member's index")
    array = _follow(_pointer(args[0]).pointee, path)
    need(isinstance(array, Array) and array.count is None, f"{array} is not an array without a size")
    return types.u32


def atomic(orders: int, values: int) -> Rule:
    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, 2 + orders + values)
        pointer = _pointer(args[0], writing=True)
        shared = (Storage.BUFFER, Storage.WORKGROUP, Storage.IMAGE)
        need(pointer.storage in shared, "atomics work only on buffers, images and groupshared memory")
        _constant_integers(args[1 : 2 + orders])
        for value in args[2 + orders :]:
            _same(value.type, pointer.pointee, "the value")
        return _numeric(pointer.pointee, "integer", "the memory", 1)

    return rule


def interpolate(kind: str = "", count: int = 0) -> Rule:
    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, 2 if kind else 1)
        need(_pointer(args[0]).storage is Storage.INPUT, "it works only on an input")
        if kind:
            _numeric(args[1].type, kind, "operand 2", count)
        return _numeric(_pointer(args[0]).pointee, "float", "the input")

    return rule


# Images


def image_of(value: Value, sampled: bool = False) -> Image:
    if sampled and isinstance(value.type, SampledImage):
        return value.type.image
    if not sampled and isinstance(value.type, Image):
        return value.type
    raise MismatchError(f"operand 1 is {value.type}, but must be an image{' with a sampler' * sampled}")


def image_operands(args: Args, fixed: int, literals: Literals) -> dict[ImageOperand, list[Value]]:
    """Sort out the optional operands, which follow the `fixed` ones."""
    found: dict[ImageOperand, list[Value]] = {}
    for flag in ImageOperand(literals[0] & 0xFF) if literals else ():
        count = 2 if flag is ImageOperand.GRAD else 1
        found[flag] = list(args[fixed : fixed + count])
        fixed += count
    _arity(args, fixed)
    return found


def combine(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 2)
    need(isinstance(args[1].type, Sampler), f"operand 2 is {args[1].type}, but must be a sampler")
    return types.sampled_image(image_of(args[0]))


def uncombine(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 1)
    return image_of(args[0], sampled=True)


def texel_pointer(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 3)
    image = _pointer(args[0]).pointee
    if not isinstance(image, Image) or not image.writable:
        raise MismatchError(f"operand 1 points to {image}, but must point to a read-write image")
    _coordinate(image, args[1], "integer")
    _numeric(args[2].type, "integer", "the sample", 1)
    return types.pointer(image.texel, Storage.IMAGE)


def coordinates(image: Image, sampled: bool) -> int:
    """How many components address a texel. Unsampled, a cube's faces and layers share the third."""
    return 3 if image.dim is Dim.CUBE and not sampled else image.axes + image.arrayed


def _coordinate(image: Image, value: Value, kind: str) -> None:
    wanted = coordinates(image, kind == "float")
    found = _numeric(value.type, kind, "the coordinate").count
    need(found >= wanted, f"the coordinate has {found} components, but {image} needs {wanted}")


def texel(sampled: bool, third: str = "", scalar: bool = False) -> Rule:
    """For reading or writing texels. `third` names the operand after the coordinate, if there is one."""

    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        optional = image_operands(args, 3 if third else 2, literals)
        image = image_of(args[0], sampled)
        need(not (sampled and (image.multisampled or image.dim is Dim.BUFFER)), f"{image} cannot be sampled")
        need(image.multisampled == (ImageOperand.SAMPLE in optional), "a sample goes with a multisampled image")
        _coordinate(image, args[1], "float" if sampled else "integer")
        for flag, values in optional.items():
            for value in values:
                _optional_operand(image, flag, value, sampled)
        if third == "texel":
            _numeric(args[2].type, "float" if image.texel.kind == "float" else "integer", "the texel")
            return types.void
        if third:
            _numeric(args[2].type, "float" if third == "reference" else "integer", f"the {third}", 1)
        if stated is None:
            return image.texel if scalar else types.vector(image.texel, 4)
        count = 1 if scalar else None if image.writable or image.dim is Dim.SUBPASS else 4
        return _numeric(stated, "float" if image.texel.kind == "float" else "integer", "the result", count)

    return rule


def _optional_operand(image: Image, flag: ImageOperand, value: Value, sampled: bool) -> None:
    what = f"the {str(flag.name).lower()} operand"
    if flag is ImageOperand.CONST_OFFSETS:
        need(isinstance(value, Constant) and isinstance(value.type, Array), f"{what} must be a constant array")
        need(value.type.parts == 4, f"{what} must have four elements")
        _numeric(value.type.part(0), "integer", what, 2)
    elif flag in (ImageOperand.CONST_OFFSET, ImageOperand.OFFSET):
        _numeric(value.type, "integer", what, image.axes)
    else:
        kind = "float" if sampled and flag is not ImageOperand.SAMPLE else "integer"
        _numeric(value.type, kind, what, image.axes if flag is ImageOperand.GRAD else 1)


def image_size(with_level: bool) -> Rule:
    def rule(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
        _arity(args, 1 + with_level)
        image = image_of(args[0])
        if with_level:
            _numeric(args[1].type, "integer", "the level", 1)
        count = (2 if image.dim is Dim.CUBE else image.axes) + image.arrayed
        return _numeric(stated or types.numeric(types.u32, count), "integer", "the result", count)

    return rule


def image_count(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 1)
    image_of(args[0])
    return _numeric(stated or types.u32, "integer", "the result", 1)


def image_lod(types: Types, stated: Type | None, args: Args, literals: Literals) -> Type:
    _arity(args, 2)
    need(_numeric(args[1].type, "float", "the coordinate").count >= image_of(args[0], True).axes, "too few coordinates")
    return types.vector(types.f32, 2)
