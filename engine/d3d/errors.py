"""The device's exceptions."""

from engine.base.errors import EngineError, FreedError


class ValidationError(EngineError):
    """A call broke one of the device's rules. `rule` is its id in docs/device.md; the message says what to fix."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(rule, message)
        self.rule = rule

    def __str__(self) -> str:
        return f"{self.args[1]} [{self.rule}]"


class ReleasedError(ValidationError, FreedError):
    """A released object was handed to the device, or is still bound where a draw needs it."""


class DriverError(EngineError):
    """The driver is missing, or cannot do what was asked."""
