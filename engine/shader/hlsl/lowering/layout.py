"""Buffer layout: Direct3D's and GLSL's packing rules, as IR types with offsets and strides."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from engine.shader import ir
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.lowering.values import Emitter
from engine.shader.hlsl.report import SourceError, note
from engine.shader.hlsl.types import Array, Declared, Form, Numeric, Struct, Type

REGISTER = 16  # bytes


class TypeLayout(NamedTuple):
    """How a type lies in memory. Its size stops at its last byte, so what follows may share that register."""

    type: ir.Type
    size: int
    alignment: int
    decorations: ir.Decorations = ir.Decorations()
    members: tuple[int | None, ...] = ()  # for each field of a struct; None if it holds no numbers


@dataclass(slots=True)
class Layout:
    """The "cbuffer" rules pack into 16-byte registers; "tight" ones are for structured buffers and scalar layout."""

    b: Emitter
    packing: types.Packing
    _structs: dict[tuple[Struct, bool, bool], TypeLayout | None]

    @property
    def in_registers(self) -> bool:
        return self.packing == "cbuffer"

    def _aggregate_alignment(self, alignment: int) -> int:
        return max(alignment, REGISTER) if self.packing in ("cbuffer", "std140") else alignment

    def of(self, type: Type, row_major: bool) -> TypeLayout | None:
        """None for a type that holds no numbers."""
        match type:
            case Numeric():
                return self._numeric(type, row_major)
            case Array():
                element = self.of(type.element, row_major)
                return element and self.repeated(element, type.length)
            case Struct():
                return self.struct(type, row_major=row_major)
        return None

    def stride(self, element: TypeLayout) -> int:
        return _round_up(element.size, self._aggregate_alignment(element.alignment))

    def repeated(self, element: TypeLayout, count: int) -> TypeLayout:
        stride = self.stride(element)
        array = self.b.types.array(element.type, count or None, stride)
        size = stride * (count - 1) + element.size if self.in_registers else stride * count
        return TypeLayout(array, size, self._aggregate_alignment(element.alignment), element.decorations)

    def _numeric(self, type: Numeric, row_major: bool) -> TypeLayout:
        scalar = self.b.types.u32 if type.base.family == "bool" else self.b.scalar(type.base)
        by_columns = type.form is Form.MATRIX and not row_major
        count, length = (type.columns, type.rows) if by_columns else (type.rows, type.columns)
        is_native = type.is_grid and type.base.is_float
        is_lossy = type.base.family == "bool" or (type.form is Form.MATRIX and not is_native)
        declared = ir.Decorations(declared=("column_major " * by_columns + type.hlsl_name) * is_lossy)
        alignment = type.base.size * (length + (length == 3) if self.packing.startswith("std") else 1)
        vector = TypeLayout(self.b.types.numeric(scalar, length), length * type.base.size, alignment, declared)
        if count == 1:
            return vector
        stored = self.repeated(vector, count)
        if is_native:
            decorations = ir.Decorations(matrix_stride=self.stride(vector), row_major=by_columns)
            return stored._replace(type=self.b.ir_type(type), decorations=decorations)
        return stored

    def struct(self, struct: Struct, is_block: bool = False, row_major: bool = False) -> TypeLayout | None:
        if (key := (struct, is_block, row_major)) not in self._structs:
            self._structs[key] = self._lay_out(*key)
        return self._structs[key]

    def _lay_out(self, struct: Struct, is_block: bool, row_major: bool) -> TypeLayout | None:
        stored = {each: found for each in struct.fields if (found := self.of(each.type, each.packs_rows(row_major)))}
        if not stored:
            return None
        is_glsl = not self.in_registers and "glsl" in struct.fields[0].modifiers
        offsets = {} if is_glsl else _chosen_offsets(stored, struct.name == "$Globals")
        end = max((offset + stored[member].size for member, offset in offsets.items()), default=0)
        for member in struct.fields:
            if member in stored and member not in offsets:
                offsets[member] = self._next_offset(_qualified_offset(member, end, stored[member]), stored[member])
                end = offsets[member] + stored[member].size
            elif member not in stored and self.in_registers and isinstance(member.type, Array | Struct):
                end = _round_up(end, REGISTER)
        order = {member: index for index, member in enumerate(sorted(stored, key=offsets.__getitem__))}
        for before, member in pairwise(order):
            if offsets[before] + stored[before].size > offsets[member]:
                raise SourceError(member.at, f"'{member.name}' overlaps '{before.name}'", note(before.at, "it is here"))
        end = max([end, *(offsets[each] + stored[each].size for each in order)])
        members = [self._member(each, stored[each], offsets[each]) for each in order]
        alignment = self._aggregate_alignment(max(each.alignment for each in stored.values()))
        size = end if self.in_registers else _round_up(end, alignment)
        type = self.b.types.struct(struct.name, members, is_block)
        return TypeLayout(type, size, alignment, members=tuple(map(order.get, struct.fields)))

    def _member(self, member: Declared, stored: TypeLayout, offset: int) -> ir.Member:
        decorations, inner = stored.decorations._replace(offset=offset), types.innermost(member.type)
        is_foreign = not self.b.module.from_hlsl and "glsl" not in member.modifiers
        if is_foreign and decorations.matrix_stride and isinstance(inner, Numeric):  # from an HLSL header
            decorations = decorations._replace(declared=inner.hlsl_name)
        return ir.Member(member.name, stored.type, decorations)

    def _next_offset(self, end: int, stored: TypeLayout) -> int:
        offset = _round_up(end, stored.alignment)
        straddles = self.in_registers and offset % REGISTER + stored.size > REGISTER
        return _round_up(offset, REGISTER) if straddles else offset

    # Values

    def member(self, struct: Struct, stored: ir.Type, field: int) -> int | None:
        """Which member of the IR's struct holds a field."""
        laid_out = self.struct(struct, isinstance(stored, ir.Struct) and stored.is_block)
        return laid_out and laid_out.members[field]

    def unpack(self, value: ir.Value, type: Type, row_major: bool) -> ir.Value:
        """From the form in memory to the one for computing."""
        b, whole = self.b, self.b.ir_type(type)
        if value.type is whole:
            return value
        b.charge(type.count)
        if isinstance(type, Numeric):
            scalars = [b.convert(each, b.scalar(type.base)) for each in b.scalars(value)]
            return b.from_scalars(type, [scalars[at] for at in _memory_order(type, row_major)])
        if isinstance(type, Array):
            return b.compose(whole, [self.unpack(part, type.element, row_major) for part in b.parts(value)])
        assert isinstance(type, Struct)
        fields = []
        for index, field in enumerate(type.fields):
            member = self.member(type, value.type, index)
            fields.append(
                b.constants.zero(whole.part(index))
                if member is None
                else self.unpack(b.extract(value, member), field.type, field.packs_rows(row_major))
            )
        return b.compose(whole, fields)

    def pack(self, value: ir.Value, type: Type, row_major: bool, stored: ir.Type) -> ir.Value:
        b = self.b
        if value.type is stored:
            return value
        b.charge(type.count)
        if isinstance(type, Numeric):
            ordered = sorted(zip(_memory_order(type, row_major), b.scalars(value), strict=True))
            vector = ir.innermost(stored)
            assert isinstance(vector, ir.Numeric)
            scalars, width = [b.convert(each, vector.scalar) for _, each in ordered], vector.count
            return b.compose(
                stored, [b.compose(vector, scalars[at : at + width]) for at in range(0, type.count, width)]
            )
        if isinstance(type, Array):
            return b.compose(
                stored, [self.pack(part, type.element, row_major, stored.part(0)) for part in b.parts(value)]
            )
        assert isinstance(type, Struct)
        members = {
            member: self.pack(b.extract(value, index), field.type, field.packs_rows(row_major), stored.part(member))
            for index, field in enumerate(type.fields)
            if (member := self.member(type, stored, index)) is not None
        }
        return b.compose(stored, [members[index] for index in sorted(members)])


def _memory_order(type: Numeric, row_major: bool) -> list[int]:
    """Where each component comes among those in memory."""
    if row_major:
        return [*range(type.count)]
    return [column * type.rows + row for row in range(type.rows) for column in range(type.columns)]


def _qualified_offset(member: Declared, end: int, stored: TypeLayout) -> int:
    """The lowest offset that GLSL's `layout(offset, align)` allows a member."""
    offset = types.attribute_number(member.attributes, "offset")
    if offset is not None and offset % stored.alignment:
        raise SourceError(member.at, f"the offset of '{member.name}' must be a multiple of {stored.alignment}")
    return _round_up(end if offset is None else offset, types.attribute_number(member.attributes, "align") or 1)


def _round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def _chosen_offsets(stored: dict[Declared, TypeLayout], is_globals: bool) -> dict[Declared, int]:
    """Obey `packoffset`, `[[vk::offset]]`, and `register(c0)` on a loose global."""
    offsets = {member: offset for member in stored if (offset := _chosen_offset(member, is_globals)) is not None}
    ordered = sorted(offsets, key=offsets.__getitem__)
    for before, member in zip([None, *ordered], ordered, strict=False):
        offset, layout = offsets[member], stored[member]
        if before and offsets[before] + stored[before].size > offset:
            if is_globals:  # in Direct3D 9, each stage had registers of its own
                return {}
            raise SourceError(member.at, f"'{member.name}' overlaps '{before.name}'", note(before.at, "it is here"))
        crosses = offset % REGISTER and offset % REGISTER + layout.size > REGISTER
        if offset % layout.alignment or (crosses and "vk::offset" not in member.attributes):
            raise SourceError(member.at, f"'{member.type}' cannot start at byte {offset}; start it on a new register")
    return offsets


def _chosen_offset(member: Declared, is_globals: bool) -> int | None:
    if (offset := types.attribute_number(member.attributes, "vk::offset")) is not None:
        return offset
    if not isinstance(member, tree.Variable):
        return None
    loose = (each for each in member.registers if is_globals and each.letter == "c" and not each.profile)
    register = member.packoffset or next(loose, None)
    return register.number * REGISTER + register.component * 4 if register else None
