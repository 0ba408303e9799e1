"""Keeping what is slow to read from a study, for as long as its files stay as they are."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar

from facespace.experiment.setup import configuration
from facespace.stimuli.space.stored import open_space
from facespace.stimuli.tools.palette import Palette
from facespace.study.folder import Study

T = TypeVar("T")

SPACE_FILES = ("space/space.json", "space/faces.npz")
DESIGN_FILES = ("study.toml", "stimuli/manifest.csv", "stimuli/conditions.csv")
MOST_EXPERIMENTS = 8  # a screen asks about the open one, and about the study that holds it


def stamps(folder: Path, patterns: Sequence[str]) -> dict[Path, tuple[int, int]] | None:
    """The time and size of each file that matches. None while a command is replacing them."""
    found = {}
    try:
        for pattern in patterns:
            for path in folder.glob(pattern):
                status = path.stat()
                found[path] = (status.st_mtime_ns, status.st_size)
    except OSError:
        return None
    return found


class Kept(Generic[T]):
    """Stands for `read(folder, ...)`, and keeps its `most` latest results for all screens and tabs.

    A result serves until one of the folder's files that match `patterns` has changed.
    """

    def __init__(self, read: Callable[..., T], *patterns: str, most: int = 1) -> None:
        self._read, self._patterns = read, patterns
        self._results: deque[tuple[object, T]] = deque(maxlen=most)
        self._lock = Lock()  # so that two tabs share one reading

    def __call__(self, folder: Path, *arguments: Any) -> T:
        with self._lock:
            files = stamps(folder, self._patterns)
            question = (folder, arguments, files)
            for earlier_question, result in self._results:
                if earlier_question == question:
                    return result
            if len(self._results) == self._results.maxlen:
                self._results.popleft()  # now, or memory would have to hold two large spaces
            result = self._read(folder, *arguments)
            if files is not None:
                self._results.append((question, result))
            return result

    def forget(self) -> None:
        with self._lock:
            self._results.clear()


palette_of = Kept(lambda folder: Palette(open_space(folder)), *SPACE_FILES)
has_experiment = Kept(
    lambda folder: configuration.has_experiment(Study(folder)), *DESIGN_FILES, most=MOST_EXPERIMENTS
)
