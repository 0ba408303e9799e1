"""Drawing new faces as the study's stimuli are drawn, and noting what had to give way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from facespace.files.text import PathLike
from facespace.stimuli.sets.finishing import finishing
from facespace.stimuli.sets.manifest import Row
from facespace.stimuli.sets.writer import SetWriter, tool_folder, writing_set
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.masks import HALF
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.stored import Space
from facespace.wording import some

DARKEST, LIGHTEST = -0.5, 255.5  # a texture beyond these cannot be rounded to 8 bits
# For each column of the manifest: the value above which the user is told, and the words.
NOTICEABLE = {
    "smoothed_px": (0.5, "The shape was smoothed where it would have folded"),
    "clipped": (0.02, "Part of the texture is clipped to black or white"),
    "cut_off": (0, "The face reaches the image's edge"),
}


class Easel:
    """Adds faces to a set as PNG files, with the study's mask and finishing."""

    def __init__(self, space: Space, writer: SetWriter) -> None:
        self.writer = writer
        self.made = writer.made
        self.renderer = space.renderer
        self._finish = finishing(space)
        self._inside = space.mask > HALF
        self._fills_the_image = _reaches_edge(self._inside) or space.settings.mask == "none"

    def add(self, stem: str, face: Face, /, **description: Any) -> np.ndarray:
        """Add a face's picture, and return it. The keywords become columns of the manifest."""
        shape = frame.unfolded(face.shape)
        warp = self.renderer.warp(shape)
        picture = self._finish(Picture("", None, *warp.drawn(face.texture)))
        flaws = self._flaws(face, shape, picture.alpha)
        self.writer.add(f"{stem}.png", encode(picture.image), **description, **flaws)
        return picture.image

    def _flaws(self, face: Face, drawn_shape: np.ndarray, alpha: np.ndarray) -> Row:
        inside = self._inside
        smoothed = resized(np.linalg.norm(drawn_shape - face.shape, axis=2), len(inside))
        layers = self.renderer.layers
        colours = face.texture[..., layers.head] if layers else face.texture
        levels = colours[inside]
        is_clipped = (levels < DARKEST) | (levels > LIGHTEST)
        is_cut_off = _reaches_edge(alpha > HALF) and not self._fills_the_image
        return {
            "smoothed_px": round(float(smoothed[inside].max()), 2),
            "clipped": round(float(is_clipped.mean()), 4),
            "cut_off": int(is_cut_off),
        }


def _reaches_edge(mask: np.ndarray) -> bool:
    first_and_last = [0, -1]
    return bool(mask[first_and_last, :].any() or mask[:, first_and_last].any())


@contextmanager
def easel_for(study: PathLike, space: Space, out: PathLike | None, tool: str) -> Iterator[Easel]:
    """Yield an easel for a tool's folder. Afterwards, its notes name the flawed pictures."""
    with writing_set(tool_folder(study, out, tool), tool, space) as writer:
        yield Easel(space, writer)
    made = writer.made
    for column, (limit, words) in NOTICEABLE.items():
        files = [row["file"] for row in made.rows if row.get(column, 0) > limit]
        if files:
            made.notes.append(f"{words} in {some(files, 4)}. See {column} in the manifest.")
