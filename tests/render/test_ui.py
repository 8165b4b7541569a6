import pytest

from engine import ProgressBar, SpriteList
from engine.render.ui import Button, Choice, Edit, Label, ListBox, Panel, Slider, Tabs, TextBox, Toggle, Ui, UiInput

SIZE = (1280, 720)
UP, DOWN, LEFT, RIGHT = (UiInput(move=move) for move in ((0, -1), (0, 1), (-1, 0), (1, 0)))
ACCEPT = UiInput(accept=True)


def use(ui, *inputs, size=SIZE):
    for each in (UiInput(), *inputs):
        ui.update(each, size)


def at(widget, across=0.5, down=0.5):
    x, y, width, height = widget.rect
    return x + width * across, y + height * down


def click(point):
    return UiInput(click=point, pointer=point, dragging=True)


def move_to(point, dragging=False):
    return UiInput(pointer=point, pointer_moved=True, dragging=dragging)


def alone(widget):
    use(ui := Ui([widget]))
    return ui


def shown(ui):
    ui.draw(sprites := SpriteList(), SIZE)
    return sprites.texts()


@pytest.mark.parametrize(
    ("size", "rect"),
    [((1280, 720), (1060, 660, 200, 40)), ((640, 360), (530, 330, 100, 20)), ((2560, 1080), (2230, 990, 300, 60))],
)
def test_widgets_scale_with_the_window_and_keep_to_their_anchors(size, rect):
    label = Label("Gold", width=200, height=40, anchor="bottom_right", offset=(-20, -20))
    use(Ui([label]), size=size)
    assert label.rect == rect


def test_a_row_shares_out_what_fixed_widths_leave():
    row = [Button("a", width=100), Button("b"), Button("hidden", visible=False), Button("c")]
    alone(Panel(row, layout="row", width=540, padding=10, gap=10, anchor="top_left"))
    assert [(b.rect.x, b.rect.width) for b in row if b.visible] == [(10, 100), (120, 200), (330, 200)]


def test_a_window_of_no_size_draws_nothing():
    ui = Ui([Panel([Slider("a"), ListBox(["b"]), TextBox("c"), Label("d e", lines=2)])])
    for size in ((0, 0), (1, 1)):
        use(ui, DOWN, click((0, 0)), size=size)
        ui.draw(sprites := SpriteList(), size)
        assert bool(len(sprites)) == all(size)


def test_the_focus_skips_what_cannot_take_it_and_wraps_round():
    first, last = Button("first"), Button("last")
    ui = alone(Panel([Label("title"), first, Button("off", enabled=False), Button("gone", visible=False), last]))
    visited = [ui.focus]
    for step in (DOWN, DOWN, UP, UiInput(tab=1), UiInput(tab=-1), LEFT):
        use(ui, step)
        visited.append(ui.focus)
    assert visited == [first, last, first, last, first, last, last]


def test_the_focus_keeps_its_column_in_a_grid():
    grid = [[Button(f"{row}{column}") for column in range(3)] for row in range(3)]
    ui = alone(Panel([Panel(row, layout="row", background=False) for row in grid]))
    use(ui, RIGHT, DOWN, DOWN, RIGHT, UP)
    assert ui.focus is grid[1][2]


def test_the_pointer_focuses_and_clicks_only_what_is_enabled():
    heard = []
    buttons = [Button(name, lambda name=name: heard.append(name), enabled=name != "c") for name in "abc"]
    ui = alone(Panel(buttons))
    ui.on_feedback = heard.append
    use(ui, move_to(at(buttons[1])), ACCEPT, click(at(buttons[2])), click((0, 0)), click(at(buttons[0])))
    assert heard == ["move", "b", "use", "move", "a", "use"]


def test_a_short_panel_scrolls_to_the_focus_and_hides_the_rest_from_the_pointer():
    rows, below = [Button(str(n)) for n in range(10)], Button("below")
    page = Panel(rows, height=104, background=False)
    ui = alone(Panel([page, below]))
    use(ui, *[DOWN] * 5)
    assert shown(ui) == ["4", "5", "below"]
    use(ui, UiInput(pointer=at(page), wheel=100))
    assert (shown(ui), ui.focus) == (["0", "1", "below"], rows[5])
    use(ui, move_to(at(below)))
    assert ui.focus is below
    use(ui, click(at(page, 0.995, 0.99)))
    assert shown(ui) == ["8", "9", "below"]


def test_a_slider_steps_stops_at_its_ends_and_follows_a_drag_beyond_itself():
    values = []
    slider = Slider("Volume", 0.9, values.append, step=0.1)
    ui = alone(slider)
    use(ui, RIGHT, RIGHT, *[LEFT] * 7)
    assert (values[:2], values[-1], shown(ui)) == ([1, 0.9], 0.3, ["Volume", "30%"])
    use(ui, click(at(slider, 0.1)))
    assert slider.value == 0.3
    use(ui, click(at(slider, 0.7)), move_to((0, 0), dragging=True), move_to(at(slider, 0.8)))
    assert slider.value == 0


def test_toggles_choices_and_tabs():
    heard = []
    tabs = Tabs(["x", "y", "z"], on_change=heard.append)
    ui = alone(Panel([Toggle("On", False, heard.append), Choice("Pick", ["a", "b", "c"], 0, heard.append), tabs]))
    use(ui, ACCEPT, RIGHT, LEFT, DOWN, LEFT, ACCEPT, click(at(tabs, 0.5)))
    assert repr(heard) == "[True, False, 2, 0, 1]"


def test_a_list_scrolls_activates_and_lets_the_focus_out_at_its_ends():
    chosen, after = [], Button("after")
    items = ListBox([f"item {n}" for n in range(1000)], chosen.append, rows=3)
    ui = alone(Panel([items, after]))
    use(ui, *[DOWN] * 4, ACCEPT)
    assert (shown(ui), chosen) == (["item 2", "item 3", "item 4", "after"], [4])
    use(ui, UiInput(pointer=at(items), wheel=-2), click(at(items)), click(at(items)))
    assert chosen == [4, 5]
    items.items = ["only"]
    use(ui, DOWN)
    assert (items.index, ui.focus) == (0, after)


def test_a_text_box_edits_in_order_and_shows_the_composition_at_the_caret():
    submitted = []
    box = TextBox("", submitted.append, max_length=6, placeholder="Name")
    ui = alone(box)
    assert (ui.text_area, shown(ui)[0]) == (box.rect, "Name")
    edits = "abx", Edit.BACKSPACE, "c\n", Edit.HOME, Edit.BACKSPACE, Edit.DELETE, "{", Edit.RIGHT
    use(ui, UiInput(edits=edits, composition="하"))
    assert (box.value, shown(ui)) == ("{bc", ["{b하c"])
    use(ui, UiInput(edits=("한", Edit.END, "12345"), accept=True))
    assert submitted == ["{b한c12"]


def test_a_hud_covers_its_widgets_and_backgrounds_but_not_the_gaps():
    left, right = Button("Left", width=100), Button("Right", width=100)
    row, card = Panel([left, right], layout="row", background=False, gap=50), Panel([Label("Gold")], anchor="top")
    use(ui := Ui([row, card]))
    assert [ui.covers(point) for point in (at(left), at(card, 0.01), at(row), (5, 700))] == [True, True, False, False]


def quads(draw):
    draw(sprites := SpriteList())
    return sprites.build()[0].tolist()


def test_a_progress_bar_follows_its_function():
    health = [1.0]
    ui = Ui([ProgressBar(lambda: health[0], color=(1, 0, 0), anchor="top_left")])
    for health[0] in (1.0, 0.25):
        expected = quads(lambda sprites: sprites.bar((0, 0, 130, 10), health[0], (1, 0, 0)))
        assert quads(lambda sprites: ui.draw(sprites, (640, 360))) == expected


def test_a_labels_outline_scales_with_the_window():
    ui = Ui([Label("7", text_size=40, color=(1, 1, 1), outline=4, anchor="top_left", align="top_left")])
    expected = quads(lambda sprites: sprites.text("7", (0, 0), size=20, outline=2))
    assert quads(lambda sprites: ui.draw(sprites, (640, 360))) == expected
