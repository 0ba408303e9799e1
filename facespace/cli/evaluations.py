"""Commands that evaluate a study's face space."""

from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import OutOption, StudyArgument, app
from facespace.cli.label_options import Column, FaceColumn, Labels, NeededLabels, Where
from facespace.cli.parsing import whole_numbers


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
    splits: Annotated[int, typer.Option(help="Into halves, to learn from and to test on.")] = 100,
    seed: Annotated[int, typer.Option(help="Another seed gives other heads.")] = 1996,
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
        typer.Argument(metavar="FACE", help="Two or more.  [default: four unlike faces]"),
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
