"""`facespace build`: from a folder of photographs to a study's stimuli, whole or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from typing import Any

from facespace import __version__
from facespace.errors import FacespaceError
from facespace.files.drafts import STUDY_FILE
from facespace.files.ledger import checksum
from facespace.files.text import PathLike
from facespace.files.writer import writing
from facespace.parallel import one_thread_each, parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.matching.quality import DOUBTFUL_SHARE
from facespace.stimuli.matching.separation import check_enough, separate
from facespace.stimuli.photos.corrections import Corrections, as_json, read_corrections
from facespace.stimuli.photos.sources import (
    Found,
    Source,
    checksums,
    find_photographs,
    relative_name,
    upright_size,
    with_corrections,
    without_copies,
)
from facespace.stimuli.sets.paper_set import write_paper_set
from facespace.stimuli.sets.report import displayed_size
from facespace.stimuli.sets.writer import stale_tool_outputs
from facespace.stimuli.space.stored import LeftOut, Space, open_space
from facespace.stimuli.who import with_people
from facespace.study.folder import Study
from facespace.study.paper import MODES
from facespace.study.sessions import has_real_sessions
from facespace.study.settings import load
from facespace.study.settings.stimuli import PAPER_LEVELS, StimulusSettings

MAX_FACES = 3000
MAX_VALUES = 2_000_000_000  # faces x pixels x channels: 635 faces at 1024 px in colour
# These leave the space as it is, and so does a change between the masks "face" and "oval".
RENDERING_ONLY = {"components", "mask", "match_luminance", "match_detail"}


@dataclass(frozen=True)
class Built:
    """What a build made.

    `conditions` are the rows of `cues.csv`. `reused` says that the correspondence was kept from the
    last build. `notes` name older outputs that are now stale, and any files that were moved aside.
    """

    study: Study
    space: Space
    levels: tuple[int, ...]
    conditions: list[dict[str, Any]]
    reused: bool
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        faces, top_level = len(self.space.names), self.levels[-1]
        lines = [*self._doubts(), *self.notes]
        if self.reused:
            lines.append("The photographs are unchanged, so their correspondence was kept.")
        if self.space.settings.components is None and top_level != PAPER_LEVELS[-1]:
            lines.append(
                f"With {faces} faces the top level is {top_level}, not {PAPER_LEVELS[-1]}."
            )
        lines.append(f"Made {faces * len(self.conditions):,} stimuli from {faces} faces.")
        lines += self._error_table()
        lines.append(f"Look at the stimuli in {self.study.stimuli / 'report.html'}")
        return "\n".join(lines)

    def _doubts(self) -> list[str]:
        record = self.space.record
        lines = [f"Left out {file}: {reason}" for file, reason in record.excluded.items()]
        for first, second, _ in record.lookalikes:
            lines.append(
                f"Check {first} and {second}: they may be one person. If so, remove one and build "
                "again."
            )
        present = {photograph.sha256 for photograph in (*record.photographs, *record.left_out)}
        for sha256, correction in record.corrections.items():
            if sha256 not in present:
                lines.append(
                    f"Your correction of {correction.file} was not applied: that photograph has "
                    "gone or changed."
                )
        typical_quality = median(photograph.quality for photograph in record.photographs)
        for photograph in record.photographs:
            if photograph.quality < DOUBTFUL_SHARE * typical_quality:
                lines.append(
                    f"Check {photograph.face}: its match is weak. The stimulus report shows it "
                    "first."
                )
            if photograph.doubt:
                lines.append(f"Check {photograph.face}. {photograph.doubt}")
        return lines

    def _error_table(self) -> list[str]:
        header = "".join(f"{level:>8}" for level in self.levels)
        lines = [f"Image error{header}  components"]
        for mode in MODES:
            errors = [f"{row['error']:8.1%}" for row in self.conditions if row["mode"] == mode]
            lines.append(f"  {mode:9}{''.join(errors)}")
        return lines


def build(
    photos: PathLike,
    study: PathLike,
    *,
    components: Sequence[int] | None = None,
    size: int | None = None,
    colour: bool | None = None,
    background: int | None = None,
    mask: str | None = None,
    match_luminance: bool | None = None,
    match_detail: bool | None = None,
    keep_head_size: bool | None = None,
    aligned: bool | None = None,
    centre: bool | None = None,
    seed: int | None = None,
    progress: ProgressCallback | None = None,
) -> Built:
    """Make or remake a study's stimuli from photographs.

    Options are recorded in the study's `study.toml`. One that is not given keeps its value there,
    which for a new study is the default named below.

    Parameters
    ----------
    photos
        A folder of frontal photographs, one of each person. Subfolders are searched too.
    study
        The folder to make, or a study that has no real session yet.
    components
        Increasing numbers of principal components, of at most N-2 for N faces. Default: 5, 15, 98.
    size
        Width and height in pixels: even, from 64 to 2048. Default: 256.
    colour
        Make RGB stimuli. Default: grey.
    background
        The grey level around the face, from 0 to 255. Default: 0.
    mask
        "face", the default, follows each outline. "oval" is one window for every image.
        "head" keeps hair, ears and neck, and "none" the photograph's background too.
    match_luminance
        Give every image the same mean and SD inside its mask.
    match_detail
        Give every image the same fine detail, so that sharpness is no cue.
    keep_head_size
        Keep differences in head size, for sets shot at one distance.
    aligned
        The images are already cut out and framed: keep their framing.
    centre
        With `aligned`, centre each face by its centroid.
    seed
        Decides the experiment's random choices. The stimuli need none. Default: 1996.
    progress
        Called as the job goes on. It may raise `Cancelled`.

    Returns
    -------
    Built
        The `study`, its face `space`, the `levels`, and each condition's mean error and cues.

    Examples
    --------
    >>> built = facespace.build("photos", "study", components=[5, 15], size=128)
    >>> built.levels
    (5, 15)
    """
    options = {
        "components": components,
        "size": size,
        "colour": colour,
        "background": background,
        "mask": mask,
        "match_luminance": match_luminance,
        "match_detail": match_detail,
        "keep_head_size": keep_head_size,
        "aligned": aligned,
        "centre": centre,
    }
    with reporting_to(progress), one_thread_each():
        return _build(Path(photos), Study(study), seed, options)


def _build(photos: Path, study: Study, seed: int | None, options: dict[str, Any]) -> Built:
    def settings_now() -> tuple[StimulusSettings, str]:
        """The options on top of `study.toml` as it is now, and that file's new text."""
        refuse_to_change(Study(study.folder))
        settings, text = load(study.settings_file, seed=seed, stimuli=options)
        return settings.stimuli, text

    study.recover()
    _check_folders(photos, study)
    settings, _ = settings_now()
    space, reused = _space(photos, study, settings)
    levels = settings.levels_for(len(space.names))
    with writing(study.folder, "build", is_study=True) as draft:
        for name, content in space.files():
            draft.write(f"{study.space.name}/{name}", content)
        conditions = write_paper_set(draft, space, levels, displayed_size(study))
        # Meanwhile, someone may have edited the settings or begun a session.
        draft.update(STUDY_FILE, lambda: settings_now()[1])

    built_study = Study(study.folder)
    notes = [*draft.notes, *stale_tool_outputs(built_study, space)]
    if built_study.settings.stimuli != settings:
        notes.append(f"[stimuli] in {STUDY_FILE} was edited meanwhile. Build again to apply that.")
    return Built(built_study, space, levels, conditions, reused, notes)


def _check_folders(photos: Path, study: Study) -> None:
    if not photos.is_dir():
        raise FacespaceError(f"{photos} is not a folder. Name the folder of photographs.")
    if study.folder.is_file():
        raise FacespaceError(f"{study.folder} is a file. Name a new folder for the study.")
    if photos.resolve() == study.folder.resolve() or Study(photos).settings_file.exists():
        raise FacespaceError(
            f"{photos} cannot be both the photographs and a study. Give the folder of "
            "photographs first, and then another folder for the study."
        )
    for output in (study.space, study.stimuli):
        if photos.resolve().is_relative_to(output.resolve()):
            raise FacespaceError(
                f"A build writes to {output}, so the photographs cannot be in there. Move or "
                "rename that folder, or name a new folder for the study."
            )


def refuse_to_change(study: Study) -> None:
    """Some studies' stimuli must stay as they are."""
    if study.has_own_design:
        raise FacespaceError(
            f"{study.folder} has its own design, whose images a build would replace. "
            "Build into a new folder."
        )
    if has_real_sessions(study):
        raise FacespaceError(
            f"{study.folder} has real sessions, so its stimuli must stay as they are. "
            "Build into a new folder."
        )


def _space(photos: Path, study: Study, settings: StimulusSettings) -> tuple[Space, bool]:
    """The photographs' face space, and whether its correspondence is the one that the study had."""
    everything = find_photographs(photos)
    _check_size(photos, len(everything.sources), settings)
    checksum_of = checksums(everything.sources)
    corrections = read_corrections(study)
    digest = _digest(photos, everything, checksum_of, settings, corrections)
    found = without_copies(everything, checksum_of, photos)
    found = with_corrections(found, checksum_of, corrections)
    check_enough(len(found.sources), settings, photos, found.passed_over)

    space = _stored_space(study)
    reused = space is not None and space.record.source == digest
    if space is None or not reused:
        space = separate(photos, found.sources, found.passed_over, settings, digest)
        space.record.left_out = _left_out(photos, everything, checksum_of, space)
    else:
        excluded = {photos / file: reason for file, reason in space.record.excluded.items()}
        check_enough(len(space.names), settings, photos, excluded)
    record = space.record.model_copy(update={"settings": settings, "corrections": corrections})
    return replace(space, record=with_people(record)), reused


def _left_out(
    photos: Path, found: Found, checksum_of: dict[Path, str], space: Space
) -> list[LeftOut]:
    """The photographs that gave no face. Exact copies are none: they cannot be corrected."""
    distinct = without_copies(found, checksum_of, photos).sources
    used = set(space.names)

    def entry(source: Source) -> LeftOut:
        return LeftOut(
            face=source.name,
            file=relative_name(source.path, photos),
            sha256=checksum_of.get(source.path, ""),
            size=upright_size(source.path),
        )

    return parallel_map(entry, [source for source in distinct if source.name not in used])


def _check_size(photos: Path, count: int, settings: StimulusSettings) -> None:
    channels = 3 if settings.colour else 1
    if settings.whole_head:  # a texture then holds the coverage too, and perhaps a background
        channels += 1 + (channels if settings.mask == "none" else 0)
    most = min(MAX_FACES, MAX_VALUES // (settings.size**2 * channels))
    if count > most:
        raise FacespaceError(
            f"{photos} holds {count:,} photographs, and the limit at this size is {most:,}. "
            "Use fewer photographs, or smaller or grey stimuli."
        )


def _digest(
    photos: Path,
    found: Found,
    checksum_of: dict[Path, str],
    settings: StimulusSettings,
    corrections: Corrections,
) -> str:
    """A digest of all that makes a space, and its list of the files that were left out."""
    used = {relative_name(path, photos): digest for path, digest in checksum_of.items()}
    unused = {relative_name(path, photos): reason for path, reason in found.passed_over.items()}
    names = [source.name for source in found.sources]
    options = settings.model_dump(exclude=RENDERING_ONLY)
    if settings.whole_head:
        options["mask"] = settings.mask
    parts = [__version__, options, names, used, sorted(unused.items()), as_json(corrections)]
    return checksum(ascii(parts).encode())


def _stored_space(study: Study) -> Space | None:
    try:
        return open_space(study.folder)
    except FacespaceError:
        return None
