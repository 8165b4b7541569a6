"""Real windows on a virtual display, worked by xdotool and by SDL's virtual pads."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import ImageGrab

from engine import EngineError, FreedError, Menu, Scene, TextBox, cResourceMgr
from engine.d3d import Device, SwapChain
from engine.d3d.gl.context import detach_current
from engine.platform.events import MouseMoved, Resized
from engine.platform.window import Window, fit_to_desktop, has_display
from engine.runtime.pacing import MAX_STEPS_PER_FRAME
from tests.outside import program, virtual_display, xdotool
from tests.processes import python, run, wait_for

X_KEYCODE_OF_W, X_KEYCODE_OF_SEMICOLON = 25, 47


@pytest.fixture(scope="module")
def server():
    with virtual_display() as display:
        yield display


@pytest.fixture
def display(server, monkeypatch):
    monkeypatch.setenv("DISPLAY", server)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    xdotool("mousemove", 640, 360)  # where a new window appears


@pytest.fixture
def owner(display):
    with cResourceMgr.instance(driver="null", size=(320, 200)) as owner:
        owner.key.bind_vector("move", "wasd", "left_stick")
        owner.key.bind("jump", "space", "pad_a")
        until(owner, lambda: any(owner.key.mouse_position))
        yield owner


@pytest.fixture
def layout(display):
    def choose(name):
        run(program("setxkbmap"), name)

    yield choose
    choose("us")


def until(owner, condition):
    """Events come by the clock, so this waits by the clock and not by steps."""
    wait_for(lambda: owner.step() or condition())


@pytest.mark.parametrize(("name", "label"), [("us", "W"), ("fr", "Z"), ("kr", "W")])
def test_forward_is_the_same_physical_key_on_every_layout(layout, name, label, request):
    layout(name)
    owner = request.getfixturevalue("owner")
    xdotool("keydown", X_KEYCODE_OF_W)
    try:
        until(owner, lambda: owner.key.vector("move").y == 1)
    finally:
        xdotool("keyup", X_KEYCODE_OF_W)
    until(owner, lambda: owner.key.released("move_up"))
    assert owner.key.label("move_up") == label


def test_any_key_can_be_bound_and_shows_its_local_name(owner, layout):
    layout("de")
    xdotool("key", X_KEYCODE_OF_SEMICOLON)
    until(owner, lambda: owner.key.last_pressed)
    owner.key.rebind("jump", owner.key.last_pressed)
    until(owner, lambda: owner.key.label("jump") == "Ö")
    assert (owner.key.controls("jump"), owner.key.control_label("minus")) == (("semicolon",), "ß")


def test_text_arrives_only_during_text_entry(owner, layout):
    layout("de")
    typed = []
    xdotool("key", "x", "space")
    until(owner, lambda: typed.append(owner.key.typed) or owner.key.pressed("jump"))
    owner.key.set_text_entry((10, 10, 100, 20))
    xdotool("key", "w", X_KEYCODE_OF_SEMICOLON)
    until(owner, lambda: typed.append(owner.key.typed) or "ö" in "".join(typed))
    assert "".join(typed) == "wö"


def test_losing_the_focus_lets_go_of_a_held_key(owner):
    xdotool("keydown", "space")
    try:
        until(owner, lambda: owner.key.down("jump"))
        xdotool("search", "--maxdepth", 0, "--name", "", "windowfocus")
        xdotool("mousemove", 0, 0)
        until(owner, lambda: not owner.key.focused)
        assert not owner.key.down("jump")
    finally:
        xdotool("keyup", "space")


def test_the_mouse_points_clicks_and_scrolls(owner):
    owner.key.bind("aim", "mouse_right")
    xdotool("getwindowfocus", "mousemove", "--window", "%1", 30, 40, "click", 3)
    until(owner, lambda: owner.key.pressed("aim"))
    assert tuple(owner.key.mouse_position) == (30, 40)
    xdotool("click", 5)
    until(owner, lambda: owner.key.wheel == -1)


def test_a_captured_mouse_moves_without_end(owner):
    owner.key.capture_mouse()
    owner.step(2)
    moved = []
    for _ in range(4):
        xdotool("mousemove_relative", 300, 0)
    until(owner, lambda: moved.append(owner.key.mouse_delta.x) or sum(moved) >= 1200)


def test_on_a_high_dpi_screen_the_pointer_lies_and_moves_in_pixels(display, monkeypatch):
    from engine.platform.sdl import pygame

    def moved():
        pygame.event.post(pygame.event.Event(pygame.MOUSEMOTION, pos=(30, 40), rel=(3, -4)))
        return window.poll()

    monkeypatch.setattr(Window, "size", (640, 400))
    with closing(Window("dense", (320, 200), opengl=False)) as window:
        assert MouseMoved((60, 80), (6, -8)) in moved()
        window.capture_mouse(True)
        assert MouseMoved((60, 80), (3, -4)) in moved()


def test_windows_is_asked_to_measure_windows_in_points(display):
    from engine.platform.sdl import LIBRARY_PATH

    get_hint = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p)(("SDL_GetHint", ctypes.CDLL(LIBRARY_PATH)))
    with closing(Window("scaled", (320, 200), opengl=False)):
        assert get_hint(b"SDL_WINDOWS_DPI_SCALING") == b"1"


@pytest.mark.parametrize(
    ("desktop", "expected"), [((1920, 1080), (1280, 720)), ((1280, 720), (1088, 612)), ((960, 1600), (816, 459))]
)
def test_a_window_too_large_for_a_scaled_desktop_shrinks_and_keeps_its_shape(desktop, expected):
    assert fit_to_desktop((1280, 720), desktop) == expected


def test_every_way_of_resizing_reaches_the_game(owner):
    def wait_for_size(size):
        until(owner, lambda: owner.draw.size == size)

    for size in ((400, 300), (500, 250)):
        owner.option["video.size"] = size
        wait_for_size(size)
    xdotool("getwindowfocus", "windowsize", 333, 222)
    wait_for_size((333, 222))
    owner.option["video.fullscreen"] = True
    wait_for_size((1280, 720))
    owner.option["video.size"] = (640, 360)
    owner.option["video.fullscreen"] = False
    wait_for_size((640, 360))


def test_the_picture_reaches_the_screen_through_resizing_and_full_screen(display, driver):
    class Flag(Scene):
        def draw(self, draw, alpha):
            width, height = draw.size
            draw.sprites.rect((0, 0, width, height), (0, 0, 1))
            draw.sprites.rect((0, 0, width, height // 2), (1, 0, 0))

    def on_screen(size):
        owner.frame()
        pixels = np.asarray(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]))
        red, blue = (np.argwhere((pixels == color).all(axis=2)) for color in ((255, 0, 0), (0, 0, 255)))
        return len(red) == len(blue) == size[0] * size[1] // 2 and red[:, 0].max() < blue[:, 0].min()

    with cResourceMgr.instance(driver=driver, size=(160, 100), quality="low") as owner:
        owner.start(Flag())
        until(owner, lambda: on_screen((160, 100)))
        owner.option["video.size"], owner.option["video.vsync"] = (240, 120), False
        until(owner, lambda: on_screen((240, 120)))
        owner.option["video.fullscreen"] = True
        until(owner, lambda: on_screen((1280, 720)))
        owner.option["video.fullscreen"] = False
        until(owner, lambda: on_screen((240, 120)))


def test_pads_plug_and_unplug_in_any_order(owner):
    from engine.platform.sdl import LIBRARY_PATH

    sdl = ctypes.CDLL(LIBRARY_PATH)
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    game_controller, axes, buttons = 1, 6, 15
    already = len(owner.key.pads)
    first, second = (sdl.SDL_JoystickAttachVirtual(game_controller, axes, buttons, 0) for _ in range(2))
    until(owner, lambda: len(owner.key.pads) == already + 2)
    pad = ctypes.c_void_p(sdl.SDL_JoystickOpen(second))
    sdl.SDL_JoystickDetachVirtual(first)
    until(owner, lambda: len(owner.key.pads) == already + 1)
    sdl.SDL_JoystickSetVirtualButton(pad, 0, 1)
    sdl.SDL_JoystickSetVirtualAxis(pad, 1, -32768)
    until(owner, lambda: owner.key.down("jump") and tuple(owner.key.vector("move")) == (0, 1))
    owner.key.rumble(1, 0.1)  # a virtual pad has no motors, which is no error
    sdl.SDL_JoystickClose(pad)
    sdl.SDL_JoystickDetachVirtual(first)  # the second has moved up
    until(owner, lambda: len(owner.key.pads) == already)
    assert (owner.key.down("jump"), owner.key.vector("move").y) == (False, 0)


def test_a_window_that_is_hidden_shrunk_to_nothing_and_shown_again_goes_on(display):
    class Blue(Scene):
        def draw(self, draw, alpha):
            draw.sprites.rect((0, 0, *draw.size), (0, 0, 1))

    with cResourceMgr.instance(size=(160, 90), quality="low") as owner:
        owner.run(Blue(), frames=1)
        window = xdotool("getmouselocation").partition("window:")[2].strip()
        xdotool("windowunmap", "--sync", window)  # as a window manager minimises
        owner._loop.deliver([Resized((0, 0))])  # as Windows reports it
        steps = owner.time.steps
        owner.run(frames=10)
        assert (owner.time.steps > steps, owner._loop.frames) == (True, 11)
        xdotool("windowmap", "--sync", window, "windowsize", window, 200, 100)
        until(owner, lambda: owner.draw.size == (200, 100))
        assert tuple(owner.screenshot()[99, 199, :3]) == (0, 0, 255)


def test_a_long_stall_costs_a_few_steps_and_no_input(owner):
    class Counter(Scene):
        jumps = 0

        def step(self, dt):
            self.jumps += self.owner.key.presses("jump")

    def stall():
        if owner._loop.frames == 0:
            xdotool("key", "space", "space")
            time.sleep(0.5)  # thirty steps' worth

    owner.start(counter := Counter())
    owner._loop.before_frame.subscribe(stall)
    steps = owner.time.steps
    owner.run(frames=2)
    assert 0 < owner.time.steps - steps <= 2 * MAX_STEPS_PER_FRAME
    until(owner, lambda: counter.jumps == 2)


def test_a_closed_window_says_so(display):
    window = Window("Closed", (64, 64), opengl=False)
    window.close()
    with pytest.raises(FreedError, match="the window"):
        window.poll()


def test_an_invisible_video_driver_is_no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert not has_display()
    with pytest.raises(EngineError, match="libgl1-mesa-dri"):
        Window("No OpenGL", (64, 64))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_sdl_prints_nothing_and_leaves_the_signals_alone(display, monkeypatch):
    monkeypatch.delenv("PYGAME_HIDE_SUPPORT_PROMPT", raising=False)
    script = (
        "import pathlib, re, signal\n"
        "from engine.platform.window import Window\n"
        "signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
        "window = Window('Quiet', (64, 64), opengl=False)\n"
        "caught = int(re.search(r'SigCgt:\\s*(\\w+)', pathlib.Path('/proc/self/status').read_text())[1], 16)\n"
        "assert not caught & (1 << signal.SIGINT - 1 | 1 << signal.SIGTERM - 1)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_headless_run_never_loads_pygame():
    script = (
        "import sys, engine\n"
        "with engine.cResourceMgr.instance(headless=True, driver='null') as owner:\n"
        "    owner.start(engine.OptionsScreen())\n"
        "    owner.frame()\n"
        "print('pygame' in sys.modules)"
    )
    assert python("-c", script).strip() == "False"


@pytest.mark.parametrize(("asked", "with_opengl"), [("auto", False), ("soft", True)])
def test_soft_stretches_its_picture_over_any_window(display, request, asked, with_opengl):
    if with_opengl:
        request.getfixturevalue("opengl")
        detach_current()
    window = Window("Stretched", (60, 40), with_opengl)
    request.addfinalizer(window.close)
    with Device(asked, surface=window) as device, SwapChain(device, (3, 2)) as chain:
        device.context.clear_render_target_view(chain.back_buffer, (1, 0.2, 0, 0))

        def is_shown():
            window.poll()
            chain.present()
            return (60 * 40, (255, 51, 0)) in ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).getcolors()

        assert device.driver == "soft"
        wait_for(is_shown)


def test_the_clipboard_is_the_system_s(owner):
    from engine.platform.sdl import library

    box = TextBox("")
    owner.start(type("Form", (Menu,), {"build": lambda self: [box]})())
    owner.step(2)
    library().SDL_SetClipboardText("héllo".encode())
    xdotool("key", "ctrl+v", "ctrl+v", "ctrl+a", "ctrl+x")
    until(owner, lambda: ctypes.string_at(library().SDL_GetClipboardText()).decode() == "héllohéllo")
    assert box.value == ""
