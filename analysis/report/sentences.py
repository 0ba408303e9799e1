"""The results section, in APA style. The text is plain; the page sets its symbols in italics."""

from typing import Any

import pandas as pd

from facespace.analysis.models.anova import corrected
from facespace.analysis.models.checks import KEY, PAPER
from facespace.analysis.report.notation import (
    ALPHA,
    MEASURES,
    amount,
    degrees,
    fixed,
    fraction,
    level_name,
    p_clause,
    some,
    with_unit,
)
from facespace.analysis.report.results import Results

SUBJECTS = {
    "mode": "main effect of MODE",
    "components": "main effect of QUALITY",
    "mode:components": "MODE × QUALITY interaction",
}


def results_section(results: Results) -> list[str]:
    """A paragraph for each measure, one for the key contrast and one for the checks."""
    paragraphs = [_measure(results, measure) for measure in MEASURES if results.group_sizes]
    paragraphs += [_key_contrast(results), _checks(results), " ".join(results.untested)]
    paragraphs = [paragraph for paragraph in paragraphs if paragraph]
    if results.data.mark and paragraphs:
        paragraphs[0] = f"These results are from {results.kind} subjects. {paragraphs[0]}"
    return paragraphs


def _of(results: Results, table: str, measure: str) -> pd.DataFrame:
    rows = results.tables[table]
    return rows[rows["measure"] == measure]


def _measure(results: Results, measure: str) -> str:
    table = results.means[measure].dropna()
    if table.empty:
        return ""
    cells = table.groupby(level="mode", sort=False).mean()
    modes = some(f"{with_unit(m, measure)} in {mode}" for mode, m in cells.mean(axis=1).items())
    levels = some(
        (f"{with_unit(m, measure)} at {level_name(k)}" for k, m in cells.mean().items()), 20
    )
    sentences = [f"The mean {MEASURES[measure].lower()} was {modes}; by level, it was {levels}."]
    for row in _of(results, "anova", measure).to_dict("records"):
        df1, df2, p = corrected(row)
        epsilon = "" if pd.isna(row["eps_gg"]) else f"ε = {fraction(row['eps_gg'])}, "
        sentences.append(
            f"The {SUBJECTS[row['effect']]} was {'' if p < ALPHA else 'not '}significant, "
            f"F({degrees(df1)}, {degrees(df2)}) = {fixed(row['F'])}, {p_clause(p)}, {epsilon}"
            f"ηp² = {fraction(row['partial_eta2'])}."
        )
        if p < ALPHA:
            sentences.append(_follow_up(results, measure, row["effect"]))
    return " ".join(filter(None, sentences))


def _follow_up(results: Results, measure: str, effect: str) -> str:
    if effect == "mode:components":
        tests = _of(results, "simple_effects", measure).dropna()
        clauses = [
            f"{'' if row.p_holm < ALPHA else 'not '}significant in {row.at}, "
            f"F({degrees(row.df1)}, {degrees(row.df2)}) = {fixed(row.F)}, {p_clause(row.p_holm)}"
            for row in tests[tests["factor"] == "components"].itertuples()
        ]
        return f"The simple effect of QUALITY was {'; '.join(clauses)}." if clauses else ""
    pairs = _of(results, "pairwise", measure)
    pairs = pairs[(pairs["factor"] == effect) & (pairs["at"] == "all")]
    if len(pairs) < 2:
        return ""
    found = pairs[pairs["p_holm"] < ALPHA]
    place = "in" if effect == "mode" else "at"
    clauses = [
        (f"{place} {row.a} than {row.b}" if row.difference > 0 else f"{place} {row.b} than {row.a}")
        + f" ({p_clause(row.p_holm)})"
        for row in found.itertuples()
    ]
    more = "responses were slower" if measure == "rt" else "errors were more frequent"
    rest = "; no other pair differed significantly" if len(found) < len(pairs) else ""
    text = f"In pairwise comparisons, {more} {some(clauses, len(pairs))}{rest}."
    if found.empty:
        text = "No pair differed significantly."
    doubtful = pairs[(pairs["p_holm"] < ALPHA) != (pairs["p_welch_holm"] < ALPHA)]
    if changes := [
        f"{r.a} against {r.b} ({p_clause(r.p_welch_holm)})" for r in doubtful.itertuples()
    ]:
        text += f" Without assuming equal variances, the outcome changed for {some(changes)}."
    return text


def _key_contrast(results: Results) -> str:
    for row in _of(results, "key_contrast", "rt").itertuples():
        a, b = (name.replace(" ", " at ") for name in (row.a, row.b))
        verdict = "did not differ significantly from those"
        if row.p < ALPHA:
            verdict = f"were {'slower' if row.difference > 0 else 'faster'} than those"
        return (
            f"In the key contrast, responses to {a} (M = {with_unit(row.mean_a, 'rt')}) {verdict} "
            f"to {b} (M = {with_unit(row.mean_b, 'rt')}), Welch's t({degrees(row.df)}) = "
            f"{fixed(row.t)}, {p_clause(row.p)}, difference = {with_unit(row.difference, 'rt')}, "
            f"95% CI [{amount(row.ci_low, 'rt')}, {amount(row.ci_high, 'rt')}], "
            f"d = {fixed(row.d)}. The ratio of the means was {fixed(row.ratio)}."
        )
    return ""


def _analyses(rows: Any) -> str:
    return some(
        name if name.startswith("by") else f"on {name}" for name in rows["analysis"].unique()
    )


def _checks(results: Results) -> str:
    sentences = []
    for measure, name in MEASURES.items():
        others = _of(results, "robustness", measure)
        others = others[others["analysis"] != PAPER]
        if others.empty:
            continue
        changed = others[~others["holds"].astype(bool)]
        outcomes = changed.groupby(["effect", changed["p"] < ALPHA], sort=False)
        exceptions = "; ".join(
            f"the {SUBJECTS.get(effect, KEY)} was {'' if significant else 'not '}significant "
            + _analyses(rows)
            for (effect, significant), rows in outcomes
        )
        verdict = (
            f"Unlike in the main analysis, {exceptions}" if exceptions else "Every conclusion held"
        )
        sentences.append(f"{name} was also analysed {_analyses(others)}. {verdict}.")
    for row in results.tables["speed_accuracy"].query("across != 'conditions'").itertuples():
        sentences.append(
            f"There was {'a' if row.trade_off else 'no significant'} speed–accuracy trade-off "
            f"across {row.across}, r({row.df}) = {fraction(row.r)}, {p_clause(row.p)}."
        )
    return " ".join(sentences)
