"""Deciding each face's person."""

from facespace.stimuli.photos.people import Pair, grouped
from facespace.stimuli.space.stored import Record


def with_people(record: Record) -> Record:
    """The record, with a person for each photograph. The user's word comes before the build's."""
    face_with = {each.sha256: each.face for each in (*record.photographs, *record.left_out)}
    together: list[Pair] = []
    apart: list[Pair] = []
    for sha256, correction in record.corrections.items():
        for pairs, others in ((together, correction.same_as), (apart, correction.not_same_as)):
            if sha256 in face_with:
                pairs += [(face_with[sha256], face_with[key]) for key in others if key in face_with]
    most_alike_first = sorted(record.lookalikes, key=lambda pair: -pair[2])
    together += [(first, second) for first, second, _ in most_alike_first]
    person_of = grouped(list(face_with.values()), together, apart)
    photographs = [
        each.model_copy(update={"person": person_of[each.face]}) for each in record.photographs
    ]
    return record.model_copy(update={"photographs": photographs})
