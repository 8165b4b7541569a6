"""A bot that plays with the pad's sticks and trigger, as a player would."""

import math

from pyglm import glm


def play_through(run, seconds=180):
    """Walk to each door and crystal and then to the idol, and dodge while it shoots at whatever is in sight."""
    feet = None
    for tick in range(20 * seconds):
        if run.scene.names != ("temple",):
            return
        feet, target = run.current.player.figure.position, nearest_target(run)
        ahead = None if target else next_corner(run, feet)
        is_aimed = aim(run, target or (ahead or feet + run.camera.forward) + (0, 1.6, 0))
        (run.key.press if target and is_aimed else run.key.release)("fire")
        way = math.atan2(ahead.x - feet.x, ahead.z - feet.z) - run.camera.yaw if ahead else 0
        is_close = target and glm.distance(target, feet) < 5
        dodge = (0, -0.6) if is_close else (0.5 if tick // 15 % 2 else -0.5, 0)
        run.key.tilt("left_stick", (math.sin(way), math.cos(way)) if ahead else dodge)
        run.step(3)
    raise AssertionError(f"the bot is stuck at {feet}")


def next_corner(run, feet):
    """Of the route to the first goal that it can reach."""
    world = run.owner.world
    doors = [world.find(doorstep.name) for doorstep in run.map.objects("trigger")]
    wanted = world.find_all("medkit") if run.current.player.health < 60 else []
    goals = [thing.world_position for thing in wanted + world.find_all("crystal")]
    goals += [door.world_position + side * door.forward for door in doors for side in (1.5, -1.5)]
    for goal in [*goals, world.find("idol").to_world((0, -1, 1.3))]:
        if (route := run.map.route(feet, goal, radius=0.5)) is not None:
            return next((glm.vec3(*corner) for corner in route if math.dist(corner[::2], feet.xz) > 0.4), None)
    return None


def nearest_target(run):
    world, eye = run.owner.world, run.camera.position
    mobs = [mob.position + (0, mob.kind.body_height / 2, 0) for mob in map(run.mob.get, run.mob.living())]
    crystals = world.find_all("crystal")

    def effort(point):  # turning counts too, or it would dither between two that are equally near
        return glm.distance(point, eye) + 4 * glm.distance(glm.normalize(point - eye), run.camera.forward)

    for point in sorted(mobs + [each.world_position for each in crystals], key=effort):
        hit = world.raycast(eye, point - eye, 14, ignore=run.current.player.figure)
        if hit and (hit.mob or hit.entity in crystals) and glm.distance(hit.point, point) < 1.5:
            return point
    return None


def aim(run, point):
    """Push the right stick towards a point, and tell whether the crosshair is on it."""
    x, y, z = point - run.camera.position
    right = math.remainder(math.atan2(x, z) - run.camera.yaw, math.tau)
    up = math.atan2(y, math.hypot(x, z)) + run.camera.pitch
    error = math.hypot(right, up)
    run.key.tilt("right_stick", glm.vec2(right, up) / (error or 1) * min(math.sqrt(6 * error), 1))
    return error * math.hypot(x, y, z) < 0.35
