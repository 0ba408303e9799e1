"""The study folder, where the three areas meet."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import settings
from .errors import FacespaceError
from .files import PathLike, read_text
from .records import parse_records

ORIG = "ORIG"
MODES = ("TEX", "SHP", "BTH", "PIX")
MANIFEST_COLUMNS = ("face", "mode", "components", "file", "sha256")
LOCK_WAIT_S = 30


@dataclass(frozen=True)
class Stimulus:
    """One row of the manifest. `file` is relative to `stimuli/`; ORIG has no `components`."""

    face: str
    mode: str
    components: int | None
    file: str
    sha256: str


class Study:
    """One study's folder. `Study.open` checks that it is one."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self.settings_file = self.folder / "study.toml"
        self.space = self.folder / "space"
        self.stimuli = self.folder / "stimuli"
        self.manifest_file = self.stimuli / "manifest.csv"
        self.report = self.folder / "report"

    @classmethod
    def open(cls, folder: PathLike) -> "Study":
        study = cls(folder)
        if not study.settings_file.is_file():
            raise FacespaceError(
                f"{folder} is not a study: it has no study.toml. "
                "Check the path, or make a study with: facespace build PHOTOS STUDY"
            )
        return study

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.load(self.settings_file)[0]

    @cached_property
    def manifest(self) -> list[Stimulus]:
        try:
            rows = parse_records(read_text(self.manifest_file))
            cells = ([row[name] for name in MANIFEST_COLUMNS] for row in rows)
            return [Stimulus(f, m, int(k) if k else None, p, h) for f, m, k, p, h in cells]
        except (FileNotFoundError, KeyError, ValueError):
            raise FacespaceError(
                f"{self.manifest_file} is missing or has been edited. Restore it from a backup "
                "or, if no subject has been run, build the study again."
            ) from None

    @property
    def levels(self) -> list[int]:
        """The component levels that were built, in increasing order."""
        return sorted({s.components for s in self.manifest if s.components is not None})

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the stimuli and the design. Only sessions that share it are pooled.

        Settings at their default are left out, so a release that adds one changes nothing.
        """
        stimuli = sorted((s.face, s.mode, s.components or 0, s.sha256) for s in self.manifest)
        design = self.settings.experiment.model_dump(mode="json", exclude_defaults=True)
        text = json.dumps([stimuli, self.settings.seed, design], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other facespace processes from claiming a slot or replacing the stimuli."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.folder / ".lock", timeout=LOCK_WAIT_S):
                yield
        except Timeout:
            raise FacespaceError(
                f"Another facespace command is changing {self.folder}. Try again when it is done."
            ) from None
