"""Plays as a player would, with the stick and the jump button. It takes the platforms in their order along z."""

from pyglm import glm

PLATFORMS = "island", "floater", "raft", "crumble", "spring"
REACH, RISE = 6.5, 3  # of a safe double jump, in metres


def play_to_the_star(run):
    sky, world = run.current, run.owner.world
    fox, star = sky.hero.fox, world.find("star")
    stops = [thing for name in PLATFORMS for thing in world.find_all(name) if not thing.extras.get("detour")]
    for stop in sorted(stops, key=lambda thing: thing.world_position.z):
        run.until(lambda stop=stop: hop(run, fox, stop) or fox.floor is stop, limit=900)
    run.until(lambda: hop(run, fox, star) or not star.visible)


def hop(run, fox, goal):
    """One step's input: wait until the goal is near, run to the edge, jump, and jump again if that falls short."""
    way = goal.world_position - fox.position
    low, high = goal.bounds
    gap, ahead = glm.length(way.xz) - (high.x - low.x) / 2, glm.normalize(glm.vec3(way.x, 0, way.z + 1e-6))
    world = run.owner.world
    at_edge = not world.raycast(fox.position + ahead * 0.7 + (0, 1, 0), (0, -1, 0), 2, ignore=fox)
    near = world.overlap("sphere", fox.position + ahead, size=2.5, triggers=True)
    in_danger = any(thing.name.startswith("spikes") for thing in near)
    waits = fox.grounded and at_edge and (gap > REACH or way.y > RISE)
    run.key.tilt("left_stick", (0, 0) if waits else way.xz / max(glm.length(way.xz), 1))

    if fox.grounded:
        jumps = not waits and (at_edge or in_danger or fox.wall or (gap < 0 and way.y > 0.5))
    else:
        jumps = fox.velocity.y > 0 or (gap > 0 and way.y > -0.8)
    # A new jump takes a new press.
    is_spent = run.key.down("jump") and (fox.grounded or fox.velocity.y <= 0)
    is_early = not run.key.down("jump") and not fox.grounded and fox.velocity.y > 0
    (run.key.press if jumps and not (is_spent or is_early) else run.key.release)("jump")
