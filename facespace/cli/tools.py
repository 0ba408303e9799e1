"""Commands that make new faces from a study's face space."""

from typing import Annotated

import typer

import facespace
from facespace.cli.common import OutOption, StudyArgument, app
from facespace.cli.label_options import FaceColumn, Labels, Where
from facespace.cli.parsing import numbers, whole_numbers
from facespace.errors import FacespaceError

END_HELP = "A face, the word average, or with --labels a group such as sex=male."
Faces = Annotated[
    list[str] | None, typer.Argument(metavar="FACE", help="Names.  [default: every face]")
]
Only = Annotated[
    str | None, typer.Option(metavar="shape|texture", help="Change just this.  [default: both]")
]
Towards = Annotated[
    str | None, typer.Option(metavar="VALUE|FACE", help="The positive direction, such as male.")
]
AwayFrom = Annotated[
    str | None, typer.Option("--from", metavar="VALUE|FACE", help="[default: all other values]")
]
DimensionColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The label. It may be a number, such as age.")
]
FacesOrAverages = Annotated[
    list[str] | None,
    typer.Argument(metavar="FACE", help="Names, or average.  [default: every face]"),
]


def _percentages(text: str, option: str) -> list[float]:
    return numbers(text, option, "percentages, as in 0,50")


def _optional_percentages(text: str | None, option: str) -> list[float] | None:
    return None if text is None else _percentages(text, option)


def _moves(items: list[str] | None, option: str) -> dict[int, list[float]]:
    """The distances along each component, in a repeatable option such as `--shape 2=-1,1`."""
    moves: dict[int, list[float]] = {}
    example = "a component and its distances, as in 2=-1,1"
    for item in items or []:
        number, equals, distances = item.partition("=")
        if not equals or not number.strip().isdecimal():
            raise FacespaceError(f"{option} takes {example}, not {item}.")
        moves.setdefault(int(number), []).extend(numbers(distances, option, example))
    return moves


@app.command()
def average(
    study: StudyArgument,
    faces: Faces = None,
    labels: Labels = None,
    where: Where = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="One average for each value.")
    ] = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Average faces, chosen by name or by label."""
    result = facespace.average(
        study=study,
        faces=faces or [],
        labels=labels,
        where=where or [],
        by=by,
        face_column=face_column,
        out=out,
    )
    print(result)


@app.command()
def morph(
    study: StudyArgument,
    first: Annotated[str, typer.Argument(metavar="FIRST", help=END_HELP)],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="The same, for the other end.")],
    steps: Annotated[int, typer.Option(help="Pictures, with both ends.")] = 11,
    shape: Annotated[
        str, typer.Option(metavar="FROM,TO", help="Percent of SECOND. One value holds it.")
    ] = "0,100",
    texture: Annotated[str, typer.Option(metavar="FROM,TO", help="As --shape.")] = "0,100",
    labels: Labels = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Make a continuum between two faces, and an animation."""
    result = facespace.morph(
        study=study,
        first=first,
        second=second,
        steps=steps,
        shape=_percentages(shape, "--shape"),
        texture=_percentages(texture, "--texture"),
        labels=labels,
        face_column=face_column,
        out=out,
    )
    print(result)


@app.command()
def caricature(
    study: StudyArgument,
    faces: Faces = None,
    percent: Annotated[
        str | None, typer.Option(metavar="P,P", help="-100 is the average.  [default: 50]")
    ] = None,
    anti: Annotated[
        bool, typer.Option("--anti", help="Anti-faces: the opposite shape, the average texture.")
    ] = False,
    only: Only = None,
    labels: Labels = None,
    where: Where = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Use the average of each face's group.")
    ] = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Make caricatures and anti-faces."""
    result = facespace.caricature(
        study=study,
        faces=faces or [],
        percent=_optional_percentages(percent, "--percent"),
        anti=anti,
        only=only,
        labels=labels,
        where=where or [],
        by=by,
        face_column=face_column,
        out=out,
    )
    print(result)


@app.command()
def transform(
    study: StudyArgument,
    faces: Faces = None,
    labels: Labels = None,
    towards: Towards = None,
    away_from: AwayFrom = None,
    column: DimensionColumn = None,
    percent: Annotated[
        str, typer.Option(metavar="P,P", help="Of the difference between the two ends.")
    ] = "-50,50",
    only: Only = None,
    where: Where = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Move faces along a dimension, such as masculinity or a smile."""
    result = facespace.transform(
        study=study,
        labels=labels,
        faces=faces or [],
        towards=towards,
        away_from=away_from,
        column=column,
        percent=_percentages(percent, "--percent"),
        only=only,
        where=where or [],
        face_column=face_column,
        out=out,
    )
    print(result)


@app.command()
def symmetrise(
    study: StudyArgument,
    faces: Faces = None,
    percent: Annotated[
        str, typer.Option(metavar="P,P", help="Of the way to symmetry. Below 0: away from it.")
    ] = "100",
    only: Only = None,
    labels: Labels = None,
    where: Where = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Make faces symmetric."""
    result = facespace.symmetrise(
        study=study,
        faces=faces or [],
        percent=_percentages(percent, "--percent"),
        only=only,
        labels=labels,
        where=where or [],
        face_column=face_column,
        out=out,
    )
    print(result)


@app.command()
def components(
    study: StudyArgument,
    faces: FacesOrAverages = None,
    shape: Annotated[
        str | None,
        typer.Option(metavar="N,N", help="Components of shape.  [default: 1,2 of each part]"),
    ] = None,
    texture: Annotated[
        str | None, typer.Option(metavar="N,N", help="Components of texture.")
    ] = None,
    sd: Annotated[
        str | None,
        typer.Option(metavar="SD,SD", help="The distances.  [default: 12, from 0.025 to 4]"),
    ] = None,
    labels: Labels = None,
    where: Where = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Move faces along single components, for the 1995 paper's thresholds."""
    result = facespace.components(
        study=study,
        faces=faces or [],
        shape=whole_numbers(shape, "--shape"),
        texture=whole_numbers(texture, "--texture"),
        sd=None if sd is None else numbers(sd, "--sd", "numbers, as in 0.5,1,2"),
        labels=labels,
        where=where or [],
        face_column=face_column,
        out=out,
    )
    print(result)


@app.command("random")
def random_faces(
    study: StudyArgument,
    count: Annotated[int, typer.Option(help="How many.")] = 20,
    seed: Annotated[int | None, typer.Option(help="[default: the study's]")] = None,
    spread: Annotated[float, typer.Option(help="1 varies as much as the study's faces.")] = 1,
    components: Annotated[int | None, typer.Option(help="Of each part.  [default: all]")] = None,
    out: OutOption = None,
) -> None:
    """Draw new faces at random from a study's space."""
    result = facespace.random_faces(
        study=study, count=count, seed=seed, spread=spread, components=components, out=out
    )
    print(result)


@app.command()
def mix(
    study: StudyArgument,
    faces: FacesOrAverages = None,
    k: Annotated[
        str | None, typer.Option(metavar="K,K", help="Start from a reconstruction by K components.")
    ] = None,
    second: Annotated[str | None, typer.Option(metavar="FACE", help=END_HELP)] = None,
    morph: Annotated[
        str | None, typer.Option(metavar="P,P", help="Percent of the way to --second.")
    ] = None,
    caricature: Annotated[
        str | None, typer.Option(metavar="P,P", help="Percent further from the average.")
    ] = None,
    transform: Annotated[
        str | None, typer.Option(metavar="P,P", help="Percent along a dimension.")
    ] = None,
    towards: Towards = None,
    away_from: AwayFrom = None,
    column: DimensionColumn = None,
    shape: Annotated[
        list[str] | None,
        typer.Option(metavar="N=SD,SD", help="Move along a component of shape. Repeatable."),
    ] = None,
    texture: Annotated[
        list[str] | None, typer.Option(metavar="N=SD,SD", help="The same, of texture.")
    ] = None,
    only: Only = None,
    labels: Labels = None,
    where: Where = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Morph, caricature, transform and move faces, all at once.

    With lists of amounts, each face is drawn at every combination of them.
    """
    result = facespace.mix(
        study=study,
        faces=faces or [],
        k=whole_numbers(k, "--k"),
        second=second,
        morph=_optional_percentages(morph, "--morph"),
        caricature=_optional_percentages(caricature, "--caricature"),
        transform=_optional_percentages(transform, "--transform"),
        towards=towards,
        away_from=away_from,
        column=column,
        shape=_moves(shape, "--shape"),
        texture=_moves(texture, "--texture"),
        only=only,
        labels=labels,
        where=where or [],
        face_column=face_column,
        out=out,
    )
    print(result)
