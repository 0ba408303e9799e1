"""Drawing made-up faces as the study's stimuli are drawn, however far out in the space they lie."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from facespace.errors import FacespaceError
from facespace.files import PathLike

from .. import frame
from ..face import Face, Renderer
from ..pictures import encode, resized
from ..reconstruction import Picture, finishing
from ..space import Space
from .output import Output, some, tool_folder, writing

MAX_PERCENT = 500  # far beyond anything that looks like a face
MAX_STRETCH = 3.0  # up to which `frame.inverted` holds
NOTICEABLE_PX = 0.5  # in the frame


def scaled(face: Face, shape: float, texture: float) -> Face:
    """A face, or a direction, with a factor for each part."""
    return Face(face.shape * shape, face.texture * texture)


def parts(only: str | None) -> tuple[bool, bool]:
    """Whether the shape and the texture take part."""
    part = only and only.casefold()
    if part not in (None, "shape", "texture"):
        raise FacespaceError(f"--only takes shape or texture, not {only}.")
    return part != "texture", part != "shape"


def _stretch(shape: np.ndarray) -> float:
    """The most that any patch of skin is stretched, in any direction."""
    moved = (frame.centres(frame.GRID) + shape) @ [1, 1j] * (frame.GRID / frame.SIZE)
    down, across = np.gradient(moved)
    return float((np.abs(across - 1j * down) + np.abs(across + 1j * down)).max() / 2)


def drawable(shape: np.ndarray) -> np.ndarray:
    """`shape`, smoothed as far as it takes for the renderer neither to fold nor to tear it."""
    while _stretch(shape := frame.unfolded(shape)) > MAX_STRETCH:
        shape = cv2.GaussianBlur(shape, (0, 0), 1)
    return shape


def drawn(renderer: Renderer, face: Face) -> np.ndarray:
    return renderer.render(replace(face, shape=drawable(face.shape)))


@dataclass(frozen=True)
class Easel:
    """Writes faces as PNG files, and lists with each what had to give way."""

    space: Space
    output: Output
    renderer: Renderer
    finish: Any  # the study's luminance matching

    def add(self, stem: str, face: Face, series: str = "", **facts: Any) -> np.ndarray:
        shape, inside = drawable(face.shape), self.space.mask > 127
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


def output_for(study: PathLike, space: Space, out: PathLike | None, tool: str) -> Any:
    """`writing` for a tool, with the digest that tells one build of a space from another."""
    return writing(tool_folder(study, out, tool), tool, space=f"s{space.record.source[:11]}")


@contextmanager
def easel_for(study: PathLike, space: Space, out: PathLike | None, tool: str) -> Iterator[Easel]:
    with output_for(study, space, out, tool) as output:
        yield Easel(space, output, space.renderer, finishing(space))
    made = output.made
    if smoothed := [row["file"] for row in made.rows if row.get("smoothed_px", 0) > NOTICEABLE_PX]:
        made.notes.append(f"Smoothed where the shape would have folded: {some(smoothed, 4)}.")
    if cut := [row["file"] for row in made.rows if row.get("cut_off")]:
        made.notes.append(f"The face reaches the image's edge in {some(cut, 4)}.")
