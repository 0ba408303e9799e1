"""The folders that the user has opened. The app serves the files of these, and no others."""

import os
import secrets
from pathlib import Path
from urllib.parse import quote

import numpy as np
from fastapi import HTTPException
from fastapi.responses import FileResponse, Response

from facespace.app import recent
from facespace.errors import FacespaceError
from facespace.experiment.sessions.detached import is_in_use
from facespace.files.ledger import file_checksum
from facespace.stimuli.photos.reading import read_photograph
from facespace.stimuli.photos.unusable import Unusable
from facespace.stimuli.space.images import encode

# A study may come from anyone, so a page in it runs no script and is a stranger to the app.
FILE_POLICY = (
    "sandbox allow-downloads allow-popups; default-src 'none'; img-src 'self' data:; "
    "style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
)

LARGEST_SHOWN_PX = 3000  # ample for placing a point, and still quick to send
JPEG_QUALITY = 92

_folders: dict[str, Path] = {}
_photographs: dict[str, Path] = {}  # by the checksum of their content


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
    """Make it the first of the recent studies, and return the address of the screen to begin at."""
    recent.remember(folder)
    screen = "subjects" if is_in_use(folder) else "faces"
    return f"{screen}?study={open_folder(folder)}"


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
    # Path's own test would raise on a name that is too long.
    if not path.is_relative_to(folder) or not os.path.isfile(path):  # noqa: PTH113
        raise HTTPException(404)
    return FileResponse(path, headers={"Content-Security-Policy": FILE_POLICY})


def photograph_url(path: Path, sha256: str) -> str:
    """Let the browser load one photograph, provided that it still has this checksum, if any."""
    try:
        found = file_checksum(path)
    except OSError:
        raise FacespaceError(f"{path} cannot be opened. Check the folder under Build.") from None
    if sha256 and found != sha256:
        raise FacespaceError(f"{path} is not the photograph that was built. Build again.")
    _photographs[found] = path
    return f"photographs/{found}"


def send_photograph(sha256: str) -> Response:
    """The photograph as the build reads it, in a format that any browser shows."""
    if sha256 not in _photographs:
        raise HTTPException(404)
    try:
        image = read_photograph(_photographs[sha256])
    except Unusable:
        raise HTTPException(404) from None
    image.thumbnail((LARGEST_SHOWN_PX, LARGEST_SHOWN_PX))
    content = encode(np.asarray(image), ".jpg", JPEG_QUALITY)
    return Response(content, media_type="image/jpeg")
