"""Offline HTML pages. An area's template extends `page.html`; users' text is escaped."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from facespace import __version__


def data_uri(content: bytes, media_type: str) -> str:
    """`content` as an address that needs no other file."""
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def render_page(template: Path, **context: Any) -> str:
    """The page for a template, which may use the `data_uri` filter."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_uri"] = data_uri
    return environment.get_template(template.name).render(version=__version__, **context)
