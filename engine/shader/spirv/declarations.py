"""The writer's ids. Asking for the id of a type, constant or global variable declares it, once."""

from collections.abc import Iterable, Sequence

from engine.shader import ir
from engine.shader.ir import BuiltIn, Dim, ops
from engine.shader.spirv.binary import encode_text, frame
from engine.shader.spirv.grammar import DECORATIONS, INSTRUCTIONS, KINDS

_DECORATION = KINDS["Decoration"]
_FIELDS = [(ir.Decorations._fields.index(field), name) for name, field in DECORATIONS.items()]
_PLAIN = ir.Decorations()
_UNKNOWN_DEPTH = 2

# A name that starts with SPV_ is an extension; any other is a capability.
_NEEDS: dict[BuiltIn | str, tuple[str, ...]] = {
    BuiltIn.CLIP_DISTANCE: ("ClipDistance",),
    BuiltIn.CULL_DISTANCE: ("CullDistance",),
    BuiltIn.PRIMITIVE_ID: ("Geometry",),
    BuiltIn.LAYER: ("Geometry",),
    BuiltIn.VIEWPORT_INDEX: ("MultiViewport",),
    BuiltIn.SAMPLE_ID: ("SampleRateShading",),
    BuiltIn.SAMPLE_POSITION: ("SampleRateShading",),
    BuiltIn.BASE_VERTEX: ("DrawParameters",),
    BuiltIn.BASE_INSTANCE: ("DrawParameters",),
    BuiltIn.DRAW_INDEX: ("DrawParameters",),
    BuiltIn.VIEW_INDEX: ("MultiView",),
    BuiltIn.STENCIL_REF: ("StencilExportEXT", "SPV_EXT_shader_stencil_export"),
    "Sample": ("SampleRateShading",),
    "InputAttachmentIndex": ("InputAttachment",),
    "UserSemantic": ("SPV_GOOGLE_decorate_string", "SPV_GOOGLE_hlsl_functionality1"),
    "UserTypeGOOGLE": ("SPV_GOOGLE_decorate_string", "SPV_GOOGLE_user_type"),
}


class Section(list[int]):
    def add(self, name: str, *operands: int) -> None:
        self.extend(frame(INSTRUCTIONS[name], operands))


class Ids(dict[object, int]):
    """Maps types and values to ids. One that is new gets the next id, so an operand may come before its definition."""

    def __init__(self, constants: ir.Constants) -> None:
        self.constants = constants
        self.bound = 1
        self.needs = {"Shader"}
        self.strings = Section()
        self.names = Section()
        self.decorations = Section()
        self.globals = Section()

    def fresh(self) -> int:
        self.bound += 1
        return self.bound - 1

    def __missing__(self, item: object) -> int:
        self[item] = id = self.fresh()
        if isinstance(item, ir.Type):
            self._type(id, item)
        elif isinstance(item, ir.Constant):
            self._constant(id, item)
        elif isinstance(item, ir.Value):
            self.name(id, item.name)
        elif isinstance(item, str):
            self.strings.add("String", id, *encode_text(item))
        elif isinstance(item, tuple):  # a function's result, then its parameters
            self.globals.add("TypeFunction", id, *[self[type] for type in item])
        return id

    def declare(self, constants: Iterable[ir.Constant | None]) -> list[int]:
        """Unlike indexing, this takes none of the thread's stack, so it serves for a chain of any length."""
        return [self.get(constant) or self.__missing__(constant) for constant in constants]

    def name(self, id: int, name: str) -> None:
        if name:
            self.names.add("Name", id, *encode_text(name))

    def decorate(self, id: int, decoration: str, *operands: int) -> None:
        self.decorations.add("Decorate", id, _DECORATION[decoration], *operands)

    def variable(self, section: Section, variable: ir.Variable) -> None:
        initializer = [self[variable.initializer]] if variable.initializer else []
        section.add("Variable", self[variable.type], self[variable], variable.type.storage, *initializer)
        self._decorations("Decorate", [self[variable]], variable.decorations)

    def _decorations(self, instruction: str, target: Sequence[int], decorations: ir.Decorations) -> None:
        if decorations == _PLAIN:
            return
        for index, name in _FIELDS:
            value = decorations[index]
            if value is None or value is False or value == "":
                continue
            self.needs.update(_NEEDS.get(value if isinstance(value, BuiltIn) else name, ()))
            if isinstance(value, str):
                self.decorations.add(instruction + "String", *target, _DECORATION[name], *encode_text(value))
            else:
                self.decorations.add(instruction, *target, _DECORATION[name], *([] if value is True else [value]))
        if decorations.matrix_stride is not None and not decorations.row_major:
            self.decorations.add(instruction, *target, _DECORATION["ColMajor"])

    def _type(self, id: int, type: ir.Type) -> None:
        add = self.globals.add
        match type:
            case ir.Pointer():
                add("TypePointer", id, type.storage, self[type.pointee])
            case ir.Scalar(kind="bool"):
                add("TypeBool", id)
            case ir.Scalar(kind="float"):
                self.needs.update(["Float64"] * (type.width == 64))
                add("TypeFloat", id, type.width)
            case ir.Scalar():
                add("TypeInt", id, type.width, type.kind == "int")
            case ir.Vector():
                add("TypeVector", id, self[type.scalar], type.count)
            case ir.Matrix():
                add("TypeMatrix", id, self[type.column], type.count)
            case ir.Array():
                self._array(id, type)
            case ir.Struct():
                self._struct(id, type)
            case ir.Image():
                self._image(id, type)
            case ir.SampledImage():
                add("TypeSampledImage", id, self[type.image])
            case _:
                add("TypeSampler" if isinstance(type, ir.Sampler) else "TypeVoid", id)

    def _array(self, id: int, type: ir.Array) -> None:
        if type.count is None:
            self.globals.add("TypeRuntimeArray", id, self[type.element])
        else:
            self.globals.add("TypeArray", id, self[type.element], self[type.sized_by or self.constants.u32(type.count)])
        if type.stride is not None:
            self.decorate(id, "ArrayStride", type.stride)

    def _struct(self, id: int, type: ir.Struct) -> None:
        self.globals.add("TypeStruct", id, *[self[member.type] for member in type.members])
        self.name(id, type.name)
        if type.is_block:
            self.decorate(id, "Block")
        for index, member in enumerate(type.members):
            if member.name:
                self.names.add("MemberName", id, index, *encode_text(member.name))
            self._decorations("MemberDecorate", [id, index], member.decorations)

    def _image(self, id: int, type: ir.Image) -> None:
        if suffix := {Dim.D1: "1D", Dim.RECT: "Rect", Dim.BUFFER: "Buffer"}.get(type.dim):
            self.needs.add(("Image" if type.writable else "Sampled") + suffix)
        if type.dim is Dim.CUBE and type.arrayed:
            self.needs.add("ImageCubeArray" if type.writable else "SampledCubeArray")
        if type.dim is Dim.SUBPASS:
            self.needs.add("InputAttachment")
        if type.writable and type.multisampled:
            self.needs.update(["StorageImageMultisample", "ImageMSArray"])
        if type.format:
            self.needs.add("StorageImageExtendedFormats")
        elif type.writable:
            self.needs.update(["StorageImageReadWithoutFormat", "StorageImageWriteWithoutFormat"])
        sampled = 2 if type.writable or type.dim is Dim.SUBPASS else 1
        traits = (type.dim, _UNKNOWN_DEPTH, type.arrayed, type.multisampled, sampled)
        self.globals.add("TypeImage", id, self[type.texel], *traits, ir.IMAGE_FORMATS.index(type.format))

    def _constant(self, id: int, constant: ir.Constant) -> None:
        add, type = self.globals.add, self[constant.type]
        match constant:
            case ir.Literal():
                self._literal("Constant", id, constant)
            case ir.Composite():
                add("ConstantComposite", type, id, *[self[part] for part in constant.parts])
            case ir.SpecConstant():
                self._literal("SpecConstant", id, constant.default)
                self.name(id, constant.name)
                if constant.spec_id is not None:
                    self.decorate(id, "SpecId", constant.spec_id)
            case ir.SpecExpression(op=ops.Compose):
                add("SpecConstantComposite", type, id, *self.declare(self._parts(constant)))
            case ir.SpecExpression():
                add("SpecConstantOp", type, id, constant.op.opcode, *self.declare(constant.args), *constant.literals)
            case _:
                add("Undef" if isinstance(constant, ir.Undef) else "ConstantNull", type, id)

    def _parts(self, composite: ir.SpecExpression) -> list[ir.Constant | None]:
        """A constant vector, unlike one that an instruction makes, must be given as scalars."""
        parts: list[ir.Constant | None] = []
        for arg in composite.args:
            if isinstance(composite.type, ir.Vector) and isinstance(arg.type, ir.Vector):
                scalar = arg.type.scalar
                parts += [self.constants.expression(ops.Extract, scalar, [arg], (at,)) for at in range(arg.type.count)]
            else:
                parts.append(arg)
        return parts

    def _literal(self, instruction: str, id: int, literal: ir.Literal) -> None:
        type = literal.type
        if type.kind == "bool":
            self.globals.add(instruction + str(bool(literal.bits)), self[type], id)
        else:
            words = [literal.bits >> shift & 0xFFFFFFFF for shift in range(0, type.width, 32)]
            self.globals.add(instruction, self[type], id, *words)
