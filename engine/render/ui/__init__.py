"""A small UI kit. It takes its input as plain data and draws into a sprite list, so it needs no manager.

Layout never measures text. A click therefore lands on the same widget whatever fonts a machine has.
"""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
