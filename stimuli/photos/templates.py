"""Landmark templates: Psychomorph's and WebMorph's `.tem`, and iBUG's `.pts`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import read_text

SUFFIXES = (".tem", ".pts")
MAX_BYTES = 1_000_000
# For the schemes known by their number of points: those that average to each pupil and the mouth.
SCHEMES = {
    189: (slice(0, 1), slice(1, 2), slice(87, 109)),
    68: (slice(36, 42), slice(42, 48), slice(48, 68)),
}
_NUMBER = r"([-+]?\d+(?:[.,]\d*)?(?:e[-+]?\d\d?)?)"
_POINT = re.compile(rf"\(?{_NUMBER}(?:\s*[;,]\s+|\s+|;){_NUMBER}\)?|([-+\d.e]+),([-+\d.e]+)", re.I)


@dataclass(frozen=True)
class Template:
    """Points (n, 2) in the pixels of an upright photograph, and the lines that follow them."""

    points: np.ndarray
    curves: tuple[str, ...] = ("0",)

    def named_points(self) -> np.ndarray | None:
        """The pupils, left in the image first, and the mouth, if the scheme is a known one."""
        if len(self.points) in SCHEMES:
            return np.array([self.points[part].mean(axis=0) for part in SCHEMES[len(self.points)]])
        return self.points if len(self.points) == 3 else None

    def as_tem(self) -> str:
        points = (f"{x:.2f}\t{y:.2f}" for x, y in self.points)
        return "\n".join([str(len(self.points)), *points, *self.curves, ""])


def read_template(path: Path) -> Template:
    """Read either format. Three points are pupils and mouth in any order, and need no count."""
    if path.stat().st_size > MAX_BYTES:
        raise FacespaceError(f"{path} is too large for a template (over 1 MB). Remove it.")
    lines = [
        (n, line.replace('"', "").strip(" \t;,"))
        for n, line in enumerate(read_text(path).splitlines(), 1)
    ]
    skipped = ("#", "version", "{", "}")
    lines = [(n, line) for n, line in lines if line and not line.lower().startswith(skipped)]
    header = re.fullmatch(r"(?:n_points\s*:\s*)?(\d+)", lines[0][1], re.I) if lines else None
    count, lines = (int(header[1]), lines[1:]) if header else (len(lines), lines)
    if not 3 <= count <= len(lines):
        raise FacespaceError(
            f"{path} has too few points ({min(count, len(lines))} of {max(count, 3)}). Give the "
            "number of points, then x and y of each on a line: at least both pupils and the mouth."
        )
    points = np.array([_point(path, *line) for line in lines[:count]])
    if path.suffix.lower() == ".pts":
        points -= 1  # this format counts pixels from 1
    curves = tuple(line for _, line in lines[count:])
    if curves and not curves[0].isdecimal():
        raise FacespaceError(
            f"{path}, line {lines[count][0]}: more follows the {count} points that the first line "
            "announces. Correct that number."
        )
    if count == 3:
        points = points[np.argsort(points[:, 1])]
        points[:2] = points[np.argsort(points[:2, 0])]
    return Template(points, curves or ("0",))


def _point(path: Path, number: int, line: str) -> list[float]:
    try:
        x, y = filter(None, found.groups() if (found := _POINT.fullmatch(line)) else ())
        return [float(x.replace(",", ".")), float(y.replace(",", "."))]
    except ValueError:
        raise FacespaceError(
            f"{path}, line {number}: {line[:40]!r} is not a point. Give x and y, as in: 565 632"
        ) from None
