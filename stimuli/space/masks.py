"""Masks: 8-bit images that are 255 on the face and 0 around it."""

import cv2
import numpy as np

from facespace.stimuli.space import frame
from facespace.stimuli.space.frame import Box
from facespace.stimuli.space.images import resized

HALF = 127  # a pixel above this level is inside a mask
OVERSAMPLING = 4
FRACTION_BITS = 4  # OpenCV draws between pixels if points are given in sixteenths
OVAL_ASPECTS = np.linspace(1, 1.6, 25)  # height over width
OVAL_ANGLES = np.linspace(-np.pi, np.pi, 180, endpoint=False)


def for_drawing(points: np.ndarray) -> np.ndarray:
    """Points as the whole numbers that OpenCV takes with `shift=FRACTION_BITS`."""
    return np.rint(points * 2**FRACTION_BITS).astype(np.int32)


def filled(outline: np.ndarray, size: int) -> np.ndarray:
    """The mask (size, size) of an outline in the frame, with an edge about one pixel soft."""
    fine_size = OVERSAMPLING * size
    fine = np.zeros((fine_size, fine_size), np.uint8)
    corners = frame.apply(frame.scaling(fine_size / frame.SIZE), outline)
    cv2.fillPoly(fine, [for_drawing(corners)], 255, shift=FRACTION_BITS)
    mask = cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(mask, (0, 0), 0.6)


def box_around(mask: np.ndarray, margin_px: int = 0) -> Box:
    """The rows and columns that hold all of a mask that is not 0. They are never none."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows = slice(max(top - margin_px, 0), top + max(height, 1) + margin_px)
    columns = slice(max(left - margin_px, 0), left + max(width, 1) + margin_px)
    return rows, columns


def edge_of(mask: np.ndarray) -> np.ndarray:
    """Points (n, 2) in the frame, along a mask's edge."""
    fine = (resized(mask, 2 * frame.SIZE) > HALF).astype(np.uint8)
    contours, _ = cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    every_eighth_point = max(contours, key=len).reshape(-1, 2)[::8]
    return frame.apply(frame.scaling(0.5), every_eighth_point.astype(float))


def oval(inside: np.ndarray) -> np.ndarray:
    """The outline of the largest upright ellipse about the middle of `inside` (SIZE, SIZE)."""
    left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
    centre = np.array([left + width / 2, top + height / 2]) - 0.5
    outside = ~inside
    outside[0] = outside[:, 0] = True  # so that an image that is all inside has a limit too
    x, y = (frame.centres(frame.SIZE)[outside] - centre).T
    half_widths = np.array([np.hypot(x, y / aspect).min() for aspect in OVAL_ASPECTS])
    largest = (OVAL_ASPECTS * half_widths**2).argmax()
    directions = [np.sin(OVAL_ANGLES), OVAL_ASPECTS[largest] * np.cos(OVAL_ANGLES)]
    return centre + half_widths[largest] * np.stack(directions, axis=1)
