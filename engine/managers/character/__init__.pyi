from engine.managers.character.character import Character
from engine.managers.character.manager import CharacterMgr, Hit
from engine.managers.character.volumes import HitVolume
from engine.managers.character.walking import Walk

__all__ = ["Character", "CharacterMgr", "Hit", "HitVolume", "Walk"]
