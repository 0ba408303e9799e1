"""Counts and lists, as every message words them."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    """`1 trial`, or `7,200 trials`."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def some(items: Iterable[object], most: int = 12) -> str:
    """A list in words, cut short if it is long: `a, b and c`, or `a, b and 7 more`."""
    names = [str(item) for item in items]
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
