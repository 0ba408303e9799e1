"""`study.toml`: every setting of a study, validated, in a commented file that users may edit."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from textwrap import wrap
from typing import Any, Literal, TypeVar

import tomlkit
from pydantic import Field, ValidationError

from ..errors import FacespaceError
from ..files import read_text
from .analysis import AnalysisSettings
from .base import Section
from .experiment import ExperimentSettings
from .stimuli import StimulusSettings

S = TypeVar("S", bound=Section)


class Settings(Section):
    """The settings of one study. The defaults are those of Troje & Vetter (1996)."""

    format_version: Literal[1] = Field(default=1, description="Layout of this folder. Do not edit.")
    seed: int = Field(default=1996, ge=0, description="Decides every random choice in the study.")
    stimuli: StimulusSettings = StimulusSettings()
    experiment: ExperimentSettings = ExperimentSettings()
    analysis: AnalysisSettings = AnalysisSettings()


def validate(model: type[S], values: Mapping[str, Any], source: object) -> S:
    """`values` as a `model`, or an error that names `source` and each setting at fault."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = "\n".join(f"  {_explain(model, problem)}" for problem in error.errors())
        raise FacespaceError(f"Correct these settings in {source}:\n{problems}") from None


def _explain(model: type[Section], problem: Mapping[str, Any]) -> str:
    name = ".".join(str(part) for part in problem["loc"] if isinstance(part, str))
    if name == "format_version":
        return f"format_version {problem['input']!r} is unknown. Install a newer facespace."
    if problem["type"] == "extra_forbidden":
        guess = get_close_matches(name.lower(), _names(model), n=1, cutoff=0.5)
        return f"{name} is not a setting. " + (f"Is it {guess[0]}?" if guess else "Remove it.")
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{name}: {cause}" + ("" if isinstance(problem["input"], dict) else _given(problem))


def _given(problem: Mapping[str, Any]) -> str:
    return f" (given: {problem['input']!r})"


def _names(model: type[Section]) -> list[str]:
    names = list(model.model_fields)
    for name, field in model.model_fields.items():
        if isinstance(field.default, Section):
            names += [f"{name}.{inner}" for inner in _names(type(field.default))]
    return names


def _commented(section: Section, table: Any) -> Any:
    for name, value in section.model_dump(mode="json").items():
        if isinstance(inner := getattr(section, name), Section):
            table.add(
                name, _commented(inner, tomlkit.table().add(tomlkit.comment(inner.__doc__ or "")))
            )
            continue
        table.add(tomlkit.nl())
        for line in wrap(type(section).model_fields[name].description or "", 96):
            table.add(tomlkit.comment(line))
        table.add(name, "" if value is None else value)
    return table


def load(path: Path, **options: Any) -> tuple[Settings, str]:
    """The settings in `path` (defaults if it is missing) with `options` on top, and their text.

    An option is a top-level value, or a section's values as a dictionary; `None` means not
    given. The text keeps the user's comments and layout.
    """
    try:
        document: Any = (
            tomlkit.parse(read_text(path))
            if path.exists()
            else _commented(
                Settings(), tomlkit.document().add(tomlkit.comment(Settings.__doc__ or ""))
            )
        )
    except tomlkit.exceptions.TOMLKitError as error:
        raise FacespaceError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    validate(Settings, document.unwrap(), path)
    for name, value in options.items():
        if isinstance(value, dict):
            given = {key: item for key, item in value.items() if item is not None}
            document.setdefault(name, {}).update(given)
        elif value is not None:
            document[name] = value
    return validate(Settings, document.unwrap(), "the options"), tomlkit.dumps(document)
