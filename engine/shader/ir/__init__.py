"""The compiler's one intermediate representation: structured SSA. Front ends and back ends meet only here.

    module = Module()
    vec4 = module.types.vector(module.types.f32, 4)
    target = module.add_variable(vec4, Storage.OUTPUT, "color", Decorations(location=0, semantic="SV_Target0"))
    main = module.add_function("main", module.types.void)
    b = Builder(module, main)
    b.store(target, b.splat(module.constants.f32(1), 4))
    module.add_entry_point(main, "ps")

How HLSL is spelt in it:

Matrices      floatRxC is a `Matrix` of R vectors of C, so m[i] is part i, and mul(a, b) is b times a. The default
              column_major packing is therefore `Decorations.row_major`. Other matrices are arrays or vectors.
cbuffers      A UNIFORM variable of a block struct whose members have offsets, with strides on their arrays and
              matrices. A bool is stored as a uint. Loose globals are the members of "$Globals".
Buffers       A BUFFER variable of a block struct whose one member is an array with a stride and no count.
Textures      HANDLE variables, or arrays of them, loaded where they are used and joined by `ops.Combine`.
Registers     `Decorations.binding` and `space`. Resources stay in the module even if nothing uses them.
Semantics     One INPUT or OUTPUT variable for each, with a location or a built-in. Integer built-ins may have either
              sign. FRAG_COORD holds 1/w. Clip and cull distances are one array of floats each.
"""

from engine.shader.ir import ops
from engine.shader.ir.builder import Builder
from engine.shader.ir.code import Block, Construct, Exit, Function, If, Inst, Loop, Switch, blocks_in, insts_in
from engine.shader.ir.enums import IMAGE_FORMATS, BuiltIn, Dim, ImageOperand, Memory, Mode, Scope, Storage
from engine.shader.ir.module import EntryPoint, Module, Stage, call_order
from engine.shader.ir.ops import Op
from engine.shader.ir.types import (
    Array,
    Decorations,
    Handle,
    Image,
    Matrix,
    Member,
    Numeric,
    Pointer,
    SampledImage,
    Sampler,
    Scalar,
    Struct,
    Type,
    Types,
    Vector,
    Void,
    dimensions,
    innermost,
)
from engine.shader.ir.values import (
    Composite,
    Constant,
    Constants,
    Literal,
    Null,
    Parameter,
    SpecConstant,
    SpecExpression,
    Specializable,
    Undef,
    Value,
    Variable,
    default_of,
)

__all__ = [
    "IMAGE_FORMATS",
    "Array",
    "Block",
    "Builder",
    "BuiltIn",
    "Composite",
    "Constant",
    "Constants",
    "Construct",
    "Decorations",
    "Dim",
    "EntryPoint",
    "Exit",
    "Function",
    "Handle",
    "If",
    "Image",
    "ImageOperand",
    "Inst",
    "Literal",
    "Loop",
    "Matrix",
    "Member",
    "Memory",
    "Mode",
    "Module",
    "Null",
    "Numeric",
    "Op",
    "Parameter",
    "Pointer",
    "SampledImage",
    "Sampler",
    "Scalar",
    "Scope",
    "SpecConstant",
    "SpecExpression",
    "Specializable",
    "Stage",
    "Storage",
    "Struct",
    "Switch",
    "Type",
    "Types",
    "Undef",
    "Value",
    "Variable",
    "Vector",
    "Void",
    "blocks_in",
    "call_order",
    "default_of",
    "dimensions",
    "innermost",
    "insts_in",
    "ops",
]
