import gc
import weakref

import pytest

from engine.base.collector import lasting_objects, setting_aside


class Loop:
    def __init__(self):
        self.itself = self


def test_the_collector_rests_in_the_block_and_can_still_find_what_it_made():
    def build():
        with lasting_objects():
            with lasting_objects():
                made.append(weakref.ref(Loop()))
            made.append(gc.isenabled())
            raise KeyError

    made = []
    with pytest.raises(KeyError):
        build()
    garbage, was_enabled = made
    assert gc.isenabled()
    assert not was_enabled
    gc.collect(1)
    assert garbage() is not None
    gc.collect()
    assert garbage() is None


def test_what_a_program_has_frozen_stays_so():
    gc.freeze()
    try:
        with lasting_objects():
            pass
        assert gc.get_freeze_count() > 0
    finally:
        gc.unfreeze()


def test_what_is_set_aside_is_searched_only_afterwards():
    old = Loop()
    earlier = weakref.ref(old)
    with setting_aside():
        del old
        later = weakref.ref(Loop())
        gc.collect()
        assert (earlier() is None, later() is None) == (False, True)
    gc.collect()
    assert earlier() is None
