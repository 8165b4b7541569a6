"""Hit testing and focus navigation."""

from collections.abc import Iterator, Sequence

from engine.render.ui.panel import Panel
from engine.render.ui.widget import Widget

_ACROSS, _DOWN = 0, 1


def focusables(widget: Widget) -> Iterator[Widget]:
    """In reading order."""
    if widget.enabled and widget.focusable:
        yield widget
    elif widget.enabled:
        for child in widget.shown_children():
            yield from focusables(child)


def path_to(target: Widget, root: Widget) -> list[Widget]:
    """From `root` down to `target`, or empty if that is not shown."""
    if root is target:
        return [root]
    return next(([root, *path] for child in root.shown_children() if (path := path_to(target, child))), [])


def path_at(point: tuple[float, float], root: Widget) -> list[Widget]:
    """From `root` down to the topmost widget at a point."""
    if root.enabled and (not isinstance(root, Panel) or root.shows(point)):
        for child in reversed(root.shown_children()):
            if child.rect.contains(point):
                return [root, *path_at(point, child)]
    return [root]


def neighbour(focus: Widget, root: Widget, move: tuple[int, int]) -> Widget:
    """The next widget in a direction. It follows the panel tree, since scrolled-out widgets overlap others.

    Past the last widget, the focus wraps round to the first.
    """
    axis = _DOWN if move[_DOWN] else _ACROSS
    path, wrapped = path_to(focus, root), focus
    for parent, child in zip(path[-2::-1], path[:0:-1], strict=True):
        siblings = _along(parent, axis)[:: move[axis]]
        if child in siblings[:-1]:
            return _enter(siblings[siblings.index(child) + 1], focus, move, axis)
        if len(siblings) > 1:
            wrapped = _enter(siblings[0], focus, move, axis)
    return wrapped


def _along(parent: Widget, axis: int) -> list[Widget]:
    """The children that the focus passes along an axis, in order. A row has none downwards."""
    children = _reachable(parent)
    layout = parent.layout if isinstance(parent, Panel) else "free"
    if layout == "free":
        return sorted(children, key=lambda child: child.rect.point("center")[axis])
    return children if (layout == "column") == (axis == _DOWN) else []


def _enter(widget: Widget, origin: Widget, move: tuple[int, int], axis: int) -> Widget:
    """The widget within `widget` that is met first when coming from `origin`."""

    def sideways(child: Widget) -> float:
        return abs(child.rect.point("center")[1 - axis] - origin.rect.point("center")[1 - axis])

    while not widget.focusable:
        in_line: Sequence[Widget] = _along(widget, axis)[:: move[axis]]
        widget = in_line[0] if in_line else min(_reachable(widget), key=sideways)
    return widget


def _reachable(parent: Widget) -> list[Widget]:
    return [child for child in parent.shown_children() if any(focusables(child))]
