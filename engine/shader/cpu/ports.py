"""Matches the scalars of a stage's input and output variables with the ports that a driver sees."""

from collections.abc import Collection, Iterator

from engine.shader import interface, ir
from engine.shader.cpu.signature import Port
from engine.shader.errors import ShaderError
from engine.shader.ir.shapes import scalars, span

_SYSTEM_VALUES = {
    "vs input": "vertex_id vertex_index instance_id instance_index base_vertex base_instance draw_index view_index",
    "vs output": "position point_size clip_distance cull_distance layer viewport_index",
    "ps input": "frag_coord point_coord front_facing primitive_id clip_distance cull_distance layer viewport_index"
    " sample_id sample_position sample_mask helper_invocation view_index",
    "ps output": "frag_depth sample_mask stencil_ref",
    "cs input": "num_workgroups workgroup_size workgroup_id local_invocation_id global_invocation_id"
    " local_invocation_index",
}
_MOST_COMPONENTS = {"clip_distance": 8, "cull_distance": 8, "sample_mask": 1}

Scalar = tuple[ir.Variable, int]  # a variable, and a place among its scalars


def inputs(stage: ir.Stage, declared: list[interface.Port], read: Collection[Scalar]) -> dict[Scalar, tuple[Port, int]]:
    """The port and component of each scalar that is read."""
    found: dict[Scalar, tuple[Port, int]] = {}
    for each in declared:
        used = {at: place for at, place in enumerate(_scalars(each)) if place in read}
        if used:
            port = _port(stage, "input", each, tuple(used))
            found |= {place: (port, at) for at, place in used.items()}
    return found


def outputs(stage: ir.Stage, declared: list[interface.Port]) -> dict[Port, list[Scalar]]:
    """A system value counts only if it is written, since having one changes how the pipeline works."""
    found = {}
    for each in declared:
        if each.used or each.variable.initializer or each.decorations.builtin is None:
            places = list(_scalars(each))
            found[_port(stage, "output", each, tuple(range(len(places))))] = places
    return found


def _system_value(port: interface.Port) -> str:
    return "" if port.decorations.builtin is None else port.decorations.builtin.name.lower()


def _scalars(port: interface.Port) -> Iterator[Scalar]:
    where = span(port.variable.type.pointee, port.path)
    for at in range(where.start, where.stop)[: _MOST_COMPONENTS.get(_system_value(port), 4)]:
        yield port.variable, at


def _port(stage: ir.Stage, direction: str, port: interface.Port, used: tuple[int, ...]) -> Port:
    decorations, system_value = port.decorations, _system_value(port)
    if system_value and system_value not in _SYSTEM_VALUES.get(f"{stage} {direction}", "").split():
        raise ShaderError(f"{system_value.upper()} cannot be an {direction} of this stage")
    if stage == "cs" and not system_value:
        raise ShaderError(f"a compute shader has only system values, but '{port.name}' is not one")
    if not isinstance(ir.innermost(port.type), ir.Numeric):
        raise ShaderError(f"{system_value.upper()} cannot be {port.type}")
    scalar, count = scalars(port.type)[0], len(list(_scalars(port)))
    if (decorations.component or 0) + count > 4 and not system_value:
        raise ShaderError(f"'{port.name}' starts at component {decorations.component}, so it does not fit its location")
    is_flat = decorations.flat or scalar.kind != "float" or scalar.width == 64
    return Port(
        port.name,
        system_value,
        f"{port.semantic}{port.semantic_index}" if port.semantic else "",
        decorations.location or 0,
        decorations.component or 0,
        "uint" if scalar.kind == "bool" else scalar.kind,
        count,
        used,
        "flat" if is_flat else "linear" if decorations.noperspective else "perspective",
        "center" if is_flat else "sample" if decorations.sample else "centroid" if decorations.centroid else "center",
        decorations.blend_source or 0,
    )
