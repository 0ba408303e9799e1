"""Seconds that other ways take for a build's reconstructions, extrapolated from a sample.

    python benchmarks/peers.py floor|textbook|menpo PHOTOS STIMULI

PHOTOS holds JPEGs with their 189-point templates, and STIMULI the PNG files of a build. Neither
peer has to find the faces, measure cues or write a report. `menpo` needs an environment of its own.
"""

import io
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

SAMPLE = 3  # folds and flows that are timed
LARGE_STIMULI_STEP = 20  # no multiple of the three levels, so that the sample has them all
LEVELS = (5, 15, 98)
# facespace's frame, which is repeated here as menpo's environment has no facespace.
SIZE = (256, 256)
PUPILS = [93.5 + 98j, 161.5 + 98j]
FACE_POINTS = 134  # of a template: the rest are on the hair and neck


def seconds(function: Callable[[], Any]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def seconds_for_all(one_face: Callable[[int], None], count: int) -> float:
    """Extrapolated from the first few faces."""
    return count * sum(seconds(partial(one_face, face)) for face in range(SAMPLE)) / SAMPLE


def floor(photos: list[Path], stimuli: list[Path]) -> float:
    """Decoding every JPEG and encoding every PNG with Pillow, on one core.

    Of large stimuli, only a sample is encoded.
    """
    decoding = sum(seconds(Image.open(path).load) for path in photos)
    is_large = Image.open(stimuli[0]).size > SIZE
    sample = stimuli[::LARGE_STIMULI_STEP] if is_large else stimuli
    encoding = 0.0
    for path in sample:
        image = Image.open(path).copy()
        encoding += seconds(partial(image.save, io.BytesIO(), "PNG"))
    return decoding + encoding * len(stimuli) / len(sample)


def aligned(photo: Path) -> tuple[np.ndarray, np.ndarray]:
    """A grey image aligned by its template's pupils, and that template as rows and columns."""
    points = np.loadtxt(photo.with_suffix(".tem"), skiprows=1, max_rows=189) @ [1, 1j]
    turn, shift = np.polyfit(PUPILS, points[:2], 1)  # as x + iy, a similarity is a straight line
    matrix = (turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag)
    image = Image.open(photo).convert("L").transform(SIZE, Image.AFFINE, matrix, Image.BILINEAR)
    points = (points - shift) / turn
    return np.asarray(image) / 255, np.transpose([points.imag, points.real])


def textbook(photos: list[Path], stimuli: list[Path]) -> float:
    """scikit-image's TV-L1 flow to the mean, and one SVD per fold for shape, texture and pixels."""
    from skimage.registration import optical_flow_tvl1

    images = np.array([aligned(photo)[0] for photo in photos])
    pixels = images.reshape(len(images), -1)
    fields = np.hstack([pixels, pixels[::-1]])  # as large as shapes, which is all that an SVD minds

    def one_face(face: int) -> None:
        optical_flow_tvl1(images.mean(axis=0), images[face])
        for data in (fields, pixels, pixels):
            others = np.delete(data, face, axis=0)
            np.linalg.svd(others - others.mean(axis=0), full_matrices=False)

    return seconds_for_all(one_face, len(photos)) + floor(photos, stimuli)


def menpo(photos: list[Path], stimuli: list[Path]) -> float:
    """menpo's piecewise affine warps and PCA models, given the templates."""
    from menpo.image import BooleanImage
    from menpo.image import Image as MenpoImage
    from menpo.model import PCAModel
    from menpo.shape import PointCloud, mean_pointcloud
    from menpo.transform import PiecewiseAffine

    pixels, points = zip(*map(aligned, photos), strict=True)
    images = [MenpoImage(image[None]) for image in pixels]
    # Closed lips have coincident points, which make no triangles.
    _, distinct = np.unique(points[0][:FACE_POINTS].round(2), axis=0, return_index=True)
    shapes = [PointCloud(template[distinct]) for template in points]
    mean = mean_pointcloud(shapes)

    def warp(image: Any, source: Any, target: Any) -> Any:
        mask = BooleanImage.init_blank(SIZE).constrain_to_pointcloud(target)
        return image.warp_to_mask(mask, PiecewiseAffine(target, source))

    def one_face(face: int) -> None:
        def model_of_others(items: list[Any]) -> Any:
            return PCAModel([*items[:face], *items[face + 1 :]])

        shape_model, texture_model, pixel_model = map(model_of_others, (shapes, textures, images))
        warp(textures[face], mean, shapes[face])  # ORIG
        for k in LEVELS:
            for model in (shape_model, texture_model, pixel_model):
                model.n_active_components = min(k, model.n_components)
            shape = shape_model.reconstruct(shapes[face])
            texture = texture_model.reconstruct(textures[face])
            warp(texture, mean, shapes[face])  # TEX
            warp(textures[face], mean, shape)  # SHP
            warp(texture, mean, shape)  # BTH
            pixel_model.reconstruct(images[face])  # PIX

    start = time.perf_counter()
    mask = BooleanImage.init_blank(SIZE).constrain_to_pointcloud(mean)
    textures = [
        image.warp_to_mask(mask, PiecewiseAffine(mean, shape))
        for image, shape in zip(images, shapes, strict=True)
    ]
    separation = time.perf_counter() - start
    return separation + seconds_for_all(one_face, len(photos)) + floor(photos, stimuli)


if __name__ == "__main__":
    way, photo_folder, stimulus_folder = sys.argv[1:]
    measure = {"floor": floor, "textbook": textbook, "menpo": menpo}[way]
    jpegs = sorted(path for path in Path(photo_folder).glob("*.jpg") if path.name[0] != ".")
    print(measure(jpegs, sorted(Path(stimulus_folder).glob("*/*.png"))))
