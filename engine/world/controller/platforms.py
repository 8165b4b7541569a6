"""Moving platforms: a character keeps its place on the collider that it stands on."""

from engine.native import F64, I64, Array, Value, Variable, continue_if, each, kernel, when
from engine.world.controller.state import STATE
from engine.world.controller.triangles import record_at
from engine.world.vectors import cross, dot


@kernel
def remember_contacts(states: Array, chosen: Array, matrices: Array, serials: Array, has_stepped: Value) -> None:
    """Note who each collider is, since its row may be another's by the time that it is asked for."""
    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        with when(has_stepped & (body.wall_row >= 0)):
            body.wall_serial = serials[body.wall_row]
        with when(has_stepped & (body.ceiling_row >= 0)):
            body.ceiling_serial = serials[body.ceiling_row]
        continue_if(body.floor_row < 0)
        body.floor_serial = serials[body.floor_row]
        for n in range(12):
            body.floor_matrix[n] = matrices[body.floor_row, n // 4, n % 4]


@kernel
def follow_platforms(states: Array, chosen: Array, matrices: Array, serials: Array, riders: Array) -> Value:
    """Set the carry of those whose platforms have moved, and `turn` to where those take the x axis.

    List them in `riders`, and return how many they are.
    """
    count = Variable(I64(0))
    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        continue_if((body.floor_row < 0) | (body.floor_row >= serials.shape[0]))
        continue_if(serials[body.floor_row] != body.floor_serial)  # it was released, and the row may be another's
        old = [[body.floor_matrix[4 * axis + n].to(F64) for axis in range(3)] for n in range(4)]
        new = [[matrices[body.floor_row, axis, n].to(F64) for axis in range(3)] for n in range(4)]
        change = [[after - before for before, after in zip(*pair, strict=True)] for pair in zip(old, new, strict=True)]
        inverse = [cross(old[(n + 1) % 3], old[(n + 2) % 3]) for n in range(3)]
        determinant = dot(inverse[0], old[0])
        with when((sum((dot(column, column) for column in change), F64(0)) > 0) & (determinant != 0)):
            offset = [body.x - old[3][0], body.y - old[3][1], body.z - old[3][2]]
            feet, axis = [dot(row, offset) / determinant for row in inverse], [row[0] / determinant for row in inverse]
            x, y, z = ([column[n] for column in change] for n in range(3))
            body.carry_x, body.carry_y, body.carry_z = (dot(row[:3], feet) + row[3] for row in (x, y, z))
            body.turn_x, body.turn_z = 1 + dot(x[:3], axis), dot(z[:3], axis)
            body.carried_x += body.carry_x
            body.carried_y += body.carry_y
            body.carried_z += body.carry_z
            riders[count.value] = chosen[index]
            count.value += 1
    return count.value
