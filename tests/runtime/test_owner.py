import gc
import signal
import subprocess
import sys
import textwrap

import pytest

import engine
from engine import EngineError, FreedError, MobKind, PauseScreen, Scene, cResourceMgr
from engine.d3d import Texture2DDesc
from tests.processes import usage
from tests.support import headless, slow

ORDER = ("key", "scene", "time", "camera", "character", "map", "mob", "text", "data", "option", "sound", "device")
MANAGERS = ORDER[:-1]
DEFERRED = ("character", "mob")


def manager_class(name):
    return getattr(engine, f"{name.title()}Mgr")


def test_it_is_a_singleton_until_it_is_freed():
    first = headless()
    assert cResourceMgr.instance() is headless() is first
    with pytest.raises(EngineError, match="exists already, so seed cannot be set"):
        headless(seed=4)
    first.step(3)
    first.all_free()
    first.all_free()
    assert first.freed == ORDER
    assert not any(map(first.is_alive, ORDER))
    second = headless()
    first.all_free()
    assert (second is first, second.time.steps, second.is_alive("key")) == (False, 0, True)


def test_it_cannot_be_made_or_set_up_any_other_way():
    with pytest.raises(TypeError, match=r"instance\(\)"):
        cResourceMgr()
    with pytest.raises(TypeError, match="did you mean 'headless'"):
        cResourceMgr.instance(headles=True)
    with pytest.raises(EngineError, match="did you mean 'mob'"):
        headless().free("mobs")


@pytest.mark.parametrize("name", ORDER)
def test_one_may_be_freed_early_and_is_then_named_in_every_error(name):
    owner = headless(game="ashvale")
    kept = getattr(owner, name)
    owner.free(name)
    owner.free(name)
    assert [other for other in ORDER if not owner.is_alive(other)] == [name]
    with pytest.raises(FreedError, match=name):
        getattr(owner, name)
    with pytest.raises(FreedError, match=name):
        kept.live_objects() if name == "device" else kept.clear()
    owner.all_free()
    assert owner.freed == (name, *(other for other in ORDER if other != name))


@pytest.mark.parametrize("name", ORDER)
def test_one_freed_in_the_middle_of_a_game_does_not_spoil_the_teardown(play, name):
    run = play("field", steps=2)
    run.owner.free(name)
    run.owner.all_free()
    assert sorted(run.owner.freed) == sorted(ORDER)


def test_cleared_managers_serve_again(play):
    run = play("field", steps=2)
    for name in MANAGERS:
        getattr(run, name).clear()
    assert (len(run.mob.columns), len(run.character), run.scene.current, run.data.loaded) == (0, 0, None, [])
    run.owner._settings.game.setup(run.owner)
    run.owner.start("field")
    run.step(2)
    assert len(run.mob.living()) == 300


def test_a_scene_s_exit_may_use_only_later_managers():
    seen = {}

    class Last(Scene):
        def exit(self):
            seen.update({name: self.owner.is_alive(name) for name in ORDER})
            self.owner.data.saves(int).write("slot", 7)
            self.owner.sound.stop_music()
            with pytest.raises(FreedError, match="key"):
                self.owner.key.down("jump")
            with pytest.raises(FreedError, match="no more steps"):
                self.owner.step()

    with headless() as owner:
        owner.start(Last())
    assert seen == {name: name != "key" for name in ORDER}
    assert headless().data.saves(int).read("slot") == 7


@pytest.mark.parametrize("name", [name for name in ORDER if name not in DEFERRED])
def test_a_failed_start_frees_the_rest_in_order(name, monkeypatch):
    owners = []

    def fail(self, *arguments, **options):
        owners.append(cResourceMgr.instance())
        raise OSError(f"{name} broke")

    with monkeypatch.context() as patch:
        patch.setattr(engine.d3d.Device if name == "device" else manager_class(name), "__init__", fail)
        with pytest.raises(OSError, match=f"{name} broke"):
            headless()
    (owner,) = owners
    assert list(owner.freed) == [other for other in ORDER if other in owner.freed]
    assert (name == "option") == (owner.freed == ())
    assert not any(map(owner.is_alive, ORDER))
    assert headless() is not owner


@pytest.mark.parametrize("name", DEFERRED)
def test_the_hash_does_not_tell_when_a_manager_was_first_used(name):
    hashes = set()
    for early_steps in (0, 5):
        with headless() as owner:
            owner.world.spawn("box", (0, 1, 0), body="dynamic")
            owner.step(early_steps)
            getattr(owner, name)
            owner.step(5 - early_steps)
            owner.character.spawn(None, (0.2, 3, 0))
            owner.mob.define([MobKind("blob")])
            owner.mob.spawn("blob", (3, 3))
            owner.step(40)
            hashes.add(owner.state_hash())
    assert len(hashes) == 1


@pytest.mark.parametrize("name", DEFERRED)
def test_a_manager_may_first_be_used_after_the_map_was_freed(name):
    with headless() as owner:
        owner.free("map")
        assert isinstance(getattr(owner, name), manager_class(name))


@pytest.mark.parametrize("name", ORDER)
def test_a_failed_teardown_frees_the_rest_in_order(name, monkeypatch):
    holder, method = (engine.d3d.Device, "release") if name == "device" else (manager_class(name), "shut_down")
    monkeypatch.setattr(holder, method, lambda self: 1 / 0)
    owner = headless(game="ashvale")
    getattr(owner, name)
    owner.start("field")
    with pytest.raises(ZeroDivisionError):
        owner.all_free()
    assert owner.freed == ORDER


def test_the_errors_of_a_teardown_come_out_together(monkeypatch):
    monkeypatch.setattr(engine.KeyMgr, "shut_down", lambda self: 1 / 0)
    monkeypatch.setattr(engine.SoundMgr, "shut_down", lambda self: {}["x"])
    with pytest.raises(ExceptionGroup) as caught:
        headless().all_free()
    assert [type(error) for error in caught.value.exceptions] == [ZeroDivisionError, KeyError]


ENDINGS = {
    "the end of the script": ("pass", 0),
    "an exception": slow("raise KeyError", 1),
    "Ctrl-C": slow("signal.raise_signal(signal.SIGINT)", -signal.SIGINT),
    "SIGTERM": ("signal.raise_signal(signal.SIGTERM)", 128 + signal.SIGTERM),
}


@pytest.mark.skipif(sys.platform == "win32", reason="the statuses are those of POSIX")
@pytest.mark.parametrize(("ending", "status"), ENDINGS.values(), ids=ENDINGS)
def test_a_script_that_never_frees_is_freed_however_it_ends(ending, status):
    script = f"""
        import atexit, signal
        from engine import PauseScreen, cResourceMgr
        signal.signal(signal.SIGINT, signal.default_int_handler)
        atexit.register(lambda: print(*owner.freed))
        owner = cResourceMgr.instance(headless=True, driver="null")
        {ending}
    """
    result = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True)
    assert (tuple(result.stdout.split()), result.returncode) == (ORDER, status)


def test_a_signal_during_the_teardown_waits_for_its_end():
    finished = []

    class Interrupted(Scene):
        def exit(self):
            signal.raise_signal(signal.SIGTERM)
            finished.append(True)

    before = signal.getsignal(signal.SIGTERM)
    owner = headless()
    owner.start(Interrupted())
    with pytest.raises(SystemExit):
        owner.all_free()
    assert (finished, owner.freed, signal.getsignal(signal.SIGTERM)) == ([True], ORDER, before)


def test_a_game_that_is_stuck_still_ends_on_a_signal(monkeypatch):
    class Stuck(Scene):
        def step(self, dt):
            signal.raise_signal(signal.SIGTERM)
            while True:
                pass

    monkeypatch.setattr("engine.runtime.signals._GRACE_PERIOD", 0.05)
    with pytest.raises(SystemExit), headless() as owner:
        owner.run(Stuck())
    assert owner.freed == ORDER


def test_what_is_kept_from_an_earlier_instance_names_itself():
    with headless(game="ashvale", driver="auto") as owner:
        owner.mob.define([MobKind("blob")])
        mob = owner.mob.get(owner.mob.spawn("blob", (0, 0))[0])
        sound, model = owner.sound.load("swing"), owner.data.model("models/imp.glb")
        texture = owner.device.create_texture2d(Texture2DDesc(1, 1, label="old texture"))
        releasable = [sound, model, texture, owner.time.after(1, print), owner.option.subscribe("language", print)]
    new = headless(game="ashvale", driver="auto")
    fresh = new.device.create_texture2d(Texture2DDesc(1, 1), bytes([1, 2, 3, 4]))
    uses = {"swing": lambda: new.sound.play(sound), "imp": lambda: model.value, "mob": lambda: mob.position}
    for name, use in (uses | {"old texture": lambda: new.device.context.read(texture)}).items():
        with pytest.raises(FreedError, match=name):
            use()
    for thing in releasable:
        thing.release()
    assert new.device.context.read(fresh).ravel().tolist() == [1, 2, 3, 4]


def test_freeing_relies_on_no_collector():
    gc.disable()
    try:
        with headless(game="ashvale") as owner:
            owner.run("field", frames=2)
    finally:
        gc.enable()
    assert owner.leaks == ()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("scene", [None, slow("field")])
def test_cycles_leave_no_thread_or_descriptor(scene):
    def cycle():
        with headless(game="ashvale", driver="auto", size=(64, 36), dev=True) as owner:
            owner.run(scene or Scene(), frames=1)
        return usage()[1:]

    first = cycle()
    cycle()
    assert all(now <= then for now, then in zip(cycle(), first, strict=True))


def test_the_heap_is_trimmed_after_the_frame_that_follows_a_scene_but_not_a_menu(play, monkeypatch):
    run, frames = play(Scene()), []
    monkeypatch.setattr("engine.runtime.loop.trim_heap", lambda: frames.append(run.owner.loop.frames))
    for change in (int, lambda: run.scene.replace(Scene()), lambda: run.scene.push(PauseScreen()), run.scene.pop, int):
        change()
        run.owner.frame()
    assert frames == [1]
