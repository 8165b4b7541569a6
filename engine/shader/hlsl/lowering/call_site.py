"""The arguments of one call of an intrinsic or a method, as the function that emits its code sees them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from engine.shader import ir
from engine.shader.hlsl import types
from engine.shader.hlsl.lowering.places import Place
from engine.shader.hlsl.lowering.values import Emitter, Handle, Value, ir_value
from engine.shader.hlsl.types import Numeric, Type


@dataclass(slots=True)
class CallSite:
    b: Emitter
    result: Type
    generic: Numeric | None
    values: dict[str, Value] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    given: dict[str, Type] = field(default_factory=dict)

    def __getitem__(self, name: str) -> ir.Value:
        return ir_value(self.values[name])

    def get(self, name: str) -> ir.Value | None:
        return self[name] if name in self.values else None

    def handle(self, name: str = "self") -> Handle:
        handle = self.values[name]
        assert isinstance(handle, Handle)
        return handle

    def shape(self, name: str) -> Numeric:
        type = self.given[name]
        assert isinstance(type, Numeric)
        return type

    def set_output(self, name: str, value: ir.Value, type: Type = types.UINT) -> None:
        """Set an output, if the call has it."""
        if place := self.places.get(name):
            place.store(self.b.cast(value, type, place.type))


Emit = Callable[[CallSite], "Value | None"]
