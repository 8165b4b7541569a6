"""Stage linking: matches pixel shader inputs to vertex shader outputs, for every back end."""

from collections.abc import Collection
from typing import Protocol, TypeVar

from engine.shader.errors import ShaderError


class Linkable(Protocol):
    @property
    def semantic(self) -> str: ...
    @property
    def location(self) -> int: ...
    @property
    def component(self) -> int: ...


Output = TypeVar("Output", bound=Linkable)


def source_of(input: Linkable, outputs: Collection[Output]) -> Output:
    """Stages link by semantic if both have one, and else by location and component."""
    for output in outputs:
        if _links(output, input):
            return output
    given = ", ".join(map(_title, outputs)) or "nothing"
    raise ShaderError(f"the pixel shader reads {_title(input)}, but the vertex shader writes {given}; add the output")


def _links(output: Linkable, input: Linkable) -> bool:
    if output.semantic and input.semantic:
        return output.semantic == input.semantic
    return (output.location, output.component) == (input.location, input.component)


def _title(port: Linkable) -> str:
    return port.semantic or f"location {port.location}"
