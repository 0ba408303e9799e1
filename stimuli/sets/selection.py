"""Which of a study's faces a user means: by name, by label, or all of them."""

from collections.abc import Iterable

from facespace.errors import FacespaceError
from facespace.files.text import PathLike, name_key
from facespace.stimuli.operations.average import average_of, member
from facespace.stimuli.sets.face_names import finders_for
from facespace.stimuli.sets.labels import Labels
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space
from facespace.wording import some

Texts = str | Iterable[str]
AVERAGE = "average"  # the word that stands for the average face


def as_list(texts: Texts) -> list[str]:
    """One text, or several, as a list."""
    return [texts] if isinstance(texts, str) else list(texts)


def optional_labels(space: Space, path: PathLike | None, face_column: str | None) -> Labels | None:
    if path is None:
        return None
    from facespace.stimuli.sets.label_files import read_labels  # here, as pandas is slow to load

    return read_labels(path, space.names, face_column)


def required(labels: Labels | None, needed_by: str) -> Labels:
    """The labels, which the user must have given for what `needed_by` names."""
    if labels is None:
        raise FacespaceError(f"{needed_by} needs a table of labels. Give it with `labels`.")
    return labels


def named_indices(space: Space, faces: Texts) -> list[int]:
    """Faces by name, or by a part of it that fits only one: `001` for `001_03`. Each comes once."""
    by_start, by_code = finders_for(space.names)

    def index(name: str) -> int:
        candidates = by_start.find(name).faces or by_code.find(name).faces
        if len(candidates) == 1:
            return candidates[0]
        try:
            return space.index(name)
        except FacespaceError:
            if not candidates:
                raise  # it suggests the nearest names
            fitting = some(space.names[candidate] for candidate in candidates)
            raise FacespaceError(f"{name!r} fits several faces: {fitting}. Name one.") from None

    return list(dict.fromkeys(index(name) for name in as_list(faces)))


def chosen_indices(space: Space, faces: Texts, labels: Labels | None, where: Texts) -> list[int]:
    """The faces that are named, or else all, as far as they meet the conditions."""
    indices = named_indices(space, faces) or list(range(len(space.names)))
    conditions = as_list(where)
    if not conditions:
        return indices
    meeting = set(required(labels, "`where`").where(conditions))
    if meeting.isdisjoint(indices):
        raise FacespaceError(f"None of those faces has {' and '.join(conditions)}.")
    return [index for index in indices if index in meeting]


def face_or_average(space: Space, name: str, labels: Labels | None) -> tuple[str, Face]:
    """The name and the face that a user means by a name, by `average`, or by COLUMN=VALUE."""
    key = name_key(name)
    is_a_name = any(key == name_key(face) for face in space.names)
    if key == AVERAGE and not is_a_name:
        return AVERAGE, space.average
    if "=" in name and not is_a_name:
        group = required(labels, name).where([name])
        return key, average_of(space, group)
    (index,) = named_indices(space, name)
    return space.names[index], member(space, index)


def chosen_names(space: Space, faces: Texts, labels: Labels | None, where: Texts) -> list[str]:
    """The full names of the chosen faces, each once. With no conditions, averages may be named."""
    faces, where = as_list(faces), as_list(where)
    if faces and not where:
        return list(dict.fromkeys(face_or_average(space, name, labels)[0] for name in faces))
    return [space.names[index] for index in chosen_indices(space, faces, labels, where)]
