"""Random orders that are the same on every system, in every Python and in every release."""

from collections.abc import Iterable
from hashlib import sha256
from typing import TypeVar

T = TypeVar("T")


def shuffled(items: Iterable[T], *key: object) -> list[T]:
    """`items` in a random order that depends only on `key` and on each item's text."""
    salt = repr(key)
    return sorted(items, key=lambda item: sha256(f"{salt}{item}".encode()).digest())
