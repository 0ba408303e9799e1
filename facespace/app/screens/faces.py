"""Faces: from a folder of photographs to the study's stimuli."""

from nicegui import ui

import facespace
from facespace.app import recent
from facespace.app.chooser import PathField
from facespace.app.command_box import CommandBox
from facespace.app.fields import Fields, notice
from facespace.app.shell import Screen


def show(screen: Screen) -> None:
    fields = Fields()

    async def build() -> None:
        folder = photos.path
        if folder is None:
            fields.show(facespace.FacespaceError("Choose a `photos`."))
            return
        recent.remember(screen.folder, photos=folder)
        command.show("build", photos=folder, study=screen.folder)
        built = await screen.run(
            "Building", lambda: facespace.build(folder, screen.folder), fields, otherwise="photos"
        )
        outcome.text = str(built or "")

    with ui.card():
        photos = PathField("Folder of photographs", recent.recall(screen.folder).photos)
        fields.add("photos", photos)
        fields.message_here()
        ui.button("Build", on_click=build)
        outcome = notice(kind="good")
        command = CommandBox()
