"""Why one file cannot be used. Such a file is named and left out, and the job goes on."""

from pathlib import Path

from facespace.errors import FacespaceError

# It is stored with the study, so it must read as well in the app as in a terminal.
RESCUE = "its pupils and mouth as a correction (in the app, or by facespace correct) or a template"


class Unusable(FacespaceError):
    """Why one photograph is left out, and the remedy. The caller names the file."""


class BadTemplate(FacespaceError):
    """A template that cannot be used. `cause` has no path in it, so a study may store it."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause
