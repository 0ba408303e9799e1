"""Drawing made-up faces as the study's stimuli are drawn, and noting what had to give way."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.stimuli.sets.output import Output, some, tool_folder, writing
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face, Renderer
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.reconstructions import Picture, finishing
from facespace.stimuli.space.stored import Space

MAX_PERCENT = 500  # far beyond anything that looks like a face
NOTICEABLE = {
    "smoothed_px": (0.5, "The shape was smoothed where it would have folded"),
    "clipped": (0.02, "Part of the texture is clipped to black or white"),
    "cut_off": (0, "The face reaches the image's edge"),
}


def scaled(face: Face, shape: float, texture: float) -> Face:
    """A face, or a direction, with a factor for each part."""
    return Face(face.shape * shape, face.texture * texture)


def parts(only: str | None) -> tuple[bool, bool]:
    """Whether the shape and the texture take part."""
    part = only and only.casefold()
    if part not in (None, "shape", "texture"):
        raise FacespaceError(f"--only takes shape or texture, not {only}.")
    return part != "texture", part != "shape"


@dataclass(frozen=True)
class Easel:
    """Writes faces as PNG files, and lists with each what had to give way."""

    space: Space
    output: Output
    renderer: Renderer
    finish: Callable[[Picture], Picture]  # the study's luminance matching

    def add(self, stem: str, face: Face, series: str = "", /, **facts: Any) -> np.ndarray:
        shape, inside = frame.unfolded(face.shape), self.space.mask > 127
        warp = self.renderer.warp(shape)
        image = self.finish(Picture("", None, warp.draw(face.texture), warp.alpha)).image
        moved = np.linalg.norm(shape - face.shape, axis=2)
        facts["smoothed_px"] = round(float(resized(moved, len(inside))[inside].max()), 2)
        facts["clipped"] = round(float((np.abs(face.texture[inside] - 127.5) > 128).mean()), 4)
        edge = np.ones(inside.shape, bool)
        edge[1:-1, 1:-1] = False
        facts["cut_off"] = int(warp.alpha[edge].max() > 127 and not inside[edge].any())
        self.output.add(f"{stem}.png", encode(image), series, **facts)
        return image


def output_for(
    study: PathLike, space: Space, out: PathLike | None, tool: str
) -> AbstractContextManager[Output]:
    """`writing` for a tool, with the digest that tells one build of a space from another."""
    return writing(tool_folder(study, out, tool), tool, space=f"s{space.record.source[:11]}")


@contextmanager
def easel_for(study: PathLike, space: Space, out: PathLike | None, tool: str) -> Iterator[Easel]:
    with output_for(study, space, out, tool) as output:
        yield Easel(space, output, space.renderer, finishing(space))
    made = output.made
    for column, (limit, words) in NOTICEABLE.items():
        if files := [row["file"] for row in made.rows if row.get(column, 0) > limit]:
            made.notes.append(f"{words} in {some(files, 4)}. See {column} in the manifest.")
