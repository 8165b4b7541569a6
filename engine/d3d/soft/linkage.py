"""Stage linkage: the layout of the varyings in a shaded vertex."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.d3d.soft.records import MAX_DISTANCES, MAX_VARYINGS, VERTEX
from engine.shader.cpu import Port, Signature
from engine.shader.errors import ShaderError
from engine.shader.linking import source_of

FIRST_WORD = VERTEX.itemsize // 4
_DISTANCES = ("clip_distance", "cull_distance")

Reads = tuple[tuple[object, int, int], ...]
"""For each number that a pixel shader reads: the input's place, its component, and the word of a vertex that has it."""


class VaryingWord(NamedTuple):
    """One word of a vertex."""

    output: Port
    component: int  # past the end of the output, it is that of (0, 0, 0, 1)
    is_linear: bool = False  # it is stored times w, which undoes the perspective of interpolation


@dataclass(frozen=True, slots=True)
class Linkage:
    varyings: tuple[VaryingWord, ...]  # clip distances come first
    reads: Reads

    @property
    def vertex_size(self) -> int:
        return VERTEX.itemsize + 16 * -(-len(self.varyings) // 4)


def link(vertex: Signature, pixel: Signature | None) -> Linkage:
    """Only what the pixel shader reads is kept, so the work for any other output is never compiled."""
    clip = vertex.output("clip_distance")
    varyings = [VaryingWord(clip, component) for component in range(min(clip.count, MAX_DISTANCES))] if clip else []
    reads = []
    for port in pixel.inputs if pixel else ():
        if output := _source(vertex, port):
            for component in port.used:
                reads.append((port.place, component, FIRST_WORD + len(varyings)))
                varyings.append(VaryingWord(output, component, port.interpolation == "linear"))
    if len(reads) > MAX_VARYINGS:
        raise ShaderError(f"the pixel shader reads {len(reads)} numbers from the vertex shader; use {MAX_VARYINGS}")
    return Linkage(tuple(varyings), tuple(reads))


def _source(vertex: Signature, port: Port) -> Port | None:
    if port.system_value:
        return vertex.output(port.system_value) if port.system_value in _DISTANCES else None
    return source_of(port, [each for each in vertex.outputs if not each.system_value])
