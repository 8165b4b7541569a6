"""Writes functions and their control flow. It takes the reader's IR, in which no exit carries a value."""

from collections import Counter, defaultdict

from engine.shader import ir
from engine.shader.glsl.context import bare
from engine.shader.glsl.statements import Line, Shared, StatementWriter

_INDENT = "    "
_SHORT_BLOCK = 16  # instructions


def write_function(shared: Shared, function: ir.Function) -> list[Line]:
    writer = _FunctionWriter(shared, function)
    writer.run()
    return writer.lines


def _is_empty(block: ir.Block, branch: ir.If) -> bool:
    return not block.insts and block.exit.target is branch


class _FunctionWriter(StatementWriter):
    def __init__(self, shared: Shared, function: ir.Function) -> None:
        super().__init__(shared, function)
        self._function = function
        exits = [block.exit for block in ir.blocks_in(function.body)]
        self._continues = Counter(exit.target for exit in exits if exit.jump == "continue")
        self._gated: set[ir.Construct] = set()
        self._breakable: list[ir.Construct] = []  # the loops and switches that are open
        self._flags: dict[ir.Construct, dict[str, str]] = defaultdict(dict)  # of each switch, by the statement

    def run(self) -> None:
        function, context = self._function, self.context
        context.position = None
        for value in (*function.params, *function.locals):
            self.texts[value] = context.name(value.name)
        params = ", ".join(map(self._parameter, function.params))
        self.line(f"{context.type(function.type)} {self.texts[function]}({params}) {{")
        for variable in function.locals:
            start = f" = {bare(self.texts[variable.initializer])}" if variable.initializer else ""
            self.line(f"{_INDENT}{context.type(variable.type.pointee)} {self.texts[variable]}{start};")
        self._nested(function.body)
        self.line("}")

    def _parameter(self, param: ir.Parameter) -> str:
        if isinstance(param.type, ir.Pointer):
            return f"inout {self.context.type(param.type.pointee)} {self.texts[param]}"
        return f"{self.context.type(param.type)} {self.texts[param]}"

    def _nested(self, block: ir.Block, indent: str = _INDENT) -> None:
        outer, context = self.indent, self.context
        self.indent += indent
        for inst in block.insts:
            context.position = inst.position
            if not isinstance(inst, ir.Construct):
                self.write(inst)
            elif isinstance(inst, ir.If):
                self._if(inst)
            elif isinstance(inst, ir.Loop):
                self._loop(inst)
            elif isinstance(inst, ir.Switch):
                self._switch(inst)
        context.position = block.exit.position
        self._exit(block)
        self.indent = outer

    def _if(self, branch: ir.If) -> None:
        condition = self.texts[branch.args[0]]
        blocks = [block for block in branch.blocks if not _is_empty(block, branch)]
        if not blocks:
            return
        self.line(f"if ({bare(condition) if blocks[0] is branch.then else '!' + condition}) {{")
        self._nested(blocks[0])
        if blocks[1:]:
            self.line("} else {")
            self._nested(blocks[1])
        self.line("}")

    def _loop(self, loop: ir.Loop) -> None:
        """The continuing block is written at each `continue`, which keeps the shape that drivers can unroll.

        Where that would repeat much, it goes to the top of the loop, behind a gate that skips it the first time.
        """
        insts = loop.continuing.insts
        is_short = len(insts) <= _SHORT_BLOCK and not any(isinstance(inst, ir.Construct) for inst in insts)
        if is_short or self._continues[loop] == (loop.body.exit.jump == "continue"):
            self.line("while (true) {")
        else:
            self._gated.add(loop)
            later = self.context.name("later")
            self.line(f"for (bool {later} = false; ; {later} = true) {{")
            self.line(f"{_INDENT}if ({later}) {{")
            self._nested(loop.continuing, 2 * _INDENT)
            self.line(f"{_INDENT}}}")
        self._breakable.append(loop)
        self._nested(loop.body)
        self._breakable.pop()
        self.line("}")

    def _switch(self, switch: ir.Switch) -> None:
        selector, constants = switch.args[0], self.context.module.constants
        assert isinstance(selector.type, ir.Scalar)
        start = len(self.lines)
        self.line(f"switch ({bare(self.texts[selector])}) {{")
        self._breakable.append(switch)
        for labels, block in zip(switch.labels, switch.blocks, strict=True):
            cases = [f"case {bare(self.texts[constants.scalar(selector.type, x)])}:" for x in labels if x is not None]
            self.line(" ".join([*cases, *["default:"] * (None in labels), "{"]))
            self._nested(block)
            self.line("}")
        self._breakable.pop()
        self.line("}")
        for statement, flag in self._flags.pop(switch, {}).items():
            self.lines.insert(start, (f"{self.indent}bool {flag} = false;", switch.position))
            self.line(f"if ({flag}) {{")
            self._jump_in_loop(statement, _INDENT)
            self.line("}")

    def _jump_in_loop(self, statement: str, indent: str = "") -> None:
        """Pass `break` or `continue` out of each enclosing switch through a flag.

        Inside one, `break` only leaves the switch. Inside two, Mesa takes `continue` to mean the outer switch.
        """
        inner = self._breakable[-1]
        if isinstance(inner, ir.Switch):
            flags = self._flags[inner]
            if statement not in flags:
                flags[statement] = self.context.name(statement)
            self.line(f"{indent}{flags[statement]} = true;")
            statement = "break"
        self.line(f"{indent}{statement};")

    def _exit(self, block: ir.Block) -> None:
        exit, function = block.exit, self._function
        target = exit.target
        if isinstance(target, ir.Loop) and exit.jump == "continue":
            if target not in self._gated:
                self._nested(target.continuing, "")
            if block is not target.body:
                self._jump_in_loop("continue")
        elif isinstance(target, ir.Loop) and exit.jump == "leave":
            self._jump_in_loop("break")
        elif isinstance(target, ir.Switch) and exit.jump == "leave":
            self.line("break;")
        elif target is None:
            if exit.jump == "discard":
                self.line("discard;")
            # A strict compiler wants a return even where none can be reached.
            if not isinstance(function.type, ir.Void) and (exit.jump != "discard" or block is function.body):
                value = exit.args[0] if exit.args else self.context.module.constants.zero(function.type)
                self.line(f"return {bare(self.texts[value])};")
            elif exit.jump != "discard" and block is not function.body:
                self.line("return;")
