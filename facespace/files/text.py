"""Reading a text file, and writing one so that a crash leaves nothing half-written."""

import codecs
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.disk import flush_to_disk, rename

PathLike = str | os.PathLike[str]

# What Excel and Notepad call "ANSI" in western locales, and what they write in other ones.
WESTERN = "cp1252"
ELSEWHERE = (
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "mac-roman"),
)
# A few names say little about their encoding, so the western one need not be the likeliest.
SHARE_OF_BEST_CONFIDENCE = 0.5


def name_key(name: str) -> str:
    """What two names or IDs share if some file system, or some user, takes them for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def read_text(path: Path) -> str:
    """The text of a file that a user may have saved from any editor or spreadsheet.

    Other encodings than UTF-8, UTF-16 and the western one are refused, as a short file does not
    tell them apart, and a wrong guess would garble names.
    """
    content = path.read_bytes()
    is_utf_16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    with suppress(UnicodeDecodeError):
        return content.decode("utf-16" if is_utf_16 else "utf-8-sig")
    with suppress(UnicodeDecodeError):
        if not is_utf_16 and _looks_western(content):
            return content.decode(WESTERN)
    raise FacespaceError(
        f"{path} is not text in a known encoding, so its letters could be misread. Save it again "
        'as UTF-8: in Excel, choose the format "CSV UTF-8".'
    )


def _looks_western(content: bytes) -> bool:
    from chardet import detect_all

    # Among thousands of numbers, the detector would overlook the few cells that matter.
    cells = re.split(rb'[\n\r,;\t"]', content)
    sample = b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))
    guesses = detect_all(sample, ignore_threshold=True, include_encodings=(WESTERN, *ELSEWHERE))
    enough = SHARE_OF_BEST_CONFIDENCE * guesses[0]["confidence"]
    encodings = [guess["encoding"] for guess in guesses if guess["confidence"] >= enough]
    readings = [sample.decode(encoding, "replace") for encoding in encodings if encoding]
    return sample.decode(WESTERN) in readings


def write_atomic(path: Path, content: str | bytes) -> None:
    """Give `path` the whole of its new content, on disk, or leave it as it was."""
    draft = path.with_name(f".{path.name}.tmp")  # the next write takes over one that a kill left
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            flush_to_disk(file)
        rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)
