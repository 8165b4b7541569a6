"""The game uses no member or keyword that the engine marks as internal."""

import ast
from functools import cache

import numpy as np
import pytest

from tests.processes import ROOT
from tools.api import surface

# A name that is internal on one class may be public on another. These are what the game calls its instances.
RECEIVERS = {
    "cResourceMgr": "owner",
    "MapMgr": "map level ground",
    "MobMgr": "mob",
    "MobColumns": "mobs columns",
    "CameraMgr": "camera",
    "KeyMgr": "key",
    "SceneMgr": "scene scenes",
    "TextMgr": "text",
    "TimeMgr": "time",
    "SoundMgr": "sound",
    "DataMgr": "data",
    "World": "world",
    "Character": "figure person",
    "Entity": "entity chest lid nest light",
    "DrawList": "draw",
    "SpriteList": "sprites",
    "Ui": "ui",
}


@cache
def engine_names():
    things = [*surface.exported("engine").values(), *surface.mentioned()["engine"]]
    classes = {thing.name: thing for thing in things if thing.is_class}
    public = [member for holder in classes.values() for member in surface.members(holder)]
    internal = {name: surface.internal_names(holder) for name, holder in classes.items()}
    keywords = {
        (member.name, parameter.name)
        for member in public
        if member.is_function
        for parameter in member.parameters
        if parameter not in surface.parameters(member)
    }
    by_receiver = {word: internal[name] for name, words in RECEIVERS.items() for word in words.split()}
    return set().union(*internal.values()) - {member.name for member in public}, by_receiver, keywords


def internal_uses(sources):
    only_internal, by_receiver, keywords = engine_names()
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {*dir(np), *dir(np.ndarray)}
    own |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AnnAssign)}
    own |= {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
    }
    for node in nodes:
        if isinstance(node, ast.Attribute):
            receiver = ast.unparse(node.value).rpartition(".")[2].lstrip("_")
            if node.attr in by_receiver.get(receiver, only_internal - own):
                yield ast.unparse(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            yield from (each.arg for each in node.keywords if (node.func.attr, each.arg) in keywords)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["self._owner.map.world", "anything.hierarchy_row", "x.keep_clear(a, 1, ignore=b)"])
def test_an_internal_member_is_noticed(source):
    assert list(internal_uses([source]))


@pytest.mark.slow
def test_the_game_uses_none():
    assert list(internal_uses([path.read_text(encoding="utf-8") for path in ROOT.glob("game/**/*.py")])) == []
