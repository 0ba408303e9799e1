"""The options with which commands read a table of labels, and choose faces by it."""

from pathlib import Path
from typing import Annotated

import typer

LABELS_HELP = "A table with a row for each face (CSV, TSV or .xlsx)."
Labels = Annotated[Path | None, typer.Option(metavar="TABLE", help=LABELS_HELP)]
NeededLabels = Annotated[Path, typer.Option(metavar="TABLE", help=LABELS_HELP)]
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
