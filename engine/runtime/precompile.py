"""Finds the shaders and kernels that a game needs by starting each of its scenes, so that a pack can ship them."""

import sys
import tempfile
from contextlib import suppress
from functools import partial
from inspect import signature

from engine.managers.sound import dsp
from engine.render.gpu.shader_library import ShaderKey
from engine.render.quality import PRESETS
from engine.render.renderer import Renderer
from engine.runtime import warm_up
from engine.runtime.compile_process import build_effect
from engine.runtime.game import Game
from engine.runtime.owner import cResourceMgr

_IDLE_STEPS = 120


def startable_scenes(game: Game) -> list[str]:
    """Some scenes are made only with arguments."""

    def needs_none(name: str) -> bool:
        try:
            signature(game.scenes[name]).bind()
        except TypeError:
            return False
        return True

    return list(filter(needs_none, game.scenes))


def try_scene(game: Game, scene: str) -> list[ShaderKey]:
    """A shader is compiled once for each mesh and preset that needs it, and only drawing tells which those are."""
    with (
        tempfile.TemporaryDirectory() as folder,
        cResourceMgr.instance(game=game, headless=True, driver="null", user_dir=folder) as owner,
    ):
        owner.start(scene)
        for quality in PRESETS:
            owner.option["video.quality"] = quality
            owner.frame()
        renderer = owner.graphics.renderer
        with suppress(Exception):  # a scene that was started out of turn may not get far, which only costs coverage
            owner.step(_IDLE_STEPS)
            owner.frame()
        return list(renderer.shaders.keys()) if isinstance(renderer, Renderer) else []


def fill_cache(game: Game) -> None:
    """Put in the disk cache the machine code and the GLSL that a first launch would make."""
    from engine.d3d.gl.programs import NEWEST_GLSL, Translator

    shaders = dict.fromkeys(key for scene in startable_scenes(game) for key in try_scene(game, scene))
    on_macos = sys.platform == "darwin"
    usual = Translator(410 if on_macos else NEWEST_GLSL, clip_control=not on_macos)  # as most players' drivers are
    jobs = list(warm_up.jobs(preset="", translator=None))  # with no preset, only the usual kernels
    jobs.append(dsp.machine_code)  # a headless run mixes no sound
    jobs += [partial(build_effect, key.compile, usual) for key in shaders]
    for job in jobs:
        with suppress(Exception):  # the game reports a fault, if it ever needs the result
            job()
