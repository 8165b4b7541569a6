"""Turns local variables into SSA values."""

from collections import defaultdict

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.passes.rewrite import Replacements, is_opaque, substitute

_State = dict[ir.Variable, ir.Value]
_Place = tuple[ir.Variable, tuple[int, ...]]


def promote_locals(module: ir.Module, function: ir.Function, only_opaque: bool = False) -> None:
    """Promote each local that is only loaded and stored, whole or at constant indices.

    Arrays stay in memory, where changing one element does not copy the rest; unless they hold textures.
    """
    wanted = [
        variable
        for variable in function.locals
        if not (only_opaque or isinstance(variable.type.pointee, ir.Array)) or is_opaque(variable.type.pointee)
    ]
    if not wanted:
        return
    survey = _Survey(wanted)
    survey.block(function.body)
    promoted = [variable for variable in wanted if variable not in survey.escaped]
    function.locals = [
        variable for variable in function.locals if variable not in survey.places or variable in survey.escaped
    ]
    state = {variable: variable.initializer or module.constants.undef(variable.type.pointee) for variable in promoted}
    _Promoter(module, function, survey).block(function.body, dict(state))


class _Survey:
    """Finds what each pointer points to, which variables are used in other ways, and what each construct stores to."""

    def __init__(self, variables: list[ir.Variable]) -> None:
        self.places: dict[ir.Value, _Place] = {variable: (variable, ()) for variable in variables}
        self.escaped: set[ir.Variable] = set()
        self.stored: dict[ir.Construct, dict[ir.Variable, None]] = {}

    def block(self, block: ir.Block) -> dict[ir.Variable, None]:
        places = self.places
        stored: dict[ir.Variable, None] = {}  # a set that keeps its order
        for inst in block.insts:
            if isinstance(inst, ir.Construct):
                inside = self.stored.setdefault(inst, {})
                for inner in inst.blocks:
                    inside |= self.block(inner)
                if any(inner.exit.jump == "fall_through" for inner in inst.blocks):  # which carries no values
                    self.escaped.update(inside)
                stored |= inside
            elif inst.op is ops.Load:
                continue
            elif inst.op is ops.Store:
                if inst.args[0] in places:
                    stored[places[inst.args[0]][0]] = None
            elif inst.op is ops.Access:
                if inst.args[0] in places:
                    self._access(inst)
            elif inst.op is ops.Call or (inst.args and inst.args[0] in places):
                self.escaped.update([places[arg][0] for arg in inst.args if arg in places])
        return stored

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
    def __init__(self, module: ir.Module, function: ir.Function, survey: _Survey) -> None:
        self._b = ir.Builder(module, function)
        self._places = {pointer: place for pointer, place in survey.places.items() if place[0] not in survey.escaped}
        self._stored = {
            construct: [variable for variable in variables if variable not in survey.escaped]
            for construct, variables in survey.stored.items()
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
            self._join(construct, "continue", construct.continuing.params, state)
            self.block(construct.continuing, state)
            for exit, values in self._arrivals.pop(("repeat", construct), ()):
                exit.args += values
        else:
            for block in construct.blocks:
                state.update(zip(variables, before, strict=True))
                self.block(block, state)
        self._join(construct, "leave", construct.results, state, before)

    def _join(
        self,
        construct: ir.Construct,
        jump: str,
        params: list[ir.Parameter],
        state: _State,
        before: list[ir.Value] | None = None,
    ) -> None:
        """Give each variable the value that all arrivals agree on, if that is in sight; or else a new parameter."""
        arrivals = self._arrivals.pop((jump, construct), [])
        in_sight = set(before if before is not None else construct.blocks[0].params)
        for at, variable in enumerate(self._stored[construct]):
            values = {each[at] for _, each in arrivals} or {self._b.constants.undef(variable.type.pointee)}
            value = values.pop()
            if values or not (value in in_sight or isinstance(value, ir.Constant)):
                value = ir.Parameter(variable.type.pointee, variable.name)
                params.append(value)
                for exit, each in arrivals:
                    exit.args.append(each[at])
            state[variable] = value
