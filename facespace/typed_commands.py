"""A facespace command as this user would type it."""

import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"


@cache
def program() -> tuple[str, ...]:
    """The words that start this installation of facespace in a new terminal."""
    on_path = shutil.which("facespace")
    if on_path is not None and Path(on_path).parent == Path(sys.executable).parent:
        return ("facespace",)
    return (sys.executable, "-m", "facespace")


def typed(words: Sequence[str], windows: bool = IS_WINDOWS) -> str:
    """One line for a Unix shell, or on Windows for PowerShell."""
    if not windows:
        return shlex.join(words)
    quoted = [_for_powershell(word) for word in words]
    if quoted[0] != words[0]:  # PowerShell would take a quoted program for mere text
        quoted.insert(0, "&")
    return " ".join(quoted)


def _for_powershell(word: str) -> str:
    """Double quotes where they are safe, as Command Prompt reads those too."""
    if re.fullmatch(r"--[a-z-]*[a-z]|-m|\w[\w.:/\\=-]*", word):
        return word
    if not re.search(r'[$`"“”„]|\\$', word):
        return f'"{word}"'
    doubled_quotes = re.sub(r"['‘’‚‛]", r"\g<0>\g<0>", word)
    return f"'{doubled_quotes}'"
