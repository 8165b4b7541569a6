"""SSA construction (mem2reg): turns local variables into values."""

from collections import Counter, defaultdict
from collections.abc import Callable

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.passes.rewrite import Replacements, is_opaque, substitute

_State = dict[ir.Variable, ir.Value]
_Variables = dict[ir.Variable, None]  # a set that keeps its order
_Place = tuple[ir.Variable, tuple[int, ...]]

# Every exit carries every variable that its construct stores to, so with many of both they are left in memory.
_MOST_CARRIED = 64


def is_array(type: ir.Type) -> bool:
    return isinstance(type, ir.Array)


def promote_locals(
    module: ir.Module, function: ir.Function, keeps_in_memory: Callable[[ir.Type], bool] = is_array
) -> None:
    """Promote each local that is only loaded and stored, whole or at constant indices.

    By default arrays stay in memory, where changing one element does not copy the rest. What holds textures never does.
    """
    wanted = [
        variable
        for variable in function.locals
        if not keeps_in_memory(variable.type.pointee) or is_opaque(variable.type.pointee)
    ]
    if not wanted:
        return
    analysis = _Analysis(function, wanted)
    promoted = set(wanted) - analysis.escaped
    function.locals = [variable for variable in function.locals if variable not in promoted]
    state: _State = {each: each.initializer or module.constants.undef(each.type.pointee) for each in promoted}
    _Promoter(module, function, analysis).block(function.body, state)


class _Analysis:
    """Finds what each pointer points to, which variables are used in other ways, and what each construct stores to.

    Most variables are first set, and only used, within one block: their home. No construct around it need carry them.
    """

    def __init__(self, function: ir.Function, variables: list[ir.Variable]) -> None:
        self.places: dict[ir.Value, _Place] = {variable: (variable, ()) for variable in variables}
        self.escaped: set[ir.Variable] = set()
        self.stored: dict[ir.Construct, _Variables] = {}
        self._homes: dict[ir.Variable, ir.Block | None] = {}
        self._open: set[ir.Block] = set()
        self._stores: dict[ir.Block, _Variables] = defaultdict(dict)
        self._constructs: dict[ir.Block, list[ir.Construct]] = defaultdict(list)
        self._exits: Counter[ir.Construct | None] = Counter()
        self._scan(function.body)
        self._gather(function.body)

    def _scan(self, block: ir.Block) -> None:
        places = self.places
        self._open.add(block)
        for inst in block.insts:
            if isinstance(inst, ir.Construct):
                self._constructs[block].append(inst)
                for inner in inst.blocks:
                    self._scan(inner)
            elif inst.op is ops.Call:
                self.escaped.update([places[arg][0] for arg in inst.args if arg in places])
            elif inst.args and inst.args[0] in places:
                self._use(inst, block)
        self._open.remove(block)
        self._exits[block.exit.target] += 1

    def _use(self, inst: ir.Inst, block: ir.Block) -> None:
        variable, path = self.places[inst.args[0]]
        if inst.op is ops.Access:
            self._access(inst)
            return
        if inst.op is ops.Store:
            self._stores[block][variable] = None
        elif inst.op is not ops.Load:
            self.escaped.add(variable)
        if variable not in self._homes:
            self._homes[variable] = block if inst.op is ops.Store and not path else None
        elif self._homes[variable] not in self._open:
            self._homes[variable] = None

    def _gather(self, block: ir.Block) -> _Variables:
        """Return what a block stores to that matters outside it."""
        stored = self._stores[block]
        for construct in self._constructs[block]:
            inside = self.stored.setdefault(construct, {})
            for inner in construct.blocks:
                inside |= self._gather(inner)
            if any(inner.exit.jump == "fall_through" for inner in construct.blocks):  # which carries no values
                self.escaped.update(inside)
            if min(len(inside), self._exits[construct]) > _MOST_CARRIED:
                self.escaped.update(variable for variable in inside if not is_opaque(variable.type.pointee))
            stored |= inside
        return {variable: None for variable in stored if self._homes[variable] is not block}

    def _access(self, inst: ir.Inst) -> None:
        variable, path = self.places[inst.args[0]]
        assert isinstance(inst.args[0].type, ir.Pointer)
        type = inst.args[0].type.pointee
        for index in inst.args[1:]:
            if not isinstance(index, ir.Literal) or index.bits >= type.parts:
                self.escaped.add(variable)
                return
            path, type = (*path, index.bits), type.part(index.bits)
        self.places[inst] = (variable, path)


class _Promoter:
    def __init__(self, module: ir.Module, function: ir.Function, analysis: _Analysis) -> None:
        self._b = ir.Builder(module, function)
        self._places = {
            pointer: place for pointer, place in analysis.places.items() if place[0] not in analysis.escaped
        }
        self._stored = {
            construct: [variable for variable in variables if variable not in analysis.escaped]
            for construct, variables in analysis.stored.items()
        }
        self._replacements: Replacements = {}
        # Each exit, by where it goes, with what it finds in the variables that its target stores to.
        self._arrivals: dict[tuple[str, ir.Construct], list[tuple[ir.Exit, list[ir.Value]]]] = defaultdict(list)

    def block(self, block: ir.Block, state: _State) -> None:
        insts, block.insts = block.insts, []
        places, replacements = self._places, self._replacements
        for inst in insts:
            substitute(inst, replacements)
            if inst.args and inst.args[0] in places:
                self._b.block, self._b.position = block, inst.position
                self._memory(inst, state)
                continue
            block.insts.append(inst)
            if isinstance(inst, ir.Construct):
                self._construct(inst, state)
        exit = block.exit
        substitute(exit, replacements)
        if exit.target:
            self._arrivals[exit.jump, exit.target].append((exit, [state[each] for each in self._stored[exit.target]]))

    def _memory(self, inst: ir.Inst, state: _State) -> None:
        variable, path = self._places[inst.args[0]]
        if inst.op is ops.Load:
            self._replacements[inst] = self._b.extract(state[variable], *path) if path else state[variable]
        elif inst.op is ops.Store:
            value = state[variable] = self._b.insert(state[variable], inst.args[1], *path) if path else inst.args[1]
            if isinstance(value, ir.Inst) and not value.name:
                value.name = variable.name

    def _construct(self, construct: ir.Construct, state: _State) -> None:
        """One state serves all blocks: only what the construct stores to has to be put back between them."""
        variables = self._stored[construct]
        before = [state[variable] for variable in variables]
        if isinstance(construct, ir.Loop):
            carried = [ir.Parameter(variable.type.pointee, variable.name) for variable in variables]
            construct.args += before
            construct.body.params += carried
            state.update(zip(variables, carried, strict=True))
            self.block(construct.body, state)
            self._join(construct, "continue", construct.continuing.params, state, set(carried))
            self.block(construct.continuing, state)
            for exit, values in self._arrivals.pop(("repeat", construct), ()):
                exit.args += values
        else:
            for block in construct.blocks:
                state.update(zip(variables, before, strict=True))
                self.block(block, state)
        self._join(construct, "leave", construct.results, state, set(before))

    def _join(
        self, construct: ir.Construct, jump: str, params: list[ir.Parameter], state: _State, visible: set[ir.Value]
    ) -> None:
        """Give each variable the value that all arrivals agree on, if that is visible; or else a new parameter."""
        arrivals = self._arrivals.pop((jump, construct), [])
        for at, variable in enumerate(self._stored[construct]):
            values = {each[at] for _, each in arrivals} or {self._b.constants.undef(variable.type.pointee)}
            value = values.pop()
            if values or not (value in visible or isinstance(value, ir.Constant)):
                value = ir.Parameter(variable.type.pointee, variable.name)
                params.append(value)
                for exit, each in arrivals:
                    exit.args.append(each[at])
            state[variable] = value
