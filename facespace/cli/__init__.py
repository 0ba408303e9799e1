"""The command line. Each command is one Python call, whose result it prints."""

import io  # noqa: I001
import sys

from ..errors import FacespaceError
from . import stimuli, experiment, analysis, tools  # noqa: F401  (the order of --help)
from .common import app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected Windows console is not Unicode
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="facespace")
    except FacespaceError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {error.filename2 or error.filename or 'a file'}: {error.strerror or error}. "
            "Check the path, that no other program has the file open, and that the disk has room."
        )
