"""A frame graph. Passes declare what they read and write; compiling drops the unread ones and assigns pooled textures.

Building and compiling cost too much Python for every frame, so a graph is kept for as long as its passes stay the same.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from engine.d3d import Bind, Device, Format, Texture2D, Texture2DDesc

F = TypeVar("F")


class Resource:
    """A texture that passes share. `texture` is set by compiling, or for an imported one by whoever runs the graph."""

    texture: Texture2D

    def __init__(self, desc: Texture2DDesc, *, is_persistent: bool = False) -> None:
        self.desc = desc
        self.size = desc.width, desc.height
        self.is_persistent = is_persistent
        """Whether it keeps its contents between frames, and so shares its texture with no other."""
        self.is_imported = False


class _Pass(NamedTuple, Generic[F]):
    name: str
    run: Callable[[F], object]
    reads: tuple[Resource, ...]
    writes: tuple[Resource, ...]
    has_side_effect: bool


class TexturePool:
    """Transient textures. Graphs run one after another, so they all share these."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._textures: dict[Hashable, Texture2D] = {}

    def get(self, desc: Texture2DDesc, number: Hashable) -> Texture2D:
        if (desc, number) not in self._textures:
            self._textures[desc, number] = self._device.create_texture2d(desc)
        return self._textures[desc, number]

    def retain(self, wanted: Iterable[Texture2D]) -> None:
        """Free all others."""
        kept = set(wanted)
        for key in [key for key, texture in self._textures.items() if texture not in kept]:
            self._textures.pop(key).release()

    def release(self) -> None:
        self.retain(())


class FrameGraph(Generic[F]):
    def __init__(self) -> None:
        self.textures: list[Texture2D] = []
        """Those that it has from the pool."""
        self._passes: list[_Pass[F]] = []

    def create(
        self,
        label: str,
        size: tuple[int, int],
        texel: Format,
        *,
        samples: int = 1,
        mips: bool = False,
        is_persistent: bool = False,
    ) -> Resource:
        bind = Bind.DEPTH_STENCIL if texel.is_depth else Bind.RENDER_TARGET
        desc = Texture2DDesc(*size, texel, bind, mip_levels=0 if mips else 1, sample_count=samples, label=label)
        if samples == 1:
            desc = replace(desc, bind_flags=bind | Bind.SHADER_RESOURCE)
        return Resource(desc, is_persistent=is_persistent)

    def add(
        self,
        name: str,
        run: Callable[[F], object],
        reads: Iterable[Resource] = (),
        writes: Iterable[Resource] = (),
        *,
        has_side_effect: bool = False,
    ) -> None:
        """Passes run in the order in which they are added. One that draws over a texture both reads and writes it."""
        self._passes.append(_Pass(name, run, tuple(reads), tuple(writes), has_side_effect))

    def compile(self, pool: TexturePool) -> None:
        needed: set[Resource] = set()
        live: list[_Pass[F]] = []
        for each in reversed(self._passes):
            if each.has_side_effect or any(
                out in needed or out.is_imported or out.is_persistent for out in each.writes
            ):
                needed.update(each.reads)
                live.insert(0, each)
        self._passes = live
        self._assign_textures(pool)

    def run(self, frame: F, done: Callable[[str, Sequence[Resource]], None]) -> None:
        """Call `done` after each pass, with its name and what it wrote."""
        for each in self._passes:
            each.run(frame)
            done(each.name, each.writes)

    def _assign_textures(self, pool: TexturePool) -> None:
        """A texture is reused once the last pass that touches its resource has run."""
        last_use = {resource: each for each in self._passes for resource in (*each.reads, *each.writes)}
        free: dict[Texture2DDesc, list[Texture2D]] = defaultdict(list)
        taken: Counter[Texture2DDesc] = Counter()
        assigned: set[Resource] = set()
        for each in self._passes:
            touched = [resource for resource in dict.fromkeys((*each.reads, *each.writes)) if not resource.is_imported]
            for resource in (resource for resource in touched if resource not in assigned):
                assigned.add(resource)
                if resource.is_persistent:
                    resource.texture = pool.get(resource.desc, resource)
                elif free[resource.desc]:
                    resource.texture = free[resource.desc].pop()
                else:
                    resource.texture = pool.get(resource.desc, taken[resource.desc])
                    taken[resource.desc] += 1
                self.textures.append(resource.texture)
            for resource in touched:
                if last_use[resource] is each and not resource.is_persistent:
                    free[resource.desc].append(resource.texture)
