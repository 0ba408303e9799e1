"""The exceptions that users, and the programs that they write, are meant to see."""

import re

# A message names a setting as Python spells it, in backticks: `steps`, or `rt_unit='ms'`.
SETTING = re.compile(r"`(?P<name>[a-z][a-z0-9_.]*)(?:=(?P<value>[^`]+))?`")


class FacespaceError(Exception):
    """A problem that the user can mend. The message names the file, the cause and the remedy.

    Settings stand in backticks under their Python names, such as `steps` or `resume=True`. The
    command line words those as options: --steps and --resume.
    """

    @property
    def setting(self) -> str | None:
        """The setting at fault, which is the first that the message names. None if it has none."""
        found = SETTING.search(str(self))
        return found["name"] if found else None


class UnreadableImage(FacespaceError):
    """Why an image cannot be shown as it was meant, and the remedy. The caller names the file."""


class Cancelled(Exception):
    """Raise this in a `progress` callback to stop a job. The job then changes no file."""


def check_range(setting: str, value: float, low: float, high: float) -> None:
    """Refuse a setting that is out of range, or is not a number."""
    if not low <= value <= high:
        raise FacespaceError(f"`{setting}` must be from {low} to {high}, not {value}.")
