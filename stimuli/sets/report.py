"""The stimulus report and its cue audit, which `build` writes and `facespace audit` renews."""

from collections.abc import Sequence
from pathlib import Path

from facespace.files.page import render_page
from facespace.files.writer import Draft
from facespace.stimuli.audit.of_build import build_verdicts
from facespace.stimuli.sets import cues
from facespace.stimuli.sets.manifest import Row, table_text
from facespace.stimuli.sets.rendering import RenderedFace
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.stored import Space
from facespace.stimuli.who import who_is_who
from facespace.study.cues import CUES, guessing_limit
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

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


def _people_with_several_faces(space: Space) -> dict[str, list[str]]:
    people = {}
    for person, rows in space.rows_of_person.items():
        if len(rows) > 1:
            people[person] = [space.names[row] for row in rows]
    return people


def write_report(
    draft: Draft, space: Space, faces: Sequence[RenderedFace], display_px: int | None
) -> list[Row]:
    """Add `report.html` and `cues.csv` to a draft of the study, and return the latter's rows."""
    conditions = cues.audit_rows([face.displayed_rows for face in faces])
    verdicts = build_verdicts(space, faces)
    for row, verdict in zip(conditions[-len(verdicts) :], verdicts, strict=True):
        evidence = " ".join(finding.evidence for finding in verdict.findings)
        row.update(verdict=verdict.sentence, evidence=evidence, remedy=verdict.remedy)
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
        verdicts=verdicts,
        who_is_who=who_is_who(space),
        people=_people_with_several_faces(space),
        cues=CUES,
        visibility=cues.VISIBILITY,
        chance=guessing_limit(len(faces)),
        display_px=display_px,
        labels=faces[0].captions,
        ranked=weakest_first,
    )
    draft.write("stimuli/report.html", page)
    return conditions
