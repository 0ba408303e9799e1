"""Users' text in the names of files."""

import hashlib
import re

MAX_NAME_BYTES = 60  # of users' text in one name: Windows allows 260 for the whole path
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.')


def file_stem(text: str) -> str:
    """Users' text as part of a file's name on any system. Different texts stay different."""
    safe = _UNSAFE.sub("_", text).encode(errors="replace")
    stem = safe[:MAX_NAME_BYTES].decode(errors="ignore")
    if stem == text:
        return stem
    digest = hashlib.sha256(ascii(text).encode()).hexdigest()
    return f"{stem}-{digest[:6]}"
