"""Commands that evaluate a study's face space, and make new faces from it."""

import re
from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import OutOption, StudyArgument, app, whole_numbers
from facespace.errors import FacespaceError

LABELS_HELP = "A table with a row for each face (CSV, TSV or .xlsx)."
END_HELP = "A face, the word average, or with --labels a group such as sex=male."
Faces = Annotated[
    list[str] | None, typer.Argument(metavar="[FACE]...", help="Names.  [default: every face]")
]
Labels = Annotated[Path | None, typer.Option(metavar="CSV", help=LABELS_HELP)]
NeededLabels = Annotated[Path, typer.Option(metavar="CSV", help=LABELS_HELP)]
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="The label.  [default: the one with two values]")
]
FaceColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of faces' names.  [default: found]")
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Only faces with this label, or A,B. Repeatable."),
]
Only = Annotated[
    str | None, typer.Option(metavar="shape|texture", help="Change just this.  [default: both]")
]


def _numbers(text: str, option: str, example: str) -> list[float]:
    """The numbers in an option such as `-50%,50%`. A pasted minus sign serves too."""
    parts = re.findall(r"[^,;%\s]+", text.replace("−", "-"))
    try:
        return [float(part) for part in parts]
    except ValueError:
        raise FacespaceError(f"{option} takes {example}, not {text}.") from None


def _percentages(text: str, option: str) -> list[float]:
    return _numbers(text, option, "percentages, as in 0,50")


@app.command()
def evaluate(
    study: StudyArgument,
    out: OutOption = None,
    labels: Labels = None,
    column: Column = None,
    face_column: FaceColumn = None,
    every_k: Annotated[
        bool, typer.Option("--every-k", help="Render every k in a large study too.")
    ] = False,
) -> None:
    """Measure reconstruction errors: the 1996 paper's Figure 5."""
    result = facespace.evaluate(
        study=study, out=out, labels=labels, column=column, face_column=face_column, every_k=every_k
    )
    print(result)


@app.command()
def classify(
    study: StudyArgument,
    labels: NeededLabels,
    out: OutOption = None,
    column: Column = None,
    where: Where = None,
    face_column: FaceColumn = None,
    components: Annotated[
        int | None, typer.Option(help="Even.  [default: 50, or a quarter of the faces]")
    ] = None,
    splits: Annotated[int | None, typer.Option(help="[default: 100, fewer if large]")] = None,
) -> None:
    """Classify faces by a label: the 1996 paper's section 4."""
    result = facespace.classify(
        study=study,
        labels=labels,
        out=out,
        column=column,
        where=where or [],
        face_column=face_column,
        components=components,
        splits=splits,
    )
    print(result)


@app.command()
def misalignment(
    out: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")],
    count: Annotated[int, typer.Option(help="Heads.")] = 200,
    splits: int = 100,
    seed: int = 1996,
) -> None:
    """Classify shifted and turned synthetic heads: Figure 7."""
    result = facespace.misalignment(out=out, count=count, splits=splits, seed=seed)
    print(result)


@app.command()
def encode(
    study: StudyArgument,
    photos: Annotated[Path, typer.Argument(metavar="PHOTOS", help="A photograph, or a folder.")],
    components: Annotated[
        str | None, typer.Option(metavar="K,K,K", help="Levels.  [default: the study's]")
    ] = None,
    out: OutOption = None,
) -> None:
    """Reconstruct new photographs from a study's components."""
    levels = whole_numbers(components, "--components")
    print(facespace.encode(study, photos, components=levels, out=out))


@app.command()
def sheets(
    study: StudyArgument,
    faces: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FACE]...", help="Two or more.  [default: four unlike faces]"),
    ] = None,
    components: Annotated[int | None, typer.Option(help="Of each part.  [default: 6]")] = None,
    out: OutOption = None,
) -> None:
    """Draw both papers' Figures 1 to 4 with a study's faces."""
    result = facespace.sheets(study=study, faces=faces or [], components=components, out=out)
    print(result)


@app.command()
def scores(
    study: StudyArgument,
    components: Annotated[int | None, typer.Option(help="Of each part.  [default: all]")] = None,
    labels: Labels = None,
    column: Column = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Write each face's component scores, and their distributions."""
    result = facespace.scores(
        study=study,
        components=components,
        labels=labels,
        column=column,
        face_column=face_column,
        out=out,
    )
    print(result)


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
    first: Annotated[str, typer.Argument(help=END_HELP)],
    second: Annotated[str, typer.Argument(help="The same, for the other end.")],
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
        percent=None if percent is None else _percentages(percent, "--percent"),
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
    labels: NeededLabels,
    faces: Faces = None,
    towards: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The positive direction, such as male.")
    ] = None,
    away_from: Annotated[
        str | None, typer.Option("--from", metavar="VALUE", help="[default: all other values]")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The label. It may be a number, such as age.")
    ] = None,
    percent: Annotated[
        str, typer.Option(metavar="P,P", help="Of the difference between the groups.")
    ] = "-50,50",
    only: Only = None,
    where: Where = None,
    face_column: FaceColumn = None,
    out: OutOption = None,
) -> None:
    """Move faces along a label's dimension, such as masculinity."""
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
    faces: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FACE]...", help="Names, or average.  [default: every face]"),
    ] = None,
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
        sd=None if sd is None else _numbers(sd, "--sd", "numbers, as in 0.5,1,2"),
        labels=labels,
        where=where or [],
        face_column=face_column,
        out=out,
    )
    print(result)


@app.command("random")
def random_faces(
    study: StudyArgument,
    count: int = 20,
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
def explore(
    study: StudyArgument,
    components: Annotated[int | None, typer.Option(help="Of each part.  [default: 8]")] = None,
    out: OutOption = None,
) -> None:
    """Write an offline page with sliders for the components."""
    result = facespace.explore(study=study, components=components, out=out)
    print(result)
