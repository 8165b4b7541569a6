"""The columns of the tables in assets/data. Lengths are metres, and times seconds."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from engine import AssetName, MobKind, Owner, Range, RowOf

Amount = Annotated[float, Range(0, 1_000_000)]
Count = Annotated[int, Range(0, 1_000_000)]
Share = Annotated[float, Range(0, 1)]
Frame = Annotated[int, Range(1, 600)]
AreaName = Literal["village", "field", "dungeon", "boss"]
Villager = Literal["elder", "smith", "herbalist", "child"]
Weapon = Literal["sword", "hammer"]
ModelName = Annotated[str, AssetName((".glb", ".gltf"))]
ItemId = Annotated[str, RowOf("items")]
PackId = Annotated[str, RowOf("packs")]
QuestId = Annotated[str, RowOf("quests")]


@dataclass(frozen=True)
class Foe(MobKind):
    """The engine has defaults for the first four. Requiring them catches a column that was deleted by mistake."""

    model: ModelName = field()
    health: Annotated[float, Range(1, 1_000_000)] = field()
    speed: Annotated[float, Range(0, 100)] = field()
    damage: Amount = field(kw_only=True)
    xp: Count = 0
    gold: Amount = 0
    """What it drops, on average."""
    potion: Share = 0
    """The chance that it drops one."""
    charge_speed: Amount = 0
    arrow_speed: Amount = 0
    shield: bool = False


@dataclass(frozen=True)
class Pack:
    """Foes, shared out among the map's objects that are named `place`, or `place.001` and so on."""

    id: str
    mob: Annotated[str, RowOf("mobs")]
    count: Annotated[int, Range(0, 100_000)]
    place: str
    spread: Amount = 0
    """How far from the place they stand. With 0 they fill its shape."""
    hunts: bool = False
    """The living of its kind count as members, and all come for the hero from any distance."""


@dataclass(frozen=True)
class Move:
    """A blow of a combo, or a skill. Frames count from the start of the clip, at 60 a second."""

    id: str
    clip: str
    sound: str
    damage: Amount
    reach: Amount
    arc: Annotated[float, Range(0, 360)]
    knock_back: Amount
    lunge: Amount
    """The speed at which the hero steps into the blow."""
    blow_frame: Frame
    follow_frame: Frame
    """From here on, another move may cut this one short."""
    next: Annotated[str, RowOf("moves")] | None = None
    heavy: bool = False
    """It breaks through shields, and no wound interrupts it."""
    cooldown: Amount = 0
    bolt_speed: Amount = 0
    """Above 0 the blow is thrown, and lands where its bolt does."""


@dataclass(frozen=True)
class Item:
    id: str
    icon: Annotated[str, AssetName(".png")]
    most: Count
    seller: Villager | None = None
    price: Count = 0
    move: Annotated[str, RowOf("moves")] | None = None
    """A weapon's first blow, or a skill."""
    model: ModelName | None = None
    heals: Share = 0
    armour: Share = 0
    """Each one that the hero owns takes this share off wounds."""
    edge: Share = 0
    """Each one adds this share to blows."""


@dataclass(frozen=True)
class Breakable:
    id: str
    health: Amount
    """With 0 it only tumbles."""
    gold: Count
    color: str
    shard: tuple[Annotated[float, Range(0.01, 10)], ...]
    """The size of the pieces that it breaks into."""


@dataclass(frozen=True)
class Rank:
    level: Count
    xp: Count
    health: Annotated[float, Range(1, 1_000_000)]
    power: Amount


@dataclass(frozen=True)
class Quest:
    """Each row follows the one before. To rout is to slay until the rest give up, and to hold is to stay for `count`
    seconds. To rest never ends.
    """

    id: str
    area: AreaName
    goal: Literal["talk", "slay", "rout", "smash", "escort", "hold", "gather", "open", "rest"]
    target: str = ""
    """A villager, a kind of foe, an item or a place on the map. If it is empty, any will do."""
    count: Count = 1
    packs: tuple[PackId, ...] = ()
    waves: tuple[PackId, ...] = ()
    """They come later: when the one to escort is found, and again and again at a place to hold."""
    xp: Count = 0
    gold: Count = 0
    gifts: tuple[ItemId, ...] = ()
    takes: ItemId | None = None


@dataclass(frozen=True)
class Start:
    """A hero who is fit to begin in an area. The village's is the hero of a new game."""

    area: AreaName
    quest: QuestId
    xp: Count
    gold: Count
    items: tuple[ItemId, ...]


@dataclass(frozen=True)
class Talk:
    """What a villager says from the quest `since` on, until a later row takes over."""

    id: str
    speaker: Villager
    since: QuestId
    lines: tuple[str, ...]
    """Keys in the string tables' section `lines`."""


@dataclass(frozen=True)
class Attack:
    """One of the Ember King's. Each marks circles on the ground, which burst when the wind-up is over."""

    id: str
    clip: str
    sound: str
    range: Amount
    wind_up: Annotated[float, Range(0.1, 10)]
    rest: Amount
    damage: Amount
    radius: Annotated[float, Range(0.1, 100)]
    ahead: Amount = 0
    dash: Amount = 0
    """He runs this far, through a row of circles."""
    rain: Count = 0
    """This many circles fall on and around the hero instead."""


@dataclass(frozen=True)
class Phase:
    id: str
    health: Annotated[float, Range(1, 1_000_000)]
    speed: Amount
    tempo: Annotated[float, Range(0.1, 10)]
    attacks: tuple[Annotated[str, RowOf("attacks")], ...]
    """In the order in which he repeats them."""
    packs: tuple[PackId, ...] = ()


SCHEMAS: dict[str, type] = {
    "attacks": Attack,
    "breakables": Breakable,
    "items": Item,
    "mobs": Foe,
    "moves": Move,
    "packs": Pack,
    "phases": Phase,
    "quests": Quest,
    "ranks": Rank,
    "starts": Start,
    "talks": Talk,
}


class Tables:
    """Handles on them all. Rules read `.value` at each use, so under `--dev` a saved table shows at once."""

    def __init__(self, owner: Owner) -> None:
        table = owner.data.table
        self.attacks = table("attacks", Attack)
        self.breakables = table("breakables", Breakable)
        self.items = table("items", Item)
        self.mobs = table("mobs", Foe)
        self.moves = table("moves", Move)
        self.packs = table("packs", Pack)
        self.phases = table("phases", Phase)
        self.quests = table("quests", Quest)
        self.ranks = table("ranks", Rank)
        self.starts = table("starts", Start)
        self.talks = table("talks", Talk)
