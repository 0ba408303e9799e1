"""The command that starts the app."""

from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import app


@app.command("app")
def open_app(
    study: Annotated[
        Path | None, typer.Argument(metavar="[STUDY]", help="A study to open at once.")
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="N", help="[default: a free one]")] = None,
    browser: Annotated[bool, typer.Option(help="Open the address in your browser.")] = True,
) -> None:
    """Do a whole study in your browser, from photographs to a report."""
    facespace.open_app(
        study, port=port, browser=browser, announce=lambda text: print(text, flush=True)
    )
