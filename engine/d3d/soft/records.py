"""The structs that Python shares with the compiled routines. Changing their values compiles nothing."""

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
CHUNK: Final = 512
"""The most primitives that a thread takes from a draw at a time."""
PADDING: Final = 64
"""Extra elements after each list, so that the last vector needs no mask."""
MAX_DISTANCES: Final = 8
MAX_PLANES: Final = 6 + MAX_DISTANCES
MAX_TRIANGLES: Final = CHUNK * (1 + MAX_PLANES)
"""The most that one chunk yields: each clip plane can add a corner to a polygon."""
MAX_VARYINGS: Final = 128
QUEUED_QUADS: Final = 64
"""The quads to queue before shading, so that small triangles share vectors."""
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
    height=np.float32,  # of the targets
    depth=_TARGET,
    colors=(_TARGET, TARGET_SLOTS),
    watched=(np.int32, 2),  # the pixel whose history is wanted
    report=_ADDRESS,  # the callback that records it
)

STREAM: Final = _record(
    buffer=_ADDRESS,
    start=np.uint32,
    stride=np.uint32,
    count=np.uint32,  # of the elements that lie wholly in the buffer
    zeros=np.uint32,  # the offset of the zeros that out-of-range elements read
)

DRAW: Final = _record(
    first_chunk=np.int64,  # counted through the batch
    end_chunk=np.int64,
    chunks_per_instance=np.int64,
    instances_per_chunk=np.int64,
    primitives=np.int64,  # in an instance, counting those that a cut removes
    instances=np.int64,
    base_vertex=np.uint32,
    first_instance=np.uint32,
    indices=_ADDRESS,
    index_size=np.int64,  # 0 if there are none
    index_bytes=np.int64,  # zeros follow them
    checkpoints=_ADDRESS,  # for an indexed strip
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
"""The binned triangles of one chunk."""

WORKER: Final = _record(
    memory=_ADDRESS,
    number=np.int64,
    fault=_ADDRESS,  # of a word that all share: 0, or which shader was stuck in a loop << 32 | which loop
    passed=np.uint64,  # samples, for occlusion queries
    free=_OFFSET,
    full=_OFFSET,  # beyond this, a chunk might not fit
    queued=np.int32,
    quads=(QUAD, QUEUED_QUADS + TILE * TILE // 4 + PADDING),
    # The rest is for one chunk.
    seen=(np.uint64, SEEN_VERTICES),
    slots=(np.uint32, 3 * CHUNK + PADDING),
    strip=(np.uint32, CHUNK + PADDING),
    vertex_ids=(np.uint32, 3 * CHUNK + PADDING),
    instance_ids=(np.uint32, 3 * CHUNK + PADDING),
    corners=(_OFFSET, 3 * (CHUNK + PADDING)),
    primitive_ids=(np.uint32, CHUNK + PADDING),
    classes=(np.uint8, CHUNK + PADDING),
    next_vertex=_OFFSET,
    listed=np.int32,
    triangles=(CORNERS, MAX_TRIANGLES + PADDING),
    tile_bounds=(np.uint8, 4 * (MAX_TRIANGLES + PADDING)),
)

JOB: Final = _record(
    draws=_ADDRESS,
    bins=_ADDRESS,
    build=_ADDRESS,  # the geometry routine
    first_chunk=np.int64,
    chunks=np.int64,
    columns=np.int32,
    tiles=np.int32,
    chunks_taken=np.int64,
    chunks_done=np.int64,
    tiles_taken=np.int32,
    tiles_done=np.int32,
)
"""One round of a batch: as many of its chunks as fit in memory, and then all its tiles."""

DISPATCH: Final = _record(slots=_ADDRESS, groups=(np.int64, 3), taken=np.int64)


def memory_of(worker: Record) -> Pointer:
    """The base address of all offsets."""
    return Pointer(worker.memory, U8)


def has_fault(worker: Record) -> Value:
    """Whether a shader is stuck, or the work was interrupted. All of it should then stop."""
    return Pointer(worker.fault, U64).load_shared() != 0
