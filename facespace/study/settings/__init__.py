"""`study.toml`: every setting of a study, validated, in a commented file that users may edit."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from textwrap import wrap
from typing import Any, Literal, TypeVar

import tomlkit
from pydantic import Field, ValidationError

from facespace.errors import FacespaceError
from facespace.files.text import WESTERN, read_text
from facespace.study.settings.analysis import AnalysisSettings
from facespace.study.settings.base import Section
from facespace.study.settings.design import DesignSettings
from facespace.study.settings.experiment import ExperimentSettings
from facespace.study.settings.stimuli import StimulusSettings

S = TypeVar("S", bound=Section)

COMMENT_WIDTH = 96
# The paper's task has no use for these, so the file that `build` writes leaves them out.
NOT_FOR_THE_PAPER = (
    "design",
    "adaptor_first_s",
    "adaptor_top_up_s",
    "adaptor_scale",
    "low_text",
    "high_text",
    "trigger_port",
    "trigger_baud",
    "trigger_reset",
)
PAPER_ONLY = ("stimuli", "modes", "levels", "faces_per_block", "extent_deg")


class Settings(Section):
    """The settings of one study. The defaults are those of Troje & Vetter (1996)."""

    format_version: Literal[1, 2, 3] = Field(
        default=3, description="Layout of this folder. Do not edit."
    )
    seed: int = Field(default=1996, ge=0, description="Decides every random choice in the study.")
    stimuli: StimulusSettings = StimulusSettings()
    design: DesignSettings = DesignSettings()
    experiment: ExperimentSettings = ExperimentSettings()
    analysis: AnalysisSettings = AnalysisSettings()


def validate(model: type[S], values: Mapping[str, Any], file: Path | str | None = None) -> S:
    """`values` as a `model`, or an error that names each setting at fault, and their `file`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = "".join(f"\n  {_explain(model, problem)}" for problem in error.errors())
        place = f" in {file}" if file else ""
        raise FacespaceError(f"Correct these settings{place}:{problems}") from None


def _explain(model: type[Section], problem: Mapping[str, Any]) -> str:
    name = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if name == "format_version" and isinstance(problem["input"], str):
        return "format_version is a number. Remove the quotation marks around it."
    if name == "format_version":
        return f"format_version {problem['input']!r} is unknown. Install a newer facespace."
    if problem["type"] == "extra_forbidden":
        guesses = get_close_matches(name.lower(), _names(model), n=1, cutoff=0.5)
        remedy = f"Is it {guesses[0]}?" if guesses else "Remove it."
        return f"{name} is not a setting. {remedy}"
    cause = problem["msg"].removeprefix("Value error, ")
    is_about_a_whole_section = isinstance(problem["input"], dict)
    if is_about_a_whole_section:
        return f"{name}: {cause}" if name else cause
    return f"`{name}`: {cause} (given: {problem['input']!r})"


def _names(model: type[Section]) -> list[str]:
    names = list(model.model_fields)
    for name, field in model.model_fields.items():
        if isinstance(field.default, Section):
            names += [f"{name}.{inner}" for inner in _names(type(field.default))]
    return names


def _add_with_comments(section: Section, table: Any, leave_out: Collection[str]) -> None:
    """Fill a TOML table with a section's values, each under its description."""
    table.add(tomlkit.comment(section.__doc__ or ""))
    for name, value in unset_as_empty(section.model_dump(mode="json")).items():
        if name in leave_out:
            continue
        inner = getattr(section, name)
        if isinstance(inner, Section):
            inner_table = tomlkit.table()
            _add_with_comments(inner, inner_table, leave_out)
            table.add(name, inner_table)
            continue
        table.add(tomlkit.nl())
        for line in wrap(type(section).model_fields[name].description or "", COMMENT_WIDTH):
            table.add(tomlkit.comment(line))
        table.add(name, value)


def unset_as_empty(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as the file holds them. TOML has no null, so "" stands for one that is not set."""
    return {name: "" if value is None else value for name, value in values.items()}


def commented(settings: Settings, leave_out: Collection[str]) -> str:
    """The text of a new `study.toml`, without the sections and settings named in `leave_out`."""
    document = tomlkit.document()
    _add_with_comments(settings, document, leave_out)
    return tomlkit.dumps(document)


@cache
def _text_of_the_defaults() -> str:
    return commented(Settings(), NOT_FOR_THE_PAPER)


def _read(path: Path) -> str:
    """Release 1 took every file that is not Unicode for western, so its studies are read so."""
    try:
        return read_text(path)
    except FacespaceError:
        if b"format_version = 1" not in path.read_bytes():
            raise
        return path.read_text(WESTERN, errors="replace")


def load(path: Path, **options: Any) -> tuple[Settings, str]:
    """The settings in `path` (the paper's if it is missing) with `options` on top, and their text.

    An option is a top-level value, or a section's values as a dictionary; `None` means not
    given. The text keeps the user's comments and layout.
    """
    text = _read(path) if path.exists() else _text_of_the_defaults()
    try:
        document: Any = tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise FacespaceError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    validate(Settings, document.unwrap(), path)
    for name, value in options.items():
        if isinstance(value, dict):
            given = {key: item for key, item in value.items() if item is not None}
            document.setdefault(name, {}).update(given)
        elif value is not None:
            document[name] = value
    return validate(Settings, document.unwrap()), tomlkit.dumps(document)
