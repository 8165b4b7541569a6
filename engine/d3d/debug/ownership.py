"""The rules for any object that is handed to a device."""

from __future__ import annotations

from typing import TypeVar

from engine.base.errors import FreedError
from engine.base.lifetime import is_freed
from engine.d3d.errors import ReleasedError, ValidationError
from engine.d3d.objects import DeviceChild, ParentDevice

C = TypeVar("C", bound=DeviceChild)


def check_alive(thing: object, role: str) -> None:
    if is_freed(thing):
        raise ReleasedError("object-released", f"{role} is {thing!r}; use a live one, or release it later")


def check_owned(device: ParentDevice, thing: object, kind: type[C]) -> C:
    try:
        if isinstance(thing, kind) and thing.device is device:
            return thing
    except FreedError:
        pass
    check_alive(thing, f"the {kind.__name__} given")
    if isinstance(thing, kind):
        raise ValidationError("object-foreign", f"{thing!r} belongs to another device; create one on this device too")
    what = repr(thing) if isinstance(thing, DeviceChild) else f"a {type(thing).__name__}"
    raise ValidationError("object-type", f"{what} was given where a {kind.__name__} is needed; create one")
