"""Modules, entry points and the call graph."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.shader.effect import Stage as Stage
from engine.shader.errors import ShaderError
from engine.shader.ir import ops
from engine.shader.ir.code import Block, Exit, Function, insts_in
from engine.shader.ir.enums import Mode, Storage
from engine.shader.ir.types import Decorations, Type, Types
from engine.shader.ir.values import Constant, Constants, Parameter, Variable

STAGE_NAMES = {"vs": "vertex", "ps": "pixel", "cs": "compute"}


@dataclass(slots=True)
class EntryPoint:
    name: str
    stage: Stage
    function: Function
    interface: list[Variable]  # its inputs and outputs, used or not
    workgroup_size: tuple[Constant, ...] = ()
    modes: set[Mode] = field(default_factory=set)


class Module:
    def __init__(self, from_hlsl: bool = True) -> None:
        self.from_hlsl = from_hlsl  # if so, the vectors of a matrix are its rows
        self.opengl_origin = False  # our GLSL front end has flipped its texture coordinates and derivatives
        self.types = Types()
        self.constants = Constants(self.types)
        self.variables: list[Variable] = []
        self.functions: list[Function] = []
        self.entry_points: list[EntryPoint] = []

    def add_variable(
        self,
        type: Type,
        storage: Storage,
        name: str,
        decorations: Decorations | None = None,
        initializer: Constant | None = None,
    ) -> Variable:
        self.variables.append(Variable(self.types.pointer(type, storage), name, decorations, initializer))
        return self.variables[-1]

    def add_function(self, name: str, returns: Type, params: Iterable[tuple[str, Type]] = ()) -> Function:
        """Add an empty function. Running off its end returns, with an undefined value if it needs one."""
        body = Block(Exit("return", None, [] if returns is self.types.void else [self.constants.undef(returns)]))
        body.params = [Parameter(type, param) for param, type in params]
        self.functions.append(Function(name, returns, body))
        return self.functions[-1]

    def add_entry_point(
        self, function: Function, stage: Stage, workgroup_size: Iterable[int] = (), modes: Iterable[Mode] = ()
    ) -> EntryPoint:
        """Start a shader at `function`, which takes and returns nothing, with all the inputs and outputs so far."""
        interface = [item for item in self.variables if item.type.storage in (Storage.INPUT, Storage.OUTPUT)]
        size = tuple(map(self.constants.u32, workgroup_size))
        self.entry_points.append(EntryPoint(function.name, stage, function, interface, size, set(modes)))
        return self.entry_points[-1]


def call_order(roots: Iterable[Function]) -> list[Function]:
    """The functions that `roots` reach, each after all that it calls."""
    done: dict[Function, None] = {}
    active: set[Function] = set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        function, returning = stack.pop()
        if returning:
            active.remove(function)
            done[function] = None
        elif function in active:
            raise ShaderError(f"function '{function.name}' calls itself; shaders cannot recurse, so use a loop")
        elif function not in done:
            active.add(function)
            stack.append((function, True))
            callees = [inst.args[0] for inst in insts_in(function.body) if inst.op is ops.Call]
            stack += [(callee, False) for callee in reversed(callees) if isinstance(callee, Function)]
    return list(done)
