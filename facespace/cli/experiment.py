"""Commands that set up an experiment, and run and keep track of its subjects."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import facespace
from facespace.cli.common import StudyArgument, app
from facespace.cli.parsing import exactly, names, numbers, pairs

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
def new(
    study: StudyArgument,
    task: Annotated[
        str,
        Option("--task", metavar="TASK", help="match, choice, same-different, identify or rate."),
    ],
    conditions: Annotated[
        Path | None, Option(metavar="TABLE", help="A row for each kind of trial.")
    ] = None,
    images: Annotated[
        Path | None, Option(metavar="FOLDER", help="In place of a table, such as a tool's folder.")
    ] = None,
    between: Annotated[
        list[str] | None, Option(metavar="COL", help="Each subject gets one level.")
    ] = None,
    blocked: Annotated[
        list[str] | None, Option(metavar="COL", help="A block for each level, counterbalanced.")
    ] = None,
    repeats: Annotated[int, Option(metavar="N", help="Showings of each row.")] = 1,
    responses: Annotated[
        str | None, Option(metavar="A,B", help="The names to choose from, or a scale's ends.")
    ] = None,
    adaptive: Annotated[
        str | None, Option(metavar="COL", help="Staircases choose this column's level.")
    ] = None,
    trials: Annotated[int | None, Option(metavar="N", help="Of each staircase.")] = None,
    item: Annotated[
        str | None, Option(metavar="COL", help="The column that names the face.  [default: found]")
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COL=VALUE", help="Only these rows, or A,B. Repeatable.")
    ] = None,
    rotations: Annotated[
        str | None, Option("--rotation", metavar="0,180", help="Show every row at each angle.")
    ] = None,
    adaptors: Annotated[
        list[Path] | None,
        Option("--adaptor", metavar="FILE", help="Shown first, or the word none. Repeatable."),
    ] = None,
    question: Annotated[str | None, Option(help="A line above the faces.")] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="An [experiment] setting. Repeatable."),
    ] = None,
    seed: Annotated[int | None, Option(help="Seed of the design.  [default: 1996]")] = None,
) -> None:
    """Make a study of your own, from a conditions table or a folder of images."""
    made = facespace.new(
        study,
        task,
        conditions=conditions,
        images=images,
        between=names(between),
        blocked=names(blocked),
        repeats=repeats,
        responses=names(responses) or (),
        adaptive=adaptive,
        trials=trials,
        item=item,
        where=where or (),
        rotations=numbers(rotations or "", "--rotation", "angles, as in 0,180"),
        adaptors=adaptors or (),
        question=question,
        settings=pairs(settings, "--set"),
        seed=seed,
    )
    print(made)


@app.command()
def configure(
    study: StudyArgument,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="seed, or an [experiment] or [analysis] setting. In a text, \\n starts a line. "
            "Repeatable.",
        ),
    ] = None,
) -> None:
    """Show the design in words, and save settings in study.toml."""
    values = {name: _with_lines(value) for name, value in pairs(settings, "--set").items()}
    print(facespace.configure(study, values))


def _with_lines(value: str) -> str:
    """A line break cannot be typed in every terminal. A picture's path keeps its backslashes."""
    return value if value.lower().endswith(".png") else value.replace("\\n", "\n")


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
    trigger_port: Annotated[
        str | None, Option(metavar="PORT", help="The serial port for triggers, such as COM3.")
    ] = None,
    age: Annotated[int | None, Option(metavar="YEARS", help="For the methods text.")] = None,
    gender: Annotated[str | None, Option(help="In the subject's own words.")] = None,
    vision: Annotated[str | None, Option(help="Such as normal, or corrected.")] = None,
) -> None:
    """Run one subject. Escape stops the session, and loses no trial."""
    outcome = facespace.run(
        study,
        subject,
        resume=resume,
        pilot=pilot,
        slot=slot,
        screen=screen,
        screen_width_cm=screen_width_cm,
        distance_cm=distance_cm,
        monitor=monitor,
        calibrate=calibrate,
        may_ask=sys.stdin is not None and sys.stdin.isatty(),
        trigger_port=trigger_port,
        age=age,
        gender=gender,
        vision=vision,
    )
    print(outcome)


@app.command()
def check(
    study: Annotated[
        Path | None, typer.Argument(metavar="STUDY", help="Use this study's keys and sizes.")
    ] = None,
    screen: Screen = 1,
    screen_width_cm: Width = None,
    distance_cm: Distance = None,
    monitor: Monitor = None,
    calibrate: Calibrate = False,
) -> None:
    """Check this computer: refresh rate, dropped frames, keyboard and ruler."""
    checkup = facespace.check(
        study,
        screen=screen,
        screen_width_cm=screen_width_cm,
        distance_cm=distance_cm,
        monitor=monitor,
        calibrate=calibrate,
    )
    print(checkup)
    raise typer.Exit(1 if checkup.problems else 0)


@app.command()
def status(study: StudyArgument) -> None:
    """Show who is done, partial or withdrawn, and which slots are open."""
    print(facespace.status(study))


@app.command()
def withdraw(
    study: StudyArgument,
    subject: Annotated[str, Option(metavar="ID", help="The ID, or the session's file name.")],
    reason: Annotated[str, Option(help="Why. It is kept in the session's record.")] = "",
    undo: Annotated[bool, Option("--undo", help="Take a withdrawal back.")] = False,
) -> None:
    """Leave a subject out of analyses and exports, and free the slot."""
    print(facespace.withdraw(study, subject, reason, undo=undo))


@app.command()
def simulate(
    study: StudyArgument,
    subjects: Annotated[
        int | None, Option(metavar="N", help="How many.  [default: a balanced number]")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="Along a numeric factor.  [default: its middle]")
    ] = None,
    width: Annotated[
        float | None, Option(help="From 5% to 95% of the function.  [default: half the range]")
    ] = None,
    bias: Annotated[float | None, Option(help="A leaning towards one answer, in SD.")] = None,
    effects: Annotated[
        list[str] | None,
        Option("--effect", metavar="COL=SIZE", help="From a factor's first level to its last."),
    ] = None,
) -> None:
    """Fill the design with simulated subjects."""
    sizes = {}
    for name, text in pairs(effects, "--effect").items():
        [sizes[name]] = exactly(1, text, "--effect", f"one number, as in {name}=0.5")
    simulation = facespace.simulate(
        study, subjects=subjects, threshold=threshold, width=width, bias=bias, effects=sizes
    )
    print(simulation)
