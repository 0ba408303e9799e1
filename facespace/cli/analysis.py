"""Commands: analysis."""

from pathlib import Path
from typing import Annotated, Any

import typer

from facespace.cli.common import OutOption, app
from facespace.errors import FacespaceError

SOURCE_HELP = "A study folder, or a table with a row a trial (CSV, TSV or .xlsx)."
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
        metavar="OURS=YOURS", help="A table's own name for a column, as in rt=latency. Repeatable."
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


def _pairs(option: str, items: list[str] | None) -> dict[str, str]:
    pairs = {}
    for item in items or []:
        name, equals, value = item.partition("=")
        if not equals:
            raise FacespaceError(f"{option} {item} has no equals sign. Write: {option} NAME=VALUE")
        pairs[name.strip()] = value.strip()
    return pairs


def _reading(
    data: str | None, column: list[str] | None, rt_unit: str | None, rule: list[str] | None
) -> dict[str, Any]:
    """The options that say how to read the trials, as keyword arguments."""
    columns, rules = _pairs("--column", column), _pairs("--set", rule)
    return {"data": data, "columns": columns, "rt_unit": rt_unit, "rules": rules}


@app.command()
def analyse(
    source: Source,
    out: OutOption = None,
    data: DataOption = None,
    column: ColumnOption = None,
    rt_unit: UnitOption = None,
    rule: SetOption = None,
) -> None:
    """Run the MODE x QUALITY ANOVA, and write a report with text, tables and figures."""
    from facespace.analysis.analyse import analyse

    print(analyse(source, out=out, **_reading(data, column, rt_unit, rule)))


@app.command()
def export(
    source: Source,
    out: OutOption = None,
    data: DataOption = None,
    column: ColumnOption = None,
    rt_unit: UnitOption = None,
    rule: SetOption = None,
) -> None:
    """Write a tidy trial table, cell means for JASP and SPSS, and a BIDS data set."""
    from facespace.analysis.export.tables import export

    print(export(source, out=out, **_reading(data, column, rt_unit, rule)))


@app.command()
def power(
    source: Annotated[
        Path | None, typer.Argument(metavar="[STUDY_OR_CSV]", help=f"Earlier data. {SOURCE_HELP}")
    ] = None,
    eta2: Annotated[
        float | None, typer.Option(help="A stated effect, as partial eta squared, such as 0.14.")
    ] = None,
    groups: Annotated[int | None, typer.Option(help="With --eta2: modes.  [default: 4]")] = None,
    levels: Annotated[int | None, typer.Option(help="With --eta2: levels.  [default: 3]")] = None,
    epsilon: Annotated[
        float | None, typer.Option(help="With --eta2: sphericity, up to 1.  [default: 1]")
    ] = None,
    target: Annotated[float, typer.Option(help="The power that is wanted.")] = 0.8,
    alpha: Annotated[float, typer.Option(help="The significance level.")] = 0.05,
    per_group: Annotated[int, typer.Option(help="Also give the power of this group size.")] = 6,
    data: DataOption = None,
    column: ColumnOption = None,
    rt_unit: UnitOption = None,
    rule: SetOption = None,
) -> None:
    """Say how many subjects a group needs: from data, a stated effect, or the 1996 paper."""
    from facespace.analysis.models.power import power

    print(
        power(
            source,
            eta2=eta2,
            groups=groups,
            levels=levels,
            epsilon=epsilon,
            target=target,
            alpha=alpha,
            per_group=per_group,
            **_reading(data, column, rt_unit, rule),
        )
    )
