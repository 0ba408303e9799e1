"""Commands to begin with: the app, the demo, and faces to try."""

from pathlib import Path
from typing import Annotated

import typer

import facespace
from facespace.cli.common import app


@app.command("app")
def open_app(
    study: Annotated[
        Path | None, typer.Argument(metavar="STUDY", help="A study to open at once.")
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="N", help="[default: a free one]")] = None,
    browser: Annotated[bool, typer.Option(help="Open the address in your browser.")] = True,
) -> None:
    """Do a whole study in your browser, from photographs to a report."""
    facespace.open_app(
        study, port=port, browser=browser, announce=lambda text: print(text, flush=True)
    )


@app.command()
def demo(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The folder to make.")] = Path(
        "data/demo"
    ),
) -> None:
    """Run a whole study on synthetic heads and simulated subjects."""
    print(facespace.demo(study))


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="london", help="The face set.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")],
) -> None:
    """Download the Face Research Lab London Set."""
    print(facespace.fetch(name, folder))


@app.command()
def heads(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")],
    count: Annotated[int, typer.Option(min=1, max=3000, metavar="N", help="How many.")] = 100,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="Another seed gives other heads.")
    ] = 1996,
    size: Annotated[
        int, typer.Option(min=64, max=1024, metavar="N", help="Width and height, in pixels.")
    ] = 256,
) -> None:
    """Write synthetic heads and their labels.csv, for build --aligned."""
    facespace.write_heads(folder, count=count, seed=seed, size=size)
    print(f"Wrote {count} synthetic heads to {folder}.")
