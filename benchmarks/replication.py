"""Print the table in docs/replication.md: the papers' values, London's and the synthetic heads'.

    python benchmarks/replication.py LONDON

LONDON is the folder that `facespace fetch london` made. Its templates are not used.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import facespace
from facespace import papers
from facespace.stimuli.evaluation.classification import Classification
from facespace.stimuli.evaluation.classifier import REPRESENTATIONS
from facespace.stimuli.evaluation.errors import Evaluation

HEADS, SEED = 100, 1996
LABELS = "london_info.csv"


def by_sex(result: Evaluation) -> str:
    """The combined error at the top level, of women and of men."""
    assert result.by_label is not None
    rows = result.by_label.query("representation == 'combined' and components == components.max()")
    women, men = (rows.set_index("value").loc[sex] for sex in ("female", "male"))
    return f"{women['error']:.1%}, {men['error']:.1%} (p = {women['p']:.2g})"


def rate(result: Classification, condition: str, representation: str) -> str:
    rows = result.table.set_index(["condition", "representation"])
    if (condition, representation) not in rows.index:
        return "cannot be turned"
    row = rows.loc[(condition, representation)]
    return f"{row['error_rate']:.1%} ({100 * row['ci_low']:.0f} to {100 * row['ci_high']:.0f})"


def table(errors: list[Evaluation], rates: list[Classification]) -> str:
    """Markdown, from London's results and the heads'."""
    rows = [["Measure", "Papers", "London", "Synthetic heads"], ["---"] * 4]
    rows.append(["**Reconstruction: faces**", "100", *(str(result.count) for result in errors)])
    for own in zip(*(result.headlines for result in errors), strict=True):
        rows.append([*own[0][:2], *(headline[2] for headline in own)])
    rows.append(["Combined error at 98: women, men", "women's lower", *map(by_sex, errors)])
    sizes = (f"{sum(result.counts.values())}, {result.components}" for result in rates)
    rows.append(["**Sex classification: faces, components**", "200, 50", *sizes])
    for condition in ("aligned", "shifted", "rotated"):
        for name in REPRESENTATIONS:
            stated = papers.SEX_CLASSIFICATION_ERROR.get((condition, name))
            words = "as aligned" if name == "TEX" else "slightly above aligned"
            paper = f"{100 * stated:g}%" if stated else words
            rows.append([f"{name}, {condition}", paper, *(rate(r, condition, name) for r in rates)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def measure(london: Path, labels: Path, work: Path) -> str:
    photos, heads = work / "photos", work / "heads"
    photos.mkdir()
    for path in london.rglob("[!.]*.jpg"):
        shutil.copyfile(path, photos / path.name)
    facespace.build(photos, work / "london")
    facespace.write_heads(heads, HEADS, SEED)
    facespace.build(heads, work / "synthetic", aligned=True)
    errors = [
        facespace.evaluate(work / "london", labels=labels),
        facespace.evaluate(work / "synthetic", labels=heads / "labels.csv"),
    ]
    rates = [facespace.classify(work / "london", labels), facespace.misalignment(work / "figure7")]
    return table(errors, rates)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("london", type=Path, help=f"with {LABELS} in it or beside it")
    parser.add_argument("--keep", type=Path, help="a new folder, to keep the studies and figures")
    options = parser.parse_args()
    london = options.london.resolve()
    found = [path for folder in (london, london.parent) if (path := folder / LABELS).exists()]
    if not found:
        parser.error(f"{LABELS} is neither in {london} nor beside it")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        print(measure(london, found[0], work))
