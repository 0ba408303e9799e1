"""The application object, and the arguments that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from facespace.cli.jobs import CommandsByJob
from facespace.errors import FacespaceError

app = typer.Typer(
    cls=CommandsByJob,
    help="Face stimuli from photographs, experiments that show them, and their analysis. "
    "New here? Try facespace app. Each command has its own --help.",
    context_settings={"terminal_width": 100, "help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
OutOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write.  [default: inside the study]")
]


def whole_numbers(text: str | None, option: str) -> list[int] | None:
    """The numbers in an option such as `5,15,98`."""
    try:
        return None if text is None else [int(part) for part in re.findall(r"[^,;\s]+", text)]
    except ValueError:
        raise FacespaceError(f"{option} takes whole numbers, as in 5,15,98, not {text}.") from None


def names(text: str | None) -> list[str] | None:
    """The names in an option such as `group,orientation`."""
    if text is None:
        return None
    return [name.strip() for name in text.split(",") if name.strip()]


def pairs(items: list[str] | None, option: str) -> dict[str, str]:
    """The values of a repeatable option such as `--set NAME=VALUE`, by name."""
    values = {}
    for item in items or []:
        name, equals, value = item.partition("=")
        if not equals:
            raise FacespaceError(f"{option} {item} has no equals sign. Write: {option} NAME=VALUE")
        values[name.strip()] = value.strip()
    return values
