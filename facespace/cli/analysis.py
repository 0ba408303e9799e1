"""Commands that read trials: the report, the exports, and power."""

import gc
from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import OutOption, app
from facespace.cli.parsing import names, pairs

# Python's default of 700 spends a seventh of an analysis looking for garbage in fresh libraries.
OBJECTS_BETWEEN_COLLECTIONS = 200_000
SOURCE_HELP = (
    "A study folder, a table with a row a trial (CSV, TSV or .xlsx), or a folder of tables."
)
Source = Annotated[Path, typer.Argument(metavar="STUDY_OR_CSV", help=SOURCE_HELP)]
DataOption = Annotated[
    str | None,
    typer.Option(
        metavar="KIND", help="real, simulated or pilot.  [default: real if any, else simulated]"
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=YOURS",
        help="A table's own name for a column, as in rt=latency. Repeatable.",
    ),
]
UnitOption = Annotated[
    str | None, typer.Option(metavar="s|ms", help="The unit of a table's RTs.  [default: s]")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="An [analysis] setting, for this run only, as in rt_min_s=0.2 or "
        "exclude_subjects=S03,S17. Repeatable.",
    ),
]
BetweenOption = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="The columns that divide the subjects into groups."),
]
WithinOption = Annotated[
    list[str] | None,
    typer.Option(metavar="C,D", help="The columns of the factors that vary within each subject."),
]
MeasureOption = Annotated[
    list[str] | None,
    typer.Option(metavar="M,N", help="The columns to analyse, such as rt,correct or rating."),
]
ItemOption = Annotated[
    str | None, typer.Option(metavar="COL", help="The column that names the face.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(metavar="COL=VALUE", help="Use only the rows with this value. Repeatable."),
]
PsychometricOption = Annotated[
    str | None,
    typer.Option(metavar="COL", help="The numeric factor of psychometric functions."),
]


@app.command()
def analyse(
    source: Source,
    out: OutOption = None,
    between: BetweenOption = None,
    within: WithinOption = None,
    measure: MeasureOption = None,
    item: ItemOption = None,
    where: WhereOption = None,
    mixed: Annotated[
        bool, typer.Option("--mixed", help="Also fit mixed models, with subjects and items random.")
    ] = False,
    psychometric: PsychometricOption = None,
    data: DataOption = None,
    columns: ColumnOption = None,
    rt_unit: UnitOption = None,
    rules: SetOption = None,
) -> None:
    """Test the effects of the design, and write a report with text, tables and figures.

    A study needs no option. For a table, name its factors with --between and --within.
    """
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    results = facespace.analyse(
        source,
        out=out,
        data=data,
        columns=pairs(columns, "--column"),
        rt_unit=rt_unit,
        rules=pairs(rules, "--set"),
        between=names(between),
        within=names(within),
        measure=names(measure),
        item=item,
        where=where,
        psychometric=psychometric,
        mixed=mixed,
    )
    print(results)
    gc.freeze()  # Python then exits without a last search for garbage


@app.command()
def export(
    source: Source,
    out: OutOption = None,
    between: BetweenOption = None,
    within: WithinOption = None,
    measure: MeasureOption = None,
    item: ItemOption = None,
    where: WhereOption = None,
    psychometric: PsychometricOption = None,
    data: DataOption = None,
    columns: ColumnOption = None,
    rt_unit: UnitOption = None,
    rules: SetOption = None,
) -> None:
    """Write a tidy trial table, cell means for JASP and SPSS, and a BIDS data set."""
    exported = facespace.export(
        source,
        out=out,
        data=data,
        columns=pairs(columns, "--column"),
        rt_unit=rt_unit,
        rules=pairs(rules, "--set"),
        between=names(between),
        within=names(within),
        measure=names(measure),
        item=item,
        where=where,
        psychometric=psychometric,
    )
    print(exported)


@app.command()
def power(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="STUDY_OR_CSV",
            help="Earlier data, as for analyse. With --eta2, a study whose design to plan for.",
        ),
    ] = None,
    eta2: Annotated[
        float | None, typer.Option(help="A stated effect, as partial eta squared, such as 0.14.")
    ] = None,
    groups: Annotated[
        int | None, typer.Option(help="With --eta2: groups of subjects.  [default: 4]")
    ] = None,
    levels: Annotated[
        int | None, typer.Option(help="With --eta2: levels within subjects.  [default: 3]")
    ] = None,
    epsilon: Annotated[
        float | None, typer.Option(help="With --eta2: sphericity, up to 1.  [default: 1]")
    ] = None,
    target: Annotated[float, typer.Option(help="The power that is wanted.")] = 0.8,
    alpha: Annotated[float, typer.Option(help="The significance level.")] = 0.05,
    per_group: Annotated[int, typer.Option(help="Also give the power of this group size.")] = 6,
    between: BetweenOption = None,
    within: WithinOption = None,
    measure: MeasureOption = None,
    item: ItemOption = None,
    where: WhereOption = None,
    psychometric: PsychometricOption = None,
    data: DataOption = None,
    columns: ColumnOption = None,
    rt_unit: UnitOption = None,
    rules: SetOption = None,
) -> None:
    """Say how many subjects you need: from data, a stated effect, or the 1996 paper."""
    sizes = facespace.power(
        source,
        eta2=eta2,
        groups=groups,
        levels=levels,
        epsilon=epsilon,
        target=target,
        alpha=alpha,
        per_group=per_group,
        data=data,
        columns=pairs(columns, "--column"),
        rt_unit=rt_unit,
        rules=pairs(rules, "--set"),
        between=names(between),
        within=names(within),
        measure=names(measure),
        item=item,
        where=where,
        psychometric=psychometric,
    )
    print(sizes)
