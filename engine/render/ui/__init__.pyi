from engine.render.ui.buttons import Button, Choice, Slider, Tabs, Toggle
from engine.render.ui.input import Edit, UiInput
from engine.render.ui.list_box import ListBox
from engine.render.ui.painter import Painter, Theme
from engine.render.ui.panel import Panel
from engine.render.ui.root import Ui
from engine.render.ui.text_box import TextBox
from engine.render.ui.widget import Label, ProgressBar, Widget

__all__ = [
    "Button",
    "Choice",
    "Edit",
    "Label",
    "ListBox",
    "Painter",
    "Panel",
    "ProgressBar",
    "Slider",
    "Tabs",
    "TextBox",
    "Theme",
    "Toggle",
    "Ui",
    "UiInput",
    "Widget",
]
