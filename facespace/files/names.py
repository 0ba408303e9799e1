"""Names of files that hold on every system: users' text in them, and their fate in a copy."""

import hashlib
import os
import re
import sys
import unicodedata
from pathlib import Path

MAX_NAME_BYTES = 60  # of users' text in one name: Windows allows 260 for the whole path
LONG_PATH = 248  # characters, from which Windows refuses a folder; a file's limit is 12 more

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.')  # Windows forbids these, and a dot hides a file
# Windows takes these for devices, whatever follows a dot.
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *([.:]|$)", re.I)


def file_stem(text: str) -> str:
    """Users' text as part of a file's name on any system. Different texts stay different."""
    safe = _UNSAFE.sub("_", text).encode(errors="replace")
    stem = safe[:MAX_NAME_BYTES].decode(errors="ignore")
    if stem == text:
        return stem
    digest = hashlib.sha256(ascii(text).encode()).hexdigest()
    return f"{stem}-{digest[:6]}"


def whole_name(name: str) -> str:
    """A name that stands alone. Windows keeps `aux.png` for a device, and drops a last dot."""
    if _DEVICE.match(name):
        return f"_{name}"
    return f"{name}_" if name.endswith((".", " ")) else name


def path_stem(text: str) -> str:
    """As `file_stem`, for a name such as `anna/smiling` whose slashes stand for folders."""
    return "/".join(whole_name(file_stem(part)) for part in text.split("/"))


def as_on_disk(folder: Path, name: str) -> Path:
    """The file that a table or a setting names, however its accents are encoded.

    macOS hands out é as an e and an accent, and a copy to another system may join the two.
    """
    for spelling in (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)):
        if (folder / spelling).exists():
            return folder / spelling
    return folder / name


def without_length_limit(folder: Path) -> Path:
    """The same folder, spelled so that Windows opens paths of any length inside it."""
    if sys.platform != "win32":
        return folder
    full = os.path.normpath(folder.absolute())  # this spelling may hold no ".."
    if full.startswith("\\\\?\\"):
        return Path(full)
    is_on_a_server = full.startswith("\\\\")
    return Path(f"\\\\?\\UNC{full[1:]}" if is_on_a_server else f"\\\\?\\{full}")


def remedy_for(error: OSError, usual_remedy: str) -> str:
    """What to do about a failed read or write. Windows reports a long path as a missing one."""
    paths = [Path(str(name)).absolute() for name in (error.filename, error.filename2) if name]
    is_long = any(len(str(path)) >= LONG_PATH for path in paths)
    if sys.platform == "win32" and isinstance(error, FileNotFoundError) and is_long:
        return "The path is too long for Windows. Move the folder nearer to the top of the drive."
    return usual_remedy
