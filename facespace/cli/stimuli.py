"""Commands that make a study's stimuli."""

import re
from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import StudyArgument, app, pairs, whole_numbers
from facespace.errors import FacespaceError


@app.command()
def demo(
    study: Annotated[Path, typer.Argument(help="The folder to make.")] = Path("data/demo"),
) -> None:
    """Run a whole study on synthetic heads and simulated subjects."""
    print(facespace.demo(study))


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="london", help="The face set.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")],
) -> None:
    """Download the Face Research Lab London Set."""
    print(facespace.fetch(name, folder))


@app.command()
def heads(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")],
    count: Annotated[int, typer.Option(min=1, max=3000)] = 100,
    seed: Annotated[int, typer.Option(min=0)] = 1996,
    size: Annotated[int, typer.Option(min=64, max=1024, help="Pixels.")] = 256,
) -> None:
    """Write synthetic heads and their labels.csv, for build --aligned."""
    facespace.write_heads(folder, count=count, seed=seed, size=size)
    print(f"Wrote {count} synthetic heads to {folder}.")


@app.command()
def build(
    photos: Annotated[Path, typer.Argument(metavar="PHOTOS", help="A folder of frontal faces.")],
    study: StudyArgument,
    people: Annotated[
        str | None,
        typer.Option(metavar="TABLE|folders|auto", help="Who is who.  [default: auto]"),
    ] = None,
    components: Annotated[
        str | None, typer.Option(metavar="K,K,K", help="Component levels.  [default: 5,15,98]")
    ] = None,
    size: Annotated[int | None, typer.Option(help="Pixels, to 2048.  [default: 256]")] = None,
    colour: Annotated[bool | None, typer.Option("--colour/--grey", help="Default: grey.")] = None,
    background: Annotated[int | None, typer.Option(help="0 to 255.  [default: 0]")] = None,
    mask: Annotated[
        str | None, typer.Option(metavar="face|oval|head|none", help="Default: face.")
    ] = None,
    match_luminance: Annotated[
        bool | None, typer.Option(help="Equate mean and contrast inside the mask.")
    ] = None,
    match_detail: Annotated[
        bool | None, typer.Option(help="Equate fine detail, so that sharpness is no cue.")
    ] = None,
    keep_head_size: Annotated[bool | None, typer.Option(help="For one camera distance.")] = None,
    aligned: Annotated[
        bool | None, typer.Option(help="Keep the framing of segmented images.")
    ] = None,
    centre: Annotated[bool | None, typer.Option(help="With --aligned: centre each face.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seed of the design.  [default: 1996]")] = None,
) -> None:
    """Make a study's stimuli from photographs.

    Options are recorded in STUDY/study.toml, and hold for later builds.
    """
    built = facespace.build(
        photos,
        study,
        people=people,
        components=whole_numbers(components, "--components"),
        size=size,
        colour=colour,
        background=background,
        mask=mask,
        match_luminance=match_luminance,
        match_detail=match_detail,
        keep_head_size=keep_head_size,
        aligned=aligned,
        centre=centre,
        seed=seed,
    )
    print(built)


@app.command()
def review(study: StudyArgument) -> None:
    """List the last build's photographs with their verdicts, weakest first."""
    print(facespace.review(study))


@app.command()
def correct(
    study: StudyArgument,
    photograph: Annotated[
        str, typer.Argument(metavar="PHOTOGRAPH", help="Its path, or its face's name.")
    ],
    points: Annotated[
        list[str] | None,
        typer.Option("--point", metavar="NAME=X,Y", help="In its pixels. May be repeated."),
    ] = None,
    leave_out: Annotated[bool, typer.Option("--leave-out", help="Build without it.")] = False,
    same_as: Annotated[
        str | None, typer.Option(metavar="PHOTOGRAPH", help="It shows that one's person.")
    ] = None,
    not_same_as: Annotated[
        str | None, typer.Option(metavar="PHOTOGRAPH", help="It does not show that one's person.")
    ] = None,
    undo: Annotated[
        str | None,
        typer.Option(metavar="WHAT", help="points, leave-out, same-as, not-same-as or all."),
    ] = None,
) -> None:
    """Correct a photograph for the next build. With no option, show its points."""
    places = {name: _x_and_y(name, text) for name, text in pairs(points, "--point").items()}
    print(
        facespace.correct(
            study,
            photograph,
            points=places,
            leave_out=leave_out,
            same_as=same_as,
            not_same_as=not_same_as,
            undo=undo,
        )
    )


def _x_and_y(name: str, text: str) -> tuple[float, float]:
    try:
        x, y = map(float, re.split(r"[,;\s]+", text))
    except ValueError:
        raise FacespaceError(f"--point takes two numbers, as in {name}=670,1105.") from None
    return x, y


@app.command()
def landmarks(
    study: StudyArgument,
    source: Annotated[
        Path, typer.Option("--from", metavar="DIR", help=".tem or .pts files for a few faces.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write every face's .tem.")],
) -> None:
    """Carry templates from a few faces to all the others."""
    print(facespace.landmarks(study, source=source, out=out))
