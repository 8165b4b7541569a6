"""The title: a menu in front of the village."""

import logging
from collections.abc import Iterable
from functools import cached_property, partial

from engine import Button, DrawList, Menu, OptionsScreen, Panel, SaveError, SavesScreen, Widget
from game.rules.journal import Journal
from game.rules.progress import Progress, SaveGames, checked_save, starting_progress
from game.scenes.title_backdrop import TitleBackdrop
from game.tables import Tables
from game.ui.canvas import GOLD, Canvas

_log = logging.getLogger("emberframe")
_LEFT = 90  # of the name and the menu


class Title(Menu):
    overlay = False

    def enter(self) -> None:
        owner = self.owner
        self._backdrop = TitleBackdrop(owner)
        self._save_games = SaveGames(owner)
        self._unreadable = ""
        self._check_fonts(owner.text.language)
        owner.option.subscribe("language", self._check_fonts)
        super().enter()

    def build(self) -> Iterable[Widget]:
        scenes = self.owner.scene
        self.new_game = Button(self.words("menu.new_game"), self._begin)
        self._resume = Button(self.words("menu.continue"), self._continue_the_only_one)
        self._saves = Button(self.words("menu.saves"), self._show_saves)
        options = Button(self.words("menu.options"), lambda: scenes.push(OptionsScreen()))
        leave = Button(self.words("menu.quit"), scenes.quit)
        buttons: list[Widget] = [self.new_game, self._resume, self._saves, options, leave]
        self._menu = Panel(buttons, width=360, padding=20, gap=10, anchor="left")
        self._look_for_saves()
        return [self._menu]

    def step(self, dt: float) -> None:
        self._backdrop.step()
        if self._may_have_deleted:
            self._look_for_saves()
        super().step(dt)

    def back(self) -> None:
        """There is nothing to go back to."""

    def draw(self, draw: DrawList, alpha: float) -> None:
        self._backdrop.draw(draw)
        if self.owner.scene.current is self:
            canvas, text = Canvas.of(draw), self.owner.text.get
            canvas.write(text("title.name"), (_LEFT, canvas.height / 2 - 100), 112, "bottom_left", GOLD, outline=5)
            canvas.write(text("title.motto"), (_LEFT + 6, canvas.height / 2 - 96), 28, "top_left")
            if self._unreadable:
                canvas.write(text("menu.unreadable", name=self._unreadable), (canvas.width / 2, canvas.height - 56), 22)
            if advice := self._font_advice:
                canvas.write(text("menu.no_font", advice=advice), (canvas.width / 2, canvas.height - 24), 22, fit=1240)
        super().draw(draw, alpha)

    def _check_fonts(self, language: str) -> None:
        self._font_advice = self.owner.text.font_advice(language)

    @cached_property
    def _tables(self) -> Tables:
        """Not before the player chooses something, since the menu should show at once."""
        return Tables(self.owner)

    def _look_for_saves(self) -> None:
        has_saves, self._may_have_deleted = bool(self._save_games.slots.names()), False
        self._resume.enabled = self._saves.visible = has_saves
        self._menu.offset = _LEFT, 140 if has_saves else 110
        self.ui.focus = self._resume if has_saves else None

    def _begin(self) -> None:
        progress = starting_progress("village", self._tables)
        progress.journey = self._save_games.next_number()
        Journal(self.owner, self._tables, progress).save()  # at once, before another copy of the game takes the number
        self.owner.scene.replace("village", progress, fade=1)

    def _continue_the_only_one(self) -> None:
        slots = self._save_games.slots
        if len(names := slots.names()) != 1:
            self._show_saves()
            return
        try:
            self._continue(names[0], slots.read(names[0]))
        except SaveError as error:
            _log.warning("%s", error)
            self._unreadable = names[0]
            self._look_for_saves()

    def _show_saves(self) -> None:
        describe = partial(self._describe, self._tables)  # loaded here, so that they outlast the screen
        self.owner.scene.push(SavesScreen(self._save_games.slots, self._continue, describe=describe))
        self._may_have_deleted = True

    def _describe(self, tables: Tables, name: str, progress: Progress) -> str:
        text, save = self.owner.text.get, checked_save(name, progress, tables)
        level, area = Journal(self.owner, tables, save).rank.level, text(f"areas.{save.area}")
        return text("menu.journey", number=save.journey, area=area, level=level, minutes=int(save.seconds // 60))

    def _continue(self, name: str, progress: Progress | None) -> None:
        save = checked_save(name, progress, self._tables)
        self.owner.scene.replace(save.area, save, fade=1)
