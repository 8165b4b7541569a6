"""Dispatches. Each thread takes whole groups."""

from dataclasses import dataclass

import numpy as np

from engine.d3d.pipeline import StageBindings
from engine.d3d.soft.bindings import BindingHost, BindingTable, BoundShaderKey, SoftShader
from engine.d3d.soft.memory import MemoryBlock
from engine.d3d.soft.records import DISPATCH, WORKER
from engine.d3d.soft.routines import Routines
from engine.d3d.soft.schedule import check_budget
from engine.d3d.soft.workers import Workers
from engine.native import I32, PTR, Module, Record, Variable, break_if, export, repeat
from engine.shader import cpu


@dataclass(frozen=True, slots=True)
class ComputeKey:
    lanes: int
    shader: BoundShaderKey

    def write(self, module: Module) -> None:
        with export(module, "main", PTR, PTR, I32, returns=I32) as (job_address, worker_address, max_tasks):
            job, worker, budget = Record(job_address, DISPATCH), Record(worker_address, WORKER), Variable(max_tasks)
            width, height, depth = groups = [job.groups[axis] for axis in range(3)]
            with repeat():
                check_budget(budget, worker)
                number = job.field("taken").update_atomically("add", 1)
                break_if(number >= width * height * depth)
                group = number % width, number // width % height, number // (width * height)
                host = BindingHost(self.shader, job.slots, worker)
                place, size = ([each.to(I32) for each in triple] for triple in (group, groups))
                host.report_endless_loop(cpu.emit_group(self.shader.bytecode, host, self.lanes, place, size))


def dispatch(
    stage: StageBindings, groups: tuple[int, int, int], lanes: int, routines: Routines, workers: Workers
) -> None:
    """Run a dispatch to completion. No draws may be queued."""
    assert stage.shader is not None
    code: SoftShader = stage.shader.handle
    slots = BindingTable(code, stage)
    uses: set[object] = set()
    uses.add(table := MemoryBlock(slots.table(stage, 0, uses)))
    job = np.array((table.address, groups, 0), DISPATCH)
    tasks = 1 if code.signature.depends_on_order else groups[0] * groups[1] * groups[2]
    with workers.stopping_on_error():
        workers.start(routines.address(ComputeKey(lanes, slots.key)), job, tasks, uses)
        fault = workers.join()
    if fault:
        raise cpu.endless_loop(code.bytecode, fault)
