"""Who is who: which photographs show one person."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

Pair = tuple[str, str]


def grouped(
    faces: Sequence[str], together: Iterable[Pair], apart: Iterable[Pair] = ()
) -> dict[str, str]:
    """Each face's person, who is named after their first face.

    Pairs are joined in the order given, but for any that would join two that must stay `apart`.
    """
    group_of = {face: {face} for face in faces}
    kept_from: dict[str, set[str]] = defaultdict(set)
    for first, second in apart:
        kept_from[first].add(second)
        kept_from[second].add(first)
    for first, second in together:
        if first not in group_of or second not in group_of or second in group_of[first]:
            continue
        if any(kept_from[face] & group_of[second] for face in group_of[first]):
            continue
        joined = group_of[first] | group_of[second]
        for face in joined:
            group_of[face] = joined
    place = {face: index for index, face in enumerate(faces)}
    return {face: min(group_of[face], key=place.__getitem__) for face in faces}
