"""The choice among a study's experiments, in the header of Experiment, Subjects and Results."""

from nicegui import ui

from facespace.app.kept import has_experiment
from facespace.app.shell import Screen
from facespace.study.family import family_of
from facespace.study.folder import Study


def switcher(screen: Screen, path: str) -> ui.row:
    """A row that starts with the study's experiments. Choosing one shows it at this `path`."""
    members = family_of(screen.folder)
    titles = {number: folder.name for number, folder in enumerate(members)}
    titles[0] = _title_of_home(Study(members[0]))
    with screen.header, ui.row(wrap=False).classes("switcher") as row:
        choice = ui.select(titles, label="Experiment", value=members.index(screen.folder))
        choice.on_value_change(lambda: ui.navigate.to(screen.url(path, members[choice.value])))
    return row


def _title_of_home(home: Study) -> str:
    if not has_experiment(home.folder):
        return "None chosen"
    return home.folder.name if home.has_own_design else "The 1996 experiment"


def say_none_yet(screen: Screen, path: str) -> None:
    """In place of a screen that needs an experiment."""
    if len(family_of(screen.folder)) > 1:
        switcher(screen, path)
        screen.empty("Choose one of this study's experiments, at the top right.")
    else:
        screen.empty("This study has no experiment yet.", "Set one up", "experiment")
