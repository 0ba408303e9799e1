"""The picture that follows the sliders."""

import base64
from collections.abc import Callable

from nicegui import background_tasks, run, ui

from facespace.errors import FacespaceError
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.tools.palette import Palette, Recipe

LARGEST_PX = 1024  # twice the room that it has, for screens with small pixels
JPEG_QUALITY = 95  # a PNG file would take longer to pack than the face takes to draw


class _Image(ui.element, component="live_face.js"):
    pass


class LiveFace:
    """Draws one picture at a time, and skips those that a later move has outdated."""

    def __init__(self, on_error: Callable[[FacespaceError], object]) -> None:
        self._on_error = on_error
        self._wanted: tuple[Palette, Recipe] | None = None
        self._is_drawing = False
        self._image = _Image()

    def show(self, palette: Palette, recipe: Recipe) -> None:
        self._wanted = palette, recipe
        if not self._is_drawing:
            self._is_drawing = True
            background_tasks.create(self._catch_up(), context=self._image)

    async def _catch_up(self) -> None:
        try:
            while self._wanted is not None:
                (palette, recipe), self._wanted = self._wanted, None
                try:
                    self._image.run_method("show", await run.io_bound(_as_url, palette, recipe))
                except FacespaceError as error:
                    self._on_error(error)
        finally:
            self._is_drawing = False


def _as_url(palette: Palette, recipe: Recipe) -> str:
    image = palette.picture(recipe)
    if len(image) > LARGEST_PX:
        image = resized(image, LARGEST_PX)
    content = encode(image, ".jpg", JPEG_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
