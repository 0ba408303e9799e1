"""Reading text, and writing files and folders so that a crash leaves nothing half-written."""

import os
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from facespace.errors import FacespaceError

PathLike = str | os.PathLike[str]

# What Excel and Notepad write: UTF-8, "Unicode text", and "ANSI" in western locales, in the order
# of preference: text that is valid UTF-8 is never anything else.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def name_key(name: str) -> str:
    """What two names or IDs share if some file system, or some user, takes them for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def read_text(path: Path) -> str:
    """The text of a file that a user may have saved from any editor or spreadsheet."""
    from charset_normalizer import from_path

    readings = from_path(path, cp_isolation=ENCODINGS, threshold=1.0)
    text = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if text is None:
        raise FacespaceError(f"{path} is not a text file. Save it again as UTF-8 text.")
    return str(text)


def write_atomic(path: Path, content: str | bytes) -> None:
    """Give `path` the whole of its new content, on disk, or leave it as it was."""
    draft = path.with_name(f".{path.name}.tmp")  # the next write takes over one that a kill left
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def staged(folder: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield an empty draft folder, whose content moves to `folder` if the block succeeds.

    Other files in `folder` stay, as it may be one that the user chose. With `replace`, for
    folders that facespace owns, the draft takes the whole folder's place.
    """
    folder = folder.resolve()
    if folder.is_file():
        raise FacespaceError(f"{folder} is a file. Name a folder to write to.")
    draft = (folder.parent if replace else folder) / f".draft-{token_hex(4)}"
    old = draft.with_suffix(".old")
    is_new = not folder.exists()
    draft.mkdir(parents=True)
    try:
        yield draft
        if replace:
            if folder.exists():
                folder.rename(old)
            draft.rename(folder)
        else:
            for file in [path for path in draft.rglob("*") if path.is_file()]:
                target = folder / file.relative_to(draft)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)
        if is_new and folder.exists() and not any(folder.iterdir()):
            folder.rmdir()
