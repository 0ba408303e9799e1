"""Wide-gamut copies of an sRGB picture, made with published matrices, must give that picture."""

import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from pillow_heif import register_heif_opener

from facespace.stimuli.photos.reading import read_photograph
from facespace.stimuli.photos.unusable import Unusable

register_heif_opener()

TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
TO_ADOBE = np.array([[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]])
# The code points of ITU-T H.273: two sets of primaries, and two transfer curves
DISPLAY_P3, REC_2020 = 12, 9
SRGB_CURVE, HDR_CURVE = 13, 16
P3_IN_XYZ = {
    b"rXYZ": (0.5151, 0.2412, -0.0011),
    b"gXYZ": (0.2920, 0.6922, 0.0419),
    b"bXYZ": (0.1571, 0.0666, 0.7841),
}


def converted(image, matrix, gamma=None):
    levels = np.asarray(image) / 255
    light = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4) @ matrix.T
    if gamma:
        levels = light ** (1 / gamma)
    else:
        levels = np.where(light < 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(levels * 255).astype(np.uint8))


def skin_error(image, clean):
    """The largest bias of any channel on the face, in which a codec's noise averages out."""
    clean = np.asarray(clean, float)
    return np.abs((np.asarray(image) - clean)[clean[..., 0] > 100].mean(axis=0)).max()


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def p3_profile_named_srgb():
    profile = bytearray(srgb_profile())
    for tag, xyz in P3_IN_XYZ.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(65536 * value) for value in xyz))
    return bytes(profile)


def save_with_codes(image, path, primaries, transfer):
    if path.suffix == ".heic":
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
        image.save(path, quality=95, save_nclx_profile=True, **codes)
    elif path.suffix == ".png":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([primaries, transfer, 0, 1]))
        image.save(path, pnginfo=chunks)
    else:
        image.save(path, quality=95, speed=10)
        codes = b"nclx" + struct.pack(">HH", primaries, transfer)
        path.write_bytes(path.read_bytes().replace(b"nclx\0\x01\0\x0d", codes))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".heic"])
def test_a_profile_is_judged_by_its_colours_and_not_its_name(tmp_path, clean, suffix):
    profile, wide = p3_profile_named_srgb(), converted(clean, TO_P3)
    assert b"sRGB" in profile.replace(b"\0", b"")
    assert skin_error(wide, clean) > 4
    wide.save(tmp_path / f"a{suffix}", icc_profile=profile, quality=98)
    assert skin_error(read_photograph(tmp_path / f"a{suffix}"), clean) < 1


@pytest.mark.parametrize("profile", [srgb_profile(), b"damaged"], ids=["sRGB", "damaged"])
def test_an_srgb_or_damaged_profile_changes_no_pixel(tmp_path, clean, profile):
    clean.save(tmp_path / "a.png", icc_profile=profile)
    assert np.array_equal(read_photograph(tmp_path / "a.png"), clean)


@pytest.mark.parametrize("suffix", [".heic", ".avif", ".png"])
@pytest.mark.parametrize(("primaries", "matrix"), [(DISPLAY_P3, TO_P3), (REC_2020, TO_2020)])
def test_code_points_are_followed(tmp_path, clean, suffix, primaries, matrix):
    save_with_codes(converted(clean, matrix), tmp_path / f"a{suffix}", primaries, SRGB_CURVE)
    tolerance = 0.2 if suffix == ".png" else 1.5  # the others round their colours
    assert skin_error(read_photograph(tmp_path / f"a{suffix}"), clean) < tolerance


def test_a_high_dynamic_range_is_named_and_not_misread(tmp_path, clean):
    save_with_codes(clean, tmp_path / "a.heic", REC_2020, HDR_CURVE)
    with pytest.raises(Unusable, match="HDR"):
        read_photograph(tmp_path / "a.heic")


def test_a_cameras_mark_for_adobe_rgb_is_followed(tmp_path, clean):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.IFD.Interop: {ExifTags.Interop.InteropIndex: "R03"}}
    converted(clean, TO_ADOBE, gamma=2.2).save(tmp_path / "a.jpg", exif=exif, quality=98)
    assert skin_error(read_photograph(tmp_path / "a.jpg"), clean) < 1
