"""The audit of a build's stimuli: each mode and level against the originals."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from facespace.errors import FacespaceError
from facespace.stimuli.audit import findings
from facespace.stimuli.audit.verdicts import ANSWER, IDENTITY, Adviser, Verdict
from facespace.stimuli.audit.visibility import in_steps
from facespace.stimuli.sets.rendering import RenderedFace
from facespace.stimuli.sets.writer import made_from
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.reconstructions import for_each_face
from facespace.stimuli.space.stored import Space
from facespace.study.folder import Study
from facespace.study.paper import built_stimuli
from facespace.study.stimulus_set import RESTORE
from facespace.wording import count


def measure_stored(study: Study, space: Space, display_px: int | None) -> list[RenderedFace]:
    """Measure the files that subjects see. Faces are drawn again only for their masks."""
    stimuli = {
        (each.face, each.mode, each.components): each for each in built_stimuli(study.stimulus_set)
    }
    errors = {row["file"]: float(row["error"]) for row in study.stimulus_set.rows}
    size = space.settings.size

    def measure(index: int, drawn: list[Picture]) -> RenderedFace:
        pictures, rows = [], []
        for picture in drawn:
            stimulus = stimuli.get((space.names[index], picture.mode, picture.components))
            if stimulus is None:
                raise FacespaceError(f"{study.manifest_file} has been edited. {RESTORE}")
            image = _stored_image(study.stimuli / stimulus.file, picture.image.shape)
            pictures.append(replace(picture, image=image))
            error = errors[stimulus.file]
            rows.append({"mode": picture.mode, "components": picture.components, "error": error})
        return RenderedFace.of(pictures, rows, display_px or size)

    return for_each_face(space, study.levels, measure, "Measuring stimuli")


def _stored_image(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    """OpenCV reads a build's own files faster than the reader of users' images."""
    mode = cv2.IMREAD_COLOR_RGB if len(shape) == 3 else cv2.IMREAD_GRAYSCALE
    has_content = path.is_file() and path.stat().st_size > 0
    image = cv2.imdecode(np.fromfile(path, np.uint8), mode) if has_content else None
    if image is None or image.shape != shape:
        raise FacespaceError(f"{path} is missing, damaged or of another size. {RESTORE}")
    return image


def build_verdicts(space: Space, faces: Sequence[RenderedFace]) -> list[Verdict]:
    """With no reconstructions, there is one verdict: on how the originals differ."""
    adviser = Adviser.for_finish(made_from(space)["finish"])
    background = {"background": space.settings.background}
    conditions = []
    for rows in zip(*(face.displayed_rows for face in faces), strict=True):
        conditions.append(in_steps([row | background for row in rows]))
    originals, *reconstructions = conditions
    if not reconstructions:
        name = f"All {count(len(faces), 'original')}"
        return [adviser.verdict(name, findings.among(originals, space.names), IDENTITY)]
    verdicts = []
    for name, others in zip(faces[0].captions[1:], reconstructions, strict=True):
        found = findings.in_pairs(originals, others, "The original")
        verdicts.append(adviser.verdict(name, found, ANSWER))
    return verdicts
