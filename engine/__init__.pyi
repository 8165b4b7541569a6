# Each of these names is kept for ever, so one is added only when games need it.

from engine.base.errors import ContentError, EngineError, FreedError
from engine.base.lifetime import Subscription
from engine.base.version import __version__
from engine.content.assets import Asset
from engine.content.image import Image
from engine.content.model import Model
from engine.content.search_path import Source
from engine.content.tables import AssetName, Range, RowOf, Table
from engine.managers.camera import Camera, CameraMgr, Ray
from engine.managers.character import Character, CharacterMgr, Hit, HitVolume, Walk
from engine.managers.data import DataMgr, SaveError, SaveSlots
from engine.managers.key import Conflict, KeyMgr, Player, VirtualPad
from engine.managers.map import FlowField, Level, MapMgr, MapObject, RayHit, Shape
from engine.managers.mob import Mob, MobColumns, MobEvents, MobKind, MobMgr, MobState
from engine.managers.option import OptionMgr, Setting
from engine.managers.owner import Owner
from engine.managers.scene import Scene, SceneMgr
from engine.managers.sound import Played, Sound, SoundMgr, Voice
from engine.managers.spline import Spline
from engine.managers.text import TextMgr, WorldLabel, WorldMarker
from engine.managers.time import TimeMgr
from engine.managers.world import Contact, Entity, EntityGroup, Joint, Light, RayHits, Touch, Vehicle, World
from engine.render.basic_effect import BasicEffect, DirectionalLight, Fog, PointLight, SpotLight
from engine.render.crowds import Scenery
from engine.render.custom_pass import PassInfo
from engine.render.draw_list import DrawList
from engine.render.emitter import Emitter
from engine.render.environment import Environment
from engine.render.landscape import Grass, Terrain, TerrainLayer, Water
from engine.render.material import Material
from engine.render.probe import ReflectionProbe
from engine.render.sprite_batch import SpriteBatch
from engine.render.sprites import Anchor, Font, Rect, SpriteList
from engine.render.target import RenderTarget
from engine.render.text.rich import RichText
from engine.render.ui import (
    Button,
    Choice,
    Label,
    ListBox,
    Painter,
    Panel,
    ProgressBar,
    Slider,
    Tabs,
    TextBox,
    Theme,
    Toggle,
    Ui,
    UiInput,
    Widget,
)
from engine.render.view import View
from engine.runtime.game import Game
from engine.runtime.owner import cResourceMgr
from engine.runtime.recording import ReplayError
from engine.runtime.screens import Menu, OptionsScreen, PauseScreen, SavesScreen, TitleScreen
from engine.world.animation import Pose, Rig

__all__ = [
    "Anchor",
    "Asset",
    "AssetName",
    "BasicEffect",
    "Button",
    "Camera",
    "CameraMgr",
    "Character",
    "CharacterMgr",
    "Choice",
    "Conflict",
    "Contact",
    "ContentError",
    "DataMgr",
    "DirectionalLight",
    "DrawList",
    "Emitter",
    "EngineError",
    "Entity",
    "EntityGroup",
    "Environment",
    "FlowField",
    "Fog",
    "Font",
    "FreedError",
    "Game",
    "Grass",
    "Hit",
    "HitVolume",
    "Image",
    "Joint",
    "KeyMgr",
    "Label",
    "Level",
    "Light",
    "ListBox",
    "MapMgr",
    "MapObject",
    "Material",
    "Menu",
    "Mob",
    "MobColumns",
    "MobEvents",
    "MobKind",
    "MobMgr",
    "MobState",
    "Model",
    "OptionMgr",
    "OptionsScreen",
    "Owner",
    "Painter",
    "Panel",
    "PassInfo",
    "PauseScreen",
    "Played",
    "Player",
    "PointLight",
    "Pose",
    "ProgressBar",
    "Range",
    "Ray",
    "RayHit",
    "RayHits",
    "Rect",
    "ReflectionProbe",
    "RenderTarget",
    "ReplayError",
    "RichText",
    "Rig",
    "RowOf",
    "SaveError",
    "SaveSlots",
    "SavesScreen",
    "Scene",
    "SceneMgr",
    "Scenery",
    "Setting",
    "Shape",
    "Slider",
    "Sound",
    "SoundMgr",
    "Source",
    "Spline",
    "SpotLight",
    "SpriteBatch",
    "SpriteList",
    "Subscription",
    "Table",
    "Tabs",
    "Terrain",
    "TerrainLayer",
    "TextBox",
    "TextMgr",
    "Theme",
    "TimeMgr",
    "TitleScreen",
    "Toggle",
    "Touch",
    "Ui",
    "UiInput",
    "Vehicle",
    "View",
    "VirtualPad",
    "Voice",
    "Walk",
    "Water",
    "Widget",
    "World",
    "WorldLabel",
    "WorldMarker",
    "__version__",
    "cResourceMgr",
]
