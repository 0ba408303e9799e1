"""Mixed models with subjects and items as crossed random effects."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from facespace.analysis.models.mixed_checks import (
    check_cells,
    check_design,
    check_terms,
    check_unit,
)
from facespace.analysis.models.mixed_fits import NOT_CONVERGED, Fit, FitError
from facespace.analysis.models.mixed_terms import fixed_columns, random_terms
from facespace.analysis.models.outcomes import Outcome, two_way_outcome
from facespace.parallel import one_thread_each
from facespace.progress import report
from facespace.study.design import Design

COLUMNS = ["measure", "effect", "df1", "df2", "statistic", "p"]
INTERCEPT = "intercept"  # the only effect of a design that has no factor


@dataclass(frozen=True)
class Overall:
    """A proportion for the typical subject and item, over all cells, tested against `null`."""

    share: float
    low: float
    high: float
    null: float
    statistic: float  # Wald's chi-square, with 1 degree of freedom
    p: float


@dataclass(frozen=True)
class MixedModel:
    """The model of one measure.

    `tests` has the columns of mixed.csv, and `label`, the effect's name in reports. `sds` gives
    each random term's SD, by its label: one of 0 was dropped. `counted` and `overall` belong to
    binomial models, and `overall` only to those with a chance level.
    """

    measure: str  # `log_rt` for `rt`
    tests: pd.DataFrame
    sds: dict[str, float]
    residual_sd: float
    trials: int
    subjects: int
    items: int
    counted: str = ""
    overall: Overall | None = None

    @property
    def is_binomial(self) -> bool:
        return bool(self.counted)

    @property
    def dropped(self) -> list[str]:
        return [term for term, sd in self.sds.items() if sd == 0]


@dataclass(frozen=True)
class MixedModels:
    """The `models` that could be fitted, and for each other measure a clause that says why not."""

    item: str | None
    models: tuple[MixedModel, ...]
    failures: dict[str, str]

    @property
    def table(self) -> pd.DataFrame:
        """The rows of mixed.csv. `statistic` is F, or Wald's chi-square where `df2` is empty."""
        if not self.models:
            return pd.DataFrame(columns=COLUMNS)
        return pd.concat([model.tests[COLUMNS] for model in self.models], ignore_index=True)


def mixed_models(trials: pd.DataFrame, design: Design) -> MixedModels:
    """Fit a model to each of the design's measures, from the trials that have a value of it.

    Response times are modelled as logarithms, other numbers as they are, and measures with two
    values as binomial. Nothing is raised for data that allow no model: see `failures`.
    """
    models = []
    failures = {}
    for measure in design.measures:
        report(f"Fitting the mixed model of {measure}")
        outcome = two_way_outcome(trials, design, measure)
        values = _values(trials[measure], measure) if outcome is None else outcome.values
        try:
            if values is None:
                raise FitError("it is neither a number nor a choice between two responses")
            with one_thread_each():
                models.append(_model(trials, design, measure, values, outcome))
        except FitError as error:
            failures[measure] = str(error)
        except np.linalg.LinAlgError:
            failures[measure] = NOT_CONVERGED
    return MixedModels(design.item, tuple(models), failures)


def _values(column: pd.Series, measure: str) -> pd.Series | None:
    if not pd.api.types.is_numeric_dtype(column):
        return None
    numbers = column.astype(float)
    return np.log(numbers.where(numbers > 0)) if measure == "rt" else numbers


def _model(
    trials: pd.DataFrame, design: Design, measure: str, values: pd.Series, outcome: Outcome | None
) -> MixedModel:
    from facespace.analysis.models.mixed_binomial import fit_binomial
    from facespace.analysis.models.mixed_linear import fit_linear

    item = design.item
    if item is None:
        raise FitError("no column names the item, such as the face (give it with --item)")
    usable = (np.isfinite(values) & trials[item].notna() & (trials[item] != "")).to_numpy()
    trials = trials[usable].reset_index(drop=True)
    observed = values.to_numpy()[usable]
    factors = [f for f in (*design.between, *design.within) if trials[f.name].nunique() > 1]
    null = None if outcome is None else _chance_of(measure, design)

    check_design(trials, design, factors, item)
    check_cells(trials, factors, observed, is_binomial=outcome is not None)
    check_unit(trials, "subject", factors)
    check_unit(trials, item, factors)
    if not factors and null is None:
        raise FitError("there is no factor, and no chance level, to test")
    by_subject = random_terms(trials, "subject", factors)
    by_item = random_terms(trials, item, factors)
    check_terms(by_subject, by_item)

    terms = by_subject + by_item
    groups = [term.groups for term in terms]
    fixed, columns_of = fixed_columns(trials, factors)
    effects = list(columns_of.values())
    if outcome is None:
        fit = fit_linear(observed, fixed, groups, effects)
    else:
        fit = fit_binomial(observed, fixed, groups, effects, special.logit(null or 0.5))

    name = "log_rt" if measure == "rt" else measure
    label_of = {factor.name: factor.label for factor in factors}
    rows = []
    for effect, test in zip(columns_of, fit.tests, strict=True):
        if effect or not factors:
            row = {"measure": name, "effect": ":".join(effect) or INTERCEPT, **asdict(test)}
            rows.append({**row, "label": " × ".join(label_of[part] for part in effect)})

    return MixedModel(
        measure=name,
        tests=pd.DataFrame(rows),
        sds={term.label: float(sd) for term, sd in zip(terms, fit.sds, strict=True)},
        residual_sd=fit.residual_sd,
        trials=len(trials),
        subjects=trials["subject"].nunique(),
        items=trials[item].nunique(),
        counted="" if outcome is None else outcome.counted,
        overall=None if null is None else _overall(fit, null),
    )


def _chance_of(measure: str, design: Design) -> float | None:
    """The share that guessing, or having no preference, gives."""
    return design.chance if measure == "correct" else 0.5


def _overall(fit: Fit, null: float) -> Overall:
    ends = stats.norm.interval(0.95, fit.intercept, fit.intercept_se)
    share, low, high = special.expit([fit.intercept, *ends])
    return Overall(share, low, high, null, fit.tests[0].statistic, fit.tests[0].p)
