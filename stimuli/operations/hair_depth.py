"""Stretching or squeezing the hair of two whole heads, so that it stands out equally far.

Hair is measured along rays, in units of the wide frame. Above the pupils the rays fan out from
between them, and below they run level from the midline. Ray 0 points up, and those with negative
numbers to the left.
"""

from functools import cache

import cv2
import numpy as np

from facespace.stimuli.space import frame, heads

FAN_RAYS = 64  # from straight up to level, which puts them about a unit apart at the hairline
LAST_RAY = FAN_RAYS + frame.SIZE - heads.PUPILS_Y
RAYS = np.arange(-LAST_RAY, LAST_RAY + 1)
RADII = np.arange(frame.SIZE // 2)[:, None]
SMOOTHING = 4.0  # in rays: curls and strands are no outline
THIN_NECK = 15  # half of its width. Nothing nearer to the midline moves
MAX_STRETCH = 1.8  # more would draw short hair into streaks
MIN_DEPTH = 2  # hair is squeezed into no less than this


def with_equal_depths(
    first: np.ndarray, second: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Both heads, with their outlines moved towards that which has a `share` of the second's.

    A head is 8-bit, and its last channel is its coverage.
    """
    first_radii, second_radii = _radii_of(first[..., -1]), _radii_of(second[..., -1])
    # What the shapes have matched stays in place, unless one of the heads ends sooner.
    starts = np.min([first_radii, second_radii, _matched_radii()], axis=0).clip(min=THIN_NECK)
    first_depths = np.maximum(first_radii - starts, 0)
    second_depths = np.maximum(second_radii - starts, 0)
    depths = first_depths + share * (second_depths - first_depths)
    return _moved(first, starts, first_depths, depths), _moved(
        second, starts, second_depths, depths
    )


def _radii_of(coverage: np.ndarray) -> np.ndarray:
    """How much of each of the RAYS is covered."""
    along_rays = frame.looked_up(np.ascontiguousarray(coverage), _points_of_rays()) / 255
    return cv2.GaussianBlur(along_rays.sum(axis=0, keepdims=True), (0, 0), SMOOTHING)[0]


def _moved(head: np.ndarray, starts: np.ndarray, own: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """A head whose hair beyond the `starts` is brought from its `own` depths to the `wanted`."""
    wanted = np.minimum(wanted, MAX_STRETCH * own)
    ray, outwards = _rays_of_cells()
    start, depth, shift = (np.interp(ray, RAYS, each) for each in (starts, wanted, own - wanted))
    radius = np.hypot(outwards[..., 0], outwards[..., 1])
    share_of_depth = np.clip((radius - start) / np.maximum(depth, MIN_DEPTH), 0, 1)
    to_source = outwards * (share_of_depth * shift / radius)[..., None]
    sources = frame.pixel_map(to_source.astype(np.float32), len(head))
    return frame.sampled(head, sources, cv2.INTER_CUBIC)


@cache
def _matched_radii() -> np.ndarray:
    """Where each ray leaves the face, ears and neck."""
    # This is imported here, as it loads scipy.
    from facespace.stimuli.matching.regions import bordered_head_region

    matched = heads.widened_image(bordered_head_region(), frame.SIZE)
    return _radii_of(255 * matched)


@cache
def _points_of_rays() -> np.ndarray:
    """(radii, rays, 2), in the frame."""
    angles = np.clip(RAYS / FAN_RAYS, -1, 1) * np.pi / 2
    below_the_pupils = np.maximum(np.abs(RAYS) - FAN_RAYS, 0)
    x = frame.CENTRE + RADII * np.sin(angles)
    y = heads.PUPILS_Y + below_the_pupils - RADII * np.cos(angles)
    return np.dstack([x, y]).astype(np.float32)


@cache
def _rays_of_cells() -> tuple[np.ndarray, np.ndarray]:
    """For each cell of a shape: its ray, and the vector to it from that ray's origin."""
    x, y = np.moveaxis(frame.centres(heads.GRID) - (frame.CENTRE, heads.PUPILS_Y), 2, 0)
    above, below = np.maximum(-y, 0), np.maximum(y, 0)
    ray = FAN_RAYS * np.arctan2(x, above) / (np.pi / 2) + np.sign(x) * below
    return ray, np.dstack([x, -above])
