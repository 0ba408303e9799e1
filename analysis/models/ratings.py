"""Each face's mean rating, and how well the raters agree."""

import warnings
from dataclasses import astuple, dataclass, fields

import numpy as np
import pandas as pd
from scipy import stats

from facespace.analysis.models.outcomes import cell_label, cells_of
from facespace.study.design import Design, level_text

MIN_FACES = 3
MIN_COMPLETE = 0.8  # the share of faces that all raters must have rated, to leave out the others
MAX_CONDITIONS = 100  # past this, only the means over all conditions are given
TWO_WAY, ONE_WAY = "two-way", "one-way"


@dataclass(frozen=True)
class Agreement:
    """Intraclass correlations and Cronbach's alpha, each with its 95% interval.

    The `two-way` model is of absolute agreement, among raters who all rated the same faces. The
    `one-way` model serves where they rated different faces, and has no alpha.
    """

    condition: str  # "" for each rater's means over all conditions
    model: str
    faces: int
    raters: int
    icc_single: float  # the reliability of one rater's rating
    icc_single_low: float
    icc_single_high: float
    icc_mean: float  # the reliability of a face's mean
    icc_mean_low: float
    icc_mean_high: float
    alpha: float = np.nan
    alpha_low: float = np.nan
    alpha_high: float = np.nan


@dataclass(frozen=True)
class Ratings:
    """`faces` is a table of labels for `transform`. `problem` is a clause on what is missing.

    `faces` has a row for each face: `face`, then `mean`, `sd` and `n` over the raters' own means,
    then the same for each condition, as in `mean_lighting_dim`.
    """

    measure: str
    faces: pd.DataFrame
    overall: Agreement | None = None
    by_condition: tuple[Agreement, ...] = ()
    problem: str = ""

    @property
    def agreement(self) -> pd.DataFrame:
        """A row for all conditions together, and one for each."""
        found = [row for row in (self.overall, *self.by_condition) if row is not None]
        columns = [column.name for column in fields(Agreement)]
        return pd.DataFrame([astuple(row) for row in found], columns=columns)


def face_ratings(trials: pd.DataFrame, design: Design, measure: str) -> Ratings:
    """Summarise a numeric `measure` by item. A rater's repeated ratings are averaged first."""
    item = design.item or "image"
    if item not in trials:
        empty = pd.DataFrame(columns=["face", "mean", "sd", "n"])
        return Ratings(measure, empty, problem="no column names the face (give it with --item)")
    rated = trials[trials[measure].notna() & trials[item].notna() & (trials[item] != "")]

    def faces_by_raters(some_trials: pd.DataFrame) -> pd.DataFrame:
        by_pair = some_trials.groupby([item, "subject"], observed=True)
        return by_pair[measure].mean().unstack()

    # A factor that only sorts the faces, such as their sex, gives no face a second mean.
    by_face = rated.groupby(item, observed=True)
    factors = [factor for factor in design.factors if by_face[factor.name].nunique().max() > 1]
    cells = list(cells_of(rated, factors)) if factors else []
    if len(cells) > MAX_CONDITIONS:
        cells = []

    all_ratings = faces_by_raters(rated)
    summaries = [_summary(all_ratings)]
    by_condition = []
    for levels, cell in cells:
        ratings = faces_by_raters(cell)
        parts = [f"{f.name}_{level_text(level)}" for f, level in zip(factors, levels, strict=True)]
        summaries.append(_summary(ratings).add_suffix("_" + "_".join(parts)))
        if not _obstacle(ratings):
            by_condition.append(_agreement(ratings, cell_label(factors, levels)))

    faces = pd.concat(summaries, axis="columns").rename_axis("face").reset_index()
    problem = _obstacle(all_ratings)
    overall = None if problem else _agreement(all_ratings, "")
    return Ratings(measure, faces, overall, tuple(by_condition), problem)


def _summary(ratings: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "mean": ratings.mean(axis="columns"),
            "sd": ratings.std(axis="columns"),
            "n": ratings.count(axis="columns").astype("Int64"),
        }
    )


def _obstacle(ratings: pd.DataFrame) -> str:
    if (ratings.count(axis="columns") > 1).sum() < MIN_FACES:
        return f"fewer than {MIN_FACES} faces were rated by more than one rater"
    if np.isclose(ratings.mean(axis="columns").std(), 0):
        return "all faces had the same mean rating"
    if np.isclose(ratings.std(axis="columns").max(), 0):
        return "all raters gave exactly the same ratings"
    return ""


def _agreement(ratings: pd.DataFrame, condition: str) -> Agreement:
    complete = ratings.dropna()
    if len(complete) >= MIN_COMPLETE * len(ratings) and not _obstacle(complete):
        return _two_way(complete, condition)
    return _one_way(ratings, condition)


def _two_way(ratings: pd.DataFrame, condition: str) -> Agreement:
    """ICC(A,1), ICC(A,k) and ICC(C,k), which is Cronbach's alpha."""
    import pingouin

    faces, raters = ratings.shape
    face_numbers, rater_numbers = np.indices(ratings.shape).reshape(2, -1)
    long = pd.DataFrame(
        {"face": face_numbers, "rater": rater_numbers, "rating": ratings.to_numpy(float).ravel()}
    )
    usual_options = dict(pingouin.options)
    pingouin.options.pop("round.column.CI95", None)  # it would round intervals to two places
    try:
        with warnings.catch_warnings(action="ignore"):  # of changes to come in pandas
            table = pingouin.intraclass_corr(long, "face", "rater", "rating").set_index("Type")
    finally:
        pingouin.options.update(usual_options)
    values: list[float] = []
    for kind in ("ICC(A,1)", "ICC(A,k)", "ICC(C,k)"):
        estimates = np.array([table.loc[kind, "ICC"], *table.loc[kind, "CI95"]])
        # With no agreement at all, the formula for a mean passes through −∞ and comes out above 1.
        values += np.where(estimates > 1, -np.inf, estimates).tolist()
    return Agreement(condition, TWO_WAY, faces, raters, *values)


def _one_way(ratings: pd.DataFrame, condition: str) -> Agreement:
    """ICC(1,1) and ICC(1,k) for unequal numbers of ratings, of which pingouin would drop some."""
    counts = ratings.count(axis="columns").to_numpy()
    faces, total = len(counts), counts.sum()
    per_face = (total - np.sum(counts**2) / total) / (faces - 1)  # the effective number of raters
    f_value = stats.f_oneway(*(row[~np.isnan(row)] for row in ratings.to_numpy(float))).statistic
    f_values = f_value / np.array([1, *stats.f.ppf([0.975, 0.025], faces - 1, total - faces)])
    single = (f_values - 1) / (f_values + per_face - 1)
    of_mean = 1 - 1 / f_values
    return Agreement(condition, ONE_WAY, faces, ratings.shape[1], *single, *of_mean)
