"""The application object, and the arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.help_page import CommandsByJob

app = typer.Typer(
    cls=CommandsByJob,
    help="Face stimuli from photographs, experiments that show them, and their analysis. "
    "New here? Try facespace app. Each command has its own --help.",
    context_settings={"terminal_width": 100, "help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
OutOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write.  [default: inside the study]")
]


def _print_version(is_asked_for: bool) -> None:
    if is_asked_for:
        print(f"facespace {facespace.__version__}")
        raise typer.Exit


@app.callback()
def _options_before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Show the version and exit."),
    ] = False,
) -> None:
    """Typer gives a program options of its own through a function such as this."""
