"""A set that was just saved: its pictures, and its cues."""

from nicegui import ui

from facespace.app import opened
from facespace.app.cues import CueAudit
from facespace.app.pieces import captioned_picture, heading
from facespace.app.shell import Screen
from facespace.stimuli.sets.writer import Made

MOST_SHOWN = 300  # more would be slow to lay out


def show_set(screen: Screen, made: Made) -> None:
    with ui.dialog(value=True) as dialog, ui.card().classes("saved-set items-stretch"):
        with ui.row().classes("items-center justify-between"):
            heading(f"The set “{made.folder.name}”")
            ui.button("Close", on_click=dialog.close).props("flat")
        with ui.element().classes("set-pictures"):
            for file in made.files[:MOST_SHOWN]:
                address = opened.file_url(file)
                with ui.link(target=address, new_tab=True):
                    captioned_picture(address, file.stem)
        if len(made.files) > MOST_SHOWN:
            ui.label(f"These are the first {MOST_SHOWN}. The rest are in {made.folder}.")
        CueAudit(screen, made.folder)
    dialog.on("hide", dialog.delete)
