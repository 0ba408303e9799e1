"""Landmark templates: Psychomorph's and WebMorph's `.tem`, and iBUG's `.pts`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import read_text
from facespace.stimuli.photos.unusable import BadTemplate
from facespace.stimuli.space import frame

SUFFIXES = (".tem", ".pts")
MAX_BYTES = 1_000_000
MIN_POINTS = 3  # the pupils and the mouth
MIN_PUPIL_DISTANCE_PX = 8
NO_CURVES = ("0",)
# For the schemes known by their number of points: those that average to each pupil and the mouth.
SCHEMES = {
    189: (slice(0, 1), slice(1, 2), slice(87, 109)),
    68: (slice(36, 42), slice(42, 48), slice(48, 68)),
}
# And the points along the upper and the lower edge of the mouth's opening.
INNER_LIPS = {189: (slice(94, 99), slice(99, 104)), 68: (slice(61, 64), slice(65, 68))}

_NOT_DATA = ("#", "version", "{", "}")
_COUNT = re.compile(r"(?:n_points\s*:\s*)?(\d{1,9})", re.IGNORECASE)
_NUMBER = r"[-+]?\d+(?:[.,]\d*)?(?:e[-+]?\d\d?)?"  # with a decimal point or a decimal comma
_NUMBER_WITHOUT_COMMA = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?"
_POINT_FORMS = (
    # 90.5 100 and 90,5;100 and (90.5, 100)
    re.compile(rf"\(?({_NUMBER})(?:\s*[;,]\s+|\s+|;)({_NUMBER})\)?", re.IGNORECASE),
    # 90.5,100
    re.compile(rf"({_NUMBER_WITHOUT_COMMA}),({_NUMBER_WITHOUT_COMMA})", re.IGNORECASE),
)


@dataclass(frozen=True)
class Template:
    """Points (n, 2) in the pixels of an upright photograph, and the lines that follow them."""

    points: np.ndarray
    curves: tuple[str, ...] = NO_CURVES

    def named_points(self) -> np.ndarray | None:
        """The pupils, left in the image first, and the mouth, if the scheme is a known one."""
        if len(self.points) in SCHEMES:
            return np.array([self.points[part].mean(axis=0) for part in SCHEMES[len(self.points)]])
        return self.points if len(self.points) == MIN_POINTS else None

    def fits(self, size: tuple[int, int]) -> bool:
        """Whether it could be a face in a photograph of this width and height."""
        extent = np.array(size)
        if not _are_within(self.points, -extent, 2 * extent):  # hair and neck may be cropped
            return False
        named = self.named_points()
        if named is None:
            return _are_within(np.median(self.points, axis=0), 0, extent)
        left, right, mouth = frame.as_complex(named)
        if abs(right - left) < MIN_PUPIL_DISTANCE_PX or not _are_within(named, 0, extent):
            return False
        mouth = (mouth - left) / (right - left)  # in pupil distances, across and down from the left
        return 0.1 < mouth.real < 0.9 and 0.5 < mouth.imag < 1.8

    def as_tem(self) -> str:
        points = [f"{x:.2f}\t{y:.2f}" for x, y in self.points]
        return "\n".join([str(len(points)), *points, *self.curves, ""])


def _are_within(points: np.ndarray, low: np.ndarray | int, high: np.ndarray) -> bool:
    return bool((points >= low).all() and (points <= high).all())


def is_template(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_template(path: Path) -> Template:
    """Read either format. Three points are pupils and mouth in any order, and need no count."""
    lines = _data_lines(path)
    header = _COUNT.fullmatch(lines[0][1]) if lines else None
    if header:
        lines = lines[1:]
    count = int(header[1]) if header else len(lines)
    if not MIN_POINTS <= count <= len(lines):
        raise BadTemplate(
            path,
            f"it has too few points ({min(count, len(lines))} of {max(count, MIN_POINTS)}). Give "
            "the number of points, then x and y of each on a line: at least both pupils and the "
            "mouth.",
        )
    points = np.array([_point(path, number, line) for number, line in lines[:count]])
    if path.suffix.lower() == ".pts":
        points -= 1  # this format counts pixels from 1
    curves = tuple(line for _, line in lines[count:])
    if curves and not curves[0].isdecimal():
        raise BadTemplate(
            path,
            f"at line {lines[count][0]}, more follows the {count} points that the first line "
            "announces. Correct that number.",
        )
    if count == MIN_POINTS:
        *pupils, mouth = sorted(points.tolist(), key=lambda point: point[1])
        points = np.array([*sorted(pupils), mouth])
    return Template(points, curves or NO_CURVES)


def _data_lines(path: Path) -> list[tuple[int, str]]:
    """Each line's number and text, without comments and what a spreadsheet adds."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadTemplate(path, "it is too large for a template (over 1 MB). Remove it.")
        text = read_text(path)
    except BadTemplate:
        raise
    except FacespaceError:
        raise BadTemplate(path, "it is not a text file. Save it again as UTF-8 text.") from None
    except OSError as error:
        raise BadTemplate(path, f"it cannot be opened ({error.strerror}).") from None
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.replace('"', "").strip(" \t;,")
        if line and not line.lower().startswith(_NOT_DATA):
            lines.append((number, line))
    return lines


def _point(path: Path, number: int, line: str) -> list[float]:
    for form in _POINT_FORMS:
        found = form.fullmatch(line)
        if found:
            return [float(coordinate.replace(",", ".")) for coordinate in found.groups()]
    raise BadTemplate(
        path, f"line {number}, {line[:40]!r}, is not a point. Give x and y, as in: 565 632"
    )
