"""An atomic operation for a vector of threads, on a buffer, a texture or shared memory."""

from engine.native import I32, U32, Pointer, Value, Variable, each_bit, lane_bits
from engine.shader.cpu.host import Atomic


def update_lanes(words: Pointer, operation: Atomic, value: Value, expected: Value | None, mask: Value) -> Value:
    """Update the word of each lane of `mask`, in order. Return what they found, as I32."""
    found = Variable(I32[mask.lanes](0))
    for lane in each_bit(lane_bits(mask)):
        word = Pointer(words.address.lane(lane), U32 if operation in ("umin", "umax") else I32)
        operand = value.lane(lane).view(word.element)
        match operation:
            case "compare_exchange":
                assert expected is not None
                old = word.swap_if(expected.lane(lane).view(I32), operand)
            case "exchange":
                old = word.update_atomically("xchg", operand)
            case "umin" | "umax":
                old = word.update_atomically("min" if operation == "umin" else "max", operand)
            case _:
                old = word.update_atomically(operation, operand)
        found.value = found.value.with_lane(lane, old.view(I32))
    return found.value
