"""The rules that leave out subjects and trials, and the account of them in words."""

from collections import Counter

import pandas as pd

from facespace.analysis.models.significance import is_at_chance
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.times import set_pauses_aside
from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.wording import count, some

MOST_SUBJECTS_LISTED = 30
MOST_LINES = 12  # for single subjects and sessions


def accuracy(trials: pd.DataFrame, chance: float | None) -> pd.DataFrame:
    """Each subject's `trials` and `error_rate`, and whether they are `at_chance`.

    Pass `Data.chance`: with None, nobody is.
    """
    answers = trials.groupby("subject")["correct"]
    total, right = answers.size().astype(int), answers.sum().astype(int)
    table = pd.DataFrame({"trials": total, "error_rate": (total - right) / total})
    return table.assign(at_chance=False if chance is None else is_at_chance(right, total, chance))


def exclusion_lines(data: Data) -> list[str]:
    """The exclusions in words: a line for each subject or session, and each kind of trial."""
    whole = data.excluded("subject", "session")
    listed, others = whole[:MOST_LINES], whole[MOST_LINES:]
    lines = []
    for row in listed:
        reason = f"{row.reason} ({row.detail})" if row.detail else row.reason
        who = f"{row.unit.capitalize()} {row.subject}"
        lines.append(f"{who}, {count(row.trials, 'trial')}: {reason}")
    if others:
        reasons = dict.fromkeys(row.reason for row in others)
        lines.append(f"{len(others)} more subjects or sessions: {some(reasons)}")
    for reason, trials in trial_counts(data).items():
        lines.append(f"{count(trials, 'trial')}: {reason}")
    for row in data.excluded("rows"):
        lines.append(f"{count(row.trials, 'row')}: {row.reason}")
    return lines


def trial_counts(data: Data) -> Counter[str]:
    """How many single trials were left out for each reason."""
    counts: Counter[str] = Counter()
    for row in data.excluded("trials"):
        counts[row.reason] += row.trials
    return counts


def exclude_named(data: Data, everyone: list[str]) -> None:
    """Apply `exclude_subjects`. `everyone` also has the subjects that `where` did not choose."""
    present = {name_key(subject): subject for subject in data.remaining_subjects()}
    known = {*map(name_key, everyone), *(name_key(row.subject) for row in data.exclusions)}
    named = data.rules.exclude_subjects
    unknown = [name for name in named if name_key(name) not in {*known, *present}]
    if unknown and data.mark:  # the setting is there for the real subjects
        data.notes.append(f"exclude_subjects names {some(unknown)}, who is not in these data.")
    elif unknown:
        raise FacespaceError(
            f"`exclude_subjects` names {some(unknown)}, who is not in {data.path}. "
            f"Its subjects are: {some(present.values(), MOST_SUBJECTS_LISTED)}."
        )
    subjects = [present[key] for key in map(name_key, named) if key in present]
    data.exclude_subjects(dict.fromkeys(subjects, ""), "named in exclude_subjects")


def exclude_by_accuracy(data: Data) -> None:
    rules = data.rules
    if rules.exclude_at_chance and data.chance is None:
        raise FacespaceError(
            "`exclude_at_chance` cannot be used here, as a staircase or a psychometric function "
            "makes trials hard on purpose. Turn it off, or use `max_error_rate`."
        )
    if not data.has_measure("correct"):
        return
    table = accuracy(data.analysed, data.chance)
    errors = table["error_rate"].map("{:.1%} errors".format)
    if rules.exclude_at_chance:
        data.exclude_subjects(errors[table["at_chance"]].to_dict(), "performance at chance")
        table = table[~table["at_chance"]]
    if rules.max_error_rate is not None:
        inaccurate = table.index[table["error_rate"] > rules.max_error_rate]
        reason = f"error rate above {rules.max_error_rate * 100:g}%"
        data.exclude_subjects(errors[inaccurate].to_dict(), reason)
        table = table.drop(inaccurate)

    guessing = [f"{subject} ({errors[subject]})" for subject in table.index[table["at_chance"]]]
    if guessing:
        is_assumed = not data.study and rules.chance is None
        level = f"{data.chance:.0%}" + (", assuming two choices" if is_assumed else "")
        data.notes.append(
            f"Accuracy is not significantly above chance ({level}) for subject {some(guessing)}. "
            "They stay in the analysis unless you set exclude_at_chance."
        )
    elif not data.study and data.design.chance is None:
        data.notes.append(
            "Nobody was tested for guessing, as a table does not say how many choices there were. "
            "For two, give --set chance=0.5."
        )


def trim(data: Data) -> None:
    """Apply the rules on single trials. Pauses go first, as they would swell the SD."""
    rules = data.rules
    if rules.exclude_repeated:
        data.exclude_trials(data.trials["status"] == "repeated", "shown again")
    if rules.rt_min_s:
        data.exclude_trials(data.trials["rt"] < rules.rt_min_s, f"faster than {rules.rt_min_s:g} s")
    if rules.rt_max_s:
        data.exclude_trials(data.trials["rt"] > rules.rt_max_s, f"slower than {rules.rt_max_s:g} s")
    if not rules.keep_pauses:
        set_pauses_aside(data)
    if rules.rt_max_sd:
        trials = data.analysed
        cells = trials.groupby(["subject", *data.cell_factors])["rt"]
        distance = (trials["rt"] - cells.transform("mean")).abs()
        is_far = distance > rules.rt_max_sd * cells.transform("std")
        data.exclude_trials(is_far, f"more than {rules.rt_max_sd:g} SD from the cell mean")
