"""Checks of the numbers that the tools and the evaluations are given."""

from facespace.errors import FacespaceError, check_range

MAX_PERCENT, MAX_SD = 500, 20  # each is far beyond anything that looks like a face
MAX_PICTURES = 200_000
MAX_SEED = 2**63 - 1


def whole_number(setting: str, value: float, low: int, high: int) -> int:
    """A setting that must be whole and in range. One such as 5.0, from a table, is taken too."""
    check_range(setting, value, low, high)
    if value != int(value):
        raise FacespaceError(f"`{setting}` takes whole numbers, not {value}.")
    return int(value)


def check_picture_count(pictures: int, to_reduce: str) -> None:
    """Refuse a run that would fill a disk. `to_reduce` says what the user could name fewer of."""
    if pictures > MAX_PICTURES:
        raise FacespaceError(
            f"That would be {pictures:,} pictures, and the limit is {MAX_PICTURES:,}. "
            f"Name fewer {to_reduce}."
        )
