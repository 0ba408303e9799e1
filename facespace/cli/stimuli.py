"""Commands that make a study's stimuli, check them and correct them."""

from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import StudyArgument, app
from facespace.cli.messages import with_options
from facespace.cli.parsing import exactly, pairs, whole_numbers


@app.command()
def build(
    photos: Annotated[Path, typer.Argument(metavar="PHOTOS", help="A folder of frontal faces.")],
    study: StudyArgument,
    people: Annotated[
        str | None,
        typer.Option(metavar="TABLE|folders|auto", help="Who is who.  [default: auto]"),
    ] = None,
    components: Annotated[
        str | None,
        typer.Option(metavar="K,K,K", help="How many to reconstruct from.  [default: 5,15,98]"),
    ] = None,
    size: Annotated[
        int | None, typer.Option(help="Width and height, in pixels.  [default: 256]")
    ] = None,
    colour: Annotated[bool | None, typer.Option("--colour/--grey", help="[default: grey]")] = None,
    background: Annotated[
        int | None, typer.Option(help="The grey around the face, from 0 to 255.  [default: 0]")
    ] = None,
    mask: Annotated[
        str | None,
        typer.Option(
            metavar="face|oval|head|none", help="How much of the head to keep.  [default: face]"
        ),
    ] = None,
    match_luminance: Annotated[
        bool | None, typer.Option(help="Equate mean and contrast inside the mask.")
    ] = None,
    match_detail: Annotated[
        bool | None, typer.Option(help="Equate fine detail, so that sharpness is no cue.")
    ] = None,
    keep_head_size: Annotated[
        bool | None, typer.Option(help="For photographs from one distance.")
    ] = None,
    aligned: Annotated[
        bool | None, typer.Option(help="For faces that are already cut out: keep their framing.")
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
    places = {}
    for name, text in pairs(points, "--point").items():
        x, y = exactly(2, text, "--point", f"two numbers, as in {name}=670,1105")
        places[name] = (x, y)
    corrected = facespace.correct(
        study,
        photograph,
        points=places,
        leave_out=leave_out,
        same_as=same_as,
        not_same_as=not_same_as,
        undo=undo,
    )
    print(corrected)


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
    findings = facespace.audit(study, display_px=display_px)
    print(with_options(str(findings), command="build"))  # as the remedies are options of a build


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
