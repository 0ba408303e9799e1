"""The Faces screen: its three tabs, kept in step with the study on disk."""

import asyncio

from nicegui import background_tasks, run, ui

from facespace.app import recent
from facespace.app.faces.build_form import BuildForm
from facespace.app.faces.gallery import Gallery
from facespace.app.faces.last_build import last_build_of, review_of
from facespace.app.faces.stimuli import StimuliPanel
from facespace.app.fields import Fields
from facespace.app.pieces import notice, waiting
from facespace.app.readings import Readings
from facespace.app.shell import SPACE_RECORD, Screen, confirm
from facespace.stimuli.built import Built
from facespace.stimuli.photos.corrections import CORRECTIONS_FILE
from facespace.study.sessions import has_real_sessions
from facespace.wording import some

BUILD, PHOTOGRAPHS, STIMULI = "Build", "Photographs", "Stimuli"
FROZEN = (
    "Subjects have seen these stimuli, so they must stay as they are. To change them, begin a new "
    "study."
)


def show(screen: Screen) -> None:
    if screen.home.has_own_design:
        screen.empty(
            "This study shows pictures that were made elsewhere, so it has no faces of its own.",
            "Experiment",
            "experiment",
        )
    else:
        FacesScreen(screen)


class FacesScreen:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._folder = screen.home.folder
        self._fields = Fields()
        self._readings = Readings()
        self._was_built = False
        with screen.header:
            self._tabs = ui.tabs().props("dense no-caps active-color=primary").classes("face-tabs")
            with self._tabs:
                for name in (BUILD, PHOTOGRAPHS, STIMULI):
                    ui.tab(name)
            ui.space()
            self._pending = ui.button("Build with your corrections", on_click=self._build_again)
        self._tabs.visible = self._pending.visible = False
        self._frozen = notice()
        self._fields.message_here()
        self._waiting = waiting("Opening the faces…")
        first_tab = PHOTOGRAPHS if screen.is_built else BUILD
        self._panels = ui.tab_panels(self._tabs, value=first_tab, animated=False)
        with self._panels.classes("fills face-panels"):
            with ui.tab_panel(BUILD):
                self._form = BuildForm(screen, self._may_build, self._built)
            with ui.tab_panel(PHOTOGRAPHS):
                self._gallery = Gallery(screen, self._offer_build)
            with ui.tab_panel(STIMULI):
                self._stimuli = StimuliPanel(screen)
        self._waiting.visible = screen.is_built
        self._panels.visible = not screen.is_built
        self._tabs.on_value_change(self._take_photographs)
        background_tasks.create(self._read(), context=self._panels)
        screen.watch(self._read, SPACE_RECORD, CORRECTIONS_FILE, "sessions", folder=self._folder)
        screen.watch(self._form.follow_settings, "study.toml", folder=self._folder)

    async def _read(self) -> None:
        """Show the study as it is now. Moved points and edited options stay."""
        if not self._was_built and not self._screen.is_built:
            return
        self._was_built = True
        is_latest = self._readings.begin()
        with self._fields.showing_errors():
            review, build = await asyncio.gather(
                run.io_bound(review_of, self._folder), run.io_bound(last_build_of, self._folder)
            )
            if not is_latest():
                return
            self._note_whether_frozen()
            self._gallery.panel.photos = self._form.photos.path
            self._stimuli.show(review, build)
            await self._gallery.show(review, build)
            self._offer_build()
        if self._fields.has_error:  # a new build may be the remedy
            self._panels.value = BUILD
        self._waiting.visible = False
        self._panels.visible = True
        self._tabs.visible = not self._fields.has_error

    def _offer_build(self) -> None:
        self._pending.visible = self._gallery.is_pending and not self._frozen.text

    def _note_whether_frozen(self) -> None:
        is_frozen = has_real_sessions(self._screen.home)
        self._frozen.text = FROZEN if is_frozen else ""
        self._gallery.panel.is_frozen = is_frozen
        self._form.button.enabled = not is_frozen

    async def _take_photographs(self) -> None:
        """A folder that is chosen under Build serves for correcting too, with no new build."""
        photos = self._form.photos.path
        if self._tabs.value == PHOTOGRAPHS and photos != self._gallery.panel.photos:
            if photos is not None:
                recent.remember(self._folder, photos=photos)
            await self._read()

    async def _may_build(self) -> bool:
        unsaved = self._gallery.unsaved
        if not unsaved:
            return True
        question = f"You have moved points of {some(unsaved, 4)}, and not saved them."
        return await confirm(question, "Build without them")

    async def _build_again(self) -> None:
        await self._form.build()
        if self._form.fields.has_error:
            self._panels.value = BUILD

    async def _built(self, built: Built) -> None:
        await self._read()
        self._stimuli.add_words_of(built)
        self._panels.value = STIMULI if built.notes else PHOTOGRAPHS
        ui.notify(f"Built from {len(built.space.names):,} faces.", type="positive")
