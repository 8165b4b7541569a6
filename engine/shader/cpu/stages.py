"""Runs a program: a vector of vertices or pixels, or a whole group of threads."""

import math
from collections.abc import Sequence

from engine import native
from engine.native import BOOL, F32, I32, Label, Pointer, Value, Variable
from engine.shader.cpu.host import Host, Outcome
from engine.shader.cpu.instructions import Instructions
from engine.shader.cpu.masks import Flow
from engine.shader.cpu.program import Program
from engine.shader.cpu.quads import any_in_quad
from engine.shader.cpu.signature import Port
from engine.shader.cpu.state import Cell, Saved, State

_FINISHED = -1


def emit_vector(program: Program, host: Host, covered: Value) -> Outcome:
    state, stuck = State(program, covered), Variable(I32(0))
    if program.signature.needs_helpers:
        state.mask = any_in_quad(covered)

    def input(port: Port, component: int) -> Value:
        return ~state.alive if port.system_value == "helper_invocation" else host.input(port, component)

    instructions = Instructions(state, host, input, host.scratch().view(I32) if program.locals else None)
    instructions.begin()
    # A shader that never reaches its end returns nothing.
    returned = dict(zip(program.returned, Flow(state, instructions.emit, stuck).run(), strict=False))
    outputs = {}
    for port, places in program.outputs.items():
        type = F32 if port.kind == "float" else I32
        outputs[port] = [returned[each][at].to(type) if returned else type[state.lanes](0) for each, at in places]
    return Outcome(outputs, state.alive, stuck.value if program.signature.may_not_end else None)


def emit_group(
    program: Program, host: Host, lanes: int, group: Sequence[Value], groups: Sequence[Value]
) -> Value | None:
    """The vectors of a group take turns. Each runs to its next barrier, and goes on from there in the next round."""
    if program.ordered:
        lanes = 4  # a vector's lanes go through each atomic together, so the order would change with the width
    group, groups = [each.view(I32) for each in group], [each.view(I32) for each in groups]
    vectors = -(-math.prod(program.workgroup_size) // lanes)
    stuck, is_first_round, anyone_waits = Variable(I32(0)), Variable(BOOL(True)), Variable(BOOL(False))
    if program.shared:
        host.scratch().view(I32).clear(program.shared_words)
    with native.repeat():
        anyone_waits.value = False
        for number in native.each(vectors):
            phase = _Phase(program, host, lanes, number, group, groups)
            anyone_waits.value |= phase.take(is_first_round.value, stuck)
            native.break_if(stuck.value != 0)
        is_first_round.value = False
        native.break_if(~anyone_waits.value | (stuck.value != 0))
    return stuck.value if program.signature.may_not_end else None


class _Phase:
    """One vector of a group's threads, from one barrier to the next."""

    def __init__(
        self, program: Program, host: Host, lanes: int, number: Value, group: Sequence[Value], groups: Sequence[Value]
    ) -> None:
        self._program, self._host, self._lanes = program, host, lanes
        self._frame: Pointer | None = None
        if program.frame_words:
            self._frame = host.scratch().view(I32) + program.shared_words
            if program.has_barriers:
                self._frame += number * (program.frame_words * lanes)
        self._used = program.local_words + 1  # the word after the arrays says how far it has got
        self._index = index = number * lanes + native.lane_numbers(lanes)
        x, y, _ = size = program.workgroup_size
        local = [index % x, index // x % y, index // (x * y)]
        self._system_values = {
            "num_workgroups": groups,
            "workgroup_size": [I32(each) for each in size],
            "workgroup_id": group,
            "local_invocation_id": local,
            "global_invocation_id": [start * step + at for start, step, at in zip(group, size, local, strict=True)],
            "local_invocation_index": [index],
        }

    def take(self, is_first: Value, stuck: Cell) -> Value:
        """Say whether it stopped at a barrier."""
        program = self._program
        covered = self._index < math.prod(program.workgroup_size)
        state = State(program, covered, self._saved if program.has_barriers else Variable)
        instructions = Instructions(state, self._host, self._input, self._frame)
        if not program.has_barriers:
            instructions.begin()
            Flow(state, instructions.emit, stuck).run()
            return BOOL(False)

        assert self._frame
        progress, resume, end = self._frame + program.local_words * self._lanes, Label(), Label()
        barriers: dict[int, Label] = {}

        def wait() -> None:
            after = barriers[len(barriers)] = Label()
            progress.store(len(barriers) - 1)
            end.jump()
            after.start()

        resume.jump_if(~is_first)
        instructions.begin()
        Flow(state, instructions.emit, stuck, wait).run()
        progress.store(_FINISHED)
        end.jump()
        resume.start()
        native.jump_by(progress.load(), barriers, end)
        end.start()
        return progress.load() != _FINISHED

    def _input(self, port: Port, component: int) -> Value:
        values = self._system_values[port.system_value]
        return values[component] if component < len(values) else I32(0)

    def _saved(self, initial: Value) -> Saved:
        start, self._used = self._used, self._used + (2 if initial.type.bits == 64 else 1)
        assert self._frame
        assert self._used <= self._program.frame_words
        return Saved(self._frame, start * self._lanes, initial)
