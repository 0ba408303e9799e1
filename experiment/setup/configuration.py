"""`facespace configure`: a study's design in words, and changes to its settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from facespace.errors import FacespaceError
from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.description import describe
from facespace.experiment.lab.texts import Texts
from facespace.experiment.sessions.slots import active
from facespace.files.text import PathLike
from facespace.files.writer import writing
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions
from facespace.study.settings import PAPER_ONLY, Settings, load, unset_as_empty, validate
from facespace.study.settings.analysis import AnalysisSettings
from facespace.study.settings.experiment import HARDWARE_SETTINGS, ExperimentSettings
from facespace.wording import count, some

RULES = set(AnalysisSettings.model_fields)
FREE_TO_CHANGE = RULES | HARDWARE_SETTINGS  # no subject sees these


class ChangedMeanwhile(FacespaceError):
    """Saving its `setting` would overwrite an edit that the caller has not seen."""


@dataclass(frozen=True)
class Configuration:
    """A study's `settings`, the names of those that were `changed`, and its design in words."""

    settings: Settings
    changed: list[str]
    description: str

    def __str__(self) -> str:
        saved = f"Saved {some(self.changed)} in study.toml." if self.changed else ""
        return "\n\n".join(part for part in (self.description, saved) if part)


def configure(
    study: PathLike,
    settings: Mapping[str, Any] | None = None,
    *,
    expected: Mapping[str, Any] | None = None,
) -> Configuration:
    """Save settings in a study's `study.toml`, with its comments kept, and describe its design.

    Once a real subject has started, only the exclusion rules and the trigger port's settings may
    change, unless every such subject is withdrawn.

    Parameters
    ----------
    study
        The study's folder.
    settings
        Values of `seed`, and of `[experiment]` and `[analysis]` settings, by their plain names.
        None or "" unsets one. With no settings, nothing is changed.
    expected
        The values from which an editor started. If the file has another one for a setting that is
        to change, somebody has changed it meanwhile, and nothing is saved.

    Returns
    -------
    Configuration
        It prints the design in words, and has the `settings` and the names of those `changed`.

    Examples
    --------
    >>> facespace.configure("study", {"exposure_s": 0.2, "rt_min_s": 0.15}).changed
    ['exposure_s', 'rt_min_s']
    """
    opened = Study.open(study)
    if not settings:
        return Configuration(opened.settings, [], in_words(opened))

    with opened.locked():  # no subject starts, and nobody else saves, between check and write
        present = Study(study)
        edited = with_settings(present, settings)
        before, after = _by_name(present.settings), _by_name(edited.settings)
        changes = {name: value for name, value in after.items() if value != before[name]}
        _refuse_lost_edits(changes, before, expected or {})
        description = ""
        if not changes.keys() <= RULES:  # a study that was shared without its stimuli has rules
            _refuse_changes_in_mid_study(present, changes)
            texts = Texts(edited)  # which refuses a missing picture
            if "instructions" in changes:
                texts.refuse_blank_instructions(edited.background)
            description = in_words(edited)
        if changes:
            with writing(present.folder, "configure", adds=True, is_study=True) as draft:
                draft.update(present.settings_file.name, lambda: _text(present, changes))
    return Configuration(edited.settings, list(changes), description)


def with_settings(study: Study, settings: Mapping[str, Any]) -> Study:
    """The study as it would be with these settings. No file is changed."""
    for name in settings:
        if name in PAPER_ONLY and name != "extent_deg" and study.has_own_design:
            raise FacespaceError(
                f"`{name}` is a setting of the 1996 experiment, and {study.folder} has a design "
                "of its own. Leave it out."
            )
    values = study.settings.model_dump()
    for name, value in _in_sections(settings).items():
        values[name] = values[name] | value if isinstance(value, dict) else value
    edited = Study(study.folder)
    edited.settings = validate(Settings, values)
    return edited


def is_fixed(study: Study) -> bool:
    """Whether subjects have seen the study as it now is, so that none of that may change."""
    return any(s.info.fingerprint == study.fingerprint for s in active(read_sessions(study)))


def has_experiment(study: Study) -> bool:
    """A build of very few faces makes a space for the face tools, but no stimuli to show."""
    if not study.settings_file.is_file():
        return False
    if study.has_own_design:
        return True
    return study.manifest_file.is_file() and bool(study.levels)


def in_words(study: Study) -> str:
    """The study's design, its trials and its likely length."""
    return describe(Plan(study.design, study.settings.seed), study.settings.experiment)


def _by_name(settings: Settings) -> dict[str, Any]:
    return {"seed": settings.seed, **dict(settings.experiment), **dict(settings.analysis)}


def _in_sections(settings: Mapping[str, Any]) -> dict[str, Any]:
    """An unknown name goes with `[experiment]`, whose check then suggests the right one."""
    sections: dict[str, Any] = {}
    for name, value in settings.items():
        if name == "seed":
            sections[name] = value
        else:
            sections.setdefault("analysis" if name in RULES else "experiment", {})[name] = value
    return sections


def _text(study: Study, changes: Mapping[str, Any]) -> str:
    _, text = load(study.settings_file, **_in_sections(unset_as_empty(changes)))
    return text


def _refuse_lost_edits(
    changes: Mapping[str, Any], present: Mapping[str, Any], expected: Mapping[str, Any]
) -> None:
    for name in changes:
        if name in expected and expected[name] != present[name]:
            now = "is now not set" if present[name] is None else f"is now {present[name]!r}"
            raise ChangedMeanwhile(
                f"`{name}` was changed elsewhere meanwhile, and {now}. Nothing was saved. "
                "To put yours in its place, save again."
            )


def _refuse_changes_in_mid_study(study: Study, changes: Mapping[str, Any]) -> None:
    """A change back to what the subjects saw is allowed, as it mends a slip in the file."""
    sessions = active(read_sessions(study))
    if not sessions:
        return
    first = sessions[0].info
    names = ExperimentSettings.model_fields
    known = {name: value for name, value in first.settings.items() if name in names}
    seen = {"seed": first.seed, **dict(validate(ExperimentSettings, known, sessions[0].path))}
    refused = [
        f"`{name}`"
        for name, value in changes.items()
        if name not in FREE_TO_CHANGE and value != seen[name]
    ]
    if refused:
        raise FacespaceError(
            f"{some(refused)} must stay, as {count(len(sessions), 'subject')} started with the "
            "present design. Nothing was saved. Make a new experiment for the change, or first "
            "withdraw every subject."
        )
