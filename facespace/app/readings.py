"""Keeping a slow reading of the study from being shown after a later one."""

from collections.abc import Callable


class Readings:
    """Each edit starts a reading in the background, and they may end in any order."""

    def __init__(self) -> None:
        self._begun = 0

    def begin(self) -> Callable[[], bool]:
        """Returns a function that tells whether this reading is still the latest."""
        self._begun += 1
        number = self._begun
        return lambda: number == self._begun
