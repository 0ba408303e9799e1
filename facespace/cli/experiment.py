"""Commands that run and keep track of subjects."""

from typing import Annotated

import typer
from typer import Option

from .common import StudyArgument, app


@app.command()
def status(study: StudyArgument) -> None:
    """Show who is done, partial or withdrawn, and which slots are open."""
    from facespace.experiment.roster import status

    typer.echo(status(study))


@app.command()
def withdraw(
    study: StudyArgument,
    subject: Annotated[str, Option(metavar="ID", help="The ID, or the session's file name.")],
    reason: Annotated[str, Option(help="Why. It is kept in the session's record.")] = "",
    undo: Annotated[bool, Option("--undo", help="Take a withdrawal back.")] = False,
) -> None:
    """Leave a subject out of analyses and exports, and free the slot."""
    from facespace.experiment.roster import withdraw

    typer.echo(withdraw(study, subject, reason, undo=undo))


@app.command()
def simulate(
    study: StudyArgument,
    subjects: Annotated[
        int | None, Option(metavar="N", help="How many.  [default: one for each cell, 24]")
    ] = None,
) -> None:
    """Fill the design with simulated subjects, who look at the images."""
    from facespace.experiment.simulation import simulate

    typer.echo(simulate(study, subjects=subjects))
