"""Instructions, and the blocks, constructs and functions that hold them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from engine.shader.errors import Position
from engine.shader.ir import ops
from engine.shader.ir.ops import Op
from engine.shader.ir.types import Type
from engine.shader.ir.values import Parameter, Value, Variable

Jump = Literal["leave", "continue", "repeat", "fall_through", "return", "discard", "unreachable"]


class Inst(Value):
    """One operation. The instruction is also the value that it computes. `precise` forbids fusing it with another."""

    __slots__ = ("args", "literals", "op", "position", "precise")

    def __init__(
        self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...] = (), position: Position | None = None
    ) -> None:
        self.op = op
        self.type = type
        self.args = args
        self.literals = literals
        self.position = position
        self.name = ""
        self.precise = False


class Exit:
    """How a block ends. The `args` become the parameters of the place where it goes.

    leave         to just after `target`, as its results: the innermost `If`, `Switch` or `Loop`
    continue      from anywhere in the innermost loop's body to its continuing block
    repeat        from the end of the continuing block to the body; nothing else gets out of that block
    fall_through  from the end of a case to the next one, with no values
    return, discard, unreachable
    """

    __slots__ = ("args", "jump", "position", "target")

    def __init__(
        self, jump: Jump, target: Construct | None = None, args: Sequence[Value] = (), position: Position | None = None
    ) -> None:
        self.jump: Jump = jump
        self.target = target
        self.args = list(args)
        self.position = position


class Block:
    """Instructions that run in order. A value is visible from its definition to the end of its block."""

    __slots__ = ("exit", "insts", "params")

    def __init__(self, exit: Exit) -> None:
        self.params: list[Parameter] = []
        self.insts: list[Inst] = []
        self.exit = exit


class Construct(Inst):
    """Control flow that owns its blocks. `hint` is SPIR-V's: 1 to flatten or unroll, 2 not to."""

    __slots__ = ("blocks", "hint", "results")

    def __init__(self, op: Op, void: Type, args: list[Value], position: Position | None) -> None:
        super().__init__(op, void, args, (), position)
        self.blocks: list[Block] = []
        self.results: list[Parameter] = []
        self.hint = 0


class If(Construct):
    """`args` holds the condition."""

    __slots__ = ()

    def __init__(self, void: Type, condition: Value, position: Position | None = None) -> None:
        super().__init__(ops.If, void, [condition], position)
        self.blocks = [Block(Exit("leave", self)), Block(Exit("leave", self))]

    @property
    def then(self) -> Block:
        return self.blocks[0]

    @property
    def otherwise(self) -> Block:
        return self.blocks[1]


class Loop(Construct):
    """Runs `body`, then `continuing`, until something leaves it. `args` are the first values of the body's parameters.

    The continuing block sees the body's parameters, but none of its other values.
    """

    __slots__ = ()

    def __init__(self, void: Type, position: Position | None = None) -> None:
        super().__init__(ops.Loop, void, [], position)
        self.blocks = [Block(Exit("continue", self)), Block(Exit("repeat", self))]

    @property
    def body(self) -> Block:
        return self.blocks[0]

    @property
    def continuing(self) -> Block:
        return self.blocks[1]


class Switch(Construct):
    """`args` holds the selector. `labels` has the values of each block; exactly one has None, for the default."""

    __slots__ = ("labels",)

    def __init__(self, void: Type, selector: Value, position: Position | None = None) -> None:
        super().__init__(ops.Switch, void, [selector], position)
        self.labels: list[tuple[int | None, ...]] = []

    def add_case(self, labels: Sequence[int | None]) -> Block:
        self.labels.append(tuple(labels))
        self.blocks.append(Block(Exit("leave", self)))
        return self.blocks[-1]


class Function(Value):
    """`type` is what it returns. Its parameters are those of its body."""

    __slots__ = ("body", "locals")

    def __init__(self, name: str, returns: Type, body: Block) -> None:
        super().__init__(returns, name)
        self.body = body
        self.locals: list[Variable] = []

    @property
    def params(self) -> list[Parameter]:
        return self.body.params


def blocks_in(block: Block) -> list[Block]:
    """`block` and all the blocks within it, each after the one that holds it."""
    found = [block]
    for outer in found:
        for inst in outer.insts:
            if isinstance(inst, Construct):
                found += inst.blocks
    return found


def insts_in(block: Block) -> Iterator[Inst]:
    """All the instructions within `block`, block by block."""
    for inner in blocks_in(block):
        yield from inner.insts
