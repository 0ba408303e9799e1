"""Seconds that other ways take for a build's reconstructions, extrapolated from a sample.

    python benchmarks/peers.py floor|textbook|menpo PHOTOS STIMULI

PHOTOS holds JPEGs with their 189-point templates, and STIMULI the PNG files of a build. Neither
peer has to find the faces, measure cues or write a report. `menpo` needs an environment of its own.
"""

import io
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

SAMPLE = 3  # folds and flows that are timed
LEVELS = (5, 15, 98)


def seconds(function: Callable[[], Any]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def floor(photos: list[Path], stimuli: list[Path]) -> float:
    """Decoding every JPEG and encoding every PNG with Pillow, on one core."""
    images = [Image.open(path).copy() for path in stimuli]
    return sum(seconds(Image.open(path).load) for path in photos) + seconds(
        lambda: [image.save(io.BytesIO(), "PNG") for image in images]
    )


def aligned(photo: Path) -> tuple[np.ndarray, np.ndarray]:
    """A grey image and its template at 256 px, aligned by the template's pupils."""
    points = np.loadtxt(photo.with_suffix(".tem"), skiprows=1, max_rows=189) @ [1, 1j]
    a, b = np.polyfit([93.5 + 98j, 161.5 + 98j], points[:2], 1)
    matrix = (a.real, -a.imag, b.real, a.imag, a.real, b.imag)
    image = Image.open(photo).convert("L").transform((256, 256), Image.AFFINE, matrix, 2)
    points = (points - b) / a
    return np.asarray(image) / 255, np.transpose([points.imag, points.real])


def textbook(photos: list[Path], stimuli: list[Path]) -> float:
    """scikit-image's TV-L1 flow to the mean, and one SVD per fold for shape, texture and pixels."""
    from skimage.registration import optical_flow_tvl1

    images = np.array([aligned(photo)[0] for photo in photos])
    pixels = images.reshape(len(images), -1)
    fields = np.hstack([pixels, pixels[::-1]])  # as large as shapes, which is all that an SVD minds

    def one(face: int) -> None:
        optical_flow_tvl1(images.mean(axis=0), images[face])
        for data in (fields, pixels, pixels):
            others = np.delete(data, face, axis=0)
            np.linalg.svd(others - others.mean(axis=0), full_matrices=False)

    each = seconds(lambda: [one(face) for face in range(SAMPLE)]) / SAMPLE
    return each * len(photos) + floor(photos, stimuli)


def menpo(photos: list[Path], stimuli: list[Path]) -> float:
    """menpo's piecewise affine warps and PCA models, given the templates."""
    from menpo.image import BooleanImage
    from menpo.image import Image as MenpoImage
    from menpo.model import PCAModel
    from menpo.shape import PointCloud, mean_pointcloud
    from menpo.transform import PiecewiseAffine

    pixels, points = zip(*map(aligned, photos), strict=True)
    images = [MenpoImage(image[None]) for image in pixels]
    distinct = np.unique(points[0][:134].round(2), axis=0, return_index=True)[1]
    shapes = [PointCloud(own[distinct]) for own in points]
    mean = mean_pointcloud(shapes)

    def warp(image: Any, source: Any, target: Any) -> Any:
        mask = BooleanImage.init_blank((256, 256)).constrain_to_pointcloud(target)
        return image.warp_to_mask(mask, PiecewiseAffine(target, source))

    def one(face: int) -> None:
        sets = (shapes, textures, images)
        models = [PCAModel([*own[:face], *own[face + 1 :]]) for own in sets]
        warp(textures[face], mean, shapes[face])
        for k in LEVELS:
            for model in models:
                model.n_active_components = min(k, model.n_components)
            shape, texture, _ = (m.reconstruct(s[face]) for m, s in zip(models, sets, strict=True))
            for parts in ((texture, shapes[face]), (textures[face], shape), (texture, shape)):
                warp(parts[0], mean, parts[1])

    start = time.perf_counter()
    mask = BooleanImage.init_blank((256, 256)).constrain_to_pointcloud(mean)
    textures = [
        image.warp_to_mask(mask, PiecewiseAffine(mean, shape))
        for image, shape in zip(images, shapes, strict=True)
    ]
    separation = time.perf_counter() - start
    each = seconds(lambda: [one(face) for face in range(SAMPLE)]) / SAMPLE
    return separation + each * len(photos) + floor(photos, stimuli)


if __name__ == "__main__":
    way = {"floor": floor, "textbook": textbook, "menpo": menpo}[sys.argv[1]]
    print(way(sorted(Path(sys.argv[2]).glob("[!.]*.jpg")), list(Path(sys.argv[3]).glob("*/*.png"))))
