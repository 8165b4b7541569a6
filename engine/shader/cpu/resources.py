"""Arrays of textures, samplers and buffers. A driver makes code for each slot, so an index becomes a choice of code."""

from collections.abc import Callable

from engine import native
from engine.native import U32, Value, any_lane, select
from engine.shader import ir
from engine.shader.cpu.arithmetic import Scalars
from engine.shader.cpu.program import extents
from engine.shader.cpu.references import Reference
from engine.shader.cpu.state import State


def for_each_slot(
    state: State, inst: ir.Inst, reference: Reference, letter: str, mask: Value, emit: Callable[[int, Value], Scalars]
) -> Scalars:
    """Call `emit` with each slot that is meant, and the lanes that mean it. Past the array's end, the result is 0."""
    slots = state.program.slots(reference, letter)
    if len(slots) == 1:
        return emit(slots[0], mask)
    index, inside = U32(0), native.BOOL(True)
    for extent, step in zip(extents(reference.variable), reference.path, strict=False):
        part = U32(min(step, extent - 1)) if isinstance(step, int) else state[step][0].view(U32)
        index, inside = index * extent + part, inside & (part < extent)
    index += state.program.first_slot(reference.variable, letter)
    results = [*map(native.Variable, state.blanks(inst))]
    for slot in slots:
        chosen = inside & (index == slot)
        with native.when(any_lane(mask & chosen)):
            for cell, value in zip(results, emit(slot, mask & chosen), strict=True):
                # Lanes that are not running stay 0, whatever the others choose.
                cell.value = (
                    select(mask & chosen, value, cell.value) if state.program.divergence.varies(inst) else value
                )
    return [cell.value for cell in results]
