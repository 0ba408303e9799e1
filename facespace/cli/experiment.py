"""Commands that run and keep track of subjects."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from facespace.cli.common import StudyArgument, app

Screen = Annotated[int, Option(metavar="N", help="Which screen to use, from 1.")]
Width = Annotated[
    float | None, Option(metavar="W", help="Width of the screen's picture. It is remembered.")
]
Distance = Annotated[
    float | None, Option(metavar="D", help="From the eyes to the screen. It is remembered.")
]
Monitor = Annotated[
    str | None, Option(metavar="NAME", help="Take width, distance and gamma from PsychoPy.")
]
Calibrate = Annotated[
    bool, Option("--calibrate", help="Measure width and distance anew, with an on-screen ruler.")
]


@app.command()
def run(
    study: StudyArgument,
    subject: Annotated[str | None, Option(metavar="ID", help="A code, not a name.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a stopped session.")] = False,
    pilot: Annotated[
        bool, Option("--pilot", help="A short try in a window. It takes no slot.")
    ] = False,
    slot: Annotated[
        int | None, Option(metavar="N", help="Use this slot, not the next open one.")
    ] = None,
    screen: Screen = 1,
    screen_width_cm: Width = None,
    distance_cm: Distance = None,
    monitor: Monitor = None,
    calibrate: Calibrate = False,
    age: Annotated[int | None, Option(metavar="YEARS", help="For the methods text.")] = None,
    gender: Annotated[str | None, Option(help="In the subject's own words.")] = None,
    vision: Annotated[str | None, Option(help="Such as normal, or corrected.")] = None,
) -> None:
    """Run one subject. Escape stops the session, and loses no trial."""
    options = dict(locals())
    from facespace.experiment.sessions.run import run

    typer.echo(run(**options))


@app.command()
def check(
    study: Annotated[
        Path | None, typer.Argument(metavar="[STUDY]", help="Use this study's keys and sizes.")
    ] = None,
    screen: Screen = 1,
    screen_width_cm: Width = None,
    distance_cm: Distance = None,
    monitor: Monitor = None,
    calibrate: Calibrate = False,
) -> None:
    """Check this computer: refresh rate, dropped frames, keyboard and ruler."""
    options = dict(locals())
    from facespace.experiment.lab.checkup import check

    result = check(**options)
    typer.echo(result)
    raise typer.Exit(1 if result.problems else 0)


@app.command()
def status(study: StudyArgument) -> None:
    """Show who is done, partial or withdrawn, and which slots are open."""
    from facespace.experiment.sessions.status import status

    typer.echo(status(study))


@app.command()
def withdraw(
    study: StudyArgument,
    subject: Annotated[str, Option(metavar="ID", help="The ID, or the session's file name.")],
    reason: Annotated[str, Option(help="Why. It is kept in the session's record.")] = "",
    undo: Annotated[bool, Option("--undo", help="Take a withdrawal back.")] = False,
) -> None:
    """Leave a subject out of analyses and exports, and free the slot."""
    from facespace.experiment.sessions.status import withdraw

    typer.echo(withdraw(study, subject, reason, undo=undo))


@app.command()
def simulate(
    study: StudyArgument,
    subjects: Annotated[
        int | None, Option(metavar="N", help="How many.  [default: one for each cell, 24]")
    ] = None,
) -> None:
    """Fill the design with simulated subjects, who look at the images."""
    from facespace.experiment.sessions.simulate import simulate

    typer.echo(simulate(study, subjects=subjects))
