"""Commands that evaluate a study's face space, and make new faces from it."""

import re
from pathlib import Path
from typing import Annotated, Any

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


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, with lists of percentages as numbers."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"percent", "shape", "texture"}:
        text = given[name]
        try:
            given[name] = [float(part) for part in re.findall(r"[^,;%\s]+", text.replace("−", "-"))]
        except ValueError:
            raise FacespaceError(f"--{name} takes percentages, as in 0,50, not {text}.") from None
    return given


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
    print(facespace.evaluate(**_given(locals())))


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
    print(facespace.classify(**_given(locals())))


@app.command()
def misalignment(
    out: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")],
    count: Annotated[int, typer.Option(help="Heads.")] = 200,
    splits: int = 100,
    seed: int = 1996,
) -> None:
    """Classify shifted and turned synthetic heads: Figure 7."""
    print(facespace.misalignment(**_given(locals())))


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
    print(facespace.sheets(**_given(locals())))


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
    print(facespace.scores(**_given(locals())))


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
    print(facespace.average(**_given(locals())))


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
    print(facespace.morph(**_given(locals())))


@app.command()
def caricature(
    study: StudyArgument,
    faces: Faces = None,
    percent: Annotated[
        str | None, typer.Option(metavar="P,P", help="-100 is the average.  [default: 50]")
    ] = None,
    anti: Annotated[bool, typer.Option("--anti", help="Anti-faces: -200 percent.")] = False,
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
    print(facespace.caricature(**_given(locals())))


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
    print(facespace.transform(**_given(locals())))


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
    print(facespace.symmetrise(**_given(locals())))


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
    print(facespace.random_faces(**_given(locals())))


@app.command()
def explore(
    study: StudyArgument,
    components: Annotated[int | None, typer.Option(help="Of each part.  [default: 8]")] = None,
    out: OutOption = None,
) -> None:
    """Write an offline page with sliders for the components."""
    print(facespace.explore(**_given(locals())))
