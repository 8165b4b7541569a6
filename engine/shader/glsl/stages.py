"""A stage's inputs and outputs.

The code sees plain globals of the types that it declared. `main` fills them before it runs and empties them after,
which is where blocks are flattened, stages are linked, and Direct3D's clip space becomes OpenGL's.
"""

from collections.abc import Sequence
from typing import NamedTuple

from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.glsl import features
from engine.shader.glsl.context import AXES, Context, call, cast, first, scalar_name, vector_name, word
from engine.shader.glsl.features import Feature
from engine.shader.glsl.translation import Varying
from engine.shader.interface import Interface, Port
from engine.shader.ir import BuiltIn, Mode
from engine.shader.linking import source_of


class _System(NamedTuple):
    text: str
    kind: str
    size: int = 1  # 0 for an array
    feature: Feature | None = None


_SYSTEM_VALUES = {
    ("vs", "in"): {
        BuiltIn.VERTEX_ID: _System("gl_VertexID", "int"),
        BuiltIn.VERTEX_INDEX: _System("gl_VertexID", "int"),
        BuiltIn.INSTANCE_ID: _System("gl_InstanceID", "int"),
        BuiltIn.INSTANCE_INDEX: _System("gl_InstanceID", "int"),
        BuiltIn.BASE_VERTEX: _System("gl_BaseVertexARB", "int", 1, features.DRAW_PARAMETERS),
        BuiltIn.BASE_INSTANCE: _System("gl_BaseInstanceARB", "int", 1, features.DRAW_PARAMETERS),
        BuiltIn.DRAW_INDEX: _System("gl_DrawIDARB", "int", 1, features.DRAW_PARAMETERS),
        BuiltIn.VIEW_INDEX: _System("0", "int"),
    },
    ("vs", "out"): {
        BuiltIn.POSITION: _System("gl_Position", "float", 4),
        BuiltIn.POINT_SIZE: _System("gl_PointSize", "float"),
        BuiltIn.CLIP_DISTANCE: _System("gl_ClipDistance", "float", 0),
        BuiltIn.CULL_DISTANCE: _System("gl_CullDistance", "float", 0, features.CULL_DISTANCE),
        BuiltIn.LAYER: _System("gl_Layer", "int", 1, features.LAYER_OUTPUT),
        BuiltIn.VIEWPORT_INDEX: _System("gl_ViewportIndex", "int", 1, features.LAYER_OUTPUT),
    },
    ("ps", "in"): {
        BuiltIn.FRAG_COORD: _System("gl_FragCoord", "float", 4),
        BuiltIn.POINT_COORD: _System("vec2(gl_PointCoord.x, 1.0 - gl_PointCoord.y)", "float", 2),
        BuiltIn.FRONT_FACING: _System("gl_FrontFacing", "bool"),
        BuiltIn.PRIMITIVE_ID: _System("gl_PrimitiveID", "int"),
        BuiltIn.CLIP_DISTANCE: _System("gl_ClipDistance", "float", 0),
        BuiltIn.CULL_DISTANCE: _System("gl_CullDistance", "float", 0, features.CULL_DISTANCE),
        BuiltIn.LAYER: _System("gl_Layer", "int", 1, features.LAYER_INPUT),
        BuiltIn.VIEWPORT_INDEX: _System("gl_ViewportIndex", "int", 1, features.LAYER_INPUT),
        BuiltIn.SAMPLE_ID: _System("gl_SampleID", "int", 1, features.SAMPLE_SHADING),
        BuiltIn.SAMPLE_POSITION: _System("gl_SamplePosition", "float", 2, features.SAMPLE_SHADING),
        BuiltIn.SAMPLE_MASK: _System("gl_SampleMaskIn", "int", 0, features.SAMPLE_MASK_INPUT),
        BuiltIn.HELPER_INVOCATION: _System("gl_HelperInvocation", "bool", 1, features.HELPER_INVOCATION),
        BuiltIn.VIEW_INDEX: _System("0", "int"),
    },
    ("ps", "out"): {
        BuiltIn.FRAG_DEPTH: _System("gl_FragDepth", "float"),
        BuiltIn.SAMPLE_MASK: _System("gl_SampleMask", "int", 0, features.SAMPLE_SHADING),
        BuiltIn.STENCIL_REF: _System("gl_FragStencilRefARB", "int", 1, features.STENCIL_EXPORT),
    },
    ("cs", "in"): {
        BuiltIn.NUM_WORKGROUPS: _System("gl_NumWorkGroups", "uint", 3),
        BuiltIn.WORKGROUP_SIZE: _System("gl_WorkGroupSize", "uint", 3),
        BuiltIn.WORKGROUP_ID: _System("gl_WorkGroupID", "uint", 3),
        BuiltIn.LOCAL_INVOCATION_ID: _System("gl_LocalInvocationID", "uint", 3),
        BuiltIn.GLOBAL_INVOCATION_ID: _System("gl_GlobalInvocationID", "uint", 3),
        BuiltIn.LOCAL_INVOCATION_INDEX: _System("gl_LocalInvocationIndex", "uint"),
    },
}
_DEPTH_LAYOUTS = {Mode.DEPTH_GREATER: "greater", Mode.DEPTH_LESS: "less", Mode.DEPTH_UNCHANGED: "unchanged"}


class StageInterface:
    def __init__(self, context: Context, interface: Interface, feeds: Sequence[Varying] | None) -> None:
        self._context = context
        self._stage = interface.entry.stage
        self._located: dict[tuple[str, int | None, int | None], str] = {}
        self.declarations: list[str] = []
        self.before: list[str] = []
        self.after: list[str] = []
        self.names: dict[ir.Value, str] = {}
        self.sources: dict[tuple[ir.Value, tuple[int | str, ...]], str] = {}  # the real input behind each port
        self.varyings: list[Varying] = []
        self.clip_distances = 0
        self.written: set[BuiltIn] = set()
        self._ports = [*interface.inputs, *interface.outputs]

        self._modes(interface.entry)
        for port in interface.inputs:
            if port.used:
                self._input(port)
        for port in interface.outputs:
            if port.used or port.variable.initializer or port.decorations.builtin is None:
                self._output(port, feeds is None)
        if self._stage == "vs":
            for varying in feeds or ():
                self._feed(varying, interface.outputs)

    def _modes(self, entry: ir.EntryPoint) -> None:
        if entry.stage == "cs":
            self._context.require(features.COMPUTE)
            sizes = [self._context.module.constants.components(size)[0].bits for size in entry.workgroup_size]
            layout = ", ".join(f"local_size_{axis} = {size}" for axis, size in zip(AXES, sizes, strict=False))
            self.declarations.append(f"layout({layout}) in;")
        if Mode.ORIGIN_LOWER_LEFT in entry.modes and any(
            port.decorations.builtin is BuiltIn.FRAG_COORD for port in self._ports
        ):
            self.declarations.append("layout(origin_upper_left) in vec4 gl_FragCoord;")  # the picture is upside down
        if entry.stage == "ps" and Mode.EARLY_FRAGMENT_TESTS in entry.modes:
            self._context.require(features.IMAGES)
            self.declarations.append("layout(early_fragment_tests) in;")
        # Conservative depth only allows a faster path, so a driver without it loses nothing else.
        promises = sorted(_DEPTH_LAYOUTS.keys() & entry.modes)
        if entry.stage == "ps" and promises and self._context.requirements.highest >= features.CONSERVATIVE_DEPTH.core:
            self._context.require(features.CONSERVATIVE_DEPTH)
            self.declarations.append(f"layout(depth_{_DEPTH_LAYOUTS[promises[0]]}) out float gl_FragDepth;")

    def _global(self, port: Port) -> str:
        """Where the code keeps a port."""
        variable, context = port.variable, self._context
        if variable not in self.names:
            self.names[variable] = context.name(variable.name or "block")
            value = f" = {context.constant(variable.initializer)}" if variable.initializer else ""
            self.declarations.append(f"{context.type(variable.type.pointee)} {self.names[variable]}{value};")
        return self.names[variable] + context.path(variable.type.pointee, port.path)

    def _system(self, port: Port, direction: str) -> list[tuple[str, ir.Numeric, _System]]:
        """For each vector of a system value: what picks it from the port, its type there, and GLSL's variable."""
        builtin, element = port.decorations.builtin, ir.innermost(port.type)
        assert builtin is not None
        system = _SYSTEM_VALUES.get((self._stage, direction), {}).get(builtin)
        if system is None:
            raise ShaderError(f"{builtin.name} cannot be an {direction}put of this stage")
        if system.feature:
            self._context.require(system.feature)
        rank = len(ir.dimensions(port.type))
        if not isinstance(element, ir.Numeric) or element.count > (system.size or 1) or rank > (system.size == 0):
            raise ShaderError(f"{builtin.name} cannot be {port.type}")
        if system.size:
            return [("", element, system)]
        count = min(port.type.parts or 1, 1 if builtin is BuiltIn.SAMPLE_MASK else 8)
        return [(f"[{at}]" * rank, element, _System(f"{system.text}[{at}]", system.kind)) for at in range(count)]

    def _input(self, port: Port) -> None:
        if port.decorations.builtin is not None:
            values = [
                (pick, _convert(system.text, system.kind, system.size, type))
                for pick, type, system in self._system(port, "in")
            ]
        elif self._stage == "ps":
            varying = self._varying(port)
            if varying not in self.varyings:
                self.varyings.append(varying)
                self._declare(varying, "in")
            self.sources[port.variable, port.path] = varying.name
            values = [("", _convert(varying.name, varying.scalar, varying.components, _numeric(port)))]
        else:
            type = _numeric(port)
            values = [("", _convert(self._at_location(port, "in"), _carried(type), type.count, type))]
        if isinstance(port.variable.type.pointee, ir.Numeric):
            self.names[port.variable] = values[0][1]
        else:
            self.before += [f"{self._global(port)}{pick} = {value};" for pick, value in values]

    def _output(self, port: Port, declare_varyings: bool) -> None:
        value, builtin = self._global(port), port.decorations.builtin
        if builtin is not None:
            parts = self._system(port, "out")
            self.after += [f"{to.text} = {_widen(value + pick, type, to.kind, to.size)};" for pick, type, to in parts]
            self.written.add(builtin)
            if builtin is BuiltIn.CLIP_DISTANCE:
                self.clip_distances = len(parts)
            if builtin is BuiltIn.POSITION and port.decorations.invariant:
                self.declarations.append("invariant gl_Position;")
        elif self._stage != "vs":
            type = _numeric(port)
            self.after.append(f"{self._at_location(port, 'out')} = {cast(value, type, _carried(type))};")
        elif declare_varyings:
            self._feed(self._varying(port), [port])

    def _at_location(self, port: Port, direction: str) -> str:
        """An attribute or a render target. Ports that share a location share one vector of four."""
        if self._stage == "cs":
            raise ShaderError(f"a compute shader has only system values, but '{port.name}' is not one")
        type, decorations = _numeric(port), port.decorations
        start, key = decorations.component, (direction, decorations.location, decorations.blend_source or 0)
        shared = any(
            other.decorations.component and other.decorations.location == decorations.location for other in self._ports
        )
        if key not in self._located:
            name = self._located[key] = self._context.name(f"{direction}_{port.name}")
            source = f", index = {decorations.blend_source}" if decorations.blend_source else ""
            vector = vector_name(_carried(type), 4 if shared else type.count)
            self.declarations.append(f"layout(location = {decorations.location}{source}) {direction} {vector} {name};")
        if (start or 0) + type.count > 4:
            raise ShaderError(f"'{port.name}' starts at component {start}, so it does not fit its location")
        return self._located[key] + (f".{AXES[start or 0 :][: type.count]}" if shared else "")

    def _varying(self, port: Port) -> Varying:
        type, decorations = _numeric(port), port.decorations
        location, component = decorations.location or 0, decorations.component or 0
        semantic = f"{port.semantic}{port.semantic_index}" if port.semantic else ""
        name = f"ef_{word(semantic) or f'location{location}'}{f'_{component}' * bool(component)}"
        flat = decorations.flat or _carried(type) != "float"
        words = ["flat"] if flat else ["noperspective"] * decorations.noperspective
        words += [] if flat else ["sample"] if decorations.sample else ["centroid"] * decorations.centroid
        return Varying(name, semantic, location, component, _carried(type), type.count, " ".join(words))

    def _declare(self, varying: Varying, direction: str) -> None:
        if "sample" in varying.interpolation:
            self._context.require(features.INTERPOLATION)
        if varying.scalar == "double":
            self._context.require(features.DOUBLES)
        line = f"{varying.interpolation} {direction} {vector_name(varying.scalar, varying.components)} {varying.name};"
        if any(other.endswith(f" {varying.name};") for other in self.declarations):
            raise ShaderError(f"two {direction}puts are both {varying.semantic or f'at location {varying.location}'}")
        self.declarations.append(line.lstrip())

    def _feed(self, varying: Varying, outputs: Sequence[Port]) -> None:
        offered = {self._varying(port): port for port in outputs if port.decorations.builtin is None}
        port = offered[source_of(varying, offered)]
        self.varyings.append(varying)
        self._declare(varying, "out")
        self.after.append(
            f"{varying.name} = {_widen(self._global(port), _numeric(port), varying.scalar, varying.components)};"
        )


def _numeric(port: Port) -> ir.Numeric:
    assert isinstance(port.type, ir.Numeric)
    return port.type


def _carried(type: ir.Numeric) -> str:
    """GLSL passes no bools between stages."""
    return "uint" if type.scalar.kind == "bool" else scalar_name(type.scalar)


def _convert(text: str, scalar: str, count: int, type: ir.Numeric) -> str:
    wanted = vector_name(scalar_name(type.scalar), type.count)
    return text if wanted == vector_name(scalar, count) else f"{wanted}({text})"


def _widen(text: str, type: ir.Numeric, scalar: str, count: int) -> str:
    """Drop components, or add those of (0, 0, 0, 1)."""
    parts = [first(text, type, count), *["0", "0", "0", "1"][type.count : count]]
    return parts[0] if scalar_name(type.scalar) == scalar and not parts[1:] else call(vector_name(scalar, count), parts)
