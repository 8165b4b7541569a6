from abc import ABC
from typing import Generic, TypeVar

import pytest

from engine.base.errors import FreedError
from engine.base.lifetime import Scope, ScopedSet, Scopes, Signal, is_freed, mark_freed, run_all


def fail(error):
    raise error


def test_a_scope_releases_last_first_and_only_once():
    scope, log = Scope(), []
    early = scope.adopt(lambda: log.append("early"))
    scope.adopt(lambda: log.append("first"))
    scope.adopt(lambda: log.append("second"))
    early.release()
    scope.close()
    scope.close()
    early.release()
    assert log == ["early", "second", "first"]


def test_errors_do_not_stop_the_rest_and_come_out_together():
    log = []
    with pytest.raises(ExceptionGroup, match="errors while testing") as caught:
        run_all([lambda: fail(KeyError()), lambda: log.append("ran"), lambda: fail(OSError())], "testing")
    assert [type(error) for error in caught.value.exceptions] == [KeyError, OSError]
    assert log == ["ran"]


def test_a_listener_that_is_released_during_an_emit_is_not_called():
    signal, heard = Signal(), []
    signal.subscribe(lambda value: second.release())
    second = signal.subscribe(heard.append)
    signal.emit(1)
    assert heard == []


@pytest.mark.parametrize("base", [object, ABC, Generic[TypeVar("T")]])
def test_a_freed_object_names_itself_on_any_use(base):
    class Bag(base):
        def __init__(self):
            self.items = [1]

        def __len__(self):
            return len(self.items)

        def add(self):
            self.items.append(2)

    bag = Bag()
    kept_method = bag.add
    mark_freed(bag, "the bag")
    for use in (lambda: bag.items, lambda: len(bag), kept_method, lambda: setattr(bag, "items", [])):
        with pytest.raises(FreedError, match="the bag was freed"):
            use()
    bag.release()
    assert is_freed(bag)
    assert repr(bag) == "<freed: the bag>"


def test_a_scoped_set_leaves_out_what_is_paused_hidden_or_removed_meanwhile():
    items, scopes = ScopedSet(), {name: Scope() for name in ("running", "paused", "hidden", "removed")}
    scopes["paused"].paused = scopes["hidden"].paused = scopes["hidden"].hidden = True
    for name, scope in scopes.items():
        items.add(name, scope)
    assert [items.discard("removed") or name for name in items.running()] == ["running"]
    assert list(items.interpolated(0.5)) == [("running", 0.5), ("paused", 1.0)]
    assert list(items) == ["running", "paused", "hidden"]


def test_bound_callbacks_run_in_their_scope_unless_it_is_paused_or_hidden():
    scopes, scope, calls = Scopes(), Scope(), []
    with scopes.using(scope):
        binds = scopes.bind, scopes.bind_visible, scopes.bind_running
        callbacks = [bind(lambda: calls.append(scopes.current)) for bind in binds]
    for scope.paused, scope.hidden, count in (False, False, 3), (True, False, 2), (True, True, 1):
        calls.clear()
        for callback in callbacks:
            callback()
        assert calls == [scope] * count
