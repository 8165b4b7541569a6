"""The character controller: an upright cylinder that collides and slides against the world's colliders.

As in PhysX's controller, the triangles near a character are cached and the narrow phase is our own. One kernel then
moves every character, in double precision and alike on all machines, where a cast of Rapier's would cost more than a
character's whole step does.
"""
