"""Flattens an entry point's parameters and result into the inputs and outputs of its stage."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from engine.shader import ir
from engine.shader.hlsl import types
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.lowering import semantics
from engine.shader.hlsl.lowering.places import ComponentList, Memory, Place
from engine.shader.hlsl.lowering.semantics import SystemValue
from engine.shader.hlsl.lowering.values import Emitter, Value, ir_value
from engine.shader.hlsl.report import SourceError, did_you_mean, note
from engine.shader.hlsl.types import Array, Declared, Form, Numeric, Struct, Type, attribute_number
from engine.shader.ir import BuiltIn, ops
from engine.shader.ir.module import STAGE_NAMES

_SEMANTIC = re.compile(r"(.*?)([0-9]{0,6})(_centroid)?", re.IGNORECASE)  # the last is Direct3D 9's modifier
_MOST_PORTS = 128  # four times what Direct3D has


@dataclass(slots=True)
class Port(Place):
    """One scalar or vector of the interface. It gets its variable when all of them are known."""

    type: Numeric
    at: Token
    name: str
    semantic: str  # in capitals, without its number
    index: int
    modifiers: frozenset[str]
    attributes: types.Attributes
    location: int | None
    system: SystemValue | None = None
    variable: ir.Variable | None = None
    carried: Numeric | None = None  # the variable's type, which ports with one semantic share
    first: int = 0  # among the elements of an array in the IR

    @property
    def label(self) -> str:
        return f"{self.semantic}{self.index}"

    def _memory(self) -> Place:
        b, variable = self.b, self.variable
        assert variable
        assert self.carried
        if isinstance(variable.type.pointee, ir.Array) and self.system:
            scalar = self.system.type
            cells = [Memory(b, scalar, b.access(variable, self.first + at)) for at in range(self.type.count)]
            return ComponentList(b, self.type.of(scalar.base), cells)
        return Memory(b, self.carried, variable)

    def load(self) -> Value:
        b, memory = self.b, self._memory()
        value, type = ir_value(memory.load()), memory.type
        if self.semantic == "VPOS":  # Direct3D 9 put the centres of pixels on whole numbers
            value = b.op(ops.Floor, value)
        elif self.semantic == "VFACE":
            value, type = b.select(value, b.constants.f32(1), b.constants.f32(-1)), types.FLOAT
        elif self.system and self.system.builtin is BuiltIn.FRAG_COORD:
            value = b.insert(value, b.op(ops.FDiv, b.constants.f32(1), b.extract(value, 3)), 3)
        return _resized(b, value, type, self.type)

    def store(self, value: Value) -> None:
        memory = self._memory()
        memory.store(_resized(self.b, ir_value(value), self.type, memory.type))

    def interpolated(self, read: Callable[[ir.Value], ir.Value]) -> Value:
        if self.system or self.type.base.family != "float" or not self.variable:
            return Place.interpolated(self, read)
        assert self.carried
        return self.b.cast(read(self.variable), self.carried, self.type)


@dataclass(slots=True)
class PortGroup(Place):
    """A struct, an array or a matrix, made of ports."""

    parts: Sequence[Place]
    by_columns: bool = False

    def load(self) -> Value:
        b, values = self.b, [part.load() for part in self.parts]
        if not isinstance(self.type, Numeric):
            return b.join(self.type, values) if self.parts else b.zero(self.type)
        vectors = [b.scalars(ir_value(value)) for value in values]
        rows = zip(*vectors, strict=True) if self.by_columns else vectors
        return b.from_scalars(self.type, [scalar for row in rows for scalar in row])

    def store(self, value: Value) -> None:
        b, type = self.b, self.type
        if not isinstance(type, Numeric):
            for part, part_value in zip(self.parts, b.split(value) if self.parts else (), strict=True):
                part.store(part_value)
            return
        scalars, width = b.scalars(ir_value(value)), type.columns
        for at, part in enumerate(self.parts):
            part.store(b.vector(*(scalars[at::width] if self.by_columns else scalars[at * width : (at + 1) * width])))

    def field(self, index: int, type: Type) -> Place:
        return self.parts[index]

    def element(self, index: ir.Value, type: Type) -> Place:
        if isinstance(index, ir.Literal) and not self.by_columns and index.bits < len(self.parts):
            return self.parts[index.bits]
        return Place.element(self, index, type)


@dataclass(slots=True)
class _Inherited:
    """What a struct, array or matrix hands down to its parts. Each port takes the next index and location."""

    name: str
    at: Token
    modifiers: frozenset[str] = frozenset()
    attributes: types.Attributes = field(default_factory=dict)
    semantic: str = ""
    indices: Iterator[int] = field(default_factory=count)
    locations: Iterator[int] | None = None

    def enter(self, declared: Declared, name: str) -> "_Inherited":
        inner = _Inherited(
            name, declared.at, self.modifiers | declared.modifiers, self.attributes | declared.attributes
        )
        inner.semantic, inner.indices, inner.locations = self.semantic, self.indices, self.locations
        if declared.semantic and not self.semantic and (match := _SEMANTIC.fullmatch(declared.semantic.text)):
            inner.semantic, inner.indices, inner.at = match[1].upper(), count(int(match[2] or 0)), declared.semantic
            inner.modifiers |= {"centroid"} if match[3] else set()
        if (location := attribute_number(declared.attributes, "vk::location")) is not None:
            inner.locations = count(location)
        return inner


class Interface:
    """All the inputs of a stage, or all its outputs."""

    def __init__(self, b: Emitter, is_output: bool) -> None:
        self._b = b
        self._is_output = is_output
        self._what = f"{STAGE_NAMES[b.stage]} shader's {'output' if is_output else 'input'}"
        self._ports: list[Port] = []
        self.modes: set[ir.Mode] = set()

    def add(self, declared: Declared, name: str) -> Place:
        return self._place(declared.type, _Inherited(name, declared.at).enter(declared, name))

    def _place(self, type: Type, outer: _Inherited) -> Place:
        b = self._b
        if type.has_objects:
            raise SourceError(outer.at, f"a {self._what} cannot be '{type}'; make it a global, or 'uniform'")
        if not type.count:
            return PortGroup(b, type, [])
        if isinstance(type, Struct):
            return PortGroup(b, type, [self._place(each.type, outer.enter(each, each.name)) for each in type.fields])
        if isinstance(type, Array):
            return PortGroup(b, type, [self._place(type.element, outer) for _ in range(type.length)])
        assert isinstance(type, Numeric)
        if type.form is not Form.MATRIX:
            return self._port(type, outer)
        by_columns = "row_major" not in outer.modifiers
        vectors, length = (type.columns, type.rows) if by_columns else (type.rows, type.columns)
        return PortGroup(b, type, [self._port(types.row(type.base, length), outer) for _ in range(vectors)], by_columns)

    def _port(self, type: Numeric, outer: _Inherited) -> Port:
        at, semantic = outer.at, outer.semantic
        builtin = next(iter(outer.attributes.get("vk::builtin", ())), None)
        if not semantic and builtin is None:
            example = {("ps", True): "SV_Target", ("vs", True): "SV_Position"}.get((self._b.stage, self._is_output))
            remedy = f"add one, such as ': {example or 'TEXCOORD0'}'"
            raise SourceError(at, f"'{outer.name}' is a {self._what}, so it needs a semantic; {remedy}")
        if len(self._ports) == _MOST_PORTS:
            raise SourceError(at, f"a {self._what}s are limited to {_MOST_PORTS} vectors")
        index, location = next(outer.indices), next(outer.locations) if outer.locations else None
        port = Port(self._b, type, at, outer.name, semantic, index, outer.modifiers, outer.attributes, location)
        if builtin is None:
            port.system = semantics.system_value(self._b.stage, self._is_output, semantic)
        elif not (system := semantics.VULKAN_BUILTINS.get(str(builtin))):
            raise SourceError(
                at, f"unknown built-in '{builtin}'{did_you_mean(str(builtin), semantics.VULKAN_BUILTINS)}"
            )
        else:
            port.system = system
        self._check(port)
        self._ports.append(port)
        return port

    def _check(self, port: Port) -> None:
        stage, written = self._b.stage, port.at.text
        is_target = stage == "ps" and self._is_output
        if port.system or (is_target and port.semantic in semantics.TARGETS):
            if is_target and not port.system and port.index >= semantics.MOST_TARGETS:
                raise SourceError(port.at, f"there are only {semantics.MOST_TARGETS} render targets")
            return
        is_attribute = stage == "vs" and not self._is_output  # those may have any name
        is_reserved = port.semantic.startswith("SV_") and port.semantic not in semantics.PASSED_THROUGH
        if is_target or stage == "cs" or (is_reserved and not is_attribute):
            known = [*semantics.SYSTEM_VALUES[stage, self._is_output], *["SV_Target"] * is_target]
            remedy = did_you_mean(written, known) or (f"; use one of {', '.join(known)}" if known else "")
            raise SourceError(port.at, f"'{written}' is not a {self._what}{remedy}")

    def finish(self) -> None:
        """Make the variables."""
        groups: dict[object, list[Port]] = {}
        for port in self._ports:
            source = attribute_number(port.attributes, "vk::index")
            groups.setdefault(port.system.builtin if port.system else (port.label, source), []).append(port)
        taken = {port.location for port in self._ports}
        free = (location for location in count() if location not in taken)
        for ports in groups.values():
            first, system = ports[0], ports[0].system
            if system and system.builtin in semantics.ARRAYED:
                variable = self._array(ports, system)
            else:
                self._check_repeats(ports)
                variable = self._system_value(first, system) if system else self._varying(first, free)
            for port in ports:
                port.variable, port.carried = variable, system.type if system else _carried(first.type)

    def _check_repeats(self, ports: list[Port]) -> None:
        first, *others = ports
        for other in others:
            earlier = note(first.at, "its first use is here")
            if self._is_output:
                raise SourceError(other.at, f"two outputs have the semantic {other.label}", earlier)
            alike = other.type.count == first.type.count and other.type.base.is_float == first.type.base.is_float
            if not (alike or other.system):
                raise SourceError(other.at, f"{other.label} is both '{first.type}' and '{other.type}'", earlier)

    def _variable(self, type: ir.Type, name: str, decorations: ir.Decorations) -> ir.Variable:
        storage = ir.Storage.OUTPUT if self._is_output else ir.Storage.INPUT
        return self._b.module.add_variable(type, storage, name, decorations)

    def _system_value(self, port: Port, system: SystemValue) -> ir.Variable:
        if system.mode:
            self.modes.add(system.mode)
        is_flat = self._b.stage == "ps" and not self._is_output and system.type.base.family in ("int", "uint")
        is_invariant = system.builtin is BuiltIn.POSITION and "precise" in port.modifiers
        decorations = ir.Decorations(system.builtin, semantic=port.label, flat=is_flat, invariant=is_invariant)
        return self._variable(self._b.ir_type(system.type), port.name, decorations)

    def _array(self, ports: list[Port], system: SystemValue) -> ir.Variable:
        length = 0
        for port in sorted(ports, key=lambda each: each.index):
            port.first, length = length, length + port.type.count
        type = self._b.types.array(self._b.ir_type(system.type), length)
        return self._variable(type, ports[0].name, ir.Decorations(system.builtin, semantic=ports[0].label))

    def _varying(self, port: Port, free: Iterator[int]) -> ir.Variable:
        stage, modifiers, label = self._b.stage, port.modifiers, port.label
        if stage == "ps" and self._is_output:
            location, label = port.index if port.location is None else port.location, f"SV_TARGET{port.index}"
        else:
            location = next(free) if port.location is None else port.location
        decorations = ir.Decorations(None, location, None, attribute_number(port.attributes, "vk::index"), label)
        if (stage == "vs") == self._is_output:  # between the stages
            is_flat = "nointerpolation" in modifiers or port.type.base.family != "float"
            kinds = {word: word in modifiers and not is_flat for word in ("noperspective", "centroid", "sample")}
            decorations = decorations._replace(flat=is_flat, **kinds)  # type: ignore[arg-type]
        return self._variable(self._b.ir_type(_carried(port.type)), port.name, decorations)

    def legacy_position(self) -> tuple[Port, Port] | None:
        """In Direct3D 9, POSITION was SV_Position. It stays an ordinary output too, in case it is read."""
        if any(port.system and port.system.builtin is BuiltIn.POSITION for port in self._ports):
            return None
        for port in self._ports:
            if port.label == "POSITION0":
                return port, self._port(
                    port.type, _Inherited(port.name, port.at, port.modifiers, semantic="SV_POSITION")
                )
        return None


def _carried(type: Numeric) -> Numeric:
    """A bool travels as a uint, and a double as a float."""
    bases = {"bool": types.UINT.base, "double": types.FLOAT.base}
    return type.of(bases.get(type.base.family, type.base))


def _resized(b: Emitter, value: ir.Value, source: Type, target: Type) -> Value:
    """Convert, and fill any missing components as Direct3D does: with 0, but w with 1."""
    if source.count >= target.count:
        return b.cast(value, source, target)
    scalars = b.scalars(value)
    return b.assemble(target, iter([*scalars, *(b.constants.f32(at == 3) for at in range(len(scalars), 4))]))
