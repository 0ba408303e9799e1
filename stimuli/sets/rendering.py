"""Rendering and measuring the stimuli of the 1996 experiment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facespace.distance import mean_squared_error
from facespace.files.names import path_stem
from facespace.stimuli.sets import cues
from facespace.stimuli.sets.finishing import finishing
from facespace.stimuli.sets.manifest import Row
from facespace.stimuli.sets.writer import SetWriter
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.reconstructions import for_each_face
from facespace.stimuli.space.stored import Space
from facespace.study.paper import MODES

PREVIEW_PX = 128  # the size of a picture in the report
PREVIEW_MARGIN_PX = 12  # background that the report cuts from each side
MAX_SHEET_PIXELS = 24_000_000  # so that any viewer opens the contact sheet


@dataclass(frozen=True)
class RenderedFace:
    """One face's stimuli: ORIG, and then each mode at each level."""

    rows: list[Row]  # of the manifest
    displayed_rows: list[Row]  # the same, measured at the size on the screen
    strip: bytes  # all of them in a row, as a JPEG for the report
    tiles: list[np.ndarray]  # each in small, for the contact sheet

    @classmethod
    def of(
        cls, pictures: Sequence[Picture], rows: list[Row], display_px: int | None, tile_px: int = 0
    ) -> "RenderedFace":
        """Without a `display_px`, the `rows` must hold the measures at the pictures' own size."""
        shown, displayed_rows = pictures, rows
        if display_px:
            shown = [cues.as_shown(picture, (display_px, display_px)) for picture in pictures]
            measured = zip(rows, cues.measure(shown), strict=True)
            displayed_rows = [row | measures for row, measures in measured]
        further = zip(displayed_rows, map(cues.place_and_colour, shown), strict=True)

        previews = [resized(picture.image, PREVIEW_PX) for picture in pictures]
        narrow = [image[:, PREVIEW_MARGIN_PX:-PREVIEW_MARGIN_PX] for image in previews]
        return cls(
            rows=rows,
            displayed_rows=[row | measures for row, measures in further],
            strip=encode(np.hstack(narrow), ".jpg"),
            tiles=[resized(image, tile_px) for image in previews] if tile_px else [],
        )

    @property
    def captions(self) -> list[str]:
        """`ORIG`, `TEX 5`, and so on."""
        return [condition_name(row["mode"], row["components"], " ") for row in self.rows]


def condition_name(mode: str, components: int | None, separator: str = "") -> str:
    """`ORIG`, or a name such as `TEX5`."""
    return mode if components is None else f"{mode}{separator}{components}"


def render_faces(
    space: Space, levels: Sequence[int], display_px: int | None, writer: SetWriter
) -> list[RenderedFace]:
    """Render and measure every stimulus, and add its PNG file to the `writer`'s set."""
    finish = finishing(space)
    variance = space.pixel_variance
    tile_px = _tile_px(len(space.names), len(levels))

    def render(index: int, unfinished: list[Picture]) -> RenderedFace:
        face = space.names[index]
        stem = path_stem(face)
        pictures = [finish(picture) for picture in unfinished]
        rows = []
        for picture, plain, measures in zip(
            pictures, unfinished, cues.measure(pictures), strict=True
        ):
            mse = mean_squared_error(plain.image, unfinished[0].image)
            row = {
                "face": face,
                "mode": picture.mode,
                "components": picture.components,
                "mse": round(mse, 4),
                "error": round(mse / variance, 5),
                **measures,
                "person": space.people[index],
            }
            condition = condition_name(picture.mode, picture.components)
            file = f"{picture.mode}/{stem}_{condition}.png"
            rows.append(writer.add(file, encode(picture.image), **row))
        return RenderedFace.of(pictures, rows, display_px, tile_px)

    return for_each_face(space, levels, render, "Rendering stimuli")


def _tile_px(faces: int, levels: int) -> int:
    """The size of a picture on the contact sheet."""
    columns = 2 + len(MODES) * levels  # with the name and ORIG
    largest = int(math.sqrt(MAX_SHEET_PIXELS / (faces * columns)))
    if largest >= PREVIEW_PX:
        return PREVIEW_PX
    return min(largest, PREVIEW_PX // 2)  # halving is much the quickest way to shrink
