"""`facespace sheets`: the two papers' picture figures, made from a study's own faces."""

from collections.abc import Sequence

import cv2
import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.stimuli.sets.drawing import output_for, parts, scaled
from facespace.stimuli.sets.output import Made, within
from facespace.stimuli.sets.selection import Texts, blend, indices, member
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face, as_bytes
from facespace.stimuli.space.images import encode, resized, sheet
from facespace.stimuli.space.pca import combine
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study

SDS = (6, 4, 2, 0, -2, -4, -6)
MAX_COMPONENTS, MAX_FACES = 20, 24
MIN_TILE = 160  # pixels that a caption needs
MAX_SHEET_PIXELS = 60_000_000
Rows = list[list[np.ndarray]]


def leading(space: Space, count: int | None, usual: int) -> dict[str, np.ndarray]:
    """The share of the variance on each of the first components of shape and of texture."""
    pcas = {"shape": space.shape_components, "texture": space.texture_components}
    most = min(MAX_COMPONENTS, *(len(pca.variances) for pca in pcas.values()))
    count = min(usual, most) if count is None else count
    within("--components", count, 1, most)
    return {part: pca.variances[:count] / pca.variances.sum() for part, pca in pcas.items()}


def along(space: Space, part: str, component: int, sds: Sequence[float]) -> list[np.ndarray]:
    """The average face, moved along one component of shape or texture, counted from 0."""
    pca = space.shape_components if part == "shape" else space.texture_components
    step = blend(space, pca.axes[component] * np.sqrt(pca.variances[component]))
    step = scaled(step, *parts(part))
    return [space.renderer.render(space.average + step * sd) for sd in sds]


def _named_points(space: Space, index: int) -> np.ndarray:
    return frame.displace(space.shapes[index], np.array(space.record.named_points))


def _proportions(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The point between the pupils; and the distance between them, and down to the mouth."""
    middle = points[:2].mean(axis=0)
    return middle, np.array([points[1, 0] - points[0, 0], points[2, 1] - middle[1]])


def _as_photographed(space: Space, pair: Sequence[int]) -> list[np.ndarray]:
    """Matrices that put two faces where they are in their photographs, in one shared view."""
    placements = []
    for index in pair:
        photograph = space.record.photographs[index]
        scale = 1 / max(photograph.size)
        to_unit = frame.scaling(scale, *np.multiply(photograph.size, -scale / 2))
        placements.append(to_unit @ photograph.placement)
    matrices = [np.linalg.solve((placements[0] + placements[1]) / 2, own) for own in placements]
    outline = np.argwhere(resized(space.mask, frame.GRID) > 127)
    points = frame.centres(frame.GRID)[*outline.T]
    reach = max(
        np.abs(frame.apply(matrix, frame.displace(space.shapes[index], points)) - 127.5).max()
        for matrix, index in zip(matrices, pair, strict=True)
    )
    zoom = min(1, frame.SIZE / 2 / reach)  # so that both are whole
    return [frame.zoom(zoom, np.full(2, 127.5)) @ own for own in matrices]


def means(space: Space, pair: Sequence[int]) -> Rows:
    """Figures 1 to 4 of 1996: two faces and their mean, unaligned, shifted, scaled and matched."""
    size, faces = space.settings.size, [member(space, index) for index in pair]
    to_pixels, placed = frame.scaling(size / frame.SIZE), _as_photographed(space, pair)
    measured = [
        _proportions(frame.apply(matrix, _named_points(space, index)))
        for matrix, index in zip(placed, pair, strict=True)
    ]
    middle, spans = np.mean(measured, axis=0)
    mean, rows = (faces[0] + faces[1]) / 2, []
    for face, matrix, (own_middle, own_spans) in zip(faces, placed, measured, strict=True):
        stages = [np.eye(3), np.eye(3), np.diag([*spans / own_spans, 1])]
        for stage in stages[1:]:
            stage[:2, 2] = middle - stage[:2, :2] @ own_middle
        rows.append(
            [
                cv2.warpAffine(
                    space.renderer.render(face),
                    (to_pixels @ stage @ matrix @ np.linalg.inv(to_pixels))[:2],
                    (size, size),
                    flags=cv2.INTER_CUBIC,
                    borderValue=[space.settings.background] * 3,
                )
                for stage in stages
            ]
            + [space.renderer.render(Face(mean.shape, face.texture))]
        )
    blends = [as_bytes(own.mean(axis=0)) for own in np.swapaxes(rows, 0, 1)[:-1]]
    return [*rows, [*blends, space.renderer.render(mean)]]


def exchange(space: Space, pair: Sequence[int]) -> Rows:
    """Figure 1 of 1995: each of two shapes and their mean, with each such texture."""
    a, b = (member(space, index) for index in pair)
    faces = (a, (a + b) / 2, b)
    return [[space.renderer.render(Face(s.shape, t.texture)) for s in faces] for t in faces]


def reconstructions(space: Space, index: int, levels: Sequence[int]) -> list[np.ndarray]:
    """Figure 4 of 1995: a face, and its reconstructions from the others as BTH and then PIX."""
    shapes, textures, pixels = (
        combine(pca.leave_one_out(index, levels), data)
        for pca, data in (
            (space.shape_components, space.shapes),
            (space.texture_components, space.textures),
            (space.pixel_components, space.originals),
        )
    )
    both = map(space.renderer.render, map(Face, shapes, textures))
    return [space.originals[index], *both, *pixels]


def _unlike(space: Space) -> list[int]:
    """Four faces that range from short to long, with the two most unlike first."""
    spans = np.array([_proportions(_named_points(space, i))[1] for i in range(len(space.names))])
    order = np.argsort(spans[:, 1] / spans[:, 0])
    places = np.rint(np.array([0.1, 0.9, 0.35, 0.65]) * (len(order) - 1)).astype(int)
    return list(dict.fromkeys(order[places].tolist()))


def sheets(
    study: PathLike,
    faces: Texts = (),
    *,
    components: int | None = None,
    out: PathLike | None = None,
) -> Made:
    """Write the papers' figures. All `faces` are reconstructed, and the first two are mixed."""
    space = open_space(study)
    found = list(dict.fromkeys(indices(space, faces))) or _unlike(space)
    if not 2 <= len(found) <= MAX_FACES:
        raise FacespaceError(f"Name from 2 to {MAX_FACES} different faces, or none.")
    n, names = len(space.names), [space.names[index] for index in found]
    shares = leading(space, components, 6)
    levels = [*[k for k in Study(study).levels[:-1] if k < n - 2][:5], n - 2]

    with output_for(study, space, out, "sheets") as output:

        def add(
            name: str, rows: Rows, columns: Sequence[str], left: Sequence[str], **facts: str
        ) -> None:
            fits = int((MAX_SHEET_PIXELS / len(rows) / len(columns)) ** 0.5)
            size = min(max(space.settings.size, MIN_TILE), fits)
            tiles = [[resized(image, size) for image in row] for row in rows]
            output.add(f"{name}.png", encode(sheet(tiles, columns, left)), **facts)

        pair, (a, b) = found[:2], names[:2]
        stages = ["unaligned", "shifted", "shifted and scaled", "in correspondence"]
        add("means", means(space, pair), stages, [a, b, "mean"], faces=f"{a}; {b}")
        captions = (
            [f"{part} of {own[:12]}" for own in (a, "both", b)] for part in ("shape", "texture")
        )
        add("exchange", exchange(space, pair), *captions, faces=f"{a}; {b}")
        for part, own in shares.items():
            columns = [along(space, part, k, SDS) for k in range(len(own))]
            add(
                f"{part}_components",
                [list(row) for row in zip(*columns, strict=True)],
                [f"{part} {k} ({share:.0%})" for k, share in enumerate(own, 1)],
                [f"{sd:+} SD" if sd else "average" for sd in SDS],
            )
        add(
            "reconstructions",
            [reconstructions(space, index, levels) for index in found],
            ["ORIG", *(f"{mode} {k}" for mode in ("BTH", "PIX") for k in levels)],
            names,
            faces="; ".join(names),
        )
    return output.made
