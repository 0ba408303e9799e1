"""The application object, and the arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Face stimuli from photographs, a match-to-sample experiment, and its analysis. "
    "New here? Try: facespace demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
OutOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write.  [default: inside the study]")
]
