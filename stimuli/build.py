"""`facespace build`: from a folder of photographs to a study's stimuli, whole or not at all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from facespace import __version__
from facespace.errors import FacespaceError
from facespace.files.drafts import STUDY_FILE
from facespace.files.ledger import checksum
from facespace.files.text import PathLike
from facespace.files.writer import Draft, writing
from facespace.parallel import in_background, one_thread_each, parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.built import Built
from facespace.stimuli.matching.memory import MEMORY_FILE, Memory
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
from facespace.stimuli.who import check_levels, with_people
from facespace.study.folder import Study
from facespace.study.sessions import has_real_sessions
from facespace.study.settings import load
from facespace.study.settings.stimuli import StimulusSettings

MAX_FACES = 3000
MAX_VALUES = 2_000_000_000  # faces x pixels x channels: 635 faces at 1024 px in colour
# These leave the space as it is, and so does a change between the masks "face" and "oval".
RENDERING_ONLY = {"components", "people", "mask", "match_luminance", "match_detail"}


def build(
    photos: PathLike,
    study: PathLike,
    *,
    people: PathLike | None = None,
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
        A folder of two or more frontal photographs. Subfolders are searched too.
    study
        The folder to make, or a study that has no real session yet.
    people
        Who is who: a table with the columns face and person, or "folders" if each folder is one
        person. Default: "auto", which goes by the likeness of the skin.
    components
        Increasing numbers of principal components, of at most N-2 for N people with a face each.
        Default, and if empty: 5, 15, 98, or no reconstructions for under 18 faces.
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
    people_setting, people_table = _people_option(people)
    options = {
        "people": people_setting,
        "components": "" if components is not None and len(components) == 0 else components,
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
        return _build(Path(photos), Study(study), seed, options, people_table)


def _people_option(people: PathLike | None) -> tuple[str | None, Path | None]:
    """The setting for `study.toml`, and the table if one is named. Its path is never stored."""
    if people is None:
        return None, None
    if str(people).lower() in ("auto", "folders", "table"):
        return str(people).lower(), None
    return "table", Path(people)


def _build(
    photos: Path, study: Study, seed: int | None, options: dict[str, Any], people_table: Path | None
) -> Built:
    def settings_now() -> tuple[StimulusSettings, str]:
        """The options on top of `study.toml` as it is now, and that file's new text."""
        refuse_to_change(Study(study.folder))
        settings, text = load(study.settings_file, seed=seed, stimuli=options)
        return settings.stimuli, text

    study.recover()
    _check_folders(photos, study)
    settings, _ = settings_now()
    found = find_photographs(photos)
    _check_size(photos, len(found.sources), settings)
    stored = _stored_space(study)
    given_people, table_notes = _given_people(photos, found, settings, people_table, stored)
    corrections = read_corrections(study)

    memory = Memory.read(study.space)
    space, reused = _space(photos, found, corrections, settings, stored, memory)
    as_told = {"settings": settings, "corrections": corrections, "given_people": given_people}
    space = replace(space, record=with_people(space.record.model_copy(update=as_told)))
    levels = settings.levels_for(space.most_components)
    check_levels(space, levels)
    with writing(study.folder, "build", is_study=True) as draft:
        with in_background(lambda: _write_space(draft, study, space, memory)) as space_written:
            conditions = write_paper_set(draft, space, levels, displayed_size(study))
            space_written.result()
        # Meanwhile, someone may have edited the settings or begun a session.
        draft.update(STUDY_FILE, lambda: settings_now()[1])

    built_study = Study(study.folder)
    notes = [*table_notes, *draft.notes, *stale_tool_outputs(built_study, space)]
    if built_study.settings.stimuli != settings:
        notes.append(f"[stimuli] in {STUDY_FILE} was edited meanwhile. Build again to apply that.")
    return Built(built_study, space, levels, conditions, reused, notes)


def _write_space(draft: Draft, study: Study, space: Space, memory: Memory) -> None:
    for name, content in chain(space.files(), [(MEMORY_FILE, memory.as_file())]):
        draft.write(f"{study.space.name}/{name}", content)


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


def _given_people(
    photos: Path, found: Found, settings: StimulusSettings, table: Path | None, stored: Space | None
) -> tuple[dict[str, str], list[str]]:
    """The person of each face for which the user has named one, and notes on their table."""
    if settings.people == "auto":
        return {}, []
    from facespace.stimuli.sets import people_files  # here, as pandas is slow to load

    if settings.people == "folders":
        return people_files.people_in_folders(photos, found.sources), []
    if table is not None:
        return people_files.people_in_table(table, [source.name for source in found.sources])
    if stored is None or stored.settings.people != "table":
        raise FacespaceError(
            "The study holds no table of who is who. Name its file with `people`, or do without "
            "one: `people='auto'`."
        )
    return stored.record.given_people, []


def _space(
    photos: Path,
    everything: Found,
    corrections: Corrections,
    settings: StimulusSettings,
    stored: Space | None,
    memory: Memory,
) -> tuple[Space, bool]:
    """The photographs' face space, and whether it is the `stored` one."""
    checksum_of = checksums(everything.sources)
    digest = _digest(photos, everything, checksum_of, settings, corrections)
    distinct = without_copies(everything, checksum_of, photos)
    found = with_corrections(distinct, checksum_of, corrections)
    check_enough(len(found.sources), settings, photos, found.passed_over)

    if stored is not None and stored.record.source == digest:
        excluded = {photos / file: reason for file, reason in stored.record.excluded.items()}
        check_enough(len(stored.names), settings, photos, excluded)
        return stored, True
    space = separate(photos, found.sources, found.passed_over, settings, digest, memory)
    space.record.left_out = _left_out(photos, distinct.sources, checksum_of, space)
    return space, False


def _left_out(
    photos: Path, distinct: Sequence[Source], checksum_of: dict[Path, str], space: Space
) -> list[LeftOut]:
    """The photographs that gave no face. Exact copies are none: they cannot be corrected."""
    used = set(space.names)

    def entry(source: Source) -> LeftOut:
        return LeftOut(
            face=source.name,
            file=relative_name(source.path, photos),
            sha256=checksum_of.get(source.path, ""),
            size=upright_size(source.path),
        )

    return parallel_map(entry, [source for source in distinct if source.name not in used])


def _check_size(photos: Path, photographs: int, settings: StimulusSettings) -> None:
    channels = 3 if settings.colour else 1
    if settings.whole_head:  # a texture then holds the coverage too, and perhaps a background
        channels += 1 + (channels if settings.mask == "none" else 0)
    most = min(MAX_FACES, MAX_VALUES // (settings.size**2 * channels))
    if photographs > most:
        raise FacespaceError(
            f"{photos} holds {photographs:,} photographs, and the limit at this size is {most:,}. "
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
