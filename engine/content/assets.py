"""Asset handles."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar, Generic, TypeVar
from weakref import finalize

from engine.base.arguments import check_type
from engine.base.errors import FreedError
from engine.base.internal import Internal, internal
from engine.base.lifetime import Subscription

T = TypeVar("T")


class AssetKey(Generic[T]):
    """The shared state of one asset. The renderer and the mixer key their caches by it and its version."""

    changes: ClassVar[int] = 0
    """Counts all assets' loads, reloads and drops, so that a holder of many can tell at once that none has changed."""

    value: T

    def __init__(self, name: str) -> None:
        self.name = name
        self.version = 0  # 1 once loaded, and one more for each reload
        self.files: frozenset[Path] = frozenset()
        self.alive = True  # until the last holder lets go

    def set(self, value: T) -> None:
        self.value = value
        self.version += 1
        AssetKey.changes += 1

    def wait(self) -> None:
        """Return once there is a value, or raise the reason why there is none."""

    def drop(self) -> None:
        self.alive = False
        self.__dict__.pop("value", None)
        AssetKey.changes += 1

    def __repr__(self) -> str:
        return f"<AssetKey {self.name!r}>"


class Claim:
    """One scope's reference to an asset. It ends with its subscription, or when all its handles are released.

    A scene that asks for a file in every frame thus holds it once, not ever more often.
    """

    def __init__(self, subscription: Subscription) -> None:
        self.subscription = subscription
        self.handles = 0


class Asset(Generic[T]):
    """A handle on an asset. Keep it rather than its value: a reload replaces the value."""

    def __init__(self, key: AssetKey[T], claim: Claim) -> None:
        self.key: Internal[AssetKey[T]] = key
        self._claim: Claim | None = claim
        claim.handles += 1

    @staticmethod
    def of(value: T, name: str = "generated") -> Asset[T]:
        """Wrap content that was made in code. It is freed by `release`, or when nothing holds the handle."""
        key: AssetKey[T] = AssetKey(name)
        key.set(value)
        claim = Claim(Subscription(key.drop))
        finalize(claim, key.drop)  # no scope owns it
        return Asset(key, claim)

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def value(self) -> T:
        """The content. If it is still loading in the background, this waits for it."""
        self.check_alive()
        return self.key.value

    @internal
    def check_alive(self) -> None:
        """Refuse a released handle, and wait for a background load."""
        if not self.alive:
            raise FreedError(f"the asset {self.name!r} was released and cannot be used any more")
        if not self.key.version:
            self.key.wait()

    @property
    def version(self) -> int:
        return self.key.version

    @property
    def files(self) -> frozenset[Path]:
        """The files that the value was read from."""
        return self.key.files

    @property
    def ready(self) -> bool:
        return self.key.version > 0

    @property
    def alive(self) -> bool:
        """Whether this handle can be used."""
        return self._claim is not None and self._claim.subscription.active and self.key.alive

    def release(self) -> None:
        claim, self._claim = self._claim, None
        if claim is not None:
            claim.handles -= 1
            if not claim.handles:
                claim.subscription.release()

    def __repr__(self) -> str:
        return f"<Asset {self.name!r}{'' if self.alive else ', released'}>"


def check_handle(asset: object, loader: str) -> None:
    """Refuse an asset's name where its handle is needed. `loader` names the method of `data` that loads it."""
    if isinstance(asset, Asset):
        return
    if isinstance(asset, str):
        raise TypeError(f'drawing takes a loaded {loader} and not its name; pass owner.data.{loader}("{asset}")')
    check_type(f"the {loader}", asset, Asset, f"owner.data.{loader}(name) or Asset.of({loader})")
