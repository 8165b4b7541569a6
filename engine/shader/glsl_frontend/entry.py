"""Lowers a GLSL entry point. Its inputs and outputs are globals, which become the IR's own variables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from engine.base.limits import GROUP_THREADS, STAGE_VECTORS
from engine.shader import ir
from engine.shader.glsl_frontend import names
from engine.shader.glsl_frontend.declarations import GlslChecker
from engine.shader.glsl_frontend.library import flip_y
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.lowering.entry import declare_uniforms, finish_globals
from engine.shader.hlsl.lowering.functions import Lowering
from engine.shader.hlsl.lowering.interface import Interface, PortGroup
from engine.shader.hlsl.lowering.places import Memory, Place, allocate
from engine.shader.hlsl.lowering.values import Value, ir_value
from engine.shader.hlsl.report import SourceError, note, over_limit
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Array, Declared, Numeric, Struct, Type, attribute_number
from engine.shader.ir import BuiltIn, Mode, ops
from engine.shader.ir.module import STAGE_NAMES

_DEPTH_MODES = {
    "depth_greater": Mode.DEPTH_GREATER,
    "depth_less": Mode.DEPTH_LESS,
    "depth_unchanged": Mode.DEPTH_UNCHANGED,
}


@dataclass(slots=True)
class _Adjusted(Place):
    """A system value that GLSL defines otherwise than the IR does."""

    variable: ir.Variable
    adjust: Callable[[ir.Value], ir.Value]

    def load(self) -> Value:
        return self.adjust(self.b.load(self.variable))


class _GlslLowering(Lowering):
    def variable(self, variable: tree.Variable) -> Place:
        if variable.storage in (Storage.INPUT, Storage.OUTPUT) and variable not in self.bound:
            self.bound[variable] = self._system_variable(variable)
        return super().variable(variable)

    def input(self, node: tree.Expression) -> Place:
        return self.place(node)

    def _system_variable(self, variable: tree.Variable) -> Place:
        """Made at its first use, since a function that no stage calls may mention any."""
        b, system = self.b, names.VARIABLES[variable.name]
        if b.stage not in system.inputs + system.outputs:
            stages = " or ".join(STAGE_NAMES[each] for each in f"{system.inputs} {system.outputs}".split())
            raise SourceError(
                b.at,
                f"{variable.name} exists only in a {stages} shader, not in a {STAGE_NAMES[b.stage]} shader",
            )
        is_input, inner = variable.storage is Storage.INPUT, types.innermost(variable.type)
        decorations = ir.Decorations(
            system.builtin,
            0 if system.builtin is None else None,
            flat=b.stage == "ps" and is_input and inner is types.INT,
            invariant="invariant" in variable.modifiers,
        )
        made = next(
            (
                each
                for each in b.module.variables
                if system.builtin in (BuiltIn.VERTEX_INDEX, BuiltIn.INSTANCE_INDEX)
                and each.decorations.builtin is system.builtin
            ),
            None,
        )
        made = made or b.module.add_variable(
            b.ir_type(variable.type), ir.Storage.INPUT if is_input else ir.Storage.OUTPUT, variable.name, decorations
        )
        if system.builtin is BuiltIn.FRAG_COORD and "pixel_center_integer" in variable.attributes:
            half = b.constants.numeric(b.types.vector(b.types.f32, 4), (0.5, 0.5, 0, 0))
            return _Adjusted(b, variable.type, made, lambda value: b.op(ops.FSub, value, half))
        if system.builtin is BuiltIn.SAMPLE_POSITION and b.module.opengl_origin:
            return _Adjusted(b, variable.type, made, lambda value: flip_y(b, value, b.constants.f32(1)))
        return Memory(b, variable.type, made)


class _Varyings:
    """The inputs or the outputs that the shader declares. With no location, one links by name, as in OpenGL."""

    def __init__(self, lowering: Lowering, is_output: bool) -> None:
        b = self._b = lowering.b
        self._storage = ir.Storage.OUTPUT if is_output else ir.Storage.INPUT
        self._is_interpolated = (b.stage == "vs") == is_output
        self._unplaced: list[tuple[ir.Variable, Declared]] = []
        self._semantics: set[str] = set()
        self._taken: dict[tuple[int, int], Declared | None] = {
            (each.decorations.location, 0): None
            for each in b.module.variables
            if each.type.storage is self._storage and each.decorations.location is not None
        }

    def add(self, variable: tree.Variable) -> Place:
        if self._b.stage == "cs":
            raise SourceError(variable.at, f"a compute shader has no inputs or outputs, but {variable.at!r} is one")
        if variable.type.count > 4 * STAGE_VECTORS.most:
            raise over_limit(variable.at, STAGE_VECTORS, "pass less between the stages")
        name = str(types.innermost(variable.type)) if "block" in variable.modifiers else variable.name
        return self._place(
            variable,
            variable.type,
            variable.name,
            name,
            variable.modifiers,
            [attribute_number(variable.attributes, "location")],
        )

    def _place(
        self, declared: Declared, type: Type, name: str, link: str, modifiers: frozenset[str], cursor: list[int | None]
    ) -> Place:
        """`cursor` holds the next location, if one has been stated."""
        b, inner, parts = self._b, types.innermost(type), []
        if isinstance(type, Struct):
            for member in type.fields:
                if (stated := attribute_number(member.attributes, "location")) is not None:
                    cursor[0] = stated
                title = f"{name}.{member.name}"
                parts.append(
                    self._place(
                        member, member.type, title, f"{link}_{member.name}", modifiers | member.modifiers, cursor
                    )
                )
            return PortGroup(b, type, parts)
        if isinstance(type, Array) and isinstance(inner, Struct):
            parts = [
                self._place(declared, type.element, f"{name}[{at}]", f"{link}_{at}", modifiers, cursor)
                for at in range(type.length)
            ]
            return PortGroup(b, type, parts)
        if not isinstance(inner, Numeric) or inner.base is types.BOOL.base:
            raise SourceError(declared.at, f"an input or output cannot be '{inner}'")
        is_flat = self._is_interpolated and ("flat" in modifiers or inner.base.family != "float")
        smooth = {
            word: self._is_interpolated and word in modifiers and not is_flat
            for word in ("noperspective", "centroid", "sample")
        }
        component, source = (attribute_number(declared.attributes, word) for word in ("component", "index"))
        decorations = ir.Decorations(None, cursor[0], component, source, flat=is_flat, **smooth)  # type: ignore[arg-type]
        variable = b.module.add_variable(b.ir_type(type), self._storage, name, decorations)
        if cursor[0] is not None:
            for location in range(cursor[0], cursor[0] + _vectors(type)):
                other = self._taken.setdefault((location, 4 * (source or 0) + (component or 0)), declared)
                if other and other is not declared and (self._is_interpolated or b.stage == "ps"):
                    raise SourceError(declared.at, f"location {location} is already taken", note(other.at, "by this"))
            cursor[0] += _vectors(type)
        else:
            self._unplaced.append((variable, Declared(link, declared.at, type)))
        return Memory(b, type, variable)

    def finish(self) -> None:
        taken = {location for location, _ in self._taken}
        for variable, declared in self._unplaced:
            runs: Iterator[range] = (range(at, at + _vectors(declared.type)) for at in count())
            run = next(run for run in runs if taken.isdisjoint(run))
            taken.update(run)
            semantic = self._semantic(declared.name) if self._is_interpolated else ""
            variable.decorations = variable.decorations._replace(location=run.start, semantic=semantic)

    def _semantic(self, name: str) -> str:
        """A semantic ignores letter case, and a number at its end is an index."""
        semantic = name.upper() + "_" * name[-1].isdigit()
        while semantic in self._semantics:
            semantic += "_X"
        self._semantics.add(semantic)
        return semantic


def _vectors(type: Type) -> int:
    inner = types.innermost(type)
    assert isinstance(inner, Numeric)
    return type.count // inner.columns


def _has_semantics(type: Type) -> bool:
    """Whether it is a struct from an HLSL header, which says how it passes between stages."""
    return isinstance(type, Struct) and any(member.semantic for member in type.fields)


def lower(checker: GlslChecker, function: tree.Function, opengl_origin: bool, keep_unused: bool) -> ir.Module:
    program, stage = checker.program, checker.stage
    lowering = _GlslLowering(stage, function.at)
    b = lowering.b
    b.module.from_hlsl, b.module.opengl_origin = False, opengl_origin
    main = lowering.main = b.function = b.module.add_function(function.at.text, b.types.void)
    b.block, b.position = main.body, function.at.position
    declare_uniforms(lowering.resources, program.globals)
    results: list[tuple[Place, Place]] = []
    for storage in (Storage.INPUT, Storage.OUTPUT):
        declared = [each for each in program.globals if each.storage is storage]
        interface = Interface(b, is_output=storage is Storage.OUTPUT)
        for variable in (each for each in declared if _has_semantics(each.type)):
            lowering.bound[variable] = ports = interface.add(variable, variable.name)
            if storage is Storage.OUTPUT:
                lowering.bound[variable] = allocate(b, variable.type, variable.name, is_global=True)
                results.append((lowering.bound[variable], ports))
        interface.finish()
        varyings = _Varyings(lowering, is_output=storage is Storage.OUTPUT)
        lowering.bound |= {each: varyings.add(each) for each in declared if each not in lowering.bound}
        varyings.finish()
    for copy, _ in results:
        copy.store(b.zero(copy.type))
    lowering.invoke(function, {})
    for copy, ports in results:
        ports.store(copy.load())
    system = {each.name: each for each in lowering.bound if each.name in names.VARIABLES}
    if opengl_origin and "gl_Position" in system:  # OpenGL's clip space has depths from -w to w
        place = lowering.bound[system["gl_Position"]]
        position = ir_value(place.load())
        depth = b.op(ops.FMul, b.op(ops.FAdd, b.extract(position, 2), b.extract(position, 3)), b.constants.f32(0.5))
        place.store(b.insert(position, depth, 2))
    size = _group_size(checker, lowering) if stage == "cs" else ()
    finish_globals(lowering, program, keep_unused)
    _check_outputs(b.module, system)
    entry = b.module.add_entry_point(main, stage, (), _modes(checker, system, opengl_origin) if stage == "ps" else ())
    entry.workgroup_size = size
    return b.module


def _check_outputs(module: ir.Module, system: dict[str, tree.Variable]) -> None:
    first = [
        each.name
        for each in module.variables
        if each.type.storage is ir.Storage.OUTPUT and each.decorations.location == 0
    ]
    for name in system.keys() & {"gl_FragColor", "gl_FragData"}:
        if others := [each for each in first if each != name]:
            raise SourceError(system[name].at, f"a shader cannot write both {name} and '{others[0]}'; use only one")


def _modes(checker: GlslChecker, system: dict[str, tree.Variable], opengl_origin: bool) -> set[Mode]:
    layout = {name for variable in system.values() for name in variable.attributes} | checker.input_layout.keys()
    modes = {mode for name, mode in _DEPTH_MODES.items() if name in layout}
    if opengl_origin and "origin_upper_left" not in layout:
        modes.add(Mode.ORIGIN_LOWER_LEFT)
    return modes | ({Mode.EARLY_FRAGMENT_TESTS} if "early_fragment_tests" in layout else set())


def _group_size(checker: GlslChecker, lowering: Lowering) -> tuple[ir.Constant, ...]:
    variable = checker.global_scope.symbols.get("gl_WorkGroupSize")
    if not (isinstance(variable, tree.Variable) and isinstance(variable.initialiser, tree.Compose)):
        return (lowering.b.constants.u32(1),) * 3
    sizes = [size for size in map(lowering.value, variable.initialiser.parts) if isinstance(size, ir.Constant)]
    x, y, z = (lowering.b.constants.components(size)[0].bits for size in sizes)
    if not 1 <= x * y * z <= GROUP_THREADS.most:
        raise SourceError(variable.at, f"a group has from 1 to {GROUP_THREADS.most:,} threads, not {x * y * z:,}")
    return tuple(sizes)
