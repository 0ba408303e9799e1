import struct
import zlib
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

from facespace.stimuli.photos.reading import Patch, Preview, read_photograph
from facespace.stimuli.photos.unusable import Unusable
from facespace.stimuli.space import frame

register_heif_opener()

TURN_CLOCKWISE = 6  # EXIF's code
# Where a PNG file has its header chunk, the width and height in that, and the chunk's checksum
PNG_HEADER, PNG_SIZE, PNG_CHECKSUM = slice(12, 29), slice(16, 24), slice(29, 33)


def difference(path, expected):
    return np.abs(np.asarray(read_photograph(path), float) - expected)


def turned(image, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = TURN_CLOCKWISE
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif.tobytes(), quality=98)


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
        *[(f"a.{s}", in_mode("RGB")) for s in ("avif", "gif", "hif", "jp2", "tga")],
        *[(f"a.{s}", turned) for s in ("jpg", "png", "tiff", "webp", "heic", "avif")],
        *[(f"grey.{s}", sixteen_bit) for s in ("png", "tif")],
        *[(f"a.{s}", in_mode("CMYK")) for s in ("jpg", "tif")],
        ("a.png", lambda image, path: image.quantize().save(path)),
        ("a.png", transparent),
    ],
)
def test_every_kind_of_file_gives_the_clean_picture(tmp_path, clean, name, save):
    save(clean, tmp_path / name)
    expected = clean.convert("L").convert("RGB") if name.startswith("grey") else clean
    assert difference(tmp_path / name, expected).mean() < 1.5


@pytest.mark.filterwarnings("ignore:Image size")
def test_an_oversized_image_is_refused_from_its_header(tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "huge.png")
    content = bytearray((tmp_path / "huge.png").read_bytes())
    for side in (12_000, 60_000):
        content[PNG_SIZE] = struct.pack(">II", side, side)
        content[PNG_CHECKSUM] = struct.pack(">I", zlib.crc32(content[PNG_HEADER]))
        (tmp_path / "huge.png").write_bytes(content)
        with pytest.raises(Unusable, match="120 megapixels"):
            read_photograph(tmp_path / "huge.png")


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("is_shifted", [False, True])
def test_any_depth_in_a_16_bit_file_gives_the_8_bit_picture(
    tmp_path, clean, bits, suffix, mode, is_shifted
):
    expected = clean.convert(mode)
    factor = 2 ** (bits - 8) if is_shifted else (2**bits - 1) / 255
    values = np.rint(np.asarray(expected, float) * factor).astype(np.uint16)
    cv2.imwrite(tmp_path / f"a{suffix}", values if mode == "L" else values[..., ::-1])
    assert difference(tmp_path / f"a{suffix}", expected.convert("RGB")).max() <= 1


@pytest.mark.parametrize("white", [1, 255, 4095])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_floating_point_images_give_the_8_bit_picture(tmp_path, clean, white, mode):
    expected = clean.convert(mode)
    values = np.asarray(expected, np.float32) / 255 * white
    values[0, 0] = np.nan
    values = values if mode == "L" else values[..., ::-1]
    cv2.imwrite(tmp_path / "a.tif", values, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
    assert difference(tmp_path / "a.tif", expected.convert("RGB")).max() <= 1


def test_an_image_whose_white_is_unknown_is_left_out(tmp_path, clean):
    grey = np.asarray(clean.convert("L"))
    Image.fromarray(grey / np.float32(128) - 1).save(tmp_path / "signed.tif")
    with pytest.raises(Unusable, match="black and white are unknown"):
        read_photograph(tmp_path / "signed.tif")
    with_hot_pixel = grey.astype(np.uint16) * 16
    with_hot_pixel[0, 0] = 65535
    Image.fromarray(with_hot_pixel).save(tmp_path / "hot.tif")
    with pytest.raises(Unusable, match="nearly black"):
        read_photograph(tmp_path / "hot.tif")


TIFF_HEADER = b"II*\0\x08\0\0\0"


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
@pytest.mark.parametrize(
    "block", [b"nonsense", TIFF_HEADER + b"\x09\0\x12\x01", b"II*\0\xff\xff\xff\x7f"]
)
def test_an_odd_exif_block_is_ignored_without_a_warning(tmp_path, clean, suffix, block, recwarn):
    clean.save(tmp_path / f"a{suffix}", exif=b"Exif\0\0" + block, quality=98)
    assert difference(tmp_path / f"a{suffix}", clean).mean() < 1.5
    assert not recwarn.list


@given(st.sampled_from(["JPEG", "PNG", "TIFF", "GIF", "BMP", "WEBP", "PPM"]), st.data())
def test_a_damaged_file_is_read_or_named(tmp_path_factory, clean, kind, data):
    path = tmp_path_factory.getbasetemp() / "damaged"
    clean.reduce(4).save(path, kind)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, 120))] = data.draw(st.integers(0, 255))
    path.write_bytes(content[: data.draw(st.sampled_from([10, 200, None]))])
    with suppress(Unusable):
        assert read_photograph(path).mode == "RGB"


def test_12_bit_colour_is_turned_upright_and_black_where_transparent(tmp_path, clean):
    pixels = np.asarray(clean.transpose(Image.Transpose.ROTATE_90), np.uint16)[..., ::-1] * 16
    alpha = np.where(pixels.any(axis=2, keepdims=True), 65535, 0).astype(np.uint16)
    content = cv2.imencode(".png", np.dstack([np.where(alpha, pixels, 1600), alpha]))[1].tobytes()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = TURN_CLOCKWISE
    chunk = b"eXIf" + exif.tobytes().removeprefix(b"Exif\0\0")
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    header_end = PNG_CHECKSUM.stop
    (tmp_path / "a.png").write_bytes(content[:header_end] + chunk + content[header_end:])
    assert difference(tmp_path / "a.png", clean).max() <= 1


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("extra_px", [0, 2, 3])
def test_a_large_jpeg_gives_the_same_patch_when_it_is_read_shrunken(
    clean, tmp_path, orientation, extra_px
):
    path = tmp_path / "large.jpg"
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    clean.resize((864 + extra_px, 1024)).save(path, quality=95, exif=exif)
    placement = frame.scaling(2.5, 90, 130) @ frame.rotation(5, (128, 128))
    whole = read_photograph(path)

    preview = Preview.for_patch(path, whole.size, placement, 128)
    assert (preview.shrinking, preview.full_size) == ({0: 4, 2: 2, 3: 1}[extra_px], whole.size)
    quick = preview.patch(placement, 128).sample(placement, 128)
    slow = Patch.cut(whole, placement, 128).sample(placement, 128)
    assert np.abs(quick.astype(int) - slow).mean() < 0.8
