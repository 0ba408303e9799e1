"""Which of a study's faces a user means: by name, by label, or all of them."""

from collections.abc import Iterable

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.stimuli.sets.labels import Labels, Names, as_list, read_labels
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space

Texts = str | Iterable[str]


def labels_of(space: Space, labels: PathLike | None, face_column: str | None) -> Labels | None:
    return None if labels is None else read_labels(labels, space.names, face_column)


def needed(labels: Labels | None, option: str) -> Labels:
    if labels is None:
        raise FacespaceError(f"{option} needs a table of labels. Give it with --labels.")
    return labels


def indices(space: Space, faces: Texts) -> list[int]:
    """Faces by name or, where that is plain, by its start: `001` for `001_03`."""
    finder = Names(space.names)
    found = {name: finder.find(name)[0] for name in as_list(faces)}
    return [found[name][0] if len(found[name]) == 1 else space.index(name) for name in found]


def chosen(space: Space, faces: Texts, labels: Labels | None, where: Texts) -> list[int]:
    """The faces that are named, or else all, as far as they meet the conditions."""
    found = list(dict.fromkeys(indices(space, faces) or range(len(space.names))))
    if conditions := as_list(where):
        meeting = set(needed(labels, "--where").where(conditions))
        if not (found := [index for index in found if index in meeting]):
            raise FacespaceError(f"None of those faces has {' and '.join(conditions)}.")
    return found


def member(space: Space, index: int) -> Face:
    return Face(space.shapes[index], space.textures[index])


def blend(space: Space, weights: np.ndarray) -> Face:
    """The sum of the study's faces with these weights. It is not clipped, so may be a direction."""
    weights = weights.astype(np.float32)
    return Face(*(np.einsum("n,n...", weights, part) for part in (space.shapes, space.textures)))


def mean_of(space: Space, faces: Iterable[int]) -> Face:
    counts = np.bincount(list(faces), minlength=len(space.names))
    return blend(space, counts / counts.sum())
