"""The rules for what feeds a shader. Draws check them, and so does an effect before it takes a reloaded shader."""

from engine.base.lifetime import is_freed
from engine.d3d.enums import Dimension
from engine.d3d.errors import ValidationError
from engine.d3d.objects import (
    Buffer,
    InputBinding,
    InputLayout,
    Resource,
    ResourceView,
    Shader,
    dimension_of,
    semantic_of,
)
from engine.shader import reflection


def match_layout(shader: Shader, layout: InputLayout | None) -> None:
    """Check that `layout` feeds `shader`, and record the match in its `input_bindings`."""
    attributes = []
    for element in shader.inputs:
        semantic = semantic_of(element) or f"location {element.location}"
        if layout is None:
            raise ValidationError(
                "layout-missing", f"{shader!r} reads {semantic}, but no input layout is set; call ia_set_input_layout"
            )
        attribute = layout.attribute_for(element)
        if attribute is None:
            raise ValidationError(
                "layout-mismatch",
                f"{shader!r} reads {semantic}, but {layout!r} has only {', '.join(layout.attributes) or 'nothing'}; "
                "add it to the vertices and the layout, or take it out of the shader",
            )
        if attribute.format.is_integer != (element.scalar != "float"):
            raise ValidationError(
                "layout-type",
                f"{shader!r} reads {semantic} as {element.scalar}, but {layout!r} gives {attribute.format!r}; "
                f"declare it as {attribute.format.scalar}, or change the format",
            )
        attributes.append(attribute)
    shader.input_bindings = {each: binding for each, binding in shader.input_bindings.items() if not is_freed(each)}
    shader.input_bindings[layout] = InputBinding(attributes)


def check_linkage(vertex: Shader, pixel: Shader) -> None:
    written = {semantic_of(element) for element in vertex.reflection.outputs if element.location is not None}
    if "" in written:  # bytecode without semantics links by location
        return
    for element in pixel.inputs:
        if element.semantic and semantic_of(element) not in written:
            raise ValidationError(
                "stage-linkage",
                f"{pixel!r} reads {semantic_of(element)}, which {vertex!r} does not write; add it to the outputs",
            )


def check_same_targets(old: Shader, new: Shader) -> None:
    """The targets that suit a pixel shader must suit the one that replaces it."""
    scalars = {each.location: each.scalar for each in old.reflection.outputs if each.location is not None}
    for output in new.reflection.outputs:
        if output.location in scalars and output.scalar != (scalar := scalars[output.location]):
            raise ValidationError(
                "target-type", f"{new!r} writes {output.scalar} to a target of {scalar}; return {scalar}"
            )


def check_constant_buffer(shader: Shader, declared: reflection.ConstantBuffer, buffer: Buffer | None) -> None:
    what = f"cbuffer {declared.name} (b{declared.slot}) of {shader!r}"
    if buffer is None:
        raise ValidationError(
            "constant-buffer-unbound",
            f"nothing is bound to {what}; call {shader.reflection.stage}_set_constant_buffers({declared.slot}, ...)",
        )
    if buffer.size < declared.size:
        raise ValidationError(
            "constant-buffer-small", f"{buffer!r} has {buffer.size} bytes, but {what} has {declared.size}; enlarge it"
        )


def check_may_be_unbound(shader: Shader, declared: reflection.Texture | reflection.Buffer) -> None:
    """Only a texture that is read may be. As in Direct3D, it then reads as zeros."""
    if declared.writable or isinstance(declared, reflection.Buffer) or declared.dimension == "buffer":
        raise ValidationError(
            "resource-unbound",
            f"nothing is bound to {declared.name} ({'u' if declared.writable else 't'}{declared.slot}) of {shader!r}; "
            "bind a view to it",
        )


def missing_counter(resource: Resource) -> ValidationError:
    return ValidationError("counter-missing", f"{resource!r} has no counter; create it with BufferDesc(counter=True)")


def check_view(shader: Shader, declared: reflection.Texture | reflection.Buffer, view: ResourceView) -> None:
    what, resource = f"{declared.name} of {shader!r}", view.resource
    wanted = dimension_of(declared) if isinstance(declared, reflection.Texture) else Dimension.BUFFER
    assert wanted is not None
    if view.dimension is not wanted:
        raise ValidationError(
            "resource-dimension",
            f"{what} is a {wanted.value}, but {view!r} is a {view.dimension.value}; bind a view of that dimension",
        )
    if isinstance(declared, reflection.Texture):
        format = resource.desc.format
        if format is None:
            raise ValidationError(
                "resource-type", f"{what} is a typed buffer, but {resource!r} has no format; give its BufferDesc one"
            )
        if format.scalar != declared.scalar:
            raise ValidationError(
                "resource-type",
                f"{what} holds {declared.scalar}, but {resource!r} is {format!r}; "
                f"declare it as {wanted.value}<{format.scalar}4>, or change the format",
            )
    elif isinstance(resource, Buffer):
        stride = resource.desc.structure_byte_stride
        if stride and declared.stride and stride != declared.stride and "ByteAddress" not in declared.declared:
            raise ValidationError(
                "structure-mismatch",
                f"{what} has elements of {declared.stride} bytes, but {resource!r} of {stride}; make them agree",
            )
