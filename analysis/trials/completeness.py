"""Subjects who have too few trials, or too many."""

from collections.abc import Hashable

import pandas as pd

from facespace.analysis.trials.counted_sessions import DUPLICATE_REMEDY
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.rows import Rows, numbers
from facespace.errors import FacespaceError
from facespace.study.design import Factor, Level
from facespace.wording import some

DOUBLED = 1.5  # a block or a cell this much longer than usual holds a second run
TABLE_SHARE = 0.5  # published tables are often trimmed, so a cell need not be whole
MIN_GROUP_FOR_USUAL = 3
MAX_CELL_MEANS = 2_000_000
MOST_CELLS_LISTED = 4
ONE_RUN = "Keep one run, or give each person an ID of their own"


def exclude_duplicates(data: Data) -> None:
    """Count a row once if it is there twice, and leave out an ID that is in two groups."""
    trials = data.analysed
    numbered = trials[trials["trial"] != ""]
    is_copy = numbered.duplicated()
    if is_copy.any() and _numbers_restart(data, numbered[~is_copy]):
        # Then two trials can be alike by accident, unless an RT shows that they are one.
        is_copy &= numbered["rt"].notna() if data.has_measure("rt") else False
    data.exclude_trials(is_copy, "duplicate row")

    between = [factor.name for factor in data.design.between]
    groups = trials[["subject", *between]].drop_duplicates()
    details = {}
    for subject, rows in groups[groups.duplicated("subject", keep=False)].groupby("subject"):
        names = [", ".join(map(str, group)) for group in rows[between].to_numpy()]
        details[subject] = f"{some(names)}. {DUPLICATE_REMEDY}"
    data.exclude_subjects(details, "one ID in two groups")


def _with_a_number_twice(data: Data, trials: pd.DataFrame) -> set[str]:
    numbered = trials[trials["trial"] != ""]
    key = list(dict.fromkeys(["subject", "block", "trial", *data.cell_factors]))
    return set(numbered["subject"][numbered.duplicated(key)])


def _numbers_restart(data: Data, trials: pd.DataFrame) -> bool:
    """Whether it is usual in these data for two of a subject's trials to share a number."""
    return len(_with_a_number_twice(data, trials)) > trials["subject"].nunique() / 2


def block_lengths(logs: Rows) -> dict[Hashable, int]:
    """The trials in each subject's numbered blocks, whatever part of them is to be analysed."""
    rows = logs.keep((logs["status"] != "practice") & ~logs.text.duplicated())
    return rows["subject"].groupby([rows["subject"], numbers(rows["block"])]).size().to_dict()


def exclude_unfinished_sessions(data: Data, lengths: dict[Hashable, int]) -> None:
    """Compare the length of each block with the session's plan."""
    unfinished, doubled = {}, {}
    for subject in data.remaining_subjects():
        info = data.sessions[subject]
        planned = info.trials_per_block
        found = {block: lengths.get((subject, block), 0) for block in range(1, info.blocks + 1)}
        detail = ", ".join(
            f"block {block} has {length} of {planned} trials"
            for block, length in found.items()
            if length != planned
        )
        if max(found.values()) > planned:
            doubled[subject] = f"{detail}. {ONE_RUN}"
        elif min(found.values()) / planned < data.rules.min_block_share:
            unfinished[subject] = detail
    data.exclude_subjects(doubled, "duplicate session")
    data.exclude_subjects(unfinished, "unfinished block")


def exclude_unfinished_subjects(data: Data) -> None:
    """A table has no plan, so compare each subject's cells with those of the other subjects."""
    only_practice = set(data.remaining_subjects()) - set(data.analysed["subject"].unique())
    data.exclude_subjects(dict.fromkeys(sorted(only_practice), "only practice"), "unfinished block")
    if data.analysed.empty:
        return
    cells = _cell_sizes(data)
    subjects = cells["subject"]
    is_said = "min_block_share" in data.rules.model_fields_set
    share = data.rules.min_block_share if is_said else TABLE_SHARE

    # Where most subjects have cells of just the usual size, a long cell is a second run. Where
    # sizes vary anyway, only a trial number that comes twice shows one.
    is_regular = (cells["size"] == cells["usual"]).groupby(subjects).all().mean() > 0.5
    is_long = cells["size"] >= DOUBLED * cells["usual"]
    is_doubled = is_long & is_regular
    if not _numbers_restart(data, data.analysed):
        has_rerun = subjects.isin(_with_a_number_twice(data, data.analysed))
        is_doubled |= has_rerun & (cells["size"] > cells["usual"])
    is_short = (cells["size"] > 0) & (cells["size"] / cells["usual"] < share)
    is_short |= _is_missing(cells)
    is_short &= ~subjects.isin(subjects[is_doubled])

    long_cells = _described(data, cells[is_doubled])
    details = {subject: f"{text}. {ONE_RUN}" for subject, text in long_cells.items()}
    data.exclude_subjects(details, "duplicate session")
    data.exclude_subjects(_described(data, cells[is_short]), "unfinished block")
    is_kept = subjects.isin(data.remaining_subjects())
    is_uneven = (cells["size"] != cells["usual"]) if is_regular else is_long
    if (is_kept & is_uneven).any():
        data.notes.append(
            f"Subject {some(subjects[is_kept & is_uneven].unique())}: a cell has more or fewer "
            "trials than is usual. They stay in the analysis."
        )


def exclude_subjects_with_empty_cells(data: Data) -> None:
    """After trimming, leave out those who no longer have a trial in every cell."""
    if data.analysed.empty:
        return
    cells = _cell_sizes(data)
    data.exclude_subjects(_described(data, cells[_is_missing(cells)]), "no trial left at a level")


def _cell_sizes(data: Data) -> pd.DataFrame:
    """The `size` and the `usual` size of each subject's `cell`s: all that their group has."""
    trials = data.analysed
    between = [factor.name for factor in data.design.between]
    coded = pd.DataFrame({"subject": trials["subject"], "group": 0, "cell": 0})
    for column, factors in (("group", between), ("cell", data.cell_factors)):
        if factors:
            coded[column] = trials.groupby(factors).ngroup()
    sizes = coded.groupby(["subject", "group", "cell"]).size().reset_index(name="size")

    in_group = sizes.groupby(["group", "cell"])["size"]
    in_everyone = sizes.groupby("cell")["size"].transform("median")
    is_enough = in_group.transform("count") >= MIN_GROUP_FOR_USUAL
    sizes["usual"] = in_group.transform("median").where(is_enough, in_everyone)

    members = sizes[["subject", "group"]].drop_duplicates()
    if len(members) * sizes["cell"].nunique() > MAX_CELL_MEANS:
        raise FacespaceError(
            f"`within` makes {sizes['cell'].nunique():,} cells for each of {len(members):,} "
            f"subjects, and the limit is {MAX_CELL_MEANS:,} in all. Leave out a factor."
        )
    expected = members.merge(sizes[["group", "cell", "usual"]].drop_duplicates())
    cells = expected.merge(sizes.drop(columns="usual"), how="left").fillna({"size": 0})
    first_of_cell = coded.drop_duplicates("cell")
    example_trial = pd.Series(first_of_cell.index, index=first_of_cell["cell"])
    return cells.assign(example_trial=cells["cell"].map(example_trial))


def _is_missing(cells: pd.DataFrame) -> pd.Series:
    """The empty cells that other subjects have filled.

    If most subjects have such a gap, it is the design's. All stay, and the report explains it.
    """
    is_empty = cells["size"] == 0
    is_shared = (~is_empty).groupby(cells["cell"]).transform("sum") > 1
    is_missing = is_empty & (is_shared | (cells["subject"].nunique() == 2))
    is_exceptional = is_missing.groupby(cells["subject"]).any().mean() <= 0.5
    return is_missing & is_exceptional


def _described(data: Data, cells: pd.DataFrame) -> dict[str, str]:
    """For each subject, these cells in words, as in `REC05 has 3 of the usual 12 trials`."""
    factors = [factor for factor in data.design.within if factor.name in data.cell_factors]
    texts: dict[str, list[str]] = {}
    for cell in cells.to_dict("records"):
        text = f"{cell['size']:.0f} of the usual {cell['usual']:.0f} trials"
        if factors:
            names = [_level_name(f, data.trials.at[cell["example_trial"], f.name]) for f in factors]
            text = f"{' / '.join(names)} has {text}"
        texts.setdefault(cell["subject"], []).append(text)
    return {subject: some(parts, MOST_CELLS_LISTED) for subject, parts in texts.items()}


def _level_name(factor: Factor, level: Level) -> str:
    """A bare number needs its factor's name."""
    label = factor.level_label(level)
    return f"{factor.label} {label}" if factor.is_numeric and not factor.level_titles else label
