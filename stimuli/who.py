"""Who is who in a study: deciding each face's person, and saying so."""

from collections.abc import Sequence
from itertools import pairwise

from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.stimuli.photos.people import Pair, grouped
from facespace.stimuli.space.stored import Record, Space
from facespace.wording import count, some

MAX_PEOPLE_LISTED = 6
SOURCES = {
    "auto": "by the likeness of their skin",
    "table": "by your table",
    "folders": "by their folders",
}


def with_people(record: Record) -> Record:
    """The record, with a person for each photograph. The user's word comes before the build's."""
    given = record.given_people
    faces = [each.face for each in record.entries]
    listed = sorted((face for face in faces if face in given), key=given.__getitem__)
    together = [pair for pair in pairwise(listed) if given[pair[0]] == given[pair[1]]]
    together += _corrected_pairs(record, "same_as")
    most_alike_first = sorted(record.lookalikes, key=lambda pair: -pair[2])
    first_face_of = grouped(
        faces,
        together,
        alike=[(first, second) for first, second, _ in most_alike_first],
        apart=_corrected_pairs(record, "not_same_as"),
        listed=set(listed),
    )
    person_of = _names_of_people(first_face_of, {face: given[face] for face in listed})
    photographs = [
        each.model_copy(update={"person": person_of[each.face]}) for each in record.photographs
    ]
    return record.model_copy(update={"photographs": photographs})


def _corrected_pairs(record: Record, relation: str) -> list[Pair]:
    """The faces that corrections link as `same_as`, or as `not_same_as`."""
    face_with = {each.sha256: each.face for each in record.entries}
    pairs = []
    for sha256, correction in record.corrections.items():
        for other in getattr(correction, relation):
            if sha256 in face_with and other in face_with:
                pairs.append((face_with[sha256], face_with[other]))
    return pairs


def _names_of_people(first_face_of: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """Each face's person, by the name that the user has given or else by their first face's."""
    name_of: dict[str, str] = {}
    for face, person in given.items():
        name_of.setdefault(first_face_of[face], person)
    taken = {name_key(name) for name in name_of.values()}
    for first_face in first_face_of.values():
        if first_face not in name_of:
            name = first_face
            while name_key(name) in taken:
                name += " (not listed)"
            name_of[first_face] = name
    return {face: name_of[first_face] for face, first_face in first_face_of.items()}


def check_levels(space: Space, levels: Sequence[int]) -> None:
    """Refuse levels for which there are faces enough, but not once a whole person is left out."""
    most = space.most_components
    if not levels or levels[-1] <= most:
        return
    person = max(space.rows_of_person, key=lambda person: len(space.rows_of_person[person]))
    faces = [space.names[row] for row in space.rows_of_person[person]]
    others = count(len(space.names) - len(faces), "face")
    remedy = f"give `components` of at most {most}" if most > 0 else "give no `components`"
    raise FacespaceError(
        f"Too few faces: {some(faces)} are one person, who is reconstructed from the other "
        f"{others}, and {count(levels[-1], 'component')} would need {levels[-1] + 1}. Add "
        f"photographs of other people, or {remedy}."
    )


def who_is_who(space: Space) -> list[str]:
    """Sentences on the people of a study, and then on whatever the user should check."""
    record, faces = space.record, len(space.names)
    source = SOURCES[space.settings.people]
    if _corrected_pairs(record, "same_as") or _corrected_pairs(record, "not_same_as"):
        source += " and your corrections"
    with_several = [rows for rows in space.rows_of_person.values() if len(rows) > 1]
    if not with_several:
        return [f"The {faces} faces are {faces} people, {source}.", *_doubts(space)]

    people = len(space.rows_of_person)
    so_many_people = "1 person" if people == 1 else f"{people} people"
    examples = [" = ".join(space.names[row] for row in rows) for rows in with_several]
    sentences = [
        f"The {faces} faces are {so_many_people}, {source}: {some(examples, MAX_PEOPLE_LISTED)}."
    ]
    if space.settings.people == "auto":
        sentences.append(
            "The column person of the manifest lists them. If one is wrong or missing, use "
            "facespace correct, or build with a table of people."
        )
    return sentences + _doubts(space)


def _doubts(space: Space) -> list[str]:
    record = space.record
    person_of = dict(zip(space.names, space.people, strict=True))
    doubts = []
    unlisted = [face for face in space.names if face not in record.given_people]
    if unlisted and space.settings.people != "auto":
        lack = "no person in the table" if space.settings.people == "table" else "no folder"
        doubts.append(
            f"There is {lack} for {count(len(unlisted), 'face')}, so the likeness of the skin "
            f"decides: {some(unlisted)}."
        )

    apart = _corrected_pairs(record, "not_same_as")
    alike = [
        f"{first} with {second}"
        for first, second, _ in record.lookalikes
        if person_of[first] != person_of[second]
        and first in record.given_people
        and second in record.given_people
        and (first, second) not in apart
    ]
    if alike:
        doubts.append(f"These count as different people, but look like one. Compare {some(alike)}.")
    for first, second in apart:
        if first < second and person_of.get(first, first) == person_of.get(second, second):
            doubts.append(
                f"{first} and {second} are one person {SOURCES[space.settings.people]}, against "
                "your correction. Change one or the other."
            )
    return doubts
