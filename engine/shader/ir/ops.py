"""Every operation, described once: name, opcode, typing, purity, folding and GLSL form.

Names and operands are SPIR-V's. Where SPIR-V leaves a result undefined, the IR has Direct3D's: shift counts wrap at 32,
floats saturate on their way to integers, and dividing an unsigned integer by zero gives all ones.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from engine.shader.ir import folding, rules
from engine.shader.ir.folding import Folder, rounding, vectorwise
from engine.shader.ir.rules import Rule

# pure: depends on its operands alone. reads: also on memory or on where it runs. writes: must run even if unused.
Effect = Literal["pure", "reads", "writes"]

EXTENDED = 0x10000  # added to the numbers of the GLSL.std.450 instructions


@dataclass(frozen=True, slots=True, eq=False)
class Op:
    name: str
    opcode: int
    rule: Rule
    effect: Effect = "pure"
    fold: Folder | None = None
    # An operator, a function's name or a format string; after a "|", the form for vectors. Functions named ef_... are
    # in glsl/helpers.py. Without a form, the GLSL writer has a method for the operation.
    glsl: str = ""
    signature: str = ""  # see rules.signature
    literals_at: int | None = None  # how many operands come before its literals in SPIR-V
    has_result: bool = True
    specializable: bool = False  # may be part of an expression over specialisation constants

    def __repr__(self) -> str:
        return self.name


BY_OPCODE: dict[int, Op] = {}


def _op(name: str, opcode: int, rule: Rule, effect: Effect = "pure", **fields: Any) -> Op:
    BY_OPCODE[opcode] = Op(name, opcode, rule, effect, **fields)
    return BY_OPCODE[opcode]


def _math(
    name: str, opcode: int, signature: str, glsl: str, each: Callable[..., Any] | None = None, **fields: Any
) -> Op:
    """An operation on scalars and vectors. `each` folds one component."""
    if each:
        fields["fold"] = folding.componentwise(each, signature.partition(">")[0])
    return _op(name, opcode, rules.signature(signature), glsl=glsl, signature=signature, **fields)


def _exact(name: str, opcode: int, signature: str, glsl: str, each: Callable[..., Any]) -> Op:
    return _math(name, opcode, signature, glsl, each, specializable=True)


def _std(
    name: str, number: int, signature: str, glsl: str, each: Callable[..., Any] | None = None, **fields: Any
) -> Op:
    return _math(name, EXTENDED + number, signature, glsl, each, **fields)


def _texel(name: str, opcode: int, sampled: bool, third: str = "", **traits: bool) -> Op:
    rule, writes = rules.texel(sampled, third, **traits), third == "texel"
    return _op(name, opcode, rule, "writes" if writes else "reads", literals_at=2 + bool(third), has_result=not writes)


def _resample(name: str, number: int, glsl: str, kind: str = "", count: int = 0) -> Op:
    return _op(name, EXTENDED + number, rules.interpolate(kind, count), "reads", glsl=glsl)


def _atomic(name: str, opcode: int, glsl: str, orders: int = 1, values: int = 1) -> Op:
    return _op(name, opcode, rules.atomic(orders, values), "writes", glsl=glsl)


# Control flow. A call's first operand is the function.
If = Op("If", 250, rules.structural, "writes", has_result=False)
Loop = Op("Loop", 246, rules.structural, "writes", has_result=False)
Switch = Op("Switch", 251, rules.structural, "writes", has_result=False)
Call = _op("FunctionCall", 57, rules.structural, "writes")
Demote = _op("DemoteToHelperInvocation", 5380, rules.statement(0), "writes", has_result=False)
ControlBarrier = _op("ControlBarrier", 224, rules.statement(3), "writes", has_result=False)
MemoryBarrier = _op("MemoryBarrier", 225, rules.statement(2), "writes", has_result=False)

# Memory
Load = _op("Load", 61, rules.load, "reads")
Store = _op("Store", 62, rules.store, "writes", has_result=False)
Access = _op("AccessChain", 65, rules.access)
ArrayLength = _op("ArrayLength", 68, rules.array_length, literals_at=1)
AtomicExchange = _atomic("AtomicExchange", 229, "Exchange")
AtomicCompareExchange = _atomic("AtomicCompareExchange", 230, "CompSwap", orders=2, values=2)
AtomicIAdd = _atomic("AtomicIAdd", 234, "Add")
AtomicSMin = _atomic("AtomicSMin", 236, "Min")
AtomicUMin = _atomic("AtomicUMin", 237, "Min")
AtomicSMax = _atomic("AtomicSMax", 238, "Max")
AtomicUMax = _atomic("AtomicUMax", 239, "Max")
AtomicAnd = _atomic("AtomicAnd", 240, "And")
AtomicOr = _atomic("AtomicOr", 241, "Or")
AtomicXor = _atomic("AtomicXor", 242, "Xor")

# Composites. Insert takes the new part first.
ExtractDynamic = _op("VectorExtractDynamic", 77, rules.extract_dynamic, fold=folding.extract_dynamic)
InsertDynamic = _op("VectorInsertDynamic", 78, rules.insert_dynamic)
Shuffle = _op("VectorShuffle", 79, rules.shuffle, fold=folding.shuffle, literals_at=2, specializable=True)
Compose = _op("CompositeConstruct", 80, rules.construct, fold=folding.construct, specializable=True)
Extract = _op("CompositeExtract", 81, rules.extract, fold=folding.extract, literals_at=1, specializable=True)
Insert = _op("CompositeInsert", 82, rules.insert, fold=folding.insert, literals_at=2, specializable=True)
Select = _op("Select", 169, rules.select, fold=folding.select, specializable=True)

# Images. Their literal, if they have one, is an ImageOperand.
Combine = _op("SampledImage", 86, rules.combine)
Uncombine = _op("Image", 100, rules.uncombine)
TexelPointer = _op("ImageTexelPointer", 60, rules.texel_pointer)
Sample = _texel("ImageSampleImplicitLod", 87, True)
SampleLod = _texel("ImageSampleExplicitLod", 88, True)
SampleCompare = _texel("ImageSampleDrefImplicitLod", 89, True, "reference", scalar=True)
SampleCompareLod = _texel("ImageSampleDrefExplicitLod", 90, True, "reference", scalar=True)
Fetch = _texel("ImageFetch", 95, False)
Gather = _texel("ImageGather", 96, True, "component")
GatherCompare = _texel("ImageDrefGather", 97, True, "reference")
ImageRead = _texel("ImageRead", 98, False)
ImageWrite = _texel("ImageWrite", 99, False, "texel")
ImageSizeLod = _op("ImageQuerySizeLod", 103, rules.image_size(with_level=True))
ImageSize = _op("ImageQuerySize", 104, rules.image_size(with_level=False))
ImageLod = _op("ImageQueryLod", 105, rules.image_lod, "reads")
ImageLevels = _op("ImageQueryLevels", 106, rules.image_count)
ImageSamples = _op("ImageQuerySamples", 107, rules.image_count)

# Conversions
FToU = _math("ConvertFToU", 109, "F>U", "ef_to_uint", folding.to_unsigned)
FToS = _math("ConvertFToS", 110, "F>S", "ef_to_int", folding.to_signed)
SToF = _math("ConvertSToF", 111, "S>F", "{type}({0})", float)
UToF = _math("ConvertUToF", 112, "U>F", "{type}({0})", float)
FConvert = _op("FConvert", 115, rules.resize("float"), fold=folding.componentwise(float, "F"), glsl="{type}({0})")
QuantizeToF16 = _math("QuantizeToF16", 116, "F>F", "ef_quantize")
Bitcast = _op("Bitcast", 124, rules.bitcast, fold=folding.bitcast)

# Arithmetic. A remainder has the sign of the dividend, as in HLSL; a modulus has that of the divisor.
SNegate = _exact("SNegate", 126, "I>I", "-", operator.neg)
FNegate = _math("FNegate", 127, "F>F", "-", operator.neg)
IAdd = _exact("IAdd", 128, "II>I", "+", operator.add)
FAdd = _math("FAdd", 129, "FF>F", "+", operator.add)
ISub = _exact("ISub", 130, "II>I", "-", operator.sub)
FSub = _math("FSub", 131, "FF>F", "-", operator.sub)
IMul = _exact("IMul", 132, "II>I", "*", operator.mul)
FMul = _math("FMul", 133, "FF>F", "*", operator.mul)
UDiv = _exact("UDiv", 134, "UU>U", "ef_udiv", folding.unsigned_divide)
SDiv = _exact("SDiv", 135, "SS>S", "ef_sdiv", folding.signed_divide)
FDiv = _math("FDiv", 136, "FF>F", "/", folding.divide)
UMod = _exact("UMod", 137, "UU>U", "ef_umod", folding.unsigned_remainder)
SRem = _exact("SRem", 138, "SS>S", "ef_srem", folding.signed_remainder)
SMod = _exact("SMod", 139, "SS>S", "ef_smod", operator.mod)
FRem = _math("FRem", 140, "FF>F", "ef_frem", fold=vectorwise(folding.remainder(math.trunc)))
FMod = _math("FMod", 141, "FF>F", "mod", fold=vectorwise(folding.remainder(math.floor)))

# Linear algebra
Transpose = _op("Transpose", 84, rules.linear("ab>ba"), fold=folding.transpose, glsl="transpose")
VectorTimesScalar = _op("VectorTimesScalar", 142, rules.linear("a,>a"), fold=vectorwise(folding.scale), glsl="*")
MatrixTimesScalar = _op("MatrixTimesScalar", 143, rules.linear("ab,>ab"), glsl="*")
VectorTimesMatrix = _op("VectorTimesMatrix", 144, rules.linear("a,ab>b"), glsl="*")
MatrixTimesVector = _op("MatrixTimesVector", 145, rules.linear("ab,b>a"), glsl="*")
MatrixTimesMatrix = _op("MatrixTimesMatrix", 146, rules.linear("ab,bc>ac"), glsl="*")
OuterProduct = _op("OuterProduct", 147, rules.linear("a,b>ab"), glsl="outerProduct")
Dot = _op("Dot", 148, rules.linear("a,a>"), fold=vectorwise(folding.dot), glsl="dot")
Determinant = _op("Determinant", EXTENDED + 33, rules.linear("aa>"), glsl="determinant")
MatrixInverse = _op("MatrixInverse", EXTENDED + 34, rules.linear("aa>aa"), glsl="inverse")
Length = _std("Length", 66, "F>f", "length", fold=vectorwise(folding.length))
Distance = _std("Distance", 67, "FF>f", "distance")
Cross = _std("Cross", 68, "33>3", "cross", fold=vectorwise(folding.cross))
Normalize = _std("Normalize", 69, "F>F", "normalize", fold=vectorwise(folding.normalize))
FaceForward = _std("FaceForward", 70, "FFF>F", "faceforward")
Reflect = _std("Reflect", 71, "FF>F", "reflect")
Refract = _std("Refract", 72, "FFf>F", "refract")

# Logic. With a NaN, an ordered comparison is false and an unordered one true; HLSL's != is FUnordNotEqual.
AnyTrue = _math("Any", 154, "B>b", "any", fold=vectorwise(lambda _, flags: [any(flags)]))
AllTrue = _math("All", 155, "B>b", "all", fold=vectorwise(lambda _, flags: [all(flags)]))
IsNan = _math("IsNan", 156, "F>B", "isnan", math.isnan)
IsInf = _math("IsInf", 157, "F>B", "isinf", math.isinf)
LogicalEqual = _exact("LogicalEqual", 164, "BB>B", "== | equal", operator.eq)
LogicalNotEqual = _exact("LogicalNotEqual", 165, "BB>B", "!= | notEqual", operator.ne)
LogicalOr = _exact("LogicalOr", 166, "BB>B", "|| | ef_or", operator.or_)
LogicalAnd = _exact("LogicalAnd", 167, "BB>B", "&& | ef_and", operator.and_)
LogicalNot = _exact("LogicalNot", 168, "B>B", "! | not", operator.not_)
IEqual = _exact("IEqual", 170, "II>B", "== | equal", lambda a, b: (a - b) % 2**32 == 0)
INotEqual = _exact("INotEqual", 171, "II>B", "!= | notEqual", lambda a, b: (a - b) % 2**32 != 0)
UGreaterThan = _exact("UGreaterThan", 172, "UU>B", "> | greaterThan", operator.gt)
SGreaterThan = _exact("SGreaterThan", 173, "SS>B", "> | greaterThan", operator.gt)
UGreaterThanEqual = _exact("UGreaterThanEqual", 174, "UU>B", ">= | greaterThanEqual", operator.ge)
SGreaterThanEqual = _exact("SGreaterThanEqual", 175, "SS>B", ">= | greaterThanEqual", operator.ge)
ULessThan = _exact("ULessThan", 176, "UU>B", "< | lessThan", operator.lt)
SLessThan = _exact("SLessThan", 177, "SS>B", "< | lessThan", operator.lt)
ULessThanEqual = _exact("ULessThanEqual", 178, "UU>B", "<= | lessThanEqual", operator.le)
SLessThanEqual = _exact("SLessThanEqual", 179, "SS>B", "<= | lessThanEqual", operator.le)
FOrdEqual = _math("FOrdEqual", 180, "FF>B", "== | equal", operator.eq)
FOrdNotEqual = _math("FOrdNotEqual", 182, "FF>B", "ef_differ", lambda a, b: a < b or a > b)
FUnordNotEqual = _math("FUnordNotEqual", 183, "FF>B", "!= | notEqual", operator.ne)
FOrdLessThan = _math("FOrdLessThan", 184, "FF>B", "< | lessThan", operator.lt)
FOrdGreaterThan = _math("FOrdGreaterThan", 186, "FF>B", "> | greaterThan", operator.gt)
FOrdLessThanEqual = _math("FOrdLessThanEqual", 188, "FF>B", "<= | lessThanEqual", operator.le)
FOrdGreaterThanEqual = _math("FOrdGreaterThanEqual", 190, "FF>B", ">= | greaterThanEqual", operator.ge)

# Bits
ShiftRightLogical = _exact("ShiftRightLogical", 194, "UU>U", ">>", lambda x, count: x >> count % 32)
ShiftRightArithmetic = _exact("ShiftRightArithmetic", 195, "SS>S", ">>", lambda x, count: x >> count % 32)
ShiftLeftLogical = _exact("ShiftLeftLogical", 196, "II>I", "<<", lambda x, count: x << count % 32)
BitwiseOr = _exact("BitwiseOr", 197, "II>I", "|", operator.or_)
BitwiseXor = _exact("BitwiseXor", 198, "II>I", "^", operator.xor)
BitwiseAnd = _exact("BitwiseAnd", 199, "II>I", "&", operator.and_)
Not = _exact("Not", 200, "I>I", "~", operator.invert)
BitFieldInsert = _math("BitFieldInsert", 201, "IIss>I", "bitfieldInsert")
BitFieldSExtract = _math("BitFieldSExtract", 202, "Sss>S", "bitfieldExtract")
BitFieldUExtract = _math("BitFieldUExtract", 203, "Uss>U", "bitfieldExtract")
BitReverse = _math("BitReverse", 204, "U>U", "bitfieldReverse", folding.reverse_bits)
BitCount = _math("BitCount", 205, "U>S", "bitCount", int.bit_count)
FindILsb = _std("FindILsb", 73, "U>S", "findLSB", folding.lowest_bit)
FindSMsb = _std("FindSMsb", 74, "S>S", "findMSB", folding.highest_bit)
FindUMsb = _std("FindUMsb", 75, "U>S", "findMSB", folding.highest_bit)

# Derivatives and interpolation
DPdx = _math("DPdx", 207, "F>F", "dFdx", effect="reads")
DPdy = _math("DPdy", 208, "F>F", "dFdy", effect="reads")
Fwidth = _math("Fwidth", 209, "F>F", "fwidth", effect="reads")
DPdxFine = _math("DPdxFine", 210, "F>F", "dFdxFine", effect="reads")
DPdyFine = _math("DPdyFine", 211, "F>F", "dFdyFine", effect="reads")
FwidthFine = _math("FwidthFine", 212, "F>F", "fwidthFine", effect="reads")
DPdxCoarse = _math("DPdxCoarse", 213, "F>F", "dFdxCoarse", effect="reads")
DPdyCoarse = _math("DPdyCoarse", 214, "F>F", "dFdyCoarse", effect="reads")
FwidthCoarse = _math("FwidthCoarse", 215, "F>F", "fwidthCoarse", effect="reads")
InterpolateAtCentroid = _resample("InterpolateAtCentroid", 76, "interpolateAtCentroid")
InterpolateAtSample = _resample("InterpolateAtSample", 77, "interpolateAtSample", "integer", 1)
InterpolateAtOffset = _resample("InterpolateAtOffset", 78, "interpolateAtOffset", "float", 2)

# Functions. HLSL's round is RoundEven. NMin, NMax and NClamp ignore a NaN, as HLSL's min, max and saturate do.
Round = _std("Round", 1, "F>F", "round", rounding(round))
RoundEven = _std("RoundEven", 2, "F>F", "roundEven", rounding(round))
Trunc = _std("Trunc", 3, "F>F", "trunc", rounding(math.trunc))
FAbs = _std("FAbs", 4, "F>F", "abs", abs)
SAbs = _std("SAbs", 5, "S>S", "abs", abs)
FSign = _std("FSign", 6, "F>F", "sign", folding.sign)
SSign = _std("SSign", 7, "S>S", "sign", folding.sign)
Floor = _std("Floor", 8, "F>F", "floor", rounding(math.floor))
Ceil = _std("Ceil", 9, "F>F", "ceil", rounding(math.ceil))
Fract = _std("Fract", 10, "F>F", "fract", lambda x: x - math.floor(x))
Radians = _std("Radians", 11, "F>F", "radians", math.radians)
Degrees = _std("Degrees", 12, "F>F", "degrees", math.degrees)
Sin = _std("Sin", 13, "F>F", "sin", math.sin)
Cos = _std("Cos", 14, "F>F", "cos", math.cos)
Tan = _std("Tan", 15, "F>F", "tan", math.tan)
Asin = _std("Asin", 16, "F>F", "asin", math.asin)
Acos = _std("Acos", 17, "F>F", "acos", math.acos)
Atan = _std("Atan", 18, "F>F", "atan", math.atan)
Sinh = _std("Sinh", 19, "F>F", "sinh", math.sinh)
Cosh = _std("Cosh", 20, "F>F", "cosh", math.cosh)
Tanh = _std("Tanh", 21, "F>F", "tanh", math.tanh)
Asinh = _std("Asinh", 22, "F>F", "asinh", math.asinh)
Acosh = _std("Acosh", 23, "F>F", "acosh", math.acosh)
Atanh = _std("Atanh", 24, "F>F", "atanh", math.atanh)
Atan2 = _std("Atan2", 25, "FF>F", "ef_atan2", lambda y, x: math.atan2(y, x) if x or y else 0.0)
Pow = _std("Pow", 26, "FF>F", "pow", folding.power)
Exp = _std("Exp", 27, "F>F", "exp", math.exp)
Log = _std("Log", 28, "F>F", "log", math.log)
Exp2 = _std("Exp2", 29, "F>F", "exp2", math.exp2)
Log2 = _std("Log2", 30, "F>F", "log2", math.log2)
Sqrt = _std("Sqrt", 31, "F>F", "sqrt", math.sqrt)
InverseSqrt = _std("InverseSqrt", 32, "F>F", "inversesqrt", lambda x: 1 / math.sqrt(x))
ModfStruct = _op("ModfStruct", EXTENDED + 36, rules.split("float"), glsl="modf")
FMin = _std("FMin", 37, "FF>F", "min", folding.smaller)
UMin = _std("UMin", 38, "UU>U", "min", min)
SMin = _std("SMin", 39, "SS>S", "min", min)
FMax = _std("FMax", 40, "FF>F", "max", folding.larger)
UMax = _std("UMax", 41, "UU>U", "max", max)
SMax = _std("SMax", 42, "SS>S", "max", max)
FClamp = _std("FClamp", 43, "FFF>F", "clamp", folding.clamp)
UClamp = _std("UClamp", 44, "UUU>U", "min(max({0}, {1}), {2})", folding.clamp)
SClamp = _std("SClamp", 45, "SSS>S", "min(max({0}, {1}), {2})", folding.clamp)
FMix = _std("FMix", 46, "FFF>F", "mix", lambda a, b, t: a + t * (b - a))
Step = _std("Step", 48, "FF>F", "step", operator.le)
SmoothStep = _std("SmoothStep", 49, "FFF>F", "ef_smoothstep")
Fma = _std("Fma", 50, "FFF>F", "({0} * {1} + {2})")
FrexpStruct = _op("FrexpStruct", EXTENDED + 52, rules.split("integer"), glsl="frexp")
Ldexp = _std("Ldexp", 53, "FS>F", "ldexp", math.ldexp)
NMin = _std("NMin", 79, "FF>F", "min", folding.smaller)
NMax = _std("NMax", 80, "FF>F", "max", folding.larger)
NClamp = _std("NClamp", 81, "FFF>F", "min(max({0}, {1}), {2})", folding.clamp)

# Packing
PackSnorm4x8 = _std("PackSnorm4x8", 54, "4>u", "packSnorm4x8")
PackUnorm4x8 = _std("PackUnorm4x8", 55, "4>u", "packUnorm4x8")
PackSnorm2x16 = _std("PackSnorm2x16", 56, "2>u", "packSnorm2x16")
PackUnorm2x16 = _std("PackUnorm2x16", 57, "2>u", "packUnorm2x16")
PackHalf2x16 = _std("PackHalf2x16", 58, "2>u", "packHalf2x16")
UnpackSnorm2x16 = _std("UnpackSnorm2x16", 60, "u>2", "unpackSnorm2x16")
UnpackUnorm2x16 = _std("UnpackUnorm2x16", 61, "u>2", "unpackUnorm2x16")
UnpackHalf2x16 = _std("UnpackHalf2x16", 62, "u>2", "unpackHalf2x16")
UnpackSnorm4x8 = _std("UnpackSnorm4x8", 63, "u>4", "unpackSnorm4x8")
UnpackUnorm4x8 = _std("UnpackUnorm4x8", 64, "u>4", "unpackUnorm4x8")


def named(*beginnings: str) -> frozenset[Op]:
    return frozenset(op for op in BY_OPCODE.values() if op.name.startswith(beginnings))


ATOMICS = named("Atomic")
COMPARING = frozenset({SampleCompare, SampleCompareLod, GatherCompare})
DERIVATIVE_OPS = named("DPd", "Fwidth") | {Sample, SampleCompare, ImageLod}
