"""The directions that users name: between two faces, between two groups, or along a scale."""

from dataclasses import dataclass

import numpy as np

from facespace.errors import FacespaceError
from facespace.stimuli.operations.own_skin import suited_to_skin
from facespace.stimuli.operations.transform import (
    REGRESSION_SDS,
    group_direction,
    paired_ends,
    regression_direction,
)
from facespace.stimuli.sets.labels import Labels, label_value
from facespace.stimuli.sets.selection import face_or_average
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space
from facespace.wording import count, some

PAIRED_SHARE = 0.5  # of the smaller group's people: if so many are in both, they alone count


@dataclass(frozen=True)
class Direction:
    """A difference of faces, with its names."""

    face: Face
    title: str  # for the names of files
    words: str  # what 100% is
    column: str | None = None  # of the labels that it follows
    seen_on: Face | None = None  # where it starts, if it is a change within people

    def for_face(self, space: Space, face: Face) -> Face:
        """What 100% adds to a face."""
        if self.seen_on is None:
            return self.face
        return suited_to_skin(space, face, self.face, self.seen_on)


def named_direction(
    space: Space,
    table: Labels | None,
    column: str | None,
    towards: str | None,
    away_from: str | None,
) -> Direction:
    """The direction that a user means. The ends are values of a label, or else faces."""
    if column is None and towards is not None and away_from is not None:
        are_labels = table is not None and (
            _column_with(table, towards) or _column_with(table, away_from)
        )
        if not are_labels:
            return _between_faces(space, table, towards, away_from)
    if table is None:
        raise FacespaceError(
            "A direction needs a table of `labels`, or else two faces: `away_from` and `towards`."
        )
    column = table.two_valued(column or _column_with(table, towards))
    if towards is None:
        return _along_scale(space, table, column, away_from)
    return _between_groups(space, table, column, towards, away_from)


def _between_faces(space: Space, table: Labels | None, towards: str, away_from: str) -> Direction:
    """Between two photographs of one person, this is the change of their expression."""
    start_name, start = face_or_average(space, away_from, table)
    end_name, end = face_or_average(space, towards, table)
    if start_name == end_name:
        raise FacespaceError(f"`away_from` and `towards` are both {end_name}. Name two faces.")
    person_of = dict(zip(space.names, space.people, strict=True))  # an average is nobody
    is_one_person = start_name in person_of and person_of[start_name] == person_of.get(end_name)
    return Direction(
        end - start,
        title=f"{start_name}_to_{end_name}",
        words=f"from {start_name} to {end_name}",
        seen_on=start if is_one_person else None,
    )


def _column_with(table: Labels, value: str | None) -> str | None:
    """The one column that has this value, if there is one."""
    if value is None:
        return None
    columns = [column for column in table.table if label_value(value) in table.levels(column)]
    if len(columns) > 1:
        raise FacespaceError(f"{value} is in {some(columns)}. Choose with `column`.")
    return columns[0] if columns else None


def _along_scale(space: Space, table: Labels, column: str, away_from: str | None) -> Direction:
    """The direction in which a column's numbers grow."""
    import pandas as pd  # here, as it is slow to load, and only labels need it

    values = table.values(column)
    with_points = pd.Series(values).str.replace(",", ".")
    numbers = pd.to_numeric(with_points, errors="coerce").astype(float)
    no_numbers = values[(values != "") & ~np.isfinite(numbers)]
    is_a_scale = len(no_numbers) == 0 and numbers.nunique() > 1
    if away_from is not None or not is_a_scale:
        message = (
            f"Say which {column} is the positive direction, with `towards`: "
            f"it has {some(table.levels(column))}."
        )
        if len(no_numbers) and numbers.notna().any():
            message += f" As a scale, it must hold only numbers, not {no_numbers[0]}."
        raise FacespaceError(message)
    words = f"{REGRESSION_SDS * numbers.std():.3g} more of {column} ({REGRESSION_SDS} SD)"
    return Direction(regression_direction(space, numbers.to_numpy()), column, words, column)


def _between_groups(
    space: Space, table: Labels, column: str, towards: str, away_from: str | None
) -> Direction:
    """The direction from one group to another.

    Where the groups hold the same people, as two expressions do, it is the change within a person.
    People who are in only one of them would add their own looks to it.
    """
    values = table.values(column)
    target = table.having(column, towards)
    all_others = (values != "") & ~target
    source = all_others if away_from is None else table.having(column, away_from)
    if not source.any() or (source & target).any():
        raise FacespaceError(
            f"A direction needs two groups that differ in {column}. "
            f"Choose `towards` and `away_from` among {some(table.levels(column))}."
        )

    title = f"{column}={label_value(towards)}"
    if away_from is not None:
        title = f"{column}={label_value(away_from)}_to_{label_value(towards)}"
    source_values = some(sorted(set(values[source])))
    target_values = some(sorted(set(values[target])))

    people = np.array(space.people)
    in_source, in_target = set(people[source]), set(people[target])
    in_both = len(in_source & in_target)
    if in_both >= PAIRED_SHARE * min(len(in_source), len(in_target)):
        who = "the one person who has" if in_both == 1 else f"the {in_both} people who have"
        words = f"the mean change from {source_values} to {target_values} in {who} both"
        start, end = paired_ends(space, source, target)
        return Direction(end - start, title, words, column, seen_on=start)

    words = (
        f"from the average of {source_values} ({count(source.sum(), 'face')}) "
        f"to that of {target_values} ({count(target.sum(), 'face')})"
    )
    return Direction(group_direction(space, source, target), title, words, column)
