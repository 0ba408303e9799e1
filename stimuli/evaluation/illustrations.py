"""The pictures of the two papers' Figures 1 to 4, made from a study's own faces."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facespace.stimuli.operations.average import member
from facespace.stimuli.operations.components import PARTS, component_direction, components_of_part
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face, as_bytes
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF
from facespace.stimuli.space.pca import combine
from facespace.stimuli.space.stored import Space
from facespace.stimuli.tools.limits import whole_number

MAX_COMPONENTS = 20
UNLIKE_QUANTILES = (0.1, 0.9, 0.35, 0.65)  # of the faces' length: the two most unlike come first

Rows = list[list[np.ndarray]]


def leading_shares(space: Space, count: int | None, usual: int) -> dict[str, np.ndarray]:
    """The share of the variance on each of the first components of shape and of texture."""
    variances = {part: components_of_part(space, part).variances for part in PARTS}
    most = min(MAX_COMPONENTS, len(variances["shape"]), len(variances["texture"]))
    if count is None:
        count = min(usual, most)
    count = whole_number("components", count, 1, most)
    return {part: variances[part][:count] / variances[part].sum() for part in PARTS}


def along_component(space: Space, part: str, number: int, sds: Sequence[float]) -> list[np.ndarray]:
    """Figures 2 and 3 of 1995: the average face, moved along a component, counted from 1."""
    direction = component_direction(space, part, number)
    return [space.renderer.render(space.average + direction * sd) for sd in sds]


class Proportions(NamedTuple):
    """Where a face lies, and how large it is."""

    middle: np.ndarray  # the point between the pupils
    spans: np.ndarray  # from pupil to pupil, and from `middle` down to the mouth


def _proportions(space: Space, index: int, matrix: np.ndarray | None = None) -> Proportions:
    """A face's proportions in the frame, or after a `matrix` has moved it."""
    points = frame.displace(space.shapes[index], np.array(space.record.named_points))
    if matrix is not None:
        points = frame.apply(matrix, points)
    left_pupil, right_pupil, mouth = points
    middle = (left_pupil + right_pupil) / 2
    return Proportions(middle, np.array([right_pupil[0] - left_pupil[0], mouth[1] - middle[1]]))


def unlike_faces(space: Space) -> list[int]:
    """Four faces that range from short to long, with the two most unlike first."""
    spans = [_proportions(space, index).spans for index in range(len(space.names))]
    shortest_first = np.argsort([down / across for across, down in spans])
    places = [round(quantile * (len(spans) - 1)) for quantile in UNLIKE_QUANTILES]
    return list(dict.fromkeys(shortest_first[places].tolist()))


def _as_photographed(space: Space, pair: Sequence[int]) -> list[np.ndarray]:
    """Matrices that put two faces where they are in their photographs, in one shared view."""
    placements = []  # in photographs that are centred, and of one size
    for index in pair:
        photograph = space.record.photographs[index]
        width, height = photograph.size
        scale = 1 / max(width, height)
        centred = frame.scaling(scale, -width * scale / 2, -height * scale / 2)
        placements.append(centred @ photograph.placement)
    view = (placements[0] + placements[1]) / 2
    matrices = [np.linalg.solve(view, placement) for placement in placements]

    is_face = resized(space.mask, frame.GRID) > HALF
    points = frame.centres(frame.GRID)[is_face]
    reach = 0.0
    for matrix, index in zip(matrices, pair, strict=True):
        placed = frame.apply(matrix, frame.displace(space.shapes[index], points))
        reach = max(reach, np.abs(placed - frame.CENTRE).max())
    both_whole = frame.zoom(min(1, frame.SIZE / 2 / reach), np.full(2, frame.CENTRE))
    return [both_whole @ matrix for matrix in matrices]


def _aligning(face: Proportions, middle: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The matrix that shifts and scales a face to have this `middle` and these `spans`."""
    factors = spans / face.spans
    matrix = np.diag([*factors, 1])
    matrix[:2, 2] = middle - factors * face.middle
    return matrix


def _moved_image(space: Space, image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """An image, moved by a `matrix` in the frame."""
    size = len(image)
    to_pixels = frame.scaling(size / frame.SIZE)
    in_pixels = to_pixels @ matrix @ np.linalg.inv(to_pixels)
    background = [space.settings.background] * 3
    return cv2.warpAffine(
        image, in_pixels[:2], (size, size), flags=cv2.INTER_CUBIC, borderValue=background
    )


def means(space: Space, pair: Sequence[int]) -> Rows:
    """Figures 1 to 4 of 1996: two faces and their mean, unaligned, shifted, scaled and matched."""
    placements = _as_photographed(space, pair)
    proportions = [
        _proportions(space, index, placement)
        for index, placement in zip(pair, placements, strict=True)
    ]
    mean_middle, mean_spans = np.mean(proportions, axis=0)
    faces = [member(space, index) for index in pair]
    mean_face = (faces[0] + faces[1]) / 2

    rows = []
    for face, placement, measured in zip(faces, placements, proportions, strict=True):
        shifted = _aligning(measured, mean_middle, measured.spans) @ placement
        scaled = _aligning(measured, mean_middle, mean_spans) @ placement
        image = space.renderer.render(face)
        row = [_moved_image(space, image, matrix) for matrix in (placement, shifted, scaled)]
        row.append(space.renderer.render(Face(mean_face.shape, face.texture)))
        rows.append(row)

    pixel_means = np.mean(rows, axis=0)[:-1]  # the last mean is that of shapes and textures
    mean_row = [*(as_bytes(image) for image in pixel_means), space.renderer.render(mean_face)]
    return [*rows, mean_row]


def exchange(space: Space, pair: Sequence[int]) -> Rows:
    """Figure 1 of 1995: each of two shapes and their mean, with each such texture."""
    first, second = (member(space, index) for index in pair)
    faces = (first, (first + second) / 2, second)
    rows = []
    for in_row in faces:
        rows.append([space.renderer.render(Face(face.shape, in_row.texture)) for face in faces])
    return rows


def reconstructions(space: Space, index: int, levels: Sequence[int]) -> list[np.ndarray]:
    """Figure 4 of 1995: a face, and its reconstructions from the others as BTH and then PIX."""
    shapes = combine(space.shape_components.leave_one_out(index, levels), space.shapes)
    textures = combine(space.texture_components.leave_one_out(index, levels), space.textures)
    pixels = combine(space.pixel_components.leave_one_out(index, levels), space.originals)
    both = [
        space.renderer.render(Face(shape, texture))
        for shape, texture in zip(shapes, textures, strict=True)
    ]
    return [space.originals[index], *both, *pixels]
