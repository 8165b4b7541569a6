"""The title: a menu in front of the village."""

import logging
from collections.abc import Iterable
from functools import cached_property, partial

from engine import Button, DrawList, Label, ListBox, Menu, OptionsScreen, Panel, SaveError, Widget
from game.rules.journal import Journal
from game.rules.progress import Progress, SaveGames, starting_progress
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
        self._numbers = self._save_games.numbers()
        self._deleting = False
        self._check_fonts(owner.text.language)
        owner.option.subscribe("language", self._check_fonts)
        super().enter()

    def build(self) -> Iterable[Widget]:
        scenes = self.owner.scene
        self.new_game = Button(self.words("menu.new_game"), self._begin)
        self._resume = Button(self.words("menu.continue"), self._choose_to_continue)
        self._discard = Button(self.words("menu.delete"), partial(self._choose, deleting=True))
        options = Button(self.words("menu.options"), lambda: scenes.push(OptionsScreen()))
        leave = Button(self.words("menu.quit"), scenes.quit)
        buttons: list[Widget] = [self.new_game, self._resume, self._discard, options, leave]
        self._menu = Panel(buttons, width=360, padding=20, gap=10, anchor="left")

        self._list = ListBox(on_activate=self._pick, rows=4)
        self._prompt = Label("")
        self._choice = _side_panel([self._prompt, self._list, Button(self.words("menu.back"), self.back)])

        self._confirmation_text = Label("", lines=3, height=110)
        answers: list[Widget] = [
            Button(self.words("menu.cancel"), self.back),
            Button(self.words("menu.delete_now"), self._delete),
        ]
        self._confirmation = _side_panel([self._confirmation_text, Panel(answers, layout="row", background=False)])
        self._show(self._menu)
        return self._menu, self._choice, self._confirmation

    def step(self, dt: float) -> None:
        self._backdrop.step()
        super().step(dt)

    def back(self) -> None:
        if not self._menu.visible:
            self._show(self._choice if self._confirmation.visible else self._menu)

    def draw(self, draw: DrawList, alpha: float) -> None:
        self._backdrop.draw(draw)
        if self.owner.scene.current is self:
            canvas, text = Canvas(draw), self.owner.text.get
            canvas.write(text("title.name"), (_LEFT, canvas.height / 2 - 100), 112, "bottom_left", GOLD, outline=5)
            canvas.write(text("title.motto"), (_LEFT + 6, canvas.height / 2 - 96), 28, "top_left")
            if advice := self._font_advice:
                canvas.write(text("menu.no_font", advice=advice), (canvas.width / 2, canvas.height - 24), 22, fit=1240)
        super().draw(draw, alpha)

    def _check_fonts(self, language: str) -> None:
        self._font_advice = self.owner.text.font_advice(language)

    @cached_property
    def _tables(self) -> Tables:
        """Not before the player chooses something, since the menu should show at once."""
        return Tables(self.owner)

    @cached_property
    def _saves(self) -> dict[int, Progress | None]:
        return {number: self._read(number) for number in self._numbers}

    def _read(self, number: int) -> Progress | None:
        try:
            return self._save_games.read(number, self._tables)
        except SaveError as error:
            _log.warning("%s", error)
            return None

    def _describe(self, number: int) -> str:
        text, save = self.owner.text.get, self._saves[number]
        if save is None:
            return text("menu.unreadable", number=number)
        level, area = Journal(self.owner, self._tables, save).rank.level, text(f"areas.{save.area}")
        return text("menu.journey", number=number, area=area, level=level, minutes=int(save.seconds // 60))

    def _show(self, panel: Panel) -> None:
        for each in (self._menu, self._choice, self._confirmation):
            each.visible = each is panel
        self._list.items = [partial(self._describe, number) for number in self._numbers]
        self._resume.enabled = self._discard.visible = bool(self._numbers)
        self._menu.offset = _LEFT, 140 if self._numbers else 110
        self.ui.focus = self._resume if panel is self._menu and self._numbers else None

    def _begin(self) -> None:
        progress = starting_progress("village", self.owner, self._tables)
        progress.journey = max(self._save_games.numbers(), default=0) + 1
        Journal(self.owner, self._tables, progress).save()  # at once, before another copy of the game takes the number
        self.owner.scene.replace("village", progress, fade=1)

    def _choose_to_continue(self) -> None:
        first, *others = self._saves.values()
        if first and not others:
            self._continue(first)
        else:
            self._choose(deleting=False)

    def _choose(self, *, deleting: bool) -> None:
        self._deleting = deleting
        self._prompt.text = self.words("menu.delete_which" if deleting else "menu.which")
        self._show(self._choice)

    def _pick(self, index: int) -> None:
        number = self._numbers[index]
        if self._deleting:
            self._confirmation_text.text = self.words("menu.really_delete", journey=self._describe(number))
            self._show(self._confirmation)
        elif save := self._saves[number]:
            self._continue(save)

    def _continue(self, save: Progress) -> None:
        self.owner.scene.replace(save.area, save, fade=1)

    def _delete(self) -> None:
        number = self._numbers[self._list.index]
        try:
            self._save_games.delete(number)
        except SaveError as error:
            _log.warning("%s", error)
            self._confirmation_text.text = self.words("menu.not_deleted")
            return
        del self._saves[number]
        self._numbers.remove(number)
        self._show(self._choice if self._saves else self._menu)


def _side_panel(rows: list[Widget]) -> Panel:
    return Panel(rows, width=560, padding=20, anchor="left", offset=(_LEFT, 140), visible=False)
