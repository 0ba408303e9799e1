"""The command line. Each command is one Python call, whose result it prints."""

import gc
import io
import sys

# Importing these modules registers their commands.
from facespace.cli import analysis, evaluations, experiment, starting, stimuli, tools  # noqa: F401
from facespace.cli.common import app
from facespace.cli.messages import file_problem, with_options
from facespace.cli.progress import progress_bars
from facespace.errors import FacespaceError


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
        sys.exit(f"Error: {file_problem(error)}")
    finally:
        gc.freeze()  # the process is ending, and need not search its libraries for garbage
