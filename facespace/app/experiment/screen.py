"""Experiment: choosing a task and a set, editing it as the subject will see it, and trying it."""

from nicegui import ui

from facespace.app.experiment.designing import Designer
from facespace.app.experiment.editing import Editor
from facespace.app.experiment.switcher import switcher
from facespace.app.experiment.window import WindowCover
from facespace.app.kept import has_experiment
from facespace.app.shell import Screen
from facespace.study.family import family_of
from facespace.study.sessions import has_real_sessions


async def show(screen: Screen) -> None:
    """The address may ask for `design=new` or `design=again`, or name a set as `images`."""
    cover = WindowCover(screen)
    if not await cover.begin():
        return
    study = screen.study
    exists = has_experiment(study.folder)
    can_be_remade = exists and study.has_own_design and not has_real_sessions(study)

    def open_designer(which: str) -> None:
        ui.navigate.to(screen.url("experiment", design=which))

    with cover.body:
        if screen.asked("design") or screen.asked("images") or not exists:
            if not exists and len(family_of(screen.folder)) > 1:
                switcher(screen, "experiment")
            is_again = can_be_remade and screen.asked("design") == "again"
            await Designer(screen, is_again=is_again).read_source()
            return
        with switcher(screen, "experiment"):
            new = ui.button("New experiment", icon="add", on_click=lambda: open_designer("new"))
            new.props("outline no-wrap")
        editor = Editor(screen, cover, (lambda: open_designer("again")) if can_be_remade else None)
        await editor.redraw()
