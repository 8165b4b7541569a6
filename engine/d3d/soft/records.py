"""What Python and the routines share in memory. Anything in here can change without a new routine."""

import struct
from collections.abc import Callable
from typing import Any, Final

import numpy as np

from engine.d3d.pipeline import TARGET_SLOTS
from engine.native import U8, U64, Pointer, Record, Value

SUBPIXEL_BITS: Final = 8
"""Vertices snap to 1/256 of a pixel, counted from the centre of the top left one."""
TILE_BITS: Final = 6
TILE: Final = 1 << TILE_BITS
PIECE: Final = 512
"""The most primitives that a thread takes from a draw at a time."""
SPARE: Final = 64
"""Lists have room for so many more, so that the last vector needs no mask."""
MOST_DISTANCES: Final = 8
MOST_PLANES: Final = 6 + MOST_DISTANCES
MOST_TRIANGLES: Final = PIECE * (1 + MOST_PLANES)
"""That a piece can become: each plane that cuts a polygon adds a corner."""
MOST_VARYINGS: Final = 128
QUEUED_QUADS: Final = 64
"""The pixel shader waits for so many, so that small triangles fill its vectors together."""
SEEN_VERTICES: Final = 512

_ADDRESS, _OFFSET = np.uint64, np.uint32  # an offset counts from the start of the workers' memory


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


def packer(record: np.dtype[np.void]) -> Callable[..., bytes]:
    """Makes the bytes of a record of scalars, several times quicker than NumPy does."""
    return struct.Struct("".join(record[name].char for name in record.names or ())).pack


RASTERIZER: Final = _record(
    scale=(np.float32, 2),  # from clip space to pixels
    center=(np.float32, 2),
    guard=(np.float32, 4),  # in clip space: the least and the most x, then y, that need no clipping
    min_depth=np.float32,
    max_depth=np.float32,
    first=(np.int32, 2),  # the top left pixel that may be drawn
    last=(np.int32, 2),
    reach=np.int32,  # how far a sample can be from the centre of its pixel
    planes=np.uint32,  # a bit for each that clips
    is_wireframe=np.bool_,
    front_is_clockwise=np.bool_,
    keeps_clockwise=np.bool_,
    keeps_anticlockwise=np.bool_,
    bias_floats=np.bool_,  # whether `bias` scales with the exponent of the depth
    bias=np.float32,
    slope_bias=np.float32,
    bias_range=(np.float32, 2),
)

_TARGET: Final = _record(texels=_ADDRESS, texel_size=np.int64, pitch=np.int64, sample_pitch=np.int64)

MERGER: Final = _record(
    blend_factor=(np.float32, 4),
    sample_mask=np.uint32,
    stencil_ref=np.uint32,
    depth=_TARGET,
    colors=(_TARGET, TARGET_SLOTS),
    watched=(np.int32, 2),  # the pixel whose history is wanted
    report=_ADDRESS,  # the function that takes it
)

STREAM: Final = _record(
    buffer=_ADDRESS,
    start=np.uint32,
    stride=np.uint32,
    count=np.uint32,  # of the elements that are all there
    zeros=np.uint32,  # where the others are read
)

DRAW: Final = _record(
    first_piece=np.int64,  # counted through the batch
    end_piece=np.int64,
    pieces_per_instance=np.int64,
    instances_per_piece=np.int64,
    primitives=np.int64,  # in an instance, counting those that a cut removes
    instances=np.int64,
    base_vertex=np.uint32,
    first_instance=np.uint32,
    indices=_ADDRESS,
    index_size=np.int64,  # 0 if there are none
    index_bytes=np.int64,  # zeros follow them
    bookmarks=_ADDRESS,  # for an indexed strip
    corners=np.int32,  # of a primitive
    is_strip=np.bool_,
    vertex_size=np.uint32,
    streams=_ADDRESS,
    vertex_slots=_ADDRESS,
    pixel_slots=_ADDRESS,
    rasterizer=_ADDRESS,
    merger=_ADDRESS,
    shade_vertices=_ADDRESS,
    cover=_ADDRESS,
    shade_pixels=_ADDRESS,
)

# From here on, fields come in rows of four words, which is how routines load and store them.

VERTEX: Final = _record(
    x=np.int32,
    y=np.int32,
    inverse_w=np.float32,
    outside=np.uint32,  # a bit for each plane that it lies beyond
    position=(np.float32, 4),
)
"""Clip distances follow, and then what the pixel shader reads."""

CORNERS: Final = _record(
    vertices=(_OFFSET, 3),
    provoking=_OFFSET,  # the vertex that gives flat values
    primitive=np.uint32,
    facing=np.uint32,
    unused=(np.uint32, 2),
)
"""A triangle that awaits set-up."""

TRIANGLE: Final = _record(
    xs=(np.int32, 3),  # clockwise
    first=(np.uint16, 2),  # the top left pixel that it may cover
    ys=(np.int32, 3),
    last=(np.uint16, 2),
    depth=(np.float32, 3),  # at the first vertex, and its change for each subpixel along x and y
    is_front=np.uint32,
    weights=(np.float32, 4),  # the change along x and y of the second vertex's weight, then of the third's
    inverse_ws=(np.float32, 3),
    primitive=np.uint32,
    vertices=(_OFFSET, 3),
    provoking=_OFFSET,
)

QUAD: Final = _record(
    triangle=_OFFSET,
    place=np.uint32,  # x | y << 16 of its top left pixel
    alive=np.uint32,  # bit 4 * sample + pixel, for what has passed the early tests
    inside=np.uint32,  # the same, for all that the triangle covers
)

BINS: Final = _record(
    first=(np.int32, 2),  # the top left tile that a triangle touches
    span=(np.uint32, 2),  # how many columns and rows, or 0
    draw=_ADDRESS,
    triangles=_OFFSET,
    bits=_OFFSET,
    words=np.int32,  # of bits, for each column and row
)
"""What a piece has become."""

WORKER: Final = _record(
    memory=_ADDRESS,
    number=np.int64,
    fault=_ADDRESS,  # of a word that all share: 0, or which shader was stuck in a loop << 32 | which loop
    passed=np.uint64,  # samples, for occlusion queries
    free=_OFFSET,
    full=_OFFSET,  # beyond this, a piece might not fit
    queued=np.int32,
    quads=(QUAD, QUEUED_QUADS + TILE * TILE // 4 + SPARE),
    # The rest is for one piece.
    seen=(np.uint64, SEEN_VERTICES),
    slots=(np.uint32, 3 * PIECE + SPARE),
    strip=(np.uint32, PIECE + SPARE),
    vertex_ids=(np.uint32, 3 * PIECE + SPARE),
    instance_ids=(np.uint32, 3 * PIECE + SPARE),
    corners=(_OFFSET, 3 * (PIECE + SPARE)),
    primitive_ids=(np.uint32, PIECE + SPARE),
    verdicts=(np.uint8, PIECE + SPARE),
    next_vertex=_OFFSET,
    listed=np.int32,
    triangles=(CORNERS, MOST_TRIANGLES + SPARE),
    tile_bounds=(np.uint8, 4 * (MOST_TRIANGLES + SPARE)),
)

JOB: Final = _record(
    draws=_ADDRESS,
    bins=_ADDRESS,
    build=_ADDRESS,  # the geometry routine
    first_piece=np.int64,
    pieces=np.int64,
    columns=np.int32,
    tiles=np.int32,
    pieces_taken=np.int64,
    pieces_done=np.int64,
    tiles_taken=np.int32,
    tiles_done=np.int32,
)
"""One round of a batch: as many of its pieces as fit in memory, and then all its tiles."""

DISPATCH: Final = _record(slots=_ADDRESS, groups=(np.int64, 3), taken=np.int64)


def memory_of(worker: Record) -> Pointer:
    """Where offsets count from."""
    return Pointer(worker.memory, U8)


def has_fault(worker: Record) -> Value:
    """Whether a shader is stuck, or the work was interrupted. All of it should then stop."""
    return Pointer(worker.fault, U64).load_shared() != 0
