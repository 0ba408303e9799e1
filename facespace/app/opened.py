"""The folders that the user has opened. The app serves the files of these, and no others."""

import secrets
from pathlib import Path
from urllib.parse import quote

from fastapi import HTTPException
from fastapi.responses import FileResponse

from facespace.app import recent

# A study may come from anyone, so a page in it runs no script and is a stranger to the app.
FILE_POLICY = (
    "sandbox allow-downloads allow-popups; default-src 'none'; img-src 'self' data:; "
    "style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
)

_folders: dict[str, Path] = {}


def open_folder(folder: Path) -> str:
    """Let the browser load the files in `folder`. Returns the key that stands for it in links."""
    folder = folder.resolve()
    for key, known_folder in _folders.items():
        if known_folder == folder:
            return key
    key = secrets.token_hex(4)
    _folders[key] = folder
    return key


def open_study(folder: Path) -> str:
    """As `open_folder`, and the study becomes the first of the recent ones."""
    recent.remember(folder)
    return open_folder(folder)


def folder_of(key: str) -> Path | None:
    return _folders.get(key)


def file_url(path: Path) -> str:
    """The address of a file in an opened folder, relative to any screen's."""
    path = path.resolve()
    for key, folder in _folders.items():
        if path.is_relative_to(folder):
            return f"files/{key}/{quote(path.relative_to(folder).as_posix())}"
    raise ValueError(f"{path} is in no folder that the user has opened.")


def send_file(key: str, name: str) -> FileResponse:
    folder = folder_of(key)
    # Windows would go to the network merely to resolve a name such as \\host\share.
    if folder is None or Path(name).anchor or "\0" in name:
        raise HTTPException(404)
    path = (folder / name).resolve()
    if not path.is_relative_to(folder) or not path.is_file():
        raise HTTPException(404)
    return FileResponse(path, headers={"Content-Security-Policy": FILE_POLICY})
