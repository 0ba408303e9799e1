"""The points that the user has moved on one photograph, and has not yet saved."""

from facespace.stimuli.space.frame import Point

DECIMALS = 1


class PointEdits:
    def __init__(self) -> None:
        self._moves: list[tuple[str, Point]] = []
        self._undone: list[tuple[str, Point]] = []
        self._name_under_keys: str | None = None

    @property
    def points(self) -> dict[str, Point]:
        """Where each moved point is now."""
        return dict(self._moves)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def move(self, name: str, x: float, y: float, *, by_key: bool) -> None:
        """A run of key presses on one point counts as one move, to be undone at once."""
        if by_key and name == self._name_under_keys:
            self._moves.pop()
        self._moves.append((name, (round(x, DECIMALS), round(y, DECIMALS))))
        self._undone.clear()
        self._name_under_keys = name if by_key else None

    def undo(self) -> None:
        self._name_under_keys = None
        if self._moves:
            self._undone.append(self._moves.pop())

    def redo(self) -> None:
        self._name_under_keys = None
        if self._undone:
            self._moves.append(self._undone.pop())
