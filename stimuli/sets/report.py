"""The stimulus report and its cue audit, which `build` writes and `facespace audit` renews."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from facespace.errors import check_range
from facespace.files.page import render_page
from facespace.files.text import PathLike
from facespace.files.writer import Draft, earlier_output, writing
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.sets import cues
from facespace.stimuli.sets.manifest import Row, table_text
from facespace.stimuli.sets.rendering import RenderedFace, render_faces
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.cues import CUES, guessing_limit
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

MIN_DISPLAY_PX, MAX_DISPLAY_PX = 32, 2048
REFERENCE_PX = 256


def displayed_size(study: Study) -> int | None:
    """The images' size on the screen in the latest real session, or else the latest pilot."""
    for kind in ("real", "pilot"):
        infos = [session.info for session in read_sessions(study, kind)]
        infos.sort(key=lambda info: info.started)
        sizes = [info.display.image_px for info in infos if info.display]
        if sizes:
            return sizes[-1]
    return None


def write_report(
    draft: Draft, space: Space, faces: Sequence[RenderedFace], display_px: int | None
) -> list[Row]:
    """Add `report.html` and `cues.csv` to a draft of the study, and return the latter's rows."""
    conditions = cues.audit_rows([face.displayed_rows for face in faces])
    columns = list(conditions[-1])  # the first row, ORIG's, has no choices
    draft.write("stimuli/cues.csv", table_text(columns, conditions))

    entries = zip(space.record.photographs, space.views, faces, strict=True)
    weakest_first = sorted(entries, key=lambda entry: entry[0].quality)
    reference = resized(space.renderer.render(space.average), REFERENCE_PX)
    page = render_page(
        Path(__file__).with_name("report.html"),
        record=space.record,
        reference=encode(reference),
        conditions=conditions,
        cues=CUES,
        visibility=cues.VISIBILITY,
        chance=guessing_limit(len(faces)),
        display_px=display_px,
        labels=faces[0].captions,
        ranked=weakest_first,
    )
    draft.write("stimuli/report.html", page)
    return conditions


@dataclass(frozen=True)
class Audit:
    """`conditions` are the rows of `cues.csv`, measured at `size_px`. `report` is the page."""

    conditions: list[Row]
    size_px: int
    report: Path
    notes: list[str]

    def __str__(self) -> str:
        lines = [f"Cues measured at {self.size_px} px.", f"Stimulus report: {self.report}"]
        return "\n".join([*self.notes, *lines])


def audit(
    study: PathLike, *, display_px: int | None = None, progress: ProgressCallback | None = None
) -> Audit:
    """Write the stimulus report again, with its cues measured at the size that subjects saw.

    Parameters
    ----------
    study : path
        A built study. Its stimuli do not change.
    display_px : int, optional
        The images' size on the screen. By default, that of the latest session or pilot.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Audit
        The `conditions` of `cues.csv`, their `size_px`, and the path of the `report`.

    Examples
    --------
    >>> facespace.audit("study", display_px=512).conditions[1]["sharpness_picked"]
    """
    opened = Study.open(study)
    space = open_space(study)
    if display_px is None:
        display_px = displayed_size(opened)
    if display_px is not None:
        check_range("display_px", display_px, MIN_DISPLAY_PX, MAX_DISPLAY_PX)
    source = earlier_output(study, "build").source
    with reporting_to(progress), writing(study, "build", adds=True, source=source) as draft:
        faces = render_faces(space, opened.levels, display_px)
        conditions = write_report(draft, space, faces, display_px)
    size_px = display_px or space.settings.size
    return Audit(conditions, size_px, opened.stimuli / "report.html", draft.notes)
