"""A trial or a page of text, as the subject will see it."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import ui

from facespace.app.phrases import plain
from facespace.app.pieces import heading, notice
from facespace.experiment.lab.previewing import Drawing, Preview
from facespace.study.design import Design

SCREEN_TITLES = {
    "fixation": "Cross",
    "adaptor": "Adaptor",
    "adaptor_gap": "Gap",
    "first": "First face",
    "first_mask": "Mask",
    "gap": "Gap",
    "exposure": "Faces",
    "mask": "Mask",
    "blank": "Blank",
}
FACES = "exposure"


class Stage:
    """`redraw` is called when the user asks for another `trial` or another `slot`."""

    def __init__(self, redraw: Callable[[], Awaitable[None]]) -> None:
        self.trial, self.slot = 1, 1
        self._redraw = redraw
        self._preview: Preview | None = None
        self._shown = FACES  # the name of a screen or of a page
        self._buttons: dict[str, ui.button] = {}
        with ui.element().classes("pane-body"):
            with ui.row().classes("items-center"):
                heading("As the subject sees it").classes("col")
                self._close_up = ui.switch("Close-up", value=True, on_change=self._draw)
                self._close_up.props("dense")
            self._problem = notice(kind="warning")
            self._picture = ui.element("img").classes("trial-picture")
            self._strip = ui.element().classes("strip")
            with ui.row(wrap=False).classes("items-center gap-small"):
                self._which = ui.label().classes("caption col")
                ui.button("Next trial", on_click=self._next_trial).props("flat dense")
                ui.button("Next subject", on_click=self._next_slot).props("flat dense")
            self._where = ui.label().classes("caption")

    def show(self, preview: Preview, design: Design) -> None:
        self._preview = preview
        self._problem.text = ""
        self._picture.visible = True
        self._show_buttons(preview)
        values = preview.trial.step.condition.values
        levels = [f"{f.label} {f.level_label(values[f.name])}" for f in design.factors]
        number = (self.trial - 1) % preview.trials + 1
        place = f"Slot {self.slot}, trial {number} of {preview.trials:,}"
        self._which.text = f"{place}: {', '.join(levels)}." if levels else f"{place}."
        geometry = preview.geometry
        which = "the screen of the latest session" if preview.is_measured else "a usual screen"
        self._where.text = (
            f"On {which}: {geometry.screen_px[0]} × {geometry.screen_px[1]} pixels, "
            f"{geometry.screen_width_cm:g} cm wide, seen from {geometry.distance_cm:g} cm."
        )
        self._draw()

    def show_problem(self, message: str) -> None:
        self._problem.text = plain(message)
        self._picture.visible = False

    def turn_to(self, name: str) -> None:
        """Show this screen or page. Any other name shows the faces."""
        self._shown = name
        self._draw()

    def _show_buttons(self, preview: Preview) -> None:
        """They are made again only if the screens differ, so that the keyboard keeps its place."""
        titles = {"instructions": "Instructions\nuntil the space bar"}
        for screen in preview.screens:
            time = "until the answer" if screen.seconds is None else f"{screen.seconds:.3g} s"
            titles[screen.name] = f"{SCREEN_TITLES[screen.name]}\n{time}"
        if list(titles) != list(self._buttons):
            with self._strip.clear():
                self._buttons = {
                    name: ui.button(on_click=partial(self.turn_to, name)).classes("lines caption")
                    for name in titles
                }
        for name, title in titles.items():
            self._buttons[name].text = title

    def _drawing(self, preview: Preview) -> Drawing:
        drawings = preview.pages | {screen.name: screen for screen in preview.screens}
        return drawings.get(self._shown, drawings[FACES])

    def _draw(self) -> None:
        if self._preview is None:
            return
        drawing = self._drawing(self._preview)
        svg = drawing.close_up if self._close_up.value else drawing.whole
        self._picture.props["src"] = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        self._picture.props["alt"] = SCREEN_TITLES.get(drawing.name, "A page of text")
        for name, button in self._buttons.items():
            button.props["outline"] = name != drawing.name
            button.props["aria-pressed"] = str(name == drawing.name).lower()

    async def _next_trial(self) -> None:
        self.trial += 1
        await self._redraw()

    async def _next_slot(self) -> None:
        self.trial, self.slot = 1, self.slot + 1
        await self._redraw()
