"""The study folder, where the three areas meet."""

import json
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any

from facespace.errors import FacespaceError
from facespace.files.drafts import STUDY_FILE, locked, recover
from facespace.files.ledger import checksum, file_checksum
from facespace.files.names import as_on_disk
from facespace.files.records import parse_records
from facespace.files.text import PathLike, read_text
from facespace.study.conditions import CONDITIONS_FILE, FIRST_ROW, ConditionsTable, own_design
from facespace.study.design import Design
from facespace.study.paper import built_levels, built_stimuli, paper_design
from facespace.study.settings import Settings, load
from facespace.study.settings.experiment import HARDWARE_SETTINGS, names_a_picture
from facespace.study.stimulus_set import MANIFEST, RESTORE, StimulusSet

FINGERPRINT_LENGTH = 16


class Study:
    """One study's folder. `Study.open` checks that it is one."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self.settings_file = self.folder / STUDY_FILE
        self.space = self.folder / "space"
        self.stimuli = self.folder / "stimuli"
        self.manifest_file = self.stimuli / MANIFEST
        self.conditions_file = self.stimuli / CONDITIONS_FILE
        self.report = self.folder / "report"

    @classmethod
    def open(cls, folder: PathLike) -> "Study":
        """The study in `folder`, once whatever a killed command left there has been undone."""
        study = cls(folder)
        study.recover()
        if not study.settings_file.is_file():
            raise FacespaceError(
                f"{folder} is not a study: it has no study.toml. "
                "Check the path, or make a study with facespace build or facespace new."
            )
        return study

    def recover(self) -> None:
        """Undo what killed commands left. Release 1 kept its drafts in each output folder."""
        recover(self.folder)
        for folder in (self.report, self.folder / "export", *self.folder.glob("tools/*/")):
            recover(folder)

    def locked(self) -> AbstractContextManager[None]:
        """Keep other facespace processes from claiming a slot or replacing the stimuli."""
        return locked(self.folder)

    @cached_property
    def settings(self) -> Settings:
        return load(self.settings_file)[0]

    @cached_property
    def stimulus_set(self) -> StimulusSet:
        return StimulusSet.read(self.stimuli)

    @property
    def has_own_design(self) -> bool:
        """Whether `facespace new` made it. Otherwise `build` did, and it has the paper's Design."""
        return self.settings.design.task is not None

    @cached_property
    def design(self) -> Design:
        if self.has_own_design:
            return own_design(self.conditions_table, self.settings.design)
        return paper_design(self.stimulus_set, self.settings)

    @cached_property
    def conditions_table(self) -> ConditionsTable:
        path = self.conditions_file
        rows = parse_records(read_text(path)) if path.is_file() else []
        if not rows:
            raise FacespaceError(f"{path} is missing or empty. {RESTORE}")
        return ConditionsTable(str(path), dict(enumerate(rows, FIRST_ROW)))

    @property
    def levels(self) -> list[int]:
        """The numbers of components that `build` made, in increasing order."""
        return built_levels(self.stimulus_set)

    @cached_property
    def background(self) -> int:
        """The screen's grey level: that of the stimuli as built, unless a setting names another."""
        if self.settings.experiment.background is not None:
            return self.settings.experiment.background
        return self.settings_as_built.get("background", self.settings.stimuli.background)

    @cached_property
    def _record_of_build(self) -> dict[str, Any]:
        try:
            return json.loads((self.space / "space.json").read_bytes())
        except (FileNotFoundError, ValueError):  # the stimuli were copied without it
            return {}

    @property
    def settings_as_built(self) -> dict[str, Any]:
        """The `[stimuli]` settings of the last build, which study.toml may no longer have."""
        return self._record_of_build.get("settings", {})

    @property
    def built_with(self) -> str:
        """The release of the last build. Up to 3.0.0, that was not recorded, and this is empty."""
        return self._record_of_build.get("release", "")

    @cached_property
    def text_pictures(self) -> dict[str, Path]:
        """The PNG files that stand in for texts, by the name of their setting."""
        pictures = {}
        for name, text in self.settings.experiment:
            is_text = name == "instructions" or name.endswith("_text")
            if is_text and names_a_picture(text):
                pictures[name] = as_on_disk(self.folder, text.strip())
        return pictures

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that a subject sees. Only sessions that share it are pooled."""
        further: dict[str, Any] = {
            name: file_checksum(path) if path.is_file() else None
            for name, path in self.text_pictures.items()
        }
        if "background" not in self.settings_as_built and self.settings.stimuli.background:
            further["background"] = self.settings.stimuli.background
        return self._digest(further)

    @cached_property
    def fingerprint_in_release_1(self) -> str:
        """The same digest, before it covered pictures that stand in for texts, and the screen."""
        return self._digest({})

    def _digest(self, further: dict[str, Any]) -> str:
        """Settings at their default are left out, so a release that adds one changes nothing."""
        settings = self.settings
        task = settings.experiment.model_dump(
            mode="json", exclude_defaults=True, exclude=HARDWARE_SETTINGS
        )
        stimuli: list[Any]
        if self.has_own_design:
            stimuli = [
                self.stimulus_set.checksums,
                list(self.conditions_table.rows.values()),
                settings.design.model_dump(mode="json", exclude_defaults=True),
            ]
        else:
            built = built_stimuli(self.stimulus_set)
            stimuli = sorted((s.face, s.mode, s.components or 0, s.sha256) for s in built)
        text = json.dumps([stimuli, settings.seed, task | further], sort_keys=True)
        return checksum(text.encode())[:FINGERPRINT_LENGTH]
