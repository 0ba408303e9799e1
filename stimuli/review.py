"""`facespace.review`: how the last build fared with each photograph, weakest first."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facespace.files.text import PathLike
from facespace.stimuli.matching.landmarks import to_photograph
from facespace.stimuli.matching.places import places_for_correcting, points_of_the_average
from facespace.stimuli.matching.quality import Standard
from facespace.stimuli.photos.corrections import Correction, Corrections, read_corrections
from facespace.stimuli.photos.points import MEANINGS, as_array, first_guess, moved_to
from facespace.stimuli.space import frame, heads
from facespace.stimuli.space.frame import Point
from facespace.stimuli.space.images import decode
from facespace.stimuli.space.masks import edge_of
from facespace.stimuli.space.stored import LeftOut, Photograph, Space, open_space
from facespace.study.folder import Study
from facespace.wording import count, some

STATUSES = ("left out", "weak", "good")
VERDICTS = {
    "good": "The face is matched well.",
    "weak": "The match is weak. If the outline or a point is off, move the points.",
}


@dataclass(frozen=True)
class Reviewed:
    """One photograph. Places are x and y in its upright pixels, from the top left.

    `outline`, `person` and `verdict` are those of the last build. `points`, `leave_out`, `same_as`
    and `not_same_as` follow the corrections as they are now, and `is_pending` says that these await
    a build.
    """

    face: str
    file: str  # relative to the folder of photographs
    sha256: str  # empty if the file could not be read, or an older release built the study
    size: tuple[int, int] | None  # None if it is no image
    status: Literal["good", "weak", "left out"]
    verdict: str
    quality: float | None
    person: str | None
    same_person: list[str]  # that person's other faces
    outline: list[Point]  # empty if it was left out
    points: dict[str, Point]  # of a photograph that was left out, only a guess
    given_points: dict[str, Point]  # those that the user has placed
    leave_out: bool
    same_as: list[str]  # files
    not_same_as: list[str]
    is_pending: bool

    def __str__(self) -> str:
        lines = [f"{self.file}: {self.verdict}"]
        if self.same_person:
            lines.append(f"It was built as one person with {some(self.same_person)}.")
        if self.outline or self.given_points:
            for name, (x, y) in self.points.items():
                if name in self.given_points:
                    lines.append(f"  {name}={x:.0f},{y:.0f} (yours)")
                elif self.outline:
                    lines.append(f"  {name}={x:.0f},{y:.0f}")
        if self.leave_out:
            lines.append("You have left it out.")
        if self.same_as:
            lines.append(f"You have said that it shows the person of {some(self.same_as)}.")
        if self.not_same_as:
            lines.append(f"You have said that it is not the person of {some(self.not_same_as)}.")
        if self.is_pending:
            lines.append("Build again to apply the change.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Review:
    """Every photograph of a build: those left out, and then the others from the weakest up.

    `other_files` says why templates and other files were not used. `meanings` says where each of
    the named points belongs.
    """

    photographs: list[Reviewed]
    other_files: dict[str, str]
    meanings: dict[str, str]

    @property
    def is_pending(self) -> bool:
        """Whether any correction awaits a build."""
        return any(photograph.is_pending for photograph in self.photographs)

    def __str__(self) -> str:
        lines = [f"{each.file}: {each.verdict}" for each in self.photographs]
        lines.append(f"{count(len(self.photographs), 'photograph')}, weakest first.")
        return "\n".join(lines)


def review(study: PathLike) -> Review:
    """Give each photograph's verdict, person, outline and points. Nothing is written.

    Parameters
    ----------
    study
        The folder that `build` made.

    Returns
    -------
    Review
        Its `photographs` come weakest first, after those that were left out.

    Examples
    --------
    >>> weakest = facespace.review("study").photographs[0]
    >>> weakest.file, weakest.status, weakest.points["chin"]
    ('anna.jpg', 'weak', (671.2, 1104.8))
    """
    reviewer = Reviewer(open_space(study))
    corrections = read_corrections(Study(study))
    record = reviewer.space.record
    weakest_first = sorted(record.photographs, key=lambda photograph: photograph.quality)
    entries: list[Photograph | LeftOut] = [*record.left_out, *weakest_first]
    files = {entry.file for entry in entries}
    other_files = {file: why for file, why in record.excluded.items() if file not in files}
    photographs = [reviewer.reviewed(entry, corrections) for entry in entries]
    photographs.sort(key=lambda each: STATUSES.index(each.status))  # a poor cut-out is weak too
    return Review(photographs, other_files, dict(MEANINGS))


class Reviewer:
    """What the reviews of one space's photographs share."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._outline = _outline_of_the_face(space)
        from_face_frame = heads.FROM_FACE_FRAME if space.head else np.eye(3)
        places = space.record.places
        if not places:  # older releases stored them only if a face was corrected
            panel = np.array([decode(texture) for texture in space.panel])
            outline = frame.apply(np.linalg.inv(from_face_frame), self._outline)
            aligned = space.settings.aligned
            places = places_for_correcting(points_of_the_average(panel, aligned), outline, aligned)
        self._places = moved_to(places, frame.apply(from_face_frame, as_array(places)))
        self._standard = Standard([each.quality for each in space.record.photographs])
        self._row_of = {name: row for row, name in enumerate(space.names)}

    def matched_points(self, entry: Photograph | LeftOut) -> dict[str, Point]:
        """Where the build put the named points. A photograph that it left out has none."""
        if isinstance(entry, LeftOut):
            return {}
        places = to_photograph(self.space, self._row_of[entry.face], as_array(self._places))
        return moved_to(self._places, places)

    def reviewed(self, entry: Photograph | LeftOut, corrections: Corrections) -> Reviewed:
        now = _correction_of(entry, corrections)
        as_built = _correction_of(entry, self.space.record.corrections)
        status: Literal["good", "weak", "left out"]
        if isinstance(entry, LeftOut):
            reason = self.space.record.excluded.get(entry.file, "it has gone or changed.")
            status, verdict = "left out", f"Left out: {reason}"
            quality, person, same_person, outline = None, None, [], []
            points = first_guess(entry.size) if entry.size else {}
        else:
            row, quality = self._row_of[entry.face], entry.quality
            status = "weak" if self._standard.is_weak(quality) else "good"
            verdict, person = VERDICTS[status], self.space.people[row]
            if entry.doubt:
                verdict = entry.doubt if status == "good" else f"{verdict} {entry.doubt}"
                status = "weak"
            rows = self.space.rows_of_person[person]
            same_person = [self.space.names[other] for other in rows if other != row]
            outline = [(x, y) for x, y in to_photograph(self.space, row, self._outline).tolist()]
            points = self.matched_points(entry)
        return Reviewed(
            face=entry.face,
            file=entry.file,
            sha256=entry.sha256,
            size=entry.size,
            status=status,
            verdict=verdict,
            quality=quality,
            person=person,
            same_person=same_person,
            outline=outline,
            points=points | now.points,
            given_points=now.points,
            leave_out=now.leave_out,
            same_as=[corrections[key].file for key in now.same_as if key in corrections],
            not_same_as=[corrections[key].file for key in now.not_same_as if key in corrections],
            is_pending=now != as_built,
        )


def _outline_of_the_face(space: Space) -> np.ndarray:
    """Points (n, 2) of the reference, with its mouth closed."""
    if space.head:
        return edge_of(space.head.face_mask(frame.SIZE))
    if space.mouth:
        return space.mouth.in_textures.closed(edge_of(space.mask))[0]
    return edge_of(space.mask)


def _correction_of(entry: Photograph | LeftOut, corrections: Corrections) -> Correction:
    """What was said of a photograph, under the name that it has in this build."""
    correction = corrections.get(entry.sha256)
    if not entry.sha256:  # an older release recorded only the name
        correction = next((each for each in corrections.values() if each.file == entry.file), None)
    if correction is None:
        return Correction(file=entry.file)
    return correction.model_copy(update={"file": entry.file})
