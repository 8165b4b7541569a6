"""SPIR-V to IR: the declarations. `structure` reads the functions' code. All is checked as it is read."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from engine.base.limits import SHADER_ENTRY_POINTS, SHADER_NESTING, VALUE_SCALARS
from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.ir import BuiltIn, Dim, Storage, ops
from engine.shader.ir.rules import MismatchError, need
from engine.shader.ir.validate import validate_interface
from engine.shader.spirv.binary import Instruction, Words, decode, decode_text
from engine.shader.spirv.grammar import DECORATIONS, INSTRUCTIONS, KINDS, MODELS, OPENGL_ORIGIN
from engine.shader.spirv.structure import FunctionReader
from engine.shader.spirv.symbols import CheckedBuilder, Handlers, Symbols, check_lengths, describe, unsupported

_FUNCTION, _FUNCTION_END, _PARAMETER = (INSTRUCTIONS[name] for name in ("Function", "FunctionEnd", "FunctionParameter"))
_STAGES: dict[str, Any] = {model: stage for stage, model in MODELS.items()}
_reads = Handlers()

_Decorations = dict[str, Words]  # the operands, by the decoration's name


def read(bytecode: bytes) -> ir.Module:
    """Read a module from any compiler, or raise a ShaderError that names the instruction at fault."""
    _, instructions = decode(bytecode)
    check_lengths(instructions)
    return _ModuleReader().run(instructions)


class _ModuleReader:
    def __init__(self) -> None:
        self.module = ir.Module(from_hlsl=False)
        self.types = self.module.types
        self.constants = self.module.constants
        self.symbols = Symbols(self.module)
        self._builder = CheckedBuilder(self.symbols)
        # By id, or by a struct's id and a member's index.
        self._decorations: dict[int | tuple[int, int], _Decorations] = defaultdict(dict)
        self._member_names: dict[tuple[int, int], str] = {}
        self._old_style_buffers: set[int] = set()
        self._sizes: dict[ir.Type, tuple[int, int]] = {}  # of arrays and structs: how deep, and how many scalars
        self._entries: list[Words] = []
        self._modes: list[Words] = []
        self._workgroup_size: ir.Constant | None = None

    def run(self, instructions: Sequence[Instruction]) -> ir.Module:
        bodies: list[tuple[ir.Function, Sequence[Instruction]]] = []
        at = 0
        try:
            while at < len(instructions):
                opcode, words = instructions[at]
                if opcode == _FUNCTION:
                    end = next((i for i in range(at, len(instructions)) if instructions[i][0] == _FUNCTION_END), 0)
                    need(end, "it has no OpFunctionEnd")
                    body = instructions[at + 1 : end]
                    bodies.append((self._function(words, body), body))
                    at = end
                elif opcode in _reads:
                    _reads[opcode](self, words)
                else:
                    raise unsupported("it", " outside a function")
                at += 1
        except MismatchError as error:
            raise ShaderError(f"{describe(instructions[at])}: {error}") from None
        try:
            self.module.entry_points = [self._finish_entry(words) for words in self._entries]
        except MismatchError as error:
            raise ShaderError(f"OpEntryPoint: {error}") from None
        for function, code in bodies:
            FunctionReader(self.symbols, function).run(code)
        validate_interface(self.module)
        return self.module

    # Debug information and annotations

    @_reads("Nop Capability Extension MemoryModel SourceContinued ModuleProcessed Line NoLine")
    @_reads("DecorationGroup DecorateId TypeFunction")
    def _ignore(self, words: Words) -> None:
        pass

    @_reads("SourceExtension")
    def _source_extension(self, words: Words) -> None:
        self.module.opengl_origin |= decode_text(words)[0] == OPENGL_ORIGIN

    @_reads("Source")
    def _source(self, words: Words) -> None:
        self.module.from_hlsl = words[0] == KINDS["SourceLanguage"]["HLSL"]

    @_reads("String ExtInstImport")
    def _string(self, words: Words) -> None:
        self.symbols.strings[words[0]] = decode_text(words[1:])[0]

    @_reads("ExtInst")
    def _ext_inst(self, words: Words) -> None:
        need(self.symbols.is_non_semantic(words[2]), "it must be inside a function")

    @_reads("Name")
    def _name(self, words: Words) -> None:
        self.symbols.names[words[0]] = decode_text(words[1:])[0]

    @_reads("MemberName")
    def _member_name(self, words: Words) -> None:
        self._member_names[words[0], words[1]] = decode_text(words[2:])[0]

    @_reads("Decorate DecorateString")
    def _decorate(self, words: Words) -> None:
        self._add_decoration(words[0], words[1], words[2:])

    @_reads("MemberDecorate MemberDecorateString")
    def _member_decorate(self, words: Words) -> None:
        self._add_decoration((words[0], words[1]), words[2], words[3:])

    def _add_decoration(self, target: int | tuple[int, int], number: int, operands: Words) -> None:
        if known := KINDS["Decoration"].by_number.get(number):
            need(len(operands) >= len(known.operands), "the decoration lacks its operand")
            self._decorations[target][known.name] = operands
            if known.name == "NoContraction":
                self.symbols.precise.add(target)

    @_reads("GroupDecorate")
    def _group_decorate(self, words: Words) -> None:
        for target in words[1:]:
            self._decorations[target] |= self._decorations[words[0]]

    @_reads("GroupMemberDecorate")
    def _group_member_decorate(self, words: Words) -> None:
        for target in zip(words[1::2], words[2::2], strict=False):
            self._decorations[target] |= self._decorations[words[0]]

    def _decorations_of(self, target: int | tuple[int, int]) -> ir.Decorations:
        fields: dict[str, Any] = {}
        for name, operands in self._decorations.get(target, {}).items():
            if field := DECORATIONS.get(name):
                default = ir.Decorations._field_defaults[field]
                fields[field] = operands[0] if default is None else decode_text(operands)[0] if default == "" else True
        if "builtin" in fields:
            fields["builtin"] = _member_of(BuiltIn, fields["builtin"], "BuiltIn")
        return ir.Decorations(**fields)

    def _number(self, id: int, decoration: str) -> int | None:
        return self._decorations.get(id, {}).get(decoration, (None,))[0]

    # Entry points

    @_reads("EntryPoint")
    def _entry_point(self, words: Words) -> None:
        model = KINDS["ExecutionModel"].name_of(words[0])
        if model not in _STAGES:
            raise unsupported(f"the {model} stage", "; use a vertex, pixel or compute shader")
        self._entries.append(words)
        need(len(self._entries) <= SHADER_ENTRY_POINTS.most, SHADER_ENTRY_POINTS.passed)

    @_reads("ExecutionMode ExecutionModeId")
    def _execution_mode(self, words: Words) -> None:
        self._modes.append(words)

    def _finish_entry(self, words: Words) -> ir.EntryPoint:
        function = self.symbols[words[1]]
        if not isinstance(function, ir.Function):
            raise MismatchError(f"%{words[1]} is not a function")
        name, listed = decode_text(words[2:])
        variables = [value for id in dict.fromkeys(listed) if isinstance(value := self.symbols[id], ir.Variable)]
        interface = [variable for variable in variables if variable.type.storage in (Storage.INPUT, Storage.OUTPUT)]
        entry = ir.EntryPoint(name, _STAGES[KINDS["ExecutionModel"].name_of(words[0])], function, interface)
        for target, number, *operands in self._modes:
            mode = KINDS["ExecutionMode"].name_of(number) if target == words[1] else ""
            if mode == "LocalSize":
                entry.workgroup_size = tuple(map(self.constants.u32, operands))
            elif mode == "LocalSizeId":
                entry.workgroup_size = tuple(map(self.symbols.constant, operands))
            elif mode and number in set(ir.Mode) and (mode != "OriginLowerLeft" or self.module.opengl_origin):
                entry.modes.add(ir.Mode(number))
        if (size := self._workgroup_size) and entry.stage == "cs":
            need(isinstance(size.type, ir.Vector), "the workgroup size must be a vector")
            entry.workgroup_size = tuple(self._constant_part(size, axis) for axis in range(size.type.parts))
        for axis in map(ir.default_of, entry.workgroup_size):
            need(isinstance(axis, ir.Literal) and type(axis.value) is int, "the workgroup size must be integers")
        return entry

    def _constant_part(self, vector: ir.Constant, index: int) -> ir.Constant:
        if isinstance(vector, ir.SpecExpression) and vector.op is ops.Compose:
            return vector.args[index]
        return self.constants.part(ir.default_of(vector), index)

    # Types

    def _define_type(self, id: int, type: ir.Type) -> None:
        self.symbols.check_new(id)
        self.symbols.types[id] = type

    def _part_type(self, id: int) -> ir.Type:
        type = self.symbols.type(id)
        need(not isinstance(type, ir.Void | ir.Pointer), f"{type} cannot be part of another type")
        return type

    def _define_aggregate(self, id: int, type: ir.Type, parts: Sequence[ir.Type], copies: int) -> None:
        sizes = [self._sizes.get(part, (0, 16 if isinstance(part, ir.Matrix) else part.parts or 1)) for part in parts]
        depth, scalars = 1 + max((size[0] for size in sizes), default=0), copies * sum(size[1] or 1 for size in sizes)
        need(depth <= SHADER_NESTING.most, SHADER_NESTING.exceeded(depth))
        need(scalars <= VALUE_SCALARS.most, VALUE_SCALARS.exceeded(scalars))
        self._sizes[type] = (depth, scalars)
        self._define_type(id, type)

    @_reads("TypeVoid")
    def _type_void(self, words: Words) -> None:
        self._define_type(words[0], self.types.void)

    @_reads("TypeBool")
    def _type_bool(self, words: Words) -> None:
        self._define_type(words[0], self.types.boolean)

    @_reads("TypeSampler")
    def _type_sampler(self, words: Words) -> None:
        self._define_type(words[0], self.types.sampler)

    @_reads("TypeInt")
    def _type_int(self, words: Words) -> None:
        if words[1] != 32:
            raise unsupported(f"a {words[1]}-bit integer", "; use 32 bits")
        self._define_type(words[0], self.types.i32 if words[2] else self.types.u32)

    @_reads("TypeFloat")
    def _type_float(self, words: Words) -> None:
        if words[1] not in (32, 64):
            raise unsupported(f"a {words[1]}-bit float", "; use 32 or 64 bits")
        self._define_type(words[0], self.types.scalar("float", words[1]))

    @_reads("TypeVector")
    def _type_vector(self, words: Words) -> None:
        scalar = self.symbols.type(words[1])
        if not isinstance(scalar, ir.Scalar) or not 2 <= words[2] <= 4:
            raise MismatchError("a vector has 2 to 4 scalars")
        self._define_type(words[0], self.types.vector(scalar, words[2]))

    @_reads("TypeMatrix")
    def _type_matrix(self, words: Words) -> None:
        column = self.symbols.type(words[1])
        if not isinstance(column, ir.Vector) or column.scalar.kind != "float" or not 2 <= words[2] <= 4:
            raise MismatchError("a matrix has 2 to 4 vectors of floats")
        self._define_type(words[0], self.types.matrix(column, words[2]))

    @_reads("TypeArray")
    def _type_array(self, words: Words) -> None:
        length = self.symbols.constant(words[2])
        count = ir.default_of(length)
        if not isinstance(count, ir.Literal) or type(count.value) is not int or count.value < 1:
            raise MismatchError("an array's length must be a positive integer")
        self._array(words, count.value, length if length is not count else None)

    @_reads("TypeRuntimeArray")
    def _type_runtime_array(self, words: Words) -> None:
        self._array(words, None, None)

    def _array(self, words: Words, count: int | None, sized_by: ir.Constant | None) -> None:
        id, element = words[0], self._part_type(words[1])
        array = self.types.array(element, count, self._number(id, "ArrayStride"), sized_by)
        self._define_aggregate(id, array, [element], count or 1)
        if words[1] in self._old_style_buffers:
            self._old_style_buffers.add(id)

    @_reads("TypeStruct")
    def _type_struct(self, words: Words) -> None:
        id, parts = words[0], [self._part_type(part) for part in words[1:]]
        members = [
            ir.Member(self._member_names.get((id, index), ""), part, self._decorations_of((id, index)))
            for index, part in enumerate(parts)
        ]
        decorations = self._decorations.get(id, {})
        if "BufferBlock" in decorations:
            self._old_style_buffers.add(id)
        is_block = "Block" in decorations or "BufferBlock" in decorations
        self._define_aggregate(id, self.types.struct(self.symbols.names.get(id, ""), members, is_block), parts, 1)

    @_reads("TypePointer")
    def _type_pointer(self, words: Words) -> None:
        storage = _member_of(Storage, words[1], "StorageClass")
        if storage is Storage.UNIFORM and words[2] in self._old_style_buffers:
            storage = Storage.BUFFER
        pointee = self.symbols.type(words[2])
        if isinstance(pointee, ir.Pointer):
            raise unsupported("a pointer to a pointer")
        self._define_type(words[0], self.types.pointer(pointee, storage))

    @_reads("TypeImage")
    def _type_image(self, words: Words) -> None:
        id, texel_id, dim_number, _, arrayed, multisampled, sampled, format = words[:8]
        texel, dim = self.symbols.type(texel_id), _member_of(Dim, dim_number, "Dim")
        if not isinstance(texel, ir.Scalar) or texel.kind == "bool" or texel.width != 32:
            raise MismatchError(f"an image holds 32-bit numbers, not {texel}")
        if format >= len(ir.IMAGE_FORMATS):
            raise unsupported(f"the format {KINDS['ImageFormat'].name_of(format)}")
        need(not arrayed or dim in (Dim.D1, Dim.D2, Dim.CUBE), "only 1D, 2D and cube images can have layers")
        need(not multisampled or dim in (Dim.D2, Dim.SUBPASS), "only 2D images can be multisampled")
        writable = sampled == 2 and dim is not Dim.SUBPASS
        traits = (bool(arrayed), bool(multisampled), writable, ir.IMAGE_FORMATS[format] if writable else "")
        self._define_type(id, self.types.image(texel, dim, *traits))

    @_reads("TypeSampledImage")
    def _type_sampled_image(self, words: Words) -> None:
        image = self.symbols.type(words[1])
        if not isinstance(image, ir.Image) or image.writable:
            raise MismatchError(f"{image} cannot be sampled")
        self._define_type(words[0], self.types.sampled_image(image))

    # Constants and variables

    def _define(self, words: Words, value: ir.Value) -> None:
        self.symbols.check_new(words[1])
        stated = self.symbols.type(words[0])
        need(value.type is stated, f"the result is {stated}, but must be {value.type}")
        self.symbols[words[1]] = value
        if isinstance(value, ir.Constant) and self._number(words[1], "BuiltIn") == BuiltIn.WORKGROUP_SIZE:
            self._workgroup_size = value

    def _literal(self, words: Words) -> ir.Literal:
        type = self.symbols.type(words[0])
        if not isinstance(type, ir.Scalar) or type.kind == "bool" or len(words) != 2 + type.width // 32:
            raise MismatchError(f"its value does not suit {type}")
        return self.constants.bits(type, sum(word << 32 * at for at, word in enumerate(words[2:])))

    def _specializable(self, words: Words, default: ir.Literal) -> None:
        spec_id, name = self._number(words[1], "SpecId"), self.symbols.names.get(words[1], "")
        self._define(words, self.constants.spec_constant(default, spec_id, name))

    @_reads("Constant")
    def _constant(self, words: Words) -> None:
        self._define(words, self._literal(words))

    @_reads("ConstantTrue")
    def _constant_true(self, words: Words) -> None:
        self._define(words, self.constants.boolean(True))

    @_reads("ConstantFalse")
    def _constant_false(self, words: Words) -> None:
        self._define(words, self.constants.boolean(False))

    @_reads("ConstantNull")
    def _constant_null(self, words: Words) -> None:
        self._define(words, self.constants.zero(self.symbols.data_type(words[0])))

    @_reads("Undef")
    def _undef(self, words: Words) -> None:
        self._define(words, self.constants.undef(self.symbols.data_type(words[0])))

    @_reads("ConstantComposite SpecConstantComposite")
    def _constant_composite(self, words: Words) -> None:
        parts = [self.symbols.constant(id) for id in words[2:]]
        type = self.symbols.data_type(words[0])
        need(len(parts) == type.parts and not isinstance(type, ir.Scalar), f"{type} is not made of {len(parts)} parts")
        self._define(words, self._builder.compose(type, parts))

    @_reads("SpecConstant")
    def _spec_constant(self, words: Words) -> None:
        self._specializable(words, self._literal(words))

    @_reads("SpecConstantTrue")
    def _spec_constant_true(self, words: Words) -> None:
        self._specializable(words, self.constants.boolean(True))

    @_reads("SpecConstantFalse")
    def _spec_constant_false(self, words: Words) -> None:
        self._specializable(words, self.constants.boolean(False))

    @_reads("SpecConstantOp")
    def _spec_constant_op(self, words: Words) -> None:
        op = ops.BY_OPCODE.get(words[2])
        if not op or not op.specializable:
            raise unsupported(f"Op{INSTRUCTIONS.name_of(words[2])} in a specialisation constant")
        operands = words[3:]
        ids, literals = operands[: op.literals_at], operands[op.literals_at :] if op.literals_at else ()
        args = [self.symbols.constant(id) for id in ids]
        if op is ops.Select and len(args) == 3:
            value = self._builder.select(*args)
        else:
            literals = tuple(0 if op is ops.Shuffle and pick == 0xFFFFFFFF else pick for pick in literals)
            value = self._builder.op(op, *args, type=self.symbols.type(words[0]), literals=literals)
        need(isinstance(value, ir.Constant), "its value is undefined")
        self._define(words, value)

    @_reads("Variable")
    def _variable(self, words: Words) -> None:
        variable = self.symbols.variable(words)
        variable.decorations = self._decorations_of(words[1])
        self.module.variables.append(variable)
        self._define(words, variable)

    def _function(self, words: Words, body: Sequence[Instruction]) -> ir.Function:
        names, type_of = self.symbols.names, self.symbols.type
        params = [(names.get(each[1], ""), type_of(each[0])) for opcode, each in body if opcode == _PARAMETER]
        need(not any(isinstance(type, ir.Void) for _, type in params), "a parameter cannot be void")
        if isinstance(type_of(words[0]), ir.Pointer):
            raise unsupported("returning a pointer")
        function = self.module.add_function(names.get(words[1], ""), type_of(words[0]), params)
        self._define(words, function)
        return function


def _member_of(enumeration: Callable[[int], Any], number: int, kind: str) -> Any:
    try:
        return enumeration(number)
    except ValueError:
        raise unsupported(f"{kind} {KINDS[kind].name_of(number)}") from None
