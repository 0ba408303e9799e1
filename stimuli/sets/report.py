"""Rendering a study's stimuli, with their measures, contact sheet and report."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facespace.distance import mean_squared_error
from facespace.errors import FacespaceError
from facespace.files.page import render_page
from facespace.files.records import write_records
from facespace.files.text import PathLike, write_atomic
from facespace.stimuli.sets import cues
from facespace.stimuli.space.images import encode, resized, sheet
from facespace.stimuli.space.reconstructions import Picture, finishing, for_each_face
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

TILE = 128  # pixels of a picture in the report
SHEET_PIXELS = 24_000_000  # at most, so that any viewer opens the contact sheet
MAX_DISPLAY_PX = 2048


@dataclass(frozen=True)
class Rendered:
    """One face's manifest rows, the same at the displayed size, and its pictures in small."""

    rows: list[dict[str, Any]]
    displayed: list[dict[str, Any]]
    strip: bytes
    tiles: list[np.ndarray]


def displayed_size(study: Study) -> int | None:
    """The images' size on the screen in the latest real session, or else the latest pilot."""
    for kind in ("real", "pilot"):
        infos = sorted((s.info for s in read_sessions(study, kind)), key=lambda info: info.started)
        if sizes := [info.display.image_px for info in infos if info.display]:
            return sizes[-1]
    return None


def _as_displayed(picture: Picture, size: int) -> Picture:
    image = Image.fromarray(picture.image).resize((size, size), Image.Resampling.LANCZOS)
    return replace(picture, image=np.asarray(image), alpha=resized(picture.alpha, size))


def render_stimuli(
    space: Space, levels: Sequence[int], display_px: int | None, folder: Path | None = None
) -> list[Rendered]:
    """Render and measure every stimulus. With a `folder`, write the PNG files there."""
    finish = finishing(space)
    variance = space.pixel_variance
    tile = min(TILE, int((SHEET_PIXELS / len(space.names) / (2 + 4 * len(levels))) ** 0.5))
    tile = 64 if 64 < tile < TILE else tile

    def use(index: int, raw: list[Picture]) -> Rendered:
        name, pictures = space.names[index], [finish(picture) for picture in raw]
        rows = []
        for picture, plain, measures in zip(pictures, raw, cues.measure(pictures), strict=True):
            mode, k = picture.mode, picture.components
            mse = mean_squared_error(plain.image, raw[0].image)
            row = {"face": name, "mode": mode, "components": k}
            rows.append(row | {"mse": round(mse, 4), "error": round(mse / variance, 5)} | measures)
            if folder:
                content, file = encode(picture.image), f"{mode}/{name}_{mode}{k or ''}.png"
                (folder / mode).mkdir(exist_ok=True)
                (folder / file).write_bytes(content)
                rows[-1] |= {"file": file, "sha256": hashlib.sha256(content).hexdigest()}
        displayed = rows
        if display_px:
            shown = [_as_displayed(picture, display_px) for picture in pictures]
            displayed = [row | own for row, own in zip(rows, cues.measure(shown), strict=True)]
        small = [resized(picture.image, TILE) for picture in pictures]
        strip = encode(np.hstack([image[:, 12:-12] for image in small]), ".jpg")
        return Rendered(rows, displayed, strip, [resized(image, tile) for image in small])

    return for_each_face(space, levels, use, "Rendering stimuli")


def _conditions(face: Rendered) -> list[str]:
    return [f"{row['mode']} {row['components'] or ''}".strip() for row in face.rows]


def contact_sheet(space: Space, faces: Sequence[Rendered]) -> bytes:
    """Every stimulus: a row per face, in enough panels to be about square."""
    length = -(-len(faces) // max(1, round((len(faces) / (len(faces[0].tiles) + 1)) ** 0.5)))
    panels = [
        sheet(
            [face.tiles for face in faces[i : i + length]],
            _conditions(faces[0]) if len(faces[0].tiles[0]) >= 48 else (),
            space.names[i : i + length],
        )
        for i in range(0, len(faces), length)
    ]
    panels[-1] = np.vstack(
        [
            panels[-1],
            np.zeros_like(
                panels[-1], shape=(len(panels[0]) - len(panels[-1]), *panels[-1].shape[1:])
            ),
        ]
    )
    return encode(np.hstack(panels))


def write_report(
    folder: Path, space: Space, faces: Sequence[Rendered], display_px: int | None
) -> list[dict[str, Any]]:
    """Write `report.html` and `cues.csv`, and return the latter's rows."""
    conditions = cues.audit_rows([face.displayed for face in faces])
    write_records(folder / "cues.csv", list(conditions[-1]), conditions)
    ranked = sorted(
        zip(space.record.photographs, space.views, faces, strict=True), key=lambda f: f[0].quality
    )
    page = render_page(
        Path(__file__).with_name("report.html"),
        record=space.record,
        reference=encode(resized(space.renderer.render(space.average), 256)),
        conditions=conditions,
        cues=cues.CUES,
        visibility=cues.VISIBILITY,
        chance=0.5 + 2.24 * 0.5 / len(faces) ** 0.5,  # 95%, for the best of two two-sided tests
        display_px=display_px,
        labels=_conditions(faces[0]),
        ranked=ranked,
    )
    write_atomic(folder / "report.html", page)
    return conditions


@dataclass(frozen=True)
class Audit:
    """The rows of `cues.csv`, at `size_px`."""

    conditions: list[dict[str, Any]]
    size_px: int
    report: Path

    def __str__(self) -> str:
        return f"Cues measured at {self.size_px} px.\nStimulus report: {self.report}"


def audit(study: PathLike, *, display_px: int | None = None) -> Audit:
    """Write the stimulus report again, with its cues measured at the size that subjects saw."""
    folder, space = Study.open(study), open_space(study)
    display_px = display_px or displayed_size(folder)
    if display_px and not 32 <= display_px <= MAX_DISPLAY_PX:
        raise FacespaceError(
            f"Give a displayed size of 32 to {MAX_DISPLAY_PX} px, not {display_px}."
        )
    faces = render_stimuli(space, folder.levels, display_px)
    conditions = write_report(folder.stimuli, space, faces, display_px)
    return Audit(conditions, display_px or space.settings.size, folder.stimuli / "report.html")
