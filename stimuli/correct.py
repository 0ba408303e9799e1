"""`facespace correct`: recording in a study what its next build must know of a photograph."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.ledger import file_checksum
from facespace.files.text import PathLike, name_key
from facespace.files.writer import writing
from facespace.stimuli.build import refuse_to_change
from facespace.stimuli.photos import points as scheme
from facespace.stimuli.photos.corrections import (
    CORRECTIONS_FILE,
    Correction,
    Corrections,
    as_json,
    read_corrections,
)
from facespace.stimuli.photos.people import grouped
from facespace.stimuli.photos.sources import upright_size
from facespace.stimuli.review import Reviewed, Reviewer
from facespace.stimuli.space.stored import LeftOut, Photograph, Record, open_space
from facespace.study.folder import Study
from facespace.wording import some

Entry = Photograph | LeftOut
UNDOABLE = ("points", "leave_out", "same_as", "not_same_as")


def correct(
    study: PathLike,
    photograph: PathLike,
    *,
    points: Mapping[str, Sequence[float]] | None = None,
    leave_out: bool = False,
    same_as: PathLike | None = None,
    not_same_as: PathLike | None = None,
    undo: str | None = None,
) -> Reviewed:
    """Record a correction of one photograph, which the next build applies.

    It is kept in the study, and holds for the photograph's content under any name. The photograph
    is never changed. With no correction given, nothing is written.

    Parameters
    ----------
    study
        A built study that has no real session yet.
    photograph
        The path of a photograph of the last build, or its face's name. It may have been left out.
    points
        x and y, in the upright photograph's pixels, of any of: left_pupil, right_pupil, nose,
        left_mouth, right_mouth, left_cheek, right_cheek, left_jaw, right_jaw and chin. Left is the
        picture's. They join those given before. A photograph that was left out needs both pupils
        and both corners of the mouth.
    leave_out
        Build without this photograph.
    same_as
        Another photograph, which shows the same person.
    not_same_as
        Another photograph, which shows someone else, whatever the build finds.
    undo
        What to take back first: "points", "leave_out", "same_as", "not_same_as" or "all".

    Returns
    -------
    Reviewed
        The photograph as `review` now gives it.

    Examples
    --------
    >>> facespace.correct("study", "photos/anna.jpg", points={"chin": (670, 1105)})
    >>> facespace.correct("study", "anna_smiling", same_as="anna")
    >>> facespace.build("photos", "study")
    """
    opened = Study.open(study)
    other_photograph = same_as or not_same_as
    is_a_change = bool(points or leave_out or other_photograph or undo)
    if is_a_change:
        refuse_to_change(opened)
    if same_as and not_same_as:
        raise FacespaceError("Give `same_as` or `not_same_as`, one at a time.")
    undone = _undone_parts(undo)
    reviewer = Reviewer(open_space(study))
    record = reviewer.space.record
    entry = _find(record, read_corrections(opened), photograph)

    def changed_corrections() -> bytes:
        refuse_to_change(Study(study))
        corrections = read_corrections(opened)
        correction = _correction_for(entry, corrections)
        for part in undone:
            _undo(part, entry.sha256, corrections)
        if points:
            _add_points(correction, points, entry, reviewer.matched_points(entry))
        if leave_out:
            correction.leave_out = True
        if other_photograph:
            other = _find(record, corrections, other_photograph)
            _link(entry, other, corrections, are_one_person=bool(same_as))
        return as_json(corrections)

    if is_a_change:
        with writing(opened.folder, "correct", is_study=True) as draft:
            draft.update(CORRECTIONS_FILE, changed_corrections)
    return reviewer.reviewed(entry, read_corrections(opened))


def _undone_parts(undo: str | None) -> Sequence[str]:
    if undo is None:
        return ()
    part = undo.lower().replace("-", "_")
    if part not in (*UNDOABLE, "all"):
        raise FacespaceError(f"`undo` takes {', '.join(UNDOABLE)} or all, not {undo!r}.")
    return UNDOABLE if part == "all" else [part]


def _find(record: Record, corrections: Corrections, photograph: PathLike) -> Entry:
    """The build's entry for a file, by its content, or for a name."""
    entries = record.entries
    path = Path(photograph)
    if path.is_file():
        return _find_by_content(entries, path)
    wanted = name_key(path.as_posix())
    for entry in entries:
        if wanted in (name_key(entry.face), name_key(entry.file)):
            return entry
    same_name = [entry for entry in entries if name_key(Path(entry.file).name) == wanted]
    if len(same_name) == 1:
        return same_name[0]
    for sha256, correction in corrections.items():  # it has gone, and its correction can be undone
        if wanted == name_key(correction.file):
            return LeftOut(face=path.stem, file=correction.file, sha256=sha256)
    nearest = get_close_matches(path.name, [entry.file for entry in entries], n=3, cutoff=0)
    raise FacespaceError(
        f"{photograph} is no file, and no photograph of the last build. The nearest are "
        f"{some(nearest)}."
    )


def _find_by_content(entries: Sequence[Entry], path: Path) -> Entry:
    sha256 = file_checksum(path)
    for entry in entries:
        if entry.sha256 == sha256:
            return entry
    for entry in entries:  # an older release recorded only the name and the size
        has_that_name = name_key(path.resolve().as_posix()).endswith(name_key(f"/{entry.file}"))
        if not entry.sha256 and has_that_name and entry.size == upright_size(path):
            return entry.model_copy(update={"sha256": sha256})
    raise FacespaceError(
        f"{path} is not a photograph of the last build, or it has changed since. Build again, and "
        "then correct it."
    )


def _correction_for(entry: Entry, corrections: Corrections) -> Correction:
    if not entry.sha256:
        raise FacespaceError(
            f"The study does not know the content of {entry.file}. Give the path of that file, or "
            "build again first."
        )
    return corrections.setdefault(entry.sha256, Correction(file=entry.file))


def _undo(part: str, sha256: str, corrections: Corrections) -> None:
    correction = corrections[sha256]
    if part == "points":
        correction.points, correction.start = {}, None
    elif part == "leave_out":
        correction.leave_out = False
    else:
        for other in list(getattr(correction, part)):
            _unlink(sha256, other, corrections)


def _add_points(
    correction: Correction, given: Mapping[str, object], entry: Entry, matched: scheme.Points
) -> None:
    if entry.size is None:
        raise FacespaceError(f"{entry.file} cannot take `points`: the last build did not read it.")
    points = correction.points | scheme.parsed(given, entry.size)
    # Points that the user has left alone are no evidence, but a face needs its eyes and mouth.
    essential = {name: matched[name] for name in scheme.ESSENTIAL if name in matched}
    fault = scheme.why_no_face(essential | points)
    if fault:
        raise FacespaceError(f"The `points` make no face in {entry.file}: {fault}.")
    correction.points = points
    correction.start = scheme.pupils_and_mouth(essential | points)


def _unlink(first: str, second: str, corrections: Corrections) -> None:
    """Forget what was said of a pair, which both of its corrections hold."""
    for sha256, other in ((first, second), (second, first)):
        if sha256 in corrections:
            correction = corrections[sha256]
            correction.same_as = [key for key in correction.same_as if key != other]
            correction.not_same_as = [key for key in correction.not_same_as if key != other]


def _link(first: Entry, second: Entry, corrections: Corrections, *, are_one_person: bool) -> None:
    if first.sha256 and first.sha256 == second.sha256:
        raise FacespaceError(f"{first.file} and {second.file} are one photograph. Name another.")
    _unlink(first.sha256, second.sha256, corrections)
    for entry, other in ((first, second), (second, first)):
        correction = _correction_for(entry, corrections)
        links = correction.same_as if are_one_person else correction.not_same_as
        links.append(other.sha256)

    together = [(key, other) for key in corrections for other in corrections[key].same_as]
    person_of = grouped(list(corrections), together)
    for key, correction in corrections.items():
        for other_key in correction.not_same_as:
            if person_of[key] == person_of.get(other_key):
                raise FacespaceError(
                    f"By your corrections, {correction.file} and {corrections[other_key].file} "
                    "would be both one person and two. Take one of those back with `undo`."
                )
