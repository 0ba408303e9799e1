"""`facespace build`: from a folder of photographs to a study's stimuli, whole or not at all."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from statistics import median
from typing import Any

from facespace import __version__
from facespace.errors import FacespaceError
from facespace.files.records import write_records
from facespace.files.text import PathLike, staged, write_atomic
from facespace.parallel import one_thread_each, parallel_map
from facespace.stimuli.matching.framing import Source, find_sources
from facespace.stimuli.matching.quality import DOUBTFUL_SHARE
from facespace.stimuli.matching.separation import levels_for, separate
from facespace.stimuli.sets import cues
from facespace.stimuli.sets.report import (
    contact_sheet,
    displayed_size,
    render_stimuli,
    write_report,
)
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study
from facespace.study.paper import MANIFEST_COLUMNS, MODES
from facespace.study.sessions import FOLDERS
from facespace.study.settings import load
from facespace.study.settings.stimuli import StimulusSettings

MAX_FACES = 3000
MAX_VALUES = 2_000_000_000  # faces x pixels x channels: 630 faces at 1024 px in colour
RENDERING_ONLY = {"components", "mask", "match_luminance"}  # these leave the space as it is


@dataclass(frozen=True)
class Built:
    """What a build made. `conditions` are the rows of `cues.csv`."""

    study: Study
    space: Space
    levels: tuple[int, ...]
    conditions: list[dict[str, Any]]
    reused: bool

    def __str__(self) -> str:
        record, count = self.space.record, len(self.space.names)
        lines = [f"Left out {file}: {reason}" for file, reason in record.excluded.items()]
        lines += [
            f"Check {a} and {b}: they may be one person. If so, remove one and build again."
            for a, b, _ in record.lookalikes
        ]
        typical = median(photograph.quality for photograph in record.photographs)
        lines += [
            f"Check {photograph.face}: its match is weak. The stimulus report shows it first."
            for photograph in record.photographs
            if photograph.quality < DOUBTFUL_SHARE * typical
        ]
        if self.reused:
            lines.append("The photographs are unchanged, so their correspondence was kept.")
        if record.settings.components is None and count < 100:
            lines.append(f"With {count} faces the top level is {self.levels[-1]}, not 98.")
        lines.append(f"Made {count * len(self.conditions):,} stimuli from {count} faces.")
        lines.append("Image error" + "".join(f"{k:>8}" for k in self.levels) + "  components")
        for mode in MODES:
            errors = (f"{row['error']:8.1%}" for row in self.conditions if row["mode"] == mode)
            lines.append(f"  {mode:9}" + "".join(errors))
        lines.append(f"Look at the stimuli in {self.study.stimuli / 'report.html'}")
        return "\n".join(lines)


@one_thread_each()
def build(photos: PathLike, study: PathLike, *, seed: int | None = None, **options: Any) -> Built:
    """Make or remake a study's stimuli. `options` are those of `[stimuli]` in `study.toml`."""
    photos, folder = Path(photos), Study(study)
    _check_folders(photos, folder)
    settings, text = load(folder.settings_file, seed=seed, stimuli=options)
    chosen = settings.stimuli
    sources = find_sources(photos)
    _check_size(photos, len(sources), chosen)
    sources, excluded, digest = _distinct(photos, sources, chosen)
    levels_for(len(sources), chosen, photos, excluded)

    kept = _reusable(folder, digest)
    space = kept or separate(photos, sources, excluded, chosen, digest)
    space = replace(space, record=space.record.model_copy(update={"settings": chosen}))
    levels = levels_for(len(space.names), chosen, photos, space.record.excluded)
    display_px = displayed_size(folder)
    with (
        ExitStack() as lock,
        staged(folder.space, replace=True) as space_draft,
        staged(folder.stimuli, replace=True) as draft,
    ):
        space.save(space_draft)
        faces = render_stimuli(space, levels, display_px, draft)
        columns = [*MANIFEST_COLUMNS, "mse", "error", *cues.MEASURES]
        write_records(draft / "manifest.csv", columns, (row for f in faces for row in f.rows))
        left_out = ({"file": file, "reason": why} for file, why in space.record.excluded.items())
        write_records(draft / "excluded.csv", ["file", "reason"], left_out)
        (draft / "contact_sheet.png").write_bytes(contact_sheet(space, faces))
        conditions = write_report(draft, space, faces, display_px)
        lock.enter_context(folder.locked())  # held until both drafts are in place
        _refuse_after_sessions(folder)
        write_atomic(folder.settings_file, text)
    return Built(Study(study), space, levels, conditions, kept is not None)


def _refuse_after_sessions(study: Study) -> None:
    if any((study.folder / FOLDERS["real"]).glob("[!.]*.[cj]s*")):
        raise FacespaceError(
            f"{study.folder} has real sessions, so its stimuli must stay as they are. "
            "Build into a new folder."
        )


def _check_folders(photos: Path, study: Study) -> None:
    """Refuse what would lose a user's files: a build replaces `space/` and `stimuli/` whole."""
    if not photos.is_dir():
        raise FacespaceError(f"{photos} is not a folder. Name the folder of photographs.")
    if study.folder.is_file():
        raise FacespaceError(f"{study.folder} is a file. Name a new folder for the study.")
    if photos.resolve() == study.folder.resolve() or Study(photos).settings_file.exists():
        raise FacespaceError(
            f"{photos} cannot be both the photographs and a study. Give the folder of "
            "photographs first, and then another folder for the study."
        )
    for own, sign in ((study.space, "space.json"), (study.stimuli, "manifest.csv")):
        is_ours = study.settings_file.exists() and any(
            path.exists() for path in (own / sign, study.space / "space.json")
        )
        if photos.resolve().is_relative_to(own.resolve()) or (any(own.glob("*")) and not is_ours):
            raise FacespaceError(
                f"A build would replace {own} and the files in it. Move or rename that folder, or "
                "name a new folder for the study."
            )
    _refuse_after_sessions(study)


def _check_size(photos: Path, count: int, settings: StimulusSettings) -> None:
    most = min(MAX_FACES, MAX_VALUES // settings.size**2 // (3 if settings.colour else 1))
    if count > most:
        raise FacespaceError(
            f"{photos} holds {count:,} photographs, and the limit at this size is {most:,}. "
            "Use fewer photographs, or smaller or grey stimuli."
        )


def _distinct(
    photos: Path, sources: Sequence[Source], settings: StimulusSettings
) -> tuple[list[Source], dict[Path, str], str]:
    """The sources without exact copies, those copies, and a digest of all that makes the space."""

    def digest(path: Path | None) -> str:
        with suppress(OSError), path.open("rb") if path else nullcontext(BytesIO()) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return str(path)  # it will be named as unreadable

    digests = parallel_map(lambda source: (digest(source.path), digest(source.template)), sources)
    names = {source.path: source.path.relative_to(photos).as_posix() for source in sources}
    first: dict[str, Path] = {}
    copies = {}
    for source, (own, _) in sorted(zip(sources, digests, strict=True), key=_shortest_name):
        if first.setdefault(own, source.path) != source.path:
            copies[source.path] = f"duplicate of {names[first[own]]}. Keep one of them."
    parts = (__version__, settings.model_dump(exclude=RENDERING_ONLY), [*names.values()], digests)
    total = hashlib.sha256(ascii(parts).encode()).hexdigest()
    return [source for source in sources if source.path not in copies], copies, total


def _shortest_name(item: tuple[Source, Any]) -> tuple[bool, int]:
    return not item[0].template, len(item[0].path.stem)


def _reusable(study: Study, digest: str) -> Space | None:
    with suppress(FacespaceError):
        if (space := open_space(study.folder)).record.source == digest:
            return space
    return None
