"""The methods of structured and byte-address buffers, atomics and barriers."""

from collections.abc import Callable, Iterator
from functools import partial

from engine.shader import ir
from engine.shader.hlsl import types
from engine.shader.hlsl.builtin import Builtin
from engine.shader.hlsl.lowering import resources
from engine.shader.hlsl.lowering.call_site import CallSite, Emit
from engine.shader.hlsl.lowering.places import Place
from engine.shader.hlsl.lowering.values import Value, ir_value
from engine.shader.hlsl.report import SourceError
from engine.shader.hlsl.types import Numeric, Object, Role, Type
from engine.shader.ir import Memory, Op, ops

# Structured buffers


def _element(site: CallSite, index: ir.Value) -> Place:
    return resources.contents(site.b, site.handle(), index)


def _load(site: CallSite) -> Value:
    site.set_output("status", site.b.constants.u32(1))
    return _element(site, site["index"]).load()


def _length(site: CallSite) -> ir.Value:
    return site.b.op(ops.ArrayLength, resources.pointer(site.b, site.handle()), literals=(0,))


def _dimensions(site: CallSite) -> None:
    resource = resources.resource_of(site.b, site.handle())
    site.set_output("count", _length(site))
    element = resource.layout.of(resource.type.element or types.UINT, resource.type.row_major)
    site.set_output("stride", site.b.constants.u32(resource.layout.stride(element) if element else 0))


def _increment(site: CallSite) -> ir.Value:
    """Gives the value from before."""
    return site.b.atomic(ops.AtomicIAdd, resources.counter(site.b, site.handle()), site.b.constants.u32(1))


def _decrement(site: CallSite) -> ir.Value:
    """Gives the value from after."""
    b, minus_one = site.b, site.b.constants.u32(-1)
    return b.op(ops.IAdd, b.atomic(ops.AtomicIAdd, resources.counter(b, site.handle()), minus_one), minus_one)


_DIMENSIONS = Builtin("void GetDimensions(out uint count, out uint stride)", _dimensions)
_LOAD = Builtin("Element Load(int index, out uint status?)", _load)
_STRUCTURED = {
    "StructuredBuffer": [_DIMENSIONS, _LOAD],
    "RWStructuredBuffer": [
        _DIMENSIONS,
        _LOAD,
        Builtin("uint IncrementCounter()", _increment),
        Builtin("uint DecrementCounter()", _decrement),
    ],
    "AppendStructuredBuffer": [
        _DIMENSIONS,
        Builtin(
            "void Append(Element value)", lambda site: _element(site, _increment(site)).store(site.values["value"])
        ),
    ],
    "ConsumeStructuredBuffer": [
        _DIMENSIONS,
        Builtin("Element Consume()", lambda site: _element(site, _decrement(site)).load()),
    ],
}

# Byte-address buffers, which are arrays of uints


def _word(site: CallSite, after: int = 0) -> Place:
    b = site.b
    index = b.op(ops.ShiftRightLogical, site["address"], b.constants.u32(2))
    return _element(site, b.op(ops.IAdd, index, b.constants.u32(after)) if after else index)


def _word_types(site: CallSite, type: Type) -> list[ir.Type]:
    components = types.components(type)
    if not all(isinstance(each, Numeric) and each.base.size == 4 for each in components):
        raise SourceError(site.b.at, f"'{type}' is not made of 32-bit numbers, so it must be read and written as uints")
    site.b.charge(len(components))
    return [site.b.types.u32 if each is types.BOOL else site.b.ir_type(each) for each in components]


def _load_words(site: CallSite) -> Value:
    site.set_output("status", site.b.constants.u32(1))
    words = enumerate(_word_types(site, site.result))
    return site.b.assemble(
        site.result, iter([site.b.bitcast(ir_value(_word(site, at).load()), type) for at, type in words])
    )


def _store_words(site: CallSite) -> None:
    b, type = site.b, site.given["value"]
    _word_types(site, type)
    for at, component in enumerate(map(ir_value, b.flatten(site.values["value"], type))):
        is_bool = component.type is b.types.boolean
        _word(site, at).store(b.convert(component, b.types.u32) if is_bool else b.bitcast(component, b.types.u32))


def _size_in_bytes(site: CallSite) -> ir.Value:
    return site.b.op(ops.IMul, _length(site), site.b.constants.u32(4))


# Atomics


def _atomic(signed: Op, unsigned: Op, target: Callable[[CallSite], Place]) -> Emit:
    def emit(site: CallSite) -> None:
        b, place, type = site.b, target(site), site.shape("value")
        assert isinstance(place.type, Numeric)
        operands = [
            b.convert(each, b.scalar(place.type.base)) for each in (site["value"], site.get("expected")) if each
        ]
        old = b.atomic(signed if type.base.family == "int" else unsigned, place.address(), *operands)
        site.set_output("original", old, types.scalar(place.type.base))

    return emit


ATOMICS = {  # for signed and for unsigned operands
    "Add": (ops.AtomicIAdd, ops.AtomicIAdd),
    "And": (ops.AtomicAnd, ops.AtomicAnd),
    "Or": (ops.AtomicOr, ops.AtomicOr),
    "Xor": (ops.AtomicXor, ops.AtomicXor),
    "Min": (ops.AtomicSMin, ops.AtomicUMin),
    "Max": (ops.AtomicSMax, ops.AtomicUMax),
    "Exchange": (ops.AtomicExchange, ops.AtomicExchange),
}


def _atomics(first: str, target: Callable[[CallSite], Place], over: str) -> list[Builtin]:
    swap = _atomic(ops.AtomicCompareExchange, ops.AtomicCompareExchange, target)
    return [
        *(
            Builtin(f"void Interlocked{name}({first}, T value, out T original?)", _atomic(*pair, target), over)
            for name, pair in ATOMICS.items()
        ),
        Builtin(f"void InterlockedCompareExchange({first}, T expected, T value, out T original)", swap, over),
        Builtin(f"void InterlockedCompareStore({first}, T expected, T value)", swap, over),
    ]


_BYTES = [
    Builtin("void GetDimensions(out uint size)", lambda site: site.set_output("size", _size_in_bytes(site))),
    Builtin("Chosen Load(uint address, out uint status?)", _load_words),
    *(Builtin(f"uint{count} Load{count}(uint address, out uint status?)", _load_words) for count in (2, 3, 4)),
]
_WRITABLE_BYTES = [
    Builtin("void Store(uint address, Chosen value)", _store_words),
    *(Builtin(f"void Store{count}(uint address, uint{count} value)", _store_words) for count in (2, 3, 4)),
    *_atomics("uint address", _word, "integers scalars"),
]
LENGTHS = {Role.STRUCTURED: Builtin("uint Length()", _length), Role.BYTES: Builtin("uint Length()", _size_in_bytes)}


def methods(kind: Object) -> Iterator[Builtin]:
    yield from _STRUCTURED.get(kind.name, ())
    if kind.role is Role.BYTES:
        yield from _BYTES
        yield from _WRITABLE_BYTES if kind.writable else ()


def barrier(site: CallSite, memory: Memory, waits: bool) -> None:
    b = site.b
    if b.stage != "cs" and (waits or memory & Memory.WORKGROUP):
        raise SourceError(b.at, f"{b.at!r} works only in a compute shader")
    b.barrier(memory, waits)


_DEVICE = Memory.BUFFERS | Memory.IMAGES
FUNCTIONS = [
    *_atomics("ref T target", lambda site: site.places["target"], "atomic vectors"),
    *(
        Builtin(f"void {name}MemoryBarrier{'WithGroupSync' * waits}()", partial(barrier, memory=memory, waits=waits))
        for name, memory in {"Group": Memory.WORKGROUP, "Device": _DEVICE, "All": _DEVICE | Memory.WORKGROUP}.items()
        for waits in (False, True)
    ),
]
