"""The command that looks for cues in a set of images."""

from typing import Annotated

import typer

import facespace
from facespace.cli.common import StudyArgument, app


@app.command()
def audit(
    study: StudyArgument,
    display_px: Annotated[
        int | None, typer.Option(help="Size on the screen.  [default: as in the last session]")
    ] = None,
) -> None:
    """Measure the stimulus report's cues at the displayed size."""
    print(facespace.audit(study, display_px=display_px))
