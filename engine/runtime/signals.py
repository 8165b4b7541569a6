"""Signal handling: Ctrl-C and SIGTERM shut down cleanly, at a safe point."""

import _thread
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

from engine.base.lifetime import Subscription

_GRACE_PERIOD = 3.0  # seconds
_RESEND_AFTER = 0.01

_Handler = Callable[[int, FrameType | None], Any]


class _Terminated(SystemExit):
    pass


def exit_on_sigterm() -> Subscription:
    """By default SIGTERM runs no clean-up at all. A handler that the program has set itself is left alone.

    So is Python's for Ctrl-C, and it is put back if a launcher has removed it for the time of its imports.
    """
    wanted: dict[int, _Handler] = {signal.SIGTERM: _exit, signal.SIGINT: signal.default_int_handler}
    installed = [number for number in wanted if _on_main_thread() and signal.getsignal(number) == signal.SIG_DFL]

    previous_hook = sys.unraisablehook

    def resend(lost: "sys.UnraisableHookArgs") -> None:
        """Resend a signal whose exception was swallowed because the handler ran inside a finalizer."""
        if not isinstance(lost.exc_value, _Terminated | KeyboardInterrupt):
            previous_hook(lost)
            return
        number = signal.SIGTERM if isinstance(lost.exc_value, _Terminated) else signal.SIGINT
        threading.Timer(_RESEND_AFTER, _thread.interrupt_main, [number]).start()

    def restore() -> None:
        if sys.unraisablehook is resend:
            sys.unraisablehook = previous_hook
        for number in installed:
            if _on_main_thread() and signal.getsignal(number) is wanted[number]:
                signal.signal(number, signal.SIG_DFL)

    for number in installed:
        signal.signal(number, wanted[number])
    if installed:
        sys.unraisablehook = resend
    return Subscription(restore)


@contextmanager
def postponed_signals() -> Iterator[list[int]]:
    """Hold a signal back until the block ends, and put it in the yielded list so that the block can end early.

    A second signal, or a block that is stuck, is interrupted on the spot.
    """
    held: list[int] = []
    timers: list[threading.Timer] = []
    handlers: dict[int, _Handler] = {}

    def hold(number: int, frame: FrameType | None) -> None:
        if held:
            held.clear()
            handlers[number](number, frame)
            return
        held.append(number)
        timers.append(threading.Timer(_GRACE_PERIOD, _thread.interrupt_main, [number]))
        timers[-1].start()

    for number in (signal.SIGINT, signal.SIGTERM) if _on_main_thread() else ():
        if callable(handler := signal.getsignal(number)):
            handlers[number] = handler
            signal.signal(number, hold)
    try:
        yield held
    finally:
        for timer in timers:
            timer.cancel()
        for held_back, handler in handlers.items():
            signal.signal(held_back, handler)
        for held_back in held:
            handlers[held_back](held_back, None)


def _exit(number: int, frame: FrameType | None) -> NoReturn:
    raise _Terminated(128 + number)


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
