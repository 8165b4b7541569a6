"""SIMD control flow with execution masks. See docs/compiler.md."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import or_

from engine import native
from engine.base.limits import SHADER_LOOP_PASSES
from engine.native import I32, Label, Value, any_lane, select
from engine.shader import ir
from engine.shader.cpu import divergence
from engine.shader.cpu.arithmetic import Scalars
from engine.shader.cpu.cost import is_cheap
from engine.shader.cpu.quads import any_in_quad
from engine.shader.cpu.state import Cell, State
from engine.shader.ir import ops
from engine.shader.passes.discard import HELPER_LOOP_LIMIT

_COST_OF_A_BARRIER = 64  # in passes, so that a whole group gives up on an endless loop as soon as one vector would


class _MergePoint:
    """The target of exits, with variables for the mask of the lanes that arrive and for their values."""

    def __init__(self, state: State, params: list[ir.Parameter], reconverges: bool, narrows: bool) -> None:
        self.label = Label()
        self.reconverges = reconverges
        self.narrows = narrows
        self.is_reached = False
        self._state = state
        self._params = params
        self._cells = [[*map(state.cell, state.blanks(param))] for param in params]
        self.lanes = state.cell(state.no_lanes if narrows else state.mask)

    def arrive(self, values: Sequence[ir.Value], blend: bool) -> None:
        """Without `blend`, the values of the lanes that are not running are overwritten too."""
        state, self.is_reached = self._state, True
        for cells, parts in zip(self._cells, [state[value] for value in values], strict=False):
            for cell, part in zip(cells, parts, strict=True):
                cell.value = select(state.mask, part, cell.value) if blend else part
        if self.narrows:
            self.lanes.value |= state.mask

    def resume(self) -> None:
        self.label.start()
        self._state.mask = self.lanes.value
        for param, cells in zip(self._params, self._cells, strict=True):
            self._state[param] = [cell.value for cell in cells]


class Flow:
    """Emits the blocks of a shader, and hands each plain instruction to `emit`."""

    def __init__(
        self, state: State, emit: Callable[[ir.Inst], None], stuck: Cell, wait: Callable[[], None] = lambda: None
    ) -> None:
        """`stuck` is given the number of a loop that does not end. `wait` lets the rest of the group catch up."""
        self._state = state
        self._divergence = state.program.divergence
        self._emit, self._stuck, self._wait = emit, stuck, wait
        self._end = Label()
        self._stops = [self._end]  # the places ahead where other lanes wait, the nearest last
        self._merges: dict[divergence.MergePoint, _MergePoint] = {}
        self._budget = state.cell(I32(SHADER_LOOP_PASSES.most))
        self._open_loops: list[tuple[int, Cell]] = []  # each one's number, and the budget that it began with

    def run(self) -> list[Scalars]:
        """Return what the shader returns. That is zero if it ends early, having nothing left to do."""
        state, body = self._state, self._state.program.function.body
        returned = [[state.cell(state.spread(zero)) for zero in state.zeros(value)] for value in body.exit.args]
        if self._instructions(body):
            for cells, value in zip(returned, body.exit.args, strict=True):
                for cell, part in zip(cells, state[value], strict=True):
                    cell.value = part
            self._end.jump()
        self._end.start()
        return [[cell.value for cell in cells] for cells in returned]

    def _instructions(self, block: ir.Block) -> bool:
        """Say whether the end of the block can be reached."""
        for inst in block.insts:
            if isinstance(inst, ir.Construct):
                if not self._construct(inst):
                    return False
            elif inst.op is ops.Demote:
                self._state.discard()
                self._end.jump_if(~any_lane(self._state.alive))
            elif inst.op is ops.ControlBarrier:
                self._barrier()
            elif self._state.program.runs(inst):
                self._emit(inst)
        return True

    def _block(self, block: ir.Block, blend: bool = True) -> None:
        if self._instructions(block):
            self._exit(block.exit, blend)

    def _exit(self, exit: ir.Exit, blend: bool = True) -> None:
        place = exit.target if exit.jump == "fall_through" else divergence.merge_point_of(exit)
        if place is None:  # unreachable
            self._stops[-1].jump()
            return
        merge = self._merges[place]
        merge.arrive(exit.args, blend and merge.reconverges)
        (self._stops[-1] if merge.reconverges else merge.label).jump()

    @contextmanager
    def _merging_at(self, place: divergence.MergePoint, params: list[ir.Parameter]) -> Iterator[_MergePoint]:
        """Emit the code that leads to a merge point. What is emitted afterwards runs from there."""
        reconverges = self._divergence.reconverges(place)
        merge = self._merges[place] = _MergePoint(self._state, params, reconverges, self._divergence.narrows(place))
        self._stops += [merge.label] * reconverges
        yield merge
        del self._stops[len(self._stops) - reconverges :]
        merge.resume()
        if not merge.is_reached:
            self._stops[-1].jump()
        elif reconverges and merge.narrows:
            self._stops[-1].jump_if(~any_lane(self._state.mask))

    def _construct(self, construct: ir.Construct) -> bool:
        with self._merging_at(construct, construct.results) as merge:
            if isinstance(construct, ir.Loop):
                self._loop(construct)
            elif isinstance(construct, ir.Switch):
                self._switch(construct, merge)
            elif merge.reconverges:
                self._masked_if(construct, merge)
            else:
                self._uniform_if(construct)
        return merge.is_reached

    # Branches

    def _uniform_if(self, branch: ir.Construct) -> None:
        state, otherwise = self._state, Label()
        entered = state.cell(state.mask)
        otherwise.jump_if(~state[branch.args[0]][0])
        self._block(branch.blocks[0])
        otherwise.start()
        state.mask = entered.value
        self._block(branch.blocks[1])

    def _masked_if(self, branch: ir.Construct, merge: _MergePoint) -> None:
        state = self._state
        condition = state.spread(state[branch.args[0]][0])
        arms = [
            (branch.blocks[0], state.cell(state.mask & condition)),
            (branch.blocks[1], state.cell(state.mask & ~condition)),
        ]
        # A cheap arm always runs. If it goes first, its results need no blending: the other's are blended over them.
        arms.sort(key=lambda arm: not is_cheap(arm[0]))
        for at, (block, lanes) in enumerate(arms):
            with self._arm(block, lanes):
                self._block(block, blend=at > 0 or not is_cheap(block) or block.exit.target is not branch)
        merge.label.jump()

    @contextmanager
    def _arm(self, block: ir.Block, lanes: Cell) -> Iterator[None]:
        """Run a block for some lanes, and skip it if there are none."""
        end = Label()
        self._state.mask = lanes.value
        if not is_cheap(block):
            end.jump_if(~any_lane(self._state.mask))
        self._stops.append(end)
        yield
        self._stops.pop()
        end.start()

    def _switch(self, switch: ir.Switch, merge: _MergePoint) -> None:
        state, (selector,) = self._state, self._state[switch.args[0]]
        if not self._divergence.varies(switch.args[0]):
            self._uniform_switch(switch, selector)
            return
        matches = [[state.spread(selector) == label for label in row if label is not None] for row in switch.labels]
        chosen = [reduce(or_, row, state.no_lanes) for row in matches]
        default = next(at for at, row in enumerate(switch.labels) if None in row)
        chosen[default] |= ~reduce(or_, chosen)
        cases = [state.cell(state.mask & lanes) for lanes in chosen]
        for at, block in enumerate(switch.blocks):
            with self._arm(block, cases[at]):
                if _falls_through(switch, at):
                    if self._instructions(block):
                        cases[at + 1].value |= state.mask
                        self._stops[-1].jump()
                else:
                    self._block(block)
        merge.label.jump()

    def _uniform_switch(self, switch: ir.Switch, selector: Value) -> None:
        state, starts = self._state, [Label() for _ in switch.blocks]
        lanes = state.cell(state.mask)
        targets = {label: start for row, start in zip(switch.labels, starts, strict=True) for label in row}
        native.jump_by(selector, {key: to for key, to in targets.items() if key is not None}, targets[None])
        for at, block in enumerate(switch.blocks):
            starts[at].start()
            state.mask = lanes.value
            if not _falls_through(switch, at):
                self._block(block)
            elif self._instructions(block):
                lanes.value = state.mask
                starts[at + 1].jump()

    # Loops

    def _loop(self, loop: ir.Loop) -> None:
        state, iterates = self._state, loop in self._divergence.loops
        head = _MergePoint(state, loop.body.params, reconverges=False, narrows=False)
        head.arrive(loop.args, blend=False)
        passes = state.cell(I32(0))
        if iterates:
            self._open_loops.append((self._divergence.loops[loop], state.cell(self._budget.value)))
        head.label.jump()
        head.resume()
        with self._merging_at(loop.continuing, loop.continuing.params) as continuing:
            self._block(loop.body)
        if continuing.is_reached and self._instructions(loop.continuing):
            head.arrive(loop.continuing.exit.args, blend=False)
            if self._divergence.reconverges(loop):
                self._drop_helpers(passes)
            head.lanes.value = state.mask
            self._budget.value -= 1
            head.label.jump_if(self._budget.value > 0, likely=True)
            self._give_up()
        del self._open_loops[len(self._open_loops) - iterates :]

    def _drop_helpers(self, passes: Cell) -> None:
        """A helper lane has extrapolated inputs, or was meant to stop at a `discard`, so its loop may be endless."""
        state, signature = self._state, self._state.program.signature
        if signature.needs_helpers:
            passes.value += 1
            lanes = state.cell(state.mask)
            with native.when(passes.value >= HELPER_LOOP_LIMIT):
                lanes.value &= any_in_quad(state.mask & state.alive)
                self._stops[-1].jump_if(~any_lane(lanes.value))
            state.mask = lanes.value
        elif signature.discards:
            state.mask &= state.alive
            self._stops[-1].jump_if(~any_lane(state.mask))

    def _give_up(self) -> None:
        """Blame the innermost loop that has used most of the budget. Any within it only happened to be running."""
        blamed = I32(self._open_loops[0][0])
        for number, began_with in self._open_loops[1:]:
            blamed = select(began_with.value > SHADER_LOOP_PASSES.most // 2, number, blamed)
        self._stuck.value = blamed
        self._end.jump()

    def _barrier(self) -> None:
        lanes = self._state.cell(self._state.mask)
        self._budget.value -= _COST_OF_A_BARRIER
        self._wait()
        self._state.mask = lanes.value


def _falls_through(switch: ir.Switch, at: int) -> bool:
    return switch.blocks[at].exit.jump == "fall_through" and at + 1 < len(switch.blocks)
