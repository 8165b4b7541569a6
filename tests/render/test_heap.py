"""The heaps that all meshes share."""

import numpy as np

from engine.d3d import Bind
from engine.render.gpu.heap import BufferHeap, TextureHeap


def test_a_heap_keeps_its_contents_as_it_grows_and_fills_its_gaps(studio):
    heap = BufferHeap(studio.device, Bind.VERTEX_BUFFER, 4, "heap")
    firsts = [heap.add(np.full(count, count, np.uint32)) for count in (3, 5, 2, 100_000)]
    assert firsts == [0, 3, 8, 10]
    heap.remove(3)
    firsts[1:2] = [heap.add(np.full(count, count, np.uint32)) for count in (6, 4)]
    assert firsts[1:3] == [100_010, 3]
    words = studio.device.context.read(heap.buffer).view(np.uint32)
    assert words[:11].tolist() == [3] * 3 + [4] * 4 + [5, 2, 2, 100_000]
    for first in firsts:
        heap.remove(first)
    assert "heap" not in studio.device.live_objects()


def test_a_heap_of_slots_keeps_its_contents_as_it_grows(studio):
    heap = TextureHeap(studio.device, "slots")
    pieces = [np.random.default_rng(count).random((count, 3, 4), np.float32) for count in (5, 1024, 2500)]
    firsts = [heap.add(piece) for piece in pieces]
    slots = studio.device.context.read(heap.texture).reshape(-1, 3, 4)
    for first, piece in zip(firsts, pieces, strict=True):
        np.testing.assert_array_equal(slots[first : first + len(piece)], piece)
    heap.release()
