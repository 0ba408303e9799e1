"""A study's images at their size on the screen, kept in a bounded amount of memory."""

from collections import OrderedDict
from collections.abc import Iterable
from itertools import cycle, islice, product
from threading import Event

from PIL import Image

from facespace.experiment.design.trial import Picture
from facespace.experiment.lab.layout import Layout, even
from facespace.files.images import open_image
from facespace.shuffling import shuffled
from facespace.study.folder import Study

MAX_PIXELS = 64_000_000  # at most 256 MB: 250 images of 500 px, or 1,500 of 200 px
MASK_SOURCES = 8  # images that the mask is cut from
MASK_TILES = 12  # across it: smaller than an eye, so that no feature stays whole

_Key = tuple[str | None, float, float]


class Pictures:
    """Each image is checked against the manifest, and resized here: a graphics card would alias."""

    def __init__(self, study: Study, layout: Layout) -> None:
        self._study = study
        self._layout = layout
        self._grey = (study.background,) * 3
        self._ready: OrderedDict[_Key, Image.Image] = OrderedDict()  # the latest used come last
        self._pixels = 0

    def is_ready(self, picture: Picture) -> bool:
        return _key(picture) in self._ready

    def get(self, picture: Picture) -> Image.Image:
        key = _key(picture)
        if key not in self._ready:
            image = self._mask() if picture.file is None else self._prepared(picture.file, picture)
            self._ready[key] = image
            self._pixels += image.width * image.height
            while self._pixels > MAX_PIXELS and len(self._ready) > 1:
                _, oldest = self._ready.popitem(last=False)
                self._pixels -= oldest.width * oldest.height
        self._ready.move_to_end(key)
        return self._ready[key]

    def preload(self, pictures: Iterable[Picture], stop: Event) -> None:
        """Get pictures ready until told to `stop`, or until one more might push out the first."""
        for picture in pictures:
            image = self.get(picture)
            if stop.is_set() or self._pixels + 2 * image.width * image.height > MAX_PIXELS:
                return

    def _prepared(self, file: str, picture: Picture) -> Image.Image:
        image = open_image(self._study.stimulus_set.content(file))
        width = even(self._layout.image_px * picture.scale)
        height = even(width * image.height / image.width)
        image = image.resize((width, height), Image.Resampling.LANCZOS)
        if image.mode != "RGBA" and not picture.rotation_deg:
            return image
        anticlockwise = -picture.rotation_deg
        image = image.convert("RGBA").rotate(anticlockwise, Image.Resampling.BICUBIC, expand=True)
        even_size = (image.width + image.width % 2, image.height + image.height % 2)
        on_screen = Image.new("RGB", even_size, self._grey)
        on_screen.paste(image, mask=image)
        return on_screen

    def _mask(self) -> Image.Image:
        """Scrambled tiles from the middles of some images. Being one for all, it is no cue."""
        seed = self._study.settings.seed
        files = shuffled(self._study.stimulus_set.checksums, seed, "mask")[:MASK_SOURCES]
        side = max(1, self._layout.image_px // MASK_TILES)
        tiles = []
        for file in files:
            image = self._prepared(file, Picture(file, "centre"))
            across, down = _middle_half(image.width, side), _middle_half(image.height, side)
            tiles += [image.crop((x, y, x + side, y + side)) for x, y in product(across, down)]

        mask = Image.new("RGB", self._layout.cell_px)
        corners = list(product(range(0, mask.width, side), range(0, mask.height, side)))
        enough_tiles = islice(cycle(shuffled(range(len(tiles)), seed, "tiles")), len(corners))
        for corner, index in zip(shuffled(corners, seed, "corners"), enough_tiles, strict=True):
            mask.paste(tiles[index], corner)
        return mask


def _middle_half(length: int, tile: int) -> range:
    """Where tiles start, along the middle half of an image's side. There is at least one."""
    start = length // 4
    return range(start, max(start, 3 * start - tile) + 1, tile)


def _key(picture: Picture) -> _Key:
    if picture.file is None:
        return None, 0, 1
    return picture.file, picture.rotation_deg, picture.scale
