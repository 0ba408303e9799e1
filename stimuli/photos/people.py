"""Joining photographs into people."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

Pair = tuple[str, str]


def grouped(
    faces: Sequence[str],
    together: Iterable[Pair],
    *,
    alike: Iterable[Pair] = (),
    apart: Iterable[Pair] = (),
    listed: Collection[str] = (),
) -> dict[str, str]:
    """Each face's person, who is named after their first face.

    Pairs that are known to belong `together` are always joined. Those that only look `alike` follow
    in their order, unless that would join two that are known to be `apart`, or two people who both
    have a face `listed` by the user.
    """
    group_of = {face: {face} for face in faces}
    kept_from: dict[str, set[str]] = defaultdict(set)
    for first, second in apart:
        kept_from[first].add(second)
        kept_from[second].add(first)

    def join(first: str, second: str) -> None:
        joined = group_of[first] | group_of[second]
        for face in joined:
            group_of[face] = joined

    def may_join(first: set[str], second: set[str]) -> bool:
        are_both_listed = not first.isdisjoint(listed) and not second.isdisjoint(listed)
        return not are_both_listed and all(kept_from[face].isdisjoint(second) for face in first)

    for first, second in together:
        if first in group_of and second in group_of:
            join(first, second)
    for first, second in alike:
        if second not in group_of[first] and may_join(group_of[first], group_of[second]):
            join(first, second)

    first_faces: dict[str, str] = {}
    for face in faces:
        if face not in first_faces:
            first_faces |= dict.fromkeys(group_of[face], face)
    return {face: first_faces[face] for face in faces}
