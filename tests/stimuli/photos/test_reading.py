import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from facespace import FacespaceError
from facespace.stimuli import synthetic as heads
from facespace.stimuli.matching.framing import find_sources
from facespace.stimuli.photos.detection import find_face
from facespace.stimuli.photos.reading import Unusable, read_photograph
from facespace.stimuli.space import frame


@pytest.fixture(scope="module")
def clean():
    return Image.fromarray(heads.render(heads.make_heads(1, 3)[0])[:, 20:-20])


def turned(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif, quality=98)


def sixteen_bit(image, path):
    Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257).save(path)


def transparent(image, path):
    pixels = np.asarray(image)
    alpha = np.where(pixels.any(axis=2, keepdims=True), 255, 0).astype(np.uint8)
    Image.fromarray(np.dstack([np.where(alpha, pixels, 200), alpha])).save(path)


def in_mode(mode):
    return lambda image, path: image.convert(mode).save(path, quality=98)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        *[(f"a.{s}", in_mode("RGB")) for s in ("JPG", "png", "tif", "bmp", "webp", "heic")],
        *[(f"a.{s}", turned) for s in ("jpg", "png", "tiff", "webp")],
        *[(f"grey.{s}", sixteen_bit) for s in ("png", "tif")],
        *[(f"a.{s}", in_mode("CMYK")) for s in ("jpg", "tif")],
        ("a.png", lambda image, path: image.quantize().save(path)),
        ("a.png", transparent),
    ],
)
def test_every_kind_of_file_gives_the_clean_picture(tmp_path, clean, name, save):
    save(clean, tmp_path / name)
    expected = clean.convert("L").convert("RGB") if name.startswith("grey") else clean
    assert np.abs(np.asarray(read_photograph(tmp_path / name), float) - expected).mean() < 1.5


@pytest.mark.filterwarnings("ignore:Image size")
def test_an_oversized_image_is_refused_from_its_header(tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "huge.png")
    content = bytearray((tmp_path / "huge.png").read_bytes())
    for side in (12_000, 60_000):
        content[16:24] = struct.pack(">II", side, side)
        content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
        (tmp_path / "huge.png").write_bytes(content)
        with pytest.raises(Unusable, match="120 megapixels"):
            read_photograph(tmp_path / "huge.png")


def test_only_photographs_are_found_with_the_templates_beside_them(tmp_path):
    files = "Zoë.JPG zoë.TEM sub/b.png b.tem ._c.jpg .git/d.png e.txt old/study.toml old/f.png"
    for file in files.split():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    found = [(s.path.name, s.template and s.template.name) for s in find_sources(tmp_path)]
    assert found == [("b.png", None), ("Zoë.JPG", "zoë.TEM")]
    (tmp_path / "B.jpg").touch()
    with pytest.raises(FacespaceError, match=r"B\.jpg and .*b\.png have the same stem"):
        find_sources(tmp_path)


@pytest.mark.parametrize(("size", "roll", "wall"), [(160, 0, 700), (256, 20, 400), (900, -20, 999)])
def test_a_face_is_found_at_any_size_and_roll(size, roll, wall):
    head = heads.make_heads(2, 3)[1]
    image = Image.new("RGB", (wall + 200, wall))
    image.paste(Image.fromarray(heads.render(head, size=size)).rotate(roll), (150, 60))
    pupils = (heads.project(head, heads.POINTS["pupils"], size=size) - size / 2) @ [1, 1j]
    pupils = pupils * np.exp(-1j * np.radians(roll)) + size / 2 * (1 + 1j) + 150 + 60j
    found = frame.apply(find_face(image)[0], frame.NAMED_POINTS[:2]) @ [1, 1j]
    assert np.abs(found - pupils).max() < 0.12 * abs(pupils[1] - pupils[0])


def test_a_small_second_face_is_ignored_but_an_equal_one_is_not(clean):
    image = Image.new("RGB", (2 * clean.width, clean.height))
    image.paste(clean)
    image.paste(clean.reduce(2), (clean.width, 0))
    assert find_face(image)[0][0, 2] < 0
    image.paste(clean, (clean.width, 0))
    with pytest.raises(Unusable, match="several faces"):
        find_face(image)
