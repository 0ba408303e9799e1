"""Reading the lists and pairs that are typed as an option's value."""

import re

from facespace.errors import FacespaceError


def numbers(text: str, option: str, expected: str) -> list[float]:
    """The numbers in `-50%,50%`. A pasted minus sign serves too. `expected` is for the error."""
    parts = re.findall(r"[^,;%\s]+", text.replace("−", "-"))
    try:
        return [float(part) for part in parts]
    except ValueError:
        raise FacespaceError(f"{option} takes {expected}, not {text}.") from None


def exactly(count: int, text: str, option: str, expected: str) -> list[float]:
    """The `numbers` of an option that takes just so many."""
    found = numbers(text, option, expected)
    if len(found) != count:
        raise FacespaceError(f"{option} takes {expected}, not {text}.")
    return found


def whole_numbers(text: str | None, option: str) -> list[int] | None:
    """The numbers in `5,15,98`."""
    if text is None:
        return None
    try:
        return [int(part) for part in re.findall(r"[^,;\s]+", text)]
    except ValueError:
        raise FacespaceError(f"{option} takes whole numbers, as in 5,15,98, not {text}.") from None


def names(texts: str | list[str] | None) -> list[str] | None:
    """The names in `--within a,b`, or in `--within a --within b`. None without the option."""
    if texts is None:
        return None
    with_commas = texts if isinstance(texts, str) else ",".join(texts)
    return [name.strip() for name in with_commas.split(",") if name.strip()]


def pairs(items: list[str] | None, option: str) -> dict[str, str]:
    """The values of a repeatable option such as `--set NAME=VALUE`, by name."""
    values = {}
    for item in items or []:
        name, equals, value = item.partition("=")
        if not equals:
            raise FacespaceError(f"{option} {item} has no equals sign. Write: {option} NAME=VALUE")
        values[name.strip()] = value.strip()
    return values
