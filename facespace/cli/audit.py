"""The command that looks for cues in a set of images."""

from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import app


@app.command()
def audit(
    study: Annotated[
        Path,
        typer.Argument(metavar="STUDY", help="A study, a tool's folder, or any folder of images."),
    ],
    display_px: Annotated[
        int | None, typer.Option(help="Width on the screen.  [default: as in the last session]")
    ] = None,
) -> None:
    """Say whether a visible cue, such as sharpness, gives the answer away.

    A built study's stimulus report is written again, for the displayed size.
    """
    print(facespace.audit(study, display_px=display_px))
