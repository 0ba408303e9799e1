"""A font that draws. Where Windows has neither the named one nor Arial, PsychoPy draws nothing."""

from functools import cache
from pathlib import Path

from facespace.errors import FacespaceError

SPARE_FONT, SPARE_FILE = "DejaVu Sans", "fonts/ttf/DejaVuSans.ttf"  # it comes with matplotlib
TRIAL_SIZE = 16


def working_font(name: str) -> str:
    """`name`, or the spare font if that would leave a page blank. A window must be open."""
    if _draws(name):
        return name
    _add_spare_font()
    if _draws(SPARE_FONT):
        return SPARE_FONT
    raise FacespaceError(
        f"Neither {name} nor {SPARE_FONT} draws any letters on this computer, so the instructions "
        f"would be blank. Install the font {name}, or repair the system's fonts."
    )


def _draws(name: str) -> bool:
    import pyglet.font

    try:
        (glyph,) = pyglet.font.load(name, TRIAL_SIZE).get_glyphs("A")
    except pyglet.font.base.FontException:
        return False
    return bool(glyph.width and glyph.height)


@cache
def _add_spare_font() -> None:
    import matplotlib
    import pyglet.font

    with Path(matplotlib.get_data_path(), SPARE_FILE).open("rb") as file:
        pyglet.font.add_file(file)
