"""What a build remembers of its slow steps, so that the next one need not repeat them.

A result is filed under a digest of all that it was computed from. So a build that recalls some
results ends just as one that starts from nothing.
"""

import hashlib
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from facespace import __version__
from facespace.stimuli.matching.match import Match
from facespace.stimuli.space.frame import GRID, PARTS

MEMORY_FILE = "matches.npz"
_MATCH = np.dtype(
    [
        ("place", np.int64),  # 0 for the patch that it started with, and from 1 on for a rival's
        ("placement", np.float64, (3, 3)),
        ("shape", np.float32, (GRID, GRID, 2)),
        ("quality", np.float64),
        ("part_qualities", np.float64, len(PARTS)),
    ]
)


def key_of(*inputs: object) -> str:
    """A digest of arrays, of all that lists and dataclasses hold, and of other values' `repr`."""
    digest = hashlib.sha256(__version__.encode())
    for value in inputs:
        if isinstance(value, np.ndarray):
            digest.update(repr((value.shape, value.dtype)).encode())
            digest.update(np.ascontiguousarray(value).data)
        elif isinstance(value, list | tuple):
            digest.update(key_of(*value).encode())
        elif is_dataclass(value):
            digest.update(key_of(*(getattr(value, part.name) for part in fields(value))).encode())
        else:
            digest.update(f"{value!r},".encode())
    return digest.hexdigest()


class Memory:
    """An earlier build's results. Only those that this build uses are passed on to the next."""

    def __init__(self, earlier: Mapping[str, np.ndarray] | None = None) -> None:
        self._known = dict(earlier or {})
        self._used: set[str] = set()

    @classmethod
    def read(cls, space_folder: Path) -> "Memory":
        """It is empty if the file is missing, as in a new study, or damaged."""
        try:
            with np.load(space_folder / MEMORY_FILE) as arrays:
                return cls(arrays)
        except (OSError, ValueError, EOFError, BadZipFile):
            return cls()

    def as_file(self) -> bytes:
        """A build that matched nothing, as it kept the whole space, passes on all."""
        archive = io.BytesIO()
        used = {key: self._known[key] for key in sorted(self._used or self._known)}
        np.savez(archive, allow_pickle=False, **used)
        return archive.getvalue()

    def result_of(self, function: Callable[..., np.ndarray], *arguments: object) -> np.ndarray:
        """Call a function that depends on its `arguments` alone, unless the result is known."""
        key = key_of(function.__name__, *arguments)
        if key not in self:
            self[key] = function(*arguments)
        return self[key]

    def __contains__(self, key: str) -> bool:
        return key in self._known

    def __setitem__(self, key: str, result: np.ndarray) -> None:
        self._known[key] = result

    def __getitem__(self, key: str) -> np.ndarray:
        self._used.add(key)
        return self._known[key]


def packed(results: Sequence[Match], starts: Sequence[Match]) -> np.ndarray:
    """What the flow has added to some `starts`, as one array."""
    rows = []
    for result, start in zip(results, starts, strict=True):
        has_its_patch = [place.patch is result.patch for place in (start, *start.rivals)]
        qualities = result.quality, result.part_qualities
        rows.append((has_its_patch.index(True), result.placement, result.shape, *qualities))
    return np.array(rows, _MATCH)


def unpacked(rows: np.ndarray, starts: Sequence[Match]) -> list[Match]:
    """The reverse of `packed`."""
    return [
        replace(
            (start, *start.rivals)[row["place"]],
            placement=row["placement"],
            shape=row["shape"],
            quality=float(row["quality"]),
            part_qualities=tuple(row["part_qualities"]),
            rivals=(),
        )
        for row, start in zip(rows, starts, strict=True)
    ]
