"""Exported functions, which Python calls, and subroutines, which machine code calls."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from engine.native.memory import Pointer, Record
from engine.native.module import Body, Module, current, writing
from engine.native.values import PTR, Type, Value, compute

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def export(module: Module, name: str, *parameters: Type, returns: Type | None = None) -> Iterator[list[Value]]:
    """Write a function for Python to call, given its arguments. It returns through `leave`, or else returns zero."""
    with writing(module) as body:
        arguments = [Value(type, body.name()) for type in parameters]
        yield arguments
        body.lines.append(f"ret {returns(0) if returns else 'void'}")
        body.define(f"{returns.llvm if returns else 'void'} @{name}({_listed(arguments)})")


def call_at(address: Value, *arguments: Value) -> None:
    """Call a function that returns nothing: one that any module exports, or a ctypes callback."""
    current().lines.append(f"call void {address.to(PTR).name}({_listed(arguments)})")


def subroutine(write: Callable[P, T]) -> Callable[P, T]:
    """Call the code, rather than write it at each use. It is compiled apart, once for all the modules that need it.

    Arguments and results are values, pointers, records, or tuples and lists of them. Any other argument must be
    hashable, and chooses a version of the code.
    """

    @wraps(write)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        module, given = current().module, (args, tuple(kwargs.items()))
        key = (write, _shape(given))
        if key not in module.shared:
            with writing(Module()) as body:
                parameters = [Value(value.type, body.name()) for value in _values(given)]
                inner_args, inner_kwargs = _refill(given, iter(parameters))
                result = write(*inner_args, **dict(inner_kwargs))
            module.shared[key] = _finish(module, body, write.__name__, parameters, _values(result)), result
        callee, result = module.shared[key]
        returned, parts = current().compute(f"call {callee}({_listed(_values(given))})"), _values(result)
        taken = (compute(part.type, f"extractvalue {_struct(parts)} {returned}, {n}") for n, part in enumerate(parts))
        return cast(T, _refill(result, taken))

    return call


def _finish(caller: Module, body: Body, name: str, parameters: list[Value], results: list[Value]) -> str:
    """Return the results as one structure, and give back what a call must say before its arguments."""
    struct, packed = _struct(results), "poison"
    for index, result in enumerate(results):
        packed = body.compute(f"insertvalue {struct} {packed}, {result}, {index}")
    body.lines.append(f"ret {struct} {packed}")
    # Naming it by its content gives the same text in every module, and keeps different versions apart.
    content = "\n".join([str(body.module), _listed(parameters), *body.slots, *body.lines])
    callee = f'fastcc {struct} @"{name}.{hashlib.sha256(content.encode()).hexdigest()[:24]}"'
    body.define(f"{callee}({_listed(parameters)})")
    caller.declarations[callee] = f"declare {callee}({', '.join(each.type.llvm for each in parameters)}) nounwind"
    caller.subroutines |= body.module.subroutines | {callee: str(body.module)}
    return callee


def _listed(values: Sequence[Value]) -> str:
    return ", ".join(map(str, values))


def _struct(values: Sequence[Value]) -> str:
    return "{" + ", ".join(value.type.llvm for value in values) + "}"


def _values(tree: object) -> list[Value]:
    match tree:
        case Value():
            return [tree]
        case Pointer() | Record():
            return [tree.address]
        case tuple() | list():
            return [value for branch in tree for value in _values(branch)]
    return []


def _shape(tree: object) -> Hashable:
    """All of a tree but the names of its values."""
    match tree:
        case Value():
            return Value, tree.type
        case Pointer():
            return Pointer, tree.address.type, tree.element
        case Record():
            return Record, tree.address.type, tree.dtype
        case tuple() | list():
            return type(tree), *map(_shape, tree)
    return tree


def _refill(tree: Any, values: Iterator[Value]) -> Any:
    """The same tree, holding other values."""
    match tree:
        case Value():
            return next(values)
        case Pointer():
            return Pointer(next(values), tree.element)
        case Record():
            return Record(next(values), tree.dtype)
        case tuple() | list():
            return getattr(tree, "_make", type(tree))([_refill(branch, values) for branch in tree])
    return tree
