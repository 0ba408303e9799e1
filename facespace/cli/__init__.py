"""The command line. Each command is one Python call, whose result it prints."""

import io  # noqa: I001
import sys

# These register their commands. `jobs` groups them for --help.
from facespace.cli import application  # noqa: F401
from facespace.cli import stimuli, audit, experiment, analysis, evaluations, tools  # noqa: F401
from facespace.cli.common import app
from facespace.cli.messages import with_options
from facespace.cli.progress import progress_bars
from facespace.errors import FacespaceError
from facespace.files.names import remedy_for


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Into a pipe or a file, Windows would write a code page that lacks most scripts.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with progress_bars():
            app(prog_name="facespace")
    except FacespaceError as error:
        sys.exit(f"Error: {with_options(str(error), command=sys.argv[1])}")
    except OSError as error:
        file = error.filename2 or error.filename
        cause = f"{file}: {error.strerror}" if file else str(error)
        usual_remedy = (
            "Check the path, that no other program has the file open, and that the disk has room."
        )
        sys.exit(f"Error: {cause}. {remedy_for(error, usual_remedy)}")
